/* Each MPI rank holds a few planes of a column vortex of circulation 3. Together they find its three filaments.
 */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <whorl/whorl.h>

enum { N = 40 };
static float velocity[N * N * N][3];

static void fill(const whorl_piece *piece) {
  for (int node = 0; node < N * N * piece->count[2]; ++node) {
    const int i = node % N, j = node / N % N;
    const double x = i - 19.5, y = j - 19.5, square = x * x + y * y;
    const double rate = 3 * (1 - exp(-square / 25)) / (6.283185 * square);
    velocity[node][0] = (float)(-y * rate);
    velocity[node][1] = (float)(x * rate);
  }
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm world = MPI_COMM_WORLD;
  whorl_team *team = NULL;
  if (whorl_team_create(&world, &team) != WHORL_OK) {
    MPI_Abort(world, 1);
  }
  const int rank = whorl_team_rank(team), ranks = whorl_team_size(team);
  const int first = N * rank / ranks, end = N * (rank + 1) / ranks;
  const whorl_grid_spec shape = {.points = {N, N, N},
                                 .spacing = {1, 1, 1},
                                 .team = team,
                                 .piece = {.first = {0, 0, first}, .count = {N, N, end - first}}};
  fill(&shape.piece);
  const whorl_flow_spec field = {.parts = {{velocity, WHORL_FLOAT32, 3, WHORL_ON_HOST}}};
  whorl_filament_options options = whorl_filament_defaults();
  options.strength = 1;

  whorl_team_share_cores(team);
  whorl_context *context = NULL;
  whorl_grid *grid = NULL;
  whorl_flow *flow = NULL;
  whorl_filaments found = {0};
  whorl_status status = whorl_context_create(WHORL_DEVICE_AUTO, whorl_team_gpu(team), &context);
  status = status ? status : whorl_grid_create(context, &shape, &grid);
  status = status ? status : whorl_flow_create(grid, &field, &flow);
  status = status ? status : whorl_filaments_extract(flow, &options, &found);
  if (whorl_team_agree(team, status, whorl_message(context)) != WHORL_OK && rank == 0) {
    (void)fprintf(stderr, "%s\n", whorl_team_message(team));
  }
  bool whole = found.lines.filament_count == 3;
  for (int64_t line = 0; line < found.lines.line_count; ++line) {
    printf("rank %d has filament %d, of length %.1f\n", rank, (int)found.lines.filament_id[line],
           found.lines.length[line]);
    whole &= found.lines.length[line] >= N - 1;
  }

  whorl_lines_free(&found.lines);
  whorl_flow_destroy(flow);
  whorl_grid_destroy(grid);
  whorl_context_destroy(context);
  whorl_team_destroy(team);
  MPI_Finalize();
  return whole ? 0 : 1;
}
