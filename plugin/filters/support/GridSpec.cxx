#include "GridSpec.h"

#include "GridInput.h"

#include <vtkImageData.h>
#include <vtkMatrix3x3.h>
#include <vtkPoints.h>
#include <vtkRectilinearGrid.h>
#include <vtkStructuredGrid.h>

#include <algorithm>
#include <cstring>

namespace whorl {

whorl_grid_spec LayoutOf(const GridInput &grid, int association) {
  whorl_grid_spec spec{};
  const Index3 n = grid.Dimensions();
  std::copy(n.begin(), n.end(), spec.points);
  spec.centering = association == vtkDataObject::CELL ? WHORL_AT_CELLS : WHORL_AT_POINTS;
  spec.team = Team();
  spec.piece = grid.Piece(vtkDataObject::POINT);
  return spec;
}

GridSpec::GridSpec(const GridInput &grid, int association, const std::array<whorl_wrap, 3> &wrap)
    : Spec(LayoutOf(grid, association)) {
  std::copy(wrap.begin(), wrap.end(), this->Spec.wrap);
  if (auto *image = vtkImageData::SafeDownCast(grid.Whole())) {
    const int *extent = image->GetExtent();
    image->TransformIndexToPhysicalPoint(extent[0], extent[2], extent[4], this->Spec.origin);
    image->GetSpacing(this->Spec.spacing);
    for (int entry = 0; entry < 9; ++entry) {
      this->Spec.axes[entry / 3][entry % 3] = image->GetDirectionMatrix()->GetElement(entry % 3, entry / 3);
    }
  } else if (auto *rectilinear = vtkRectilinearGrid::SafeDownCast(grid.Whole())) {
    vtkDataArray *axes[3] = {rectilinear->GetXCoordinates(), rectilinear->GetYCoordinates(),
                             rectilinear->GetZCoordinates()};
    for (int axis = 0; axis < 3; ++axis) {
      for (int i = 0; i < this->Spec.points[axis]; ++i) {
        this->Coordinates[axis].push_back(axes[axis]->GetComponent(i, 0));
      }
    }
  } else {
    vtkPoints *points = vtkStructuredGrid::SafeDownCast(grid.Data())->GetPoints();
    this->Positions = ArrayView(points->GetData());
    this->PositionsTime = points->GetNumberOfPoints() > 0 ? points->GetData()->GetMTime() : 0;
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

whorl_grid_spec GridSpec::GetPiece() const {
  whorl_grid_spec spec = this->Get();
  spec.team = nullptr;
  for (int axis = 0; axis < 3; ++axis) {
    spec.points[axis] = spec.piece.count[axis];
    spec.wrap[axis] = WHORL_OPEN;
    spec.coordinates[axis] += spec.coordinates[axis] ? spec.piece.first[axis] : 0;
  }
  return spec;
}

bool GridSpec::operator==(const GridSpec &other) const {
  const whorl_grid_spec &a = this->Spec, &b = other.Spec;
  bool same = a.centering == b.centering && this->Coordinates == other.Coordinates &&
              memcmp(&a.piece, &b.piece, sizeof a.piece) == 0;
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
