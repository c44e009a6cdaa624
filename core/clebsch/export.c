/* Brings a map's fields to the host, on the caller's nodes. */
#include "clebsch/map.h"

#include "sets/clebsch_fields.h"

static void *misfits_of(const whorl_clebsch *map) {
  const whorl_lattice *lattice = &map->level.lattice;
  void *misfits = whorl_allocate_reals(map->engine, 3 * lattice->count);
  run_find_misfits(map->engine, &(find_misfits_args){*lattice, whorl_clebsch_terms(map), misfits});
  whorl_share(map->engine, lattice, whorl_reals(map->engine, misfits, 3));
  return misfits;
}

whorl_status whorl_clebsch_export(const whorl_clebsch *map, const whorl_clebsch_fields *fields) {
  const whorl_flow *flow = map->problem.flow;
  const whorl_grid *grid = flow->grid;
  whorl_grid_begin(grid);
  void *misfits = fields->fit_velocity ? misfits_of(map) : NULL;
  export_spinor_args args = {.grid = grid->lattice,
                             .finest = map->level.lattice,
                             .geometry = grid->geometry,
                             .terms = whorl_clebsch_terms(map),
                             .valid = map->level.valid,
                             .velocity = flow->velocity,
                             .misfits = misfits,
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
  for (size_t i = 0; i < sizeof exports / sizeof *exports; ++i) {
    if (exports[i].host) {
      const whorl_result result = whorl_grid_result(grid, exports[i].components * whorl_real_size(map->engine),
                                                    (whorl_field_buffer){exports[i].host, WHORL_ON_HOST});
      args.out = result.data;
      for (int k = 0; whorl_clebsch_slab(map, &result.lattice, &args.lattice, &k);) {
        exports[i].write(map->engine, &args);
      }
      whorl_grid_deliver(grid, &result);
    }
  }
  whorl_release(map->engine, misfits);
  return whorl_grid_end(grid);
}
