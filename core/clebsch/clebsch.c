/* Makes a Clebsch map: chooses the strength, minimises the energy and turns the sphere. */
#include "clebsch/map.h"

#include <stdlib.h>

#include "sets/clebsch.h"
#include "sets/clebsch_fields.h"

enum { SLAB_NODES = 100000 };

whorl_clebsch_options whorl_clebsch_defaults(void) {
  return (whorl_clebsch_options){.strength_scale = 1, .smoothness = 0.08};
}

bool whorl_clebsch_slab(const whorl_clebsch *map, const whorl_lattice *whole, whorl_lattice *part, int *done) {
  const int left = lattice_span(whole, 2) - *done;
  const int cpu_planes = (int)(SLAB_NODES / (lattice_stride(whole, 2) + 1)) + 1;
  const int planes = whorl_on_gpu(whorl_clebsch_context(map)) ? left : int_min(left, cpu_planes);
  *part = *whole;
  part->low[2] += *done;
  part->high[2] = part->low[2] + planes;
  *done += planes;
  return whorl_clebsch_poll(map) && planes > 0;
}

static bool check_options(const whorl_flow *flow, const whorl_clebsch_options *options) {
  whorl_context *context = flow->grid->context;
  if (!(options->smoothness > 0 && options->smoothness <= 1)) {
    whorl_fail(context, WHORL_INVALID_INPUT,
               "The smoothness is %g. Give a number above 0 and at most 1; %g suits most flows.",
               options->smoothness, whorl_clebsch_defaults().smoothness);
  } else if (options->most_iterations < 0) {
    whorl_fail(context, WHORL_INVALID_INPUT,
               "The most iterations are %d. Give a positive number, or 0 for the default.",
               options->most_iterations);
  }
  return whorl_check_discretisation(flow, options->strength, options->strength_scale, options->refinement);
}

/* A node holds three angles, links, weights and corrections, and three spinors. */
static bool reserve(const whorl_discretisation *problem) {
  const whorl_flow *flow = problem->flow;
  const double nodes = (double)whorl_lattice_finer(&flow->grid->lattice, problem->ratio).count;
  return whorl_require_memory(flow->grid->context, nodes * (24 * (double)whorl_real_size(flow->engine) + 1),
                              "The Clebsch map");
}

static double least_overlap(const whorl_clebsch *map) {
  uint32_t gap = 0;
  void *found = whorl_allocate_copy(map->engine, &gap, sizeof gap);
  run_find_largest_gap(map->engine,
                       &(find_largest_gap_args){map->level.lattice, whorl_clebsch_terms(map), NULL, found, 0});
  whorl_download(map->engine, &gap, found, sizeof gap);
  whorl_release(map->engine, found);
  uint64_t largest = gap;
  whorl_take_largest(whorl_team_of(map->engine), &largest, 1);
  return 1 - (double)largest * GAP_UNIT;
}

/* With the grid's true weights, whatever the shape of its cells. */
static double relative_error(const whorl_clebsch *map) {
  void *weights = whorl_clebsch_weigh(map, whorl_clebsch_lengths(map), 1e6F);
  double sums[FIT_TERMS];
  whorl_clebsch_measure(map, weights, sums);
  whorl_release(map->engine, weights);
  return sums[FIT_FLOW2] > 0 ? sqrt(sums[FIT_MISFIT2] / sums[FIT_FLOW2]) : 0;
}

static void solve(whorl_clebsch *map, const whorl_clebsch_options *options, const whorl_flux *flux) {
  const whorl_discretisation *problem = &map->problem;
  whorl_clebsch_minimise(map, options, flux);
  map->progress = 1;
  whorl_clebsch_orient(map);
  map->summary.strength = problem->strength;
  map->summary.relative_error = relative_error(map);
  whorl_clebsch_poll(map);
  map->summary.least_overlap = least_overlap(map);
  map->summary.energy = map->energy;
  for (int axis = 0; axis < 3; ++axis) {
    map->summary.refinement[problem->flow->grid->spec_axis[axis]] = problem->ratio[axis];
  }
}

whorl_status whorl_clebsch_create(const whorl_flow *flow, const whorl_clebsch_options *options,
                                  whorl_clebsch **map) {
  whorl_context *context = flow->grid->context;
  whorl_grid_begin(flow->grid);
  *map = NULL;
  if (!check_options(flow, options) || !reserve(&(whorl_discretisation){flow, 0, {1, 1, 1}})) {
    return whorl_grid_end(flow->grid);
  }
  const whorl_flux flux = whorl_survey_flux(flow);
  if (!whorl_poll(context, 0)) {
    return whorl_grid_end(flow->grid);
  }
  const whorl_discretisation problem = whorl_clebsch_discretise(flow, &flux, options);
  whorl_clebsch *made = reserve(&problem) ? whorl_allocate_host(context, sizeof *made) : NULL;
  if (made) {
    *made = (whorl_clebsch){.problem = problem, .engine = flow->engine};
    solve(made, options, &flux);
  }
  whorl_poll(context, 1);
  if (whorl_grid_end(flow->grid) == WHORL_OK) {
    *map = made;
  } else {
    whorl_clebsch_destroy(made);
  }
  return context->status;
}

void whorl_clebsch_destroy(whorl_clebsch *map) {
  if (map) {
    whorl_level_release(map->engine, &map->level);
    whorl_release(map->engine, map->weights);
    whorl_release(map->engine, map->links);
    whorl_release(map->engine, map->psi);
    free(map);
  }
}

whorl_clebsch_summary whorl_clebsch_summarise(const whorl_clebsch *map) { return map->summary; }
