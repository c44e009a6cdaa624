/* Puts a flow on a refined lattice and on coarser ones. */
#include "levels/levels.h"

#include "sets/edges.h"
#include "sets/transfer.h"

static void remove_periodic_means(whorl_engine engine, const whorl_lattice *lattice, void *turns) {
  for (int axis = 0; axis < 3; ++axis) {
    if (lattice->wraps[axis]) {
      shift_values_args args = {lattice->count, whorl_reals_at(engine, turns, axis * lattice->count), 0};
      double sum[1];
      run_sum_values(engine, &args, sum);
      args.shift = -sum[0] / (double)lattice->count;
      run_shift_values(engine, &args);
    }
  }
}

void *whorl_finest_turns(const whorl_discretisation *problem) {
  const whorl_engine engine = problem->flow->engine;
  const whorl_lattice *given = &problem->flow->grid->lattice, finest = whorl_lattice_finer(given, problem->ratio);
  void *turns = whorl_allocate_reals(engine, 3 * given->count);
  whorl_flow_circulations(problem->flow, 1 / problem->strength, turns);
  remove_periodic_means(engine, given, turns);
  if (finest.count == given->count) {
    return turns;
  }
  void *refined = whorl_refine_edges(engine, given, &finest, problem->ratio, turns);
  whorl_release(engine, turns);
  return refined;
}

whorl_level whorl_finest_level(const whorl_discretisation *problem) {
  const whorl_flow *flow = problem->flow;
  const int *ratio = problem->ratio;
  whorl_level level = {whorl_lattice_finer(&flow->grid->lattice, ratio), whorl_finest_turns(problem), NULL};
  if (flow->valid) {
    level.valid = whorl_allocate(flow->engine, (size_t)level.lattice.count);
    if (level.lattice.count == flow->grid->lattice.count) {
      whorl_copy(flow->engine, level.valid, flow->valid, (size_t)level.lattice.count);
    } else {
      run_refine_valid(flow->engine, &(refine_valid_args){level.lattice, flow->grid->lattice,
                                                          {ratio[0], ratio[1], ratio[2]}, flow->valid, level.valid});
    }
  }
  return level;
}

whorl_level whorl_coarser_level(whorl_engine engine, const whorl_level *fine) {
  whorl_level level = {whorl_lattice_coarser(&fine->lattice),
                       whorl_coarsen_edges(engine, &fine->lattice, fine->turns, false), NULL};
  if (fine->valid) {
    level.valid = whorl_allocate(engine, (size_t)level.lattice.count);
    run_coarsen_valid(engine, &(coarsen_valid_args){level.lattice, fine->lattice, {2, 2, 2}, fine->valid, level.valid});
  }
  return level;
}

void whorl_level_release(whorl_engine engine, whorl_level *level) {
  whorl_release(engine, level->turns);
  whorl_release(engine, level->valid);
  level->turns = NULL;
  level->valid = NULL;
}

void whorl_export_field(const whorl_discretisation *problem, const whorl_level *finest, const void *field, void *host) {
  const whorl_engine engine = problem->flow->engine;
  const whorl_lattice tuples = whorl_lattice_make(problem->flow->grid->tuples.n, NULL);
  const int *ratio = problem->ratio;
  void *picked = whorl_allocate_reals(engine, 2 * tuples.count);
  run_pick_nodes(engine, &(pick_nodes_args){tuples, finest->lattice, {ratio[0], ratio[1], ratio[2]}, field, finest->valid, picked});
  whorl_download(engine, host, picked, 2 * (size_t)tuples.count * whorl_real_size(engine));
  whorl_release(engine, picked);
}
