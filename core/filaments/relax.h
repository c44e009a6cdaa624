/* Finds the complex field whose zeros are a flow's filaments. */
#ifndef WHORL_FILAMENTS_RELAX_H
#define WHORL_FILAMENTS_RELAX_H

#include "levels/levels.h"

typedef struct {
  void *psi; /* on the finest level; the caller releases it */
  int iterations;
  bool converged;
} whorl_relaxed;

/* The most device memory that whorl_relax() and the tracing after it take. */
double whorl_relax_bytes(whorl_engine engine, const whorl_lattice *finest, double mean_flux);

/* Minimises the Ginzburg-Landau energy from coarse to fine. `mean_flux` is the mean |flux| through a
 * face of `finest`, in strengths. To save memory, it takes finest->turns and leaves NULL there. */
whorl_relaxed whorl_relax(whorl_context *context, whorl_engine engine, whorl_level *finest, double mean_flux,
                          uint32_t seed);

#endif
