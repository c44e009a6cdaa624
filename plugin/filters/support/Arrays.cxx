#include "Arrays.h"

#include "Error.h"

#include <vtkDataObject.h>
#include <vtkDataSetAttributes.h>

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
  const bool bits = array->GetDataType() == VTK_BIT;
  if (bits || !array->HasStandardMemoryLayout()) {
    this->Owner.TakeReference(vtkDataArray::CreateDataArray(bits ? VTK_UNSIGNED_CHAR : array->GetDataType()));
    this->Owner->DeepCopy(array);
  }
  this->View = {this->Owner->GetVoidPointer(0), TypeOf(this->Owner), array->GetNumberOfComponents(),
                WHORL_ON_HOST};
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

void AddField(vtkDataObject *output, const char *name, const std::vector<double> &values, int type) {
  const auto array = NewArray(name, type, 1, static_cast<vtkIdType>(values.size()));
  for (vtkIdType i = 0; i < array->GetNumberOfTuples(); ++i) {
    array->SetComponent(i, 0, values[i]);
  }
  output->GetFieldData()->AddArray(array);
}

} // namespace whorl
