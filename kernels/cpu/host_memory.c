/* Host memory: how to get it fast, and how much is left. */
#include "backend.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static const size_t HUGE_PAGE = (size_t)2 << 20U;

void *whorl_host_allocate(size_t bytes) {
  const bool large = bytes >= HUGE_PAGE;
  void *memory = NULL;
  if (posix_memalign(&memory, large ? HUGE_PAGE : 64, bytes ? bytes : 1) != 0) {
    return NULL;
  }
  if (large) {
    madvise(memory, bytes, MADV_HUGEPAGE); /* first touch is several times faster */
  }
  return memory;
}

/* Takes a huge page more than it needs, and keeps the aligned part. */
void *whorl_host_map(size_t bytes) {
  if (bytes < HUGE_PAGE) {
    return whorl_host_allocate(bytes);
  }
  char *start = mmap(NULL, bytes + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) {
    return NULL;
  }
  const size_t page = (size_t)sysconf(_SC_PAGESIZE), before = -(uintptr_t)start % HUGE_PAGE;
  munmap(start, before);
  munmap(start + before + (bytes + page - 1) / page * page, HUGE_PAGE - before);
  madvise(start + before, bytes, MADV_HUGEPAGE);
  return start + before;
}

void whorl_host_unmap(void *memory, size_t bytes) {
  if (bytes < HUGE_PAGE) {
    free(memory);
  } else {
    munmap(memory, bytes);
  }
}

/* The number after `key` in a file of lines "key number", or `missing`. */
static double number_in(const char *path, const char *key, double missing) {
  FILE *file = fopen(path, "re");
  if (!file) {
    return missing;
  }
  double number = missing;
  char line[256];
  const size_t length = strlen(key);
  while (fgets(line, sizeof line, file)) {
    if (strncmp(line, key, length) == 0) {
      char *end = NULL;
      const double parsed = strtod(line + length, &end);
      number = end > line + length ? parsed : missing;
      break;
    }
  }
  (void)fclose(file);
  return number;
}

static double least(double a, double b) { return a < b ? a : b; }

static double left_under(int resource, const char *usage_key) {
  struct rlimit limit;
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) {
    return 0x1p62;
  }
  return (double)limit.rlim_cur - 1024 * number_in("/proc/self/status", usage_key, 0);
}

size_t whorl_host_available(void) {
  double bytes = 1024 * number_in("/proc/meminfo", "MemAvailable:", 0x1p52);
  bytes = least(bytes, number_in("/sys/fs/cgroup/memory.max", "", 0x1p62) -
                           number_in("/sys/fs/cgroup/memory.stat", "anon ", 0));
  bytes = least(bytes, least(left_under(RLIMIT_AS, "VmSize:"), left_under(RLIMIT_DATA, "VmData:")));
  return bytes > 0 ? (size_t)bytes : 0;
}
