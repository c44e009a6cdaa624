/* Brings a map's fields to the host, on the caller's nodes. */
#include "clebsch/map.h"

#include "sets/clebsch_fields.h"

whorl_status whorl_clebsch_export(const whorl_clebsch *map, const whorl_clebsch_fields *fields) {
  const whorl_flow *flow = map->problem.flow;
  const whorl_grid *grid = flow->grid;
  whorl_begin(grid->context);
  export_spinor_args args = {.lattice = whorl_lattice_make(grid->tuples.n, NULL),
                             .grid = grid->lattice,
                             .finest = map->level.lattice,
                             .geometry = grid->geometry,
                             .terms = whorl_clebsch_terms(map),
                             .valid = map->level.valid,
                             .velocity = flow->velocity,
                             .strength = map->problem.strength,
                             .energy_unit = whorl_clebsch_energy_unit(map)};
  for (int axis = 0; axis < 3; ++axis) {
    args.ratio[axis] = map->problem.ratio[axis];
    args.twist[axis] = map->twist[axis];
  }
  const struct {
    void *host;
    size_t components;
    void (*write)(whorl_engine, const export_spinor_args *);
  } exports[] = {{fields->spinor, 4, run_export_spinor},
                 {fields->spin, 3, run_export_spin},
                 {fields->tube_level, 1, run_export_tube_level},
                 {fields->fit_velocity, 3, run_export_fit_velocity},
                 {fields->gradient, 4, run_export_gradient}};
  const bool direct = !whorl_on_gpu(grid->context);
  void *staging = direct ? NULL : whorl_allocate_reals(map->engine, 4 * args.lattice.count);
  for (size_t i = 0; i < sizeof exports / sizeof *exports; ++i) {
    if (exports[i].host) {
      args.out = direct ? exports[i].host : staging;
      for (int k = 0; whorl_clebsch_slab(map, &args.lattice, &k);) {
        exports[i].write(map->engine, &args);
      }
      if (!direct) {
        whorl_download(map->engine, exports[i].host, staging,
                       exports[i].components * (size_t)args.lattice.count * whorl_real_size(map->engine));
      }
    }
  }
  whorl_release(map->engine, staging);
  return whorl_end(grid->context);
}
