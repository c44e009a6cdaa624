/* The lowest eigenpairs of a prepared operator, in its own units, by LOBPCG. */
#ifndef WHORL_SOLVERS_LOBPCG_H
#define WHORL_SOLVERS_LOBPCG_H

#include "solvers/common.h"

typedef struct {
  int count;
  double tolerance;
  bool down_to_rounding; /* raise the tolerance to the residual's rounding error */
  int max_iterations;    /* 0: the default */
  uint32_t seed;
  whorl_multigrid *multigrid; /* for whorl_least_shift(); NULL for a Chebyshev preconditioner */
} whorl_lobpcg_options;

static inline double whorl_mode_tolerance(const whorl_operator *op) {
  return op->engine.is_double ? 1e-8 : 1e-4;
}

/* The complex fields that it holds at once, the modes included. */
int whorl_lobpcg_fields(int count);

/* Each of `modes` is NULL or a first guess, and is replaced by a mode, which the caller releases. */
void whorl_lobpcg(whorl_operator *op, const whorl_lobpcg_options *options, void **modes,
                  whorl_spectrum *spectrum);

#endif
