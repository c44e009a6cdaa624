/* Each level doubles a target spacing and drops nodes only where edges are shorter than that. So a stretched
 * or flat grid grows isotropic on the way down, and Jacobi sweeps smooth it. See sets/multigrid.h for the
 * coarse operators. */
#include "solvers/multigrid.h"

#include <stdlib.h>
#include <string.h>

#include "sets/multigrid.h"
#include "solvers/dense.h"

enum { MOST_LEVELS = 64, DENSE_NODES = 64 };

/* The damping that best smooths a cubic grid. A second sweep saves a tenth of the iterations and costs more. */
static const double JACOBI_WEIGHT = 6.0 / 7;

/* Coarsens one axis. */
typedef struct {
  int axis;
  whorl_lattice fine, coarse;
  axis_map to_coarse, to_fine; /* indexed by fine nodes, and by coarse ones */
  void *tables, *angles;       /* `angles` is NULL in a level's first pass, which reads the level's own */
} pass;

typedef struct {
  whorl_lattice lattice;
  whorl_stencil stencil;
  double shift;
  void *planes, *x, *b, *spare; /* the finest level has only the last */
  pass passes[3];
  int pass_count;
} level;

struct whorl_multigrid {
  whorl_context *context;
  whorl_engine engine;
  level levels[MOST_LEVELS];
  int level_count;
  void *between; /* a field after a level's first pass */
  double *inverse;

  /* While building: the length of each edge along each axis. */
  double *lengths[3];
};

double whorl_spectral_margin(const whorl_operator *op) {
  double gap = 1, uniform = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double n = op->lattice.n[axis];
    gap = n > 1 ? fmin(gap, op->stencil.coupling[axis] * WHORL_PI * WHORL_PI / (n * n)) : gap;
    uniform += 2 * op->stencil.coupling[axis];
  }
  const double weaker =
      op->stiffness > 0 ? fmin(1, op->stiffness / uniform) : 1; /* a caller's own values may be */
  return fmax(gap * weaker / 2, (op->engine.is_double ? 1e-13 : 1e-5) * fabs(op->lowest));
}

static const float KEPT = -1;

/* Joins pairs of edges that together are at most `longest`. Gives the nodes between them their weight b as
 * their share, and returns how many there are. The direction alternates, so that no edge is left over twice.
 * Of two nodes, the second follows the first. */
static int choose_dropped(const double *lengths, int n, int edges, double longest, bool backwards,
                          float *shares) {
  for (int node = 0; node < n; ++node) {
    shares[node] = KEPT;
  }
  if (n == 2 && 2 * lengths[0] <= longest) {
    shares[1] = 0;
    return 1;
  }
  int dropped = 0;
  for (int place = 1; place < edges && n > 2; ++place) {
    const int node = backwards ? edges - place : place;
    const double both = lengths[node - 1] + lengths[node];
    if (both <= longest) {
      shares[node] = (float)fmin(lengths[node - 1] / both, 0.999);
      ++dropped;
      ++place;
    }
  }
  return dropped;
}

enum { BELOW, ABOVE, SAME, LOW, HIGH, MAP_TABLES };

typedef union {
  int32_t node;
  float weight;
} map_entry;

static axis_map map_in(const map_entry *tables, size_t n) {
  return (axis_map){&tables[BELOW * n].node, &tables[ABOVE * n].node, &tables[SAME * n].node,
                    &tables[LOW * n].weight, &tables[HIGH * n].weight};
}

/* Fills the tables of both maps from the shares, and shortens `lengths` to the coarse lattice's. */
static void tabulate(const float *shares, size_t n, bool wraps, int coarse_n, double *lengths,
                     map_entry *to_coarse, map_entry *to_fine) {
  for (size_t i = 0, kept = 0; i < n; ++i) {
    const bool dropped = shares[i] != KEPT;
    if (dropped) {
      lengths[kept - 1] += lengths[i];
    } else {
      const size_t below = wraps || i > 0 ? (i + n - 1) % n : i, above = wraps || i + 1 < n ? (i + 1) % n : i;
      to_fine[BELOW * n + kept].node = (int32_t)below;
      to_fine[ABOVE * n + kept].node = (int32_t)above;
      to_fine[SAME * n + kept].node = (int32_t)i;
      to_fine[LOW * n + kept].weight = fmaxf(shares[below], 0);
      to_fine[HIGH * n + kept].weight = shares[above] != KEPT ? 1 - shares[above] : 0;
      lengths[kept++] = lengths[i];
    }
    to_coarse[BELOW * n + i].node = (int32_t)kept - 1;
    to_coarse[ABOVE * n + i].node = (int32_t)(dropped ? kept % coarse_n : kept - 1);
    to_coarse[SAME * n + i].node = dropped;
    to_coarse[LOW * n + i].weight = 1 - fmaxf(shares[i], 0);
    to_coarse[HIGH * n + i].weight = fmaxf(shares[i], 0);
  }
}

/* A rank owns the coarse nodes that it owned as fine ones. */
static int coarse_place(const whorl_lattice *fine, int axis, const float *shares, int plane) {
  int kept = plane;
  for (int i = 0; i < plane && axis == fine->split; ++i) {
    kept -= shares[i] != KEPT;
  }
  return kept;
}

/* False if the axis has nothing to drop. */
static bool plan_pass(whorl_multigrid *multigrid, const whorl_lattice *fine, int axis, double longest,
                      pass *p) {
  const size_t n = (size_t)fine->n[axis], bytes = 2 * n * MAP_TABLES * sizeof(map_entry);
  const int edges = lattice_edges(fine, axis);
  map_entry *tables = whorl_allocate_host(multigrid->context, bytes + n * sizeof(float));
  if (!tables) {
    return false;
  }
  memset(tables, 0, bytes + n * sizeof(float));
  float *shares = &tables[2 * n * MAP_TABLES].weight;
  int coarse[3] = {fine->n[0], fine->n[1], fine->n[2]};
  coarse[axis] -= choose_dropped(multigrid->lengths[axis], fine->n[axis], edges, longest,
                                 multigrid->level_count % 2 == 0, shares);
  map_entry *device = NULL;
  if (coarse[axis] < fine->n[axis]) {
    tabulate(shares, n, fine->wraps[axis], coarse[axis], multigrid->lengths[axis], tables,
             tables + n * MAP_TABLES);
    device = whorl_allocate_copy(multigrid->engine, tables, bytes);
  }
  if (device) {
    bool wraps[3] = {fine->wraps[0], fine->wraps[1], fine->wraps[2]};
    wraps[axis] &= coarse[axis] > 1;
    const int low = coarse_place(fine, axis, shares, fine->low[fine->split]);
    const int high = coarse_place(fine, axis, shares, fine->high[fine->split]);
    *p = (pass){axis,
                *fine,
                whorl_lattice_like(fine, coarse, wraps, low, high),
                map_in(device, n),
                map_in(device + n * MAP_TABLES, n),
                device,
                NULL};
  }
  free(tables);
  return device != NULL;
}

/* A coarse stencil in seven planes. It has no mass: the shift is in its site terms. */
static whorl_stencil stencil_in(whorl_engine engine, const void *planes, int64_t count) {
  const void *site_term = whorl_reals_at(engine, planes, 6 * count);
  return (whorl_stencil){.angles = planes,
                         .weights = whorl_reals_at(engine, planes, 3 * count),
                         .site_term = site_term,
                         .mass = site_term};
}

/* Returns the coarse stencil's planes. */
static void *coarsen_stencil(whorl_engine engine, const pass *p, double shift, const whorl_stencil *stencil) {
  const int64_t count = p->coarse.count;
  void *planes = whorl_allocate_reals(engine, 7 * count);
  const coarsen_args args = {p->coarse,
                             p->fine,
                             p->to_fine,
                             *stencil,
                             shift,
                             planes,
                             whorl_reals_at(engine, planes, 3 * count),
                             whorl_reals_at(engine, planes, 6 * count),
                             whorl_allocate_reals(engine, 3 * count)};
  (p->axis == 0   ? run_coarsen_along_x
   : p->axis == 1 ? run_coarsen_along_y
                  : run_coarsen_along_z)(engine, &args);
  whorl_share_nearest(engine, &p->coarse, whorl_reals(engine, args.losses, 3));
  run_add_losses(engine, &args);
  whorl_release(engine, args.losses);
  whorl_share(engine, &p->coarse, whorl_reals(engine, planes, 7));
  return planes;
}

/* Adds a level below the last, if any edges are that short. x comes last, since its passes are the slowest. */
static void add_level(whorl_multigrid *multigrid, whorl_stencil stencil, double longest) {
  const whorl_engine engine = multigrid->engine;
  level *fine = &multigrid->levels[multigrid->level_count - 1];
  whorl_lattice lattice = fine->lattice;
  void *planes = NULL;
  for (int axis = 2; axis >= 0; --axis) {
    pass *p = &fine->passes[fine->pass_count];
    if (!plan_pass(multigrid, &lattice, axis, longest, p)) {
      continue;
    }
    if (fine->pass_count++ > 0) {
      p->angles = whorl_allocate_reals(engine, lattice.count);
      whorl_copy(engine, p->angles, whorl_reals_at(engine, planes, axis * lattice.count),
                 (size_t)lattice.count * whorl_real_size(engine));
    }
    void *previous = planes;
    planes = coarsen_stencil(engine, p, previous ? 0 : fine->shift, &stencil);
    whorl_release(engine, previous);
    lattice = p->coarse;
    stencil = stencil_in(engine, planes, lattice.count);
  }
  if (fine->pass_count > 0) {
    const whorl_lattice settled = whorl_lattice_settled(&lattice);
    planes = whorl_hand_over(engine, &lattice, whorl_reals(engine, planes, 7), &settled);
    multigrid->levels[multigrid->level_count++] =
        (level){.lattice = settled, .stencil = stencil_in(engine, planes, settled.count), .planes = planes};
  }
}

static void invert_coarsest(whorl_multigrid *multigrid, whorl_stencil stencil) {
  const level *last = &multigrid->levels[multigrid->level_count - 1];
  const int n = (int)last->lattice.count;
  const size_t bytes = sizeof(whorl_complex) * n * n;
  multigrid->inverse = whorl_allocate(multigrid->engine, bytes);
  whorl_zero(multigrid->engine, multigrid->inverse, bytes);
  run_spell_out_matrix(multigrid->engine,
                       &(spell_out_matrix_args){n, last->lattice, stencil, last->shift, multigrid->inverse});
  whorl_complex *matrix = whorl_allocate_host(multigrid->context, bytes);
  whorl_download(multigrid->engine, matrix, multigrid->inverse, bytes);
  whorl_dense_invert(multigrid->context, n, matrix, multigrid->engine.is_double ? 1e-12 : 2e-6);
  whorl_upload(multigrid->engine, multigrid->inverse, matrix, bytes);
  free(matrix);
}

/* Returns the shortest. A curvilinear grid counts as uniform. */
static double measure_edges(whorl_multigrid *multigrid, const whorl_operator *op) {
  const whorl_grid *grid = op->grid;
  double shortest = INFINITY;
  for (int axis = 0; axis < 3; ++axis) {
    double *lengths = multigrid->lengths[axis] =
        whorl_allocate_host(op->context, sizeof(double) * op->lattice.n[axis]);
    for (int i = 0; i < op->lattice.n[axis] && lengths; ++i) {
      lengths[i] =
          grid->geometry.nodes ? grid->mean_spacing[axis] : fabs(grid->step[axis][i]) * op->axis_length[axis];
      shortest = i < lattice_edges(&op->lattice, axis) ? fmin(shortest, lengths[i]) : shortest;
    }
  }
  return shortest;
}

whorl_multigrid *whorl_multigrid_create(const whorl_operator *op, double shift) {
  whorl_multigrid *made = whorl_allocate_host(op->context, sizeof *made);
  if (!made) {
    return NULL;
  }
  const whorl_engine engine = op->engine;
  *made = (whorl_multigrid){.context = op->context, .engine = engine, .level_count = 1};
  made->levels[0] = (level){.lattice = op->lattice, .stencil = op->stencil, .shift = shift};
  void *planes = NULL;
  const whorl_stencil finest = whorl_operator_general(op, &planes);
  double longest = 2 * sqrt(2) * measure_edges(made, op);
  const level *last = made->levels;
  while (last->lattice.total > DENSE_NODES && whorl_ok(op->context)) {
    /* Absurdly uneven grids end with plain halving. */
    add_level(made, last == made->levels ? finest : last->stencil,
              made->level_count < MOST_LEVELS / 2 ? longest : INFINITY);
    last = &made->levels[made->level_count - 1];
    longest *= 2;
  }
  if (whorl_ok(op->context) && last->lattice.leads) {
    invert_coarsest(made, last == made->levels ? finest : last->stencil);
  }
  whorl_release(engine, planes);
  int64_t most = 0;
  for (level *l = made->levels; l <= last; ++l) {
    most = l->lattice.count > most ? l->lattice.count : most;
    l->spare = whorl_allocate_reals(engine, 2 * l->lattice.count);
    if (l > made->levels) {
      l->x = whorl_allocate_reals(engine, 2 * l->lattice.count);
      l->b = whorl_allocate_reals(engine, 2 * l->lattice.count);
    }
  }
  made->between = whorl_allocate_reals(engine, 2 * most);
  if (!whorl_ok(op->context)) {
    whorl_multigrid_destroy(made);
    return NULL;
  }
  return made;
}

void whorl_multigrid_destroy(whorl_multigrid *multigrid) {
  if (!multigrid) {
    return;
  }
  const whorl_engine engine = multigrid->engine;
  for (const level *l = multigrid->levels; l < multigrid->levels + multigrid->level_count; ++l) {
    for (const pass *p = l->passes; p < l->passes + l->pass_count; ++p) {
      whorl_release(engine, p->tables);
      whorl_release(engine, p->angles);
    }
    whorl_release(engine, l->planes);
    whorl_release(engine, l->x);
    whorl_release(engine, l->b);
    whorl_release(engine, l->spare);
  }
  for (int axis = 0; axis < 3; ++axis) {
    free(multigrid->lengths[axis]);
  }
  whorl_release(engine, multigrid->between);
  whorl_release(engine, multigrid->inverse);
  free(multigrid);
}

typedef void transfer(whorl_engine, const transfer_args *);

static void run_pass(whorl_engine engine, transfer *run, int axis, transfer_args args) {
  if (axis == args.other.split) {
    whorl_share_nearest(engine, &args.other, whorl_complexes(engine, args.from, 1));
  }
  run(engine, &args);
}

static const void *angles_of(whorl_engine engine, const level *l, const pass *p) {
  return p->angles ? p->angles : whorl_reals_at(engine, l->stencil.angles, p->axis * l->lattice.count);
}

/* NOLINTNEXTLINE(misc-no-recursion): one call a level */
static void cycle(const whorl_multigrid *multigrid, const level *l, const void *b, void *out) {
  static transfer *const restrictions[] = {run_restrict_along_x, run_restrict_along_y, run_restrict_along_z};
  static transfer *const interpolations[] = {run_interpolate_along_x, run_interpolate_along_y,
                                             run_interpolate_along_z};
  static transfer *const corrections[] = {run_correct_along_x, run_correct_along_y, run_correct_along_z};
  const whorl_engine engine = multigrid->engine;
  if (l->pass_count == 0) {
    run_multiply_dense(engine, &(multiply_dense_args){l->lattice.count, multigrid->inverse, b, out});
    return;
  }
  const stencil_terms sweep = {
      .shift = l->shift, .of_x = 1, .of_b = JACOBI_WEIGHT, .of_product = -JACOBI_WEIGHT, .over_diagonal = 1};
  const stencil_terms residual = {.shift = l->shift, .of_b = 1, .of_product = -1, .over_one = 1};
  void *x = l->spare, *stages[4] = {out, multigrid->between, out}; /* before and after each pass */
  whorl_stencil_step(engine, &l->lattice, &l->stencil, sweep, NULL, b, x);
  whorl_stencil_step(engine, &l->lattice, &l->stencil, residual, x, b, out);
  /* Where the next level is gathered, the last pass ends on a copy of it that is still spread. */
  const whorl_lattice *reached = &l->passes[l->pass_count - 1].coarse;
  void *spread =
      reached->spread != l[1].lattice.spread ? whorl_allocate_reals(engine, 2 * reached->count) : NULL;
  stages[l->pass_count] = spread ? spread : l[1].b;
  for (int i = 0; i < l->pass_count; ++i) {
    const pass *p = &l->passes[i];
    run_pass(
        engine, restrictions[p->axis], p->axis,
        (transfer_args){p->coarse, p->fine, p->to_fine, angles_of(engine, l, p), stages[i], stages[i + 1]});
  }
  if (spread) {
    whorl_regroup(engine, reached, whorl_complexes(engine, spread, 1), &l[1].lattice, l[1].b);
  }
  cycle(multigrid, l + 1, l[1].b, l[1].x);
  if (spread) {
    whorl_regroup(engine, &l[1].lattice, whorl_complexes(engine, l[1].x, 1), reached, spread);
  }
  stages[0] = x;
  stages[l->pass_count] = spread ? spread : l[1].x;
  for (int i = l->pass_count - 1; i >= 0; --i) {
    const pass *p = &l->passes[i];
    run_pass(
        engine, (i > 0 ? interpolations : corrections)[p->axis], p->axis,
        (transfer_args){p->fine, p->coarse, p->to_coarse, angles_of(engine, l, p), stages[i + 1], stages[i]});
  }
  whorl_release(engine, spread);
  whorl_stencil_step(engine, &l->lattice, &l->stencil, sweep, x, b, out);
}

void whorl_multigrid_cycle(whorl_multigrid *multigrid, const void *b, void *out) {
  if (multigrid) {
    cycle(multigrid, multigrid->levels, b, out);
  }
}
