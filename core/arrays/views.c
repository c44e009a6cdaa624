#include "arrays/views.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sets/broadcast.h"

whorl_shape_text whorl_describe_shape(int rank, const int64_t *shape) {
  whorl_shape_text made = {"("};
  for (int axis = 0; axis <= rank; ++axis) {
    const size_t used = strlen(made.text);
    if (axis < rank) {
      (void)snprintf(made.text + used, sizeof made.text - used, "%s%lld", axis ? ", " : "",
                     (long long)shape[axis]);
    } else {
      (void)snprintf(made.text + used, sizeof made.text - used, ")");
    }
  }
  return made;
}

bool whorl_check_tensor(whorl_context *context, const whorl_tensor *tensor, const char *name) {
  if (!tensor || tensor->rank < 0 || tensor->rank > WHORL_MAX_RANK || (unsigned)tensor->order > WHORL_STRIDED) {
    whorl_fail(context, WHORL_INVALID_INPUT,
               "The %s array is missing, or its rank or order is out of range. Supply one of up to %d axes.",
               name, WHORL_MAX_RANK);
    return false;
  }
  double entries = 1, reach = 0;
  bool empty = false, negative = false;
  for (int axis = 0; axis < tensor->rank; ++axis) {
    const double extent = (double)tensor->shape[axis];
    empty |= extent == 0;
    negative |= extent < 0;
    entries *= fmax(extent, 1);
    reach += tensor->order == WHORL_STRIDED ? fmax(extent - 1, 0) * fabs((double)tensor->strides[axis]) : 0;
  }
  const size_t size = whorl_type_size(tensor->type);
  if (negative || entries > 0x1p48 || reach > 0x1p48) {
    whorl_fail(context, WHORL_INVALID_INPUT,
               "The %s array has the shape %s, which is negative or spans over 2^48 entries. Check it and its "
               "strides.",
               name, whorl_describe_shape(tensor->rank, tensor->shape).text);
  } else if (size > 0 && (uintptr_t)tensor->data % size != 0) {
    whorl_fail(context, WHORL_INVALID_INPUT, "The %s array starts between two numbers. Align it to %zu bytes.",
               name, size);
  }
  const void *data = empty ? tensor : tensor->data; /* an empty array needs none */
  return whorl_check_array(context, &(whorl_array){data, tensor->type, 1, tensor->location}, 1, name);
}

bool whorl_check_result(whorl_context *context, const whorl_tensor *result, bool is_complex) {
  if (!whorl_check_tensor(context, result, "result")) {
    return false;
  }
  if (result->type > WHORL_FLOAT64 || result->is_complex != is_complex) {
    whorl_fail(context, WHORL_INVALID_INPUT,
               "The result array has the wrong type. Make it %s, of float or double.",
               is_complex ? "complex" : "real");
  }
  for (int axis = 0; axis < result->rank && result->order == WHORL_STRIDED; ++axis) {
    if (result->shape[axis] > 1 && result->strides[axis] == 0 && !whorl_is_empty(result)) {
      whorl_fail(context, WHORL_INVALID_INPUT,
                 "The result array has a stride of 0. Give each entry its own memory.");
    }
  }
  return whorl_ok(context);
}

whorl_engine whorl_engine_for(const whorl_context *context, const whorl_tensor *result, const whorl_tensor *a,
                              const whorl_tensor *b) {
  const whorl_precision precision = result->type == WHORL_FLOAT64 ? WHORL_DOUBLE : WHORL_SINGLE;
  const bool on_host = result->location == WHORL_ON_HOST && (!a || a->location == WHORL_ON_HOST) &&
                       (!b || b->location == WHORL_ON_HOST);
  return context->automatic && on_host ? whorl_host_engine(context, precision)
                                       : whorl_engine_of(context, precision);
}

whorl_view whorl_view_of(const whorl_tensor *tensor) {
  whorl_view view = {
      tensor->data, {1, 1, 1, 1, 1 + tensor->is_complex}, {0, 0, 0, 0, tensor->is_complex}, NULL};
  const bool swapped = tensor->order == WHORL_COLUMN_MAJOR && tensor->rank >= 2;
  int64_t inside = 1;
  for (int back = 1; back <= tensor->rank; ++back) {
    const int axis = tensor->rank - (swapped && back <= 2 ? 3 - back : back),
              place = PARTS - tensor->rank + axis;
    const int64_t stride = tensor->order == WHORL_STRIDED ? tensor->strides[axis] : inside;
    view.shape[place] = tensor->shape[axis];
    view.stride[place] = view.shape[place] > 1 ? stride * view.shape[PARTS] : 0;
    inside *= view.shape[place];
  }
  return view;
}

int64_t whorl_view_numbers(const whorl_view *view) {
  int64_t numbers = 1;
  for (int axis = 0; axis < VIEW_AXES; ++axis) {
    numbers *= view->shape[axis];
  }
  return numbers;
}

bool whorl_is_empty(const whorl_tensor *tensor) {
  const whorl_view view = whorl_view_of(tensor);
  return whorl_view_numbers(&view) == 0;
}

bool whorl_view_repeats_to(const whorl_view *view, const whorl_view *whole) {
  for (int axis = 0; axis < PARTS; ++axis) {
    if (view->shape[axis] != whole->shape[axis] && view->shape[axis] != 1) {
      return false;
    }
  }
  return true;
}

static int64_t distance_along(const whorl_view *view, int axis) {
  return view->stride[axis] == 0 ? INT64_MAX : llabs(view->stride[axis]);
}

/* From the smallest stride to the largest, and then those of 0; of equals, the later axis first. */
static void order_axes(const whorl_view *view, int order[VIEW_AXES]) {
  for (int count = 0; count < VIEW_AXES; ++count) {
    const int axis = PARTS - count;
    int place = count;
    for (; place > 0 && distance_along(view, order[place - 1]) > distance_along(view, axis); --place) {
      order[place] = order[place - 1];
    }
    order[place] = axis;
  }
}

static whorl_view without_gaps(const whorl_view *model) {
  whorl_view view = *model;
  int order[VIEW_AXES];
  order_axes(model, order);
  int64_t inside = view.shape[PARTS];
  for (int i = 0; i < VIEW_AXES; ++i) {
    if (order[i] != PARTS) {
      view.stride[order[i]] = view.shape[order[i]] > 1 ? inside : 0;
      inside *= view.shape[order[i]];
    }
  }
  return view;
}

whorl_view whorl_view_like(whorl_engine engine, const whorl_view *model) {
  whorl_view view = without_gaps(model);
  view.data = view.buffer = whorl_allocate_reals(engine, whorl_view_numbers(&view));
  return view;
}

loop_nest whorl_nest_of(const whorl_view *const views[NEST_ARRAYS], int lead, const double *const *weights) {
  loop_nest nest = {.count = whorl_view_numbers(views[lead])};
  int order[VIEW_AXES];
  order_axes(views[lead], order);
  for (int i = 0; i < VIEW_AXES; ++i) {
    nest_loop loop = {.extent = views[lead]->shape[order[i]], .weight = weights ? weights[order[i]] : NULL};
    nest_loop *inner = nest.depth > 0 ? &nest.loop[nest.depth - 1] : NULL;
    bool continues = inner && !inner->weight && !loop.weight;
    for (int array = 0; array < NEST_ARRAYS; ++array) {
      loop.stride[array] = views[array] ? views[array]->stride[order[i]] : 0;
      continues = continues && loop.stride[array] == inner->stride[array] * inner->extent;
    }
    if (continues) {
      inner->extent *= loop.extent;
    } else if (loop.extent > 1 || loop.weight) {
      nest.loop[nest.depth++] = loop;
    }
  }
  for (int level = nest.depth; level < NEST_DEPTH; ++level) {
    nest.loop[level].extent = 1;
  }
  nest.depth = int_max(nest.depth, 1);
  return nest;
}

void whorl_combine(whorl_engine engine, int operation, const whorl_view *a, const whorl_view *b,
                   const whorl_view *out) {
  const loop_nest nest = whorl_nest_of((const whorl_view *[]){a, b, out}, ARRAY_OUT, NULL);
  run_broadcast(engine, &(broadcast_args){nest, operation, a ? a->data : NULL, b->data, out->data});
}

/* The memory that a view spans: `count` numbers, of which `before` precede its first entry. */
typedef struct {
  int64_t before, count;
} span;

static span span_of(const whorl_view *view) {
  span whole = {0, 1};
  for (int axis = 0; axis < VIEW_AXES; ++axis) {
    const int64_t reach = (view->shape[axis] - 1) * view->stride[axis];
    whole.before += reach < 0 ? -reach : 0;
    whole.count += llabs(reach);
  }
  return whole;
}

static bool overlap(whorl_engine engine, const whorl_view *a, const whorl_view *b) {
  const span p = span_of(a), q = span_of(b);
  const int64_t apart =
      ((intptr_t)b->data - (intptr_t)a->data) / (intptr_t)whorl_real_size(engine) + p.before - q.before;
  return apart < p.count && -apart < q.count;
}

static bool same_strides(const whorl_view *a, const whorl_view *b) {
  return memcmp(a->stride, b->stride, sizeof a->stride) == 0;
}

static bool is_remote(whorl_engine engine, const whorl_tensor *tensor) {
  return tensor->location == WHORL_ON_HOST && engine.backend->target == WHORL_TARGET_CUDA;
}

whorl_view whorl_view_result(whorl_engine engine, const whorl_tensor *result) {
  const whorl_view view = whorl_view_of(result);
  return is_remote(engine, result) ? whorl_view_like(engine, &view) : view;
}

void whorl_view_deliver(whorl_context *context, whorl_engine engine, whorl_view view,
                        const whorl_tensor *result) {
  const whorl_view target = whorl_view_of(result);
  const size_t bytes = (size_t)whorl_view_numbers(&view) * whorl_real_size(engine);
  if (view.buffer && same_strides(&view, &target)) {
    whorl_download(engine, target.data, view.data, bytes);
  } else if (view.buffer) {
    const whorl_engine host = {context->host, engine.is_double, NULL};
    const whorl_view landed = whorl_view_like(host, &view);
    whorl_download(engine, landed.data, view.data, bytes);
    if (whorl_ok(context)) {
      whorl_combine(host, OP_REPEAT, NULL, &landed, &target);
    }
    whorl_release(host, landed.buffer);
  }
  whorl_release(engine, view.buffer);
}

/* Moves and converts all that the input spans, so that its strides hold for the copy. */
static whorl_view bring(whorl_engine engine, const whorl_tensor *input, bool as_complex) {
  whorl_view view = whorl_view_of(input);
  const span whole = span_of(&view);
  const char *start = (const char *)view.data - whole.before * (int64_t)whorl_type_size(input->type);
  const whorl_staged staged =
      whorl_stage(engine, &(whorl_array){start, input->type, 1, input->location}, whole.count);
  const int widened = as_complex && !input->is_complex ? 2 : 1;
  view.buffer = staged.upload;
  if (widened == 2 || input->type != (engine.is_double ? WHORL_FLOAT64 : WHORL_FLOAT32)) {
    view.buffer = whorl_allocate_reals(engine, widened * whole.count);
    run_convert_numbers(engine, &(convert_numbers_args){whole.count, staged.view, widened == 2, view.buffer});
    whorl_unstage(engine, staged);
  }
  if (widened == 2) {
    for (int axis = 0; axis < PARTS; ++axis) {
      view.stride[axis] *= 2;
    }
    view.shape[PARTS] = 2;
    view.stride[PARTS] = 1;
  }
  view.data = view.buffer ? whorl_reals_at(engine, view.buffer, widened * whole.before) : view.data;
  return view;
}

whorl_view whorl_view_input(whorl_engine engine, const whorl_tensor *input, bool as_complex,
                            const whorl_view *result, bool in_place) {
  const whorl_view view = bring(engine, input, as_complex);
  if (view.buffer || !overlap(engine, &view, result) ||
      (in_place && view.data == result->data && same_strides(&view, result))) {
    return view;
  }
  const whorl_view copy = whorl_view_like(engine, &view);
  whorl_combine(engine, OP_REPEAT, NULL, &view, &copy);
  return copy;
}
