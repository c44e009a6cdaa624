/* Each solver on a masked, stretched and partly periodic grid, cancelled at every early stage and then run to
 * its end. The sanitizers' build runs this; tests/reference checks the numbers more widely. */
#include "check.h"

#include <math.h>

enum { NX = 13, NY = 9, NZ = 6, NODES = NX * NY * NZ, MODES = 3 };

static double velocity[NODES][3], field[NODES][2], result[MODES][NODES][2], image[NODES][2];

static bool cancel_at_zero(double fraction, void *polls_left) {
  CHECK(fraction >= 0 && fraction <= 1);
  return --*(int *)polls_left == 0;
}

static whorl_field field_of(const void *values) {
  return (whorl_field){.values = {values, WHORL_FLOAT64, 2, WHORL_ON_HOST}};
}

/* The largest difference between L x and factor y, at the valid nodes. */
static double mismatch(whorl_context *context, whorl_operator *op, const void *x, double factor,
                       double (*y)[2]) {
  const whorl_field given = field_of(x);
  CHECK_OK(context, whorl_operator_apply(op, 0, &given, (whorl_field_buffer){image, WHORL_ON_HOST}));
  double largest = 0;
  for (int i = 0; i < NODES; ++i) {
    const double difference = hypot(image[i][0] - factor * y[i][0], image[i][1] - factor * y[i][1]);
    largest = isnan(velocity[i][0]) || difference <= largest ? largest : difference;
  }
  return largest;
}

static void check_solvers(whorl_context *context, whorl_operator *op, const whorl_flow *flow) {
  const whorl_field source = field_of(field);
  const whorl_field_buffer buffers[MODES] = {
      {result[0], WHORL_ON_HOST}, {result[1], WHORL_ON_HOST}, {result[2], WHORL_ON_HOST}};
  const whorl_eigen_options three = {.count = MODES};
  const whorl_solve_options unshifted = {0};
  const whorl_minimise_options defaults = {0};
  const whorl_filament_options ground = {
      .strength = 20, .strength_scale = 1, .method = WHORL_GROUND_STATE, .refinement = 1};
  whorl_spectrum spectrum;
  whorl_convergence state;
  whorl_minimum minimum;
  whorl_filaments filaments;

  int polls_left = 0;
  whorl_context_set_progress(context, cancel_at_zero, &polls_left);
  for (int polls = 1; polls <= 5; ++polls) {
    polls_left = polls;
    CHECK(whorl_operator_eigenmodes(op, &three, buffers, &spectrum) == WHORL_CANCELLED);
    polls_left = polls;
    CHECK(whorl_operator_solve(op, &unshifted, &source, buffers[0], &state) == WHORL_CANCELLED);
    polls_left = polls;
    CHECK(whorl_operator_minimise(op, &defaults, buffers[0], &minimum) == WHORL_CANCELLED && !minimum.energies);
    polls_left = polls;
    CHECK(whorl_filaments_extract(flow, &ground, &filaments) == WHORL_CANCELLED);
  }
  whorl_context_set_progress(context, NULL, NULL);

  CHECK_OK(context, whorl_operator_eigenmodes(op, &three, buffers, &spectrum));
  for (int mode = 0; mode < MODES; ++mode) {
    CHECK(mismatch(context, op, result[mode], spectrum.eigenvalues[mode], result[mode]) < 1e-7);
  }
  CHECK_OK(context, whorl_operator_solve(op, &unshifted, &source, buffers[0], &state));
  CHECK(state.converged && mismatch(context, op, result[0], 1, field) < 1e-10);
  CHECK_OK(context, whorl_operator_minimise(op, &defaults, buffers[0], &minimum));
  CHECK(minimum.convergence.converged &&
        minimum.energies[minimum.convergence.iterations] < minimum.energies[0]);
  free(minimum.energies);
}

int main(int argc, char **argv) {
  whorl_context *context = test_context(argc, argv);
  uint64_t random = 1;
  for (int i = 0; i < NODES; ++i) {
    for (int c = 0; c < 3; ++c) {
      velocity[i][c] = i % 17 == 3 ? NAN : test_random(&random) - 0.5;
      field[i][c % 2] = test_random(&random);
    }
  }
  const double y[NY] = {0, 0.1, 0.3, 0.7, 1.5, 2.5, 4, 6, 9};
  const whorl_grid_spec shape = {
      .points = {NX, NY, NZ}, .wrap = {WHORL_PERIODIC}, .spacing = {1, 0, 0.5}, .coordinates = {NULL, y}};
  const whorl_flow_spec vectors = {
      .parts = {{velocity, WHORL_FLOAT64, 3, WHORL_ON_HOST}}, .precision = WHORL_DOUBLE, .keep_gaps = true};
  whorl_grid *grid = NULL;
  whorl_flow *flow = NULL;
  CHECK_OK(context, whorl_grid_create(context, &shape, &grid));
  CHECK_OK(context, whorl_flow_create(grid, &vectors, &flow));
  for (whorl_storage storage = WHORL_STENCIL; storage <= WHORL_CSR; ++storage) {
    whorl_operator *op = NULL;
    const whorl_operator_terms terms = whorl_operator_defaults();
    CHECK_OK(context, whorl_operator_create(grid, WHORL_DOUBLE, storage, &op));
    CHECK_OK(context, whorl_operator_refill(op, flow, &terms));
    check_solvers(context, op, flow);
    whorl_operator_destroy(op);
  }

  const whorl_zero_line_spec noise = {
      .field = field_of(result[0]), .precision = WHORL_DOUBLE, .gauge = flow, .strength = 0.5};
  whorl_lines lines;
  CHECK_OK(context, whorl_zero_lines(grid, &noise, &lines));
  CHECK(lines.line_count > 0 && fabs(lines.circulation[0]) == 0.5);
  whorl_lines_free(&lines);
  whorl_flow_destroy(flow);
  whorl_grid_destroy(grid);
  whorl_context_destroy(context);
  return 0;
}
