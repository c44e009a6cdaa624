/* Nested loops over up to three strided arrays of reals. A complex array has an axis of two. */
#ifndef WHORL_KERNELS_NEST_H
#define WHORL_KERNELS_NEST_H

#include "prelude.h"

enum { NEST_DEPTH = 5 };
enum { ARRAY_A, ARRAY_B, ARRAY_OUT, NEST_ARRAYS };

typedef struct {
  int64_t extent, stride[NEST_ARRAYS];
  const double *weight; /* of each index, in a reduction; NULL for 1 */
} nest_loop;

/* Innermost first. The loops past `depth` have extent 1 and no strides. */
typedef struct {
  int depth;
  int64_t count; /* the product of the extents */
  nest_loop loop[NEST_DEPTH];
} loop_nest;

typedef struct {
  int64_t offset[NEST_ARRAYS];
  double weight;
} nest_place;

/* Where the loops from `first` outwards stand in their turn number `index`. */
INLINE nest_place nest_locate(const loop_nest *nest, int first, int64_t index) {
  nest_place place = {{0, 0, 0}, 1};
  for (int level = first; level < nest->depth; ++level) {
    const nest_loop *loop = &nest->loop[level];
    const int64_t outer = level + 1 < nest->depth ? index / loop->extent : 0, at = index - outer * loop->extent;
    UNROLL for (int array = 0; array < NEST_ARRAYS; ++array) {
      place.offset[array] += at * loop->stride[array];
    }
    place.weight *= loop->weight ? loop->weight[at] : 1;
    index = outer;
  }
  return place;
}

#endif
