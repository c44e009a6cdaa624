// Passes VTK arrays to the core's array operations, on either device.
#ifndef WHORL_SUPPORT_WORKSPACE_H
#define WHORL_SUPPORT_WORKSPACE_H

#include "Arrays.h"
#include "DeviceCache.h"

#include <whorl/tensor.h>

#include <cstdlib>

namespace whorl {

using Shape = std::vector<int64_t>;

/// Real or complex numbers, as an array property and its imaginary companion choose them.
struct Numbers {
  vtkDataArray *Values = nullptr;
  vtkDataArray *Imaginary = nullptr;
  bool Interleaved = false;

  bool IsComplex() const { return this->Interleaved || this->Imaginary; }
  int Entries() const { return this->Values->GetNumberOfComponents() / (this->Interleaved ? 2 : 1); }
  /// The narrower floating-point type, if it holds every value.
  whorl_type Precision() const;
};

/// The same contiguous entries in another shape.
whorl_tensor Reshaped(whorl_tensor tensor, const Shape &shape);

/// The memory of a filter's last result, once VTK has released it. The next result takes it if it is that size,
/// since the first touch of new memory costs as much as a pass over it.
struct SpareMemory {
  std::unique_ptr<void, void (*)(void *)> Values{nullptr, std::free};
  size_t Bytes = 0;
};

/// Owns the memory of the tensors that it returns. On the GPU they lie on the device.
class Workspace {
public:
  Workspace(whorl_context *context, std::shared_ptr<SpareMemory> spare)
      : Context(context), Spare(std::move(spare)) {}

  /// Of shape (tuples, entries).
  whorl_tensor Read(const Numbers &numbers);
  whorl_tensor Scratch(whorl_type type, bool isComplex, const Shape &shape);
  /// Room for a VTK array with that many tuples, which Finish() then returns.
  whorl_tensor Result(whorl_type type, bool isComplex, const Shape &shape, vtkIdType tuples);
  vtkSmartPointer<vtkDataArray> Finish(const std::string &name);

  /// The arrays that Read() had to copy to the GPU.
  int Uploads() const { return this->UploadCount; }

private:
  bool OnGPU() const { return whorl_context_device(this->Context) == WHORL_DEVICE_GPU; }
  whorl_tensor Read(vtkDataArray *array);

  whorl_context *Context;
  std::shared_ptr<SpareMemory> Spare;
  std::vector<DeviceBuffer> Buffers;
  std::vector<ArrayView> Views;
  vtkSmartPointer<vtkDataArray> Output;
  DeviceBuffer OutputCopy;
  int UploadCount = 0;
};

} // namespace whorl

#endif
