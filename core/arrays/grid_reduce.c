/* Turns a grid's geometry and masks into the weights of a reduction. Axes here are the caller's. */
#include <whorl/grid_reduce.h>

#include <stdlib.h>

#include "arrays/reduce.h"
#include "grid/grid.h"
#include "sets/node_weights.h"

typedef struct {
  const whorl_grid *grid;
  const whorl_grid_spec *spec;
  bool by_size, whole_ends;
  int grid_axis[3];
  whorl_layout points, cells, tuples, nodes;
} weighing;

static whorl_layout in_callers_order(const weighing *w, whorl_layout layout) {
  whorl_layout turned = layout;
  for (int axis = 0; axis < 3; ++axis) {
    turned.n[axis] = layout.n[w->grid_axis[axis]];
    turned.stride[axis] = layout.stride[w->grid_axis[axis]];
  }
  return turned;
}

static weighing plan_weights(const whorl_grid *grid, const whorl_grid_spec *spec,
                             const whorl_grid_reduction *how) {
  const bool averages = how->reduction == WHORL_REDUCE_MEAN || how->reduction >= WHORL_REDUCE_RMS;
  weighing w = {.grid = grid,
                .spec = spec,
                .by_size = averages && how->weighting != WHORL_WEIGHTS_EQUAL,
                .whole_ends = how->weighting == WHORL_WEIGHTS_AUTOMATIC};
  whorl_layout nodes = {.count = grid->lattice.count};
  for (int axis = 0; axis < 3; ++axis) {
    w.grid_axis[grid->spec_axis[axis]] = axis;
    nodes.n[axis] = grid->lattice.n[axis];
    nodes.stride[axis] = lattice_stride(&grid->lattice, axis);
  }
  w.points = in_callers_order(&w, grid->points);
  w.cells = in_callers_order(&w, grid->cells);
  w.tuples = in_callers_order(&w, grid->tuples);
  w.nodes = in_callers_order(&w, nodes);
  return w;
}

static double size_along(const weighing *w, int axis, const int at[3]) {
  const whorl_array *positions = &w->spec->positions;
  return positions->data ? cell_size(&w->points, (typed_array){positions->data, (int)positions->type, 3}, at)
                         : fabs(w->grid->step[w->grid_axis[axis]][at[axis]]);
}

/* Whether sizes stay within 1% along an axis, which allows for coordinates in single precision. On a
 * curvilinear grid, at most 4 x 4 of the lines tell. */
static bool has_equal_cells(const weighing *w, int axis) {
  const int p = next_axis(axis), q = previous_axis(axis), lines = w->spec->positions.data ? 4 : 1;
  for (int line = 0; line < lines * lines; ++line) {
    int at[3] = {0, 0, 0};
    at[p] = (int)((int64_t)(w->cells.n[p] - 1) * (line % 4) / 3);
    at[q] = (int)((int64_t)(w->cells.n[q] - 1) * (line / 4) / 3);
    const double first = size_along(w, axis, at);
    for (at[axis] = 1; at[axis] < w->cells.n[axis]; ++at[axis]) {
      if (fabs(size_along(w, axis, at) - first) > 0.01 * first) {
        return false;
      }
    }
  }
  return true;
}

/* The weights along one axis; on a curvilinear grid, what the sizes of its nodes still lack. False if all are
 * equal. */
static bool weigh_axis(const weighing *w, int axis, double *weights) {
  const bool curved = w->spec->positions.data, points = w->grid->centering == WHORL_AT_POINTS;
  const bool wraps = w->grid->lattice.wraps[w->grid_axis[axis]];
  const int n = w->tuples.n[axis], distinct = w->nodes.n[axis];
  const bool halves_meet = w->by_size && curved && points; /* the two copies of a repeated plane share it */
  for (int i = 0; i < n; ++i) {
    weights[i] = i >= distinct           ? halves_meet
                 : w->by_size && !curved ? w->grid->width[w->grid_axis[axis]][i]
                                         : 1;
  }
  if (w->by_size && points && (wraps ? curved && distinct == n : w->whole_ends && has_equal_cells(w, axis))) {
    weights[0] *= 2;
    weights[n - 1] *= 2;
  }
  for (int i = 1; i < n; ++i) {
    if (fabs(weights[i] - weights[0]) > 1e-12 * weights[0]) {
      return true;
    }
  }
  return false;
}

static void *measure(const weighing *w, whorl_engine engine) {
  double typical = 1;
  for (int axis = 0; axis < 3; ++axis) {
    typical *= w->grid->mean_spacing[axis] > 0 ? w->grid->mean_spacing[axis] : 1;
  }
  const whorl_staged positions = whorl_stage(engine, &w->spec->positions, w->points.count);
  void *sizes = whorl_allocate_reals(engine, w->cells.count);
  run_measure_cells(engine, &(measure_cells_args){whorl_lattice_make(w->cells.n, NULL), w->points,
                                                  positions.view, 1 / typical, sizes});
  whorl_unstage(engine, positions);
  return sizes;
}

/* The state of each node, on the engine; NULL without masks. */
static uint8_t *read_states(const weighing *w, whorl_engine engine, const whorl_mask masks[WHORL_MAX_MASKS]) {
  for (int i = 0; i < WHORL_MAX_MASKS; ++i) {
    if (masks[i].array.data) {
      uint8_t *states = whorl_allocate(engine, (size_t)w->nodes.count);
      whorl_grid_read_masks(w->grid, engine, masks, states);
      return states;
    }
  }
  return NULL;
}

/* One weight a tuple, on the engine; NULL if the axes' weights and the states say everything. */
static void *weigh_tuples(const weighing *w, whorl_engine engine, const uint8_t *states) {
  const bool measured = w->by_size && w->spec->positions.data;
  if (!measured && (!states || w->nodes.count == w->tuples.count)) {
    return NULL;
  }
  void *sizes = measured ? measure(w, engine) : NULL, *weights = whorl_allocate_reals(engine, w->tuples.count);
  run_weigh_nodes(engine,
                  &(weigh_nodes_args){whorl_lattice_make(w->tuples.n, NULL), w->cells, sizes,
                                      w->grid->centering == WHORL_AT_POINTS, w->nodes, states, weights});
  whorl_release(engine, sizes);
  return weights;
}

static void reduce_on(const weighing *w, const whorl_grid_reduction *how, const whorl_tensor *a,
                      const whorl_tensor *result) {
  whorl_context *context = w->grid->context;
  const int *n = w->tuples.n;
  double *tables = whorl_allocate_host(context, ((size_t)n[0] + n[1] + n[2]) * sizeof *tables);
  if (!tables) {
    return;
  }
  whorl_weights weights = {.each = {.type = result->type, .rank = 4, .shape = {n[2], n[1], n[0], 1}}};
  const whorl_view out = whorl_view_of(result);
  for (ptrdiff_t axis = 0, start = 0; axis < 3; start += n[axis++]) {
    if (out.shape[2 - axis] < n[axis] && weigh_axis(w, (int)axis, tables + start)) {
      weights.along[2 - axis] = tables + start;
    }
  }
  for (int i = 0; i < WHORL_MAX_MASKS; ++i) {
    if (how->masks[i].array.data && how->masks[i].array.location == WHORL_ON_DEVICE) {
      weights.each.location = WHORL_ON_DEVICE;
    }
  }
  const whorl_engine engine = whorl_engine_for(context, result, a, &weights.each);
  weights.each.location = engine.backend == context->host ? WHORL_ON_HOST : WHORL_ON_DEVICE;
  uint8_t *states = read_states(w, engine, how->masks);
  weights.each.data = weigh_tuples(w, engine, states);
  whorl_run_reduction(context, how->reduction, a, &weights, weights.each.data ? NULL : states, result);
  whorl_release(engine, weights.each.data);
  whorl_release(engine, states);
  free(tables);
}

whorl_status whorl_grid_reduce(whorl_context *context, const whorl_grid_spec *grid,
                               const whorl_grid_reduction *how, const whorl_tensor *a,
                               const whorl_tensor *result) {
  whorl_grid *made = NULL;
  if (whorl_grid_create(context, grid, &made) == WHORL_OK &&
      whorl_check_reduction(context, how->reduction, a, result)) {
    const weighing w = plan_weights(made, grid, how);
    const int *n = w.tuples.n;
    if (a->rank != 4 || a->shape[0] != n[2] || a->shape[1] != n[1] || a->shape[2] != n[0]) {
      whorl_fail(context, WHORL_INVALID_INPUT,
                 "The array has the shape %s. On this grid, give it the shape (%d, %d, %d, components).",
                 whorl_describe_shape(a->rank, a->shape).text, n[2], n[1], n[0]);
    } else if ((unsigned)how->weighting > WHORL_WEIGHTS_EQUAL) {
      whorl_fail(context, WHORL_INVALID_INPUT, "The weighting %d is unknown. Use a whorl_weighting.",
                 (int)how->weighting);
    } else {
      reduce_on(&w, how, a, result);
    }
  }
  whorl_grid_destroy(made);
  return whorl_end(context);
}
