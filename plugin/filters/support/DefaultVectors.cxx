#include "DefaultVectors.h"

#include "Error.h"
#include "Survey.h"

#include <vtkDataSetAttributes.h>

#include <algorithm>

namespace whorl {

namespace {

/// The scalars that differ from `name` only in a last letter that counts x, y, z or u, v, w.
std::vector<std::string> ComponentsAfter(vtkDataSetAttributes *arrays, std::string name) {
  std::vector<std::string> names;
  if (!name.empty() && std::string("xXuU").find(name.back()) != std::string::npos) {
    for (vtkDataArray *array = nullptr;
         names.size() < 3 && (array = arrays->GetArray(name.c_str())) && array->GetNumberOfComponents() == 1;
         ++name.back()) {
      names.push_back(name);
    }
  }
  return names;
}

} // namespace

VectorArrays DefaultVectors(const Survey &input) {
  const Index3 n = input.ModelDimensions().value_or(Index3{3, 3, 3});
  std::vector<VectorArrays> whole, split;
  for (const int association :
       {vtkDataObject::FIELD_ASSOCIATION_POINTS, vtkDataObject::FIELD_ASSOCIATION_CELLS}) {
    vtkDataSetAttributes *arrays = input.Model()->GetAttributes(association);
    if (arrays->GetVectors() && arrays->GetVectors()->GetName()) {
      return {association, {arrays->GetVectors()->GetName()}};
    }
    const Index3 shape = ShapeOf(n, association);
    const int fewest = *std::min_element(shape.begin(), shape.end()) == 1 ? 2 : 3;
    for (int index = 0; index < arrays->GetNumberOfArrays(); ++index) {
      vtkDataArray *array = arrays->GetArray(index);
      if (!array || !array->GetName()) {
        continue;
      }
      if (array->GetNumberOfComponents() >= fewest && array->GetNumberOfComponents() <= 3) {
        whole.push_back({association, {array->GetName()}});
      } else if (auto names = ComponentsAfter(arrays, array->GetName());
                 static_cast<int>(names.size()) >= fewest) {
        split.push_back({association, names});
      }
    }
  }
  const std::vector<VectorArrays> &found = whole.empty() ? split : whole;
  if (found.empty()) {
    throw Error("The input has no vector array of 3 components. Load one, or turn on Use Components and choose "
                "three scalar arrays.");
  }
  if (found.size() > 1) {
    throw Error("The input has several vector fields, such as '" + found[0].Names[0] + "' and '" +
                found[1].Names[0] + "'. Choose one with Vectors or Use Components.");
  }
  return found[0];
}

} // namespace whorl
