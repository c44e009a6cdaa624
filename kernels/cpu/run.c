/* Shares a launcher's work among the OpenMP threads. */
#define WHORL_VARIANT none
#include "launch.h"

enum { MOST_PIECES = 256, POINTS_PER_PIECE = 4096 };

void whorl_cpu_run(whorl_cpu_work *work, const void *args, int64_t count, int64_t weight, int terms,
                   double *sums) {
  int64_t pieces = weight / POINTS_PER_PIECE;
  pieces = pieces < MOST_PIECES ? pieces : MOST_PIECES;
  pieces = pieces < count ? pieces : count;
  if (pieces < 2) {
    work(args, 0, count, sums);
    return;
  }
  pieces -= pieces % 2;
  double partial[MOST_PIECES][WHORL_MAX_SUMS];
#pragma omp parallel for schedule(static)
  for (int64_t piece = 0; piece < pieces; ++piece) {
    for (int term = 0; term < terms; ++term) {
      partial[piece][term] = 0;
    }
    work(args, count * piece / pieces, count * (piece + 1) / pieces, partial[piece]);
  }
  for (int term = 0; term < terms; ++term) {
    for (int64_t piece = 0; piece < pieces; ++piece) {
      sums[term] += partial[piece][term];
    }
  }
}
