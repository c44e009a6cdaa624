#include "DeviceCache.h"

#include "Error.h"

#include <vtkDataArray.h>
#include <vtkWeakPointer.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <list>
#include <vector>

namespace whorl {

namespace {

/// What an array was when it was copied. Some filters refill an array without marking it modified, so a
/// sample of its values backs the time up.
struct Version {
  explicit Version(vtkDataArray *array) : Time(array->GetMTime()), Values(array->GetNumberOfValues()) {
    const int components = array->GetNumberOfComponents();
    for (vtkIdType at = 0; at < this->Values; at += (this->Values / 64) | 1) {
      this->Sample.push_back(array->GetComponent(at / components, static_cast<int>(at % components)));
    }
  }

  bool operator==(const Version &other) const {
    return this->Time == other.Time && this->Values == other.Values &&
           memcmp(this->Sample.data(), other.Sample.data(), this->Sample.size() * sizeof(double)) == 0;
  }

  vtkMTimeType Time;
  vtkIdType Values;
  std::vector<double> Sample;
};

struct Entry {
  whorl_context *Context;
  vtkWeakPointer<vtkDataArray> Array;
  Version Copied;
  DeviceBuffer Copy;
  size_t Bytes;
};

/// The most recently used first. Never destroyed, since filters may outlive static objects.
std::list<Entry> &Entries() {
  static auto *entries = new std::list<Entry>;
  return *entries;
}

double Bound(whorl_context *context) {
  static const double quarter = static_cast<double>(whorl_context_free_memory(context)) / 4;
  const char *chosen = std::getenv("WHORL_CACHE_MIB"); // NOLINT(concurrency-mt-unsafe): the pipeline's thread
  return chosen ? std::max(0.0, std::strtod(chosen, nullptr) * 0x1p20) : quarter;
}

} // namespace

DeviceBuffer NewDeviceBuffer(whorl_context *context, size_t bytes) {
  void *buffer = nullptr;
  Require(context, whorl_device_allocate(context, bytes, &buffer));
  return {buffer, [context](void *released) { whorl_device_free(context, released); }};
}

DeviceBuffer FindOnDevice(vtkDataArray *array) {
  std::list<Entry> &entries = Entries();
  entries.remove_if([&](const Entry &entry) {
    return !entry.Array || (entry.Array == array && !(entry.Copied == Version(array)));
  });
  const auto found =
      std::find_if(entries.begin(), entries.end(), [&](const Entry &entry) { return entry.Array == array; });
  if (found == entries.end()) {
    return nullptr;
  }
  entries.splice(entries.begin(), entries, found);
  return found->Copy;
}

void KeepOnDevice(whorl_context *context, vtkDataArray *array, const DeviceBuffer &copy, size_t bytes) {
  double room = Bound(context);
  if (static_cast<double>(bytes) <= room) {
    Entries().push_front({context, array, Version(array), copy, bytes});
  }
  Entries().remove_if(
      [&](const Entry &entry) { return !entry.Array || (room -= static_cast<double>(entry.Bytes)) < 0; });
}

bool ForgetDeviceCopies(whorl_context *context) {
  const size_t before = Entries().size();
  Entries().remove_if([&](const Entry &entry) { return entry.Context == context; });
  return Entries().size() < before;
}

} // namespace whorl
