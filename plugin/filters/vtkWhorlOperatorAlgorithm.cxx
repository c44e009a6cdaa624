#include "vtkWhorlOperatorAlgorithm.h"

#include "support/Arrays.h"
#include "support/GridInput.h"

#include <whorl/operator.h>

#include <sstream>

vtkWhorlOperatorAlgorithm::vtkWhorlOperatorAlgorithm() : KeptOperator(nullptr, whorl_operator_destroy) {}

void vtkWhorlOperatorAlgorithm::ReleaseGridData() { this->KeptOperator.reset(); }

vtkWhorlFlowAlgorithm::LoadedFlow vtkWhorlOperatorAlgorithm::Refill(const whorl::Survey &input,
                                                                    std::vector<Selection> companions) {
  companions.push_back(this->Selected(POTENTIAL_SLOT, input));
  const LoadedFlow loaded = this->LoadFlow(input, companions);
  const std::pair key(this->GetPrecision(), this->Storage);
  if (whorl::OnAnyRank(!this->KeptOperator || key != this->OperatorKey)) {
    this->KeptOperator.reset();
    whorl_operator *made = nullptr;
    this->Check(whorl_operator_create(loaded.Grid, static_cast<whorl_precision>(key.first),
                                      static_cast<whorl_storage>(key.second), &made));
    this->KeptOperator.reset(made);
    this->OperatorKey = key;
    ++this->PatternBuilds;
  }
  const whorl::ArrayView potential = NodeArray(loaded.Input->Data(), loaded.Association, companions.back());
  const whorl_operator_terms terms{this->Strength, static_cast<whorl_boundary>(this->Boundary), potential.View};
  this->Check(whorl_operator_refill(this->Operator(), loaded.Flow, &terms));
  ++this->Refills;
  return loaded;
}

vtkSmartPointer<vtkDataArray> vtkWhorlOperatorAlgorithm::NewField(const LoadedFlow &loaded,
                                                                  const std::string &name) {
  auto array = whorl::NewArray(name, this->GetPrecision() == WHORL_DOUBLE ? VTK_DOUBLE : VTK_FLOAT, 2,
                               whorl_grid_tuples(loaded.Grid));
  array->SetComponentName(0, "Real");
  array->SetComponentName(1, "Imaginary");
  return array;
}

vtkDataObject *vtkWhorlOperatorAlgorithm::WriteFields(const LoadedFlow &loaded,
                                                      const std::vector<vtkSmartPointer<vtkDataArray>> &fields,
                                                      vtkInformationVector *outputs) {
  vtkDataObject *output = vtkDataObject::GetData(outputs);
  loaded.Input->WriteResults(output, loaded.Association, fields);
  whorl::AddField(output, "Strength", {this->Strength});
  whorl::AddField(output, "PatternBuilds", {this->PatternBuilds}, VTK_INT);
  whorl::AddField(output, "Refills", {this->Refills}, VTK_INT);
  this->DescribeInput(output);
  return output;
}

void vtkWhorlOperatorAlgorithm::DescribeResidual(vtkInformationVector *outputs, int iterations, bool converged,
                                                 double residual) {
  std::ostringstream advice;
  advice << "Its residual is " << residual << ". Raise Tolerance or Maximum Iterations"
         << (this->GetPrecision() == WHORL_DOUBLE ? "." : ", or set Precision to Double.");
  this->DescribeSolve(outputs, iterations, converged, advice.str());
}
