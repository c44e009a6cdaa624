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

/* The cells that a rank's crossings enter have faces on its nearest ghosts, so it finds the crossings there
 * too. */
static int traced_parts(const whorl_lattice *lattice, whorl_lattice parts[1 + WHORL_MARGINS]) {
  parts[0] = *lattice;
  return 1 + whorl_lattice_margins(lattice, 1, 1, parts + 1);
}

/* Numbers the crossings in args->first, and returns how many there are. */
static int64_t number_crossings(const whorl_tracing *tracing, count_crossings_args args) {
  const whorl_engine engine = whorl_alone(tracing->engine);
  const int64_t nodes = args.lattice.count, cleared = args.lattice.spread ? 0 : nodes;
  whorl_zero(engine, args.first ? args.first + cleared : NULL, sizeof *args.first * (nodes + 1 - cleared));
  whorl_lattice parts[1 + WHORL_MARGINS];
  const int part_count = traced_parts(&args.lattice, parts);
  double total = 0;
  for (int part = 0; part < part_count; ++part) {
    double found[1];
    args.lattice = parts[part];
    run_count_crossings(engine, &args, found);
    total += found[0];
  }
  if (total >= INT32_MAX) {
    whorl_fail(tracing->grid->context, WHORL_INVALID_INPUT,
               "The lines would have %.3g points, and the limit is 2^31. Raise the strength.", total);
  }
  whorl_scan(engine, args.first, nodes + 1);
  uint32_t count = (uint32_t)fmin(total, INT32_MAX);
  if (part_count > 1 && args.first) { /* round a short periodic axis, parts overlap */
    whorl_download(engine, &count, args.first + nodes, sizeof count);
  }
  return count;
}

/* Returns the linked crossings, on the host. Unless NULL, `loops` are summed while the host goes on. */
static whorl_crossing *find_crossings(const whorl_tracing *tracing, int64_t *count, loop_rows *loops) {
  whorl_context *context = tracing->grid->context;
  const whorl_engine engine = tracing->engine;
  const whorl_level *level = tracing->level;
  const int64_t nodes = level->lattice.count;
  find_phases_args args = {
      .lattice = level->lattice, .psi = tracing->psi, .turns = level->turns, .valid = level->valid};
  void *scratch = whorl_allocate_reals(engine, nodes + 1); /* first the phases, then the counts */
  args.phases = scratch;
  args.first = scratch;
  args.jumps = whorl_allocate(engine, (size_t)nodes * sizeof *args.jumps);
  whorl_share(engine, &level->lattice, whorl_complexes(engine, tracing->psi, 1));
  run_find_phases(engine, &args);
  FOR_SWEEP(engine, &args.lattice, whorl_reals(engine, args.phases, 1)) { run_find_jumps(engine, &args); }
  if (level->valid) {
    run_hide_jumps(engine, &args);
  }
  whorl_share(engine, &level->lattice, (whorl_values){args.jumps, 1, sizeof *args.jumps});
  *count = number_crossings(tracing, args);
  const size_t bytes = (size_t)*count * sizeof *args.crossings;
  args.crossings = whorl_allocate(engine, bytes);
  whorl_lattice parts[1 + WHORL_MARGINS];
  for (int part = traced_parts(&level->lattice, parts) - 1; part >= 0; --part) {
    args.lattice = parts[part];
    run_place_crossings(engine, &args);
  }
  run_link_crossings(engine,
                     &(link_crossings_args){*count, level->lattice, args.jumps, args.first, args.crossings});
  whorl_crossing *crossings = whorl_allocate_host(context, bytes);
  whorl_download(engine, crossings, args.crossings, bytes);
  if (loops) {
    *loops = sum_loop_rows(tracing, args.jumps);
  }
  whorl_release(engine, args.crossings);
  whorl_release(engine, args.jumps);
  whorl_release(engine, scratch);
  return crossings;
}

void whorl_trace(const whorl_tracing *tracing, whorl_lines *lines, double *loop_error) {
  *lines = (whorl_lines){0};
  int64_t count = 0;
  loop_rows loops = {0};
  whorl_crossing *crossings = find_crossings(tracing, &count, loop_error ? &loops : NULL);
  if (tracing->level->lattice.spread) {
    crossings = whorl_join_crossings(tracing, crossings, &count);
  }
  whorl_chains chains = whorl_follow_crossings(tracing, crossings, count);
  free(crossings);
  whorl_chains_to_lines(tracing, &chains, lines);
  whorl_chains_free(&chains);
  if (loop_error) {
    *loop_error = rms_excess(tracing, loops);
  }
  whorl_release(tracing->engine, loops.sums);
  if (!whorl_ok(tracing->grid->context)) {
    whorl_lines_free(lines);
  }
}
