// The one adapter from whatever a filter is given to a single structured grid, and back.
#ifndef WHORL_SUPPORT_GRIDINPUT_H
#define WHORL_SUPPORT_GRIDINPUT_H

#include <vtkDataArray.h>
#include <vtkDataSet.h>
#include <vtkSmartPointer.h>

#include <array>
#include <optional>
#include <vector>

namespace whorl {

using Index3 = std::array<int, 3>;

/// A block's place in the grid that it is part of.
struct Tile {
  vtkDataSet *Block;
  Index3 Offset;
};

class GridInput {
public:
  /// Takes a grid, or the only block, as it is, and joins blocks that tile one grid. Anything else is
  /// resampled to `sampling` points (0s: automatic), or refused if that is not given.
  /// `association` tells whether points or cells must be covered by the tiles.
  GridInput(vtkDataObject *input, int association, std::optional<Index3> sampling);

  /// An image, a rectilinear grid or a structured grid.
  vtkDataSet *Data() const { return this->Grid; }
  /// Resampling turns cell arrays into point arrays of the same name.
  bool IsResampled() const { return this->Resampled; }

  /// Makes `output` a shallow copy of the input, and adds arrays that lie on the points or cells of Data().
  void WriteResults(vtkDataObject *output, int association,
                    const std::vector<vtkSmartPointer<vtkDataArray>> &results) const;

private:
  vtkSmartPointer<vtkDataObject> Input;
  vtkSmartPointer<vtkDataSet> Grid;
  std::vector<Tile> Tiles; ///< empty unless blocks were joined
  bool Resampled = false;
};

/// Copies each block too, so that arrays added to the copy do not reach the input.
void CopyShallowly(vtkDataObject *input, vtkDataObject *output);

/// The data sets in `input` that have points.
std::vector<vtkDataSet *> BlocksOf(vtkDataObject *input);

/// A time that changes whenever the input or any of its blocks or arrays does.
vtkMTimeType ContentTime(vtkDataObject *input);

/// The points along each axis; nothing for a data set that is no structured grid.
std::optional<Index3> DimensionsOf(vtkDataSet *data);

/// The shape of an array on the points or cells of a grid with those dimensions.
Index3 ShapeOf(Index3 dimensions, int association);

} // namespace whorl

#endif
