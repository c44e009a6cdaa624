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

void *whorl_clebsch_lengths(const whorl_clebsch *map) {
  const whorl_grid *grid = map->problem.flow->grid;
  const int *ratio = map->problem.ratio;
  const whorl_lattice finest = whorl_lattice_finer(&grid->lattice, ratio);
  edge_lengths_args args = {finest,
                            grid->lattice,
                            {ratio[0], ratio[1], ratio[2]},
                            grid->geometry,
                            1 / longest_spacing(grid),
                            whorl_allocate_reals(map->engine, 3 * finest.count)};
  for (int k = 0; whorl_clebsch_slab(map, &finest, &args.lattice, &k);) {
    run_edge_lengths(map->engine, &args);
  }
  whorl_share(map->engine, &finest, whorl_reals(map->engine, args.lengths, 3));
  return args.lengths;
}

void *whorl_clebsch_weigh(const whorl_clebsch *map, void *lengths, float most_aspect) {
  const whorl_engine engine = map->engine;
  const whorl_lattice *lattice = &map->level.lattice;
  void *thickened = whorl_allocate_reals(engine, 3 * lattice->count);
  level_weights_args args = {
      *lattice,         most_aspect, map->problem.flow->grid->centering == WHORL_AT_CELLS,
      map->level.valid, lengths,     thickened};
  run_thicken_cells(engine, &args);
  whorl_share(engine, lattice, whorl_reals(engine, thickened, 3));
  args.lengths = thickened;
  args.out = lengths;
  for (int k = 0; whorl_clebsch_slab(map, lattice, &args.lattice, &k);) {
    run_level_weights(engine, &args);
  }
  whorl_share(engine, lattice, whorl_reals(engine, lengths, 3));
  whorl_release(engine, thickened);
  return lengths;
}

void whorl_clebsch_measure(const whorl_clebsch *map, const void *weights, double *sums) {
  clebsch_measure_args args = {
      map->level.lattice, whorl_clebsch_terms(map), {map->twist[0], map->twist[1], map->twist[2]}};
  args.terms.weights = weights;
  whorl_share_nearest(map->engine, &args.lattice, whorl_complexes(map->engine, map->psi, 2));
  run_clebsch_measure(map->engine, &args, sums);
}
