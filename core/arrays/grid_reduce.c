/* Turns a grid's geometry and masks into the weights of a reduction. Tensors are first put in the grid's order
 * of axes. */
#include <whorl/grid_reduce.h>

#include <stdlib.h>

#include "arrays/reduce.h"
#include "grid/grid.h"
#include "sets/node_weights.h"

typedef struct {
  const whorl_grid *grid;
  const whorl_grid_spec *spec;
  bool by_size, whole_ends;
  whorl_lattice tuples;
} weighing;

static bool are_equal(double size, double first) { return !(fabs(size - first) > 0.01 * first); }

/* Fetches the points of the cells in one line, from whichever ranks hold them. */
static bool line_has_equal_cells(const weighing *w, int axis, const int start[3]) {
  const whorl_grid *grid = w->grid;
  whorl_layout line = {.count = 1};
  for (int other = 0; other < 3; line.count *= line.n[other++]) {
    line.n[other] = int_min(grid->points.n[other], other == axis ? INT32_MAX : 2);
    line.stride[other] = line.count;
  }
  double *positions = whorl_allocate_host(grid->context, 3 * sizeof *positions * line.count);
  for (int64_t point = 0; point < line.count && positions; ++point) {
    int64_t at[3];
    for (int other = 0; other < 3; ++other) {
      at[grid->spec_axis[other]] = start[other] + point / line.stride[other] % line.n[other];
    }
    whorl_probe(&grid->pieces[WHORL_AT_POINTS], &w->spec->positions, at, positions + 3 * point);
  }
  whorl_merge_probes(grid->team, positions, 3 * line.count);
  const typed_array array = {positions, TYPE_FLOAT64, 3};
  bool equal = positions != NULL;
  int at[3] = {0, 0, 0};
  const double first = equal ? cell_size(&line, array, at) : 0;
  while (equal && ++at[axis] < grid->cells.n[axis]) {
    equal = are_equal(cell_size(&line, array, at), first);
  }
  free(positions);
  return equal;
}

/* Whether sizes stay within 1% along an axis, which allows for coordinates in single precision. On a
 * curvilinear grid, at most 4 x 4 of the lines tell. */
static bool has_equal_cells(const weighing *w, int axis) {
  const int p = next_axis(axis), q = previous_axis(axis), *cells = w->grid->cells.n;
  const bool curved = w->spec->positions.data;
  bool equal = true;
  for (int i = 1; i < cells[axis] && !curved; ++i) {
    equal &= are_equal(fabs(w->grid->step[axis][i]), fabs(w->grid->step[axis][0]));
  }
  for (int line = 0; line < 16 && curved && equal; ++line) {
    int start[3] = {0, 0, 0};
    start[p] = (int)((int64_t)(cells[p] - 1) * (line % 4) / 3);
    start[q] = (int)((int64_t)(cells[q] - 1) * (line / 4) / 3);
    equal = line_has_equal_cells(w, axis, start);
  }
  return equal;
}

/* The weights along one axis; on a curvilinear grid, what the sizes of its nodes still lack. False if all are
 * equal. */
static bool weigh_axis(const weighing *w, int axis, double *weights) {
  const bool curved = w->spec->positions.data, points = w->grid->centering == WHORL_AT_POINTS;
  const bool wraps = w->grid->lattice.wraps[axis];
  const int n = w->tuples.n[axis], distinct = w->grid->lattice.n[axis];
  const bool halves_meet = w->by_size && curved && points; /* the two copies of a repeated plane share it */
  for (int i = 0; i < n; ++i) {
    weights[i] = i >= distinct ? halves_meet : w->by_size && !curved ? w->grid->width[axis][i] : 1;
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
  const whorl_lattice cells = whorl_grid_slab(w->grid, w->grid->cells.n, 1);
  const whorl_staged positions = whorl_grid_stage(w->grid, engine, &w->spec->positions, WHORL_AT_POINTS);
  void *sizes = whorl_allocate_reals(engine, cells.count);
  run_measure_cells(engine, &(measure_cells_args){cells, w->grid->points, positions.view, 1 / typical, sizes});
  whorl_unstage(engine, positions);
  whorl_share_nearest(engine, &cells, whorl_reals(engine, sizes, 1));
  return sizes;
}

/* The state of each node, on the engine; NULL without masks. */
static uint8_t *read_states(const whorl_grid *grid, whorl_engine engine,
                            const whorl_mask masks[WHORL_MAX_MASKS]) {
  for (int i = 0; i < WHORL_MAX_MASKS; ++i) {
    if (masks[i].array.data) {
      uint8_t *states = whorl_allocate(engine, (size_t)grid->lattice.count);
      whorl_grid_read_masks(grid, engine, masks, states);
      whorl_share_nearest(engine, &grid->lattice, whorl_flags(states));
      return states;
    }
  }
  return NULL;
}

/* One weight a tuple, on the engine; NULL if the axes' weights and the states say everything. */
static void *weigh_tuples(const weighing *w, whorl_engine engine, const uint8_t *states) {
  const whorl_grid *grid = w->grid;
  const bool measured = w->by_size && w->spec->positions.data;
  if (!measured && (!states || grid->lattice.total == w->tuples.total)) {
    return NULL;
  }
  void *sizes = measured ? measure(w, engine) : NULL, *weights = whorl_allocate_reals(engine, w->tuples.count);
  run_weigh_nodes(engine, &(weigh_nodes_args){w->tuples, grid->cells, sizes, grid->centering == WHORL_AT_POINTS,
                                              whorl_layout_of(&grid->lattice), states, weights});
  whorl_release(engine, sizes);
  return weights;
}

static whorl_tensor in_grid_order(const whorl_grid *grid, const whorl_tensor *tensor) {
  const whorl_view view = whorl_view_of(tensor);
  whorl_tensor turned = *tensor;
  turned.rank = 4;
  turned.order = WHORL_STRIDED;
  for (int axis = 0; axis < 4; ++axis) {
    const int source = axis == 3 ? 3 : 2 - grid->spec_axis[2 - axis];
    turned.shape[axis] = view.shape[source];
    turned.strides[axis] = view.stride[source] / view.shape[PARTS];
  }
  return turned;
}

/* In a team, replaces the caller's piece by the tuples of this rank's slab, on the engine. */
static whorl_staged take_slab(const weighing *w, whorl_engine engine, whorl_tensor *a) {
  const whorl_grid *grid = w->grid;
  const whorl_array piece = {a->data ? a->data : a, a->type, (int)a->shape[3] * (a->is_complex ? 2 : 1),
                             a->location};
  const whorl_staged staged = whorl_grid_stage(grid, engine, &piece, grid->centering);
  const size_t skipped =
      (size_t)layout_index(&grid->tuples, w->tuples.low) * piece.components * whorl_type_size(a->type);
  a->data = staged.view.data ? (char *)staged.view.data + skipped : NULL;
  a->location = engine.backend == grid->context->host ? WHORL_ON_HOST : WHORL_ON_DEVICE;
  a->order = WHORL_ROW_MAJOR;
  for (int axis = 0; axis < 3; ++axis) {
    a->shape[2 - axis] = lattice_span(&w->tuples, axis);
  }
  return staged;
}

static void reduce_on(const weighing *w, const whorl_grid_reduction *how, whorl_tensor a, whorl_tensor result) {
  const whorl_grid *grid = w->grid;
  whorl_context *context = grid->context;
  const int *n = w->tuples.n, split = w->tuples.split;
  double *tables = whorl_allocate_host(context, ((size_t)n[0] + n[1] + n[2]) * sizeof *tables);
  if (!tables) {
    return;
  }
  whorl_weights weights = {.each = {.type = result.type, .rank = 4, .shape = {1, 1, 1, 1}}};
  double *table = tables;
  for (int axis = 0; axis < 3; table += n[axis++]) {
    weights.each.shape[2 - axis] = lattice_span(&w->tuples, axis);
    if (result.shape[2 - axis] < n[axis] && weigh_axis(w, axis, table)) {
      weights.along[2 - axis] = table + w->tuples.low[axis];
    }
  }
  for (int i = 0; i < WHORL_MAX_MASKS; ++i) {
    if (how->masks[i].array.data && how->masks[i].array.location == WHORL_ON_DEVICE) {
      weights.each.location = WHORL_ON_DEVICE;
    }
  }
  whorl_engine engine = whorl_engine_for(context, &result, &a, &weights.each);
  engine.ranks = (whorl_ranks *)grid->team;
  weights.each.location = engine.backend == context->host ? WHORL_ON_HOST : WHORL_ON_DEVICE;
  const whorl_staged slab = grid->team ? take_slab(w, engine, &a) : (whorl_staged){0};
  uint8_t *states = read_states(grid, engine, how->masks);
  weights.each.data = weigh_tuples(w, engine, states);
  whorl_run_reduction(context, how->reduction, &a, &weights,
                      weights.each.data || !states ? NULL : states + lattice_start(&grid->lattice),
                      (whorl_slab){grid->team, 2 - split, w->tuples.low[split]}, &result);
  whorl_unstage(engine, slab);
  whorl_release(engine, weights.each.data);
  whorl_release(engine, states);
  free(tables);
}

static bool check_arrays(const whorl_grid *grid, const whorl_grid_reduction *how, const whorl_tensor *a,
                         const whorl_tensor *result) {
  whorl_context *context = grid->context;
  const int64_t *n = grid->pieces[grid->centering].count;
  if (!whorl_check_tensor(context, a, "input")) {
    return false;
  }
  if (a->rank != 4 || a->shape[0] != n[2] || a->shape[1] != n[1] || a->shape[2] != n[0]) {
    whorl_fail(context, WHORL_INVALID_INPUT,
               "The array has the shape %s. On this grid, give it the shape (%d, %d, %d, components).",
               whorl_describe_shape(a->rank, a->shape).text, (int)n[2], (int)n[1], (int)n[0]);
  } else if (grid->team && (a->order != WHORL_ROW_MAJOR || a->shape[3] > 1 << 24U)) {
    whorl_fail(context, WHORL_INVALID_INPUT,
               "A piece must be in row-major order, with at most 2^24 components. Copy it to one that is.");
  } else if ((unsigned)how->weighting > WHORL_WEIGHTS_EQUAL) {
    whorl_fail(context, WHORL_INVALID_INPUT, "The weighting %d is unknown. Use a whorl_weighting.",
               (int)how->weighting);
  }
  whorl_tensor whole = *a; /* whose data is not read */
  whole.data = &whole;
  for (int axis = 0; axis < 3; ++axis) {
    whole.shape[2 - grid->spec_axis[axis]] = grid->tuples.n[axis];
  }
  return whorl_check_reduction(context, how->reduction, &whole, result) && !whorl_is_empty(result);
}

whorl_status whorl_grid_reduce(whorl_context *context, const whorl_grid_spec *grid,
                               const whorl_grid_reduction *how, const whorl_tensor *a,
                               const whorl_tensor *result) {
  whorl_grid *made = NULL;
  if (whorl_grid_make(context, grid, true, &made) == WHORL_OK && check_arrays(made, how, a, result)) {
    const bool averages = how->reduction == WHORL_REDUCE_MEAN || how->reduction >= WHORL_REDUCE_RMS;
    const weighing w = {made, grid, averages && how->weighting != WHORL_WEIGHTS_EQUAL,
                        how->weighting == WHORL_WEIGHTS_AUTOMATIC, whorl_grid_slab(made, made->tuples.n, 0)};
    reduce_on(&w, how, in_grid_order(made, a), in_grid_order(made, result));
  }
  whorl_grid_destroy(made);
  return whorl_end_together(context, grid->team);
}
