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
  double squares = 0, counted = 0;
  for (int64_t i = 0; i < loops.rectangles && whorl_ok(tracing->grid->context); ++i) {
    double excess = 0, faces = 0;
    for (int64_t row = i * loops.rows; row < (i + 1) * loops.rows; ++row) {
      excess += sums[row][0];
      faces += sums[row][1];
    }
    squares += excess * excess;
    counted += faces > 0;
  }
  free(sums);
  return sqrt(squares / fmax(counted, 1));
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
  run_find_phases(engine, &args);
  run_find_jumps(engine, &args);
  if (level->valid) {
    run_hide_jumps(engine, &args);
  }
  double total[1];
  run_count_crossings(engine, &args, total);
  if (total[0] >= INT32_MAX) {
    whorl_fail(context, WHORL_INVALID_INPUT,
               "The lines would have %.3g points, and the limit is 2^31. Raise the strength.", total[0]);
  }
  *count = (int64_t)total[0];
  whorl_zero(engine, scratch ? args.first + nodes : NULL, sizeof *args.first);
  whorl_scan(engine, args.first, nodes + 1);
  const size_t bytes = (size_t)*count * sizeof *args.crossings;
  args.crossings = whorl_allocate(engine, bytes);
  run_place_crossings(engine, &args);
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
