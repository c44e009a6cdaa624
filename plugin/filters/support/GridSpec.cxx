#include "GridSpec.h"

#include "Error.h"
#include "GridInput.h"

#include <vtkImageData.h>
#include <vtkMatrix3x3.h>
#include <vtkPoints.h>
#include <vtkRectilinearGrid.h>
#include <vtkStructuredGrid.h>

#include <algorithm>
#include <cstring>

namespace whorl {

GridSpec::GridSpec(vtkDataSet *grid, int association, const std::array<whorl_wrap, 3> &wrap) {
  const Index3 n = *DimensionsOf(grid);
  std::copy(n.begin(), n.end(), this->Spec.points);
  std::copy(wrap.begin(), wrap.end(), this->Spec.wrap);
  this->Spec.centering =
      association == vtkDataObject::FIELD_ASSOCIATION_CELLS ? WHORL_AT_CELLS : WHORL_AT_POINTS;

  const auto requireTuples = [](vtkDataArray *array, vtkIdType tuples) {
    if (!array || array->GetNumberOfTuples() != tuples) {
      throw Error("The grid's coordinates do not match its dimensions. Repair the grid.");
    }
    return array;
  };
  if (auto *image = vtkImageData::SafeDownCast(grid)) {
    const int *extent = image->GetExtent();
    image->TransformIndexToPhysicalPoint(extent[0], extent[2], extent[4], this->Spec.origin);
    image->GetSpacing(this->Spec.spacing);
    for (int entry = 0; entry < 9; ++entry) {
      this->Spec.axes[entry / 3][entry % 3] = image->GetDirectionMatrix()->GetElement(entry % 3, entry / 3);
    }
  } else if (auto *rectilinear = vtkRectilinearGrid::SafeDownCast(grid)) {
    vtkDataArray *axes[3] = {rectilinear->GetXCoordinates(), rectilinear->GetYCoordinates(),
                             rectilinear->GetZCoordinates()};
    for (int axis = 0; axis < 3; ++axis) {
      requireTuples(axes[axis], n[axis]);
      for (int i = 0; i < n[axis]; ++i) {
        this->Coordinates[axis].push_back(axes[axis]->GetComponent(i, 0));
      }
    }
  } else {
    vtkPoints *points = vtkStructuredGrid::SafeDownCast(grid)->GetPoints();
    this->Positions = ArrayView(requireTuples(points->GetData(), vtkIdType{n[0]} * n[1] * n[2]));
    this->PositionsTime = points->GetMTime();
  }
}

whorl_grid_spec GridSpec::Get() const {
  whorl_grid_spec spec = this->Spec;
  for (int axis = 0; axis < 3; ++axis) {
    spec.coordinates[axis] = this->Coordinates[axis].empty() ? nullptr : this->Coordinates[axis].data();
  }
  spec.positions = this->Positions.View;
  return spec;
}

bool GridSpec::operator==(const GridSpec &other) const {
  const whorl_grid_spec &a = this->Spec, &b = other.Spec;
  bool same = a.centering == b.centering && this->Coordinates == other.Coordinates;
  for (int axis = 0; axis < 3; ++axis) {
    same = same && a.points[axis] == b.points[axis] && a.wrap[axis] == b.wrap[axis] &&
           a.origin[axis] == b.origin[axis] && a.spacing[axis] == b.spacing[axis] &&
           std::equal(a.axes[axis], a.axes[axis] + 3, b.axes[axis]);
  }
  const whorl_array &p = this->Positions.View, &q = other.Positions.View;
  if (!same || p.data == q.data) {
    return same && this->PositionsTime == other.PositionsTime;
  }
  return p.data && q.data && p.type == q.type &&
         memcmp(p.data, q.data, this->Positions.Owner->GetNumberOfValues() * whorl_type_size(p.type)) == 0;
}

} // namespace whorl
