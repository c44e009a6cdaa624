#include "Tiles.h"

#include "Arrays.h"
#include "TilePlacement.h"

#include <vtkDataSetAttributes.h>
#include <vtkPoints.h>
#include <vtkStructuredGrid.h>
#include <vtkTable.h>

#include <algorithm>

namespace whorl {

namespace {

/// The whole grid, or null, and the points of each block in it. Ghosts are those that the block flags on that
/// side; else on its points.
vtkSmartPointer<vtkDataSet> Place(const Survey &input, int association, std::vector<Box> &tiles) {
  const auto isGrid = [](const Block &block) { return DimensionsOf(block.Outline).has_value(); };
  if (!std::all_of(input.Blocks().begin(), input.Blocks().end(), isGrid)) {
    return nullptr;
  }
  tiles = input.Each<Box>([&](vtkDataSet *block) {
    return WithGhostsOf(block, GhostFlagsOf(block, association) ? association : Points);
  });
  std::vector<Index3> offsets;
  auto whole = PlaceTiles(input, offsets);
  for (size_t index = 0; index < tiles.size(); ++index) {
    std::copy(offsets[index].begin(), offsets[index].end(), tiles[index].first);
  }
  return whole;
}

/// Ghost layers round the whole grid are copies of nothing in it.
void OwnOuterGhosts(std::vector<Box> &tiles) {
  for (int axis = 0; axis < 3; ++axis) {
    int64_t low = INT64_MAX, high = 0;
    for (const Box &tile : tiles) {
      if (const Box owned = WithoutGhosts(tile); TuplesIn(owned) > 0) {
        low = std::min(low, owned.first[axis]);
        high = std::max(high, owned.first[axis] + owned.count[axis]);
      }
    }
    for (Box &tile : tiles) {
      if (const Box owned = WithoutGhosts(tile); TuplesIn(owned) > 0) {
        tile.ghosts[axis][0] *= owned.first[axis] > low ? 1 : 0;
        tile.ghosts[axis][1] *= owned.first[axis] + owned.count[axis] < high ? 1 : 0;
      }
    }
  }
}

bool TilesCover(std::vector<Box> tiles, Index3 dimensions, int association) {
  for (Box &tile : tiles) {
    tile = NodesOf(tile, dimensions, association);
  }
  return Cover(tiles, ShapeOf(dimensions, association));
}

/// Whether the core can take each rank's block for its piece.
bool StayInPlace(const Survey &input, const std::vector<Box> &tiles, Index3 dimensions) {
  const auto hasCells = [&](const Box &tile) {
    return std::equal(dimensions.begin(), dimensions.end(), tile.count,
                      [](int whole, int64_t own) { return own > 1 || whole == 1; });
  };
  return input.Rounds().size() == 1 && std::all_of(tiles.begin(), tiles.end(), hasCells) &&
         TilesCover(tiles, dimensions, Cells);
}

/// A tile without the array, as may be with ghost flags, gives zeros.
vtkSmartPointer<vtkDataArray> JoinArray(const Survey &input, const SharedGrid &grid, int association,
                                        vtkDataArray *model,
                                        const std::function<vtkDataArray *(vtkDataSet *)> &partOf) {
  const Index3 dimensions = *DimensionsOf(grid.Whole);
  const Box piece = NodesOf(grid.Piece, dimensions, association);
  const auto partIn = [&](int index) {
    vtkDataSet *block = index < 0 ? nullptr : input.Blocks()[index].Own;
    vtkDataArray *part = block ? partOf(block) : nullptr;
    return part && part->GetNumberOfValues() ==
                       block->GetNumberOfElements(association) * model->GetNumberOfComponents()
               ? part
               : nullptr;
  };
  const std::vector<int> rounds = input.Rounds();
  if (grid.Tiles.empty() && partIn(rounds[0])) {
    return InTypeOf(model, partIn(rounds[0]));
  }
  auto joined = ZerosLike(model, TuplesIn(piece));
  for (size_t round = 0; round < rounds.size() && !grid.Tiles.empty(); ++round) {
    vtkDataArray *part = partIn(rounds[round]);
    Move(model, part, part ? NodesOf(grid.Tiles[rounds[round]], dimensions, association) : Box{}, joined,
         piece);
  }
  return joined;
}

} // namespace

std::optional<SharedGrid> JoinTiles(const Survey &input, int association) {
  SharedGrid grid;
  grid.Whole = Place(input, Cells, grid.Tiles);
  if (!grid.Whole) {
    return std::nullopt;
  }
  const Index3 dimensions = *DimensionsOf(grid.Whole);
  OwnOuterGhosts(grid.Tiles);
  if (!TilesCover(grid.Tiles, dimensions, association)) {
    for (Box &tile : grid.Tiles) {
      std::fill_n(&tile.ghosts[0][0], 6, 0);
    }
    if (!TilesCover(grid.Tiles, dimensions, association)) {
      return std::nullopt;
    }
  }
  const int own = input.Rounds()[0];
  if (StayInPlace(input, grid.Tiles, dimensions)) {
    grid.Piece = own < 0 ? Box{} : grid.Tiles[own];
    grid.Tiles.clear();
  } else {
    grid.Piece = SlabOf(dimensions, Rank(), true);
  }

  grid.Data = PartOf(grid.Whole, grid.Piece);
  if (vtkDataArray *model = PositionsOf(input.Blocks()[0].Outline)) {
    SetPositions(grid.Data, JoinArray(input, grid, Points, model, PositionsOf),
                 own < 0 ? nullptr : input.Blocks()[own].Own);
  }
  for (const int side : {Points, Cells}) {
    for (vtkDataArray *model : input.CommonArrays(side)) {
      const auto partOf = [&](vtkDataSet *block) {
        return block->GetAttributes(side)->GetArray(model->GetName());
      };
      input.AddLikeModel(JoinArray(input, grid, side, model, partOf), side, grid.Data);
    }
  }
  return grid;
}

std::vector<vtkSmartPointer<vtkTable>> CopiesIn(const Survey &input, int association) {
  std::vector<Box> tiles;
  const auto whole = input.IsOneBlock() && Team() ? Place(input, association, tiles) : nullptr;
  std::vector<vtkSmartPointer<vtkTable>> copies;
  std::vector<Box> earlier;
  for (size_t index = 0; index < input.Blocks().size(); ++index) {
    const Box box = whole ? NodesOf(tiles[index], *DimensionsOf(whole), association) : Box{};
    if (vtkDataSet *block = input.Blocks()[index].Own) {
      const uint8_t *flags = GhostFlagsOf(block, association);
      std::string taken(block->GetNumberOfElements(association), 0);
      for (const Box &other : earlier) {
        Mark(other, box, taken);
      }
      vtkDataSetAttributes *rows = copies.emplace_back(vtkSmartPointer<vtkTable>::New())->GetRowData();
      rows->CopyAllOn();
      rows->CopyAllocate(block->GetAttributes(association));
      for (vtkIdType id = 0, row = 0; id < static_cast<vtkIdType>(taken.size()); ++id) {
        if (taken[id] || (flags && IsDuplicate(flags[id]))) {
          rows->CopyData(block->GetAttributes(association), id, row++);
        }
      }
    }
    if (whole) {
      earlier.push_back(box);
    }
  }
  return copies;
}

vtkDataArray *PositionsOf(vtkDataSet *grid) {
  auto *curvilinear = vtkStructuredGrid::SafeDownCast(grid);
  return curvilinear ? curvilinear->GetPoints()->GetData() : nullptr;
}

void SetPositions(vtkDataSet *grid, vtkDataArray *positions, vtkDataSet *source) {
  vtkSmartPointer<vtkPoints> points;
  if (PositionsOf(source) == positions) {
    points = vtkPointSet::SafeDownCast(source)->GetPoints();
  } else {
    points = vtkSmartPointer<vtkPoints>::New();
    points->SetData(positions);
  }
  vtkPointSet::SafeDownCast(grid)->SetPoints(points);
}

} // namespace whorl
