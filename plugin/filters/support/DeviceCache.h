// The GPU's copies of VTK arrays, so that a chain of filters uploads each array once.
#ifndef WHORL_SUPPORT_DEVICECACHE_H
#define WHORL_SUPPORT_DEVICECACHE_H

#include <whorl/context.h>

#include <memory>

class vtkDataArray;

namespace whorl {

/// Device memory. It must be dropped before its context is destroyed.
using DeviceBuffer = std::shared_ptr<void>;
DeviceBuffer NewDeviceBuffer(whorl_context *context, size_t bytes);

/// The copy of an array that has not been modified since; else null.
DeviceBuffer FindOnDevice(vtkDataArray *array);

/// Keeps `copy`, of `bytes` bytes, for later filters. The least recently used copies make way, so that all
/// together take at most a quarter of the GPU's memory, or the mebibytes in WHORL_CACHE_MIB.
void KeepOnDevice(whorl_context *context, vtkDataArray *array, const DeviceBuffer &copy, size_t bytes);

/// Drops a context's copies, and tells whether it had any.
bool ForgetDeviceCopies(whorl_context *context);

} // namespace whorl

#endif
