/* Extracts filaments: chooses the strength, finds psi and traces its zeros. */
#include <whorl/filaments.h>

#include "filaments/ground_state.h"
#include "filaments/relax.h"
#include "filaments/strength.h"
#include "lines/trace.h"

enum { SMOOTHING_PASSES = 6 };

whorl_filament_options whorl_filament_defaults(void) { return (whorl_filament_options){.strength_scale = 1}; }

static bool check_options(const whorl_flow *flow, const whorl_filament_options *options) {
  whorl_context *context = flow->grid->context;
  if ((unsigned)options->method > WHORL_GROUND_STATE) {
    whorl_fail(context, WHORL_INVALID_INPUT, "The method %d is unknown. Use a whorl_filament_method.",
               (int)options->method);
  }
  return whorl_check_discretisation(flow, options->strength, options->strength_scale, options->refinement);
}

static bool reserve(const whorl_discretisation *problem, double mean_flux) {
  const whorl_flow *flow = problem->flow;
  const whorl_lattice finest = whorl_lattice_finer(&flow->grid->lattice, problem->ratio);
  return whorl_require_memory(flow->grid->context, whorl_relax_bytes(flow->engine, &finest, mean_flux),
                              "Finding the filaments");
}

static void extract(const whorl_flow *flow, const whorl_filament_options *options, whorl_filaments *result) {
  whorl_context *context = flow->grid->context;
  const whorl_flux flux = whorl_survey_flux(flow);
  if (!whorl_ok(context)) {
    return;
  }
  const whorl_discretisation problem =
      whorl_discretise(flow, &flux, options->strength, options->strength_scale, options->refinement);
  const double mean_flux = whorl_mean_flux(&flux, problem.ratio) / problem.strength;
  if (!whorl_poll(context, 0) || !reserve(&problem, mean_flux)) {
    return;
  }
  whorl_level finest = whorl_finest_level(&problem);
  const bool relaxes = options->method == WHORL_RELAXED;
  const whorl_relaxed relaxed = relaxes
                                    ? whorl_relax(context, flow->engine, &finest, mean_flux, options->seed)
                                    : whorl_ground_state(&problem, &finest, options->seed, &result->unresolved);
  if (options->psi) {
    whorl_export_field(&problem, &finest, relaxed.psi, options->psi);
  }
  finest.turns = relaxes ? whorl_finest_turns(&problem) : finest.turns;
  whorl_tracing tracing = {flow->grid,  flow->engine,   &finest,          {0},
                           relaxed.psi, flow->velocity, problem.strength, SMOOTHING_PASSES};
  for (int axis = 0; axis < 3; ++axis) {
    result->refinement[flow->grid->spec_axis[axis]] = tracing.ratio[axis] = problem.ratio[axis];
  }
  whorl_trace(&tracing, &result->lines, &result->circulation_error);
  whorl_release(flow->engine, relaxed.psi);
  whorl_level_release(flow->engine, &finest);
  result->strength = problem.strength;
  result->iterations = relaxed.iterations;
  result->converged = relaxed.converged;
}

whorl_status whorl_filaments_extract(const whorl_flow *flow, const whorl_filament_options *options,
                                     whorl_filaments *result) {
  whorl_context *context = flow->grid->context;
  whorl_grid_begin(flow->grid);
  *result = (whorl_filaments){0};
  if (check_options(flow, options) && reserve(&(whorl_discretisation){flow, 0, {1, 1, 1}}, 0)) {
    extract(flow, options, result);
  }
  whorl_poll(context, 1);
  if (whorl_grid_end(flow->grid) != WHORL_OK) {
    whorl_lines_free(&result->lines);
    *result = (whorl_filaments){0};
  }
  return context->status;
}
