/* Solves small systems by Gaussian elimination with partial pivoting. The launchers leave the multipliers
 * below the diagonal, and most hold each system as the augmented matrix (a | b). */
#ifndef WHORL_KERNELS_ELIMINATION_H
#define WHORL_KERNELS_ELIMINATION_H

#include "kernel.h"
#include "matrices.h"
#include "quotient.h"

enum { MOST_UNKNOWNS = 32 }; /* and right-hand sides */

typedef struct {
  int64_t count;
  bool is_complex;
  matrix_batch a, b, out;
  unsigned long long *singular; /* a counter */
} eliminate_args;

INLINE real number_size(bool is_complex, cplx z) { return is_complex ? c_size(z) : real_abs(z.re); }

/* The largest is the pivot. A NaN wins, and so reaches every unknown. */
INLINE real pivot_merit(bool is_complex, cplx z) { return real_min(number_size(is_complex, z), INFINITY); }

/* Exactly 1 for equal numbers, so that a repeated row cancels exactly. */
INLINE cplx number_quotient(bool is_complex, cplx a, cplx b) {
  if (!is_complex) {
    return c_make(a.re / b.re, 0);
  }
  const cplx q = c_div(a, b);
  return c_make(q.re, ((a.re == b.re) & (a.im == b.im)) ? 0 : q.im);
}

/* c - a b */
INLINE cplx less_product(bool is_complex, cplx c, cplx a, cplx b) {
  return is_complex ? c_fma(c_scale(-1, a), b, c) : c_make(c.re - a.re * b.re, 0);
}

/* `subtracted` is the sum of |l_kj| |u_jk| over j < k: what cancelled to leave pivot k. Unlike a bound
 * from the matrix's norm, this test does not change when a row or a column is scaled. */
INLINE bool pivot_is_noise(real size, real subtracted) {
  const real epsilon = sizeof(real) == 8 ? (real)0x1p-52 : (real)0x1p-23;
  return (size <= 4 * epsilon * subtracted) & (size < INFINITY);
}
CUSTOM_KERNEL(eliminate)

#endif
