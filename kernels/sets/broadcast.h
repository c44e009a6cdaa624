/* Combines two strided arrays entry by entry, and converts number types. */
#ifndef WHORL_KERNELS_BROADCAST_H
#define WHORL_KERNELS_BROADCAST_H

#include "kernel.h"
#include "nest.h"
#include "quotient.h"
#include "typed.h"

/* The first eight are in the order of whorl_operation. The complex ones take numbers in pairs. */
enum {
  OP_ADD,
  OP_SUBTRACT,
  OP_MULTIPLY,
  OP_DIVIDE,
  OP_MINIMUM,
  OP_MAXIMUM,
  OP_POWER,
  OP_REPEAT,
  OP_HYPOT,
  OP_COMPLEX_MULTIPLY,
  OP_COMPLEX_DIVIDE,
  OP_COMPLEX_POWER
};

/* The loops are in the order of the result's strides. An input is apart from the result, or is the result. */
typedef struct {
  loop_nest nest;
  int operation;
  const real *a, *b;
  real *out;
} broadcast_args;

#ifdef __CUDACC__
#define FOR_ENTRIES(step) UNROLL for (int i = 0; i < count; i += (step))
#else
#define FOR_ENTRIES(step) _Pragma("omp simd") for (int i = 0; i < count; i += (step))
#endif

#define REAL_CASE(operation, formula) \
  case operation: \
    FOR_ENTRIES(1) { \
      const real x = a[i], y = b[i]; \
      out[i] = formula; \
    } \
    break;
#define COMPLEX_CASE(operation, function) \
  case operation: \
    FOR_ENTRIES(2) { \
      const cplx z = function(c_make(a[i], a[i + 1]), c_make(b[i], b[i + 1])); \
      out[i] = z.re; \
      out[i + 1] = z.im; \
    } \
    break;

/* The principal value. 0^0 is 1. */
INLINE cplx c_pow(cplx a, cplx b) {
  if (c_size(a) == 0) {
    return c_size(b) == 0 ? c_make(1, 0) : b.re > 0 ? c_make(0, 0) : c_make(NAN, NAN);
  }
  const real log_size = REAL_FUNCTION(log)(REAL_FUNCTION(hypot)(a.re, a.im));
  const cplx exponent = c_mul(b, c_make(log_size, (real)WHORL_TWO_PI * c_turns_of(a)));
  return c_scale(REAL_FUNCTION(exp)(exponent.re), c_turn(exponent.im / (real)WHORL_TWO_PI));
}

/* These need many registers, which a GPU kernel for the others should not have to hold. */
#define IS_COSTLY(operation) \
  ((operation) == OP_POWER || (operation) == OP_HYPOT || (operation) >= OP_COMPLEX_DIVIDE)

/* NOLINTBEGIN(bugprone-branch-clone): it does not look inside the OpenMP loops */
INLINE void combine_costly(int operation, int count, const real *a, const real *b, real *out) {
  switch (operation) {
    REAL_CASE(OP_POWER, y == 2 ? x * x : REAL_FUNCTION(pow)(x, y))
    REAL_CASE(OP_HYPOT, REAL_FUNCTION(hypot)(x, y))
    COMPLEX_CASE(OP_COMPLEX_DIVIDE, c_div)
    COMPLEX_CASE(OP_COMPLEX_POWER, c_pow)
  default:
    break;
  }
}

INLINE void combine_cheap(int operation, int count, const real *a, const real *b, real *out) {
  switch (operation) {
    REAL_CASE(OP_ADD, x + y)
    REAL_CASE(OP_SUBTRACT, x - y)
    REAL_CASE(OP_MULTIPLY, x * y)
    REAL_CASE(OP_DIVIDE, x / y)
    REAL_CASE(OP_MINIMUM, x != x ? x : real_min(x, y))
    REAL_CASE(OP_MAXIMUM, x != x ? x : real_max(x, y))
    COMPLEX_CASE(OP_COMPLEX_MULTIPLY, c_mul)
  default:
    FOR_ENTRIES(1) { out[i] = b[i]; }
  }
}
/* NOLINTEND(bugprone-branch-clone) */
CUSTOM_KERNEL(broadcast)

typedef struct {
  int64_t count;
  typed_array from; /* 1 component */
  bool to_complex;
  real *to;
} convert_numbers_args;

INLINE void convert_numbers(const convert_numbers_args *a, int64_t item) {
  a->to[item << a->to_complex] = (real)typed_load(a->from, item, 0);
  if (a->to_complex) {
    a->to[2 * item + 1] = 0;
  }
}
ITEM_KERNEL(convert_numbers)

#endif
