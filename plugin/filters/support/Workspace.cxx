#include "Workspace.h"

#include "Error.h"

#include <algorithm>
#include <climits>

namespace whorl {

namespace {

size_t BytesOf(vtkDataArray *array) {
  return static_cast<size_t>(array->GetNumberOfValues()) * array->GetDataTypeSize();
}

double NumbersIn(bool isComplex, const Shape &shape) {
  double numbers = isComplex ? 2 : 1;
  for (const int64_t extent : shape) {
    numbers *= static_cast<double>(extent);
  }
  return numbers;
}

whorl_tensor TensorAt(void *data, whorl_type type, bool isComplex, bool onGPU, const Shape &shape) {
  return Reshaped({data, type, isComplex, onGPU ? WHORL_ON_DEVICE : WHORL_ON_HOST, 0, {}, WHORL_ROW_MAJOR, {}},
                  shape);
}

} // namespace

whorl_type Numbers::Precision() const {
  const auto isWide = [](vtkDataArray *array) {
    return array && array->GetDataType() != VTK_FLOAT && array->GetDataTypeSize() > 2;
  };
  return isWide(this->Values) || isWide(this->Imaginary) ? WHORL_FLOAT64 : WHORL_FLOAT32;
}

whorl_tensor Reshaped(whorl_tensor tensor, const Shape &shape) {
  tensor.rank = static_cast<int>(shape.size());
  std::copy(shape.begin(), shape.end(), tensor.shape);
  return tensor;
}

whorl_tensor Workspace::Read(vtkDataArray *array) {
  const ArrayView &host = this->Views.emplace_back(array);
  void *data = host.Owner->GetVoidPointer(0);
  if (this->OnGPU()) {
    DeviceBuffer copy = FindOnDevice(array);
    if (!copy) {
      const size_t bytes = BytesOf(host.Owner);
      copy = NewDeviceBuffer(this->Context, bytes);
      Require(this->Context, whorl_device_upload(this->Context, copy.get(), data, bytes));
      KeepOnDevice(this->Context, array, copy, bytes);
      ++this->UploadCount;
    }
    data = this->Buffers.emplace_back(copy).get();
  }
  return TensorAt(data, host.View.type, false, this->OnGPU(),
                  {array->GetNumberOfTuples(), array->GetNumberOfComponents()});
}

whorl_tensor Workspace::Read(const Numbers &numbers) {
  const Shape shape = {numbers.Values->GetNumberOfTuples(), numbers.Entries()};
  if (!numbers.Imaginary) {
    whorl_tensor tensor = Reshaped(this->Read(numbers.Values), shape);
    tensor.is_complex = numbers.Interleaved;
    return tensor;
  }
  const whorl_tensor joined = this->Scratch(numbers.Precision(), true, shape);
  whorl_tensor part = {joined.data, joined.type,          false,         joined.location,
                       2,           {shape[0], shape[1]}, WHORL_STRIDED, {2 * shape[1], 2}};
  for (vtkDataArray *array : {numbers.Values, numbers.Imaginary}) {
    const whorl_tensor source = this->Read(array);
    Require(this->Context, whorl_broadcast(this->Context, WHORL_REPEAT, nullptr, &source, &part));
    part.data = static_cast<char *>(part.data) + whorl_type_size(part.type);
  }
  return joined;
}

whorl_tensor Workspace::Scratch(whorl_type type, bool isComplex, const Shape &shape) {
  const size_t bytes = static_cast<size_t>(NumbersIn(isComplex, shape)) * whorl_type_size(type);
  return TensorAt(this->Buffers.emplace_back(NewDeviceBuffer(this->Context, bytes)).get(), type, isComplex,
                  this->OnGPU(), shape);
}

whorl_tensor Workspace::Result(whorl_type type, bool isComplex, const Shape &shape, vtkIdType tuples) {
  const double numbers = NumbersIn(isComplex, shape), components = numbers / static_cast<double>(tuples);
  const double bytes = numbers * static_cast<double>(whorl_type_size(type));
  if (components > INT_MAX || (bytes > 0x1p28 && bytes > static_cast<double>(whorl_host_memory()))) {
    throw Error("The result needs " + std::to_string(static_cast<int64_t>(bytes / 0x1p20)) +
                " MiB of memory, more than is free. Use fewer components or a smaller part of the input.");
  }
  this->Output =
      NewArray("", type == WHORL_FLOAT64 ? VTK_DOUBLE : VTK_FLOAT, static_cast<int>(components), tuples);
  if (!this->OnGPU()) {
    return TensorAt(this->Output->GetVoidPointer(0), type, isComplex, false, shape);
  }
  this->OutputCopy = NewDeviceBuffer(this->Context, BytesOf(this->Output));
  return TensorAt(this->OutputCopy.get(), type, isComplex, true, shape);
}

vtkSmartPointer<vtkDataArray> Workspace::Finish(const std::string &name) {
  this->Output->SetName(name.c_str());
  if (this->OnGPU()) {
    const size_t bytes = BytesOf(this->Output);
    Require(this->Context, whorl_device_download(this->Context, this->Output->GetVoidPointer(0),
                                                 this->OutputCopy.get(), bytes));
    KeepOnDevice(this->Context, this->Output, this->OutputCopy, bytes);
  }
  return this->Output;
}

} // namespace whorl
