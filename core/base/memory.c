#include "base/memory.h"

_Static_assert((int)WHORL_FLOAT32 == (int)TYPE_FLOAT32 && (int)WHORL_UINT64 == (int)TYPE_UINT64,
               "the kernels number the types as the public interface does");

static bool running(whorl_engine engine) { return engine.backend->fault == WHORL_FAULT_NONE; }

size_t whorl_type_size(whorl_type type) {
  static const size_t sizes[] = {4, 8, 1, 1, 2, 2, 4, 4, 8, 8};
  return (unsigned)type <= WHORL_UINT64 ? sizes[type] : 0;
}

void *whorl_allocate(whorl_engine engine, size_t bytes) {
  return running(engine) ? engine.backend->allocate(engine.backend, bytes) : NULL;
}

void *whorl_allocate_reals(whorl_engine engine, int64_t count) {
  return whorl_allocate(engine, (size_t)count * whorl_real_size(engine));
}

void *whorl_allocate_copy(whorl_engine engine, const void *host, size_t bytes) {
  void *buffer = whorl_allocate(engine, bytes);
  whorl_upload(engine, buffer, host, bytes);
  return buffer;
}

void whorl_release(whorl_engine engine, void *buffer) {
  if (buffer) {
    engine.backend->release(engine.backend, buffer);
  }
}

void *whorl_reals_at(whorl_engine engine, const void *buffer, int64_t count) {
  return buffer ? (char *)buffer + (size_t)count * whorl_real_size(engine) : NULL;
}

void whorl_zero(whorl_engine engine, void *buffer, size_t bytes) {
  if (running(engine)) {
    engine.backend->zero(engine.backend, buffer, bytes);
  }
}

void whorl_copy(whorl_engine engine, void *to, const void *from, size_t bytes) {
  if (running(engine)) {
    engine.backend->copy(engine.backend, to, from, bytes);
  }
}

void whorl_upload(whorl_engine engine, void *buffer, const void *host, size_t bytes) {
  if (running(engine) && host) {
    engine.backend->upload(engine.backend, buffer, host, bytes);
  }
}

void whorl_download(whorl_engine engine, void *host, const void *buffer, size_t bytes) {
  if (running(engine) && host) {
    engine.backend->download(engine.backend, host, buffer, bytes);
  }
}

void whorl_scan(whorl_engine engine, uint32_t *values, int64_t count) {
  if (running(engine)) {
    engine.backend->scan(engine.backend, values, count);
  }
}

void *whorl_allocate_host(whorl_context *context, size_t bytes) {
  void *memory = whorl_ok(context) ? whorl_host_allocate(bytes) : NULL;
  if (!memory) {
    whorl_fail(context, WHORL_OUT_OF_MEMORY,
               "Too little host memory for %zu more bytes. Free some, or use a smaller part of the grid.",
               bytes);
  }
  return memory;
}

double whorl_stage_bytes(whorl_engine engine, const whorl_array *array, int64_t tuples) {
  const bool remote =
      array->data && array->location == WHORL_ON_HOST && engine.backend->target == WHORL_TARGET_CUDA;
  return remote ? (double)tuples * array->components * (double)whorl_type_size(array->type) : 0;
}

whorl_staged whorl_stage(whorl_engine engine, const whorl_array *array, int64_t tuples) {
  whorl_staged staged = {{array->data, (int)array->type, array->components}, NULL};
  const size_t bytes = (size_t)whorl_stage_bytes(engine, array, tuples);
  if (bytes > 0) {
    staged.view.data = staged.upload = whorl_allocate_copy(engine, array->data, bytes);
  }
  return staged;
}

void whorl_unstage(whorl_engine engine, whorl_staged staged) { whorl_release(engine, staged.upload); }

bool whorl_check_array(whorl_context *context, const whorl_array *array, int components, const char *name) {
  if (!array->data) {
    whorl_fail(context, WHORL_INVALID_INPUT, "The %s array has no data. Supply it.", name);
  } else if (whorl_type_size(array->type) == 0) {
    whorl_fail(context, WHORL_INVALID_INPUT, "The %s array has the unknown type %d. Use a whorl_type.", name,
               (int)array->type);
  } else if (components > 0 ? array->components != components : array->components < 1) {
    whorl_fail(context, WHORL_INVALID_INPUT, "The %s array has %d components. Choose one with %d.", name,
               array->components, components > 0 ? components : 1);
  }
  return whorl_ok(context);
}

bool whorl_check_host_array(whorl_context *context, const whorl_array *array, int components,
                            const char *name) {
  if (array->location != WHORL_ON_HOST && whorl_on_gpu(context)) {
    whorl_fail(context, WHORL_INVALID_INPUT, "The %s array is on the device. Pass it on the host.", name);
  }
  return whorl_check_array(context, array, components, name);
}

void *whorl_host_buffer(size_t bytes) { return whorl_host_allocate(bytes); }

size_t whorl_host_memory(void) { return whorl_host_available(); }

whorl_status whorl_device_allocate(whorl_context *context, size_t bytes, void **buffer) {
  whorl_begin(context);
  *buffer = whorl_allocate(whorl_engine_of(context, WHORL_SINGLE), bytes);
  return whorl_end(context);
}

void whorl_device_free(whorl_context *context, void *buffer) {
  whorl_release(whorl_engine_of(context, WHORL_SINGLE), buffer);
}

whorl_status whorl_device_upload(whorl_context *context, void *buffer, const void *host, size_t bytes) {
  whorl_begin(context);
  whorl_upload(whorl_engine_of(context, WHORL_SINGLE), buffer, host, bytes);
  return whorl_end(context);
}

whorl_status whorl_device_download(whorl_context *context, void *host, const void *buffer, size_t bytes) {
  whorl_begin(context);
  whorl_download(whorl_engine_of(context, WHORL_SINGLE), host, buffer, bytes);
  return whorl_end(context);
}
