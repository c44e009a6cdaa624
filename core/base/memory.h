/* Buffers on an engine's device. After an error every function but the releases does nothing. */
#ifndef WHORL_BASE_MEMORY_H
#define WHORL_BASE_MEMORY_H

#include <whorl/array.h>

#include "base/context.h"
#include "typed.h"

static inline size_t whorl_real_size(whorl_engine engine) { return engine.is_double ? 8 : 4; }

void *whorl_allocate(whorl_engine engine, size_t bytes);
/* `count` numbers in the engine's precision; a complex number counts as two. */
void *whorl_allocate_reals(whorl_engine engine, int64_t count);
/* A buffer that holds a copy of host memory. */
void *whorl_allocate_copy(whorl_engine engine, const void *host, size_t bytes);
/* Takes NULL. */
void whorl_release(whorl_engine engine, void *buffer);

/* The address `count` numbers into a buffer of the engine's precision; NULL stays NULL. */
void *whorl_reals_at(whorl_engine engine, const void *buffer, int64_t count);

void whorl_zero(whorl_engine engine, void *buffer, size_t bytes);
void whorl_copy(whorl_engine engine, void *to, const void *from, size_t bytes);
void whorl_upload(whorl_engine engine, void *buffer, const void *host, size_t bytes);
void whorl_download(whorl_engine engine, void *host, const void *buffer, size_t bytes);
void whorl_scan(whorl_engine engine, uint32_t *values, int64_t count);

/* Ordinary host memory, released with free(). */
void *whorl_allocate_host(whorl_context *context, size_t bytes);

/* A caller's array where the engine's kernels can read it: in place if possible, else uploaded. */
typedef struct {
  typed_array view;
  void *upload;
} whorl_staged;

/* An array without data gives a view without data. */
whorl_staged whorl_stage(whorl_engine engine, const whorl_array *array, int64_t tuples);
/* The bytes that whorl_stage() would allocate. */
double whorl_stage_bytes(whorl_engine engine, const whorl_array *array, int64_t tuples);
void whorl_unstage(whorl_engine engine, whorl_staged staged);

/* Fails unless the array has data, a known type and that many components (any number if 0). */
bool whorl_check_array(whorl_context *context, const whorl_array *array, int components, const char *name);
/* The same for an array that must be on the host. */
bool whorl_check_host_array(whorl_context *context, const whorl_array *array, int components, const char *name);

#endif
