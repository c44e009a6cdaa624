/* The calls round filaments: arrays on the device, progress, cancel, errors, and memory that comes back. */
#include "check.h"

#include <math.h>

enum { N = 24, NODES = N * N * N };

typedef struct {
  int calls, cancel_at;
  double last;
} watcher;

static bool watch(double fraction, void *user) {
  watcher *w = user;
  CHECK(fraction >= w->last && fraction <= 1);
  w->last = fraction;
  return ++w->calls == w->cancel_at;
}

/* A column along z of unit circulation, through (11.3, 12.4). */
static void make_column(float velocity[NODES][3]) {
  for (int node = 0; node < NODES; ++node) {
    const double x = node % N - 11.3, y = node / N % N - 12.4,
                 square = x * x + y * y; /* NOLINT(bugprone-integer-division) */
    const double rate = -expm1(-square / 6) / (6.283185307179586 * square);
    velocity[node][0] = (float)(-y * rate);
    velocity[node][1] = (float)(x * rate);
    velocity[node][2] = 0;
  }
}

static void check_column(const whorl_grid *grid, const whorl_lines *lines) {
  CHECK(lines->line_count == 1 && lines->point_count == N && !lines->closed[0]);
  static double height[NODES];
  double sampled[N];
  for (int node = 0; node < NODES; ++node) {
    height[node] = floor((double)node / (N * N));
  }
  CHECK(whorl_lines_sample(grid, lines, &(whorl_array){height, WHORL_FLOAT64, 1, WHORL_ON_HOST}, sampled) ==
        WHORL_OK);
  for (int64_t i = 0; i < N; ++i) {
    const double *x = lines->points + 3 * i;
    CHECK(hypot(x[0] - 11.3, x[1] - 12.4) < 0.3 && fabs(x[2] - (double)i) < 0.01 &&
          fabs(sampled[i] - x[2]) < 1e-9);
  }
}

int main(int argc, char **argv) {
  whorl_context *context = test_context(argc, argv);
  whorl_grid *grid = NULL;
  whorl_flow *flow = NULL;
  CHECK_FAILS(context, whorl_grid_create(context, &(whorl_grid_spec){.points = {N, 0, N}}, &grid),
              WHORL_INVALID_INPUT, "empty");
  CHECK_FAILS(context, whorl_grid_create(context, &(whorl_grid_spec){.points = {1L << 40U, N, N}}, &grid),
              WHORL_INVALID_INPUT, "too large");

  static float velocity[NODES][3];
  make_column(velocity);
  whorl_flow_spec field = {.parts = {{velocity, WHORL_FLOAT32, 3, WHORL_ON_HOST}}};
  CHECK_OK(context,
           whorl_grid_create(context, &(whorl_grid_spec){.points = {30000, 30000, 30000}, .spacing = {1, 1, 1}},
                             &grid));
  CHECK_FAILS(context, whorl_flow_create(grid, &field, &flow), WHORL_OUT_OF_MEMORY, "MiB of memory");
  whorl_grid_destroy(grid);

  void *on_device = NULL;
  CHECK_OK(context, whorl_device_allocate(context, sizeof velocity, &on_device));
  CHECK_OK(context, whorl_device_upload(context, on_device, velocity, sizeof velocity));
  field.parts[0] = (whorl_array){on_device, WHORL_FLOAT32, 3, WHORL_ON_DEVICE};
  CHECK_OK(context,
           whorl_grid_create(context, &(whorl_grid_spec){.points = {N, N, N}, .spacing = {1, 1, 1}}, &grid));
  CHECK_OK(context, whorl_flow_create(grid, &field, &flow));
  whorl_device_free(context, on_device);
  CHECK_OK(context, whorl_context_synchronize(context));
  whorl_context_take_peak_memory(context);
  const size_t held = whorl_context_take_peak_memory(context);

  whorl_filament_options options = whorl_filament_defaults();
  options.strength = 1;
  whorl_filaments found;
  watcher whole = {0};
  whorl_context_set_progress(context, watch, &whole);
  CHECK_OK(context, whorl_filaments_extract(flow, &options, &found));
  CHECK(whole.calls > 5 && whole.last == 1);
  check_column(grid, &found.lines);
  whorl_lines_free(&found.lines);

  for (int cancel_at = 1; cancel_at <= whole.calls; cancel_at += 1 + cancel_at / 4) {
    watcher cancelling = {.cancel_at = cancel_at};
    whorl_context_set_progress(context, watch, &cancelling);
    CHECK(whorl_filaments_extract(flow, &options, &found) == WHORL_CANCELLED);
    CHECK(cancelling.calls == cancel_at && found.lines.points == NULL);
  }
  whorl_context_set_progress(context, NULL, NULL);
  CHECK_OK(context, whorl_context_synchronize(context));
  whorl_context_take_peak_memory(context);
  CHECK(whorl_context_take_peak_memory(context) <= held);

  whorl_flow_destroy(flow);
  whorl_grid_destroy(grid);
  whorl_context_destroy(context);
  return 0;
}
