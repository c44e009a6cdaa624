/* The geometry of curvilinear grids: seams, periods, node positions and handedness. */
#include "grid/grid.h"

#include "sets/curvilinear.h"

typedef struct {
  double shift[3];   /* the mean of last point - first point, over the lines along an axis */
  double closing[3]; /* the mean of the first and last edges */
  double spread;     /* the largest departure from that shift, in edge lengths */
  double gap;        /* the largest distance from first to last point, in edge lengths */
} axis_ends;

/* Compares the two end planes of an axis on at most 32 x 32 of its lines. */
static axis_ends compare_ends(const whorl_layout *points, typed_array positions, int axis) {
  const int p = next_axis(axis), q = previous_axis(axis);
  const int64_t step = points->stride[axis], last = (points->n[axis] - 1) * step;
  axis_ends ends = {{0}, {0}, 0, 0};
  int lines = 0;
  for (int pass = 0; pass < 2; ++pass) {
    for (int v = 0; v < points->n[q]; v += (points->n[q] + 31) / 32) {
      for (int u = 0; u < points->n[p]; u += (points->n[p] + 31) / 32) {
        const int64_t first = u * points->stride[p] + v * points->stride[q];
        double shift[3], edge[3], departure[3];
        for (int c = 0; c < 3; ++c) {
          const double low = typed_load(positions, first, c), high = typed_load(positions, first + last, c);
          shift[c] = high - low;
          edge[c] = (typed_load(positions, first + step, c) - low + high -
                     typed_load(positions, first + last - step, c)) /
                    2;
          departure[c] = shift[c] - ends.shift[c];
        }
        const double length2 = dot3(edge, edge);
        if (pass == 0) {
          ++lines;
          for (int c = 0; c < 3; ++c) {
            ends.shift[c] += departure[c] / lines;
            ends.closing[c] += (edge[c] - ends.closing[c]) / lines;
          }
        } else if (dot3(shift, shift) > 0) { /* a line collapsed to a point says nothing */
          ends.spread = fmax(ends.spread, sqrt(dot3(departure, departure) / length2));
          ends.gap = fmax(ends.gap, sqrt(dot3(shift, shift) / length2));
        }
      }
    }
  }
  return ends;
}

/* Closes an axis whose ends meet, and finds the period of one that the caller declared periodic. */
static void join_ends(whorl_grid *grid, typed_array positions, int axis) {
  whorl_lattice *lattice = &grid->lattice;
  if (grid->points.n[axis] < 4 && !lattice->wraps[axis]) {
    return;
  }
  const axis_ends ends = compare_ends(&grid->points, positions, axis);
  const bool cells = grid->centering == WHORL_AT_CELLS, repeated = lattice->n[axis] < grid->tuples.n[axis];
  if (ends.gap < 0.05) {
    lattice->n[axis] = grid->cells.n[axis];
    lattice->wraps[axis] = true;
    *lattice = whorl_lattice_make(lattice->n, lattice->wraps);
  } else if (lattice->wraps[axis] && ends.spread < 0.05) {
    const int more_edges = cells ? -repeated : !repeated;
    for (int c = 0; c < 3; ++c) {
      grid->geometry.period[axis][c] = ends.shift[c] + more_edges * ends.closing[c];
    }
  } else if (lattice->wraps[axis] && ends.gap > 2) { /* else a ring that lacks only its closing cell */
    whorl_fail(grid->context, WHORL_INVALID_INPUT,
               "The ends of the periodic %c axis neither meet nor differ by one shift. Make it open.",
               "xyz"[grid->spec_axis[axis]]);
  }
}

static void survey(whorl_grid *grid, whorl_engine engine) {
  double sums[SURVEY_TERMS];
  run_survey_cells(engine, &(survey_cells_args){grid->lattice, grid->geometry}, sums);
  if (grid->lattice.n[2] == 1) {
    for (int c = 0; c < 3; ++c) {
      grid->geometry.axes[2][c] = sums[SURVEY_NORMAL + c];
    }
    whorl_upward_normal(grid->geometry.axes[2]);
    run_survey_cells(engine, &(survey_cells_args){grid->lattice, grid->geometry}, sums);
  }
  const double right = sums[SURVEY_RIGHT_HANDED], left = sums[SURVEY_LEFT_HANDED];
  if (sums[SURVEY_NOT_FINITE] > 0) {
    whorl_fail(grid->context, WHORL_INVALID_INPUT, "Some point coordinates are not finite. Repair the grid.");
  } else if (right + left == 0 && grid->lattice.n[1] > 1) {
    whorl_fail(grid->context, WHORL_INVALID_INPUT,
               "Every cell of the grid is flat: it has zero spacing along an axis. Repair the grid.");
  } else if (fmin(right, left) > 0.02 * (right + left)) { /* real meshes have a few inverted corners */
    whorl_fail(grid->context, WHORL_INVALID_INPUT,
               "The grid's coordinates double back: %.0f of its %.0f cells are inside out. Repair the grid, or "
               "resample it to an image.",
               fmin(right, left), right + left);
  }
  grid->left_handed = left > right;
  for (int axis = 0; axis < 3; ++axis) {
    const double lines = (double)grid->lattice.count / grid->lattice.n[axis];
    grid->mean_spacing[axis] =
        sums[SURVEY_LENGTH + axis] / (lines * int_max(1, lattice_edges(&grid->lattice, axis)));
  }
}

void whorl_grid_set_curvilinear(whorl_grid *grid, const whorl_grid_spec *spec) {
  whorl_context *context = grid->context;
  const whorl_engine engine = whorl_engine_of(context, WHORL_DOUBLE);
  if (spec->positions.location != WHORL_ON_HOST) {
    whorl_fail(context, WHORL_INVALID_INPUT, "The grid's positions are on the device. Pass them on the host.");
  }
  if (!whorl_check_array(context, &spec->positions, 3, "position") ||
      !whorl_require_memory(context,
                            24.0 * (double)grid->lattice.count +
                                whorl_stage_bytes(engine, &spec->positions, grid->points.count),
                            "The grid's geometry")) {
    return;
  }
  for (int axis = 0; axis < 3; ++axis) {
    join_ends(grid, (typed_array){spec->positions.data, (int)spec->positions.type, 3}, axis);
  }
  grid->geometry.nodes = grid->device_tables = whorl_allocate_reals(engine, 3 * grid->lattice.count);
  const whorl_staged positions = whorl_stage(engine, &spec->positions, grid->points.count);
  run_place_nodes(engine, &(place_nodes_args){grid->lattice, grid->points, positions.view,
                                              grid->centering == WHORL_AT_CELLS, grid->device_tables});
  whorl_unstage(engine, positions);
  survey(grid, engine);
}
