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
    run_reshape_set(flow->engine, &(reshape_set_args){lattice, pass ? sets[1 - pass % 2] : obstacle,
                                                      pass < radius ? NULL : obstacle, sets[pass % 2]});
  }
  whorl_release(flow->engine, sets[1]);
  return sets[0];
}

/* Returns whether there are any gaps. */
static bool classify(const whorl_flow *flow) {
  const whorl_lattice lattice = flow->grid->lattice;
  uint8_t *obstacle = whorl_allocate(flow->engine, (size_t)lattice.count);
  whorl_copy(flow->engine, obstacle, flow->valid, (size_t)lattice.count);
  const int largest = (int)fmin(LARGEST_PATCH, 1 + (double)flow->valid_count / 25);
  double found[PATCH_TERMS];
  run_find_small_patches(flow->engine, &(find_small_patches_args){lattice, flow->valid, largest, obstacle},
                         found);

  const double common = fmax(RAGGED_PATCHES, RAGGED_DENSITY * (double)flow->valid_count);
  const bool has_large = found[PATCH_NODES] < (double)(lattice.count - flow->valid_count);
  const int ragged = (found[PATCHES_MISSING] >= common ? NODE_MISSING : 0) |
                     (found[PATCHES_MASKED] >= common ? NODE_MASKED : 0);
  uint8_t *wide = ragged && has_large ? wide_parts(flow, obstacle) : NULL;
  run_mark_gaps(flow->engine,
                &(mark_gaps_args){lattice.count, obstacle, wide ? wide : obstacle, ragged, flow->valid});
  whorl_release(flow->engine, wide);
  whorl_release(flow->engine, obstacle);
  return found[PATCH_NODES] > 0;
}

/* Cascadic multigrid for Laplace's equation at the unknown nodes: a uniform flow stays uniform, and a
 * lost core turns as a solid body. */
/* NOLINTNEXTLINE(misc-no-recursion): each call halves the lattice */
static void fill(whorl_engine engine, whorl_lattice lattice, void *velocity, uint8_t *state, int sweeps) {
  if (lattice.count == 1) {
    return;
  }
  const int *n = lattice.n;
  const whorl_lattice coarse =
      whorl_lattice_make((int[]){(n[0] + 1) / 2, (n[1] + 1) / 2, (n[2] + 1) / 2}, NULL);
  void *means = whorl_allocate_reals(engine, 3 * coarse.count);
  uint8_t *known = whorl_allocate(engine, (size_t)coarse.count);
  run_average_known(engine, &(average_known_args){coarse, lattice, means, velocity, known, state, 0, 0});
  fill(engine, coarse, means, known, SWEEPS);
  const smooth_gaps_args args = {lattice, coarse, velocity, means, state, known, 2 * sweeps, 0};
  run_inherit_unknown(engine, &args);
  run_smooth_gaps(engine, &args);
  whorl_release(engine, means);
  whorl_release(engine, known);
}

void whorl_flow_resolve_gaps(whorl_flow *flow, bool keep_gaps) {
  const whorl_lattice *lattice = &flow->grid->lattice;
  if (!keep_gaps) {
    flow->has_filled_gaps = classify(flow);
    fill(flow->engine, whorl_lattice_make(lattice->n, NULL), flow->velocity, flow->valid,
         flow->has_filled_gaps ? SWEEPS : 0);
  }
  double valid_count[1];
  run_states_to_flags(flow->engine, &(states_to_flags_args){lattice->count, flow->valid}, valid_count);
  flow->valid_count = (int64_t)valid_count[0];
}
