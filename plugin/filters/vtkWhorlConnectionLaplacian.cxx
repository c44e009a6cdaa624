#include "vtkWhorlConnectionLaplacian.h"

#include "support/Arrays.h"
#include "support/ComplexField.h"
#include "support/GridInput.h"

#include <whorl/solvers.h>

#include <vtkObjectFactory.h>

vtkStandardNewMacro(vtkWhorlConnectionLaplacian);

void vtkWhorlConnectionLaplacian::Execute(vtkInformationVector **inputs, vtkInformationVector *outputs) {
  const whorl::Survey input(vtkDataObject::GetData(inputs[0]));
  const std::vector<Selection> parts{
      whorl::FieldOrDefault(this->Selected(FIELD_SLOT, input), input, this->Selected(VECTORS_SLOT).Name),
      this->Selected(FIELD_IMAGINARY_SLOT, input)};
  const LoadedFlow loaded = this->Refill(input, parts);
  const whorl::ArrayView values = NodeArray(loaded.Input->Data(), loaded.Association, parts[0]);
  const whorl::ArrayView imaginary = NodeArray(loaded.Input->Data(), loaded.Association, parts[1]);
  const whorl_field field{values.View, imaginary.View};
  const auto result = this->NewField(loaded, "Result");
  const whorl_field_buffer buffer{result->GetVoidPointer(0), WHORL_ON_HOST};

  whorl_convergence state{0, true, 0};
  if (this->Operation == SOLVE) {
    const whorl_solve_options options{this->Shift, this->GetTolerance(), this->GetMaximumIterations(), false,
                                      false};
    this->Check(whorl_operator_solve(this->Operator(), &options, &field, buffer, &state));
  } else {
    this->Check(whorl_operator_apply(this->Operator(), this->Shift, &field, buffer));
  }
  whorl::AddField(this->WriteFields(loaded, {result}, outputs), "Residual", {state.residual});
  this->DescribeResidual(outputs, state.iterations, state.converged, state.residual);
}
