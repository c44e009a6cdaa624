/* What every C test shares. A test takes CPU or GPU as its argument. */
#ifndef WHORL_TESTS_CHECK_H
#define WHORL_TESTS_CHECK_H

#include <whorl/whorl.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void check_that(bool holds, const char *file, int line, const char *text, const char *detail) {
  if (!holds) {
    (void)fprintf(stderr, "%s:%d: failed: %s %s\n", file, line, text, detail);
    _Exit(1);
  }
}

#define CHECK(condition) check_that(condition, __FILE__, __LINE__, #condition, "")
#define CHECK_OK(context, call) \
  check_that((call) == WHORL_OK, __FILE__, __LINE__, #call, whorl_message(context))
/* The call fails with that status, and its message holds those words. */
#define CHECK_FAILS(context, call, status, words) \
  check_that((call) == (status) && strstr(whorl_message(context), words), __FILE__, __LINE__, #call, \
             whorl_message(context))

/* Exits as skipped if the GPU is asked for and there is none. */
static inline whorl_context *test_context(int argc, char **argv) {
  const bool gpu = argc > 1 && strcmp(argv[1], "GPU") == 0;
  whorl_context *context = NULL;
  if (whorl_context_create(gpu ? WHORL_DEVICE_GPU : WHORL_DEVICE_CPU, 0, &context) != WHORL_OK) {
    (void)fprintf(stderr, "Skipped: %s\n", whorl_message(context));
    _Exit(77);
  }
  return context;
}

/* Uniform in [0, 1). */
static inline double test_random(uint64_t *state) {
  *state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (double)(*state >> 11U) * 0x1p-53;
}

#endif
