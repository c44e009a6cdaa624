#include "vtkSMWhorlVectorsDomain.h"

#include "support/GridInput.h"

#include <vtkObjectFactory.h>
#include <vtkPVArrayInformation.h>
#include <vtkPVDataInformation.h>

#include <algorithm>

vtkStandardNewMacro(vtkSMWhorlVectorsDomain);

bool vtkSMWhorlVectorsDomain::IsFilteredArray(vtkPVDataInformation *data, int association, const char *name) {
  vtkPVArrayInformation *array = data->GetArrayInformation(name, association);
  const int *extent = data->GetExtent();
  whorl::Index3 points{};
  for (size_t axis = 0; axis < 3; ++axis) {
    const double *bounds = data->GetBounds() + 2 * axis;
    const bool structured = extent[2 * axis + 1] >= extent[2 * axis];
    points[axis] = structured ? extent[2 * axis + 1] - extent[2 * axis] + 1 : bounds[1] > bounds[0] ? 3 : 1;
  }
  const whorl::Index3 shape = whorl::ShapeOf(points, association);
  return array && array->GetNumberOfComponents() == 2 && *std::min_element(shape.begin(), shape.end()) > 1;
}
