#include "vtkWhorlGinzburgLandau.h"

#include "support/Arrays.h"
#include "support/Survey.h"

#include <whorl/solvers.h>

#include <vtkDataObject.h>
#include <vtkObjectFactory.h>

#include <cstdlib>

vtkStandardNewMacro(vtkWhorlGinzburgLandau);

void vtkWhorlGinzburgLandau::Execute(vtkInformationVector **inputs, vtkInformationVector *outputs) {
  const LoadedFlow loaded = this->Refill(whorl::Survey(vtkDataObject::GetData(inputs[0])));
  const auto psi = this->NewField(loaded, "Psi");
  const whorl_minimise_options options{this->CoherenceLength, this->GetTolerance(),
                                       this->GetMaximumIterations(), false,
                                       static_cast<uint32_t>(this->GetSeed())};
  whorl_minimum found{};
  this->Check(
      whorl_operator_minimise(this->Operator(), &options, {psi->GetVoidPointer(0), WHORL_ON_HOST}, &found));
  const std::unique_ptr<double, void (*)(void *)> owner(found.energies, std::free);

  const whorl_convergence &state = found.convergence;
  vtkDataObject *output = this->WriteFields(loaded, {psi}, outputs);
  whorl::AddField(output, "Energy", {found.energies, found.energies + state.iterations + 1});
  whorl::AddField(output, "CoherenceLength", {found.coherence_length});
  this->DescribeResidual(outputs, state.iterations, state.converged, state.residual);
}
