#include "GridInput.h"

#include "Error.h"
#include "Resample.h"
#include "Tiles.h"

#include <vtkCompositeDataIterator.h>
#include <vtkCompositeDataSet.h>
#include <vtkFieldData.h>
#include <vtkImageData.h>
#include <vtkPointData.h>
#include <vtkRectilinearGrid.h>
#include <vtkStructuredGrid.h>

#include <algorithm>

namespace whorl {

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

std::vector<vtkDataSet *> BlocksOf(vtkDataObject *input) {
  auto blocks = vtkCompositeDataSet::GetDataSets<vtkDataSet>(input);
  const auto isEmpty = [](vtkDataSet *block) { return block->GetNumberOfPoints() == 0; };
  blocks.erase(std::remove_if(blocks.begin(), blocks.end(), isEmpty), blocks.end());
  return blocks;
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

Index3 ShapeOf(Index3 dimensions, int association) {
  for (int &count : dimensions) {
    count = association == vtkDataObject::FIELD_ASSOCIATION_CELLS ? std::max(count - 1, 1) : count;
  }
  return dimensions;
}

GridInput::GridInput(vtkDataObject *input, int association, std::optional<Index3> sampling) : Input(input) {
  const std::vector<vtkDataSet *> blocks = BlocksOf(input);
  if (blocks.empty()) {
    throw Error("The input is empty. Supply a grid with data.");
  }
  if (blocks.size() == 1 && DimensionsOf(blocks[0])) {
    this->Grid = blocks[0];
    return;
  }
  this->Grid = JoinTiles(blocks, association, this->Tiles);
  if (this->Grid) {
    return;
  }
  if (!sampling) {
    throw Error(
        "The input is not one structured grid, nor blocks that tile one. Apply Resample To Image first.");
  }
  this->Grid = Resample(input, *sampling);
  this->Resampled = true;
}

void GridInput::WriteResults(vtkDataObject *output, int association,
                             const std::vector<vtkSmartPointer<vtkDataArray>> &results) const {
  CopyShallowly(this->Input, output);
  const std::vector<vtkDataSet *> blocks = BlocksOf(output);
  for (size_t index = 0; index < blocks.size(); ++index) {
    for (vtkDataArray *result : results) {
      vtkSmartPointer<vtkDataArray> part = result;
      if (this->Resampled) {
        part = SampleBack(this->Grid, result, blocks[index]);
      } else if (!this->Tiles.empty()) {
        part = CutTile(this->Grid, result, association, this->Tiles[index]);
      }
      blocks[index]->GetAttributes(association)->AddArray(part);
    }
    // ParaView 5.11's Slice of an image keeps only the first component of the active scalars.
    if (!results.empty() && results[0]->GetNumberOfComponents() == 1) {
      blocks[index]->GetAttributes(association)->SetActiveScalars(results[0]->GetName());
    }
  }
}

} // namespace whorl
