#include "solvers/lobpcg.h"

static bool check_options(const whorl_operator *op, const whorl_eigen_options *options,
                          const whorl_field_buffer *modes) {
  whorl_context *context = op->context;
  if (options->count < 1 || options->count > WHORL_MAX_MODES) {
    whorl_fail(context, WHORL_INVALID_INPUT, "The number of modes is %d. Ask for 1 to %d.", options->count,
               WHORL_MAX_MODES);
  } else if (op->filled && options->count > op->kept_count) {
    whorl_fail(context, WHORL_INVALID_INPUT,
               "There are more modes (%d) than nodes that are valid and free (%lld). Ask for fewer modes, or "
               "use a finer grid.",
               options->count, (long long)op->kept_count);
  } else if ((unsigned)options->preconditioner > WHORL_CHEBYSHEV) {
    whorl_fail(context, WHORL_INVALID_INPUT, "The preconditioner %d is unknown. Use a whorl_preconditioner.",
               (int)options->preconditioner);
  } else if (options->warm_start && !modes) {
    whorl_fail(context, WHORL_INVALID_INPUT, "A warm start reads the modes' buffers. Supply them.");
  }
  for (int mode = 0; modes && whorl_ok(context) && mode < options->count; ++mode) {
    whorl_check_buffer(context, modes[mode]);
  }
  return whorl_ok(context);
}

whorl_status whorl_operator_eigenmodes(whorl_operator *op, const whorl_eigen_options *options,
                                       const whorl_field_buffer *modes, whorl_spectrum *spectrum) {
  whorl_grid_begin(op->grid);
  *spectrum = (whorl_spectrum){0};
  if (!check_options(op, options, modes) || !whorl_solver_begin(op, options->tolerance, options->max_iterations,
                                                                whorl_lobpcg_fields(options->count))) {
    return whorl_grid_end(op->grid);
  }
  const double norm = sqrt(op->mass_unit);
  void *found[WHORL_MAX_MODES] = {NULL};
  for (int mode = 0; mode < options->count && options->warm_start; ++mode) {
    found[mode] = whorl_new_field(op);
    whorl_import_guess(op, modes[mode], norm, found[mode]);
  }
  const bool automatic = options->tolerance == 0;
  const whorl_lobpcg_options settings = {.count = options->count,
                                         .tolerance = automatic ? whorl_mode_tolerance(op) : options->tolerance,
                                         .down_to_rounding = automatic,
                                         .max_iterations = options->max_iterations,
                                         .seed = options->seed,
                                         .multigrid = options->preconditioner == WHORL_MULTIGRID
                                                          ? whorl_multigrid_create(op, whorl_least_shift(op))
                                                          : NULL};
  whorl_lobpcg(op, &settings, found, spectrum);
  whorl_multigrid_destroy(settings.multigrid);
  for (int mode = 0; mode < options->count; ++mode) {
    spectrum->eigenvalues[mode] *= op->eigenvalue_unit;
    if (modes) {
      whorl_field_export(op->grid, op->engine, found[mode], 1 / norm, modes[mode]);
    }
    whorl_release(op->engine, found[mode]);
  }
  if (whorl_grid_end(op->grid) != WHORL_OK) {
    *spectrum = (whorl_spectrum){0};
  }
  return op->context->status;
}
