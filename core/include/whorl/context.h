/* A context is one device, with its memory pool, its last error and its progress callback.
 * Use a context, and the objects made from it, from one thread at a time; destroy it last. */
#ifndef WHORL_CONTEXT_H
#define WHORL_CONTEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define WHORL_API extern "C" __attribute__((visibility("default")))
#else
#define WHORL_API __attribute__((visibility("default")))
#endif

typedef enum {
  WHORL_OK,
  WHORL_INVALID_INPUT,
  WHORL_OUT_OF_MEMORY,
  WHORL_NO_DEVICE,
  WHORL_DEVICE_ERROR,
  WHORL_CANCELLED,
  WHORL_IO_ERROR
} whorl_status;

typedef enum {
  WHORL_DEVICE_AUTO, /* the GPU if there is one, else the CPU */
  WHORL_DEVICE_GPU,
  WHORL_DEVICE_CPU
} whorl_device;

typedef enum { WHORL_SINGLE, WHORL_DOUBLE } whorl_precision;

typedef struct whorl_context whorl_context;

/* Called from long loops with the fraction done. Return true to cancel. */
typedef bool whorl_progress_callback(double fraction, void *user);

WHORL_API const char *whorl_version(void);

/* `gpu` is the CUDA ordinal. If the GPU cannot be used, *context is still set, so that
 * whorl_message() can tell why; destroy it as usual. */
WHORL_API whorl_status whorl_context_create(whorl_device device, int gpu, whorl_context **context);
WHORL_API void whorl_context_destroy(whorl_context *context);

/* The cause and the remedy of the last call's error, or "". Valid until the next call. */
WHORL_API const char *whorl_message(const whorl_context *context);

/* WHORL_DEVICE_GPU or WHORL_DEVICE_CPU. */
WHORL_API whorl_device whorl_context_device(const whorl_context *context);
/* Starts with "GPU" or "CPU", as in "GPU (NVIDIA H100)". */
WHORL_API const char *whorl_context_device_name(const whorl_context *context);
/* The cudaStream_t on which all work is queued; NULL on the CPU. */
WHORL_API void *whorl_context_stream(const whorl_context *context);
/* Waits for queued work. Calls whose results stay on the GPU return before it is done. */
WHORL_API whorl_status whorl_context_synchronize(whorl_context *context);
/* NULL removes the callback. */
WHORL_API void whorl_context_set_progress(whorl_context *context, whorl_progress_callback *callback,
                                          void *user);

/* Freed buffers wait in a pool for the next call. This returns them to the system. */
WHORL_API void whorl_context_trim(whorl_context *context);
/* The bytes of the device's memory that could still be allocated. */
WHORL_API size_t whorl_context_free_memory(whorl_context *context);
/* The most bytes of the device's memory in use at once since the last such call. */
WHORL_API size_t whorl_context_take_peak_memory(whorl_context *context);

/* Host memory that the GPU's results fill faster than malloc's; NULL if there is none. Release it with free().
 */
WHORL_API void *whorl_host_buffer(size_t bytes);
/* The host bytes that this process can still take. */
WHORL_API size_t whorl_host_memory(void);

/* Memory on the context's device, for programs that do not use CUDA themselves. */
WHORL_API whorl_status whorl_device_allocate(whorl_context *context, size_t bytes, void **buffer);
WHORL_API void whorl_device_free(whorl_context *context, void *buffer);
WHORL_API whorl_status whorl_device_upload(whorl_context *context, void *buffer, const void *host,
                                           size_t bytes);
WHORL_API whorl_status whorl_device_download(whorl_context *context, void *host, const void *buffer,
                                             size_t bytes);

#endif
