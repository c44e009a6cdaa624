#include "vtkWhorlConnectionEigenmodes.h"

#include "support/Arrays.h"
#include "support/Survey.h"

#include <whorl/solvers.h>

#include <vtkDataObject.h>
#include <vtkObjectFactory.h>

#include <algorithm>

vtkStandardNewMacro(vtkWhorlConnectionEigenmodes);

void vtkWhorlConnectionEigenmodes::Execute(vtkInformationVector **inputs, vtkInformationVector *outputs) {
  const LoadedFlow loaded = this->Refill(whorl::Survey(vtkDataObject::GetData(inputs[0])));
  std::vector<vtkSmartPointer<vtkDataArray>> modes;
  std::vector<whorl_field_buffer> buffers;
  for (int mode = 0; mode < std::min<int>(this->NumberOfModes, WHORL_MAX_MODES); ++mode) {
    modes.push_back(this->NewField(loaded, "Mode" + std::to_string(mode)));
    buffers.push_back({modes.back()->GetVoidPointer(0), WHORL_ON_HOST});
  }
  whorl_eigen_options options{};
  options.count = this->NumberOfModes;
  options.tolerance = this->GetTolerance();
  options.max_iterations = this->GetMaximumIterations();
  options.seed = static_cast<uint32_t>(this->GetSeed());
  whorl_spectrum found{};
  this->Check(whorl_operator_eigenmodes(this->Operator(), &options, buffers.data(), &found));

  vtkDataObject *output = this->WriteFields(loaded, modes, outputs);
  whorl::AddField(output, "Eigenvalues", {found.eigenvalues, found.eigenvalues + options.count});
  whorl::AddField(output, "Residuals", {found.residuals, found.residuals + options.count});
  this->DescribeResidual(outputs, found.convergence.iterations, found.convergence.converged,
                         found.convergence.residual);
}
