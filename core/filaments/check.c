/* Refuses settings and grids that no strength can be chosen for. */
#include "filaments/strength.h"

bool whorl_check_discretisation(const whorl_flow *flow, double strength, double scale, int refinement) {
  whorl_context *context = flow->grid->context;
  if (!(strength >= 0) || !is_finite(strength)) {
    whorl_fail(context, WHORL_INVALID_INPUT,
               "The strength is %g. Give a positive, finite circulation, or 0 for automatic.", strength);
  } else if (!(scale > 0) || !is_finite(scale * (1 + strength))) {
    whorl_fail(context, WHORL_INVALID_INPUT, "The strength scale is %g. Give a positive, finite factor.",
               scale);
  } else if (refinement < 0) {
    whorl_fail(context, WHORL_INVALID_INPUT,
               "The refinement is %d. Give a positive number, or 0 for automatic.", refinement);
  } else if (flow->grid->lattice.n[1] == 1) {
    whorl_fail(context, WHORL_INVALID_INPUT,
               "The grid is a single line or point, which encloses no circulation. Supply one with at least 2 "
               "nodes along two axes.");
  }
  return whorl_ok(context);
}
