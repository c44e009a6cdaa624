#include "vtkWhorlReducingAlgorithm.h"

#include "support/GridSpec.h"
#include "support/Nodes.h"
#include "support/Workspace.h"

#include <whorl/grid_reduce.h>

whorl::Shape vtkWhorlReducingAlgorithm::ShapeOn(vtkDataSet *grid, int association, int entries) {
  const whorl::Index3 n = whorl::ShapeOf(*whorl::DimensionsOf(grid), association);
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

void vtkWhorlReducingAlgorithm::Reduce(vtkDataSet *grid, int association, const whorl::Numbers &numbers,
                                       const whorl_tensor &array, const whorl_tensor &result) {
  whorl_grid_reduction how{
      static_cast<whorl_reduction>(this->Reduction), static_cast<whorl_weighting>(this->Weights), {}};
  const Selection mask = this->Selected(MASK_SLOT);
  const std::vector<whorl::ArrayView> masks = whorl::SetMasks(how.masks, grid, mask.Association, mask.Name);

  const whorl::ArrayView parts[2] = {whorl::ArrayView(numbers.Values), whorl::ArrayView(numbers.Imaginary)};
  const whorl_array compared[2] = {parts[0].View, parts[1].View};
  const whorl::GridSpec spec(grid, association,
                             whorl::ChooseWraps(this->Periodic, this->PeriodicEnd, compared,
                                                numbers.Imaginary ? 2 : 1,
                                                whorl::ShapeOf(*whorl::DimensionsOf(grid), association)));
  const whorl_grid_spec described = spec.Get();
  this->Check(whorl_grid_reduce(this->Context(), &described, &how, &array, &result));
}
