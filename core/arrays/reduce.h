#ifndef WHORL_ARRAYS_REDUCE_H
#define WHORL_ARRAYS_REDUCE_H

#include <whorl/team.h>

#include "arrays/views.h"
#include "sets/reduce.h"

/* The part of an array that a rank reduces: from place `first` along its slowest axis of several places. It is
 * in row-major order. */
typedef struct {
  whorl_team *team; /* NULL: all of it */
  int axis;
  int64_t first;
} whorl_slab;

/* The two steps of whorl_reduce(), for use within another public function. `weights` is not NULL.
 * Where `weights->each` has a shape but no data, `states` may stand for it: a node_state each, on its device.
 */
bool whorl_check_reduction(whorl_context *context, whorl_reduction reduction, const whorl_tensor *a,
                           const whorl_tensor *result);
void whorl_run_reduction(whorl_context *context, whorl_reduction reduction, const whorl_tensor *a,
                         const whorl_weights *weights, const uint8_t *states, whorl_slab slab,
                         const whorl_tensor *result);

/* run_reduce() in a team. `args` describes the slab, and `out` the whole result. */
void whorl_reduce_together(whorl_engine engine, const whorl_slab *slab, reduce_args args,
                           const whorl_view *out);

#endif
