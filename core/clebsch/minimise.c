/* Heavy-ball descent on the Clebsch energy, from a single node up to the finest level.
 *
 * A field of unit spinors cannot change its Hopf invariant, which must match the flow's helicity. So up to the
 * base level, the coarsest that resolves the vortices, the norm is soft and the smoothness 1. On that level the
 * angles are also refilled to exaggerate the misfit, which pulls the map into the right class. From there on
 * the spinors are units, and the smoothness falls as fast as the levels can resolve it. */
#include "clebsch/map.h"

#include "sets/clebsch.h"
#include "sets/edges.h"

enum { MOST_LEVELS = 40, ROUND_STEPS = 40, MOST_STAGE_ROUNDS = 20, CALMING_STEPS = 12 };

/* The base level's faces carry at most these fluxes, in strengths. One of SMALL_LEVEL nodes is coarse enough.
 */
static const double BASE_MEAN_FLUX = 0.1, BASE_PEAK_FLUX = 0.35;
enum { SMALL_LEVEL = 8000 };

/* The norm's stiffness doubles from stage to stage, which lets the smoothest modes grow first. */
enum { SOFT_STAGES = 7, SOFT_STAGE_STEPS = 30, REFILLS = 40, STEPS_A_REFILL = 15 };
static const float FIRST_STIFFNESS = 0.002F, REFILL_STIFFNESS = 0.2F, SOFT_STEP = 1.5F, SOFT_MOMENTUM = 0.9F;
static const float REFILL_GAIN = 20;

/* With many coverings, a Hopf invariant that is off by one hardly matters. */
enum { MOST_TRIES = 5 };
static const double FEW_COVERINGS = 8, FIRST_SMOOTHNESS = 0.5;

/* The scaled Hessian's eigenvalues reach about 2, so a step is stable below 1 + momentum. */
static const float STEP_SHARE = 0.72F, LEAST_MOMENTUM = 0.5F, MOST_MOMENTUM = 0.95F;
/* A stage ends when a round changes the energy by less than this share. */
static const double PASSING_TOLERANCE = 1e-2, FINAL_TOLERANCE = 2e-3;
/* Thinner cells would slow the descent, and lose the boundary layers that they are there for. */
static const float MOST_ASPECT = 8;

/* In node steps: the most between two polls, the most that is queued ahead of a cancel, and the usual work for
 * a node of the finest level. */
static const double WORK_A_POLL = 1e7, MOST_QUEUED = 1e9, USUAL_WORK = 400;

typedef struct {
  whorl_clebsch *map;
  uint32_t seed;
  void *previous; /* the step before map->psi */
  double work, work_awaited, usual_work;
} solver;

static bool is_periodic(const whorl_lattice *lattice) {
  return lattice->wraps[0] || lattice->wraps[1] || lattice->wraps[2];
}

/* Adds to the angle of every edge along each periodic axis, and makes the links. */
static void add_twist(whorl_clebsch *map, const double turns[3]) {
  const whorl_lattice *lattice = &map->level.lattice;
  shift_edges_args args = {lattice->count, map->level.turns, {0}};
  for (int axis = 0; axis < 3; ++axis) {
    args.shift[axis] = lattice->wraps[axis] ? turns[axis] : 0;
    map->twist[axis] += args.shift[axis];
  }
  if (is_periodic(lattice)) {
    run_shift_edges(map->engine, &args);
  }
  whorl_make_links(map->engine, lattice, map->level.turns, map->links);
}

static void enter_level(solver *s, whorl_level level, void *lengths) {
  whorl_clebsch *map = s->map;
  const whorl_engine engine = map->engine;
  const whorl_lattice coarse = map->level.lattice;
  const int64_t count = level.lattice.count;
  whorl_level_release(engine, &map->level);
  whorl_release(engine, map->weights);
  whorl_release(engine, map->links);
  whorl_release(engine, s->previous);
  map->level = level;
  map->weights = whorl_clebsch_weigh(map, lengths, MOST_ASPECT);
  map->links = whorl_allocate_reals(engine, 3 * count);
  double inherited[3];
  for (int axis = 0; axis < 3; ++axis) {
    inherited[axis] = map->twist[axis] * coarse.n[axis] / level.lattice.n[axis];
    map->twist[axis] = 0;
  }
  add_twist(map, inherited);

  void *coarse_psi = map->psi;
  map->psi = whorl_allocate_reals(engine, 4 * count);
  for (int64_t part = 0; part < 2; ++part) {
    whorl_clebsch_poll(map);
    whorl_prolong(engine, &level.lattice, map->links,
                  whorl_reals_at(engine, coarse_psi, 2 * part * coarse.count),
                  whorl_reals_at(engine, map->psi, 2 * part * count));
  }
  whorl_release(engine, coarse_psi);
  s->previous = whorl_allocate_reals(engine, 4 * count);
}

/* A constant spin is a stationary point of the energy; the noise keeps the descent from resting there. */
static void restart(solver *s, float noise) {
  whorl_clebsch *map = s->map;
  run_clebsch_start(map->engine,
                    &(clebsch_start_args){map->level.lattice, noise, s->seed, map->psi, s->previous});
}

/* After so many steps, each of which wrote to the older of the two fields. */
static void count_steps(solver *s, int steps) {
  whorl_clebsch *map = s->map;
  if (steps % 2) {
    void *latest = s->previous;
    s->previous = map->psi;
    map->psi = latest;
  }
  map->summary.iterations += steps;
  s->work += steps * (double)map->level.lattice.total;
  if (s->work > s->work_awaited + MOST_QUEUED) {
    map->engine.backend->synchronize(map->engine.backend);
    s->work_awaited = s->work;
  }
  map->progress = 1 - exp(-2 * s->work / s->usual_work);
  whorl_clebsch_poll(map);
}

static void take_step(solver *s, float step, float momentum) {
  whorl_clebsch *map = s->map;
  clebsch_step_args args = {map->level.lattice, 1, whorl_clebsch_terms(map), s->previous, step, momentum, 0};
  FOR_SWEEP(map->engine, &args.lattice, whorl_complexes(map->engine, map->psi, 2)) {
    run_clebsch_step(map->engine, &args);
  }
  count_steps(s, 1);
}

static void take_soft_steps(solver *s, int steps, float stiffness) {
  whorl_clebsch *map = s->map;
  const int steps_a_poll = (int)fmax(1, WORK_A_POLL / (double)map->level.lattice.total);
  for (int left = steps; left > 0; left -= steps_a_poll) {
    const int batch = int_min(left, steps_a_poll);
    clebsch_soft_step_args args = {
        map->level.lattice, batch, whorl_clebsch_terms(map), s->previous, SOFT_STEP, SOFT_MOMENTUM, stiffness};
    RUN_REPEATED(clebsch_soft_step, map->engine, args, whorl_complexes(map->engine, args.terms.psi, 2));
    count_steps(s, batch);
  }
}

static void anneal(solver *s, float noise) {
  const int *n = s->map->level.lattice.n;
  const int steps = int_min(SOFT_STAGE_STEPS, 2 * int_max(n[0], int_max(n[1], n[2])));
  restart(s, noise);
  for (int stage = 0; stage < SOFT_STAGES; ++stage) {
    take_soft_steps(s, steps, ldexpf(FIRST_STIFFNESS, stage));
  }
}

/* The angles become t + e, where e tends to -REFILL_GAIN times the misfit. */
static void refill(solver *s) {
  whorl_clebsch *map = s->map;
  const whorl_level *level = &map->level;
  void *correction = whorl_allocate_reals(map->engine, 3 * level->lattice.count);
  whorl_zero(map->engine, correction, 3 * (size_t)level->lattice.count * whorl_real_size(map->engine));
  const float share = REFILL_GAIN / (1 + REFILL_GAIN);
  for (int round = 0; round < REFILLS; ++round) {
    whorl_share_nearest(map->engine, &level->lattice, whorl_complexes(map->engine, map->psi, 2));
    run_clebsch_refill(map->engine, &(clebsch_refill_args){level->lattice, whorl_clebsch_terms(map), share,
                                                           share, correction, map->links});
    whorl_make_links(map->engine, &level->lattice, map->links, map->links);
    take_soft_steps(s, STEPS_A_REFILL, REFILL_STIFFNESS);
  }
  whorl_make_links(map->engine, &level->lattice, level->turns, map->links);
  whorl_release(map->engine, correction);
}

/* Records the energy, and returns whether it has stopped falling. Then the twist takes up the mean misfit. */
static bool review(whorl_clebsch *map, double tolerance) {
  double sums[FIT_TERMS], mean_misfit[3], weight = 0;
  whorl_clebsch_measure(map, map->weights, sums);
  for (int axis = 0; axis < 3; ++axis) {
    mean_misfit[axis] = sums[FIT_WEIGHT + axis] > 0 ? sums[FIT_MISFIT + axis] / sums[FIT_WEIGHT + axis] : 0;
    weight += sums[FIT_WEIGHT + axis];
  }
  if (is_periodic(&map->level.lattice)) {
    add_twist(map, mean_misfit);
  }
  const double unit = whorl_clebsch_energy_unit(map);
  const double negligible = 1e-10 * weight; /* what the links' rounding leaves of a perfect fit */
  double *energy = map->energy + map->summary.energy_count++;
  energy[0] = unit * sums[FIT_ENERGY];
  return energy > map->energy && fabs(energy[-1] - energy[0]) <= tolerance * energy[0] + unit * negligible;
}

/* The momentum starts low, which damps the roughness that interpolation and noise leave. */
static bool settle(solver *s, double smoothness, int most_steps, double tolerance) {
  whorl_clebsch *map = s->map;
  map->smoothness = smoothness;
  map->summary.energy_count = 0;
  restart(s, 0.01F);
  for (int step = 1; step <= most_steps && whorl_ok(whorl_clebsch_context(map)); ++step) {
    const float momentum = fminf(MOST_MOMENTUM, fmaxf(LEAST_MOMENTUM, (float)step / (float)(step + 3)));
    take_step(s, STEP_SHARE * (1 + momentum), momentum);
    if ((step % ROUND_STEPS == 0 || step == most_steps) && review(map, tolerance)) {
      return true;
    }
  }
  return false;
}

/* Stops the ringing of the stiffest modes, which holds little energy but shows in the fitted velocity. */
static void calm(solver *s) {
  for (int step = 0; step < CALMING_STEPS; ++step) {
    take_step(s, 1, LEAST_MOMENTUM);
  }
  review(s->map, 0);
}

/* whorl_finest_level() took the mean angle away along each periodic axis; that is part of the twist too. */
static void count_removed_means(whorl_clebsch *map) {
  const whorl_flow *flow = map->problem.flow;
  const whorl_lattice *lattice = &flow->grid->lattice;
  void *turns = whorl_allocate_reals(map->engine, 3 * lattice->count);
  whorl_flow_circulations(flow, 1 / map->problem.strength, turns);
  double means[3];
  whorl_periodic_means(map->engine, lattice, turns, means);
  for (int axis = 0; axis < 3; ++axis) {
    map->twist[axis] -= means[axis] / map->problem.ratio[axis];
  }
  whorl_release(map->engine, turns);
}

/* Settles at each halving of the smoothness down to `least`. */
static void sharpen(solver *s, double least, int most_steps) {
  whorl_clebsch *map = s->map;
  double smoothness = map->smoothness;
  while (smoothness > least) {
    settle(s, smoothness, MOST_STAGE_ROUNDS * ROUND_STEPS, PASSING_TOLERANCE);
    smoothness = fmax(least, smoothness / 2);
  }
  map->summary.converged = settle(s, smoothness, most_steps, FINAL_TOLERANCE);
}

/* The refills do not always end in the best class. Each try starts from the one before with fresh noise, and
 * the least energy wins. */
static void search(solver *s, int tries, double smoothness) {
  whorl_clebsch *map = s->map;
  const size_t bytes = 4 * (size_t)map->level.lattice.count * whorl_real_size(map->engine);
  void *best = whorl_allocate(map->engine, bytes);
  double least_energy = INFINITY;
  for (int attempt = 0; attempt < tries && whorl_ok(whorl_clebsch_context(map)); ++attempt) {
    if (attempt > 0) {
      ++s->seed;
      anneal(s, 3);
    }
    refill(s);
    settle(s, fmax(smoothness, FIRST_SMOOTHNESS), ROUND_STEPS, 0);
    settle(s, smoothness, MOST_STAGE_ROUNDS * ROUND_STEPS, PASSING_TOLERANCE);
    const double energy = map->energy[int_max(0, map->summary.energy_count - 1)];
    if (attempt == 0 || energy < least_energy) {
      least_energy = energy;
      whorl_copy(map->engine, best, map->psi, bytes);
    }
  }
  whorl_release(map->engine, map->psi);
  map->psi = best;
}

void whorl_clebsch_minimise(whorl_clebsch *map, const whorl_clebsch_options *options, const whorl_flux *flux) {
  const whorl_discretisation *problem = &map->problem;
  const double mean_flux = whorl_mean_flux(flux, problem->ratio) / problem->strength;
  const double peak_flux = whorl_peak_flux(flux, problem->ratio) / problem->strength;
  whorl_level levels[MOST_LEVELS] = {whorl_finest_level(problem)};
  void *lengths[MOST_LEVELS] = {whorl_clebsch_lengths(map)};
  int depth = 0, base = 0;
  for (; levels[depth].lattice.total > 1; ++depth) {
    levels[depth + 1] = whorl_coarser_level(map->engine, &levels[depth]);
    lengths[depth + 1] = whorl_coarsen_edges(map->engine, &levels[depth].lattice, lengths[depth], false);
    const bool resolves =
        ldexp(fmax(mean_flux / BASE_MEAN_FLUX, peak_flux / BASE_PEAK_FLUX), 2 * (depth + 1)) <= 1;
    base += resolves && levels[depth].lattice.total > SMALL_LEVEL;
  }
  solver s = {.map = map,
              .seed = options->seed * MOST_TRIES,
              .usual_work = USUAL_WORK * (double)levels[0].lattice.total};
  map->level = levels[depth];
  whorl_release(map->engine, lengths[depth]);
  map->psi = map->engine.is_double
                 ? whorl_allocate_copy(map->engine, (double[]){1, 0, 0, 0}, 4 * sizeof(double))
                 : whorl_allocate_copy(map->engine, (float[]){1, 0, 0, 0}, 4 * sizeof(float));
  while (--depth >= base) {
    enter_level(&s, levels[depth], lengths[depth]);
    anneal(&s, 0.1F);
  }
  const int tries = base > 0 && flux->through_plane < FEW_COVERINGS * problem->strength ? MOST_TRIES : 1;
  search(&s, tries,
         fmax(options->smoothness, fmax(FIRST_SMOOTHNESS / 2, base > 0 ? ldexp(peak_flux, 2 * base) : 0)));

  const int most = MOST_CLEBSCH_ROUNDS * ROUND_STEPS;
  for (depth = base; depth > 0; --depth) {
    sharpen(&s, fmax(options->smoothness, ldexp(peak_flux, 2 * depth)), most);
    enter_level(&s, levels[depth - 1], lengths[depth - 1]);
  }
  sharpen(&s, options->smoothness,
          options->most_iterations > 0 ? int_min(options->most_iterations, most) : most);
  calm(&s);
  whorl_release(map->engine, s.previous);
  if (is_periodic(&map->level.lattice)) {
    count_removed_means(map);
  }
}
