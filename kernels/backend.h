/* What the core needs from a device: memory, transfers and a column of the kernel table. */
#ifndef WHORL_KERNELS_BACKEND_H
#define WHORL_KERNELS_BACKEND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The columns of the kernel table. */
typedef enum {
  WHORL_TARGET_BASELINE,
  WHORL_TARGET_AVX2,
  WHORL_TARGET_AVX512,
  WHORL_TARGET_CUDA,
  WHORL_TARGET_COUNT
} whorl_target;

typedef enum {
  WHORL_FAULT_NONE,
  WHORL_FAULT_MEMORY,
  WHORL_FAULT_DEVICE,
  WHORL_FAULT_CALLER /* set by the core, to stop work after an error of its own */
} whorl_fault;

enum { WHORL_MAX_SUMS = 16 }; /* the most sums that one reducing kernel returns */

/* Work is queued in order. A fault is sticky: the core starts nothing more until it clears it, so a
 * solver is written as straight-line code and checks once. */
typedef struct whorl_backend whorl_backend;
struct whorl_backend {
  whorl_target target;
  char name[128];
  void *stream; /* cudaStream_t; NULL on the CPU */
  whorl_fault fault;
  char fault_detail[256];

  void (*close)(whorl_backend *self);
  /* Pooled; NULL and a fault when memory runs out. */
  void *(*allocate)(whorl_backend *self, size_t bytes);
  void (*release)(whorl_backend *self, void *buffer);
  /* Returns the pool's idle memory to the system. */
  void (*trim)(whorl_backend *self);
  /* Bytes that could still be allocated, the pool's idle memory included. */
  size_t (*available)(whorl_backend *self);
  /* The most bytes in use at once since the last call. */
  size_t (*take_peak)(whorl_backend *self);
  void (*zero)(whorl_backend *self, void *buffer, size_t bytes);
  void (*copy)(whorl_backend *self, void *to, const void *from, size_t bytes);
  /* Both return once the host memory may be reused or read. */
  void (*upload)(whorl_backend *self, void *device, const void *host, size_t bytes);
  void (*download)(whorl_backend *self, void *host, const void *device, size_t bytes);
  void (*synchronize)(whorl_backend *self);
  /* GPU only. Between two calls of switch_lanes(), transfers wait just for the work queued before the last
   * mark(), and run beside the rest. */
  void (*mark)(whorl_backend *self);
  void (*switch_lanes)(whorl_backend *self);
  /* Replaces each value by the sum of those before it. */
  void (*scan)(whorl_backend *self, uint32_t *values, int64_t count);
};

/* NULL when out of memory. */
whorl_backend *whorl_cpu_open(void);
/* NULL, with the reason written, when that GPU cannot be used. */
whorl_backend *whorl_cuda_open(int ordinal, char *reason, size_t reason_size);

/* The GPUs that this process sees. */
int whorl_cuda_count(void);

/* The OpenMP threads for the host's part of a GPU's work. It is short, so a team that needs every core would
 * spend more time waiting for one that another program holds. One size for all of it spares OpenMP from ending
 * and starting threads. */
enum { WHORL_MOST_HELPERS = 8 };
int whorl_helper_threads(void);

/* Host memory that is aligned for SIMD and, when large, backed by huge pages. Release it with free(). */
void *whorl_host_allocate(size_t bytes);
/* The same, but it returns to the system when released, and leaves no hole in the heap. */
void *whorl_host_map(size_t bytes);
void whorl_host_unmap(void *memory, size_t bytes);
/* Host bytes that this process can still take, under the system's, its cgroup's and its own limits. */
size_t whorl_host_available(void);

/* What kernels need of the ranks that share a lattice. */
typedef struct whorl_ranks whorl_ranks;
struct whorl_ranks {
  void (*add_up)(whorl_ranks *self, double *sums, int terms);
};

/* A back end with the precision that its kernels run in, and the ranks that their sums span. */
typedef struct {
  whorl_backend *backend;
  bool is_double;
  whorl_ranks *ranks; /* NULL for this one alone */
} whorl_engine;

typedef void whorl_launcher(whorl_backend *backend, const void *args, double *sums);

#ifdef __cplusplus
}
#endif

#endif
