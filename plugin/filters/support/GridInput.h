// The one adapter from whatever a filter is given to a single structured grid, and back.
#ifndef WHORL_SUPPORT_GRIDINPUT_H
#define WHORL_SUPPORT_GRIDINPUT_H

#include "Tiles.h"

namespace whorl {

/// Each rank holds one box of the grid, which may be empty.
class GridInput {
public:
  /// Collective. Takes a grid, or the only block, as it is, and joins blocks and pieces that tile one grid.
  /// Anything else is resampled to `sampling` points (0s: automatic), or refused if that is not given.
  /// `association` tells whether points or cells must be covered by the tiles.
  GridInput(const Survey &input, int association, std::optional<Index3> sampling);

  /// This rank's piece: an image, a rectilinear grid or a structured grid. It has the same arrays on all.
  vtkDataSet *Data() const { return this->Grid.Data; }
  /// The whole grid's extent and, unless it is curvilinear, its geometry.
  vtkDataSet *Whole() const { return this->Grid.Whole; }
  Index3 Dimensions() const { return *DimensionsOf(this->Grid.Whole); }
  /// The points or cells of Data() within the whole.
  Box Piece(int association) const { return NodesOf(this->Grid.Piece, this->Dimensions(), association); }
  /// Resampling turns cell arrays into point arrays of the same name.
  bool IsResampled() const { return this->Resampled; }

  /// Collective. An array on the points or cells of Data(), on any box of them that this rank chooses.
  vtkSmartPointer<vtkDataArray> Fetch(vtkDataArray *array, int association, const Box &box) const;
  /// Collective. The same for the grid itself, without arrays.
  vtkSmartPointer<vtkDataSet> Fetch(const Box &points) const;

  /// Collective. Makes `output` a shallow copy of the input, and adds arrays that lie on the points or cells of
  /// Data().
  void WriteResults(vtkDataObject *output, int association,
                    const std::vector<vtkSmartPointer<vtkDataArray>> &results) const;

private:
  vtkSmartPointer<vtkDataArray> ResultOn(int block, vtkDataArray *result, int association) const;

  Survey Input;
  SharedGrid Grid;
  bool Resampled = false;
};

/// Copies each block too, so that arrays added to the copy do not reach the input.
void CopyShallowly(vtkDataObject *input, vtkDataObject *output);

/// A time that changes whenever the input or any of its blocks or arrays does.
vtkMTimeType ContentTime(vtkDataObject *input);

} // namespace whorl

#endif
