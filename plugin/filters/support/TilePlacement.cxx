#include "TilePlacement.h"

#include <vtkDoubleArray.h>
#include <vtkImageData.h>
#include <vtkMath.h>
#include <vtkNew.h>
#include <vtkRectilinearGrid.h>
#include <vtkStructuredGrid.h>

#include <algorithm>
#include <cmath>

namespace whorl {

namespace {

using Point = std::array<double, 3>;

constexpr double Tolerance = 0.01; // of a cell

Point PointOf(vtkDataSet *block, Index3 at) {
  const Index3 n = *DimensionsOf(block);
  Point point{};
  block->GetPoint(at[0] + n[0] * (at[1] + vtkIdType{n[1]} * at[2]), point.data());
  return point;
}

Index3 CornerOf(vtkDataSet *block, int corner) {
  Index3 at = *DimensionsOf(block);
  for (int axis = 0; axis < 3; ++axis) {
    at[axis] = (corner >> axis & 1) ? at[axis] - 1 : 0;
  }
  return at;
}

/// Moves the offsets to start at 0, and returns the dimensions that hold all tiles.
Index3 Enclose(std::vector<Tile> &tiles) {
  Index3 low = tiles[0].Offset, dimensions{};
  for (int axis = 0; axis < 3; ++axis) {
    for (const Tile &tile : tiles) {
      low[axis] = std::min(low[axis], tile.Offset[axis]);
    }
    for (Tile &tile : tiles) {
      tile.Offset[axis] -= low[axis];
      dimensions[axis] = std::max(dimensions[axis], tile.Offset[axis] + (*DimensionsOf(tile.Block))[axis]);
    }
  }
  return dimensions;
}

vtkSmartPointer<vtkDataSet> PlaceImages(std::vector<Tile> &tiles) {
  auto *first = vtkImageData::SafeDownCast(tiles[0].Block);
  for (Tile &tile : tiles) {
    for (const int corner : {0, 1, 2, 4}) {
      const Index3 at = CornerOf(tile.Block, corner);
      Point index{};
      first->TransformPhysicalPointToContinuousIndex(PointOf(tile.Block, at).data(), index.data());
      for (int axis = 0; axis < 3; ++axis) {
        if (corner == 0 && std::abs(index[axis]) < 1e9) {
          tile.Offset[axis] = static_cast<int>(std::lround(index[axis]));
        }
        if (!(std::abs(index[axis] - at[axis] - tile.Offset[axis]) < Tolerance)) {
          return nullptr;
        }
      }
    }
  }
  const Index3 start = tiles[0].Offset, n = Enclose(tiles);
  int extent[6];
  for (size_t axis = 0; axis < 3; ++axis) {
    extent[2 * axis] = start[axis] - tiles[0].Offset[axis];
    extent[2 * axis + 1] = extent[2 * axis] + n[axis] - 1;
  }
  vtkNew<vtkImageData> whole;
  whole->CopyStructure(first);
  whole->SetExtent(extent);
  return whole;
}

/// The union of the tiles' coordinates along an axis; null unless each tile is an unbroken run of it.
vtkSmartPointer<vtkDoubleArray> MergeAxis(std::vector<Tile> &tiles, int axis) {
  std::vector<std::vector<double>> runs;
  std::vector<double> all;
  double direction = 1, smallest = VTK_DOUBLE_MAX;
  for (const Tile &tile : tiles) {
    auto &run = runs.emplace_back();
    for (Index3 at{}; at[axis] < (*DimensionsOf(tile.Block))[axis]; ++at[axis]) {
      run.push_back(PointOf(tile.Block, at)[axis]);
      if (!std::isfinite(run.back())) {
        return nullptr;
      }
      if (at[axis] > 0) {
        direction = std::copysign(1, run.back() - run[at[axis] - 1]);
        smallest = std::min(smallest, std::abs(run.back() - run[at[axis] - 1]));
      }
    }
    all.insert(all.end(), run.begin(), run.end());
  }
  const double tolerance = smallest < VTK_DOUBLE_MAX ? Tolerance * smallest : 0;
  const auto same = [&](double a, double b) { return std::abs(a - b) <= tolerance; };
  std::sort(all.begin(), all.end(), [&](double a, double b) { return direction * a < direction * b; });
  all.erase(std::unique(all.begin(), all.end(), same), all.end());
  for (size_t index = 0; index < tiles.size(); ++index) {
    const auto start = std::search(all.begin(), all.end(), runs[index].begin(), runs[index].end(), same);
    if (start == all.end()) {
      return nullptr;
    }
    tiles[index].Offset[axis] = static_cast<int>(start - all.begin());
  }
  // Tiles that share no points must be neighbours, not islands with empty space between them.
  for (size_t i = 1; i + 2 < all.size(); ++i) {
    const auto startsAfter = [&](const Tile &tile) { return tile.Offset[axis] == static_cast<int>(i + 1); };
    if (std::abs(all[i + 1] - all[i]) > std::abs(all[i] - all[i - 1]) + std::abs(all[i + 2] - all[i + 1]) &&
        std::any_of(tiles.begin(), tiles.end(), startsAfter)) {
      return nullptr;
    }
  }
  vtkNew<vtkDoubleArray> coordinates;
  for (const double x : all) {
    coordinates->InsertNextValue(x);
  }
  return coordinates;
}

vtkSmartPointer<vtkDataSet> PlaceRectilinear(std::vector<Tile> &tiles) {
  const auto x = MergeAxis(tiles, 0), y = MergeAxis(tiles, 1), z = MergeAxis(tiles, 2);
  if (!x || !y || !z) {
    return nullptr;
  }
  vtkNew<vtkRectilinearGrid> whole;
  whole->SetDimensions(Enclose(tiles).data());
  whole->SetXCoordinates(x);
  whole->SetYCoordinates(y);
  whole->SetZCoordinates(z);
  return whole;
}

enum class Contact { Apart, Meet, Clash };

/// Compares two placed tiles at the corners and the middle of their overlap in index space.
Contact Compare(const Tile &a, const Tile &b) {
  const Index3 na = *DimensionsOf(a.Block), nb = *DimensionsOf(b.Block);
  for (int sample = 0; sample < 9; ++sample) {
    Index3 inA{}, inB{};
    for (int axis = 0; axis < 3; ++axis) {
      const int low = std::max(a.Offset[axis], b.Offset[axis]);
      const int high = std::min(a.Offset[axis] + na[axis], b.Offset[axis] + nb[axis]) - 1;
      if (low > high) {
        return Contact::Apart;
      }
      const int at = sample == 8 ? (low + high) / 2 : (sample >> axis & 1) ? high : low;
      inA[axis] = at - a.Offset[axis];
      inB[axis] = at - b.Offset[axis];
    }
    const double distance2 =
        vtkMath::Distance2BetweenPoints(PointOf(a.Block, inA).data(), PointOf(b.Block, inB).data());
    if (!(std::sqrt(distance2) <= 1e-5 * a.Block->GetLength())) {
      return Contact::Clash;
    }
  }
  return Contact::Meet;
}

/// Tries `next` where the extents put it, then face to face on each side of `placed`.
bool PlaceBeside(const Tile &placed, Tile &next) {
  const int *own = vtkStructuredGrid::SafeDownCast(next.Block)->GetExtent();
  const int *other = vtkStructuredGrid::SafeDownCast(placed.Block)->GetExtent();
  for (size_t axis = 0; axis < 3; ++axis) {
    next.Offset[axis] = placed.Offset[axis] + own[2 * axis] - other[2 * axis];
  }
  if (Compare(placed, next) == Contact::Meet) {
    return true;
  }
  for (int side = 0; side < 6; ++side) {
    const int axis = side / 2;
    next.Offset = placed.Offset;
    next.Offset[axis] +=
        side % 2 ? 1 - (*DimensionsOf(next.Block))[axis] : (*DimensionsOf(placed.Block))[axis] - 1;
    if (Compare(placed, next) == Contact::Meet) {
      return true;
    }
  }
  return false;
}

vtkSmartPointer<vtkDataSet> PlaceCurvilinear(std::vector<Tile> &tiles) {
  std::vector<size_t> placed{0};
  std::vector<bool> isPlaced(tiles.size());
  isPlaced[0] = true;
  for (size_t done = 0; done < placed.size(); ++done) {
    for (size_t next = 0; next < tiles.size(); ++next) {
      if (!isPlaced[next] && PlaceBeside(tiles[placed[done]], tiles[next])) {
        isPlaced[next] = true;
        placed.push_back(next);
      }
    }
  }
  if (placed.size() < tiles.size()) {
    return nullptr;
  }
  // Neighbours in index space must be neighbours in fact: two blocks may part round a splitter plate.
  for (size_t a = 0; a < tiles.size(); ++a) {
    for (size_t b = 0; b < a; ++b) {
      if (Compare(tiles[a], tiles[b]) == Contact::Clash) {
        return nullptr;
      }
    }
  }
  vtkNew<vtkStructuredGrid> whole;
  whole->SetDimensions(Enclose(tiles).data());
  return whole;
}

} // namespace

vtkSmartPointer<vtkDataSet> PlaceTiles(const std::vector<vtkDataSet *> &blocks, std::vector<Tile> &tiles) {
  for (vtkDataSet *block : blocks) {
    tiles.push_back({block, {}});
  }
  const auto allAre = [&](const char *type) {
    return std::all_of(blocks.begin(), blocks.end(), [&](vtkDataSet *block) { return block->IsA(type); });
  };
  if (allAre("vtkImageData")) {
    return PlaceImages(tiles);
  }
  if (allAre("vtkRectilinearGrid")) {
    return PlaceRectilinear(tiles);
  }
  return allAre("vtkStructuredGrid") ? PlaceCurvilinear(tiles) : nullptr;
}

} // namespace whorl
