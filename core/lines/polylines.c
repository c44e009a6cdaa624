/* Cuts chains at periodic boundaries, and gives them positions, lengths and swirl. */
#include "lines/trace.h"

#include <stdlib.h>
#include <string.h>

#include "sets/sample.h"

/* Receives lines; while it has no arrays it only counts. */
typedef struct {
  const whorl_grid *grid;
  whorl_lines *lines;
  int laps[3]; /* the period that the current piece lies in */
} writer;

/* Where a period starts, in node indices. */
static double period_start(const whorl_grid *grid) { return grid->centering == WHORL_AT_CELLS ? -0.5 : 0; }

static bool is_cut(const whorl_grid *grid, int axis) {
  return dot3(grid->geometry.period[axis], grid->geometry.period[axis]) > 0; /* not at an O-grid's seam */
}

static int lap_of(const whorl_grid *grid, const double point[3], int axis) {
  return grid->lattice.wraps[axis] ? (int)floor((point[axis] - period_start(grid)) / grid->lattice.n[axis]) : 0;
}

static void add_point(writer *w, const double point[3]) {
  for (int axis = 0; axis < 3 && w->lines->grid_points; ++axis) {
    w->lines->grid_points[3 * w->lines->point_count + axis] = point[axis] - w->laps[axis] * (double)w->grid->lattice.n[axis];
  }
  ++w->lines->point_count;
}

static void end_line(writer *w, int64_t chain) {
  if (w->lines->grid_points) {
    w->lines->filament_id[w->lines->line_count] = chain;
    w->lines->offsets[w->lines->line_count + 1] = w->lines->point_count;
  }
  ++w->lines->line_count;
}

/* Ends a piece and starts another wherever the step from one point to the next leaves the period. */
static void cross_boundaries(writer *w, const double from[3], const double to[3], int64_t chain) {
  for (;;) {
    int first = -1, turn = 0;
    double soonest = 2, border = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const int lap = lap_of(w->grid, to, axis), sense = (lap > w->laps[axis]) - (lap < w->laps[axis]);
      const double at = period_start(w->grid) + (w->laps[axis] + (sense > 0)) * (double)w->grid->lattice.n[axis];
      if (sense != 0 && !is_cut(w->grid, axis)) {
        w->laps[axis] = lap;
      } else if (sense != 0 && to[axis] != at && (at - from[axis]) / (to[axis] - from[axis]) < soonest) {
        soonest = (at - from[axis]) / (to[axis] - from[axis]);
        border = at;
        first = axis;
        turn = sense;
      }
    }
    if (first < 0) {
      return;
    }
    double cut[3];
    for (int axis = 0; axis < 3; ++axis) {
      cut[axis] = axis == first ? border : from[axis] + soonest * (to[axis] - from[axis]);
    }
    add_point(w, cut);
    end_line(w, chain);
    w->laps[first] += turn;
    add_point(w, cut);
  }
}

static void write_chain(writer *w, const whorl_chains *chains, int64_t chain) {
  const whorl_lattice *lattice = &w->grid->lattice;
  const int64_t start = chains->offsets[chain], end = chains->offsets[chain + 1], first_point = w->lines->point_count;
  const int64_t first_line = w->lines->line_count;
  for (int axis = 0; axis < 3; ++axis) {
    w->laps[axis] = lap_of(w->grid, chains->points[start], axis);
  }
  for (int64_t i = start; i < end; ++i) {
    if (i > start && (lattice->wraps[0] || lattice->wraps[1] || lattice->wraps[2])) {
      cross_boundaries(w, chains->points[i - 1], chains->points[i], chain);
    }
    add_point(w, chains->points[i]);
  }
  end_line(w, chain);
  double *points = w->lines->grid_points;
  if (points && chains->closed[chain] && w->lines->line_count == first_line + 1) { /* to the last bit */
    double *last = points + 3 * (w->lines->point_count - 1);
    for (int axis = 0; axis < 3; ++axis) {
      last[axis] = fabs(last[axis] - points[3 * first_point + axis]) < 1e-6 ? points[3 * first_point + axis] : last[axis];
    }
  }
}

static void write_chains(const whorl_grid *grid, const whorl_chains *chains, whorl_lines *lines) {
  writer w = {grid, lines, {0}};
  lines->point_count = lines->line_count = 0;
  for (int64_t chain = 0; chain < chains->count; ++chain) {
    write_chain(&w, chains, chain);
  }
}

static void locate(const whorl_tracing *tracing, whorl_lines *lines) {
  const whorl_engine engine = tracing->engine;
  const size_t bytes = (size_t)lines->point_count * sizeof(double);
  void *points = whorl_allocate_copy(engine, lines->grid_points, 3 * bytes);
  const locate_points_args args = {lines->point_count, tracing->grid->lattice,         tracing->grid->geometry,       tracing->velocity,
                                   points,             whorl_allocate(engine, 3 * bytes), whorl_allocate(engine, bytes)};
  run_locate_points(engine, &args);
  whorl_download(engine, lines->points, args.positions, 3 * bytes);
  whorl_download(engine, lines->swirl, args.swirl, bytes);
  whorl_release(engine, args.swirl);
  whorl_release(engine, args.positions);
  whorl_release(engine, points);
}

static void describe(const whorl_tracing *tracing, const whorl_chains *chains, whorl_lines *lines) {
  const whorl_grid *grid = tracing->grid;
  for (int64_t first = 0, end = 0; first < lines->line_count; first = end) {
    const int64_t chain = lines->filament_id[first];
    double length = 0;
    for (; end < lines->line_count && lines->filament_id[end] == chain; ++end) {
      for (const double *x = lines->points + 3 * lines->offsets[end]; x + 3 < lines->points + 3 * lines->offsets[end + 1]; x += 3) {
        const double step[3] = {x[3] - x[0], x[4] - x[1], x[5] - x[2]};
        length += sqrt(dot3(step, step));
      }
    }
    const int sign = grid->lattice.n[2] > 1 ? 1 : grid->left_handed ? -chains->direction[chain] : chains->direction[chain];
    for (int64_t line = first; line < end; ++line) {
      lines->length[line] = length;
      lines->closed[line] = chains->closed[chain];
      lines->circulation[line] = sign * tracing->circulation;
    }
  }
  for (int64_t i = 0; i < lines->point_count && grid->spec_axis[2] != 2; ++i) {
    double *point = lines->grid_points + 3 * i;
    const double own[3] = {point[0], point[1], point[2]};
    for (int axis = 0; axis < 3; ++axis) {
      point[grid->spec_axis[axis]] = own[axis];
    }
  }
}

void whorl_chains_to_lines(const whorl_tracing *tracing, const whorl_chains *chains, whorl_lines *lines) {
  whorl_context *context = tracing->grid->context;
  write_chains(tracing->grid, chains, lines);
  const size_t points = (size_t)lines->point_count, count = (size_t)lines->line_count;
  lines->filament_count = chains->count;
  lines->points = whorl_allocate_host(context, 3 * points * sizeof *lines->points);
  lines->grid_points = whorl_allocate_host(context, 3 * points * sizeof *lines->grid_points);
  lines->swirl = tracing->velocity ? whorl_allocate_host(context, points * sizeof *lines->swirl) : NULL;
  lines->offsets = whorl_allocate_host(context, (count + 1) * sizeof *lines->offsets);
  lines->filament_id = whorl_allocate_host(context, count * sizeof *lines->filament_id);
  lines->circulation = whorl_allocate_host(context, count * sizeof *lines->circulation);
  lines->length = whorl_allocate_host(context, count * sizeof *lines->length);
  lines->closed = whorl_allocate_host(context, count);
  if (whorl_ok(context)) {
    lines->offsets[0] = 0;
    write_chains(tracing->grid, chains, lines);
    locate(tracing, lines);
  }
  if (whorl_ok(context)) {
    describe(tracing, chains, lines);
  }
}
