/* Decides which invalid nodes are gaps to fill and which are obstacles.
 *
 * A small enclosed patch is a gap. Where such patches are common, the data are a measurement with
 * dropouts, and those also run together into large ragged patches, often through a vortex's core;
 * then only the wide parts of a large patch remain an obstacle. */
#include "flow/flow.h"

#include "sets/gaps.h"

/* Small patches a valid node, from which the data count as ragged. */
static const double RAGGED_DENSITY = 0.003;
enum { RAGGED_PATCHES = 20, WIDE_RADIUS_3D = 3, WIDE_RADIUS_2D = 8, SWEEPS = 3 };

/* The morphological opening of the obstacles, grown once more so that it keeps their corners. */
static uint8_t *wide_parts(const whorl_flow *flow, const uint8_t *obstacle) {
  const whorl_lattice lattice = flow->grid->lattice;
  const int radius = lattice.n[2] > 1 ? WIDE_RADIUS_3D : WIDE_RADIUS_2D;
  uint8_t *sets[2] = {whorl_allocate(flow->engine, (size_t)lattice.count),
                      whorl_allocate(flow->engine, (size_t)lattice.count)};
  for (int pass = 0; pass <= 2 * radius; ++pass) {
    reshape_set_args args = {lattice, pass ? sets[1 - pass % 2] : obstacle, pass < radius ? NULL : obstacle,
                             sets[pass % 2]};
    FOR_SWEEP(flow->engine, &args.lattice, whorl_flags(args.in)) { run_reshape_set(flow->engine, &args); }
  }
  whorl_release(flow->engine, sets[1]);
  return sets[0];
}

/* Returns the obstacles. A patch may start on another rank, so a team looks as far round its planes as one
 * reaches. */
static uint8_t *find_obstacles(const whorl_flow *flow, double found[PATCH_TERMS]) {
  const whorl_engine engine = flow->engine;
  const whorl_lattice *lattice = &flow->grid->lattice;
  const int largest = (int)fmin(LARGEST_PATCH, 1 + (double)flow->valid_count / 25);
  const whorl_lattice wide = whorl_lattice_widened(lattice, largest + 1);
  void *copy = NULL;
  const uint8_t *states = whorl_view_on(engine, lattice, whorl_flags(flow->valid), &wide, &copy);
  find_small_patches_args args = {wide, states, largest, whorl_allocate(engine, (size_t)wide.count)};
  whorl_copy(engine, args.obstacle, states, (size_t)wide.count);
  whorl_lattice margins[WHORL_MARGINS];
  for (int margin = whorl_lattice_margins(&wide, largest, 0, margins) - 1; margin >= 0; --margin) {
    args.lattice = margins[margin];
    run_find_small_patches(whorl_alone(engine), &args, found);
  }
  args.lattice = wide;
  run_find_small_patches(engine, &args, found);
  whorl_release(engine, copy);
  return whorl_hand_over(engine, &wide, whorl_flags(args.obstacle), lattice);
}

/* Returns whether there are any gaps. */
static bool classify(const whorl_flow *flow) {
  const whorl_lattice lattice = flow->grid->lattice;
  double found[PATCH_TERMS];
  uint8_t *obstacle = find_obstacles(flow, found);

  const double common = fmax(RAGGED_PATCHES, RAGGED_DENSITY * (double)flow->valid_count);
  const bool has_large = found[PATCH_NODES] < (double)(lattice.total - flow->valid_count);
  const int ragged = (found[PATCHES_MISSING] >= common ? NODE_MISSING : 0) |
                     (found[PATCHES_MASKED] >= common ? NODE_MASKED : 0);
  uint8_t *wide = ragged && has_large ? wide_parts(flow, obstacle) : NULL;
  run_mark_gaps(flow->engine,
                &(mark_gaps_args){lattice, obstacle, wide ? wide : obstacle, ragged, flow->valid});
  whorl_share(flow->engine, &lattice, whorl_flags(flow->valid));
  whorl_release(flow->engine, wide);
  whorl_release(flow->engine, obstacle);
  return found[PATCH_NODES] > 0;
}

/* Cascadic multigrid for Laplace's equation at the unknown nodes: a uniform flow stays uniform, and a
 * lost core turns as a solid body. */
/* NOLINTNEXTLINE(misc-no-recursion): each call halves the lattice */
static void fill(whorl_engine engine, whorl_lattice lattice, void *velocity, uint8_t *state, int sweeps) {
  if (lattice.total == 1) {
    return;
  }
  const int *n = lattice.n;
  const whorl_lattice coarse =
      whorl_lattice_under(&lattice, (int[]){(n[0] + 1) / 2, (n[1] + 1) / 2, (n[2] + 1) / 2}, NULL, 2);
  void *means = whorl_allocate_reals(engine, 3 * coarse.count);
  uint8_t *known = whorl_allocate(engine, (size_t)coarse.count);
  run_average_known(engine, &(average_known_args){coarse, lattice, means, velocity, known, state, 0, 0});
  whorl_share(engine, &coarse, whorl_reals(engine, means, 3));
  whorl_share(engine, &coarse, whorl_flags(known));
  fill(engine, coarse, means, known, SWEEPS);
  smooth_gaps_args args = {lattice, coarse, velocity, means, state, known, 2 * sweeps, 0};
  run_inherit_unknown(engine, &args);
  RUN_REPEATED(smooth_gaps, engine, args, whorl_reals(engine, velocity, 3));
  whorl_share(engine, &lattice, whorl_reals(engine, velocity, 3));
  whorl_release(engine, means);
  whorl_release(engine, known);
}

void whorl_flow_resolve_gaps(whorl_flow *flow, bool keep_gaps) {
  const whorl_lattice *lattice = &flow->grid->lattice;
  if (!keep_gaps) {
    flow->has_filled_gaps = classify(flow);
    fill(flow->engine, whorl_lattice_opened(lattice), flow->velocity, flow->valid,
         flow->has_filled_gaps ? SWEEPS : 0);
    whorl_share(flow->engine, lattice, whorl_reals(flow->engine, flow->velocity, 3));
  }
  double valid_count[1];
  run_states_to_flags(flow->engine, &(states_to_flags_args){*lattice, flow->valid}, valid_count);
  whorl_share(flow->engine, lattice, whorl_flags(flow->valid));
  flow->valid_count = (int64_t)valid_count[0];
}
