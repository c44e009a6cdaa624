/* The operator as the core sees it.
 *
 * Inside, K and M are in units that make a typical weight and mass 1, so that single precision serves
 * grids of nanometres and of parsecs. Only the CSR arrays are in the caller's units. */
#ifndef WHORL_OPERATOR_OPERATOR_H
#define WHORL_OPERATOR_OPERATOR_H

#include <whorl/operator.h>

#include "csr_matrix.h"
#include "field/field.h"
#include "flow/flow.h"
#include "sets/field.h"
#include "sets/stencil.h"

/* What of the stencil lags behind the CSR values. */
typedef enum { STALE_NOTHING, STALE_ANGLES, STALE_ALL } whorl_staleness;

struct whorl_operator {
  const whorl_grid *grid;
  whorl_context *context;
  whorl_engine engine;
  whorl_lattice lattice;

  double mass_unit, eigenvalue_unit; /* a weight's unit is their product */
  double axis_length[3];             /* of grid->geometry.axes */
  bool uniform;

  /* The stencil points into these. `weights` holds three planes, then the site terms. */
  void *angles, *weights, *mass;
  whorl_stencil stencil;
  int64_t kept_count; /* nodes with mass */
  bool filled;
  /* Whether the weights are those of the grid alone, under that boundary. */
  bool bare;
  whorl_boundary boundary;

  csr_matrix csr; /* without values under stencil storage */
  int8_t *slots;
  void *public_mass;
  whorl_staleness stale;

  /* Set by whorl_operator_prepare(). */
  double lowest, highest; /* bounds on the eigenvalues */
  double total_mass;
  double stiffness; /* the mean diagonal of L, without the site terms */
};

static inline double whorl_weight_unit(const whorl_operator *op) { return op->mass_unit * op->eigenvalue_unit; }

/* Bytes of a complex field on the nodes. */
static inline size_t whorl_field_bytes(const whorl_operator *op) {
  return 2 * (size_t)op->lattice.count * whorl_real_size(op->engine);
}

/* Fails unless the operator has been refilled. */
bool whorl_operator_check_filled(const whorl_operator *op);
/* Readies the operator for a solver: brings the stencil up to date, and bounds the eigenvalues. */
bool whorl_operator_prepare(whorl_operator *op);
/* Imports a field that must be finite at the nodes that are kept. */
void whorl_operator_import(const whorl_operator *op, const whorl_field *field, double scale, void *nodes);

/* out = (K + shift M) x, in the operator's storage. */
void whorl_operator_multiply(whorl_operator *op, double shift, const void *x, void *out);
/* The same from the stencil, which must be up to date. */
void whorl_operator_multiply_stencil(whorl_operator *op, double shift, const void *x, void *out);
void whorl_operator_mix(const whorl_operator *op, mix_terms terms, const void *x, const void *y, void *out);
/* x^H K x and x^H M x, from the stencil. */
void whorl_operator_forms(const whorl_operator *op, const void *x, double forms[FORM_TERMS]);

/* See stencil_terms. A NULL x or b stands for 0; `out` must not be x. */
void whorl_stencil_step(whorl_engine engine, const whorl_lattice *lattice, const whorl_stencil *stencil,
                        stencil_terms terms, const void *x, const void *b, void *out);
/* The stencil with planes for its weights. If they had to be made, *made is theirs, to release; else NULL. */
whorl_stencil whorl_operator_general(const whorl_operator *op, void **made);

/* weights.c */
void whorl_operator_measure(whorl_operator *op);
/* `valid` may be NULL. */
void whorl_operator_weigh(whorl_operator *op, const uint8_t *valid, const whorl_operator_terms *terms);
/* Gives the stencil planes for its weights, with undefined contents. */
void whorl_operator_use_planes(whorl_operator *op);

/* csr.c */
/* Fails if the operator's grid has a team. */
bool whorl_operator_check_alone(const whorl_operator *op);
void whorl_csr_build(whorl_operator *op, bool wide);
void whorl_csr_release(whorl_operator *op);
/* From the flow if that is given, else from the angles. */
void whorl_csr_fill(whorl_operator *op, const whorl_flow *flow, double strength);
void whorl_csr_recover(whorl_operator *op);

#endif
