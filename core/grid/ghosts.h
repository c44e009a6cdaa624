/* Brings values on a lattice's nodes to the ranks that read them. On one rank, nothing here does anything.
 *
 * Whatever makes a lasting array leaves its ghosts up to date. The ghosts of a field that is being solved for
 * are stale: each pass that reads its neighbours fetches them. */
#ifndef WHORL_GRID_GHOSTS_H
#define WHORL_GRID_GHOSTS_H

#include "grid/slabs.h"
#include "team/team.h"

/* `parts` planes of a lattice's `count` entries, of `bytes` each. Ghosts count as a cache, so `data` may be
 * const. */
typedef struct {
  const void *data; /* NULL for none */
  int parts;
  size_t bytes;
} whorl_values;

static inline whorl_values whorl_reals(whorl_engine engine, const void *data, int parts) {
  return (whorl_values){data, parts, whorl_real_size(engine)};
}

static inline whorl_values whorl_complexes(whorl_engine engine, const void *data, int parts) {
  return (whorl_values){data, parts, 2 * whorl_real_size(engine)};
}

static inline whorl_values whorl_flags(const uint8_t *data) { return (whorl_values){data, 1, 1}; }

/* Brings all ghosts up to date; only the nearest. */
void whorl_share(whorl_engine engine, const whorl_lattice *lattice, whorl_values values);
void whorl_share_nearest(whorl_engine engine, const whorl_lattice *lattice, whorl_values values);

/* Copies values to `target` on the same lattice as it is shared in `to`, ghosts included. */
void whorl_regroup(whorl_engine engine, const whorl_lattice *from, whorl_values values, const whorl_lattice *to,
                   void *target);
/* The values on `to`, which is the same lattice as `from` but may be shared otherwise. If they had to be
 * copied, *made is the copy, to release; else NULL. In that case their ghosts are as they were. */
const void *whorl_view_on(whorl_engine engine, const whorl_lattice *from, whorl_values values,
                          const whorl_lattice *to, void **made);
/* The same for values whose ghosts are stale. It takes over their buffer, and returns one. */
void *whorl_hand_over(whorl_engine engine, const whorl_lattice *from, whorl_values values,
                      const whorl_lattice *to);

/* An exchange under way. */
typedef struct {
  whorl_engine engine;
  whorl_lattice from, to;
  whorl_values values;
  char *target;
  int depth;
  bool under_way;
  char *sent, *received; /* the GPU's planes pass through these, on the host */
} whorl_exchange;

/* A pass that reads the nearest ghosts, and works on the interior while they travel:
 *
 *   FOR_SWEEP(engine, &args.lattice, values) { run_NAME(engine, &args); }
 *
 * The body must not communicate or leave the loop. */
typedef struct {
  whorl_lattice *lattice;
  int stage;
  whorl_exchange exchange;
} whorl_sweep;

whorl_sweep whorl_sweep_begin(whorl_engine engine, whorl_lattice *lattice, whorl_values values);
bool whorl_sweep_next(whorl_sweep *sweep);

#define FOR_SWEEP(engine, lattice, values) \
  for (whorl_sweep sweep_at = whorl_sweep_begin(engine, lattice, values); whorl_sweep_next(&sweep_at);)

/* Runs a repeated kernel, with a sweep for each pass if its lattice is spread. `values` is evaluated before
 * each pass. Afterwards `args` holds no particular pass. */
#define RUN_REPEATED(name, engine, args, values) \
  for (int passes_left = (args).repeats; passes_left > 0; \
       passes_left -= (args).repeats, name##_next(&(args))) { \
    (args).repeats = (args).lattice.spread ? 1 : passes_left; \
    FOR_SWEEP(engine, &(args).lattice, values) { run_##name(engine, &(args)); } \
  }

#endif
