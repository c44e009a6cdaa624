/* An error or a cancel on one rank ends a call on all, with one message, and the next call works. */
#include "cases.h"

#include <sys/resource.h>

static const scene SCENE = {{14, 13, 20}, UNIFORM, WHORL_AT_POINTS, {WHORL_OPEN, WHORL_OPEN, WHORL_PERIODIC},
                            true,         BISECTED};

typedef struct {
  whorl_team *team;
  whorl_context *context;
  bool last; /* the rank that fails */
  setting setting;
  whorl_grid *grid;
  whorl_flow *flow;
  whorl_operator *op;
  whorl_clebsch *map;
  double field[14 * 13 * 20 * 4];
} fixture;

static void check_same_message(const fixture *f) {
  char first[512];
  (void)snprintf(first, sizeof first, "%s", whorl_message(f->context));
  MPI_Bcast(first, sizeof first, MPI_CHAR, 0, MPI_COMM_WORLD);
  CHECK(first[0] && strcmp(first, whorl_message(f->context)) == 0);
}

static void bad_pieces(fixture *f) {
  whorl_grid *grid = NULL;
  whorl_grid_spec spec = f->setting.spec;
  spec.piece.count[2] += f->last ? 100 : 0;
  CHECK_FAILS(f->context, whorl_grid_create(f->context, &spec, &grid), WHORL_INVALID_INPUT,
              "does not lie within");
  check_same_message(f);
  CHECK(strstr(whorl_message(f->context), "On rank"));
  spec.piece = f->last ? (whorl_piece){{0}, {0}, {{0}}} : f->setting.spec.piece;
  CHECK_FAILS(f->context, whorl_grid_create(f->context, &spec, &grid), WHORL_INVALID_INPUT,
              "in no rank's piece");
  CHECK(!grid);
}

static void bad_arrays(fixture *f) {
  whorl_flow *flow = NULL;
  whorl_flow_spec spec = {.parts = {f->last ? f->setting.wave : f->setting.velocity}};
  CHECK_FAILS(f->context, whorl_flow_create(f->grid, &spec, &flow), WHORL_INVALID_INPUT, "has 2 components");
  check_same_message(f);
  spec.parts[0] = f->setting.velocity;
  spec.parts[0].type = f->last ? WHORL_INT64 : WHORL_FLOAT64;
  CHECK_FAILS(f->context, whorl_flow_create(f->grid, &spec, &flow), WHORL_INVALID_INPUT, "out of step");
  CHECK(!flow);
  const whorl_operator_terms terms = {.strength = f->last ? -1 : 25};
  CHECK_FAILS(f->context, whorl_operator_refill(f->op, f->flow, &terms), WHORL_INVALID_INPUT, "strength is -1");
  CHECK_FAILS(f->context, whorl_operator_export(f->op, "", NULL), WHORL_INVALID_INPUT, "whole matrix");
}

static whorl_status extract(fixture *f, int refinement) {
  whorl_filament_options options = whorl_filament_defaults();
  options.strength = 4;
  options.refinement = refinement;
  whorl_filaments found;
  const whorl_status status = whorl_filaments_extract(f->flow, &options, &found);
  CHECK((found.lines.filament_count > 0) == (status == WHORL_OK));
  whorl_lines_free(&found.lines);
  return status;
}

enum { CALLS = 6 };

static whorl_status call(fixture *f, int which) {
  const whorl_field_buffer buffer = {f->field, WHORL_ON_HOST};
  whorl_status status = WHORL_OK;
  if (which == 0) {
    status = extract(f, 2);
  } else if (which == 1) {
    status =
        whorl_operator_eigenmodes(f->op, &(whorl_eigen_options){.count = 1}, &buffer, &(whorl_spectrum){0});
  } else if (which == 2) {
    status = whorl_operator_solve(f->op, &(whorl_solve_options){.shift = 1},
                                  &(whorl_field){.values = f->setting.wave}, buffer, &(whorl_convergence){0});
  } else if (which == 3) {
    whorl_minimum minimum;
    status = whorl_operator_minimise(f->op, &(whorl_minimise_options){.max_iterations = 5}, buffer, &minimum);
    free(minimum.energies);
  } else if (which == 4) {
    whorl_clebsch_options options = whorl_clebsch_defaults();
    options.smoothness = 1;
    whorl_clebsch_destroy(f->map);
    status = whorl_clebsch_create(f->flow, &options, &f->map);
    CHECK((f->map != NULL) == (status == WHORL_OK));
  } else {
    whorl_clebsch_lines lines;
    status = whorl_clebsch_trace(f->map, 3, &lines);
    whorl_clebsch_lines_free(&lines);
  }
  return status;
}

static bool count_down(double fraction, void *left) {
  (void)fraction;
  return --*(int *)left == 0;
}

/* At the first poll, at the last, and between. */
static void cancels(fixture *f) {
  for (int which = 0; which < CALLS; ++which) {
    int left = 0;
    whorl_context_set_progress(f->context, count_down, &left);
    CHECK_OK(f->context, call(f, which));
    for (int part = 0, polls = -left; part <= 3; ++part) {
      left = f->last ? 1 + (polls - 1) * part / 3 : 0;
      CHECK_FAILS(f->context, call(f, which), WHORL_CANCELLED, "Cancelled.");
    }
    whorl_context_set_progress(f->context, NULL, NULL);
    if (which == 4) {
      CHECK_OK(f->context, call(f, which));
    }
  }
}

static void too_little_memory(fixture *f) {
#ifndef __SANITIZE_ADDRESS__ /* which needs terabytes of addresses */
  struct rlimit before;
  CHECK(getrlimit(RLIMIT_DATA, &before) == 0);
  if (whorl_context_device(f->context) == WHORL_DEVICE_CPU && f->last) {
    CHECK(setrlimit(RLIMIT_DATA, &(struct rlimit){1U << 30U, before.rlim_max}) == 0);
  }
  void *filler = NULL;
  if (whorl_context_device(f->context) == WHORL_DEVICE_GPU && f->last) {
    CHECK_OK(f->context,
             whorl_device_allocate(f->context, whorl_context_free_memory(f->context) - (1U << 28U), &filler));
  }
  MPI_Barrier(MPI_COMM_WORLD);
  CHECK_FAILS(f->context, extract(f, 24), WHORL_OUT_OF_MEMORY, "memory");
  check_same_message(f);
  whorl_device_free(f->context, filler);
  whorl_context_trim(f->context);
  CHECK(setrlimit(RLIMIT_DATA, &before) == 0);
#endif
  CHECK_OK(f->context, extract(f, 2));
}

/* The caller's own error, while the others are in a call of Whorl's, or have none left. */
static void own_errors(fixture *f) {
  for (int calls = 0; calls < 2; ++calls) {
    const whorl_status own = f->last ? WHORL_IO_ERROR : calls ? extract(f, 2) : WHORL_OK;
    CHECK(whorl_team_agree(f->team, own, f->last ? "No file: 100%s." : whorl_message(f->context)) ==
          WHORL_IO_ERROR);
    CHECK(strstr(whorl_team_message(f->team), "No file: 100%s."));
    CHECK(whorl_team_agree(f->team, WHORL_OK, NULL) == WHORL_OK);
  }
}

static void gathers_and_moves(fixture *f) {
  const int rank = whorl_team_rank(f->team), ranks = whorl_team_size(f->team);
  size_t sizes[26];
  char *all = NULL;
  CHECK(ranks <= 26 && whorl_team_gather(f->team, &"abcdefghijklmnopqrstuvwxyz"[rank], rank % 2, (void **)&all,
                                         sizes) == WHORL_OK);
  CHECK(sizes[0] == 0 && sizes[1] == 1 && strncmp(all, "bdfhjlnprtvxz", ranks / 2) == 0);
  free(all);

  const whorl_piece to = bisect(&SCENE, rank, ranks, 77);
  const whorl_array expected = array_on(&SCENE, to, WHORL_AT_POINTS, 2, wave);
  CHECK(whorl_team_move(f->team, 16, &f->setting.spec.piece, f->setting.wave.data, &to, f->field) == WHORL_OK);
  CHECK(memcmp((const char *)f->field, expected.data, 16 * count_of(to)) == 0);
  free((void *)expected.data);
  CHECK(whorl_team_move(f->team, 16, &to, f->last ? NULL : f->field, &to, f->field) == WHORL_INVALID_INPUT);
}

int main(int argc, char **argv) {
  static fixture f;
  f.team = test_team(argc, argv, &f.context);
  f.last = whorl_team_rank(f.team) == whorl_team_size(f.team) - 1;
  CHECK(whorl_team_size(f.team) > 1);
  whorl_team *none = NULL;
  CHECK(whorl_team_create(&(MPI_Comm){MPI_COMM_NULL}, &none) == WHORL_INVALID_INPUT && !none);
  set_up(&f.setting, &SCENE, f.team, 2);
  CHECK_OK(f.context, whorl_grid_create(f.context, &f.setting.spec, &f.grid));
  CHECK_OK(f.context,
           whorl_flow_create(
               f.grid, &(whorl_flow_spec){.parts = {f.setting.velocity}, .masks = {f.setting.mask}}, &f.flow));
  CHECK_OK(f.context, whorl_operator_create(f.grid, WHORL_SINGLE, WHORL_STENCIL, &f.op));
  CHECK_OK(f.context, whorl_operator_refill(f.op, f.flow, &(whorl_operator_terms){.strength = 25}));
  bad_pieces(&f);
  bad_arrays(&f);
  cancels(&f);
  too_little_memory(&f);
  own_errors(&f);
  gathers_and_moves(&f);
  whorl_clebsch_destroy(f.map);
  whorl_operator_destroy(f.op);
  whorl_flow_destroy(f.flow);
  whorl_grid_destroy(f.grid);
  tear_down(&f.setting);
  whorl_context_destroy(f.context);
  whorl_team_destroy(f.team);
  MPI_Finalize();
  return 0;
}
