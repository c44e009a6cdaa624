/* The lowest eigenvector of a flow's connection Laplacian, for its filaments. */
#ifndef WHORL_FILAMENTS_GROUND_STATE_H
#define WHORL_FILAMENTS_GROUND_STATE_H

#include "filaments/relax.h"

/* Psi has a mean square of 1. Nodes where it is below the solver's error become invalid in `finest`, and
 * *unresolved receives their share of the valid ones. */
whorl_relaxed whorl_ground_state(const whorl_discretisation *problem, whorl_level *finest, uint32_t seed,
                                 double *unresolved);

#endif
