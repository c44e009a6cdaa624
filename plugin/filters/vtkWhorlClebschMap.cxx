#include "vtkWhorlClebschMap.h"

#include "support/Arrays.h"
#include "support/GridInput.h"
#include "support/Lines.h"

#include <whorl/clebsch.h>

#include <vtkCellData.h>
#include <vtkInformation.h>
#include <vtkObjectFactory.h>
#include <vtkPolyData.h>

#include <algorithm>
#include <tuple>

vtkStandardNewMacro(vtkWhorlClebschMap);

struct vtkWhorlClebschMap::Solution {
  std::tuple<int64_t, double, double, double, int, int> Key;
  std::unique_ptr<whorl_clebsch, void (*)(whorl_clebsch *)> Map{nullptr, whorl_clebsch_destroy};
  std::vector<vtkSmartPointer<vtkDataArray>> Arrays;
};

vtkWhorlClebschMap::vtkWhorlClebschMap() : Smoothness(whorl_clebsch_defaults().smoothness) {
  this->SetNumberOfOutputPorts(2);
  this->Resamples = true;
  this->FillsGaps = true;
}

vtkWhorlClebschMap::~vtkWhorlClebschMap() = default;

int vtkWhorlClebschMap::FillOutputPortInformation(int port, vtkInformation *info) {
  info->Set(vtkDataObject::DATA_TYPE_NAME(), port == 0 ? "vtkDataObject" : "vtkPolyData");
  return 1;
}

void vtkWhorlClebschMap::ReleaseGridData() { this->Solved.reset(); }

void vtkWhorlClebschMap::Solve(const LoadedFlow &loaded) {
  const auto key = std::make_tuple(loaded.Serial, this->Strength, this->StrengthScale, this->Smoothness,
                                   this->Refinement, this->Seed);
  if (whorl::OnAllRanks(this->Solved && this->Solved->Key == key)) {
    return;
  }
  this->Solved.reset();
  auto solution = std::make_unique<Solution>();
  solution->Key = key;

  whorl_clebsch_options options = whorl_clebsch_defaults();
  options.strength = this->Strength;
  options.strength_scale = this->StrengthScale;
  options.smoothness = this->Smoothness;
  options.refinement = this->Refinement;
  options.seed = static_cast<uint32_t>(this->Seed);
  whorl_clebsch *map = nullptr;
  this->Check(whorl_clebsch_create(loaded.Flow, &options, &map));
  solution->Map.reset(map);

  const int type = this->GetPrecision() == WHORL_DOUBLE ? VTK_DOUBLE : VTK_FLOAT;
  const auto add = [&](const char *name, int components) {
    return solution->Arrays
        .emplace_back(whorl::NewArray(name, type, components, whorl_grid_tuples(loaded.Grid)))
        ->GetVoidPointer(0);
  };
  whorl_clebsch_fields fields{};
  fields.tube_level = add("TubeLevel", 1); // the first becomes the active scalars, which Contour takes
  fields.spinor = add("Spinor", 4);
  fields.spin = add("Spin", 3);
  fields.fit_velocity = add("FitVelocity", 3);
  this->Check(whorl_clebsch_export(map, &fields));
  this->Solved = std::move(solution);
  ++this->Solves;
}

void vtkWhorlClebschMap::Trace(const LoadedFlow &loaded, vtkPolyData *output) {
  whorl_clebsch_lines found{};
  const std::unique_ptr<whorl_clebsch_lines, void (*)(whorl_clebsch_lines *)> owner(&found,
                                                                                    whorl_clebsch_lines_free);
  this->Check(whorl_clebsch_trace(this->Solved->Map.get(), this->NumberOfLines, &found));
  whorl::WriteLines(this->Context(), found.lines, loaded.Grid,
                    loaded.Input->Data()->GetAttributes(loaded.Association), output);
  const auto spin = whorl::NewArray("Spin", VTK_DOUBLE, 3, found.lines.line_count);
  std::copy_n(found.spin, 3 * found.lines.line_count, static_cast<double *>(spin->GetVoidPointer(0)));
  output->GetCellData()->AddArray(spin);
}

void vtkWhorlClebschMap::Execute(vtkInformationVector **inputs, vtkInformationVector *outputs) {
  const LoadedFlow loaded = this->LoadFlow(whorl::Survey(vtkDataObject::GetData(inputs[0])));
  this->Solve(loaded);
  this->Trace(loaded, vtkPolyData::GetData(outputs, 1));
  loaded.Input->WriteResults(vtkDataObject::GetData(outputs, 0), loaded.Association, this->Solved->Arrays);

  const whorl_clebsch_summary summary = whorl_clebsch_summarise(this->Solved->Map.get());
  for (int port = 0; port < 2; ++port) {
    vtkDataObject *output = vtkDataObject::GetData(outputs, port);
    whorl::AddField(output, "Strength", {summary.strength});
    whorl::AddField(output, "RelativeError", {summary.relative_error});
    whorl::AddField(output, "LeastOverlap", {summary.least_overlap});
    whorl::AddField(output, "Energy", {summary.energy, summary.energy + summary.energy_count});
    whorl::AddField(output, "Refinement", {summary.refinement, summary.refinement + 3}, VTK_INT);
    whorl::AddField(output, "Solves", {this->Solves}, VTK_INT);
    this->DescribeInput(output);
  }
  this->DescribeSolve(outputs, summary.iterations, summary.converged, "Raise Smoothness or Strength.");
}
