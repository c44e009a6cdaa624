/* A residual bounds the eigenvector's error in the mean, not in the tails where the zeros lie. So the
 * eigenvector is found twice, from independent starts, and is trusted where the two agree. */
#include "filaments/ground_state.h"

#include "sets/trust.h"
#include "solvers/lobpcg.h"

/* A difference of this much moves a zero by about a tenth of a cell. */
static const double AGREEMENT = 0.1;

/* The weights are those of a uniform grid of the mean spacing, so any grid will do. */
static void make_operator(const whorl_discretisation *problem, const whorl_level *finest, whorl_grid **grid,
                          whorl_operator **op) {
  const whorl_flow *flow = problem->flow;
  const double *spacing = flow->grid->mean_spacing;
  whorl_grid_spec spec = {0};
  for (int axis = 0; axis < 3; ++axis) {
    spec.points[axis] = finest->lattice.n[axis];
    spec.wrap[axis] = finest->lattice.wraps[axis] ? WHORL_PERIODIC : WHORL_OPEN;
    spec.spacing[axis] = spacing[axis] / (problem->ratio[axis] * spacing[0]);
  }
  const whorl_precision precision = flow->engine.is_double ? WHORL_DOUBLE : WHORL_SINGLE;
  if (!whorl_ok(flow->grid->context) || whorl_grid_create(flow->grid->context, &spec, grid) != WHORL_OK) {
    return;
  }
  (*grid)->team = flow->grid->team; /* it has no array of the caller's */
  (*grid)->lattice = finest->lattice;
  if (whorl_operator_create(*grid, precision, WHORL_STENCIL, op) == WHORL_OK) {
    whorl_operator_weigh(*op, finest->valid, &(whorl_operator_terms){.boundary = WHORL_NATURAL});
    whorl_copy(flow->engine, (*op)->angles, finest->turns, 3 * whorl_field_bytes(*op) / 2);
    (*op)->filled = true;
  }
}

static whorl_relaxed solve_twice(whorl_operator *op, whorl_level *finest, uint32_t seed, double *unresolved) {
  whorl_lobpcg_options options = {.count = 1,
                                  .tolerance = op->engine.is_double ? 1e-12 : 1e-6,
                                  .down_to_rounding = true,
                                  .multigrid = whorl_multigrid_create(op, whorl_least_shift(op))};
  whorl_relaxed found = {.converged = true};
  void *modes[2] = {NULL, NULL};
  for (int run = 0; run < 2; ++run) {
    whorl_spectrum spectrum;
    options.seed = 2 * seed + run;
    whorl_lobpcg(op, &options, &modes[run], &spectrum);
    whorl_normalise(op, modes[run], sqrt(op->total_mass));
    found.iterations += spectrum.convergence.iterations;
    found.converged &= spectrum.convergence.converged;
  }
  whorl_multigrid_destroy(options.multigrid);

  const whorl_dots overlap = whorl_dot(op, modes[1], modes[0]);
  const double phase = atan2(overlap.im, overlap.re);
  if (!finest->valid) {
    finest->valid = whorl_allocate(op->engine, (size_t)op->lattice.count);
  }
  whorl_share_nearest(op->engine, &op->lattice, whorl_complexes(op->engine, modes[0], 1));
  whorl_share_nearest(op->engine, &op->lattice, whorl_complexes(op->engine, modes[1], 1));
  double dropped[1];
  run_trust_agreement(
      op->engine,
      &(trust_agreement_args){
          op->lattice, modes[0], modes[1], {cos(phase), sin(phase)}, AGREEMENT, op->mass, finest->valid},
      dropped);
  whorl_share(op->engine, &op->lattice, whorl_flags(finest->valid));
  *unresolved = dropped[0] / (double)op->kept_count;
  whorl_release(op->engine, modes[1]);
  found.psi = modes[0];
  return found;
}

whorl_relaxed whorl_ground_state(const whorl_discretisation *problem, whorl_level *finest, uint32_t seed,
                                 double *unresolved) {
  whorl_grid *grid = NULL;
  whorl_operator *op = NULL;
  whorl_relaxed found = {0};
  make_operator(problem, finest, &grid, &op);
  if (op && whorl_solver_begin(op, 0, 0, whorl_lobpcg_fields(1) + 1)) {
    found = solve_twice(op, finest, seed, unresolved);
  }
  whorl_operator_destroy(op);
  whorl_grid_destroy(grid);
  return found;
}
