/* Cuts chains at periodic boundaries, and gives them positions, lengths and swirl. */
#include "lines/trace.h"

#include <stdlib.h>
#include <string.h>

#include "lines/errand.h"
#include "sets/sample.h"

typedef struct {
  int64_t point, line;
} place;

/* Receives one chain's lines; while `lines` has no arrays it only counts. */
typedef struct {
  const whorl_grid *grid;
  const whorl_lines *lines;
  place at;
  int64_t piece_start, end_point; /* the next chain's points start at the latter */
  int laps[3];                    /* the period that the current piece lies in */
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
  for (int axis = 0; axis < 3 && w->at.point < w->end_point; ++axis) {
    w->lines->grid_points[3 * w->at.point + axis] =
        point[axis] - w->laps[axis] * (double)w->grid->lattice.n[axis];
  }
  ++w->at.point;
}

static void end_piece(writer *w) {
  const whorl_lines *lines = w->lines;
  if (w->at.point == w->piece_start + 1 && w->grid->lattice.n[2] > 1) { /* a line only touched the period */
    --w->at.point;
    return;
  }
  if (lines->grid_points) {
    lines->offsets[w->at.line + 1] = w->at.point;
    const double *first = lines->grid_points + 3 * w->piece_start;
    double *last = lines->grid_points + 3 * (w->at.point - 1);
    if (fabs(last[0] - first[0]) + fabs(last[1] - first[1]) + fabs(last[2] - first[2]) < 1e-9) {
      memmove(last, first, 3 * sizeof *last); /* a loop through a seam closes to the last bit */
    }
  }
  ++w->at.line;
  w->piece_start = w->at.point;
}

/* Where the step from one point to the next first leaves the current period. */
typedef struct {
  int axis, turn; /* the axis is -1 if it does not */
  bool at_start;
  double point[3];
} cut;

static cut first_cut(writer *w, const double from[3], const double to[3]) {
  cut found = {.axis = -1};
  double soonest = 2, border = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double n = w->grid->lattice.n[axis], start = period_start(w->grid) + w->laps[axis] * n;
    const int turn = (to[axis] >= start + n) - (to[axis] < start);
    if (turn == 0 || !w->grid->lattice.wraps[axis]) {
      continue;
    }
    const double at = turn > 0 ? start + n : start;
    if (!is_cut(w->grid, axis)) {
      w->laps[axis] += turn;
    } else if (to[axis] != at && (at - from[axis]) / (to[axis] - from[axis]) < soonest) {
      soonest = (at - from[axis]) / (to[axis] - from[axis]);
      border = at;
      found = (cut){axis, turn, soonest == 0, {0}};
    }
  }
  for (int axis = 0; axis < 3 && found.axis >= 0; ++axis) {
    found.point[axis] = axis == found.axis ? border : from[axis] + soonest * (to[axis] - from[axis]);
  }
  return found;
}

/* Point i of a chain; a closed one goes on round, a whole number of periods further. */
static void chain_point(const whorl_chains *chains, int64_t chain, int64_t i, double point[3]) {
  const int64_t steps = chains->list[chain].size - 1;
  double(*points)[3] = chains->points + chains->list[chain].start;
  const bool again = chains->list[chain].closed && i >= steps;
  for (int axis = 0; axis < 3; ++axis) {
    point[axis] =
        again ? points[i - steps][axis] + rint(points[steps][axis] - points[0][axis]) : points[i][axis];
  }
}

static void enter_period_of(writer *w, const double point[3]) {
  for (int axis = 0; axis < 3; ++axis) {
    w->laps[axis] = lap_of(w->grid, point, axis);
  }
}

/* The first step of a chain that is cut; 0 if none is. */
static int64_t first_cut_step(writer *w, const whorl_chains *chains, int64_t chain) {
  double(*points)[3] = chains->points + chains->list[chain].start;
  enter_period_of(w, points[0]);
  for (int64_t i = 1; i < chains->list[chain].size; ++i) {
    if (first_cut(w, points[i - 1], points[i]).axis >= 0) {
      return i;
    }
  }
  return 0;
}

/* A loop that is cut is written from its first cut round to the same cut, so that it has no other joint. */
static void write_chain(writer *w, const whorl_chains *chains, int64_t chain) {
  const bool *wraps = w->grid->lattice.wraps, periodic = wraps[0] || wraps[1] || wraps[2];
  const int64_t steps = chains->list[chain].size - 1, first_point = w->at.point;
  const int64_t first = periodic && chains->list[chain].closed ? first_cut_step(w, chains, chain) : 0;
  double from[3], to[3];
  chain_point(chains, chain, first > 0 ? first - 1 : 0, to);
  if (first == 0) {
    enter_period_of(w, to);
    add_point(w, to);
  }
  for (int64_t i = first > 0 ? first : 1; i <= first + steps; ++i) {
    memcpy(from, to, sizeof from);
    chain_point(chains, chain, i, to);
    for (cut c; periodic && (c = first_cut(w, from, to)).axis >= 0;) {
      if (w->at.point > first_point) {
        if (!c.at_start) {
          add_point(w, c.point);
        }
        end_piece(w);
        if (first > 0 && i == first + steps) {
          return;
        }
      }
      w->laps[c.axis] += c.turn;
      add_point(w, c.point);
    }
    add_point(w, to);
  }
  end_piece(w);
}

/* Where each chain's points and lines start, and after them their totals. */
static place *plan_places(const whorl_tracing *tracing, const whorl_chains *chains) {
  place *starts = whorl_allocate_host(tracing->grid->context, sizeof *starts * (chains->count + 1));
  if (!starts) {
    return NULL;
  }
#pragma omp parallel for num_threads(chains->threads) schedule(dynamic, 4)
  for (int64_t chain = 0; chain < chains->count; ++chain) {
    writer w = {.grid = tracing->grid, .lines = &(whorl_lines){0}};
    write_chain(&w, chains, chain);
    starts[chain + 1] = w.at;
  }
  starts[0] = (place){0, 0};
  for (place *start = starts; start < starts + chains->count; ++start) {
    start[1] = (place){start[0].point + start[1].point, start[0].line + start[1].line};
  }
  return starts;
}

static void bring_back(whorl_engine engine, const whorl_errand *errand, void *results, size_t bytes,
                       void *values) {
  void *room = whorl_errand_room(errand, bytes, values);
  whorl_download(engine, room, results, bytes * errand->count);
  whorl_errand_answer(errand, room, bytes, values);
}

static void locate(const whorl_tracing *tracing, whorl_lines *lines) {
  const whorl_engine engine = tracing->engine;
  whorl_errand errand =
      whorl_errand_begin(tracing->grid, lines->grid_points, lines->point_count, (int[]){0, 1, 2});
  const size_t bytes = (size_t)errand.count * sizeof(double);
  void *points = whorl_allocate_copy(engine, errand.points, 3 * bytes);
  const locate_points_args args = {errand.count,
                                   tracing->grid->lattice,
                                   tracing->grid->geometry,
                                   tracing->velocity,
                                   points,
                                   whorl_allocate(engine, 3 * bytes),
                                   whorl_allocate(engine, bytes)};
  run_locate_points(engine, &args);
  bring_back(engine, &errand, args.positions, 3 * sizeof(double), lines->points);
  if (tracing->velocity) {
    bring_back(engine, &errand, args.swirl, sizeof(double), lines->swirl);
  }
  whorl_release(engine, args.swirl);
  whorl_release(engine, args.positions);
  whorl_release(engine, points);
  whorl_errand_end(&errand);
}

static void describe(const whorl_tracing *tracing, const whorl_chains *chains, int64_t chain, int64_t first_id,
                     const place span[2], const whorl_lines *lines) {
  const whorl_grid *grid = tracing->grid;
  double length = 0;
  for (int64_t line = span[0].line; line < span[1].line; ++line) {
    for (const double *x = lines->points + 3 * lines->offsets[line];
         x + 3 < lines->points + 3 * lines->offsets[line + 1]; x += 3) {
      const double step[3] = {x[3] - x[0], x[4] - x[1], x[5] - x[2]};
      length += sqrt(dot3(step, step));
    }
  }
  const int sign = grid->lattice.n[2] > 1 ? 1
                   : grid->left_handed    ? -chains->list[chain].direction
                                          : chains->list[chain].direction;
  for (int64_t line = span[0].line; line < span[1].line; ++line) {
    lines->filament_id[line] = first_id + chain;
    lines->length[line] = length;
    lines->closed[line] = chains->list[chain].closed;
    lines->circulation[line] = sign * tracing->circulation;
  }
  for (int64_t i = span[0].point; i < span[1].point && (grid->spec_axis[0] != 0 || grid->spec_axis[2] != 2);
       ++i) {
    double *point = lines->grid_points + 3 * i;
    const double own[3] = {point[0], point[1], point[2]};
    for (int axis = 0; axis < 3; ++axis) {
      point[grid->spec_axis[axis]] = own[axis];
    }
  }
}

void whorl_draw_lines(const whorl_tracing *tracing, whorl_crossing *crossings, whorl_found *found, int fields,
                      whorl_lines *lines) {
  whorl_context *context = tracing->grid->context;
  whorl_chains chains = whorl_follow_crossings(tracing, crossings, found, fields);
  free(crossings);
  place *starts = plan_places(tracing, &chains);
  const place total = starts ? starts[chains.count] : (place){0, 0};
  int64_t first_id = 0;
  *lines = (whorl_lines){.point_count = total.point, .line_count = total.line};
  lines->filament_count = whorl_count_up(tracing->grid->team, chains.count, &first_id);
  whorl_lines_allocate(context, lines, tracing->velocity != NULL);
  if (starts && whorl_ok(context)) {
#pragma omp parallel for num_threads(chains.threads) schedule(dynamic, 4)
    for (int64_t chain = 0; chain < chains.count; ++chain) {
      write_chain(
          &(writer){tracing->grid, lines, starts[chain], starts[chain].point, starts[chain + 1].point, {0}},
          &chains, chain);
    }
    locate(tracing, lines);
  }
  if (starts && whorl_ok(context)) {
#pragma omp parallel for num_threads(chains.threads) schedule(dynamic, 4)
    for (int64_t chain = 0; chain < chains.count; ++chain) {
      describe(tracing, &chains, chain, first_id, starts + chain, lines);
    }
    for (int field = 0; field < fields; ++field) {
      found[field].end_line = starts[found[field].end_chain].line;
    }
  }
  free(starts);
  whorl_chains_free(&chains);
}
