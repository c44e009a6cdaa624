#ifndef WHORL_ARRAYS_REDUCE_H
#define WHORL_ARRAYS_REDUCE_H

#include "arrays/views.h"

/* The two steps of whorl_reduce(), for use within another public function. `weights` is not NULL.
 * Where `weights->each` has a shape but no data, `states` may stand for it: a node_state each, on its device.
 */
bool whorl_check_reduction(whorl_context *context, whorl_reduction reduction, const whorl_tensor *a,
                           const whorl_tensor *result);
void whorl_run_reduction(whorl_context *context, whorl_reduction reduction, const whorl_tensor *a,
                         const whorl_weights *weights, const uint8_t *states, const whorl_tensor *result);

#endif
