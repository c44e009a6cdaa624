#include "TilePlacement.h"

#include <vtkBoundingBox.h>
#include <vtkDoubleArray.h>
#include <vtkImageData.h>
#include <vtkMath.h>
#include <vtkMatrix3x3.h>
#include <vtkNew.h>
#include <vtkPoints.h>
#include <vtkRectilinearGrid.h>
#include <vtkStructuredGrid.h>

#include <algorithm>
#include <cmath>

namespace whorl {

namespace {

using Point = std::array<double, 3>;

struct Tile {
  vtkDataSet *Block; ///< its outline
  Index3 Offset;
};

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

Index3 StartOf(vtkDataSet *block) {
  const std::array<int, 6> extent = ExtentOf(block);
  return {extent[0], extent[2], extent[4]};
}

/// Moves the offsets to start at 0, and returns an extent that holds all tiles, and the first at its own.
std::array<int, 6> Enclose(std::vector<Tile> &tiles) {
  std::array<int, 6> extent{};
  for (size_t axis = 0; axis < 3; ++axis) {
    int low = tiles[0].Offset[axis], count = 0;
    for (const Tile &tile : tiles) {
      low = std::min(low, tile.Offset[axis]);
    }
    for (Tile &tile : tiles) {
      tile.Offset[axis] -= low;
      count = std::max(count, tile.Offset[axis] + (*DimensionsOf(tile.Block))[axis]);
    }
    extent[2 * axis] = StartOf(tiles[0].Block)[axis] - tiles[0].Offset[axis];
    extent[2 * axis + 1] = extent[2 * axis] + count - 1;
  }
  return extent;
}

bool HaveOneFrame(vtkImageData *a, vtkImageData *b) {
  const double *directions = a->GetDirectionMatrix()->GetData();
  return std::equal(a->GetOrigin(), a->GetOrigin() + 3, b->GetOrigin()) &&
         std::equal(a->GetSpacing(), a->GetSpacing() + 3, b->GetSpacing()) &&
         std::equal(directions, directions + 9, b->GetDirectionMatrix()->GetData());
}

vtkSmartPointer<vtkDataSet> PlaceImages(std::vector<Tile> &tiles) {
  auto *first = vtkImageData::SafeDownCast(tiles[0].Block);
  for (Tile &tile : tiles) {
    if (HaveOneFrame(first, vtkImageData::SafeDownCast(tile.Block))) { // even if a flat axis has no spacing
      tile.Offset = StartOf(tile.Block);
      continue;
    }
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
  vtkNew<vtkImageData> whole;
  whole->CopyStructure(first);
  whole->SetExtent(Enclose(tiles).data());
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
    const auto spans = [&, next = static_cast<int>(i + 1)](const Tile &tile) {
      return tile.Offset[axis] < next && next < tile.Offset[axis] + (*DimensionsOf(tile.Block))[axis];
    };
    if (std::abs(all[i + 1] - all[i]) > std::abs(all[i] - all[i - 1]) + std::abs(all[i + 2] - all[i + 1]) &&
        std::none_of(tiles.begin(), tiles.end(), spans)) {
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
  whole->SetExtent(Enclose(tiles).data());
  whole->SetXCoordinates(x);
  whole->SetYCoordinates(y);
  whole->SetZCoordinates(z);
  return whole;
}

/// A place for tile B, from the first point of tile A.
struct Joint {
  size_t A, B;
  Index3 Shift;
  bool ByExtents;
};

/// The corners and the middle of the tiles' overlap in index space, each in A and then in B; none if they are
/// apart.
std::vector<Index3> SamplesOf(const Joint &joint, const std::vector<Tile> &tiles) {
  const Index3 na = *DimensionsOf(tiles[joint.A].Block), nb = *DimensionsOf(tiles[joint.B].Block);
  std::vector<Index3> samples;
  for (int sample = 0; sample < 9; ++sample) {
    Index3 inA{}, inB{};
    for (int axis = 0; axis < 3; ++axis) {
      const int low = std::max(0, joint.Shift[axis]),
                high = std::min(na[axis], joint.Shift[axis] + nb[axis]) - 1;
      if (low > high) {
        return {};
      }
      inA[axis] = sample == 8 ? (low + high) / 2 : (sample >> axis & 1) ? high : low;
      inB[axis] = inA[axis] - joint.Shift[axis];
    }
    samples.insert(samples.end(), {inA, inB});
  }
  return samples;
}

class Curvilinear {
public:
  Curvilinear(const Survey &input, std::vector<Tile> &tiles) : Blocks(input.Blocks()), Tiles(tiles) {
    using Bounds = std::array<double, 6>;
    for (const Bounds &bounds : input.Each<Bounds>([](vtkDataSet *block) {
           Bounds own{};
           vtkPointSet::SafeDownCast(block)->GetPoints()->GetBounds(own.data()); // with the blanked ones
           return own;
         })) {
      this->Boxes.emplace_back(bounds.data());
    }
  }

  vtkSmartPointer<vtkDataSet> Place() {
    if (!this->Follow(this->Meeting(this->Candidates()))) {
      return nullptr;
    }
    // Neighbours in index space must be neighbours in fact: two blocks may part round a splitter plate.
    std::vector<Joint> neighbours;
    for (size_t a = 0; a < this->Tiles.size(); ++a) {
      for (size_t b = 0; b < a; ++b) {
        this->AddIfOverlapping({a, b, Difference(this->Tiles[b].Offset, this->Tiles[a].Offset), false},
                               neighbours);
      }
    }
    if (this->Meeting(neighbours).size() < neighbours.size()) {
      return nullptr;
    }
    vtkNew<vtkStructuredGrid> whole;
    whole->SetExtent(Enclose(this->Tiles).data());
    return whole;
  }

private:
  static Index3 Difference(Index3 a, Index3 b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }

  double ToleranceOf(size_t tile) const { return 1e-5 * this->Boxes[tile].GetDiagonalLength(); }

  void AddIfOverlapping(const Joint &joint, std::vector<Joint> &joints) const {
    if (!SamplesOf(joint, this->Tiles).empty()) {
      joints.push_back(joint);
    }
  }

  /// For tiles that touch: where the extents put them, then face to face on each side. In the order of A.
  std::vector<Joint> Candidates() const {
    std::vector<Joint> joints;
    for (size_t a = 0; a < this->Tiles.size(); ++a) {
      vtkBoundingBox reach = this->Boxes[a];
      reach.Inflate(this->ToleranceOf(a));
      for (size_t b = 0; b < this->Tiles.size(); ++b) {
        if (a == b || !reach.Intersects(this->Boxes[b])) {
          continue;
        }
        vtkDataSet *placed = this->Tiles[a].Block, *next = this->Tiles[b].Block;
        this->AddIfOverlapping({a, b, Difference(StartOf(next), StartOf(placed)), true}, joints);
        for (int side = 0; side < 6; ++side) {
          const int axis = side / 2;
          joints.push_back({a, b, {}, false});
          joints.back().Shift[axis] =
              side % 2 ? 1 - (*DimensionsOf(next))[axis] : (*DimensionsOf(placed))[axis] - 1;
        }
      }
    }
    return joints;
  }

  /// Collective. The joints whose tiles have the same points where they overlap.
  std::vector<Joint> Meeting(const std::vector<Joint> &joints) const {
    std::vector<int> owners;
    std::vector<Point> own;
    for (const Joint &joint : joints) {
      for (const Index3 &at : SamplesOf(joint, this->Tiles)) {
        const Block &block = this->Blocks[owners.size() % 2 ? joint.B : joint.A];
        owners.push_back(block.Rank);
        if (block.Own) {
          own.push_back(PointOf(block.Own, at));
        }
      }
    }
    const std::vector<Point> points = GatherItems(owners, own);
    std::vector<Joint> meeting;
    const Point *pair = points.data();
    for (const Joint &joint : joints) {
      bool meet = true;
      for (size_t sample = 0; sample < points.size() / joints.size(); sample += 2, pair += 2) {
        meet &= std::sqrt(vtkMath::Distance2BetweenPoints(pair[0].data(), pair[1].data())) <=
                this->ToleranceOf(joint.A);
      }
      if (meet) {
        meeting.push_back(joint);
      }
    }
    return meeting;
  }

  /// Places all tiles from the first, if the joints reach them. Extents go before faces, so that the pieces of
  /// an O-grid keep its seam.
  bool Follow(const std::vector<Joint> &joints) {
    std::vector<size_t> placed{0};
    std::vector<bool> isPlaced(this->Tiles.size());
    isPlaced[0] = true;
    const auto placeBeside = [&](size_t tile, bool byExtents) {
      for (auto joint =
               std::partition_point(joints.begin(), joints.end(), [&](const Joint &j) { return j.A < tile; });
           joint != joints.end() && joint->A == tile; ++joint) {
        if (joint->ByExtents == byExtents && !isPlaced[joint->B]) {
          this->Tiles[joint->B].Offset = Difference(this->Tiles[tile].Offset, Difference({}, joint->Shift));
          isPlaced[joint->B] = true;
          placed.push_back(joint->B);
          if (!byExtents) {
            return true;
          }
        }
      }
      return false;
    };
    for (size_t extents = 0, faces = 0; faces < placed.size();) {
      if (extents < placed.size()) {
        placeBeside(placed[extents++], true);
      } else if (!placeBeside(placed[faces], false)) {
        ++faces;
      }
    }
    return placed.size() == this->Tiles.size();
  }

  const std::vector<Block> &Blocks;
  std::vector<Tile> &Tiles;
  std::vector<vtkBoundingBox> Boxes;
};

} // namespace

vtkSmartPointer<vtkDataSet> PlaceTiles(const Survey &input, std::vector<Index3> &offsets) {
  std::vector<Tile> tiles;
  for (const Block &block : input.Blocks()) {
    tiles.push_back({block.Outline, {}});
  }
  const auto allAre = [&](const char *type) {
    return std::all_of(tiles.begin(), tiles.end(), [&](const Tile &tile) { return tile.Block->IsA(type); });
  };
  vtkSmartPointer<vtkDataSet> whole;
  if (tiles.size() == 1 && DimensionsOf(tiles[0].Block)) {
    whole = PartOf(tiles[0].Block, BoxOf(*DimensionsOf(tiles[0].Block)));
  } else if (allAre("vtkImageData")) {
    whole = PlaceImages(tiles);
  } else if (allAre("vtkRectilinearGrid")) {
    whole = PlaceRectilinear(tiles);
  } else if (allAre("vtkStructuredGrid")) {
    whole = Curvilinear(input, tiles).Place();
  }
  offsets.resize(tiles.size());
  std::transform(tiles.begin(), tiles.end(), offsets.begin(), [](const Tile &tile) { return tile.Offset; });
  return whole;
}

} // namespace whorl
