/* The connection Laplacian L = M^-1 K of a vector field u, which approximates (-i grad - A)^2 + V with
 * A = 2 pi u / strength:
 *
 *   t_ij = (2 pi / strength) (u_i + u_j)/2 . (x_j - x_i)
 *   K_ii = sum_j w_ij + m_i V_i        w_ij = dual face area / edge length
 *   K_ij = -w_ij exp(-i t_ij)          m_i = dual cell volume
 *
 * A node that is invalid or held at zero is left out: its mass, its row and its column are 0, and so are
 * all results there. */
#ifndef WHORL_OPERATOR_H
#define WHORL_OPERATOR_H

#include "field.h"
#include "flow.h"

typedef enum {
  WHORL_STENCIL, /* three angles a node */
  WHORL_CSR,     /* 32-bit indices while the entries fit */
  WHORL_CSR_64   /* 64-bit indices at any size */
} whorl_storage;

typedef enum {
  WHORL_NATURAL, /* missing edges are left out */
  WHORL_ZERO     /* the field is 0 at invalid nodes and on the grid's outer points or outer cell faces */
} whorl_boundary;

typedef struct {
  double strength;
  whorl_boundary boundary;
  whorl_array potential; /* optional; 1 component. A node is invalid where it is not finite. */
} whorl_operator_terms;

typedef struct whorl_operator whorl_operator;

/* Builds the structure, which depends on the grid alone. The grid must be orthogonal, and must outlive
 * the operator. Refill it before any other use. */
WHORL_API whorl_status whorl_operator_create(const whorl_grid *grid, whorl_precision precision,
                                             whorl_storage storage, whorl_operator **op);
WHORL_API void whorl_operator_destroy(whorl_operator *op);

/* Strength 2 pi, so that the vector field is A; a natural boundary; no potential. */
WHORL_API whorl_operator_terms whorl_operator_defaults(void);

/* Writes the values in place. The flow must have the operator's grid and precision, and is not kept. */
WHORL_API whorl_status whorl_operator_refill(whorl_operator *op, const whorl_flow *flow,
                                             const whorl_operator_terms *terms);

/* result = (L + shift) field. The two must not overlap. */
WHORL_API whorl_status whorl_operator_apply(whorl_operator *op, double shift, const whorl_field *field,
                                            whorl_field_buffer result);

/* The entries of whorl_csr.slots for one row. */
enum {
  WHORL_X_DOWN,
  WHORL_X_UP,
  WHORL_Y_DOWN,
  WHORL_Y_UP,
  WHORL_Z_DOWN,
  WHORL_Z_UP,
  WHORL_SELF,
  WHORL_ROW_LENGTH,
  WHORL_SLOTS
};

/* K as zero-based CSR with ascending columns. The arrays are on the context's device, and stay where they
 * are until the operator is destroyed. Node (i, j, k) is row i + nodes[0] (j + nodes[1] k). */
typedef struct {
  int64_t rows, entries;
  int64_t nodes[3];      /* a repeated last plane has no rows */
  whorl_type index_type; /* WHORL_INT32 or WHORL_INT64 */
  whorl_type value_type; /* WHORL_FLOAT32 or WHORL_FLOAT64 */
  const void *offsets;   /* rows + 1 */
  const void *columns;
  void *values;     /* real and imaginary parts, interleaved */
  const void *mass; /* the diagonal of M, as of this call */
  /* The entry for a neighbour is values[offsets[row] + slots[WHORL_SLOTS * row + WHORL_X_UP]].
   * The slot is -1 beyond an open end. */
  const int8_t *slots;
  void *stream; /* as whorl_context_stream() */
} whorl_csr;

/* For an operator with CSR storage, on a grid without a team. */
WHORL_API whorl_status whorl_operator_csr(whorl_operator *op, whorl_csr *csr);

/* Call this after writing whorl_csr.values yourself, on its stream. K must stay Hermitian, and 0 in the
 * rows and columns of mass 0; the next solver checks that. */
WHORL_API void whorl_operator_values_changed(whorl_operator *op);

/* Writes K and, unless `mass_path` is NULL, M in Matrix Market's coordinate format, for either storage. The
 * grid must have no team. */
WHORL_API whorl_status whorl_operator_export(whorl_operator *op, const char *matrix_path,
                                             const char *mass_path);

#endif
