#include "arrays/views.h"

#include "sets/broadcast.h"

_Static_assert((int)WHORL_REPEAT == (int)OP_REPEAT, "the kernels number the operations as the interface does");

static bool check_shapes(whorl_context *context, const whorl_tensor *a, const whorl_tensor *b,
                         const whorl_tensor *result) {
  const whorl_view out = whorl_view_of(result), x = whorl_view_of(a), y = whorl_view_of(b);
  const bool a_fits = whorl_view_repeats_to(&x, &out);
  if (!a_fits || !whorl_view_repeats_to(&y, &out)) {
    const whorl_tensor *misfit = a_fits ? b : a;
    whorl_fail(context, WHORL_INVALID_INPUT,
               "An input of shape %s cannot be repeated to the result's shape %s. Counting from the last axis, "
               "give it the same extents, or 1.",
               whorl_describe_shape(misfit->rank, misfit->shape).text,
               whorl_describe_shape(result->rank, result->shape).text);
  }
  return whorl_ok(context);
}

/* Sums and copies treat a complex number as two reals, and so do products and quotients with a real one. */
static int kernel_operation(whorl_operation operation, bool b_is_complex) {
  if (!b_is_complex) {
    return (int)operation;
  }
  return operation == WHORL_MULTIPLY ? OP_COMPLEX_MULTIPLY
         : operation == WHORL_DIVIDE ? OP_COMPLEX_DIVIDE
         : operation == WHORL_POWER  ? OP_COMPLEX_POWER
                                     : (int)operation;
}

whorl_status whorl_broadcast(whorl_context *context, whorl_operation operation, const whorl_tensor *a,
                             const whorl_tensor *b, const whorl_tensor *result) {
  whorl_begin(context);
  if ((unsigned)operation > WHORL_REPEAT) {
    return whorl_fail(context, WHORL_INVALID_INPUT, "The operation %d is unknown. Use a whorl_operation.",
                      (int)operation);
  }
  const bool repeats = operation == WHORL_REPEAT;
  a = repeats ? b : a;
  if (!whorl_check_tensor(context, b, "second") || !whorl_check_tensor(context, a, "first") ||
      !whorl_check_tensor(context, result, "result") ||
      !whorl_check_result(context, result, a->is_complex || b->is_complex || result->is_complex) ||
      !check_shapes(context, a, b, result)) {
    return whorl_end(context);
  }
  if (result->is_complex && (operation == WHORL_MINIMUM || operation == WHORL_MAXIMUM)) {
    return whorl_fail(context, WHORL_INVALID_INPUT,
                      "Complex numbers have no minimum or maximum. Use real arrays.");
  }
  if (whorl_is_empty(result)) {
    return whorl_end(context);
  }
  const whorl_engine engine = whorl_engine_for(context, result, a, b);
  const bool scales = operation == WHORL_MULTIPLY || operation == WHORL_DIVIDE;
  const whorl_view out = whorl_view_result(engine, result);
  const whorl_view x = repeats ? (whorl_view){0} : whorl_view_input(engine, a, result->is_complex, &out, true);
  const whorl_view y = whorl_view_input(engine, b, result->is_complex && !scales, &out, true);
  whorl_combine(engine, kernel_operation(operation, y.shape[PARTS] == 2), repeats ? NULL : &x, &y, &out);
  whorl_release(engine, x.buffer);
  whorl_release(engine, y.buffer);
  whorl_view_deliver(context, engine, out, result);
  return whorl_end(context);
}
