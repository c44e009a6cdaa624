// Joins blocks, and the ranks' pieces, that tile one structured grid.
#ifndef WHORL_SUPPORT_TILES_H
#define WHORL_SUPPORT_TILES_H

#include "Survey.h"

class vtkTable;

namespace whorl {

/// A structured grid of which each rank holds one box.
struct SharedGrid {
  vtkSmartPointer<vtkDataSet> Whole; ///< read only its extent and, unless it is curvilinear, its geometry
  vtkSmartPointer<vtkDataSet> Data;  ///< this rank's piece, with the same arrays on all
  Box Piece{};
  std::vector<Box> Tiles; ///< the points of each block; empty unless they were copied into Data
};

/// Collective. The grid with the arrays that all blocks have. Nothing unless the blocks cover all its points or
/// cells, as `association` says. They may overlap. If no rank has several, each keeps its own.
std::optional<SharedGrid> JoinTiles(const Survey &input, int association);

/// Collective. For each block of this rank, the arrays at the points or cells that are ghosts, or that an
/// earlier piece of the same grid has too.
std::vector<vtkSmartPointer<vtkTable>> CopiesIn(const Survey &input, int association);

/// The positions of a curvilinear grid; null for another.
vtkDataArray *PositionsOf(vtkDataSet *grid);
/// Shares the points of `source`, which may be null, if they are those positions: new points would mark them
/// modified.
void SetPositions(vtkDataSet *grid, vtkDataArray *positions, vtkDataSet *source);

} // namespace whorl

#endif
