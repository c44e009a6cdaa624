#include "Lines.h"

#include "Arrays.h"
#include "Error.h"
#include "Team.h"

#include <vtkAppendPolyData.h>
#include <vtkCellArray.h>
#include <vtkCellData.h>
#include <vtkCharArray.h>
#include <vtkCommunicator.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPoints.h>
#include <vtkPolyData.h>
#include <vtkTypeInt64Array.h>

#include <algorithm>
#include <cstring>
#include <numeric>

namespace whorl {

namespace {

vtkSmartPointer<vtkDataArray> Copy(const char *name, int type, int components, vtkIdType tuples,
                                   const void *values) {
  auto array = NewArray(name, type, components, tuples);
  if (tuples > 0) {
    memcpy(array->GetVoidPointer(0), values, array->GetNumberOfValues() * array->GetDataTypeSize());
  }
  return array;
}

void SetCells(const whorl_lines &lines, vtkPolyData *output) {
  vtkNew<vtkTypeInt64Array> offsets, connectivity;
  offsets->SetNumberOfValues(lines.line_count + 1);
  offsets->SetValue(0, 0);
  std::copy_n(lines.offsets, lines.line_count > 0 ? lines.line_count + 1 : 0, offsets->GetPointer(0));
  connectivity->SetNumberOfValues(lines.point_count);
  std::iota(connectivity->GetPointer(0), connectivity->GetPointer(0) + lines.point_count, 0);
  const bool vertices = lines.point_count == lines.line_count;
  // A loop ends on the very point that it starts from, so that tubes and connectivity see it closed.
  for (int64_t line = 0; line < lines.line_count; ++line) {
    const int64_t first = lines.offsets[line], last = lines.offsets[line + 1] - 1;
    if (std::equal(lines.points + 3 * first, lines.points + 3 * first + 3, lines.points + 3 * last)) {
      connectivity->SetValue(last, first);
    }
  }
  vtkNew<vtkCellArray> cells;
  cells->SetData(offsets, connectivity);
  vertices ? output->SetVerts(cells) : output->SetLines(cells);
}

void SampleArrays(whorl_context *context, const whorl_lines &lines, const whorl_grid *grid,
                  vtkDataSetAttributes *from, vtkPointData *to) {
  for (int index = 0; index < from->GetNumberOfArrays(); ++index) {
    vtkDataArray *array = from->GetArray(index);
    if (!array || !array->GetName() || array == from->GetGhostArray() ||
        array->GetNumberOfTuples() != whorl_grid_tuples(grid)) {
      continue;
    }
    const ArrayView source(array);
    const auto sampled = NewArrayLike(array, lines.point_count);
    Require(context, whorl_lines_sample(grid, &lines, &source.View, sampled->GetVoidPointer(0)));
    to->AddArray(sampled);
    if (array == from->GetVectors()) {
      to->SetActiveVectors(array->GetName());
    }
  }
}

} // namespace

void WriteLines(whorl_context *context, const whorl_lines &lines, const whorl_grid *grid,
                vtkDataSetAttributes *nodeArrays, vtkPolyData *output) {
  vtkNew<vtkPoints> points;
  points->SetData(Copy("Points", VTK_DOUBLE, 3, lines.point_count, lines.points));
  output->SetPoints(points);
  SetCells(lines, output);

  vtkCellData *cellData = output->GetCellData();
  cellData->AddArray(Copy("FilamentId", VTK_TYPE_INT64, 1, lines.line_count, lines.filament_id));
  cellData->AddArray(Copy("Circulation", VTK_DOUBLE, 1, lines.line_count, lines.circulation));
  cellData->AddArray(Copy("Length", VTK_DOUBLE, 1, lines.line_count, lines.length));
  cellData->AddArray(Copy("Closed", VTK_UNSIGNED_CHAR, 1, lines.line_count, lines.closed));

  SampleArrays(context, lines, grid, nodeArrays, output->GetPointData());
  if (lines.swirl) {
    output->GetPointData()->SetScalars(Copy("Swirl", VTK_DOUBLE, 1, lines.point_count, lines.swirl));
  }
}

void GatherLines(vtkPolyData *lines) {
  vtkNew<vtkCharArray> packed;
  if (lines->GetNumberOfPoints() > 0) {
    vtkCommunicator::MarshalDataObject(lines, packed);
  }
  vtkNew<vtkAppendPolyData> append;
  for (std::string &bytes : Gather({packed->GetPointer(0), packed->GetPointer(packed->GetNumberOfValues())})) {
    if (!bytes.empty()) {
      packed->SetArray(bytes.data(), static_cast<vtkIdType>(bytes.size()), 1);
      append->AddInputData(vtkPolyData::SafeDownCast(vtkCommunicator::UnMarshalDataObject(packed)));
    }
  }
  if (append->GetNumberOfInputConnections(0) > 0) {
    append->Update();
    append->GetOutput()->GetFieldData()->ShallowCopy(lines->GetFieldData());
    lines->ShallowCopy(append->GetOutput());
  }
}

} // namespace whorl
