#include "vtkWhorlReducingAlgorithm.h"

#include "support/GridSpec.h"
#include "support/Nodes.h"
#include "support/Workspace.h"

#include <whorl/grid_reduce.h>

#include <algorithm>

whorl::Shape vtkWhorlReducingAlgorithm::ShapeOn(const whorl::GridInput &grid, int association, int entries) {
  const whorl::Index3 n = whorl::ShapeOf(grid.Dimensions(), association);
  return {n[2], n[1], n[0], entries};
}

whorl::Shape vtkWhorlReducingAlgorithm::Collapsed(whorl::Shape shape) const {
  for (int axis = 0; axis < 3; ++axis) {
    shape[2 - axis] = this->ReduceAxes[axis] ? 1 : shape[2 - axis];
  }
  return shape;
}

bool vtkWhorlReducingAlgorithm::ReducesToComplex(const whorl::Numbers &numbers) const {
  return numbers.IsComplex() && this->Reduction != WHORL_REDUCE_RMS && this->Reduction != WHORL_REDUCE_VARIANCE;
}

bool vtkWhorlReducingAlgorithm::ReducesInPlace(const whorl::GridInput &grid, int association) const {
  const whorl::Shape shape = ShapeOn(grid, association, 1);
  return whorl::Team() && this->Collapsed(shape) == shape && std::count(shape.begin(), shape.end(), 1) < 3;
}

void vtkWhorlReducingAlgorithm::Reduce(const whorl::Survey &input, const whorl::GridInput &grid,
                                       int association, const whorl::Numbers &numbers,
                                       const whorl_tensor &array, const whorl_tensor &result) {
  whorl_grid_reduction how{
      static_cast<whorl_reduction>(this->Reduction), static_cast<whorl_weighting>(this->Weights), {}};
  const Selection mask = this->Selected(MASK_SLOT, input);
  const std::vector<whorl::ArrayView> masks =
      whorl::SetMasks(how.masks, grid.Data(), mask.Association, mask.Name);

  const whorl::ArrayView parts[2] = {whorl::ArrayView(numbers.Values), whorl::ArrayView(numbers.Imaginary)};
  const whorl::GridSpec spec(grid, association,
                             whorl::ChooseWraps(this->Context(), this->Periodic, this->PeriodicEnd, grid,
                                                association, {parts[0].View, parts[1].View}));
  const whorl_grid_spec described = this->ReducesInPlace(grid, association) ? spec.GetPiece() : spec.Get();
  if (described.team || numbers.Values->GetNumberOfTuples() > 0) {
    this->Check(whorl_grid_reduce(this->Context(), &described, &how, &array, &result));
  }
}
