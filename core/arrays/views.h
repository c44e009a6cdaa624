/* A caller's tensors as the kernels take them: in the engine's memory and precision. */
#ifndef WHORL_ARRAYS_VIEWS_H
#define WHORL_ARRAYS_VIEWS_H

#include <whorl/tensor.h>

#include "base/memory.h"
#include "nest.h"

/* The tensor's axes are the last before PARTS, which has extent 2 if it is complex. */
enum { PARTS = WHORL_MAX_RANK, VIEW_AXES };

/* Strides count numbers, and are 0 along an axis of extent 1. */
typedef struct {
  void *data;
  int64_t shape[VIEW_AXES], stride[VIEW_AXES];
  void *buffer; /* the engine's memory that the view owns, if any */
} whorl_view;

/* "(4, 3)" */
typedef struct {
  char text[96];
} whorl_shape_text;
whorl_shape_text whorl_describe_shape(int rank, const int64_t *shape);

/* Fails unless the tensor is sound. `name` tells which it is. */
bool whorl_check_tensor(whorl_context *context, const whorl_tensor *tensor, const char *name);
/* Also requires floating point, and entries that do not share memory along an axis. */
bool whorl_check_result(whorl_context *context, const whorl_tensor *result, bool is_complex);

/* The engine for a call with this result and these inputs, which may be NULL. */
whorl_engine whorl_engine_for(const whorl_context *context, const whorl_tensor *result, const whorl_tensor *a,
                              const whorl_tensor *b);

/* The tensor where it is, in its own type. */
whorl_view whorl_view_of(const whorl_tensor *tensor);
int64_t whorl_view_numbers(const whorl_view *view);
bool whorl_is_empty(const whorl_tensor *tensor);
/* Whether each axis of `view` has the extent of `whole`'s, or 1. */
bool whorl_view_repeats_to(const whorl_view *view, const whorl_view *whole);
/* A new array of the same shape and order of axes as `model`, without gaps. */
whorl_view whorl_view_like(whorl_engine engine, const whorl_view *model);

/* Where to compute a result. Pass it to whorl_view_deliver() afterwards. */
whorl_view whorl_view_result(whorl_engine engine, const whorl_tensor *result);
void whorl_view_deliver(whorl_context *context, whorl_engine engine, whorl_view view,
                        const whorl_tensor *result);

/* An input in place if possible, else a copy; release its buffer afterwards. It does not overlap `result`,
 * unless `in_place` is set and it is the very same array. */
whorl_view whorl_view_input(whorl_engine engine, const whorl_tensor *input, bool as_complex,
                            const whorl_view *result, bool in_place);

/* The fewest loops that visit the extents of views[lead], in the order of its strides. A view may be NULL.
 * An axis with `weights`, which may be NULL, keeps a loop of its own. */
loop_nest whorl_nest_of(const whorl_view *const views[NEST_ARRAYS], int lead, const double *const *weights);

/* out = a (operation) b, for an operation of sets/broadcast.h. */
void whorl_combine(whorl_engine engine, int operation, const whorl_view *a, const whorl_view *b,
                   const whorl_view *out);

#endif
