#include "solvers/common.h"

bool whorl_solver_begin(whorl_operator *op, double tolerance, int max_iterations, int fields) {
  if (!(tolerance >= 0 && tolerance < 1)) {
    whorl_fail(op->context, WHORL_INVALID_INPUT,
               "The tolerance is %g. Give a fraction below 1, or 0 for automatic.", tolerance);
  } else if (max_iterations < 0) {
    whorl_fail(op->context, WHORL_INVALID_INPUT,
               "The iteration limit is %d. Give a positive number, or 0 for automatic.", max_iterations);
  }
  return whorl_require_memory(op->context, (fields + MULTIGRID_FIELDS) * (double)whorl_field_bytes(op),
                              "The solver") &&
         whorl_operator_prepare(op);
}

void *whorl_new_field(const whorl_operator *op) { return whorl_allocate(op->engine, whorl_field_bytes(op)); }

whorl_dots whorl_dot(const whorl_operator *op, const void *x, const void *y) {
  double sums[DOT_TERMS];
  run_dot_fields(op->engine, &(dot_fields_args){op->lattice, op->mass, x, y}, sums);
  return (whorl_dots){sums[DOT_RE], sums[DOT_IM], sums[DOT_X_MASS], sums[DOT_Y_OVER_MASS]};
}

double whorl_normalise(const whorl_operator *op, void *x, double norm) {
  const double had = sqrt(whorl_dot(op, x, x).x_mass);
  if (had > 0) {
    run_scale_reals(op->engine, &(scale_reals_args){2 * op->lattice.count, x, norm / had, x});
  }
  return had;
}

void whorl_smooth_noise(const whorl_operator *op, whorl_multigrid *multigrid, uint32_t seed, int steps,
                        void *out) {
  run_white_noise(op->engine, &(white_noise_args){op->lattice, op->mass, seed, out});
  whorl_normalise(op, out, 1);
  void *weighted = steps > 0 ? whorl_new_field(op) : NULL;
  for (int step = 0; step < steps; ++step) {
    whorl_operator_mix(op, (mix_terms){.of_mass_x = 1}, out, out, weighted);
    whorl_multigrid_cycle(multigrid, weighted, out);
    whorl_normalise(op, out, 1);
  }
  whorl_release(op->engine, weighted);
}

void whorl_import_guess(const whorl_operator *op, whorl_field_buffer buffer, double scale, void *nodes) {
  const whorl_field guess = {
      .values = {buffer.data, op->engine.is_double ? WHORL_FLOAT64 : WHORL_FLOAT32, 2, buffer.location}};
  whorl_operator_import(op, &guess, scale, nodes);
}

bool whorl_poll_residual(const whorl_operator *op, double residual, double tolerance) {
  if (!is_finite(residual)) {
    whorl_fail(
        op->context, WHORL_INVALID_INPUT,
        "The solver overflowed. Check the strength, the potential and the units, or use double precision.");
  }
  return whorl_poll(op->context, fmin(1, fmax(0, log(residual) / log(tolerance))));
}
