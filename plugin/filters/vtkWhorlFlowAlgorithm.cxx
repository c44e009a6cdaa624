#include "vtkWhorlFlowAlgorithm.h"

#include "support/Arrays.h"
#include "support/DefaultVectors.h"
#include "support/DeviceCache.h"
#include "support/Error.h"
#include "support/GridInput.h"
#include "support/GridSpec.h"
#include "support/Nodes.h"

#include <whorl/flow.h>

#include <vtkCellData.h>
#include <vtkInformation.h>
#include <vtkInformationVector.h>
#include <vtkPointData.h>

#include <algorithm>
#include <tuple>

using whorl::ArrayView;
using whorl::Cells;
using whorl::Index3;
using whorl::Points;

/// Each stage with what it was made from. Members are destroyed from the last, so the flow goes first.
struct vtkWhorlFlowAlgorithm::Cache {
  std::tuple<vtkDataObject *, vtkMTimeType, int, Index3> InputKey;
  std::optional<whorl::GridInput> Input;
  std::optional<whorl::GridSpec> Spec;
  std::unique_ptr<whorl_grid, void (*)(whorl_grid *)> Grid{nullptr, whorl_grid_destroy};
  std::tuple<std::vector<std::string>, int, std::string, int, std::array<whorl_wrap, 3>, int> FlowKey;
  double Uploads = 0;
  int64_t Serial = 0;
  std::unique_ptr<whorl_flow, void (*)(whorl_flow *)> Flow{nullptr, whorl_flow_destroy};
};

vtkWhorlFlowAlgorithm::vtkWhorlFlowAlgorithm() : Kept(std::make_unique<Cache>()) {}
vtkWhorlFlowAlgorithm::~vtkWhorlFlowAlgorithm() = default;

int vtkWhorlFlowAlgorithm::FillInputPortInformation(int /*port*/, vtkInformation *info) {
  info->Set(INPUT_REQUIRED_DATA_TYPE(), "vtkDataSet");
  info->Append(INPUT_REQUIRED_DATA_TYPE(), "vtkCompositeDataSet");
  return 1;
}

double vtkWhorlFlowAlgorithm::GetStrengthUsed() {
  vtkDataObject *output = vtkDataObject::GetData(this->GetOutputInformation(0));
  vtkDataArray *strength = output ? output->GetFieldData()->GetArray("Strength") : nullptr;
  return strength ? strength->GetTuple1(0) : 0;
}

void vtkWhorlFlowAlgorithm::ReleaseGridData() {}

void vtkWhorlFlowAlgorithm::ReleaseDeviceData() {
  this->ReleaseGridData();
  this->Kept->Flow.reset();
  this->Kept->Grid.reset();
}

whorl::VectorArrays vtkWhorlFlowAlgorithm::ChooseVectors(const whorl::Survey &input) const {
  const Selection vectors = this->Selected(this->UseComponents ? COMPONENT_X_SLOT : VECTORS_SLOT, input);
  whorl::VectorArrays chosen{vectors.Association, {vectors.Name}};
  if (!this->UseComponents) {
    return vectors.Name.empty() && input.Model() ? whorl::DefaultVectors(input) : chosen;
  }
  for (const int slot : {COMPONENT_Y_SLOT, COMPONENT_Z_SLOT}) {
    const Selection component = this->Selected(slot, input);
    if (component.Name.empty()) {
      continue;
    }
    if (chosen.Names[0].empty()) {
      chosen = {component.Association, {}};
    }
    if (component.Association != chosen.Association) {
      throw whorl::Error("The components mix point and cell arrays. Choose all from one kind.");
    }
    chosen.Names.push_back(component.Name);
  }
  if (chosen.Names.size() < 2) {
    throw whorl::Error("Use Components is on, but they are not chosen. Set Component X, Y and Z.");
  }
  return chosen;
}

vtkWhorlFlowAlgorithm::LoadedFlow vtkWhorlFlowAlgorithm::LoadFlow(const whorl::Survey &input,
                                                                  const std::vector<Selection> &companions) {
  Cache &kept = *this->Kept;
  const whorl::VectorArrays vectors = this->ChooseVectors(input);
  const Index3 sampling{this->SamplingDimensions[0], this->SamplingDimensions[1], this->SamplingDimensions[2]};
  const auto inputKey = [&] {
    return std::make_tuple(input.Input(), whorl::ContentTime(input.Input()), vectors.Association, sampling);
  };
  if (whorl::OnAnyRank(!kept.Input || kept.InputKey != inputKey())) {
    kept.Flow.reset();
    kept.Input.emplace(input, vectors.Association, this->Resamples ? std::optional(sampling) : std::nullopt);
    kept.InputKey = inputKey();
  }
  vtkDataSet *data = kept.Input->Data();
  const auto inData = [&](int association) {
    return kept.Input->IsResampled() || association != Cells ? Points : Cells;
  };
  const int association = inData(vectors.Association);

  const Selection mask = this->Selected(MASK_SLOT, input);
  const auto chooseWraps = [&](int end, const std::vector<whorl_array> &arrays) {
    return whorl::ChooseWraps(this->Context(), this->Periodic, end, *kept.Input, association, arrays);
  };
  std::array<whorl_wrap, 3> allowed = chooseWraps(whorl::END_REPEATED, {});
  const auto narrowWraps = [&](const std::vector<whorl_array> &arrays) {
    const auto found = chooseWraps(this->PeriodicEnd, arrays);
    std::transform(found.begin(), found.end(), allowed.begin(), allowed.begin(),
                   [](auto a, auto b) { return std::min(a, b); });
  };
  for (const Selection &companion : companions) {
    if (!companion.Name.empty()) {
      const ArrayView array = NodeArray(data, association, companion);
      narrowWraps({array.View});
    }
  }
  const auto flowKey =
      std::make_tuple(vectors.Names, mask.Association, mask.Name, this->Precision, allowed, this->PeriodicEnd);
  if (whorl::OnAnyRank(!kept.Flow || kept.FlowKey != flowKey)) {
    kept.Flow.reset();
    whorl_flow_spec spec{};
    spec.precision = static_cast<whorl_precision>(this->Precision);
    spec.keep_gaps = !this->FillsGaps;
    std::vector<ArrayView> parts;
    for (const std::string &name : vectors.Names) {
      parts.emplace_back(
          whorl::FindArray(data, association, name, this->UseComponents ? "the components" : "Vectors"));
      spec.parts[parts.size() - 1] = parts.back().View;
    }
    const std::vector<ArrayView> masks = whorl::SetMasks(spec.masks, data, inData(mask.Association), mask.Name);

    narrowWraps({spec.parts, spec.parts + parts.size()});
    const whorl::GridSpec gridSpec(*kept.Input, association, allowed);
    if (whorl::OnAnyRank(!kept.Grid || !(gridSpec == *kept.Spec))) {
      this->ReleaseDeviceData();
      const whorl_grid_spec described = gridSpec.Get();
      whorl_grid *grid = nullptr;
      this->Check(whorl_grid_create(this->Context(), &described, &grid));
      kept.Grid.reset(grid);
    }
    kept.Spec = gridSpec;

    bool uploads = false;
    for (size_t part = 0; part < parts.size(); ++part) {
      const bool onGPU = whorl_context_device(this->Context()) == WHORL_DEVICE_GPU;
      if (const whorl::DeviceBuffer copy = onGPU ? whorl::FindOnDevice(parts[part].Owner) : nullptr) {
        spec.parts[part].data = copy.get(); // the cache holds it until something is added
        spec.parts[part].location = WHORL_ON_DEVICE;
      } else {
        uploads = true;
      }
    }
    whorl_flow *flow = nullptr;
    this->Check(whorl_flow_create(kept.Grid.get(), &spec, &flow));
    kept.Flow.reset(flow);
    kept.FlowKey = flowKey;
    ++kept.Serial;
    kept.Uploads += uploads ? 1 : 0;
  }
  return {&*kept.Input, association, kept.Grid.get(), kept.Flow.get(), kept.Serial};
}

ArrayView vtkWhorlFlowAlgorithm::NodeArray(vtkDataSet *data, int association, const Selection &selection) {
  if (selection.Name.empty()) {
    return {};
  }
  if ((selection.Association == Cells) != (association == Cells)) {
    throw whorl::Error("The array '" + selection.Name +
                       "' and the other chosen arrays mix point and cell data. Choose "
                       "all from one kind, or convert it with Cell Data to Point Data.");
  }
  return ArrayView(whorl::FindArray(data, association, selection.Name, "that property"));
}

void vtkWhorlFlowAlgorithm::DescribeInput(vtkDataObject *output) const {
  whorl::AddField(output, "FieldUploads", {this->Kept->Uploads}, VTK_INT);
  if (this->Kept->Input->IsResampled()) {
    const Index3 n = this->Kept->Input->Dimensions();
    whorl::AddField(output, "SamplingDimensions", {n.begin(), n.end()}, VTK_INT);
  }
}

void vtkWhorlFlowAlgorithm::DescribeSolve(vtkInformationVector *outputs, int iterations, bool converged,
                                          const std::string &advice) {
  for (int port = 0; port < this->GetNumberOfOutputPorts(); ++port) {
    vtkDataObject *output = vtkDataObject::GetData(outputs, port);
    whorl::AddField(output, "Iterations", {static_cast<double>(iterations)}, VTK_INT);
    whorl::AddField(output, "Converged", {converged ? 1.0 : 0.0}, VTK_INT);
  }
  if (!converged) {
    this->Warn("The solver did not converge in " + std::to_string(iterations) + " iterations. " + advice);
  }
}
