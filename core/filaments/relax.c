/* Heavy-ball descent on the Ginzburg-Landau energy, from a single node up to the finest level.
 *
 * The start is one node of value 1 and every later step transports in parallel, so the result does not
 * depend on the gauge. The filaments find their places on the base level, which is small enough for
 * many steps. There the angles are refilled as t + e, where the correction e cancels the pull of line
 * tension. Finer levels inherit e and only sharpen the lines. */
#include "filaments/relax.h"

#include "sets/edges.h"
#include "sets/relax.h"

enum { MOST_LEVELS = 40 };
enum { COARSE_STEPS = 60, REFILLS = 16, STEPS_A_REFILL = 12, MIDDLE_STEPS = 40, FINEST_STEPS = 20 };

/* Stable while step (12 + 2 stiffness) < 2 (1 + momentum). */
typedef struct {
  float step, momentum, stiffness;
} descent;
/* Wide cores keep the lattice from pinning filaments while they travel. Narrow cores keep psi from vanishing
 * throughout a dense bundle, where its zeros would be noise. */
static const descent START = {0.25F, 0.9F, 0.5F}, SETTLE = {0.24F, 0.8F, 1};

static const double REFILL_GAIN = 6, REFILL_RATE = 0.8;
/* At rest, psi changes by less than this in a step, rms. */
static const double REST_MOTION = 0.02;
enum { MOST_EXTRA_ROUNDS = 10 };

typedef struct {
  whorl_context *context;
  whorl_engine engine;
  whorl_level levels[MOST_LEVELS];
  int level_count, base;
  int blurred, blur_steps; /* the level that the correction lies on, and its diffusion steps there */
  descent travel;          /* on the base level */
  uint32_t seed;

  void *links, *psi, *previous; /* of the level at work */
  void *correction;
  double twist[3]; /* the uniform part of the correction along periodic axes, on an edge of its level */

  int iterations;
  double work_done, work; /* in node steps */
} solver;

static void descend(solver *s, int depth, int steps, descent d) {
  const whorl_lattice lattice = s->levels[depth].lattice;
  const int steps_a_poll = (int)fmax(1, 2e7 / (double)lattice.total);
  for (int left = steps, batch = 0; left > 0 && whorl_ok(s->context); left -= batch) {
    batch = int_min(left, steps_a_poll);
    relax_step_args args = {lattice, batch, s->links, s->psi, s->previous, d.step, d.momentum, d.stiffness};
    RUN_REPEATED(relax_step, s->engine, args, whorl_complexes(s->engine, args.psi, 1));
    if (batch % 2) {
      void *latest = s->previous;
      s->previous = s->psi;
      s->psi = latest;
    }
    s->iterations += batch;
    s->work_done += batch * (double)lattice.total;
    if (lattice.count > 1 << 25U) { /* else a cancel would wait behind a long queue */
      s->engine.backend->synchronize(s->engine.backend);
    }
    whorl_poll(s->context, 0.9 * fmin(1, s->work_done / s->work));
  }
}

/* Sets the links of a level. Only the base level needs its angles again, so the others' links take their place.
 */
static void make_links(solver *s, int depth) {
  whorl_level *level = &s->levels[depth];
  if (!s->links) {
    s->links = depth == s->base ? whorl_allocate_reals(s->engine, 3 * level->lattice.count) : level->turns;
  }
  if (s->correction) {
    const int ratio = 1 << (s->blurred - depth);
    whorl_refine_edges(s->engine, &s->levels[s->blurred].lattice, &level->lattice, (int[]){ratio, ratio, ratio},
                       s->correction, level->turns, s->links);
  }
  whorl_make_links(s->engine, &level->lattice, s->correction ? s->links : level->turns, s->links);
  level->turns = depth == s->base ? level->turns : NULL;
}

static void enter_level(solver *s, int depth) {
  const whorl_level *level = &s->levels[depth];
  const int64_t count = level->lattice.count;
  whorl_release(s->engine, s->links);
  whorl_release(s->engine, s->previous);
  whorl_level_release(s->engine, &s->levels[depth + 1]);
  s->links = NULL;
  make_links(s, depth);
  void *coarse = s->psi;
  s->psi = whorl_allocate_reals(s->engine, 2 * count);
  whorl_prolong(s->engine, &level->lattice, s->links, coarse, s->psi);
  whorl_release(s->engine, coarse);
  whorl_cut_links(s->engine, &level->lattice, level->valid, s->links);
  s->previous = whorl_allocate_reals(s->engine, 2 * count);
  const bool settled = depth < s->base;
  run_restart(s->engine, &(restart_args){level->lattice, settled ? 0.2F : 1e-12F, settled ? 0 : 0.3F, s->seed,
                                         s->psi, s->previous});
}

/* e += rate / (1 + gain) (gain blur(shortfall) - e), on a coarser level, where the blur is cheap. */
static void refill(solver *s) {
  const whorl_engine engine = s->engine;
  const whorl_level *base = &s->levels[s->base];
  const whorl_lattice coarse = s->levels[s->blurred].lattice;
  measure_shortfall_args measure = {
      base->lattice, base->turns, s->links, s->psi, {0}, whorl_allocate_reals(engine, 3 * base->lattice.count)};
  for (int axis = 0; axis < 3; ++axis) {
    measure.twist[axis] = (float)(s->twist[axis] * coarse.n[axis] / base->lattice.n[axis]);
  }
  FOR_SWEEP(engine, &measure.lattice, whorl_complexes(engine, s->psi, 1)) {
    run_measure_shortfall(engine, &measure);
  }
  whorl_share_nearest(engine, &base->lattice, whorl_reals(engine, measure.shortfall, 3));
  void *blurred = measure.shortfall;
  for (int depth = s->base; depth < s->blurred; ++depth) {
    void *finer = blurred;
    blurred = whorl_coarsen_edges(engine, &s->levels[depth].lattice, finer, true);
    whorl_release(engine, finer);
  }
  void *spare = whorl_allocate_reals(engine, 3 * coarse.count);

  const double rate = REFILL_RATE / (1 + REFILL_GAIN);
  diffuse_edges_args blur = {.lattice = coarse, .keep = (float)(1 - rate), .gain = (float)(rate * REFILL_GAIN)};
  double means[3]; /* they go to the twist, which nothing pulls back */
  whorl_periodic_means(engine, &coarse, blurred, means);
  for (int axis = 0; axis < 3; ++axis) {
    blur.shift[axis] = (float)(rate * s->twist[axis] - (1 + rate * REFILL_GAIN) * means[axis]);
    s->twist[axis] -= means[axis];
  }
  const int diffusions = blur.repeats = s->blur_steps - 1;
  blur.in = blurred;
  blur.out = spare;
  RUN_REPEATED(diffuse_edges, engine, blur, whorl_reals(engine, blur.in, 3));
  blur.in = diffusions % 2 ? spare : blurred;
  whorl_share_nearest(engine, &coarse, whorl_reals(engine, blur.in, 3));
  blur.out = s->correction;
  run_accumulate_edges(engine, &blur);
  whorl_release(engine, blurred);
  whorl_release(engine, spare);
  make_links(s, s->base);
  whorl_cut_links(engine, &base->lattice, base->valid, s->links);
}

static void relax_base(solver *s) {
  const int64_t values = 3 * s->levels[s->blurred].lattice.count;
  s->correction = whorl_allocate_reals(s->engine, values);
  whorl_zero(s->engine, s->correction, (size_t)values * whorl_real_size(s->engine));
  for (int round = 0; round < REFILLS; ++round) {
    descend(s, s->base, STEPS_A_REFILL, s->travel);
    refill(s);
  }
}

/* The steps on a level, beside the base level's rounds. */
static int planned_steps(const solver *s, int depth) {
  const int *n = s->levels[depth].lattice.n;
  const int crossing = int_max(n[0], int_max(n[1], n[2])); /* steps that a change takes to cross the level */
  return depth > s->base                  ? 4 * int_min(COARSE_STEPS / 4, crossing)
         : depth == 0 || depth == s->base ? FINEST_STEPS
                                          : MIDDLE_STEPS;
}

/* The finest level that is cheap, unless filaments would be packed too tightly there to move. A level
 * of a million nodes costs so much that tighter packing is accepted. */
static int base_depth(whorl_lattice lattice, double mean_flux) {
  int depth = 0;
  while (lattice.total > 300000 && (mean_flux *= 4) < (lattice.total > 1000000 ? 0.165 : 0.11)) {
    lattice = whorl_lattice_coarser(&lattice);
    ++depth;
  }
  return depth;
}

/* A node holds three links and two values of psi; on the base level also its angles and their shortfall. */
double whorl_relax_bytes(whorl_engine engine, const whorl_lattice *finest, double mean_flux) {
  const double reals = base_depth(*finest, mean_flux) == 0 ? 16 : 7.75;
  return (double)finest->count * (reals * (double)whorl_real_size(engine) + 1.2);
}

/* The filaments through a face of the base level, where a typical one lies. It is measured a level higher,
 * where noise has averaged out more. */
static double filament_density(const solver *s) {
  const whorl_level *level = &s->levels[s->base + 1];
  double sums[2];
  run_sum_density(s->engine, &(sum_density_args){level->lattice, level->turns, level->valid}, sums);
  return sums[1] > 0 ? sums[1] / sums[0] / 4 : 1e-30;
}

/* A filament repels the blurred image of itself that the correction holds, and wanders, unless the blur is
 * as wide as the area that one filament stands for. A wide blur is done on a coarser level. */
static void choose_blur(solver *s, double density) {
  s->blurred = s->base + 1;
  double variance = fmax(1.7, 0.05 / density); /* in that level's cells */
  while (variance > 2.4 && s->levels[s->blurred].lattice.total > 27) {
    variance /= 4;
    ++s->blurred;
  }
  s->blur_steps = (int)fmax(1, rint((fmin(variance, 4) - 0.3) * 3.5));
}

static void build_levels(solver *s, const whorl_level *finest, double mean_flux) {
  s->levels[0] = *finest;
  for (s->level_count = 1; s->levels[s->level_count - 1].lattice.total > 1; ++s->level_count) {
    s->levels[s->level_count] = whorl_coarser_level(s->engine, &s->levels[s->level_count - 1]);
  }
  s->base = base_depth(finest->lattice, mean_flux);
  const double density = filament_density(s);
  choose_blur(s, density);
  s->travel = SETTLE;
  s->travel.stiffness = (float)fmax(START.stiffness, fmin(8 * density, SETTLE.stiffness));
  for (int depth = 0; depth < s->level_count; ++depth) {
    const int steps = planned_steps(s, depth) + (depth == s->base ? REFILLS * STEPS_A_REFILL : 0);
    s->work += (double)steps * (double)s->levels[depth].lattice.total;
  }
}

static bool at_rest(const solver *s) {
  const whorl_lattice *lattice = &s->levels[0].lattice;
  double sum[1];
  run_sum_motion(s->engine, &(sum_motion_args){*lattice, s->psi, s->previous}, sum);
  return sqrt(sum[0] / (double)lattice->total) < REST_MOTION;
}

whorl_relaxed whorl_relax(whorl_context *context, whorl_engine engine, whorl_level *finest, double mean_flux,
                          uint32_t seed) {
  solver s = {.context = context, .engine = engine, .seed = seed};
  build_levels(&s, finest, mean_flux);
  s.psi = engine.is_double ? whorl_allocate_copy(engine, (double[]){1, 0}, 2 * sizeof(double))
                           : whorl_allocate_copy(engine, (float[]){1, 0}, 2 * sizeof(float));
  for (int depth = s.level_count - 2; depth >= 0; --depth) {
    enter_level(&s, depth);
    if (depth == s.base) {
      relax_base(&s);
    }
    descend(&s, depth, planned_steps(&s, depth), depth > s.base ? START : SETTLE);
  }
  bool converged = at_rest(&s);
  for (int round = 0; round < MOST_EXTRA_ROUNDS && !converged; ++round) {
    descend(&s, 0, FINEST_STEPS, SETTLE);
    converged = at_rest(&s);
  }
  whorl_release(engine, s.levels[0].turns);
  finest->turns = NULL;
  whorl_release(engine, s.links);
  whorl_release(engine, s.previous);
  whorl_release(engine, s.correction);
  return (whorl_relaxed){s.psi, s.iterations, converged};
}
