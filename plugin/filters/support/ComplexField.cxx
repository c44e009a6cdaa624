#include "ComplexField.h"

#include "Error.h"
#include "Survey.h"

#include <vtkDataSetAttributes.h>

namespace whorl {

vtkWhorlAlgorithm::Selection FieldOrDefault(const vtkWhorlAlgorithm::Selection &chosen, const Survey &input,
                                            const std::string &vectors) {
  if (!chosen.Name.empty() || !input.Model()) {
    return chosen;
  }
  std::vector<vtkWhorlAlgorithm::Selection> found;
  for (const int association : {vtkDataObject::POINT, vtkDataObject::CELL}) {
    vtkDataSetAttributes *arrays = input.Model()->GetAttributes(association);
    for (int index = 0; index < arrays->GetNumberOfArrays(); ++index) {
      vtkDataArray *array = arrays->GetArray(index);
      if (array && array->GetName() && array->GetName() != vectors && array->GetNumberOfComponents() == 2) {
        found.push_back({association, array->GetName()});
      }
    }
  }
  if (found.size() != 1) {
    throw Error(
        std::string("The input has ") + (found.empty() ? "no complex array" : "several complex arrays") +
        " of 2 components. Choose the array with Field, or its two parts with Field and Field Imaginary.");
  }
  return found[0];
}

} // namespace whorl
