/* Weighted reductions of a strided array, accumulated in double precision. */
#ifndef WHORL_KERNELS_REDUCE_H
#define WHORL_KERNELS_REDUCE_H

#include "kernel.h"
#include "nest.h"
#include "node_state.h"

/* In the order of whorl_reduction. */
enum { REDUCE_MEAN, REDUCE_SUM, REDUCE_MINIMUM, REDUCE_MAXIMUM, REDUCE_RMS, REDUCE_VARIANCE };

/* What each pair of them accumulates: w x; the largest origin x, with an origin of 1 or -1; w (x - origin)^2.
 */
enum { FORM_LINEAR, FORM_EXTREME, FORM_SQUARE };
#define FORM_OF(reduction) ((reduction) / 2)

typedef struct {
  double value, weight;
} tally;

/* Both nests are in the order of the array's strides. Outputs are numbered by the turns of `kept`. */
typedef struct {
  loop_nest kept, reduced;
  int reduction;
  const real *a;
  const real *weights;   /* ARRAY_B; may be NULL */
  const uint8_t *states; /* ARRAY_B, in place of the weights: only valid nodes count; may be NULL */
  double *means;  /* by output number: a mean is written here instead, and a variance reads it; or NULL */
  tally *tallies; /* by output number: what is written in place of any result; or NULL */
  real *out;
} reduce_args;

INLINE double empty_value(int form) { return form == FORM_EXTREME ? -INFINITY : 0; }

INLINE double origin_of(const reduce_args *a, int64_t output) {
  return a->reduction == REDUCE_VARIANCE ? a->means[output]
                                         : (a->reduction == REDUCE_MAXIMUM) - (a->reduction == REDUCE_MINIMUM);
}

/* A `trusted` number is not tested: if it is not finite, neither is the value, or it is rightly left out. */
INLINE void absorb(int form, bool trusted, double x, double weight, double origin, double *value,
                   double *total_weight) {
  const bool counts = (trusted | (fabs(x) < INFINITY)) & (weight > 0);
  if (form == FORM_EXTREME) {
    *value = (counts & (origin * x > *value)) ? origin * x : *value;
    return;
  }
  const double term = counts ? (form == FORM_SQUARE ? (x - origin) * (x - origin) : x) : 0;
  const double counted = counts ? weight : 0;
  *value += counted * term;
  *total_weight += counted;
}

INLINE double merge_values(int form, double a, double b) {
  return form != FORM_EXTREME ? a + b : a > b ? a : b;
}

INLINE tally merge_tallies(int form, tally a, tally b) {
  const tally merged = {merge_values(form, a.value, b.value), a.weight + b.weight};
  return merged;
}

/* Adds a row whose numbers share a weight. */
INLINE tally merge_row(int form, tally total, tally row, double weight) {
  const tally weighed = {form == FORM_EXTREME ? row.value : weight * row.value, weight * row.weight};
  return weight > 0 ? merge_tallies(form, total, weighed) : total;
}

INLINE void write_result(const reduce_args *a, int64_t output, int64_t offset, tally total) {
  double result = total.value;
  if (FORM_OF(a->reduction) == FORM_EXTREME) {
    result = result > -INFINITY ? result * origin_of(a, output) : NAN;
  } else if (a->reduction != REDUCE_SUM) {
    result /= total.weight;
  }
  if (a->reduction == REDUCE_MEAN && a->means) {
    a->means[output] = result;
  } else {
    a->out[offset] = (real)(a->reduction == REDUCE_RMS ? sqrt(result) : result);
  }
}

INLINE void write_reduction(const reduce_args *a, int64_t output, int64_t offset, tally total) {
  if (a->tallies) {
    a->tallies[output] = total;
  } else {
    write_result(a, output, offset, total);
  }
}
CUSTOM_KERNEL(reduce)

typedef struct {
  int64_t count;
  reduce_args whole;
} finish_tallies_args;

INLINE void finish_tallies(const finish_tallies_args *a, int64_t output) {
  write_result(&a->whole, output, nest_locate(&a->whole.kept, 0, output).offset[ARRAY_OUT],
               a->whole.tallies[output]);
}
ITEM_KERNEL(finish_tallies)

#endif
