/* The types and arithmetic that every kernel uses, in the subset that C11 and CUDA share.
 * Each kernel set is compiled once per precision; WHORL_REAL_IS_DOUBLE selects `real`. The core sees
 * `float` but holds its buffers as `void *`, so one core serves both precisions. */
#ifndef WHORL_KERNELS_PRELUDE_H
#define WHORL_KERNELS_PRELUDE_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define INLINE static __device__ __forceinline__
#define HOST_INLINE static __host__ __device__ __forceinline__
#define UNROLL _Pragma("unroll")
#define ALIGNED(bytes) __align__(bytes)
#else
#define INLINE static inline __attribute__((always_inline, unused))
#define HOST_INLINE INLINE
#define UNROLL _Pragma("GCC unroll 32")
#define ALIGNED(bytes)
#endif

/* Unrolled, so that arrays indexed by the axis stay in registers and CPU loops vectorise. */
#define FOR_AXES(axis) UNROLL for (int axis = 0; axis < 3; ++axis) /* NOLINT(bugprone-macro-parentheses) */

#ifdef WHORL_REAL_IS_DOUBLE
typedef double real;
#define REAL_FUNCTION(name) name
enum { SINE_TERMS = 11, ARCTAN_TERMS = 20 };
#else
typedef float real;
#define REAL_FUNCTION(name) name##f
enum { SINE_TERMS = 6, ARCTAN_TERMS = 8 };
#endif

#define WHORL_PI 3.14159265358979323846
#define WHORL_TWO_PI (2 * WHORL_PI)

typedef struct ALIGNED(2 * sizeof(real)) {
  real re, im;
} cplx;

INLINE real real_abs(real x) { return REAL_FUNCTION(fabs)(x); }
INLINE real real_sqrt(real x) { return REAL_FUNCTION(sqrt)(x); }
INLINE real real_round(real x) { return REAL_FUNCTION(rint)(x); }
/* x / y to 2 units in the last place, for |y| < 1e37. */
INLINE real real_quotient(real x, real y) {
#if defined(__CUDACC__) && !defined(WHORL_REAL_IS_DOUBLE)
  return __fdividef(x, y);
#else
  return x / y;
#endif
}
INLINE real real_min(real x, real y) { return x < y ? x : y; }
INLINE real real_max(real x, real y) { return x > y ? x : y; }
INLINE int int_min(int x, int y) { return x < y ? x : y; }
INLINE int int_max(int x, int y) { return x > y ? x : y; }

INLINE cplx c_make(real re, real im) {
  const cplx z = {re, im};
  return z;
}
/* GCC vectorises access by member but not the copy of a whole struct; CUDA prefers one wide access. */
#ifdef __CUDACC__
INLINE cplx c_load(const cplx *field, int64_t index) { return field[index]; }
INLINE void c_store(cplx *field, int64_t index, cplx z) { field[index] = z; }
#else
INLINE cplx c_load(const cplx *field, int64_t index) { return c_make(field[index].re, field[index].im); }
INLINE void c_store(cplx *field, int64_t index, cplx z) {
  field[index].re = z.re;
  field[index].im = z.im;
}
#endif
INLINE cplx c_add(cplx a, cplx b) { return c_make(a.re + b.re, a.im + b.im); }
INLINE cplx c_sub(cplx a, cplx b) { return c_make(a.re - b.re, a.im - b.im); }
INLINE cplx c_scale(real s, cplx a) { return c_make(s * a.re, s * a.im); }
INLINE cplx c_conj(cplx a) { return c_make(a.re, -a.im); }
INLINE cplx c_mul(cplx a, cplx b) { return c_make(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re); }
/* a b + c */
INLINE cplx c_fma(cplx a, cplx b, cplx c) {
  return c_make(c.re + a.re * b.re - a.im * b.im, c.im + a.re * b.im + a.im * b.re);
}
INLINE bool c_is_finite(cplx a) { return a.re - a.re == a.im - a.im; }
INLINE real c_norm2(cplx a) { return a.re * a.re + a.im * a.im; }

/* exp(2 pi i turns) - 1, to a few units in its own last place. Branch-free, unlike libm, so that it
 * vectorises. */
INLINE cplx c_chord(real turns) {
  const real half = (real)WHORL_PI * (turns - real_round(turns));
  /* Taylor's series by Horner's rule. The coefficients fold to constants because the loops' lengths are fixed.
   */
  double coefficient = 1;
  UNROLL for (int k = 1; k <= 2 * SINE_TERMS; ++k) { coefficient /= k; }
  real sine = 0, cosine = (real)coefficient;
  UNROLL for (int k = 2 * SINE_TERMS; k > 0; k -= 2) {
    coefficient *= k;
    sine = k == 2 * SINE_TERMS ? (real)coefficient : (real)coefficient - sine * (half * half);
    coefficient *= k - 1;
    cosine = (real)coefficient - cosine * (half * half);
  }
  sine *= half;
  return c_make(-2 * sine * sine, 2 * sine * cosine);
}

/* The same, but the GPU's single precision may miss the angle by 1e-6 radians. */
INLINE cplx c_fast_chord(real turns) {
#if defined(__CUDACC__) && !defined(WHORL_REAL_IS_DOUBLE)
  real sine, cosine;
  __sincosf((real)WHORL_PI * turns, &sine, &cosine);
  return c_make(-2 * sine * sine, 2 * sine * cosine);
#else
  return c_chord(turns);
#endif
}

/* exp(2 pi i turns) */
INLINE cplx c_turn(real turns) { return c_add(c_make(1, 0), c_chord(turns)); }
INLINE cplx c_fast_turn(real turns) { return c_add(c_make(1, 0), c_fast_chord(turns)); }

/* arg(z) / 2 pi, in [-1/2, 1/2]; 0 at z = 0. Branch-free. */
INLINE real c_turns_of(cplx z) {
  const real x = real_abs(z.re), y = real_abs(z.im);
  const real small = real_min(x, y), large = real_max(x, y);
  const bool diagonal = small > (real)0.41421356237 * large; /* past pi/8: measure from pi/4 */
  const real below = diagonal ? small + large : large;
  const real ratio = (diagonal ? small - large : small) / (below > 0 ? below : 1);
  real series = 0;
  UNROLL for (int k = ARCTAN_TERMS - 1; k >= 0; --k) {
    series = (real)(1 / (WHORL_TWO_PI * (2 * k + 1))) - ratio * ratio * series;
  }
  real turns = ratio * series + (diagonal ? (real)0.125 : 0);
  turns = y > x ? (real)0.25 - turns : turns;
  turns = z.re < 0 ? (real)0.5 - turns : turns;
  return z.im < 0 ? -turns : turns;
}

/* Uniform in [-1, 1), a pure function of the seed and the counter. */
INLINE real random_uniform(uint32_t seed, uint64_t counter) {
  uint32_t x = (uint32_t)counter + 0x9E3779B9U * (seed + 1U + (uint32_t)(counter >> 32U));
  UNROLL for (int round = 0; round < 3; ++round) { x = (x ^ (x >> 15U)) * 0x2C1B3C6DU + seed; }
  return (real)(int32_t)(x ^ (x >> 16U)) * (real)(1.0 / 2147483648.0);
}

/* Integer sums do not depend on the order of the threads. */
INLINE void atomic_add_u32(uint32_t *target, uint32_t value) {
#ifdef __CUDACC__
  atomicAdd(target, value);
#else
  __atomic_fetch_add(target, value, __ATOMIC_RELAXED);
#endif
}

INLINE void atomic_max_u32(uint32_t *target, uint32_t value) {
#ifdef __CUDACC__
  if (value > *(volatile uint32_t *)target) {
    atomicMax(target, value);
  }
#else
  uint32_t seen = __atomic_load_n(target, __ATOMIC_RELAXED);
  while (value > seen &&
         !__atomic_compare_exchange_n(target, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
#endif
}

#endif
