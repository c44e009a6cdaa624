/* What the solvers share. */
#ifndef WHORL_SOLVERS_COMMON_H
#define WHORL_SOLVERS_COMMON_H

#include <whorl/solvers.h>

#include <float.h>

#include "sets/solvers.h"
#include "solvers/multigrid.h"

enum { DEFAULT_ITERATIONS = 2000 };

static inline double whorl_epsilon(const whorl_operator *op) {
  return op->engine.is_double ? DBL_EPSILON : FLT_EPSILON;
}

/* Checks the options that every solver has, prepares the operator, and fails unless that many complex fields
 * and a multigrid fit in memory. */
bool whorl_solver_begin(whorl_operator *op, double tolerance, int max_iterations, int fields);

/* The least shift that solvers precondition with. */
static inline double whorl_least_shift(const whorl_operator *op) {
  return whorl_spectral_margin(op) - op->lowest;
}

void *whorl_new_field(const whorl_operator *op);

typedef struct {
  double re, im;      /* x^H y */
  double x_mass;      /* x^H M x */
  double y_over_mass; /* y^H M^-1 y */
} whorl_dots;
whorl_dots whorl_dot(const whorl_operator *op, const void *x, const void *y);

/* Scales a field to the given M-norm, unless it is 0, and returns the norm that it had. */
double whorl_normalise(const whorl_operator *op, void *x, double norm);

/* A random field of M-norm 1, after that many steps of inverse iteration. */
void whorl_smooth_noise(const whorl_operator *op, whorl_multigrid *multigrid, uint32_t seed, int steps,
                        void *out);

/* Reads scale x a first guess from a result's buffer. */
void whorl_import_guess(const whorl_operator *op, whorl_field_buffer buffer, double scale, void *nodes);

/* Reports progress by how far a residual has fallen from 1; false after a cancel or an error. */
bool whorl_poll_residual(const whorl_operator *op, double residual, double tolerance);

#endif
