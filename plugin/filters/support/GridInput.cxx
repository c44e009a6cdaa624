#include "GridInput.h"

#include "Arrays.h"
#include "Error.h"
#include "Resample.h"

#include <vtkCompositeDataIterator.h>
#include <vtkCompositeDataSet.h>
#include <vtkFieldData.h>
#include <vtkPointData.h>
#include <vtkRectilinearGrid.h>

#include <algorithm>

namespace whorl {

namespace {

void RequireCoordinates(vtkDataSet *block) {
  const Index3 n = DimensionsOf(block).value_or(Index3{});
  const auto require = [](vtkDataArray *array, vtkIdType tuples) {
    if (!array || array->GetNumberOfTuples() != tuples) {
      throw Error("The grid's coordinates do not match its dimensions. Repair the grid.");
    }
  };
  if (auto *grid = vtkRectilinearGrid::SafeDownCast(block)) {
    require(grid->GetXCoordinates(), n[0]);
    require(grid->GetYCoordinates(), n[1]);
    require(grid->GetZCoordinates(), n[2]);
  } else if (vtkDataArray *positions = PositionsOf(block)) {
    require(positions, TuplesIn(BoxOf(n)));
  }
}

} // namespace

void CopyShallowly(vtkDataObject *input, vtkDataObject *output) {
  auto *tree = vtkCompositeDataSet::SafeDownCast(input);
  if (!tree) {
    output->ShallowCopy(input);
    return;
  }
  auto *copy = vtkCompositeDataSet::SafeDownCast(output);
  copy->CopyStructure(tree);
  copy->GetFieldData()->ShallowCopy(tree->GetFieldData());
  const auto block = vtk::TakeSmartPointer(tree->NewIterator());
  for (block->InitTraversal(); !block->IsDoneWithTraversal(); block->GoToNextItem()) {
    const auto leaf = vtk::TakeSmartPointer(block->GetCurrentDataObject()->NewInstance());
    leaf->ShallowCopy(block->GetCurrentDataObject());
    copy->SetDataSet(block, leaf);
  }
}

vtkMTimeType ContentTime(vtkDataObject *input) {
  vtkMTimeType time = input->GetMTime();
  for (vtkDataSet *block : BlocksOf(input)) {
    time = std::max(time, block->GetMTime());
    if (auto *grid = vtkRectilinearGrid::SafeDownCast(block)) {
      for (vtkDataArray *axis : {grid->GetXCoordinates(), grid->GetYCoordinates(), grid->GetZCoordinates()}) {
        time = std::max(time, axis ? axis->GetMTime() : 0);
      }
    }
  }
  return time;
}

GridInput::GridInput(const Survey &input, int association, std::optional<Index3> sampling) : Input(input) {
  const std::vector<Block> &blocks = input.Blocks();
  if (blocks.empty()) {
    throw Error("The input is empty. Supply a grid with data.");
  }
  for (const Block &block : blocks) {
    RequireCoordinates(block.Own);
  }
  const std::optional<Index3> dimensions = DimensionsOf(blocks[0].Outline);
  if (blocks.size() == 1 && dimensions && !Team()) {
    this->Grid = {blocks[0].Outline, blocks[0].Outline, BoxOf(*dimensions), {}};
  } else if (const std::optional<SharedGrid> joined = JoinTiles(input, association)) {
    this->Grid = *joined;
  } else if (dimensions && !vtkCompositeDataSet::SafeDownCast(input.Input())) {
    throw Error("The ranks' pieces do not fit together into one grid. Check their extents and coordinates.");
  } else if (!sampling) {
    throw Error(
        "The input is not one structured grid, nor blocks that tile one. Apply Resample To Image first.");
  } else {
    this->Grid = Resample(input, *sampling);
    this->Resampled = true;
  }
}

vtkSmartPointer<vtkDataArray> GridInput::Fetch(vtkDataArray *array, int association, const Box &box) const {
  if (!Team() && TuplesIn(box) == array->GetNumberOfTuples()) {
    return array;
  }
  auto part = NewArrayLike(array, TuplesIn(box));
  Move(array, array, this->Piece(association), part, box);
  return part;
}

vtkSmartPointer<vtkDataSet> GridInput::Fetch(const Box &points) const {
  auto part = PartOf(this->Whole(), points);
  if (vtkDataArray *positions = PositionsOf(this->Data())) {
    SetPositions(part, this->Fetch(positions, vtkDataObject::POINT, points), this->Data());
  }
  return part;
}

// A rank that has no block left gives -1, and only sends.
vtkSmartPointer<vtkDataArray> GridInput::ResultOn(int block, vtkDataArray *result, int association) const {
  if (!this->Resampled && this->Grid.Tiles.empty()) {
    return result;
  }
  if (block < 0) {
    return this->Fetch(result, association, Box{});
  }
  if (!this->Resampled) {
    return this->Fetch(result, association, NodesOf(this->Grid.Tiles[block], this->Dimensions(), association));
  }
  vtkDataSet *own = this->Input.Blocks()[block].Own;
  const Box box = BoxRound(this->Whole(), own);
  return SampleBack(this->Whole(), this->Fetch(result, association, box), box, own);
}

void GridInput::WriteResults(vtkDataObject *output, int association,
                             const std::vector<vtkSmartPointer<vtkDataArray>> &results) const {
  CopyShallowly(this->Input.Input(), output);
  const std::vector<vtkDataSet *> blocks = BlocksOf(output);
  const std::vector<int> rounds = this->Input.Rounds();
  for (size_t round = 0; round < rounds.size(); ++round) {
    vtkDataSetAttributes *arrays = round < blocks.size() ? blocks[round]->GetAttributes(association) : nullptr;
    for (vtkDataArray *result : results) {
      const auto part = this->ResultOn(rounds[round], result, association);
      if (arrays) {
        arrays->AddArray(part);
      }
    }
    // ParaView 5.11's Slice of an image keeps only the first component of the active scalars.
    if (arrays && !results.empty() && results[0]->GetNumberOfComponents() == 1) {
      arrays->SetActiveScalars(results[0]->GetName());
    }
  }
}

} // namespace whorl
