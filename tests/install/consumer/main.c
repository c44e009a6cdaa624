/* Finds the one filament of a straight vortex with circulation 2 pi. */
#include <whorl/whorl.h>

#include <stdio.h>

enum { N = 24 };

int main(void) {
  static float velocity[N * N * N][3];
  for (int node = 0; node < N * N * N; ++node) {
    const float x = (float)(node % N) - 11.3F, y = (float)(node / N % N) - 11.6F;
    velocity[node][0] = -y / (x * x + y * y + 4);
    velocity[node][1] = x / (x * x + y * y + 4);
  }
  const whorl_grid_spec box = {.points = {N, N, N}, .spacing = {1, 1, 1}};
  const whorl_flow_spec field = {.parts = {{velocity, WHORL_FLOAT32, 3, WHORL_ON_HOST}}};
  whorl_filament_options options = whorl_filament_defaults();
  options.strength = 6.2832;

  whorl_context *context = NULL;
  whorl_grid *grid = NULL;
  whorl_flow *flow = NULL;
  whorl_filaments found = {0};
  const bool failed = whorl_context_create(WHORL_DEVICE_AUTO, 0, &context) ||
                      whorl_grid_create(context, &box, &grid) || whorl_flow_create(grid, &field, &flow) ||
                      whorl_filaments_extract(flow, &options, &found);
  printf("%d filament%s\n", (int)found.lines.filament_count, whorl_message(context));
  whorl_lines_free(&found.lines);
  whorl_flow_destroy(flow);
  whorl_grid_destroy(grid);
  whorl_context_destroy(context);
  return failed;
}
