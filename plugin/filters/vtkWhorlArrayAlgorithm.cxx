#include "vtkWhorlArrayAlgorithm.h"

#include "support/Error.h"
#include "support/GridInput.h"
#include "support/Workspace.h"

#include <vtkDataSetAttributes.h>
#include <vtkInformation.h>
#include <vtkTable.h>
#include <vtkUnsignedCharArray.h>

#include <algorithm>

namespace {

using Selection = vtkWhorlAlgorithm::Selection;

vtkDataArray *ArrayIn(vtkDataObject *data, const Selection &chosen) {
  vtkDataSetAttributes *arrays = data->GetAttributes(chosen.Association);
  return arrays ? arrays->GetArray(chosen.Name.c_str()) : nullptr;
}

vtkDataArray *RequireArray(vtkDataObject *data, const Selection &chosen, const std::string &property) {
  auto *table = vtkTable::SafeDownCast(data);
  if (!table) {
    return whorl::FindArray(data, chosen.Association, chosen.Name, property.c_str());
  }
  vtkAbstractArray *column = table->GetColumnByName(chosen.Name.c_str());
  if (!column) {
    std::string names;
    for (vtkIdType index = 0; index < std::min<vtkIdType>(table->GetNumberOfColumns(), 8); ++index) {
      const char *name = table->GetColumnName(index);
      names += (index == 0 ? " It has '" : ", '") + std::string(name ? name : "") + "'";
    }
    throw whorl::Error("The table has no column '" + chosen.Name + "'." + names + (names.empty() ? "" : ".") +
                       " Choose another for " + property + ", or check the reader's delimiter and header.");
  }
  if (!vtkDataArray::SafeDownCast(column)) {
    throw whorl::Error(
        "The column '" + chosen.Name +
        "' holds text. Give it only numbers, with decimal points, and check the reader's delimiter.");
  }
  return vtkDataArray::SafeDownCast(column);
}

} // namespace

vtkWhorlArrayAlgorithm::vtkWhorlArrayAlgorithm() : Spare(std::make_shared<whorl::SpareMemory>()) {}
vtkWhorlArrayAlgorithm::~vtkWhorlArrayAlgorithm() = default;

void vtkWhorlArrayAlgorithm::AddValue(double value) {
  this->Values.push_back(value);
  this->Modified();
}

void vtkWhorlArrayAlgorithm::ClearValues() {
  this->Values.clear();
  this->Modified();
}

int vtkWhorlArrayAlgorithm::FillInputPortInformation(int port, vtkInformation *info) {
  info->Set(INPUT_REQUIRED_DATA_TYPE(), "vtkDataSet");
  info->Append(INPUT_REQUIRED_DATA_TYPE(), "vtkCompositeDataSet");
  if (port > 0) {
    info->Append(INPUT_REQUIRED_DATA_TYPE(), "vtkTable");
    info->Set(INPUT_IS_OPTIONAL(), 1);
  }
  return 1;
}

bool vtkWhorlArrayAlgorithm::PrefersGPU(vtkInformationVector **inputs) {
  const std::vector<vtkDataSet *> blocks = whorl::BlocksOf(vtkDataObject::GetData(inputs[0]));
  const Selection chosen = this->Selected(this->LargestSlot());
  return std::any_of(blocks.begin(), blocks.end(),
                     [&](vtkDataSet *block) { return whorl::FindOnDevice(ArrayIn(block, chosen)) != nullptr; });
}

Selection vtkWhorlArrayAlgorithm::Chosen(const whorl::Survey &input, int slot,
                                         const std::string &property) const {
  if (!input.Model()) {
    throw whorl::Error("The input is empty. Supply data.");
  }
  if (!this->Selected(slot).Name.empty()) {
    return this->Selected(slot, input);
  }
  std::vector<Selection> found;
  for (const int association : {vtkDataObject::POINT, vtkDataObject::CELL, vtkDataObject::ROW}) {
    vtkDataSetAttributes *arrays = input.Model()->GetAttributes(association);
    for (int index = 0; arrays && index < arrays->GetNumberOfArrays(); ++index) {
      vtkAbstractArray *array = arrays->GetAbstractArray(index);
      if (array->GetName() && (array == arrays->GetScalars() || array == arrays->GetVectors())) {
        return {association, array->GetName()};
      }
      if (array->GetName() && array != arrays->GetGhostArray()) {
        found.push_back({association, array->GetName()});
      }
    }
  }
  if (found.size() != 1) {
    throw whorl::Error(found.empty() ? "There is no array for " + property + ". Load one."
                                     : "There are several arrays, such as '" + found[0].Name + "' and '" +
                                           found[1].Name + "'. Choose one for " + property + ".");
  }
  return found[0];
}

whorl::Numbers vtkWhorlArrayAlgorithm::NumbersOf(vtkDataObject *data, const Selection &chosen, int slot,
                                                 const std::string &property) const {
  whorl::Numbers numbers{RequireArray(data, chosen, property)};
  const int components = numbers.Values->GetNumberOfComponents();
  const std::string has = "The array '" + chosen.Name + "' has " + std::to_string(components) + " components";
  const std::string imaginary = this->Selected(slot + 1).Name;
  if (!imaginary.empty()) {
    numbers.Imaginary = RequireArray(data, {chosen.Association, imaginary}, property + " Imaginary");
    if (numbers.Imaginary->GetNumberOfComponents() != components) {
      throw whorl::Error(has + " and its imaginary part '" + imaginary + "' has " +
                         std::to_string(numbers.Imaginary->GetNumberOfComponents()) +
                         ". Choose two with as many.");
    }
  } else if (this->Complex && components % 2 != 0) {
    throw whorl::Error(has +
                       ", which are not pairs of a real and an imaginary part. Turn Complex off, or choose " +
                       property + " Imaginary.");
  }
  numbers.Interleaved = this->Complex && !numbers.Imaginary;
  return numbers;
}

whorl_tensor vtkWhorlArrayAlgorithm::TypedValues(const std::string &property) {
  const auto count = static_cast<int64_t>(this->Values.size());
  if (count == 0) {
    throw whorl::Error(property + " is empty. Type at least one number.");
  }
  if (this->Complex && count % 2 != 0) {
    throw whorl::Error(property + " holds " + std::to_string(count) +
                       " numbers, but Complex is on. Type a real and an imaginary part for each.");
  }
  return {this->Values.data(),
          WHORL_FLOAT64,
          this->Complex,
          WHORL_ON_HOST,
          1,
          {this->Complex ? count / 2 : count},
          WHORL_ROW_MAJOR,
          {}};
}

whorl::Workspace vtkWhorlArrayAlgorithm::NewWorkspace() const { return {this->Context(), this->Spare}; }

vtkDataArray *vtkWhorlArrayAlgorithm::Finish(whorl::Workspace &workspace) const {
  if (this->ResultName.empty()) {
    throw whorl::Error("Result Name is empty. Give the result a name.");
  }
  return workspace.Finish(this->ResultName);
}

void vtkWhorlArrayAlgorithm::ComputeEachBlock(
    const whorl::Survey &input, vtkDataObject *output, const Selection &chosen,
    const std::function<void(vtkDataSet *, whorl::Workspace &)> &compute) {
  whorl::CopyShallowly(input.Input(), output);
  if (input.Blocks().empty()) {
    throw whorl::Error("The input is empty. Supply data.");
  }
  const auto hasArray = [&](vtkDataSet *block) { return ArrayIn(block, chosen) != nullptr; };
  const bool somewhere =
      std::any_of(input.Blocks().begin(), input.Blocks().end(), // else `compute` tells what is missing
                  [&](const whorl::Block &block) { return hasArray(block.Outline); });
  double uploads = 0;
  for (vtkDataSet *block : whorl::BlocksOf(output)) {
    if (!somewhere || (hasArray(block) && block->GetNumberOfElements(chosen.Association) > 0)) {
      whorl::Workspace workspace = this->NewWorkspace();
      compute(block, workspace);
      vtkDataSetAttributes *arrays = block->GetAttributes(chosen.Association);
      arrays->SetActiveAttribute(arrays->AddArray(this->Finish(workspace)), vtkDataSetAttributes::SCALARS);
      uploads += workspace.Uploads();
    }
  }
  whorl::AddField(output, "ArrayUploads", {uploads}, VTK_INT);
}
