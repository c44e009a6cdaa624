#include "vtkWhorlVortexFilaments.h"

#include "support/Arrays.h"
#include "support/GridInput.h"
#include "support/Lines.h"

#include <whorl/filaments.h>

#include <vtkInformation.h>
#include <vtkObjectFactory.h>
#include <vtkPolyData.h>

#include <sstream>

vtkStandardNewMacro(vtkWhorlVortexFilaments);

vtkWhorlVortexFilaments::vtkWhorlVortexFilaments() {
  this->SetNumberOfOutputPorts(2);
  this->Resamples = true;
  this->FillsGaps = true;
}

int vtkWhorlVortexFilaments::FillOutputPortInformation(int port, vtkInformation *info) {
  info->Set(vtkDataObject::DATA_TYPE_NAME(), port == 0 ? "vtkPolyData" : "vtkDataObject");
  return 1;
}

void vtkWhorlVortexFilaments::Execute(vtkInformationVector **inputs, vtkInformationVector *outputs) {
  const LoadedFlow loaded = this->LoadFlow(whorl::Survey(vtkDataObject::GetData(inputs[0])));

  whorl_filament_options options = whorl_filament_defaults();
  options.strength = this->Strength;
  options.strength_scale = this->StrengthScale;
  options.method = static_cast<whorl_filament_method>(this->Method);
  options.refinement = this->Refinement;
  options.seed = static_cast<uint32_t>(this->Seed);
  vtkSmartPointer<vtkDataArray> psi;
  if (this->OutputPsi) {
    psi = whorl::NewArray("Psi", this->GetPrecision() == WHORL_DOUBLE ? VTK_DOUBLE : VTK_FLOAT, 2,
                          whorl_grid_tuples(loaded.Grid));
    options.psi = psi->GetVoidPointer(0);
  }

  whorl_filaments found{};
  const std::unique_ptr<whorl_lines, void (*)(whorl_lines *)> owner(&found.lines, whorl_lines_free);
  this->Check(whorl_filaments_extract(loaded.Flow, &options, &found));

  vtkPolyData *lines = vtkPolyData::GetData(outputs, 0);
  whorl::WriteLines(this->Context(), found.lines, loaded.Grid,
                    loaded.Input->Data()->GetAttributes(loaded.Association), lines);
  whorl::AddField(lines, "Strength", {found.strength});
  whorl::AddField(lines, "CirculationError", {found.circulation_error});
  whorl::AddField(lines, "Refinement", {found.refinement, found.refinement + 3}, VTK_INT);
  if (options.method == WHORL_GROUND_STATE) {
    whorl::AddField(lines, "UnresolvedFraction", {found.unresolved});
  }
  if (found.unresolved > 0) {
    std::ostringstream text;
    text << "In " << 100 * found.unresolved
         << "% of the grid the ground state is below the solver's error, or is not unique, so no filament is "
            "drawn there. Set Method to Relaxed, or raise Strength or Precision.";
    this->Warn(text.str());
  }
  this->DescribeInput(lines);
  if (psi) {
    vtkDataObject *grid = vtkDataObject::GetData(outputs, 1);
    loaded.Input->WriteResults(grid, loaded.Association, {psi});
    whorl::AddField(grid, "Strength", {found.strength});
  }
  this->DescribeSolve(outputs, found.iterations, found.converged, "Raise Strength or Refinement.");
}
