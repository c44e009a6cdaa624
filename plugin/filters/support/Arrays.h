// Passes arrays between VTK and the core.
#ifndef WHORL_SUPPORT_ARRAYS_H
#define WHORL_SUPPORT_ARRAYS_H

#include <whorl/array.h>

#include <vtkDataArray.h>
#include <vtkSmartPointer.h>

#include <string>
#include <vector>

class vtkDataObject;

namespace whorl {

/// A VTK array as the core reads it. An array that is not interleaved in memory is copied.
struct ArrayView {
  ArrayView() = default;
  explicit ArrayView(vtkDataArray *array);

  vtkSmartPointer<vtkDataArray> Owner;
  whorl_array View{};
};

/// The named numeric array of a data set's points or cells. Throws if there is none, or if its length
/// is wrong; `role` is the property that chose it.
vtkDataArray *FindArray(vtkDataObject *data, int association, const std::string &name, const char *role);

/// An uninitialised array of a VTK type. A large one lies on huge pages, which fill much faster.
vtkSmartPointer<vtkDataArray> NewArray(const std::string &name, int type, int components, vtkIdType tuples);

/// The array's VTK type; for bits, a byte.
int PlainTypeOf(vtkDataArray *array);
/// NewArray() with the name, the plain type and the components of `model`.
vtkSmartPointer<vtkDataArray> NewArrayLike(vtkDataArray *model, vtkIdType tuples);
vtkSmartPointer<vtkDataArray> ZerosLike(vtkDataArray *model, vtkIdType tuples);
/// `array`, or a copy if it lacks the plain type of `model`.
vtkSmartPointer<vtkDataArray> InTypeOf(vtkDataArray *model, vtkDataArray *array);

/// A byte for each point or cell; null if the data set has no such flags.
const uint8_t *GhostFlagsOf(vtkDataObject *data, int association);
/// Whether the flag marks a copy of a point or cell of another piece.
bool IsDuplicate(uint8_t flag);

/// Adds field data of one component.
void AddField(vtkDataObject *output, const char *name, const std::vector<double> &values,
              int type = VTK_DOUBLE);

} // namespace whorl

#endif
