/* Puts a flow on a refined lattice and on coarser ones. */
#include "levels/levels.h"

#include "field/field.h"
#include "sets/edges.h"
#include "sets/transfer.h"

bool whorl_periodic_means(whorl_engine engine, const whorl_lattice *lattice, const void *edges,
                          double means[3]) {
  const bool periodic = lattice->wraps[0] || lattice->wraps[1] || lattice->wraps[2];
  if (periodic) {
    run_total_edges(engine, &(total_edges_args){*lattice, edges}, means);
  }
  for (int axis = 0; axis < 3; ++axis) {
    means[axis] = lattice->wraps[axis] ? means[axis] / (double)lattice->total : 0;
  }
  return periodic;
}

static void remove_periodic_means(whorl_engine engine, const whorl_lattice *lattice, void *turns) {
  double means[3];
  if (whorl_periodic_means(engine, lattice, turns, means)) {
    run_shift_edges(engine, &(shift_edges_args){lattice->count, turns, {-means[0], -means[1], -means[2]}});
  }
}

void *whorl_finest_turns(const whorl_discretisation *problem) {
  const whorl_engine engine = problem->flow->engine;
  const whorl_lattice *given = &problem->flow->grid->lattice,
                      finest = whorl_lattice_finer(given, problem->ratio);
  void *turns = whorl_allocate_reals(engine, 3 * given->count);
  whorl_flow_circulations(problem->flow, 1 / problem->strength, turns);
  remove_periodic_means(engine, given, turns);
  if (finest.total == given->total) {
    return turns;
  }
  void *refined = whorl_allocate_reals(engine, 3 * finest.count);
  whorl_refine_edges(engine, given, &finest, problem->ratio, turns, NULL, refined);
  whorl_release(engine, turns);
  whorl_share(engine, &finest, whorl_reals(engine, refined, 3));
  return refined;
}

whorl_level whorl_finest_level(const whorl_discretisation *problem) {
  const whorl_flow *flow = problem->flow;
  const int *ratio = problem->ratio;
  whorl_level level = {whorl_lattice_finer(&flow->grid->lattice, ratio), whorl_finest_turns(problem), NULL};
  if (flow->valid) {
    level.valid = whorl_allocate(flow->engine, (size_t)level.lattice.count);
    if (level.lattice.total == flow->grid->lattice.total) {
      whorl_copy(flow->engine, level.valid, flow->valid, (size_t)level.lattice.count);
    } else {
      run_refine_valid(
          flow->engine,
          &(refine_valid_args){
              level.lattice, flow->grid->lattice, {ratio[0], ratio[1], ratio[2]}, flow->valid, level.valid});
      whorl_share(flow->engine, &level.lattice, whorl_flags(level.valid));
    }
  }
  return level;
}

whorl_level whorl_coarser_level(whorl_engine engine, const whorl_level *fine) {
  whorl_level level = {whorl_lattice_coarser(&fine->lattice),
                       whorl_coarsen_edges(engine, &fine->lattice, fine->turns, false), NULL};
  if (fine->valid) {
    const whorl_lattice halved = whorl_lattice_halved(&fine->lattice);
    uint8_t *valid = whorl_allocate(engine, (size_t)halved.count);
    run_coarsen_valid(
        engine, &(coarsen_valid_args){
                    .lattice = halved, .other = fine->lattice, .other_valid = fine->valid, .valid = valid});
    level.valid = whorl_hand_over(engine, &halved, whorl_flags(valid), &level.lattice);
  }
  return level;
}

void whorl_level_release(whorl_engine engine, whorl_level *level) {
  whorl_release(engine, level->turns);
  whorl_release(engine, level->valid);
  level->turns = NULL;
  level->valid = NULL;
}

void whorl_export_field(const whorl_discretisation *problem, const whorl_level *finest, const void *field,
                        void *host) {
  const int *ratio = problem->ratio;
  const export_field_args source = {.nodes = finest->lattice,
                                    .ratio = {ratio[0], ratio[1], ratio[2]},
                                    .field = field,
                                    .valid = finest->valid,
                                    .scale = 1};
  whorl_field_export_refined(problem->flow->grid, problem->flow->engine, source,
                             (whorl_field_buffer){host, WHORL_ON_HOST});
}
