/* A Clebsch map as the core sees it. */
#ifndef WHORL_CLEBSCH_MAP_H
#define WHORL_CLEBSCH_MAP_H

#include <whorl/clebsch.h>

#include "filaments/strength.h"
#include "spinor.h"

enum { MOST_CLEBSCH_ROUNDS = 100 };

struct whorl_clebsch {
  whorl_discretisation problem;
  whorl_engine engine;

  /* Of the level at work, and in the end of the finest. */
  whorl_level level;
  void *weights, *links, *psi; /* once the map is solved, the ghosts of psi are up to date too */
  double
      twist[3]; /* in level.turns, beyond the flow's own angle of an edge: a free variable on a periodic axis */
  double smoothness;

  double progress;
  whorl_clebsch_summary summary;
  double energy[MOST_CLEBSCH_ROUNDS + 1];
};

static inline whorl_context *whorl_clebsch_context(const whorl_clebsch *map) {
  return map->problem.flow->grid->context;
}

/* Lets a cancel through between two passes over the grid. */
static inline bool whorl_clebsch_poll(const whorl_clebsch *map) {
  return whorl_poll(whorl_clebsch_context(map), map->progress);
}

/* For a kernel too slow to cancel on the CPU: `for (int k = 0; whorl_clebsch_slab(map, &whole, &part, &k);)`
 * makes `part` one run of z planes after another, and polls between them. */
bool whorl_clebsch_slab(const whorl_clebsch *map, const whorl_lattice *whole, whorl_lattice *part, int *done);

/* The peak |flux| through a face of the refined grid. */
double whorl_peak_flux(const whorl_flux *flux, const int ratio[3]);
/* Fails if the grid cannot resolve the strength. */
whorl_discretisation whorl_clebsch_discretise(const whorl_flow *flow, const whorl_flux *flux,
                                              const whorl_clebsch_options *options);

clebsch_terms whorl_clebsch_terms(const whorl_clebsch *map);
/* The unit of the weights and so of the energy: a length, or 1 on one layer. */
double whorl_clebsch_energy_unit(const whorl_clebsch *map);

/* The lengths of the finest level's edges. A coarser level's are their sums. */
void *whorl_clebsch_lengths(const whorl_clebsch *map);
/* Turns the lengths of map->level into its weights, in place. A cell thinner than 1 / most_aspect of its length
 * counts as that thick. */
void *whorl_clebsch_weigh(const whorl_clebsch *map, void *lengths, float most_aspect);
/* Writes the FIT_TERMS sums of sets/clebsch.h under those weights. */
void whorl_clebsch_measure(const whorl_clebsch *map, const void *weights, double *sums);

/* Sets the finest level, all that lies on it, the energy's history, and the summary's iterations and
 * `converged`. */
void whorl_clebsch_minimise(whorl_clebsch *map, const whorl_clebsch_options *options, const whorl_flux *flux);

/* The unit spinor with a given spin, as two complex numbers. The zero vector counts as north. */
void whorl_spinor_of(const double spin[3], double _Complex psi[2]);
/* Writes first psi_1 + second psi_2 to a complex field. */
void whorl_clebsch_mix(const whorl_clebsch *map, double _Complex first, double _Complex second, void *field);
/* Fixes the rotation of the sphere, which the energy leaves free. */
void whorl_clebsch_orient(whorl_clebsch *map);

#endif
