/* The device's part of tracing: finds, compacts and links the crossings. */
#include "lines/trace.h"

#include <stdlib.h>

enum { RECTANGLES_AN_AXIS = 96 };

/* Spread by an additive low-discrepancy sequence. */
static int place_rectangles(const whorl_tracing *tracing, whorl_rectangle *rectangles) {
  const whorl_lattice *lattice = &tracing->level->lattice;
  static const double strides[3] = {0.8191725134, 0.6710436067, 0.5497004779};
  const bool layer = lattice->n[2] == 1;
  int count = 0;
  for (int axis = layer ? 2 : 0; axis < 3; ++axis) {
    const int lower = axis == 0 ? 1 : 0, higher = axis == 2 ? 1 : 2;
    /* A CPU thread should walk along memory, and neighbouring GPU threads should lie along it. */
    const int inner = whorl_on_gpu(tracing->grid->context) ? higher : lower;
    for (int i = 0; i < (layer ? RECTANGLES_AN_AXIS / 3 : RECTANGLES_AN_AXIS); ++i) {
      whorl_rectangle *r = &rectangles[count++];
      *r = (whorl_rectangle){axis, inner, lattice->n[inner] / 2, lattice->n[lower + higher - inner] / 2, {0}};
      for (int c = 0; c < 3; ++c) {
        r->low[c] =
            (int)(fmod(0.5 + count * strides[c], 1) * (c == axis ? lattice->n[c] : (lattice->n[c] + 1) / 2));
      }
    }
  }
  return count;
}

/* For each row of each rectangle, its excess of flux over winding and its valid faces; on the device. */
typedef struct {
  int rectangles, rows;
  void *sums;
} loop_rows;

static loop_rows sum_loop_rows(const whorl_tracing *tracing, const uint32_t *jumps) {
  const whorl_engine engine = tracing->engine;
  whorl_rectangle rectangles[3 * RECTANGLES_AN_AXIS];
  loop_rows loops = {place_rectangles(tracing, rectangles), 1, NULL};
  for (int i = 0; i < loops.rectangles; ++i) {
    loops.rows = int_max(loops.rows, rectangles[i].rows);
  }
  const int64_t count = (int64_t)loops.rectangles * loops.rows;
  void *placed = whorl_allocate_copy(engine, rectangles, sizeof *rectangles * loops.rectangles);
  loops.sums = whorl_allocate(engine, 2 * sizeof(float) * count);
  run_sum_excess(engine, &(sum_excess_args){count, tracing->level->lattice, tracing->level->turns, jumps,
                                            placed, loops.rows, loops.sums});
  whorl_release(engine, placed);
  return loops;
}

static double rms_excess(const whorl_tracing *tracing, loop_rows loops) {
  const size_t bytes = 2 * sizeof(float) * loops.rectangles * loops.rows;
  float(*sums)[2] = whorl_allocate_host(tracing->grid->context, bytes);
  whorl_download(tracing->engine, sums, loops.sums, bytes);
  double totals[3 * RECTANGLES_AN_AXIS][2] = {{0}}, squares = 0, counted = 0;
  for (int64_t i = 0; i < loops.rectangles && whorl_ok(tracing->grid->context); ++i) {
    for (int64_t row = i * loops.rows; row < (i + 1) * loops.rows; ++row) {
      totals[i][0] += sums[row][0];
      totals[i][1] += sums[row][1];
    }
  }
  free(sums);
  whorl_add_up(tracing->grid->team, totals[0], sizeof totals / sizeof(double));
  for (int i = 0; i < loops.rectangles; ++i) {
    squares += totals[i][0] * totals[i][0];
    counted += totals[i][1] > 0;
  }
  return sqrt(squares / fmax(counted, 1));
}

static void check_count(const whorl_tracing *tracing, double points) {
  if (points >= INT32_MAX) {
    whorl_fail(tracing->grid->context, WHORL_INVALID_INPUT,
               "The lines would have %.3g points, and the limit is 2^31. Raise the strength.", points);
  }
}

/* Numbers the crossings in args.first, and returns how many there are. The cells that a rank's crossings enter
 * have faces on its nearest ghosts, so it finds the crossings there too. */
static int64_t number_crossings(const whorl_tracing *tracing, count_crossings_args args) {
  const whorl_engine engine = whorl_alone(tracing->engine);
  const int64_t nodes = args.lattice.count, cleared = args.lattice.spread ? 0 : nodes;
  whorl_zero(engine, args.first ? args.first + cleared : NULL, sizeof *args.first * (nodes + 1 - cleared));
  whorl_lattice parts[1 + WHORL_MARGINS] = {args.lattice};
  const int part_count = 1 + whorl_lattice_margins(&args.lattice, 1, 1, parts + 1);
  double total = 0;
  for (int part = 0; part < part_count; ++part) {
    double found[1];
    args.lattice = parts[part];
    run_count_crossings(engine, &args, found);
    total += found[0];
  }
  check_count(tracing, total);
  whorl_scan(engine, args.first, nodes + 1);
  uint32_t count = (uint32_t)fmin(total, INT32_MAX);
  if (part_count > 1 && args.first) { /* round a short periodic axis, parts overlap */
    whorl_download(engine, &count, args.first + nodes, sizeof count);
  }
  return count;
}

int64_t whorl_count_found(const whorl_found *found, int fields) {
  int64_t count = 0;
  for (int field = 0; field < fields; ++field) {
    count += found[field].count;
  }
  return count;
}

whorl_crossing *whorl_take_crossings(const whorl_tracing *tracing, const whorl_found *found, int fields) {
  const int64_t count = whorl_count_found(found, fields);
  check_count(tracing, (double)count);
  whorl_crossing *crossings = whorl_allocate_host(tracing->grid->context, sizeof *crossings * count);
  for (int64_t field = 0, first = 0; field < fields; first += found[field++].count) {
    if (crossings) {
      whorl_download(tracing->engine, crossings + first, found[field].crossings,
                     sizeof *crossings * found[field].count);
    }
    whorl_release(tracing->engine, found[field].crossings);
  }
  return crossings;
}

static void gather_filaments(const whorl_tracing *tracing, whorl_found *found) {
  whorl_crossing *joined =
      whorl_join_crossings(tracing, whorl_take_crossings(tracing, found, 1), &found->count);
  found->crossings = whorl_allocate_copy(tracing->engine, joined, sizeof *joined * found->count);
  free(joined);
}

/* *jumps receives the edges' jumps, to release. */
static whorl_found find_crossings(const whorl_tracing *tracing, void **jumps) {
  const whorl_engine engine = tracing->engine;
  const whorl_level *level = tracing->level;
  const int64_t nodes = level->lattice.count;
  crossing_args args = {
      .lattice = level->lattice, .psi = tracing->psi, .turns = level->turns, .valid = level->valid};
  void *scratch = whorl_allocate_reals(engine, nodes + 1); /* first the phases, then the counts */
  args.phases = scratch;
  args.first = scratch;
  *jumps = args.jumps = whorl_allocate(engine, (size_t)nodes * sizeof *args.jumps);
  whorl_share(engine, &level->lattice, whorl_complexes(engine, tracing->psi, 1));
  run_find_phases(engine, &args);
  FOR_SWEEP(engine, &args.lattice, whorl_reals(engine, args.phases, 1)) {
    (level->turns ? run_find_jumps : run_find_bare_jumps)(engine, &args);
  }
  if (level->valid) {
    run_hide_jumps(engine, &args);
  }
  whorl_share(engine, &level->lattice, (whorl_values){args.jumps, 1, sizeof *args.jumps});
  args.count = number_crossings(tracing, args);
  args.crossings = whorl_allocate(engine, (size_t)args.count * sizeof *args.crossings);
  run_place_crossings(engine, &args);
  run_link_crossings(engine, &args);
  whorl_release(engine, scratch);
  whorl_found found = {.crossings = args.crossings, .count = args.count};
  if (level->lattice.spread) {
    gather_filaments(tracing, &found);
  }
  return found;
}

whorl_found whorl_find_crossings(const whorl_tracing *tracing) {
  void *jumps = NULL;
  const whorl_found found = find_crossings(tracing, &jumps);
  whorl_release(tracing->engine, jumps);
  return found;
}

void whorl_trace(const whorl_tracing *tracing, whorl_lines *lines, double *loop_error) {
  void *jumps = NULL;
  whorl_found found = find_crossings(tracing, &jumps);
  whorl_crossing *crossings = whorl_take_crossings(tracing, &found, 1);
  /* The device sums them while the host draws. */
  const loop_rows loops = loop_error ? sum_loop_rows(tracing, jumps) : (loop_rows){0};
  whorl_release(tracing->engine, jumps);
  whorl_draw_lines(tracing, crossings, &found, 1, lines);
  if (loop_error) {
    *loop_error = rms_excess(tracing, loops);
  }
  whorl_release(tracing->engine, loops.sums);
  if (!whorl_ok(tracing->grid->context)) {
    whorl_lines_free(lines);
  }
}
