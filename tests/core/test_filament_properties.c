/* Properties that filaments have on any grid: seeded random shapes, masks, periodic axes and waves. */
#include "check.h"

#include <math.h>

enum { CASES = 12, MOST = 19, NODES = MOST * MOST * MOST };
static const double TWO_PI = 6.283185307179586;

typedef struct {
  int n[3];
  bool periodic[3];
  double velocity[NODES][3];
  uint8_t mask[NODES];
} sample;

static int index_of(const sample *s, const int at[3]) { return at[0] + s->n[0] * (at[1] + s->n[1] * at[2]); }

static void node_at(const sample *s, int node, int at[3]) {
  at[0] = node % s->n[0];
  at[1] = node / s->n[0] % s->n[1];
  at[2] = node / (s->n[0] * s->n[1]);
}

static int count_of(const sample *s) { return s->n[0] * s->n[1] * s->n[2]; }

static void randomise(sample *s, uint64_t *random, bool masked) {
  double phase[3][3], centre[3];
  for (int axis = 0; axis < 3; ++axis) {
    s->n[axis] = 7 + (int)(test_random(random) * (MOST - 6));
    s->periodic[axis] = test_random(random) < 0.3;
    centre[axis] = test_random(random) * s->n[axis];
    for (int c = 0; c < 3; ++c) {
      phase[axis][c] = TWO_PI * test_random(random);
    }
  }
  for (int node = 0; node < count_of(s); ++node) {
    int at[3];
    node_at(s, node, at);
    double distance2 = 0;
    for (int c = 0; c < 3; ++c) {
      s->velocity[node][c] = 0;
      for (int axis = 0; axis < 3; ++axis) {
        s->velocity[node][c] += sin(TWO_PI * at[axis] / s->n[axis] + phase[axis][c]);
      }
      distance2 += (at[c] - centre[c]) * (at[c] - centre[c]);
    }
    s->mask[node] = !masked || (distance2 > 16 && test_random(random) > 0.002);
  }
}

static whorl_filaments extract(whorl_context *context, const sample *s, bool keep_gaps) {
  whorl_grid_spec shape = {.spacing = {1, 1, 1}};
  for (int axis = 0; axis < 3; ++axis) {
    shape.points[axis] = s->n[axis];
    shape.wrap[axis] = s->periodic[axis] ? WHORL_PERIODIC : WHORL_OPEN;
  }
  const whorl_flow_spec field = {.parts = {{s->velocity, WHORL_FLOAT64, 3, WHORL_ON_HOST}},
                                 .masks = {{.array = {s->mask, WHORL_UINT8, 1, WHORL_ON_HOST}}},
                                 .precision = WHORL_DOUBLE,
                                 .keep_gaps = keep_gaps};
  whorl_filament_options options = whorl_filament_defaults();
  options.strength = 6;
  options.refinement = 2;
  whorl_grid *grid = NULL;
  whorl_flow *flow = NULL;
  whorl_filaments found;
  CHECK_OK(context, whorl_grid_create(context, &shape, &grid));
  CHECK_OK(context, whorl_flow_create(grid, &field, &flow));
  CHECK_OK(context, whorl_filaments_extract(flow, &options, &found));
  whorl_flow_destroy(flow);
  whorl_grid_destroy(grid);
  return found;
}

static double total_length(const whorl_lines *lines) {
  double length = 0;
  for (int64_t line = 0; line < lines->line_count; ++line) {
    length += line == 0 || lines->filament_id[line] != lines->filament_id[line - 1] ? lines->length[line] : 0;
  }
  return length;
}

/* On the grid's boundary, or on a cell that has an invalid corner. */
static bool may_end_at(const sample *s, const double point[3]) {
  bool allowed = false;
  for (int corner = 0; corner < 27; ++corner) {
    int at[3];
    bool near = true;
    for (int axis = 0, digits = corner; axis < 3; ++axis, digits /= 3) {
      const int node = (int)lround(point[axis]) + digits % 3 - 1, n = s->n[axis];
      allowed |= !s->periodic[axis] && (point[axis] == 0 || point[axis] == n - 1);
      near &= fabs(node - point[axis]) <= 1;
      at[axis] = (node + n) % n;
    }
    allowed |= near && !s->mask[index_of(s, at)];
  }
  return allowed;
}

/* Every line that enters a valid cell leaves it: lines step from face to face, and never stop inside. */
static void check_flux_balance(const sample *s, const whorl_lines *lines) {
  for (int64_t line = 0; line < lines->line_count; ++line) {
    const double *first = lines->points + 3 * lines->offsets[line];
    const double *last = lines->points + 3 * (lines->offsets[line + 1] - 1);
    for (const double *x = first; x < last + 3; ++x) {
      CHECK(x + 3 >= last + 3 || fabs(x[3] - x[0]) < 1);
    }
    const bool starts = line == 0 || lines->filament_id[line - 1] != lines->filament_id[line];
    const bool ends = line + 1 == lines->line_count || lines->filament_id[line + 1] != lines->filament_id[line];
    CHECK(lines->closed[line] || !starts || may_end_at(s, first));
    CHECK(lines->closed[line] || !ends || may_end_at(s, last));
    for (int axis = 0; axis < 3 && !ends; ++axis) {
      CHECK(fabs(remainder(last[3 + axis] - last[axis], s->n[axis])) < 1e-9);
    }
  }
}

/* Adds a uniform flow, which is a change of gauge, and expects the very same lines. */
static void check_gauge_invariance(whorl_context *context, const sample *s, const whorl_lines *lines,
                                   uint64_t *random) {
  static sample moved;
  moved = *s;
  for (int c = 0; c < 3; ++c) {
    const double drift = 200 * (test_random(random) - 0.5);
    for (int node = 0; node < count_of(s); ++node) {
      moved.velocity[node][c] += drift;
    }
  }
  whorl_filaments found = extract(context, &moved, false);
  CHECK(found.lines.point_count == lines->point_count);
  for (int64_t i = 0; i < 3 * lines->point_count; ++i) {
    CHECK(fabs(found.lines.points[i] - lines->points[i]) < 1e-3);
  }
  whorl_lines_free(&found.lines);
}

/* Exchanging x and z mirrors the flow. The seeded start differs, so the lines agree only in bulk. */
static void check_axis_permutation(whorl_context *context, const sample *s, const whorl_filaments *original) {
  static sample mirrored;
  for (int axis = 0; axis < 3; ++axis) {
    mirrored.n[axis] = s->n[2 - axis];
    mirrored.periodic[axis] = s->periodic[2 - axis];
  }
  for (int node = 0; node < count_of(s); ++node) {
    int at[3];
    node_at(s, node, at);
    const int image = index_of(&mirrored, (int[]){at[2], at[1], at[0]});
    mirrored.mask[image] = s->mask[node];
    for (int c = 0; c < 3; ++c) {
      mirrored.velocity[image][c] = s->velocity[node][2 - c];
    }
  }
  whorl_filaments found = extract(context, &mirrored, false);
  CHECK(fabs(total_length(&found.lines) / total_length(&original->lines) - 1) < 0.15);
  whorl_lines_free(&found.lines);
}

int main(int argc, char **argv) {
  whorl_context *context = test_context(argc, argv);
  static sample s;
  uint64_t random = 1;
  for (int trial = 0; trial < CASES; ++trial) {
    randomise(&s, &random, trial % 2);
    whorl_filaments found = extract(context, &s, false);
    CHECK(found.lines.filament_count > 3 && found.converged);
    check_flux_balance(&s, &found.lines);
    check_gauge_invariance(context, &s, &found.lines, &random);
    check_axis_permutation(context, &s, &found);
    whorl_lines_free(&found.lines);
    found = extract(context, &s, true);
    check_flux_balance(&s, &found.lines);
    whorl_lines_free(&found.lines);
  }
  whorl_context_destroy(context);
  return 0;
}
