/* Linear solves, eigenmodes and Ginzburg-Landau minima of an operator. Norms are weighted by the mass.
 * A solver that stops short of its tolerance still returns WHORL_OK, with its best result: check `converged`.
 */
#ifndef WHORL_SOLVERS_H
#define WHORL_SOLVERS_H

#include "operator.h"

typedef struct {
  int iterations;
  bool converged;
  double residual; /* the measure that the tolerance bounds */
} whorl_convergence;

/* Start from zeros. */
typedef struct {
  double shift;
  /* On |(L + shift) result - field| / |field|. 0: 1e-6 in single precision and 1e-12 in double, or the
   * rounding error of that residual if it is larger. */
  double tolerance;
  int max_iterations;   /* 0: 2000 */
  bool warm_start;      /* the result's buffer holds a first guess */
  bool assume_definite; /* skip finding the lowest eigenvalue, which a small shift otherwise needs */
} whorl_solve_options;

/* result = (L + shift)^-1 field. Fails unless L + shift is positive definite. */
WHORL_API whorl_status whorl_operator_solve(whorl_operator *op, const whorl_solve_options *options,
                                            const whorl_field *field, whorl_field_buffer result,
                                            whorl_convergence *convergence);

enum { WHORL_MAX_MODES = 32 };

typedef enum {
  WHORL_MULTIGRID,
  WHORL_CHEBYSHEV /* products with K alone; much slower on large grids */
} whorl_preconditioner;

/* Start from zeros. */
typedef struct {
  int count; /* 1 to WHORL_MAX_MODES */
  /* On each mode's residual (below). 0: 1e-4 in single precision and 1e-8 in double, or the rounding error of
   * that residual if it is larger. */
  double tolerance;
  int max_iterations; /* 0: 2000 */
  bool warm_start;    /* the modes' buffers hold first guesses */
  whorl_preconditioner preconditioner;
  uint32_t seed;
} whorl_eigen_options;

typedef struct {
  double eigenvalues[WHORL_MAX_MODES]; /* ascending */
  /* |(L + s)^-1/2 (L - eigenvalue) mode| / sqrt(eigenvalue + s), where the small shift s makes L + s positive.
   * It bounds the relative error of eigenvalue + s; for a well separated one the error is near its square.
   * Where a deep potential well makes s large, it is scaled up to bound that of the eigenvalue itself. */
  double residuals[WHORL_MAX_MODES];
  whorl_convergence convergence;
} whorl_spectrum;

/* The lowest eigenpairs of L. `modes` is NULL, or `count` buffers that receive M-orthonormal modes. */
WHORL_API whorl_status whorl_operator_eigenmodes(whorl_operator *op, const whorl_eigen_options *options,
                                                 const whorl_field_buffer *modes, whorl_spectrum *spectrum);

/* Start from zeros. */
typedef struct {
  double coherence_length; /* xi; 0: two cells */
  double tolerance;        /* on the preconditioned gradient, relative to the root of the energy; 0: 1e-4 */
  int max_iterations;      /* 0: 5000 */
  bool warm_start;         /* psi's buffer holds the start */
  uint32_t seed;
} whorl_minimise_options;

typedef struct {
  double coherence_length;
  double *energies; /* at the start and after each iteration; release with free() */
  whorl_convergence convergence;
} whorl_minimum;

/* Descends to a local minimum of psi^H K psi + sum_i m_i (1 - |psi_i|^2)^2 / (2 xi^2). */
WHORL_API whorl_status whorl_operator_minimise(whorl_operator *op, const whorl_minimise_options *options,
                                               whorl_field_buffer psi, whorl_minimum *minimum);

#endif
