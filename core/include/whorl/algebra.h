/* Small-matrix algebra on a batch of points. See tensor.h for types, overlap and the choice of device.
 *
 * Matrices have the shape (count, rows, columns) and vectors (count, length). An input that lacks the
 * first axis, or has one entry on it, is shared by all points. The result is complex if an input is. */
#ifndef WHORL_ALGEBRA_H
#define WHORL_ALGEBRA_H

#include "tensor.h"

enum { WHORL_MAX_SOLVE_SIZE = 32 };

/* How the inputs are read: 0, or any of these or-ed together. */
enum {
  WHORL_TRANSPOSE_A = 1,
  WHORL_CONJUGATE_A = 2,
  WHORL_ADJOINT_A = WHORL_TRANSPOSE_A | WHORL_CONJUGATE_A,
  /* The shape is (count, 6): symmetric 3 x 3 matrices in VTK's order xx, yy, zz, xy, yz, xz. */
  WHORL_SYMMETRIC_A = 4,
  WHORL_SYMMETRIC_B = 8
};

WHORL_API whorl_status whorl_matrix_vector(whorl_context *context, unsigned flags, const whorl_tensor *a,
                                           const whorl_tensor *b, const whorl_tensor *result);
WHORL_API whorl_status whorl_matrix_matrix(whorl_context *context, unsigned flags, const whorl_tensor *a,
                                           const whorl_tensor *b, const whorl_tensor *result);

/* Solves a x = b by elimination with partial pivoting. A matrix is singular if a pivot is no larger than
 * its own rounding error; x is then NaN. `singular` receives the number of such points, and may be NULL,
 * which spares a GPU the wait. */
WHORL_API whorl_status whorl_solve_vector(whorl_context *context, unsigned flags, const whorl_tensor *a,
                                          const whorl_tensor *b, const whorl_tensor *x, int64_t *singular);
WHORL_API whorl_status whorl_solve_matrix(whorl_context *context, unsigned flags, const whorl_tensor *a,
                                          const whorl_tensor *b, const whorl_tensor *x, int64_t *singular);

/* The sum of a_i b_i, of shape (count). Pass WHORL_CONJUGATE_A for the Hermitian product. */
WHORL_API whorl_status whorl_dot_product(whorl_context *context, unsigned flags, const whorl_tensor *a,
                                         const whorl_tensor *b, const whorl_tensor *result);
/* Of vectors of length 3. Nothing is conjugated. */
WHORL_API whorl_status whorl_cross_product(whorl_context *context, const whorl_tensor *a, const whorl_tensor *b,
                                           const whorl_tensor *result);
/* Euclidean lengths: real, of shape (count). */
WHORL_API whorl_status whorl_vector_norm(whorl_context *context, const whorl_tensor *a,
                                         const whorl_tensor *result);

#endif
