/* LOBPCG on A = K + shift M, which is positive. The basis is [X P W]: the modes, their last directions and the
 * preconditioned residuals. Only W's columns of the projected pencil are measured in an iteration; the rest
 * follow from the small matrices, and are measured again once rounding may have moved them. */
#include "solvers/lobpcg.h"

#include <stdlib.h>
#include <string.h>

#include "solvers/dense.h"

enum { PATIENCE = 30, MOST_DEGREE = 500 };
static const double LOOSEST_TOLERANCE = 1e-3;

typedef struct {
  whorl_operator *op;
  whorl_lobpcg_options options;
  int block;
  double shift;
  /* The first pencil.size of `fields` are the basis, and the others are free. */
  void *fields[MOST_BASIS], *products[MOST_BLOCK];
  whorl_pencil pencil;
  double drift; /* the pencil's relative error */
  bool by_stencil;

  double residuals[MOST_BLOCK];
  double measured_at[MOST_BLOCK]; /* the Ritz value that each residual belongs to */
} solver;

/* Spare modes keep a cluster that the wanted ones end in from slowing them. */
static int block_size(int count) { return count == 1 ? 1 : count + int_max(1, count / 4); }

int whorl_lobpcg_fields(int count) { return 4 * block_size(count); }

/* out = (K + shift M) x */
static void multiply(const solver *s, double shift, const void *x, void *out) {
  (s->by_stencil ? whorl_operator_multiply_stencil : whorl_operator_multiply)(s->op, shift, x, out);
}

/* Approximates A^-1 b on the spectrum from the lowest Ritz value up. */
static void chebyshev(const solver *s, const void *b, void *out) {
  whorl_operator *op = s->op;
  const double high = op->highest + s->shift, low = fmin(s->pencil.values[0], high / 4);
  const int pairs = (int)fmin(MOST_DEGREE, ceil(0.7 * sqrt(high / low))) / 2;
  const double centre = (high + low) / 2, radius = (high - low) / 2;
  void *other = whorl_new_field(op), *product = whorl_new_field(op);
  whorl_zero(op->engine, other, whorl_field_bytes(op));
  whorl_operator_mix(op, (mix_terms){.over_mass_y = 1 / centre}, b, b, out);
  double ratio = radius / centre;
  for (int step = 0; step < 2 * pairs; ++step) {
    void *x = step % 2 ? other : out, *previous = step % 2 ? out : other;
    const double next = 1 / (2 * centre / radius - ratio);
    multiply(s, 0, x, product);
    run_chebyshev_step(op->engine,
                       &(chebyshev_step_args){op->lattice, op->mass, ratio * next, 2 * next / radius, s->shift,
                                              x, b, product, previous});
    ratio = next;
  }
  whorl_release(op->engine, other);
  whorl_release(op->engine, product);
}

/* A field from the first node that this rank owns. */
static void *owned(const solver *s, const void *field) {
  return whorl_reals_at(s->op->engine, field, 2 * lattice_start(&s->op->lattice));
}

/* Adds the next `columns` fields to the pencil. */
static void extend(solver *s, int columns) {
  whorl_pencil *pencil = &s->pencil;
  const int first = pencil->size, size = pencil->size += columns;
  block_gram_args args = {.count = lattice_visited(&s->op->lattice),
                          .mass = whorl_reals_at(s->op->engine, s->op->mass, lattice_start(&s->op->lattice)),
                          .size = size,
                          .columns = columns,
                          .m = (double *)pencil->m.at[first],
                          .a = (double *)pencil->a.at[first]};
  for (int i = 0; i < size; ++i) {
    args.basis[i] = owned(s, s->fields[i]);
  }
  for (int j = 0; j < columns; ++j) {
    multiply(s, s->shift, s->fields[first + j], s->products[j]);
    args.products[j] = owned(s, s->products[j]);
  }
  memset(args.m, 0, sizeof pencil->m.at[0] * columns);
  memset(args.a, 0, sizeof pencil->a.at[0] * columns);
  run_block_gram(s->op->engine, &args);
  whorl_add_up(s->op->grid->team, args.m, 2 * MOST_BASIS * columns);
  whorl_add_up(s->op->grid->team, args.a, 2 * MOST_BASIS * columns);
  for (int j = first; j < size; ++j) {
    for (int i = 0; i <= j; ++i) {
      pencil->m.at[i][j] = i < j ? conj(pencil->m.at[j][i]) : creal(pencil->m.at[j][j]);
      pencil->a.at[i][j] = i < j ? conj(pencil->a.at[j][i]) : creal(pencil->a.at[j][j]);
    }
  }
}

/* Moves to the Ritz vectors, and keeps the directions of the modes in `moved`. */
static void rotate(solver *s, const int *moved, int moved_count) {
  whorl_pencil *pencil = &s->pencil;
  const double epsilon = whorl_epsilon(s->op);
  block_combine_args args = {.count = lattice_visited(&s->op->lattice),
                             .size = pencil->size,
                             .weights = (const double *)pencil->combination.at};
  whorl_rayleigh_ritz(s->op->context, pencil, s->block, moved, moved_count, fmin(0.003 / epsilon, 1e10));
  /* On unlike processors, LAPACK might choose other vectors. */
  whorl_take_first(s->op->grid->team, pencil, offsetof(whorl_pencil, scratch));
  args.columns = int_min(pencil->size, 2 * MOST_BLOCK);
  for (int i = 0; i < args.size; ++i) {
    args.basis[i] = owned(s, s->fields[i]);
  }
  for (int j = 0; j < args.columns; ++j) {
    args.out[j] = owned(s, s->fields[j]);
  }
  run_block_combine(s->op->engine, &args);
  s->drift += epsilon * pencil->growth;
}

static void measure_again(solver *s) {
  whorl_pencil *pencil = &s->pencil;
  const int modes = pencil->modes, directions = pencil->size - modes;
  pencil->size = 0;
  extend(s, modes);
  if (directions > 0) {
    extend(s, directions);
  }
  for (int j = 0; j < modes; ++j) {
    pencil->values[j] = creal(pencil->a.at[j][j]) / creal(pencil->m.at[j][j]);
  }
  s->drift = 0;
}

/* A guess gets some smooth noise: else it could be a higher mode, and would pass for the lowest. */
static void start(solver *s, void **guesses) {
  whorl_operator *op = s->op;
  for (int j = 0; j < s->block; ++j) {
    void *guess = j < s->options.count ? guesses[j] : NULL;
    s->fields[j] = whorl_new_field(op);
    whorl_smooth_noise(op, s->options.multigrid, s->options.seed * MOST_BLOCK + j,
                       guess && s->options.multigrid ? 2 : 0, s->fields[j]);
    if (guess) {
      whorl_normalise(op, guess, 1);
      whorl_operator_mix(op, (mix_terms){.of_x = 1, .of_y = fmin(1, 30 * s->options.tolerance)}, guess,
                         s->fields[j], s->fields[j]);
      whorl_release(op->engine, guess);
    }
  }
  for (int j = 0; j < s->block; ++j) {
    s->fields[s->block + j] = whorl_new_field(op);
    s->fields[2 * s->block + j] = whorl_new_field(op);
    s->products[j] = whorl_new_field(op);
    s->residuals[j] = 1;
  }
  extend(s, s->block);
  rotate(s, NULL, 0);
}

/* A Ritz value, which rounding could take below the bound on the spectrum. */
static double value_of(const solver *s, int mode) {
  return fmax(s->pencil.values[mode], s->shift + s->op->lowest);
}

/* Over a deep well the shift dwarfs an eigenvalue, and an error must be judged against the eigenvalue. */
static double magnification(const solver *s, int mode) {
  const double eigenvalue = fmax(fabs(value_of(s, mode) - s->shift), s->shift + s->op->lowest);
  return fmax(1, value_of(s, mode) / (2 * eigenvalue));
}

static double tolerance_of(const solver *s, int mode) {
  const double scale = (s->op->stiffness + fabs(s->shift)) / value_of(s, mode);
  const double rounding = 2 * whorl_epsilon(s->op) * (2 + sqrt(scale));
  const double reachable = fmax(rounding, fmin(LOOSEST_TOLERANCE, rounding * magnification(s, mode)));
  return fmax(s->options.tolerance, s->options.down_to_rounding ? reachable : 0);
}

/* The relative error in the pencil that a mode can bear. */
static double slack(const solver *s, int mode) { return tolerance_of(s, mode) / magnification(s, mode); }

/* A mode rests once it has converged, until its value moves. */
static bool rests(const solver *s, int mode) {
  return s->residuals[mode] <= tolerance_of(s, mode) &&
         fabs(s->pencil.values[mode] - s->measured_at[mode]) <= slack(s, mode) * value_of(s, mode);
}

/* Extends the basis by W = T (A - value M) X for the listed modes. That also gives their residuals, from
 * r^H T r = X^H (A - value M) W. */
static void add_residuals(solver *s, const int *modes, int count) {
  whorl_pencil *pencil = &s->pencil;
  const int first = pencil->size;
  for (int j = 0; j < count; ++j) {
    multiply(s, s->shift - pencil->values[modes[j]], s->fields[modes[j]], s->products[0]);
    if (s->options.multigrid) {
      whorl_multigrid_cycle(s->options.multigrid, s->products[0], s->fields[first + j]);
    } else {
      chebyshev(s, s->products[0], s->fields[first + j]);
    }
  }
  extend(s, count);
  for (int j = 0; j < count; ++j) {
    const int mode = modes[j];
    const double value = s->measured_at[mode] = pencil->values[mode];
    s->residuals[mode] =
        sqrt(cabs(pencil->a.at[first + j][mode] - value * pencil->m.at[first + j][mode]) / value_of(s, mode)) *
        magnification(s, mode);
  }
}

static bool wanted_modes_rest(const solver *s) {
  bool all = s->pencil.modes >= s->options.count;
  for (int mode = 0; mode < s->options.count; ++mode) {
    all = all && rests(s, mode);
  }
  return all;
}

static whorl_convergence iterate(solver *s) {
  const whorl_pencil *pencil = &s->pencil;
  const int count = s->options.count;
  whorl_convergence state = {0};
  double best_residual = INFINITY, best_trace = INFINITY;
  for (int idle = 0; whorl_ok(s->op->context); ++state.iterations) {
    /* CSR's rounded diagonal can hide a low mode of a long or stretched grid. The stencil's differences do not.
     */
    const bool switches = idle >= PATIENCE / 3 && !s->by_stencil;
    s->by_stencil |= switches;
    if (switches || s->drift > fmin(slack(s, 0), slack(s, count - 1)) / 4) {
      measure_again(s);
    }
    if (switches) {
      best_residual = best_trace = INFINITY;
    }
    /* The modes may have mixed since some were last measured, so the verdict needs them all. */
    const bool last = idle >= PATIENCE || state.iterations >= s->options.max_iterations;
    const bool all = last || wanted_modes_rest(s);
    int active[MOST_BLOCK], active_count = 0, wanted_active = 0;
    for (int mode = 0; mode < pencil->modes; ++mode) {
      if (all || !rests(s, mode)) {
        active[active_count++] = mode;
        wanted_active += mode < count;
      }
    }
    add_residuals(s, active, active_count);

    double trace = state.residual = 0;
    for (int mode = 0; mode < count; ++mode) {
      state.residual = s->residuals[mode] <= state.residual ? state.residual : s->residuals[mode];
      trace += value_of(s, mode);
    }
    state.converged = wanted_active == count && wanted_modes_rest(s);
    if (!whorl_poll_residual(s->op, state.residual, s->options.tolerance) || state.converged || last) {
      break;
    }
    const bool advanced =
        state.residual < 0.9 * best_residual || trace < best_trace * (1 - whorl_epsilon(s->op));
    idle = advanced ? 0 : idle + 1;
    best_residual = advanced ? state.residual : best_residual;
    best_trace = advanced ? fmin(trace, best_trace) : best_trace;
    rotate(s, active, active_count);
  }
  return state;
}

/* The Rayleigh quotients come from edge differences, since K x has lost the digits of a low mode. */
static void finish(solver *s, void **modes, whorl_spectrum *spectrum) {
  for (int mode = 0; mode < s->options.count; ++mode) {
    double forms[FORM_TERMS];
    whorl_operator_forms(s->op, s->fields[mode], forms);
    const double value = forms[FORM_K] / forms[FORM_M];
    int place = mode;
    for (; place > 0 && spectrum->eigenvalues[place - 1] > value; --place) {
      spectrum->eigenvalues[place] = spectrum->eigenvalues[place - 1];
      spectrum->residuals[place] = spectrum->residuals[place - 1];
      modes[place] = modes[place - 1];
    }
    spectrum->eigenvalues[place] = value;
    spectrum->residuals[place] = s->residuals[mode];
    modes[place] = s->fields[mode];
    s->fields[mode] = NULL;
  }
}

void whorl_lobpcg(whorl_operator *op, const whorl_lobpcg_options *options, void **modes,
                  whorl_spectrum *spectrum) {
  *spectrum = (whorl_spectrum){0};
  solver *s = whorl_allocate_host(op->context, sizeof *s);
  if (!s) {
    return;
  }
  memset(s, 0, sizeof *s);
  s->op = op;
  s->options = *options;
  s->options.max_iterations = options->max_iterations ? options->max_iterations : DEFAULT_ITERATIONS;
  s->block = (int)fmin(block_size(options->count), (double)op->kept_count);
  s->shift = whorl_least_shift(op);
  s->by_stencil = !op->csr.values;
  start(s, modes);
  spectrum->convergence = iterate(s);
  finish(s, modes, spectrum);
  for (int i = 0; i < MOST_BASIS; ++i) {
    whorl_release(op->engine, s->fields[i]);
  }
  for (int i = 0; i < MOST_BLOCK; ++i) {
    whorl_release(op->engine, s->products[i]);
  }
  free(s);
}
