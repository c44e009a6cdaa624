/* Every call on a Clebsch map, on seeded grids of odd shapes with masks, periodic axes and refinement. */
#include "check.h"

#include <math.h>

enum { CASES = 12, MOST_SIDE = 7, MOST_TUPLES = MOST_SIDE * MOST_SIDE * MOST_SIDE, LINES = 5 };

static double number(const void *values, whorl_precision precision, int64_t index) {
  return precision == WHORL_DOUBLE ? ((const double *)values)[index] : ((const float *)values)[index];
}

static void check_fields(whorl_context *context, const whorl_clebsch *map, whorl_precision precision,
                         const uint8_t *valid, int64_t tuples) {
  const size_t bytes = (size_t)tuples * (precision == WHORL_DOUBLE ? sizeof(double) : sizeof(float));
  const whorl_clebsch_fields fields = {malloc(4 * bytes), malloc(3 * bytes), malloc(bytes), malloc(3 * bytes),
                                       malloc(4 * bytes)};
  CHECK_OK(context, whorl_clebsch_export(map, &fields));
  for (int64_t tuple = 0; tuple < tuples; ++tuple) {
    double square = 0;
    for (int c = 0; c < 4; ++c) {
      square += pow(number(fields.spinor, precision, 4 * tuple + c), 2);
      CHECK(isfinite(number(fields.gradient, precision, 4 * tuple + c)));
      CHECK(isfinite(number(fields.fit_velocity, precision, 3 * tuple + c % 3)));
    }
    const double level = valid[tuple] ? number(fields.spin, precision, 3 * tuple + 2) : -1;
    CHECK(fabs(square - valid[tuple]) < 1e-5);
    CHECK(fabs(number(fields.tube_level, precision, tuple) - level) < 1e-5);
  }
  free(fields.spinor);
  free(fields.spin);
  free(fields.tube_level);
  free(fields.fit_velocity);
  free(fields.gradient);
}

static int64_t check_lines(whorl_context *context, const whorl_clebsch *map) {
  whorl_clebsch_lines found;
  CHECK_FAILS(context, whorl_clebsch_trace(map, -1, &found), WHORL_INVALID_INPUT, "number of lines");
  CHECK_OK(context, whorl_clebsch_trace(map, LINES, &found));
  const int64_t count = found.lines.line_count;
  CHECK(found.lines.offsets[count] == found.lines.point_count);
  for (int64_t line = 0; line < count; ++line) {
    const double *spin = found.spin + 3 * line;
    CHECK(fabs(hypot(hypot(spin[0], spin[1]), spin[2]) - 1) < 1e-12);
    CHECK(fabs(found.lines.circulation[line]) == whorl_clebsch_summarise(map).strength / LINES);
  }
  whorl_clebsch_lines_free(&found);
  return count;
}

/* Returns the number of lines. */
static int64_t check_case(whorl_context *context, int index, uint64_t *state) {
  whorl_grid_spec shape = {.centering = index % 4 == 3 ? WHORL_AT_CELLS : WHORL_AT_POINTS};
  int nodes[3];
  for (int axis = 0; axis < 3; ++axis) {
    nodes[axis] = axis == index ? 1 : 4 + (int)((MOST_SIDE - 3) * test_random(state));
    shape.points[axis] = nodes[axis] + (shape.centering == WHORL_AT_CELLS);
    shape.spacing[axis] = 0.5 + test_random(state);
    shape.wrap[axis] = nodes[axis] > 1 && test_random(state) < 0.3 ? WHORL_PERIODIC : WHORL_OPEN;
  }
  whorl_grid *grid = NULL;
  CHECK_OK(context, whorl_grid_create(context, &shape, &grid));
  const int64_t tuples = whorl_grid_tuples(grid);
  double velocity[MOST_TUPLES][3];
  uint8_t valid[MOST_TUPLES];
  for (int tuple = 0; tuple < tuples; ++tuple) {
    const int at[3] = {tuple % nodes[0], tuple / nodes[0] % nodes[1], tuple / nodes[0] / nodes[1]};
    for (int c = 0; c < 3; ++c) {
      velocity[tuple][c] = sin(6.283 * at[(c + 1) % 3] / nodes[(c + 1) % 3]);
    }
    valid[tuple] = index % 2 == 0 || test_random(state) > 0.1;
  }
  const whorl_flow_spec field = {.parts = {{velocity, WHORL_FLOAT64, 3, WHORL_ON_HOST}},
                                 .masks = {{{valid, WHORL_UINT8, 1, WHORL_ON_HOST}, shape.centering, 0}},
                                 .precision = index % 3 == 0 ? WHORL_DOUBLE : WHORL_SINGLE,
                                 .keep_gaps = true};
  whorl_flow *flow = NULL;
  CHECK_OK(context, whorl_flow_create(grid, &field, &flow));

  whorl_clebsch_options options = whorl_clebsch_defaults();
  options.refinement = 1 + (index % 5 == 1);
  whorl_clebsch *map = NULL;
  CHECK_OK(context, whorl_clebsch_create(flow, &options, &map));
  const whorl_clebsch_summary summary = whorl_clebsch_summarise(map);
  CHECK(summary.converged && summary.least_overlap > 0.5 && summary.relative_error < 0.5);
  check_fields(context, map, field.precision, valid, tuples);
  const int64_t lines = check_lines(context, map);
  whorl_clebsch_destroy(map);

  options.smoothness = -1;
  CHECK_FAILS(context, whorl_clebsch_create(flow, &options, &map), WHORL_INVALID_INPUT, "smoothness");
  CHECK(!map);
  whorl_flow_destroy(flow);
  whorl_grid_destroy(grid);
  return lines;
}

int main(int argc, char **argv) {
  whorl_context *context = test_context(argc, argv);
  uint64_t state = 5;
  int64_t lines = 0;
  for (int index = 0; index < CASES; ++index) {
    lines += check_case(context, index, &state);
  }
  CHECK(lines > CASES);
  whorl_context_destroy(context);
  return 0;
}
