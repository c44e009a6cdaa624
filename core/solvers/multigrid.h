/* A V-cycle that approximates (K + shift M)^-1. It is linear, Hermitian and positive. */
#ifndef WHORL_SOLVERS_MULTIGRID_H
#define WHORL_SOLVERS_MULTIGRID_H

#include "operator/operator.h"

typedef struct whorl_multigrid whorl_multigrid;

/* How far above the lower bound on the spectrum an unshifted solver should stay: about its lowest gap. */
double whorl_spectral_margin(const whorl_operator *op);

/* The operator must be prepared, and shift > -op->lowest. NULL after an error. */
whorl_multigrid *whorl_multigrid_create(const whorl_operator *op, double shift);
void whorl_multigrid_destroy(whorl_multigrid *multigrid);
/* About the most that it takes, in complex fields. */
enum { MULTIGRID_FIELDS = 5 };

/* `out` must not be b. */
void whorl_multigrid_cycle(whorl_multigrid *multigrid, const void *b, void *out);

#endif
