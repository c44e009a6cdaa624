/* The CPU back end: a pool of host buffers, and the widest vector code that this processor runs. */
#include "backend.h"
#include "targets.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Sits just before each buffer. */
typedef struct block {
  struct block *next_idle;
  void *base;
  size_t bytes, mapped;
} block;

typedef struct {
  whorl_backend backend;
  block *idle; /* most recently released first */
  size_t idle_bytes, used_bytes, peak_bytes, high_water;
  unsigned allocations;
} cpu_backend;

static block *take_idle(cpu_backend *cpu, block **link) {
  block *taken = *link;
  *link = taken->next_idle;
  cpu->idle_bytes -= taken->bytes;
  return taken;
}

/* Frees the oldest idle blocks until at most `keep` bytes are idle. */
static void shrink_pool(cpu_backend *cpu, size_t keep) {
  size_t kept = 0;
  for (block **link = &cpu->idle; *link;) {
    if (kept + (*link)->bytes <= keep && keep > 0) {
      kept += (*link)->bytes;
      link = &(*link)->next_idle;
    } else {
      const block *freed = take_idle(cpu, link);
      whorl_host_unmap(freed->base, freed->mapped);
    }
  }
}

static void cpu_trim(whorl_backend *self) {
  shrink_pool((cpu_backend *)self, 0);
  ((cpu_backend *)self)->high_water = 0;
}

static block *new_block(cpu_backend *cpu, size_t bytes) {
  /* Staggered starts keep the same entry of equally large arrays out of one cache set. */
  const size_t offset = 64 + (size_t)(cpu->allocations++ % 8) * 576;
  char *base = whorl_host_map(bytes + offset);
  if (!base) {
    shrink_pool(cpu, 0);
    base = whorl_host_map(bytes + offset);
  }
  if (!base) {
    return NULL;
  }
  block *made = (block *)(base + offset) - 1;
  *made = (block){.base = base, .bytes = bytes, .mapped = bytes + offset};
  return made;
}

static void *cpu_allocate(whorl_backend *self, size_t bytes) {
  cpu_backend *cpu = (cpu_backend *)self;
  block **link = &cpu->idle;
  while (*link && (*link)->bytes != bytes) {
    link = &(*link)->next_idle;
  }
  const size_t used = cpu->used_bytes + bytes;
  block *found = *link ? take_idle(cpu, link) : new_block(cpu, bytes);
  if (!found) {
    self->fault = WHORL_FAULT_MEMORY;
    (void)snprintf(self->fault_detail, sizeof self->fault_detail, "%zu more bytes were refused", bytes);
    return NULL;
  }
  cpu->used_bytes = used;
  cpu->peak_bytes = used > cpu->peak_bytes ? used : cpu->peak_bytes;
  cpu->high_water = used > cpu->high_water ? used : cpu->high_water;
  /* Idle blocks spare the next run its page faults, but may add only half to the memory held. */
  shrink_pool(cpu, cpu->high_water + cpu->high_water / 2 - used);
  return found + 1;
}

static void cpu_release(whorl_backend *self, void *buffer) {
  cpu_backend *cpu = (cpu_backend *)self;
  block *released = (block *)buffer - 1;
  released->next_idle = cpu->idle;
  cpu->idle = released;
  cpu->idle_bytes += released->bytes;
  cpu->used_bytes -= released->bytes;
}

static size_t cpu_available(whorl_backend *self) {
  return whorl_host_available() + ((cpu_backend *)self)->idle_bytes;
}

static size_t cpu_take_peak(whorl_backend *self) {
  cpu_backend *cpu = (cpu_backend *)self;
  const size_t peak = cpu->peak_bytes;
  cpu->peak_bytes = cpu->used_bytes;
  return peak;
}

/* Copies, or zeroes if `from` is NULL. */
static void cpu_copy(whorl_backend *self, void *to, const void *from, size_t bytes) {
  (void)self;
  const size_t chunk = (size_t)1 << 20U;
#pragma omp parallel for schedule(static) if (bytes > chunk)
  for (size_t start = 0; start < bytes; start += chunk) {
    const size_t size = bytes - start < chunk ? bytes - start : chunk;
    if (from) {
      memcpy((char *)to + start, (const char *)from + start, size);
    } else {
      memset((char *)to + start, 0, size);
    }
  }
}

static void cpu_zero(whorl_backend *self, void *buffer, size_t bytes) { cpu_copy(self, buffer, NULL, bytes); }

static void cpu_synchronize(whorl_backend *self) { (void)self; }

static void cpu_scan(whorl_backend *self, uint32_t *values, int64_t count) {
  (void)self;
  uint32_t total = 0;
  for (int64_t i = 0; i < count; ++i) {
    const uint32_t value = values[i];
    values[i] = total;
    total += value;
  }
}

static void cpu_close(whorl_backend *self) {
  cpu_trim(self);
  free(self);
}

int whorl_helper_threads(void) {
  const int all = omp_get_max_threads(), spared = all > 2 ? all - 1 : all;
  return spared < WHORL_MOST_HELPERS ? spared : WHORL_MOST_HELPERS;
}

static whorl_target widest_target(void) {
#ifdef WHORL_HAS_AVX512
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq")) {
    return WHORL_TARGET_AVX512;
  }
#endif
#ifdef WHORL_HAS_AVX2
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return WHORL_TARGET_AVX2;
  }
#endif
  return WHORL_TARGET_BASELINE;
}

whorl_backend *whorl_cpu_open(void) {
  cpu_backend *cpu = calloc(1, sizeof *cpu);
  if (!cpu) {
    return NULL;
  }
  cpu->backend = (whorl_backend){.target = widest_target(),
                                 .close = cpu_close,
                                 .allocate = cpu_allocate,
                                 .release = cpu_release,
                                 .trim = cpu_trim,
                                 .available = cpu_available,
                                 .take_peak = cpu_take_peak,
                                 .zero = cpu_zero,
                                 .copy = cpu_copy,
                                 .upload = cpu_copy,
                                 .download = cpu_copy,
                                 .synchronize = cpu_synchronize,
                                 .scan = cpu_scan};
  static const char *const widths[] = {"", ", AVX2", ", AVX-512"};
  const int threads = omp_get_max_threads();
  (void)snprintf(cpu->backend.name, sizeof cpu->backend.name, "CPU (%d thread%s%s)", threads,
                 threads == 1 ? "" : "s", widths[cpu->backend.target]);
  return &cpu->backend;
}
