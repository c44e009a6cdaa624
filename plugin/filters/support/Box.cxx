#include "Box.h"

#include "Arrays.h"
#include "Team.h"

#include <vtkDataSetAttributes.h>
#include <vtkImageData.h>
#include <vtkInformation.h>
#include <vtkRectilinearGrid.h>
#include <vtkStructuredGrid.h>

#include <algorithm>
#include <cstring>

namespace whorl {

namespace {

vtkIdType IndexIn(const Box &box, int64_t i, int64_t j, int64_t k) {
  return i - box.first[0] + box.count[0] * (j - box.first[1] + box.count[1] * (k - box.first[2]));
}

Box Common(const Box &a, const Box &b) {
  Box both{};
  for (int axis = 0; axis < 3; ++axis) {
    const int64_t end = std::min(a.first[axis] + a.count[axis], b.first[axis] + b.count[axis]);
    both.first[axis] = std::max(a.first[axis], b.first[axis]);
    both.count[axis] = std::max<int64_t>(end - both.first[axis], 0);
  }
  return both;
}

/// Calls visit(start in `from`, start in `to`, length) for each row that both have, but for the ghosts of
/// `from`.
void ForEachRow(const Box &from, const Box &to,
                const std::function<void(vtkIdType, vtkIdType, vtkIdType)> &visit) {
  const Box both = Common(WithoutGhosts(from), to);
  for (int64_t k = both.first[2]; k < both.first[2] + both.count[2] && both.count[0] > 0; ++k) {
    for (int64_t j = both.first[1]; j < both.first[1] + both.count[1]; ++j) {
      visit(IndexIn(from, both.first[0], j, k), IndexIn(to, both.first[0], j, k), both.count[0]);
    }
  }
}

} // namespace

std::optional<Index3> DimensionsOf(vtkDataSet *data) {
  Index3 dimensions{};
  if (auto *image = vtkImageData::SafeDownCast(data)) {
    image->GetDimensions(dimensions.data());
  } else if (auto *rectilinear = vtkRectilinearGrid::SafeDownCast(data)) {
    rectilinear->GetDimensions(dimensions.data());
  } else if (auto *curvilinear = vtkStructuredGrid::SafeDownCast(data)) {
    curvilinear->GetDimensions(dimensions.data());
  } else {
    return std::nullopt;
  }
  return dimensions;
}

std::array<int, 6> ExtentOf(vtkDataSet *grid) {
  std::array<int, 6> extent{};
  grid->GetInformation()->Get(vtkDataObject::DATA_EXTENT(), extent.data());
  return extent;
}

Index3 ShapeOf(Index3 dimensions, int association) {
  for (int &count : dimensions) {
    count -= association == vtkDataObject::CELL && count > 1 ? 1 : 0;
  }
  return dimensions;
}

Box BoxOf(Index3 count, Index3 first) {
  return {{first[0], first[1], first[2]}, {count[0], count[1], count[2]}, {}};
}

Box WithoutGhosts(const Box &box) {
  Box inner{};
  for (int axis = 0; axis < 3; ++axis) {
    inner.first[axis] = box.first[axis] + box.ghosts[axis][0];
    inner.count[axis] = std::max<int64_t>(box.count[axis] - box.ghosts[axis][0] - box.ghosts[axis][1], 0);
  }
  return TuplesIn(inner) > 0 ? inner : Box{};
}

bool Overlap(const Box &a, const Box &b) { return TuplesIn(Common(a, b)) > 0; }

Box NodesOf(Box points, Index3 dimensions, int association) {
  for (int axis = 0; axis < 3 && association == vtkDataObject::CELL; ++axis) {
    if (points.count[axis] > 1) {
      --points.count[axis];
    } else if (points.count[axis] == 1 && dimensions[axis] > 1) { // its cells are faces of the grid's
      points.first[axis] = std::min<int64_t>(points.first[axis], dimensions[axis] - 2);
      points.ghosts[axis][0] = 1;
      points.ghosts[axis][1] = 0;
    }
  }
  return points;
}

Box WithGhostsOf(vtkDataSet *block, int association) {
  Box box = BoxOf(*DimensionsOf(block));
  const uint8_t *flags = GhostFlagsOf(block, association);
  if (!flags) {
    return box;
  }
  const Index3 n = ShapeOf(*DimensionsOf(block), association);
  Index3 low = n, high{};
  const auto isOwn = [](uint8_t flag) { return !IsDuplicate(flag); };
  for (int k = 0; k < n[2]; ++k) {
    for (int j = 0; j < n[1]; ++j, flags += n[0]) {
      const int first = static_cast<int>(std::find_if(flags, flags + n[0], isOwn) - flags);
      int end = n[0];
      while (end > first && !isOwn(flags[end - 1])) {
        --end;
      }
      if (first < end) {
        low = {std::min(low[0], first), std::min(low[1], j), std::min(low[2], k)};
        high = {std::max(high[0], end), std::max(high[1], j + 1), k + 1};
      }
    }
  }
  for (int axis = 0; axis < 3; ++axis) {
    const bool owns = low[axis] < high[axis];
    box.ghosts[axis][0] = owns ? low[axis] : box.count[axis];
    box.ghosts[axis][1] = owns ? n[axis] - high[axis] : 0;
  }
  return box;
}

void Mark(const Box &box, const Box &within, std::string &marks) {
  ForEachRow(box, within,
             [&](vtkIdType, vtkIdType at, vtkIdType length) { std::fill_n(&marks[at], length, 1); });
}

// The boxes' faces cut the array into bricks, each of which is in a box or outside it.
bool Cover(const std::vector<Box> &boxes, Index3 shape) {
  std::vector<Box> owned(boxes.size());
  std::transform(boxes.begin(), boxes.end(), owned.begin(), WithoutGhosts);
  double missing = static_cast<double>(shape[0]) * shape[1] * shape[2];
  for (const Box &box : owned) {
    missing -= static_cast<double>(TuplesIn(box));
  }
  if (missing > 0) {
    return false;
  }
  Box bricks{};
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<int64_t> cuts{0, shape[axis]};
    for (const Box &box : owned) {
      cuts.insert(cuts.end(), {box.first[axis], box.first[axis] + box.count[axis]});
    }
    std::sort(cuts.begin(), cuts.end());
    cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
    const auto brickAt = [&](int64_t at) {
      return std::lower_bound(cuts.begin(), cuts.end(), at) - cuts.begin();
    };
    for (Box &box : owned) {
      const int64_t end = brickAt(box.first[axis] + box.count[axis]);
      box.first[axis] = brickAt(box.first[axis]);
      box.count[axis] = end - box.first[axis];
    }
    bricks.count[axis] = brickAt(shape[axis]);
  }
  std::string covered(TuplesIn(bricks), 0);
  for (const Box &box : owned) {
    Mark(box, bricks, covered);
  }
  return covered.find('\0') == std::string::npos;
}

Box SlabOf(Index3 dimensions, int rank, bool withCells) {
  const int axis = dimensions[2] > 1 ? 2 : dimensions[1] > 1 ? 1 : 0;
  const int shared = withCells && dimensions[axis] > 1 ? 1 : 0;
  const int64_t layers = dimensions[axis] - shared;
  Box slab = BoxOf(dimensions);
  slab.first[axis] = layers * rank / RankCount();
  slab.count[axis] = layers * (rank + 1) / RankCount() - slab.first[axis] + shared;
  return slab.count[axis] > shared ? slab : Box{};
}

vtkSmartPointer<vtkDataSet> PartOf(vtkDataSet *whole, const Box &box) {
  auto part = vtk::TakeSmartPointer(whole->NewInstance());
  if (TuplesIn(box) == 0) {
    return part;
  }
  std::array<int, 6> extent = ExtentOf(whole);
  for (size_t axis = 0; axis < 3; ++axis) {
    extent[2 * axis] += static_cast<int>(box.first[axis]);
    extent[2 * axis + 1] = extent[2 * axis] + static_cast<int>(box.count[axis]) - 1;
  }
  if (auto *curvilinear = vtkStructuredGrid::SafeDownCast(part)) {
    curvilinear->SetExtent(extent.data());
  } else if (auto *image = vtkImageData::SafeDownCast(part)) {
    image->vtkImageData::CopyStructure(whole);
    image->SetExtent(extent.data());
  } else {
    part->CopyStructure(whole);
    part->Crop(extent.data());
  }
  return part;
}

void Move(vtkDataArray *model, vtkDataArray *source, const Box &from, vtkDataArray *target, const Box &to) {
  const ArrayView read(source ? InTypeOf(model, source) : nullptr);
  const size_t bytes = model->GetNumberOfComponents() * vtkDataArray::GetDataTypeSize(PlainTypeOf(model));
  char *written = target ? static_cast<char *>(target->GetVoidPointer(0)) : nullptr;
  if (Team()) {
    RequireOfTeam(whorl_team_move(Team(), bytes, &from, read.View.data, &to, written));
  } else {
    ForEachRow(from, to, [&](vtkIdType start, vtkIdType at, vtkIdType length) {
      memcpy(written + bytes * at, static_cast<const char *>(read.View.data) + bytes * start, bytes * length);
    });
  }
}

} // namespace whorl
