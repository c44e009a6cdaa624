#include "base/context.h"

#include <omp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "targets.h"

const char *whorl_version(void) { return WHORL_VERSION; }

whorl_status whorl_context_create(whorl_device device, int gpu, whorl_context **context) {
  whorl_context *made = calloc(1, sizeof *made);
  whorl_backend *host = made ? whorl_cpu_open() : NULL;
  if (!host) {
    free(made);
    *context = NULL;
    return WHORL_OUT_OF_MEMORY;
  }
  *context = made;
  made->backend = made->host = host;
  made->automatic = device == WHORL_DEVICE_AUTO;
  if (device == WHORL_DEVICE_CPU) {
    return WHORL_OK;
  }
  char reason[256] = "this build of Whorl has no CUDA code (nvcc was not found)";
#ifdef WHORL_HAS_CUDA
  whorl_backend *cuda = whorl_cuda_open(gpu, reason, sizeof reason);
  if (cuda) {
    made->backend = cuda;
    return WHORL_OK;
  }
#endif
  if (device == WHORL_DEVICE_AUTO) {
    return WHORL_OK;
  }
  return whorl_fail(made, WHORL_NO_DEVICE, "GPU %d cannot be used: %s. Set the device to Auto or CPU.", gpu,
                    reason);
}

void whorl_context_destroy(whorl_context *context) {
  if (!context) {
    return;
  }
  if (whorl_on_gpu(context)) {
    context->backend->close(context->backend);
  }
  context->host->close(context->host);
  free(context);
}

const char *whorl_message(const whorl_context *context) {
  return context ? context->message : "There is too little memory to make a context.";
}

whorl_device whorl_context_device(const whorl_context *context) {
  return whorl_on_gpu(context) ? WHORL_DEVICE_GPU : WHORL_DEVICE_CPU;
}

const char *whorl_context_device_name(const whorl_context *context) { return context->backend->name; }

void *whorl_context_stream(const whorl_context *context) { return context->backend->stream; }

whorl_status whorl_context_synchronize(whorl_context *context) {
  whorl_begin(context);
  context->backend->synchronize(context->backend);
  return whorl_end(context);
}

void whorl_context_set_progress(whorl_context *context, whorl_progress_callback *callback, void *user) {
  context->progress = callback;
  context->progress_user = user;
}

void whorl_context_trim(whorl_context *context) {
  context->granted = 0;
  context->backend->trim(context->backend);
  context->host->trim(context->host);
}

size_t whorl_context_free_memory(whorl_context *context) {
  return context->backend->available(context->backend);
}

size_t whorl_context_take_peak_memory(whorl_context *context) {
  return context->backend->take_peak(context->backend);
}

int whorl_line_threads(const whorl_context *context) {
  return whorl_on_gpu(context) ? whorl_helper_threads() : omp_get_max_threads();
}

void whorl_begin(whorl_context *context) {
  context->status = WHORL_OK;
  context->message[0] = '\0';
  context->sharers = 1;
  context->backend->fault = context->host->fault = WHORL_FAULT_NONE;
}

bool whorl_ok(const whorl_context *context) {
  return context->backend->fault == WHORL_FAULT_NONE && context->host->fault == WHORL_FAULT_NONE;
}

static const char *memory_remedy(const whorl_backend *backend) {
  return backend->target == WHORL_TARGET_CUDA
             ? "Use the CPU, single precision, less refinement or a smaller part of the grid."
             : "Use single precision, less refinement or a smaller part of the grid.";
}

whorl_status whorl_end(whorl_context *context) {
  const whorl_backend *faulty = context->backend->fault != WHORL_FAULT_NONE ? context->backend : context->host;
  if (faulty->fault == WHORL_FAULT_MEMORY) {
    context->status = WHORL_OUT_OF_MEMORY;
    (void)snprintf(context->message, sizeof context->message, "Too little memory on the %s: %s. %s",
                   faulty->name, faulty->fault_detail, memory_remedy(faulty));
  } else if (faulty->fault == WHORL_FAULT_DEVICE) {
    context->status = WHORL_DEVICE_ERROR;
    (void)snprintf(context->message, sizeof context->message, "The %s failed: %s. Set the device to CPU.",
                   faulty->name, faulty->fault_detail);
  }
  return context->status;
}

whorl_status whorl_fail(whorl_context *context, whorl_status status, const char *format, ...) {
  if (whorl_ok(context)) {
    context->backend->fault = context->host->fault = WHORL_FAULT_CALLER;
    context->status = status;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(context->message, sizeof context->message, format, arguments);
    va_end(arguments);
  }
  return whorl_end(context);
}

bool whorl_poll(whorl_context *context, double fraction) {
  if (whorl_ok(context) && context->progress && context->progress(fraction, context->progress_user)) {
    whorl_fail(context, WHORL_CANCELLED, "Cancelled.");
  }
  return whorl_ok(context);
}

bool whorl_require_memory(whorl_context *context, double bytes, const char *purpose) {
  const double mebibyte = 1 << 20U;
  bytes *= whorl_on_gpu(context) ? 1 : context->sharers; /* the host would promise each the same memory */
  /* Asking takes longer than a small job. If the GPU has less than before, its allocations fail at once. */
  if (bytes > 4 * mebibyte && bytes > context->granted && whorl_ok(context)) {
    const double available = (double)context->backend->available(context->backend);
    context->granted = whorl_on_gpu(context) && bytes <= available ? bytes : context->granted;
    if (bytes > available) {
      whorl_fail(context, WHORL_OUT_OF_MEMORY, "%s needs %.0f MiB of memory, but the %s has %.0f MiB free. %s",
                 purpose, bytes / mebibyte, context->backend->name, available / mebibyte,
                 memory_remedy(context->backend));
    }
  }
  return whorl_ok(context);
}
