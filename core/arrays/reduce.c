#include "arrays/reduce.h"

#include "sets/broadcast.h"

_Static_assert((int)WHORL_REDUCE_VARIANCE == (int)REDUCE_VARIANCE,
               "the kernels number the reductions as the interface does");

bool whorl_check_reduction(whorl_context *context, whorl_reduction reduction, const whorl_tensor *a,
                           const whorl_tensor *result) {
  if ((unsigned)reduction > WHORL_REDUCE_VARIANCE) {
    whorl_fail(context, WHORL_INVALID_INPUT, "The reduction %d is unknown. Use a whorl_reduction.",
               (int)reduction);
  }
  if (!whorl_check_tensor(context, a, "input") ||
      !whorl_check_result(context, result, a->is_complex && FORM_OF((int)reduction) != FORM_SQUARE)) {
    return false;
  }
  const whorl_view in = whorl_view_of(a), out = whorl_view_of(result);
  if (a->is_complex && FORM_OF((int)reduction) == FORM_EXTREME) {
    whorl_fail(context, WHORL_INVALID_INPUT, "Complex numbers have no minimum or maximum. Use a real array.");
  } else if (!whorl_view_repeats_to(&out, &in) ||
             (whorl_view_numbers(&in) == 0 && whorl_view_numbers(&out) > 0)) {
    whorl_fail(context, WHORL_INVALID_INPUT,
               "An array of shape %s cannot be reduced to the shape %s. Counting from the last axis, give the "
               "result the same extents, or 1 on the axes to reduce, which must not be empty.",
               whorl_describe_shape(a->rank, a->shape).text,
               whorl_describe_shape(result->rank, result->shape).text);
  }
  return whorl_ok(context);
}

static bool check_weights(whorl_context *context, const whorl_weights *weights, const whorl_tensor *a,
                          const whorl_tensor *result) {
  const whorl_view in = whorl_view_of(a), out = whorl_view_of(result);
  for (int axis = 0; axis < WHORL_MAX_RANK; ++axis) {
    const double *along = weights->along[axis];
    bool sound = !along || (axis < a->rank && out.shape[PARTS - a->rank + axis] == 1);
    for (int64_t i = 0; along && sound && i < a->shape[axis]; ++i) {
      sound = along[i] >= 0 && is_finite(along[i]);
    }
    if (!sound) {
      whorl_fail(
          context, WHORL_INVALID_INPUT,
          "The weights of axis %d are unusable. Give weights only for reduced axes, finite and not negative.",
          axis);
    }
  }
  const whorl_tensor *each = &weights->each;
  if (each->data && whorl_check_tensor(context, each, "weight") &&
      (each->is_complex || !whorl_view_repeats_to((whorl_view[]){whorl_view_of(each)}, &in))) {
    whorl_fail(context, WHORL_INVALID_INPUT,
               "The weights, of shape %s, do not suit the array of shape %s. Make them real, with the same "
               "extents or 1.",
               whorl_describe_shape(each->rank, each->shape).text,
               whorl_describe_shape(a->rank, a->shape).text);
  }
  return whorl_ok(context);
}

/* On the engine. `each` also gives the strides of the states. */
typedef struct {
  whorl_view each;
  const uint8_t *states;
  const double *along[VIEW_AXES];
  whorl_slab slab;
} staged_weights;

/* A variance takes two passes, since a sum of squares about 0 loses a small spread round a large mean. For
 * floats the GPU merges the variances of small parts instead: their means, in double, have digits to spare. */
static void reduce_views(whorl_engine engine, int reduction, const whorl_view *a, const staged_weights *w,
                         const whorl_view *out) {
  whorl_view kept = *a, reduced = *a;
  for (int axis = 0; axis < VIEW_AXES; ++axis) {
    (out->shape[axis] == 1 ? &kept : &reduced)->shape[axis] = 1;
  }
  reduce_args args = {.kept = whorl_nest_of((const whorl_view *[]){&kept, &w->each, out}, ARRAY_A, NULL),
                      .reduced =
                          whorl_nest_of((const whorl_view *[]){&reduced, &w->each, NULL}, ARRAY_A, w->along),
                      .a = a->data,
                      .weights = w->each.data,
                      .states = w->states,
                      .reduction = reduction,
                      .out = out->data};
  if (w->slab.team) {
    whorl_reduce_together(engine, &w->slab, args, out);
    return;
  }
  if (reduction == REDUCE_VARIANCE && (engine.is_double || engine.backend->target != WHORL_TARGET_CUDA)) {
    args.means = whorl_allocate(engine, (size_t)args.kept.count * sizeof *args.means);
    args.reduction = REDUCE_MEAN;
    run_reduce(engine, &args);
  }
  args.reduction = reduction;
  run_reduce(engine, &args);
  whorl_release(engine, args.means);
}

/* The mean square of a complex number is the sum of those of its parts. */
static void reduce_squares(whorl_engine engine, int reduction, const whorl_view *a, const staged_weights *w,
                           const whorl_view *out) {
  whorl_view parts = *out;
  parts.shape[PARTS] = 2;
  parts.stride[PARTS] = 1;
  parts = whorl_view_like(engine, &parts);
  reduce_views(engine, reduction, a, w, &parts);
  whorl_view imaginary = parts;
  imaginary.data = whorl_reals_at(engine, parts.data, 1);
  whorl_combine(engine, reduction == REDUCE_RMS ? OP_HYPOT : OP_ADD, &parts, &imaginary, out);
  whorl_release(engine, parts.buffer);
}

void whorl_run_reduction(whorl_context *context, whorl_reduction reduction, const whorl_tensor *a,
                         const whorl_weights *weights, const uint8_t *states, whorl_slab slab,
                         const whorl_tensor *result) {
  if (!whorl_ok(context) || whorl_is_empty(result)) {
    return;
  }
  const whorl_engine engine =
      whorl_engine_for(context, result, a, weights->each.data || states ? &weights->each : NULL);
  const whorl_view out = whorl_view_result(engine, result),
                   in = whorl_is_empty(a) ? whorl_view_of(a) : whorl_view_input(engine, a, false, &out, false);
  staged_weights w = {.states = states, .slab = slab};
  if ((weights->each.data || states) && !whorl_is_empty(a)) {
    w.each =
        states ? whorl_view_of(&weights->each) : whorl_view_input(engine, &weights->each, false, &out, false);
  }
  whorl_staged tables[WHORL_MAX_RANK];
  for (int axis = 0; axis < a->rank; ++axis) {
    tables[axis] = whorl_stage(engine, &(whorl_array){weights->along[axis], WHORL_FLOAT64, 1, WHORL_ON_HOST},
                               a->shape[axis]);
    w.along[PARTS - a->rank + axis] = tables[axis].view.data;
  }
  (a->is_complex == result->is_complex ? reduce_views : reduce_squares)(engine, (int)reduction, &in, &w, &out);
  for (int axis = 0; axis < a->rank; ++axis) {
    whorl_unstage(engine, tables[axis]);
  }
  whorl_release(engine, in.buffer);
  whorl_release(engine, w.each.buffer);
  whorl_view_deliver(context, engine, out, result);
}

whorl_status whorl_reduce(whorl_context *context, whorl_reduction reduction, const whorl_tensor *a,
                          const whorl_weights *weights, const whorl_tensor *result) {
  whorl_begin(context);
  static const whorl_weights none;
  weights = weights ? weights : &none;
  if (whorl_check_reduction(context, reduction, a, result) && check_weights(context, weights, a, result)) {
    whorl_run_reduction(context, reduction, a, weights, NULL, (whorl_slab){0}, result);
  }
  return whorl_end(context);
}
