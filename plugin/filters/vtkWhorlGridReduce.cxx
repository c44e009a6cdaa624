#include "vtkWhorlGridReduce.h"

#include "support/Operand.h"

#include <vtkCellData.h>
#include <vtkInformation.h>
#include <vtkInformationVector.h>
#include <vtkMath.h>
#include <vtkMultiBlockDataSet.h>
#include <vtkObjectFactory.h>
#include <vtkStreamingDemandDrivenPipeline.h>

#include <algorithm>

vtkStandardNewMacro(vtkWhorlGridReduce);

namespace {

/// A line chart takes `arc_length` for its x axis, and offers `Points`, which it has of itself for point data
/// only.
void AddChartAxes(vtkDataSet *line, int association) {
  const bool cells = association == vtkDataObject::CELL;
  const vtkIdType count = line->GetNumberOfElements(association);
  const auto distances = whorl::NewArray("arc_length", VTK_DOUBLE, 1, count);
  const auto centres = whorl::NewArray("Points", VTK_DOUBLE, 3, count);
  double covered = 0;
  for (vtkIdType i = 0; i < count; ++i) {
    double from[3], to[3];
    line->GetPoint(i, from);
    line->GetPoint(std::min(i + 1, line->GetNumberOfPoints() - 1), to);
    const double step = std::sqrt(vtkMath::Distance2BetweenPoints(from, to));
    distances->SetTuple1(i, cells ? covered + step / 2 : covered);
    centres->SetTuple3(i, (from[0] + to[0]) / 2, (from[1] + to[1]) / 2, (from[2] + to[2]) / 2);
    covered += step;
  }
  line->GetAttributes(association)->AddArray(distances);
  if (cells) {
    line->GetCellData()->AddArray(centres);
  }
}

} // namespace

void vtkWhorlGridReduce::CollapseExtent(int extent[6]) {
  for (int axis = 0; axis < 3; ++axis) {
    if (this->GetReduceAxes()[axis]) {
      extent[2 * axis + 1] = std::min(extent[2 * axis], extent[2 * axis + 1]);
    }
  }
}

int vtkWhorlGridReduce::RequestDataObject(vtkInformation *request, vtkInformationVector **inputs,
                                          vtkInformationVector *outputs) {
  return vtkCompositeDataSet::GetData(inputs[0])
             ? SetOutputDataObject(VTK_MULTIBLOCK_DATA_SET, outputs->GetInformationObject(0), true)
             : this->Superclass::RequestDataObject(request, inputs, outputs);
}

int vtkWhorlGridReduce::RequestInformation(vtkInformation * /*request*/, vtkInformationVector ** /*inputs*/,
                                           vtkInformationVector *outputs) {
  vtkInformation *output = outputs->GetInformationObject(0);
  auto *key = vtkStreamingDemandDrivenPipeline::WHOLE_EXTENT();
  if (output->Has(key)) {
    int extent[6];
    output->Get(key, extent);
    this->CollapseExtent(extent);
    output->Set(key, extent, 6);
  }
  return 1;
}

void vtkWhorlGridReduce::Execute(vtkInformationVector **inputs, vtkInformationVector *outputs) {
  const whorl::Survey input(vtkDataObject::GetData(inputs[0]));
  const Selection chosen = this->Chosen(input, FIRST_SLOT, "Array");
  const whorl::GridInput grid(input, chosen.Association, std::nullopt);
  const whorl::Numbers numbers = this->NumbersOf(grid.Data(), chosen, FIRST_SLOT, "Array");

  whorl::Workspace workspace = this->NewWorkspace();
  const bool inPlace = this->ReducesInPlace(grid, chosen.Association);
  const whorl::Box piece = grid.Piece(chosen.Association);
  const whorl::Shape shape = whorl::ShapeIn(piece, numbers.Entries());
  const whorl::Shape kept = !inPlace ? this->Collapsed(ShapeOn(grid, chosen.Association, numbers.Entries()))
                            : whorl::TuplesIn(piece) > 0 ? shape
                                                         : whorl::Shape{1, 1, 1, numbers.Entries()};
  const vtkIdType tuples = kept[0] * kept[1] * kept[2];
  const whorl_tensor array = whorl::Reshaped(workspace.Read(numbers), shape);
  this->Reduce(input, grid, chosen.Association, numbers, array,
               workspace.Result(numbers.Precision(), this->ReducesToComplex(numbers), kept, tuples));
  vtkSmartPointer<vtkDataArray> result = this->Finish(workspace);

  whorl::Box points =
      AllWantTheWhole(inputs) || whorl::Rank() == 0 ? whorl::BoxOf(grid.Dimensions()) : whorl::Box{};
  if (inPlace) {
    points = whorl::WithoutGhosts(grid.Piece(vtkDataObject::POINT));
    result =
        grid.Fetch(result, chosen.Association, whorl::NodesOf(points, grid.Dimensions(), chosen.Association));
  }
  for (int axis = 0; axis < 3; ++axis) {
    points.count[axis] =
        this->GetReduceAxes()[axis] ? std::min<int64_t>(points.count[axis], 1) : points.count[axis];
  }
  const auto collapsed = grid.Fetch(points);
  if (whorl::TuplesIn(points) > 0) {
    if (!inPlace && tuples > 1 && *std::max_element(kept.begin(), kept.begin() + 3) == tuples &&
        collapsed->GetNumberOfPoints() <= tuples + 1) {
      AddChartAxes(collapsed, chosen.Association);
    }
    vtkDataSetAttributes *arrays = collapsed->GetAttributes(chosen.Association);
    arrays->SetActiveAttribute(arrays->AddArray(result), vtkDataSetAttributes::SCALARS);
  }

  vtkDataObject *output = vtkDataObject::GetData(outputs);
  if (auto *blocks = vtkMultiBlockDataSet::SafeDownCast(output)) {
    blocks->SetBlock(0, whorl::TuplesIn(points) > 0 ? collapsed : nullptr);
  } else {
    output->ShallowCopy(collapsed);
  }
  output->GetFieldData()->ShallowCopy(input.Input()->GetFieldData());
  whorl::AddField(output, "ArrayUploads", {static_cast<double>(workspace.Uploads())}, VTK_INT);
}
