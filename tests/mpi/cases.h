/* Seeded grids of every kind, with arrays on them, cut into pieces in every way that ParaView does. */
#ifndef WHORL_TESTS_MPI_CASES_H
#define WHORL_TESTS_MPI_CASES_H

#include "../core/check.h"

#include <math.h>
#include <mpi.h>

enum { LONGEST = 96 };
static const double TWO_PI = 6.283185307179586;

typedef enum { UNIFORM, STRETCHED, CURVED, ANNULUS } geometry;
typedef enum { BISECTED, GHOSTED, ON_ONE_RANK, EVERYWHERE } cutting;

typedef struct {
  int points[3];
  geometry shape;
  whorl_centering centering;
  whorl_wrap wrap[3];
  bool masked;
  cutting cut;
} scene;

/* Starts MPI and a context on this rank's device. Exits as skipped if that is missing. */
static inline whorl_team *test_team(int argc, char **argv, whorl_context **context) {
  MPI_Init(&argc, &argv);
  MPI_Comm world = MPI_COMM_WORLD;
  whorl_team *team = NULL;
  CHECK(whorl_team_create(&world, &team) == WHORL_OK);
  whorl_team_share_cores(team);
  const bool gpu = argc > 1 && strcmp(argv[1], "GPU") == 0;
  const whorl_status status =
      whorl_context_create(gpu ? WHORL_DEVICE_GPU : WHORL_DEVICE_CPU, whorl_team_gpu(team), context);
  if (whorl_team_agree(team, status, whorl_message(*context)) != WHORL_OK) {
    (void)fprintf(stderr, "Skipped: %s\n", whorl_team_message(team));
    MPI_Finalize();
    _Exit(77);
  }
  return team;
}

/* Cuts a box unevenly, again and again. Neighbours share a plane of points. */
static inline whorl_piece bisect(const scene *s, int rank, int ranks, uint64_t random) {
  whorl_piece piece = {{0}, {s->points[0], s->points[1], s->points[2]}, {{0}}};
  while (ranks > 1) {
    int axis = (int)(3 * test_random(&random));
    axis = piece.count[axis] > 2 ? axis : 0;
    const int64_t cut = 1 + (int64_t)(test_random(&random) * (double)(piece.count[axis] - 2));
    const int lower = ranks / 2;
    piece.first[axis] += rank < lower ? 0 : cut;
    piece.count[axis] = rank < lower ? cut + 1 : piece.count[axis] - cut;
    ranks = rank < lower ? lower : ranks - lower;
    rank -= rank < lower ? 0 : lower;
  }
  return piece;
}

static inline whorl_piece piece_of(const scene *s, const whorl_team *team, uint64_t seed) {
  const int rank = whorl_team_rank(team), ranks = whorl_team_size(team);
  if (s->cut == ON_ONE_RANK && rank != (int)(seed % ranks)) {
    return (whorl_piece){{0}, {0}, {{0}}};
  }
  whorl_piece piece = s->cut >= ON_ONE_RANK ? bisect(s, 0, 1, seed) : bisect(s, rank, ranks, seed);
  for (int axis = 0; axis < 3 && s->cut == GHOSTED; ++axis) {
    piece.ghosts[axis][0] = piece.first[axis] > 0;
    piece.ghosts[axis][1] = piece.first[axis] + piece.count[axis] < s->points[axis];
    piece.first[axis] -= piece.ghosts[axis][0];
    piece.count[axis] += piece.ghosts[axis][0] + piece.ghosts[axis][1];
  }
  return piece;
}

static inline whorl_piece tuples_of(const scene *s, whorl_piece piece, whorl_centering centering) {
  for (int axis = 0; axis < 3; ++axis) {
    piece.count[axis] -= centering == WHORL_AT_CELLS && s->points[axis] > 1 && piece.count[axis] > 0;
  }
  return piece;
}

static inline int64_t count_of(whorl_piece piece) { return piece.count[0] * piece.count[1] * piece.count[2]; }

/* Returns whether the tuple is a ghost. */
static inline bool place_of(whorl_piece piece, int64_t tuple, int at[3]) {
  bool ghost = false;
  for (int axis = 0; axis < 3; tuple /= piece.count[axis++]) {
    const int64_t own = tuple % piece.count[axis];
    at[axis] = (int)(piece.first[axis] + own);
    ghost |= own < piece.ghosts[axis][0] || own >= piece.count[axis] - piece.ghosts[axis][1];
  }
  return ghost;
}

typedef void formula(const scene *s, const int at[3], double *values);

/* Ghosts hold nonsense, since nothing may read them. Release the data with free(). */
static inline whorl_array array_on(const scene *s, whorl_piece piece, whorl_centering centering, int components,
                                   formula *f) {
  const whorl_piece tuples = tuples_of(s, piece, centering);
  double *values = calloc(count_of(tuples) * components + 1, sizeof *values);
  CHECK(values);
  for (int64_t tuple = 0; tuple < count_of(tuples); ++tuple) {
    int at[3];
    if (place_of(tuples, tuple, at)) {
      values[tuple * components] = NAN;
    } else {
      f(s, at, values + tuple * components);
    }
  }
  return (whorl_array){values, WHORL_FLOAT64, components, WHORL_ON_HOST};
}

static inline double coordinate(const scene *s, int axis, int i) {
  return s->shape == STRETCHED ? i + 0.02 * i * sin(TWO_PI * i / s->points[axis] + axis) : i;
}

/* Both are orthogonal. The annulus closes along z. */
static inline void position(const scene *s, const int at[3], double *x) {
  const double angle = s->shape == ANNULUS ? TWO_PI * at[2] / (s->points[2] - 1) : 0.02 * at[1];
  const double radius = s->shape == ANNULUS ? 3 + 0.5 * at[0] : 40 + at[0];
  x[0] = radius * cos(angle);
  x[1] = radius * sin(angle);
  x[2] = at[s->shape == ANNULUS ? 1 : 2];
}

static inline double phase(const scene *s, const int at[3], int axis) {
  const int tuples = s->points[axis] - (s->centering == WHORL_AT_CELLS && s->points[axis] > 1);
  const bool repeats = s->wrap[axis] == WHORL_PERIODIC_REPEATED || (s->shape == ANNULUS && axis == 2);
  return TWO_PI * (at[axis] % (tuples - repeats)) / (tuples - repeats);
}

static inline void velocity(const scene *s, const int at[3], double *u) {
  for (int c = 0; c < 3; ++c) {
    u[c] = sin(phase(s, at, (c + 1) % 3) + c) + 0.8 * cos(phase(s, at, (c + 2) % 3) + 0.3) + 0.2;
  }
}

static inline void wave(const scene *s, const int at[3], double *psi) {
  double u[3];
  velocity(s, at, u);
  psi[0] = u[0] + 0.3 * u[2];
  psi[1] = u[1] - 0.1;
}

/* A ball, a thread along z that crosses every rank, and specks. */
static inline void mask(const scene *s, const int at[3], double *kept) {
  double distance2 = 0;
  for (int axis = 0; axis < 3; ++axis) {
    distance2 += pow(at[axis] - 0.6 * (s->points[axis] - 1), 2);
  }
  uint64_t random = at[0] + 101 * (at[1] + 103 * (uint64_t)at[2]);
  test_random(&random);
  const bool thread = at[0] == 2 && at[1] == 3 && at[2] != 0 && at[2] != s->points[2] - 2;
  *kept = distance2 > 12 && !thread && test_random(&random) > 0.004;
}

/* The spec and the arrays of a scene, on one piece. */
typedef struct {
  whorl_grid_spec spec;
  double coordinates[3][LONGEST];
  whorl_array velocity, wave;
  whorl_mask mask;
} setting;

/* Without a team, on the whole grid. */
static inline void set_up(setting *made, const scene *s, whorl_team *team, uint64_t seed) {
  const whorl_piece piece = team ? piece_of(s, team, seed) : bisect(s, 0, 1, seed);
  *made = (setting){.spec = {.centering = s->centering, .team = team, .piece = piece}};
  for (int axis = 0; axis < 3; ++axis) {
    made->spec.points[axis] = s->points[axis];
    made->spec.wrap[axis] = s->wrap[axis];
    made->spec.coordinates[axis] = made->coordinates[axis];
    for (int i = 0; i < s->points[axis]; ++i) {
      made->coordinates[axis][i] = coordinate(s, axis, i);
    }
  }
  if (s->shape >= CURVED) {
    made->spec.positions = array_on(s, piece, WHORL_AT_POINTS, 3, position);
  }
  made->velocity = array_on(s, piece, s->centering, 3, velocity);
  made->wave = array_on(s, piece, s->centering, 2, wave);
  if (s->masked) {
    made->mask.centering = seed % 2 ? WHORL_AT_CELLS : WHORL_AT_POINTS;
    made->mask.array = array_on(s, piece, made->mask.centering, 1, mask);
  }
}

static inline void tear_down(setting *made) {
  free((void *)made->spec.positions.data);
  free((void *)made->velocity.data);
  free((void *)made->wave.data);
  free((void *)made->mask.array.data);
}

#endif
