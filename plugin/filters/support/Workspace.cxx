#include "Workspace.h"

#include "Error.h"

#include <algorithm>
#include <climits>
#include <map>
#include <mutex>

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

/// A larger result is checked against the free memory, and its memory is not kept.
constexpr size_t LARGE_RESULT = size_t{1} << 28U;

/// Where each result's memory returns to, since VTK tells the function that frees it only its address.
struct Loans {
  struct Loan {
    std::weak_ptr<SpareMemory> Home;
    size_t Bytes;
  };
  std::mutex Lock; // also of every SpareMemory: any thread may be the last to hold an array
  std::map<void *, Loan> ByAddress;
};

/// Never destroyed, since arrays may outlive static objects.
Loans &AllLoans() {
  static auto *loans = new Loans;
  return *loans;
}

/// VTK also passes it memory that was never lent, if the array has been allocated anew.
void TakeBack(void *values) {
  SpareMemory released{{values, std::free}};
  const std::lock_guard<std::mutex> guard(AllLoans().Lock);
  const auto loan = AllLoans().ByAddress.extract(values);
  if (const auto home = loan && loan.mapped().Bytes <= LARGE_RESULT ? loan.mapped().Home.lock() : nullptr) {
    released.Bytes = loan.mapped().Bytes;
    std::swap(*home, released);
  }
}

vtkSmartPointer<vtkDataArray> NewResult(const std::shared_ptr<SpareMemory> &spare, whorl_type type,
                                        double numbers, vtkIdType tuples) {
  const double components = numbers / static_cast<double>(tuples),
               bytes = numbers * static_cast<double>(whorl_type_size(type));
  SpareMemory taken;
  {
    const std::lock_guard<std::mutex> guard(AllLoans().Lock);
    std::swap(*spare, taken);
  }
  if (static_cast<double>(taken.Bytes) != bytes) {
    taken = {};
  }
  if (components > INT_MAX || (bytes > LARGE_RESULT && bytes > static_cast<double>(whorl_host_memory()))) {
    throw Error("The result needs " + std::to_string(static_cast<int64_t>(bytes / 0x1p20)) +
                " MiB of memory, more than is free. Use fewer components or a smaller part of the input.");
  }
  auto array = NewArray("", type == WHORL_FLOAT64 ? VTK_DOUBLE : VTK_FLOAT, static_cast<int>(components),
                        taken.Values ? 0 : tuples);
  if (taken.Values) {
    array->SetVoidArray(taken.Values.release(), static_cast<vtkIdType>(numbers), 0,
                        vtkAbstractArray::VTK_DATA_ARRAY_FREE);
  }
  array->SetArrayFreeFunction(TakeBack);
  const std::lock_guard<std::mutex> guard(AllLoans().Lock);
  AllLoans().ByAddress[array->GetVoidPointer(0)] = {spare, BytesOf(array)};
  return array;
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
  if (shape[0] == 0) { // an empty piece still tells the core its type
    const whorl_array empty = ArrayView(numbers.Values).View;
    return TensorAt(const_cast<void *>(empty.data), numbers.Imaginary ? numbers.Precision() : empty.type,
                    numbers.IsComplex(), false, shape);
  }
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
  this->Output = NewResult(this->Spare, type, NumbersIn(isComplex, shape), tuples);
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
