// Joins blocks that tile one structured grid.
#ifndef WHORL_SUPPORT_TILES_H
#define WHORL_SUPPORT_TILES_H

#include "GridInput.h"

namespace whorl {

/// The whole grid, with the arrays that all blocks have, and each block's place in it. Null, and no
/// tiles, unless the blocks cover all its points or cells, as `association` says. They may overlap.
vtkSmartPointer<vtkDataSet> JoinTiles(const std::vector<vtkDataSet *> &blocks, int association,
                                      std::vector<Tile> &tiles);

/// One tile's part of an array on the whole grid.
vtkSmartPointer<vtkDataArray> CutTile(vtkDataSet *whole, vtkDataArray *array, int association,
                                      const Tile &tile);

} // namespace whorl

#endif
