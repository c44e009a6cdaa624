#include "Tiles.h"

#include "Arrays.h"
#include "TilePlacement.h"

#include <vtkDataSetAttributes.h>
#include <vtkNew.h>
#include <vtkPoints.h>
#include <vtkStructuredGrid.h>

#include <algorithm>
#include <cstring>
#include <functional>

namespace whorl {

namespace {

/// Calls visit(start in the whole, start in the tile, length) for each row of a tile's points or cells.
void ForEachRow(vtkDataSet *whole, const Tile &tile, int association,
                const std::function<void(vtkIdType, vtkIdType, vtkIdType)> &visit) {
  const Index3 outer = ShapeOf(*DimensionsOf(whole), association);
  const Index3 inner = ShapeOf(*DimensionsOf(tile.Block), association), &offset = tile.Offset;
  for (vtkIdType k = 0; k < std::min(inner[2], outer[2] - offset[2]); ++k) {
    for (vtkIdType j = 0; j < std::min(inner[1], outer[1] - offset[1]); ++j) {
      visit(offset[0] + outer[0] * (j + offset[1] + outer[1] * (k + offset[2])), inner[0] * (j + inner[1] * k),
            std::min(inner[0], outer[0] - offset[0]));
    }
  }
}

bool Covers(vtkDataSet *whole, const std::vector<Tile> &tiles, int association) {
  const Index3 shape = ShapeOf(*DimensionsOf(whole), association);
  double missing = static_cast<double>(shape[0]) * shape[1] * shape[2];
  for (const Tile &tile : tiles) {
    missing -= static_cast<double>(tile.Block->GetNumberOfElements(association));
  }
  if (missing > 0) {
    return false;
  }
  std::vector<char> covered(static_cast<size_t>(shape[0]) * shape[1] * shape[2]);
  for (const Tile &tile : tiles) {
    ForEachRow(whole, tile, association,
               [&](vtkIdType start, vtkIdType, vtkIdType length) { std::fill_n(&covered[start], length, 1); });
  }
  return std::find(covered.begin(), covered.end(), 0) == covered.end();
}

/// Null unless every tile has a matching part. A tile without ghost flags has none set.
vtkSmartPointer<vtkDataArray> JoinArray(vtkDataSet *whole, const std::vector<Tile> &tiles, int association,
                                        vtkDataArray *model,
                                        const std::function<vtkDataArray *(vtkDataSet *)> &partOf) {
  const std::string name = model->GetName() ? model->GetName() : "";
  const Index3 shape = ShapeOf(*DimensionsOf(whole), association);
  auto joined = NewArray(name, ArrayView(model).Owner->GetDataType(), model->GetNumberOfComponents(),
                         vtkIdType{shape[0]} * shape[1] * shape[2]);
  memset(joined->GetVoidPointer(0), 0, joined->GetNumberOfValues() * joined->GetDataTypeSize());
  for (const Tile &tile : tiles) {
    vtkDataArray *part = partOf(tile.Block);
    if (!part && name == vtkDataSetAttributes::GhostArrayName()) {
      continue;
    }
    if (!part || part->GetNumberOfComponents() != model->GetNumberOfComponents() ||
        part->GetNumberOfTuples() != tile.Block->GetNumberOfElements(association)) {
      return nullptr;
    }
    ForEachRow(whole, tile, association, [&](vtkIdType to, vtkIdType from, vtkIdType length) {
      joined->InsertTuples(to, length, from, part);
    });
  }
  return joined;
}

void JoinArrays(vtkDataSet *whole, const std::vector<Tile> &tiles, int association) {
  const auto join = [&](vtkDataArray *model) {
    if (model && model->GetName() && !whole->GetAttributes(association)->HasArray(model->GetName())) {
      const auto partOf = [&](vtkDataSet *block) {
        return block->GetAttributes(association)->GetArray(model->GetName());
      };
      if (const auto joined = JoinArray(whole, tiles, association, model, partOf)) {
        whole->GetAttributes(association)->AddArray(joined);
      }
    }
  };
  vtkDataSetAttributes *first = tiles[0].Block->GetAttributes(association);
  for (int index = 0; index < first->GetNumberOfArrays(); ++index) {
    join(first->GetArray(index));
  }
  for (const Tile &tile : tiles) {
    join(tile.Block->GetAttributes(association)->GetArray(vtkDataSetAttributes::GhostArrayName()));
  }
}

} // namespace

vtkSmartPointer<vtkDataSet> JoinTiles(const std::vector<vtkDataSet *> &blocks, int association,
                                      std::vector<Tile> &tiles) {
  auto whole = PlaceTiles(blocks, tiles);
  if (!whole || !Covers(whole, tiles, association)) {
    tiles.clear();
    return nullptr;
  }
  if (auto *curvilinear = vtkStructuredGrid::SafeDownCast(whole)) {
    const auto positionsOf = [](vtkDataSet *block) {
      return vtkPointSet::SafeDownCast(block)->GetPoints()->GetData();
    };
    const auto positions = JoinArray(whole, tiles, vtkDataObject::POINT, positionsOf(blocks[0]), positionsOf);
    if (!positions) {
      tiles.clear();
      return nullptr;
    }
    vtkNew<vtkPoints> points;
    points->SetData(positions);
    curvilinear->SetPoints(points);
  }
  JoinArrays(whole, tiles, vtkDataObject::POINT);
  JoinArrays(whole, tiles, vtkDataObject::CELL);
  return whole;
}

vtkSmartPointer<vtkDataArray> CutTile(vtkDataSet *whole, vtkDataArray *array, int association,
                                      const Tile &tile) {
  auto part = NewArray(array->GetName(), array->GetDataType(), array->GetNumberOfComponents(),
                       tile.Block->GetNumberOfElements(association));
  ForEachRow(whole, tile, association, [&](vtkIdType from, vtkIdType to, vtkIdType length) {
    part->InsertTuples(to, length, from, array);
  });
  return part;
}

} // namespace whorl
