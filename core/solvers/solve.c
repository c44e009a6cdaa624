/* Linear solves, by conjugate gradients with a multigrid cycle. */
#include "solvers/lobpcg.h"

enum { MOST_RESTARTS = 3 };

static void refuse_indefinite(const whorl_operator *op, double lowest, double shift, bool singular) {
  const double unit = op->eigenvalue_unit;
  whorl_fail(op->context, WHORL_INVALID_INPUT,
             "L + Shift is %s, and a solve needs it positive definite: the lowest eigenvalue of L is %s%.6g "
             "and the shift is %.6g. Raise the shift%s.",
             singular ? "singular" : "indefinite", singular ? "" : "at most ", lowest * unit, shift * unit,
             op->boundary == WHORL_NATURAL ? ", or choose the zero boundary" : "");
}

/* Conjugate gradients would notice a bad mode only if the field happened to hold some of it. */
static void require_definite(whorl_operator *op, whorl_multigrid *multigrid, double shift) {
  const double least = (op->engine.is_double ? 1e-11 : 1e-5) * (whorl_spectral_margin(op) + fabs(shift));
  whorl_lobpcg_options options = {.count = 1, .down_to_rounding = true, .multigrid = multigrid};
  void *mode = NULL;
  bool sure = op->lowest + shift > least;
  for (int stage = 0; stage < 2 && !sure && whorl_ok(op->context); ++stage) {
    options.tolerance = stage == 0 ? 1e-2 : whorl_mode_tolerance(op);
    whorl_spectrum spectrum;
    whorl_lobpcg(op, &options, &mode, &spectrum);
    const double lowest = spectrum.eigenvalues[0];
    sure = lowest + shift > 30 * options.tolerance * (lowest + whorl_least_shift(op));
    if (lowest + shift <= least && (stage == 1 || lowest + shift < -least)) {
      refuse_indefinite(op, fabs(lowest) <= least ? 0 : lowest, shift, lowest + shift >= -least);
    }
  }
  whorl_release(op->engine, mode);
}

typedef struct {
  whorl_operator *op;
  whorl_multigrid *multigrid;
  double shift, tolerance;
  int max_iterations;
  void *b, *x, *r, *p, *q; /* b = M field has M^-1-norm 1 */
  whorl_convergence state;
} solver;

/* Sets r = b - A x, and returns the size of its rounding error. */
static double measure_residual(solver *s) {
  whorl_operator_multiply(s->op, s->shift, s->x, s->r);
  whorl_operator_mix(s->op, (mix_terms){.of_x = 1, .of_y = -1}, s->b, s->r, s->r);
  const whorl_dots dots = whorl_dot(s->op, s->x, s->r);
  s->state.residual = sqrt(dots.y_over_mass);
  return 4 * whorl_epsilon(s->op) * (s->op->highest + fabs(s->shift)) * sqrt(dots.x_mass);
}

/* Runs until the recurrence's own residual is well below the tolerance. */
static void descend(solver *s) {
  whorl_operator *op = s->op;
  const double goal = fmax(s->tolerance, whorl_epsilon(op)) / 2;
  for (double previous = INFINITY; s->state.iterations < s->max_iterations; ++s->state.iterations) {
    whorl_multigrid_cycle(s->multigrid, s->r, s->q);
    const whorl_dots dots = whorl_dot(op, s->q, s->r);
    if (!whorl_poll_residual(op, sqrt(dots.y_over_mass), goal) || dots.y_over_mass <= goal * goal) {
      break;
    }
    whorl_operator_mix(op, (mix_terms){.of_x = 1, .of_y = dots.re / previous}, s->q,
                       previous < INFINITY ? s->p : s->q, s->p);
    previous = dots.re;
    whorl_operator_multiply(op, s->shift, s->p, s->q);
    const whorl_dots along = whorl_dot(op, s->p, s->q);
    if (along.re <= 0) {
      refuse_indefinite(op, along.re / along.x_mass - s->shift, s->shift, false);
    }
    whorl_operator_mix(op, (mix_terms){.of_x = 1, .of_y = dots.re / along.re}, s->x, s->p, s->x);
    whorl_operator_mix(op, (mix_terms){.of_x = 1, .of_y = -dots.re / along.re}, s->r, s->q, s->r);
  }
}

static void solve(solver *s, const whorl_solve_options *options, const whorl_field *field,
                  whorl_field_buffer result) {
  whorl_operator *op = s->op;
  whorl_operator_import(op, field, 1, s->b);
  const double scale = whorl_normalise(op, s->b, 1) / op->eigenvalue_unit;
  whorl_operator_mix(op, (mix_terms){.of_mass_x = 1}, s->b, s->b, s->b);
  if (options->warm_start && scale > 0) {
    whorl_import_guess(op, result, 1 / scale, s->x);
  } else {
    whorl_zero(op->engine, s->x, whorl_field_bytes(op));
  }
  measure_residual(s);
  for (int round = 0; round < MOST_RESTARTS && !s->state.converged; ++round) {
    descend(s);
    const double rounding = measure_residual(s);
    s->state.converged =
        s->state.residual <=
        fmax(s->tolerance, options->tolerance == 0 && s->state.iterations < s->max_iterations ? rounding : 0);
  }
  whorl_field_export(op->grid, op->engine, s->x, scale, result);
}

whorl_status whorl_operator_solve(whorl_operator *op, const whorl_solve_options *options,
                                  const whorl_field *field, whorl_field_buffer result,
                                  whorl_convergence *convergence) {
  whorl_context *context = op->context;
  whorl_grid_begin(op->grid);
  *convergence = (whorl_convergence){0};
  solver s = {.op = op,
              .shift = options->shift / op->eigenvalue_unit,
              .tolerance = options->tolerance > 0 ? options->tolerance
                           : op->engine.is_double ? 1e-12
                                                  : 1e-6,
              .max_iterations = options->max_iterations ? options->max_iterations : DEFAULT_ITERATIONS};
  if (!(fabs(s.shift) <= 1e18)) {
    whorl_fail(context, WHORL_INVALID_INPUT, "The shift is %g. Make it finite, and under 1e18 / spacing^2.",
               options->shift);
  }
  if (!whorl_check_field(context, field) || !whorl_check_buffer(context, result) ||
      !whorl_solver_begin(op, options->tolerance, options->max_iterations, 5)) {
    return whorl_grid_end(op->grid);
  }
  s.multigrid = whorl_multigrid_create(op, fmax(s.shift, whorl_least_shift(op)));
  if (!options->assume_definite) {
    require_definite(op, s.multigrid, s.shift);
  }
  void **fields[] = {&s.b, &s.x, &s.r, &s.p, &s.q};
  for (int i = 0; i < 5; ++i) {
    *fields[i] = whorl_new_field(op);
  }
  solve(&s, options, field, result);
  for (int i = 0; i < 5; ++i) {
    whorl_release(op->engine, *fields[i]);
  }
  whorl_multigrid_destroy(s.multigrid);
  if (whorl_grid_end(op->grid) == WHORL_OK) {
    *convergence = s.state;
  }
  return context->status;
}
