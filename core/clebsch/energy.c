/* The weights of the Clebsch energy, and its value. */
#include "clebsch/map.h"

#include "sets/clebsch.h"
#include "sets/level_weights.h"

clebsch_terms whorl_clebsch_terms(const whorl_clebsch *map) {
  return (clebsch_terms){map->level.turns, map->weights, map->links, map->psi,
                         (float)(map->smoothness * map->smoothness)};
}

static double longest_spacing(const whorl_grid *grid) {
  return fmax(grid->mean_spacing[0], fmax(grid->mean_spacing[1], grid->mean_spacing[2]));
}

double whorl_clebsch_energy_unit(const whorl_clebsch *map) {
  const whorl_grid *grid = map->problem.flow->grid;
  return grid->lattice.n[2] > 1 ? longest_spacing(grid) : 1;
}

void *whorl_clebsch_weigh(const whorl_clebsch *map, int depth, float most_aspect) {
  const whorl_grid *grid = map->problem.flow->grid;
  const int *ratio = map->problem.ratio;
  const int64_t edges = 3 * map->level.lattice.count;
  level_weights_args args = {.lattice = map->level.lattice,
                             .finest = whorl_lattice_finer(&grid->lattice, ratio),
                             .grid = grid->lattice,
                             .depth = depth,
                             .ratio = {ratio[0], ratio[1], ratio[2]},
                             .geometry = grid->geometry,
                             .per_length = 1 / longest_spacing(grid),
                             .most_aspect = most_aspect,
                             .at_cells = grid->centering == WHORL_AT_CELLS,
                             .valid = map->level.valid,
                             .lengths = whorl_allocate_reals(map->engine, edges),
                             .weights = whorl_allocate_reals(map->engine, edges)};
  for (int k = 0; whorl_clebsch_slab(map, &args.lattice, &k);) {
    run_level_lengths(map->engine, &args);
  }
  for (int k = 0; whorl_clebsch_slab(map, &args.lattice, &k);) {
    run_level_weights(map->engine, &args);
  }
  whorl_release(map->engine, args.lengths);
  return args.weights;
}

void whorl_clebsch_measure(const whorl_clebsch *map, const void *weights, double *sums) {
  clebsch_measure_args args = {
      map->level.lattice, whorl_clebsch_terms(map), {map->twist[0], map->twist[1], map->twist[2]}};
  args.terms.weights = weights;
  run_clebsch_measure(map->engine, &args, sums);
}
