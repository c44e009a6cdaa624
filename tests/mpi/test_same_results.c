/* A team gets what one rank gets, from every solver, on every kind of grid and piece. */
#include "cases.h"

#define OPEN WHORL_OPEN
#define ROUND WHORL_PERIODIC
#define TWICE WHORL_PERIODIC_REPEATED
#define POINTS WHORL_AT_POINTS
#define CELLS WHORL_AT_CELLS

static const scene SCENES[] = {
    {{22, 19, 26}, UNIFORM, POINTS, {OPEN, OPEN, OPEN}, false, BISECTED},
    {{11, 10, 17}, STRETCHED, CELLS, {OPEN, ROUND, ROUND}, true, GHOSTED},
    {{9, 12, 18}, UNIFORM, POINTS, {TWICE, OPEN, TWICE}, true, ON_ONE_RANK},
    {{8, 9, 25}, ANNULUS, POINTS, {OPEN, OPEN, OPEN}, false, GHOSTED},
    {{10, 11, 13}, CURVED, CELLS, {OPEN, OPEN, TWICE}, true, BISECTED},
    {{33, 1, 41}, STRETCHED, POINTS, {OPEN, OPEN, TWICE}, true, BISECTED}, /* one layer */
    {{9, 8, 5}, UNIFORM, POINTS, {OPEN, OPEN, ROUND}, false, EVERYWHERE},  /* slabs thinner than their ghosts */
    {{7, 7, 7}, UNIFORM, CELLS, {ROUND, OPEN, OPEN}, false, GHOSTED},      /* too small to share */
    {{8, 40, 4}, STRETCHED, POINTS, {OPEN, ROUND, OPEN}, false, BISECTED}, /* cut along y */
};
enum { SCENE_COUNT = sizeof SCENES / sizeof *SCENES, TURNED = SCENE_COUNT - 1, MOST_VALUES = 22 * 19 * 26 * 4 };

/* Runs once alone and records, then in the team and compares. */
typedef struct {
  const scene *scene;
  int number;
  whorl_context *context;
  setting setting;
  whorl_grid *grid;
  whorl_flow *flow;
  double *field;
  double *record;
  int64_t recorded;
} trial;

static void expect(trial *t, const char *what, double value, double expected, double allowed) {
  char detail[160];
  (void)snprintf(detail, sizeof detail, "scene %d, %s: %.12g for %.12g", t->number, what, value, expected);
  check_that(fabs(value - expected) <= allowed || (isnan(value) && isnan(expected)), __FILE__, __LINE__,
             "the team agrees with one rank", detail);
}

/* `tolerance` is relative. Where the team takes the axes in another order, noise falls differently, so whatever
 * depends on it is held to `turned_tolerance`. */
static void number(trial *t, const char *what, double value, double tolerance, double turned_tolerance) {
  double *kept = &t->record[t->recorded++];
  if (t->setting.spec.team) {
    expect(t, what, value, *kept,
           (t->number == TURNED ? turned_tolerance : tolerance) * fmax(fabs(*kept), 1e-3));
  } else {
    *kept = value;
  }
}

/* t->field, on the ghosts too. */
static void field(trial *t, const char *what, int components, double tolerance, bool noisy) {
  const scene *s = t->scene;
  const whorl_piece all = tuples_of(s, bisect(s, 0, 1, 0), s->centering),
                    own = tuples_of(s, t->setting.spec.piece, s->centering);
  double *kept = t->record + t->recorded, largest = 0;
  t->recorded += count_of(all) * components;
  CHECK(whorl_grid_tuples(t->grid) == count_of(own));
  if (!t->setting.spec.team) {
    memcpy(kept, t->field, sizeof *kept * count_of(all) * components);
    return;
  }
  for (int64_t i = 0; i < count_of(all) * components; ++i) {
    largest = fmax(largest, fabs(kept[i]));
  }
  CHECK(largest > 0);
  for (int64_t i = 0; i < count_of(own) * components && !(noisy && t->number == TURNED); ++i) {
    int at[3];
    place_of(own, i / components, at);
    const int64_t tuple = at[0] + all.count[0] * (at[1] + all.count[1] * at[2]);
    expect(t, what, t->field[i], kept[tuple * components + i % components], tolerance * largest);
  }
}

/* Totals over all ranks. Lines come in another order, and loops start elsewhere. */
static void lines(trial *t, const char *what, whorl_lines *found, bool noisy) {
  double *sampled = malloc(sizeof *sampled * (2 * found->point_count + 1));
  CHECK_OK(t->context, whorl_lines_sample(t->grid, found, &t->setting.wave, sampled));
  enum { FILAMENTS, IDS, LINES, CLOSED, LENGTH, CIRCULATION, PLACE, SWIRL, SAMPLE, TOTALS };
  double totals[TOTALS] = {0};
  for (int64_t line = 0; line < found->line_count; ++line) {
    const bool first = line == 0 || found->filament_id[line] != found->filament_id[line - 1];
    totals[FILAMENTS] += first;
    totals[IDS] += first * (double)found->filament_id[line];
    totals[LINES] += 1;
    totals[CLOSED] += found->closed[line];
    totals[LENGTH] += found->length[line];
    totals[CIRCULATION] += found->circulation[line];
    for (int64_t i = found->offsets[line]; i < found->offsets[line + 1]; ++i) {
      const double *x = found->points + 3 * i;
      const bool last = i + 1 == found->offsets[line + 1];
      totals[PLACE] += last && found->closed[line] ? 0 : fabs(x[0] + 2 * x[1] + 3 * x[2]);
      totals[SWIRL] += (last && found->closed[line]) || !found->swirl ? 0 : found->swirl[i];
      totals[SAMPLE] += last && found->closed[line] ? 0 : fabs(sampled[2 * i] + 1);
    }
  }
  if (t->setting.spec.team) {
    MPI_Allreduce(MPI_IN_PLACE, totals, TOTALS, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  }
  const double count = (double)found->filament_count;
  expect(t, "lines found", count > 0, 1, 0);
  expect(t, "filaments, each on one rank", totals[FILAMENTS], count, 0);
  expect(t, "sum of ids", totals[IDS], count * (count - 1) / 2, 0);
  for (int total = 0; total < TOTALS; ++total) {
    number(t, what, totals[total], 1e-6, !noisy ? 1e-6 : total == LENGTH ? 0.2 : INFINITY);
  }
  free(sampled);
}

static void try_filaments(trial *t) {
  for (whorl_filament_method method = WHORL_RELAXED; method <= WHORL_GROUND_STATE; ++method) {
    whorl_filament_options options = whorl_filament_defaults();
    options.method = method;
    options.refinement = method == WHORL_RELAXED && t->number > 0 ? 2 + t->number % 2 : 1;
    options.strength = method == WHORL_RELAXED && t->number > 0 ? 4 : 9;
    options.psi = t->field;
    whorl_filaments found;
    CHECK_OK(t->context, whorl_filaments_extract(t->flow, &options, &found));
    field(t, "psi", 2, 1e-5, true);
    number(t, "loop error", found.circulation_error, 1e-6, INFINITY);
    number(t, "unresolved", found.unresolved, 1e-6, 1e-6);
    lines(t, "filaments", &found.lines, true);
    whorl_lines_free(&found.lines);
  }
}

static void try_zero_lines(trial *t) {
  const whorl_zero_line_spec spec = {.field = {.values = t->setting.wave},
                                     .masks = {t->setting.mask},
                                     .precision = WHORL_DOUBLE,
                                     .gauge = t->number % 2 ? t->flow : NULL,
                                     .strength = 50};
  whorl_lines found;
  CHECK_OK(t->context, whorl_zero_lines(t->grid, &spec, &found));
  lines(t, "zero lines", &found, false);
  whorl_lines_free(&found);
}

static void try_operator(trial *t) {
  whorl_operator *op = NULL;
  CHECK_OK(t->context,
           whorl_operator_create(t->grid, WHORL_DOUBLE, t->number % 3 == 2 ? WHORL_CSR : WHORL_STENCIL, &op));
  whorl_operator_terms terms = {.strength = 25, .boundary = t->number % 4 == 3 ? WHORL_ZERO : WHORL_NATURAL};
  if (t->number % 4 == 1) {
    terms.potential = array_on(t->scene, t->setting.spec.piece, t->scene->centering, 1, mask);
  }
  CHECK_OK(t->context, whorl_operator_refill(op, t->flow, &terms));
  free((void *)terms.potential.data);
  const whorl_field given = {.values = t->setting.wave};
  const whorl_field_buffer result = {t->field, WHORL_ON_HOST};
  CHECK_OK(t->context, whorl_operator_apply(op, 0.5, &given, result));
  field(t, "product", 2, 1e-12, false);

  whorl_convergence state;
  CHECK_OK(t->context, whorl_operator_solve(op, &(whorl_solve_options){.shift = 0.01, .tolerance = 1e-9},
                                            &given, result, &state));
  field(t, "solution", 2, 1e-7, false);
  number(t, "iterations of the solve", state.iterations, 0.05, 0.3);

  whorl_spectrum spectrum;
  CHECK_OK(t->context,
           whorl_operator_eigenmodes(op, &(whorl_eigen_options){.count = 1 + t->number % 2, .tolerance = 1e-5},
                                     NULL, &spectrum));
  CHECK(state.converged && spectrum.convergence.converged);
  number(t, "lowest eigenvalue", spectrum.eigenvalues[0], 1e-7, 1e-7);
  number(t, "next eigenvalue", spectrum.eigenvalues[1], 1e-7, 1e-7);

  whorl_minimum minimum;
  /* At the short length the phase has a multigrid of its own. */
  const whorl_minimise_options descent = {.coherence_length = t->number % 2 ? 0 : 0.4, .max_iterations = 8};
  CHECK_OK(t->context, whorl_operator_minimise(op, &descent, result, &minimum));
  field(t, "minimum", 2, 1e-6, true);
  number(t, "energy", minimum.energies[minimum.convergence.iterations], 1e-8, 0.5);
  free(minimum.energies);
  whorl_operator_destroy(op);
}

static void try_clebsch(trial *t) {
  whorl_clebsch_options options = whorl_clebsch_defaults();
  options.refinement = 1 + (t->number == 6);
  /* At some strengths the descent magnifies a change in the last bit to percents, on one rank too. */
  options.strength_scale = t->number == 0 ? 1 : 3;
  options.smoothness = 0.5;
  options.most_iterations = 40;
  whorl_clebsch *map = NULL;
  CHECK_OK(t->context, whorl_clebsch_create(t->flow, &options, &map));
  const whorl_clebsch_summary summary = whorl_clebsch_summarise(map);
  number(t, "automatic strength", summary.strength, 1e-9, 1e-9);
  number(t, "Clebsch error", summary.relative_error, 1e-4, 0.1);
  number(t, "least overlap", summary.least_overlap, 1e-4, 0.1);
  CHECK_OK(t->context, whorl_clebsch_export(map, &(whorl_clebsch_fields){.fit_velocity = t->field}));
  field(t, "fitted velocity", 3, 1e-4, true);
  CHECK_OK(t->context, whorl_clebsch_export(map, &(whorl_clebsch_fields){.spinor = t->field}));
  field(t, "spinor", 4, 1e-3, true);
  whorl_clebsch_lines found;
  CHECK_OK(t->context, whorl_clebsch_trace(map, 5, &found));
  number(t, "Clebsch lines", (double)found.lines.filament_count, 0, INFINITY);
  whorl_clebsch_lines_free(&found);
  whorl_clebsch_destroy(map);
}

/* Each reduction, over each set of axes in turn, of real and complex numbers. */
static void try_reductions(trial *t, whorl_type type) {
  const scene *s = t->scene;
  const whorl_piece all = tuples_of(s, bisect(s, 0, 1, 0), s->centering),
                    own = tuples_of(s, t->setting.spec.piece, s->centering);
  for (int turn = 0; turn < 14; ++turn) {
    const whorl_grid_reduction how = {
        (whorl_reduction)(turn % 6), (whorl_weighting)(turn / 6), {t->setting.mask}};
    const bool squares = how.reduction >= WHORL_REDUCE_RMS, is_complex = turn >= 6 && (squares || turn % 6 < 2);
    whorl_tensor a = {(void *)t->setting.wave.data, WHORL_FLOAT64, is_complex, .rank = 4,
                      .shape = {own.count[2], own.count[1], own.count[0], 2 - is_complex}};
    whorl_tensor result = {t->field, type, is_complex && !squares, .rank = 4, .shape = {1, 1, 1, a.shape[3]}};
    int64_t numbers = is_complex && squares ? 1 : 2;
    for (int axis = 0; axis < 3; ++axis) {
      result.shape[2 - axis] = (turn + t->number) % 7 >> axis & 1 ? all.count[axis] : 1;
      numbers *= result.shape[2 - axis];
    }
    CHECK_OK(t->context, whorl_grid_reduce(t->context, &t->setting.spec, &how, &a, &result));
    for (int64_t i = 0; i < numbers; ++i) {
      const double tolerance = type == WHORL_FLOAT32 ? 1e-6 : 1e-9;
      number(t, "reduction", type == WHORL_FLOAT32 ? ((const float *)t->field)[i] : t->field[i], tolerance,
             tolerance);
    }
  }
}

static void try_scene(trial *t, whorl_team *team) {
  t->recorded = 0;
  set_up(&t->setting, t->scene, team, (uint64_t)t->number);
  for (int axis = 0; axis < 3; ++axis) {
    bool match = false;
    CHECK_OK(t->context, whorl_ends_match(t->context, &t->setting.spec, &t->setting.velocity, 1, axis, &match));
    expect(t, "ends match", match, t->scene->wrap[axis] == TWICE || (t->scene->shape == ANNULUS && axis == 2),
           0);
  }
  CHECK_OK(t->context, whorl_grid_create(t->context, &t->setting.spec, &t->grid));
  const whorl_flow_spec spec = {
      .parts = {t->setting.velocity}, .masks = {t->setting.mask}, .precision = WHORL_DOUBLE};
  CHECK_OK(t->context, whorl_flow_create(t->grid, &spec, &t->flow));
  try_filaments(t);
  try_zero_lines(t);
  try_operator(t);
  try_clebsch(t);
  try_reductions(t, WHORL_FLOAT64);
  try_reductions(t, WHORL_FLOAT32);
  whorl_flow_destroy(t->flow);
  whorl_grid_destroy(t->grid);
  tear_down(&t->setting);
}

/* The ranks share out the runs alone. */
int main(int argc, char **argv) {
  whorl_context *context = NULL;
  whorl_team *team = test_team(argc, argv, &context);
  const int rank = whorl_team_rank(team), ranks = whorl_team_size(team);
  static trial trials[SCENE_COUNT];
  static double values[MOST_VALUES], records[SCENE_COUNT][5 * MOST_VALUES];
  for (int i = 0; i < SCENE_COUNT; ++i) {
    trials[i] =
        (trial){.scene = &SCENES[i], .number = i, .context = context, .field = values, .record = records[i]};
    if (i % ranks == rank) {
      try_scene(&trials[i], NULL);
    }
  }
  for (int i = 0; i < SCENE_COUNT; ++i) {
    MPI_Bcast(records[i], 5 * MOST_VALUES, MPI_DOUBLE, i % ranks, MPI_COMM_WORLD);
    try_scene(&trials[i], team);
  }
  CHECK(ranks == 1 || whorl_team_take_traffic(team).messages > 0);
  whorl_context_destroy(context);
  whorl_team_destroy(team);
  MPI_Finalize();
  return 0;
}
