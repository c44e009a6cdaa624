/* Minimises the Ginzburg-Landau energy by preconditioned non-linear conjugate gradients. Along a line the
 * energy is a quartic, so each step is exact and the energy falls at every one. */
#include <stdlib.h>

#include "sets/ginzburg_landau.h"
#include "solvers/common.h"

enum { MINIMISE_ITERATIONS = 5000, START_STEPS = 12, FIELDS = 4 };

/* Vortices are sparse where the kinetic energy of a unit of mass is under this part of the stiffness. */
static const double SPARSE_ENERGY = 0.5;

typedef struct {
  whorl_operator *op;
  whorl_multigrid *multigrid, *for_soft; /* the second may be NULL */
  double stiffness, tolerance;
  bool down_to_rounding;
  int max_iterations;
  void *psi, *gradient, *smoothed, *direction, *parts[2];
} solver;

/* Inverse iteration leaves the zeros that the field asks for, and few others. */
static void start_cold(solver *s, uint32_t seed) {
  whorl_smooth_noise(s->op, s->for_soft, seed, START_STEPS, s->psi);
  run_saturate(s->op->engine, &(saturate_args){s->op->lattice, 1e-4 / s->op->total_mass, s->psi});
}

/* The Hessian is about K + 2 stiffness M for the modulus, and K for the phase and within the cores. Among dense
 * vortices one cycle between the two serves both. Among sparse ones its iterations would grow with the grid, so
 * each part has its own. */
static void choose_preconditioner(solver *s) {
  whorl_operator *op = s->op;
  const double least = whorl_least_shift(op);
  double forms[FORM_TERMS];
  whorl_operator_forms(op, s->psi, forms);
  const bool sparse = forms[FORM_K] / forms[FORM_M] + least < SPARSE_ENERGY * s->stiffness;
  if (sparse) {
    whorl_require_memory(op->context, (FIELDS + 1 + MULTIGRID_FIELDS) * (double)whorl_field_bytes(op),
                         "The solver");
    s->parts[0] = whorl_new_field(op);
    s->parts[1] = whorl_new_field(op);
  } else {
    whorl_multigrid_destroy(s->for_soft);
    s->for_soft = NULL;
  }
  s->multigrid = whorl_multigrid_create(op, least + (sparse ? 2 : 0.5) * s->stiffness);
}

static void precondition(const solver *s) {
  const whorl_operator *op = s->op;
  if (!s->for_soft) {
    whorl_multigrid_cycle(s->multigrid, s->gradient, s->smoothed);
    return;
  }
  run_split_modes(op->engine, &(split_modes_args){op->lattice, s->psi, s->gradient, s->smoothed, s->parts[0]});
  whorl_multigrid_cycle(s->multigrid, s->smoothed, s->parts[1]);
  whorl_multigrid_cycle(s->for_soft, s->parts[0], s->smoothed);
  run_join_modes(op->engine, &(join_modes_args){op->lattice, s->psi, s->smoothed, s->parts[1], s->smoothed});
}

/* Sets the gradient and its sums, and returns the energy. */
static double evaluate(solver *s, double sums[GRADIENT_TERMS]) {
  whorl_operator *op = s->op;
  double forms[FORM_TERMS];
  whorl_operator_forms(op, s->psi, forms);
  whorl_operator_multiply(op, 0, s->psi, s->gradient);
  run_complete_gradient(op->engine,
                        &(complete_gradient_args){op->lattice, op->mass, s->stiffness, s->psi, s->smoothed,
                                                  s->direction, s->gradient},
                        sums);
  return forms[FORM_K] + sums[GRADIENT_QUARTIC];
}

/* A minimum of c[0] x + c[1] x^2 + c[2] x^3 + c[3] x^4, for c[0] < 0 < c[3]: the first that doubling brackets.
 */
static double first_minimum(const double c[4]) {
  double low = 0, high = 1e-6;
  for (int halvings = 0; halvings < 40 && is_finite(high);) {
    const double x = halvings ? (low + high) / 2 : high;
    if (c[0] + x * (2 * c[1] + x * (3 * c[2] + x * 4 * c[3])) < 0) {
      low = x;
      high *= halvings ? 1 : 2;
      halvings += halvings > 0;
    } else {
      high = x;
      ++halvings;
    }
  }
  return low;
}

static double line_search(const solver *s, double slope) {
  double forms[FORM_TERMS], quartic[3];
  whorl_operator_forms(s->op, s->direction, forms);
  run_expand_quartic(s->op->engine, &(expand_quartic_args){s->op->lattice, s->op->mass, s->psi, s->direction},
                     quartic);
  return first_minimum((double[]){2 * slope, forms[FORM_K] + s->stiffness * quartic[0],
                                  s->stiffness * quartic[1], s->stiffness * quartic[2]});
}

/* Polak and Ribiere's directions, restarted whenever one does not descend. */
static whorl_convergence descend(solver *s, double *energies) {
  whorl_operator *op = s->op;
  /* The energy may be 0. Then it is judged against a thousandth of that of the lowest excitation. */
  const double least_scale = 1e-3 * s->op->total_mass * fmin(s->stiffness, whorl_spectral_margin(op));
  whorl_convergence state = {0};
  whorl_zero(op->engine, s->smoothed, whorl_field_bytes(op));
  whorl_zero(op->engine, s->direction, whorl_field_bytes(op));
  double sums[GRADIENT_TERMS];
  energies[0] = evaluate(s, sums);
  for (double previous = 0;; ++state.iterations) {
    const double energy = energies[state.iterations];
    precondition(s);
    const double square = fabs(whorl_dot(op, s->smoothed, s->gradient).re);
    state.residual = sqrt(square / (fabs(energy) + least_scale));
    state.converged = state.residual <= s->tolerance;
    if (!whorl_poll_residual(op, state.residual, s->tolerance) || state.converged ||
        state.iterations == s->max_iterations) {
      return state;
    }
    double memory = previous > 0 ? fmax(0, (square - sums[GRADIENT_SMOOTHED]) / previous) : 0;
    memory = memory * sums[GRADIENT_DIRECTION] < square / 2 ? memory : 0;
    whorl_operator_mix(op, (mix_terms){.of_x = -1, .of_y = memory}, s->smoothed, s->direction, s->direction);
    const double step = line_search(s, memory * sums[GRADIENT_DIRECTION] - square);
    whorl_operator_mix(op, (mix_terms){.of_x = 1, .of_y = step}, s->psi, s->direction, s->psi);
    energies[state.iterations + 1] = evaluate(s, sums);
    previous = square;
    if (!(energies[state.iterations + 1] < energy)) { /* rounding hides any further gain */
      state.converged = s->down_to_rounding;
      return state;
    }
  }
}

whorl_status whorl_operator_minimise(whorl_operator *op, const whorl_minimise_options *options,
                                     whorl_field_buffer psi, whorl_minimum *minimum) {
  whorl_context *context = op->context;
  whorl_grid_begin(op->grid);
  *minimum = (whorl_minimum){0};
  const double *spacing = op->grid->mean_spacing,
               cell = op->lattice.total > 1 ? fmax(spacing[0], fmax(spacing[1], spacing[2])) : 1;
  const double length = options->coherence_length == 0 ? 2 * cell : options->coherence_length;
  solver s = {.op = op,
              .stiffness = 1 / (length * length * op->eigenvalue_unit),
              .tolerance = options->tolerance > 0 ? options->tolerance : 1e-4,
              .down_to_rounding = options->tolerance == 0,
              .max_iterations = options->max_iterations ? options->max_iterations : MINIMISE_ITERATIONS};
  if (!(length >= 1e-3 * cell && length <= 1e9 * cell)) {
    whorl_fail(context, WHORL_INVALID_INPUT,
               "The coherence length is %g, and a cell is %g wide. Give a positive length of about a cell or "
               "more, or 0 for two cells.",
               length, cell);
  }
  if (!whorl_check_buffer(context, psi) ||
      !whorl_solver_begin(op, options->tolerance, options->max_iterations, FIELDS)) {
    return whorl_grid_end(op->grid);
  }
  s.psi = whorl_new_field(op);
  s.for_soft = whorl_multigrid_create(op, whorl_least_shift(op));
  if (options->warm_start) {
    whorl_import_guess(op, psi, 1, s.psi);
  } else {
    start_cold(&s, options->seed);
  }
  choose_preconditioner(&s);
  s.gradient = whorl_new_field(op);
  s.smoothed = whorl_new_field(op);
  s.direction = whorl_new_field(op);
  double *energies = whorl_allocate_host(context, sizeof *energies * ((size_t)s.max_iterations + 1));
  const whorl_convergence state = energies ? descend(&s, energies) : (whorl_convergence){0};
  whorl_multigrid_destroy(s.multigrid);
  whorl_multigrid_destroy(s.for_soft);
  whorl_release(op->engine, s.parts[0]);
  whorl_release(op->engine, s.parts[1]);
  whorl_release(op->engine, s.gradient);
  whorl_release(op->engine, s.smoothed);
  whorl_release(op->engine, s.direction);
  whorl_field_export(op->grid, op->engine, s.psi, 1, psi);
  whorl_release(op->engine, s.psi);
  if (whorl_grid_end(op->grid) == WHORL_OK && energies) {
    for (int i = 0; i <= state.iterations; ++i) {
      energies[i] *= whorl_weight_unit(op);
    }
    *minimum = (whorl_minimum){length, energies, state};
  } else {
    free(energies);
  }
  return context->status;
}
