#include "Arrays.h"

#include "Error.h"

#include <vtkDataObject.h>
#include <vtkDataSetAttributes.h>
#include <vtkUnsignedCharArray.h>

#include <cstring>
#include <new>

namespace whorl {

namespace {

whorl_type TypeOf(vtkDataArray *array) {
  const int type = array->GetDataType();
  if (type == VTK_FLOAT || type == VTK_DOUBLE) {
    return type == VTK_FLOAT ? WHORL_FLOAT32 : WHORL_FLOAT64;
  }
  const bool isSigned = vtkDataArray::GetDataTypeMin(type) < 0;
  switch (array->GetDataTypeSize()) {
  case 1:
    return isSigned ? WHORL_INT8 : WHORL_UINT8;
  case 2:
    return isSigned ? WHORL_INT16 : WHORL_UINT16;
  case 4:
    return isSigned ? WHORL_INT32 : WHORL_UINT32;
  default:
    return isSigned ? WHORL_INT64 : WHORL_UINT64;
  }
}

} // namespace

ArrayView::ArrayView(vtkDataArray *array) : Owner(array) {
  if (!array) {
    return;
  }
  if (array->GetDataType() != PlainTypeOf(array) || !array->HasStandardMemoryLayout()) {
    this->Owner.TakeReference(vtkDataArray::CreateDataArray(PlainTypeOf(array)));
    this->Owner->DeepCopy(array);
  }
  static const double nothing = 0; // to the core, a null pointer means no array rather than an empty piece
  this->View = {array->GetNumberOfTuples() > 0 ? this->Owner->GetVoidPointer(0) : &nothing, TypeOf(this->Owner),
                array->GetNumberOfComponents(), WHORL_ON_HOST};
}

vtkDataArray *FindArray(vtkDataObject *data, int association, const std::string &name, const char *role) {
  const bool cells = association == vtkDataObject::FIELD_ASSOCIATION_CELLS;
  const int kind = cells ? vtkDataObject::CELL : vtkDataObject::POINT;
  const std::string place = cells ? "cell" : "point";
  vtkDataSetAttributes *arrays = data->GetAttributes(kind);
  vtkDataArray *array = arrays ? arrays->GetArray(name.c_str()) : nullptr;
  if (!array) {
    throw Error("The input has no numeric " + place + " array '" + name + "'. Choose another for " + role +
                ".");
  }
  if (array->GetNumberOfTuples() != data->GetNumberOfElements(kind)) {
    throw Error("The array '" + name + "' has " + std::to_string(array->GetNumberOfTuples()) + " tuples for " +
                std::to_string(data->GetNumberOfElements(kind)) + " " + place + "s. Repair the input.");
  }
  return array;
}

vtkSmartPointer<vtkDataArray> NewArray(const std::string &name, int type, int components, vtkIdType tuples) {
  auto array = vtkSmartPointer<vtkDataArray>::Take(vtkDataArray::CreateDataArray(type));
  array->SetName(name.c_str());
  array->SetNumberOfComponents(components);
  const vtkIdType values = tuples * components;
  void *memory = whorl_host_buffer(static_cast<size_t>(values) * array->GetDataTypeSize());
  if (!memory) {
    throw std::bad_alloc();
  }
  array->SetVoidArray(memory, values, 0, vtkAbstractArray::VTK_DATA_ARRAY_FREE);
  return array;
}

int PlainTypeOf(vtkDataArray *array) {
  return array->GetDataType() == VTK_BIT ? VTK_UNSIGNED_CHAR : array->GetDataType();
}

vtkSmartPointer<vtkDataArray> NewArrayLike(vtkDataArray *model, vtkIdType tuples) {
  auto array = NewArray(model->GetName() ? model->GetName() : "", PlainTypeOf(model),
                        model->GetNumberOfComponents(), tuples);
  array->CopyComponentNames(model);
  return array;
}

vtkSmartPointer<vtkDataArray> ZerosLike(vtkDataArray *model, vtkIdType tuples) {
  auto array = NewArrayLike(model, tuples);
  memset(array->GetVoidPointer(0), 0, array->GetNumberOfValues() * array->GetDataTypeSize());
  return array;
}

vtkSmartPointer<vtkDataArray> InTypeOf(vtkDataArray *model, vtkDataArray *array) {
  if (array->GetDataType() == PlainTypeOf(model)) {
    return array;
  }
  auto copy = vtk::TakeSmartPointer(vtkDataArray::CreateDataArray(PlainTypeOf(model)));
  copy->DeepCopy(array);
  return copy;
}

const uint8_t *GhostFlagsOf(vtkDataObject *data, int association) {
  vtkDataSetAttributes *arrays = data->GetAttributes(association);
  auto *flags = vtkUnsignedCharArray::SafeDownCast(arrays->GetArray(vtkDataSetAttributes::GhostArrayName()));
  return flags && flags->GetNumberOfValues() == data->GetNumberOfElements(association) ? flags->GetPointer(0)
                                                                                       : nullptr;
}

bool IsDuplicate(uint8_t flag) {
  static_assert(int{vtkDataSetAttributes::DUPLICATEPOINT} == int{vtkDataSetAttributes::DUPLICATECELL});
  return (flag & vtkDataSetAttributes::DUPLICATEPOINT) != 0;
}

void AddField(vtkDataObject *output, const char *name, const std::vector<double> &values, int type) {
  const auto array = NewArray(name, type, 1, static_cast<vtkIdType>(values.size()));
  for (vtkIdType i = 0; i < array->GetNumberOfTuples(); ++i) {
    array->SetComponent(i, 0, values[i]);
  }
  output->GetFieldData()->AddArray(array);
}

} // namespace whorl
