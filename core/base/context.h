/* The context as the core sees it.
 *
 * A public function starts with whorl_begin() and returns whorl_end(). The first error in between
 * sticks: from then on allocations return NULL and kernels and transfers do nothing. So code needs
 * whorl_ok() only before it touches host memory that depends on them, and to leave long loops. */
#ifndef WHORL_BASE_CONTEXT_H
#define WHORL_BASE_CONTEXT_H

#include <whorl/context.h>

#include "backend.h"

struct whorl_context {
  whorl_backend *backend;
  whorl_backend *host; /* for kernels on host memory; the same as `backend` on the CPU */
  bool automatic;      /* made with WHORL_DEVICE_AUTO: work may stay with data on the host */
  whorl_status status;
  char message[512];
  whorl_progress_callback *progress;
  void *progress_user;
  int sharers;    /* the ranks on this machine that take part in the call */
  double granted; /* the most bytes that the GPU has had room for since its pool was trimmed */
};

void whorl_begin(whorl_context *context);
whorl_status whorl_end(whorl_context *context);
bool whorl_ok(const whorl_context *context);

/* Records an error unless there is one already, and returns the status. A message is whole sentences
 * that name the cause and the remedy. */
__attribute__((format(printf, 3, 4))) whorl_status whorl_fail(whorl_context *context, whorl_status status,
                                                              const char *format, ...);

/* Reports progress; false after a cancel or any other error. */
bool whorl_poll(whorl_context *context, double fraction);

/* Fails unless that many more bytes fit on the device. `purpose` begins the message. */
bool whorl_require_memory(whorl_context *context, double bytes, const char *purpose);

static inline bool whorl_on_gpu(const whorl_context *context) { return context->backend != context->host; }

/* The OpenMP threads for work on lines. */
int whorl_line_threads(const whorl_context *context);

static inline whorl_engine whorl_engine_of(const whorl_context *context, whorl_precision precision) {
  return (whorl_engine){context->backend, precision == WHORL_DOUBLE, NULL};
}

/* For kernels on host memory, whatever the context's device. */
static inline whorl_engine whorl_host_engine(const whorl_context *context, whorl_precision precision) {
  return (whorl_engine){context->host, precision == WHORL_DOUBLE, NULL};
}

#endif
