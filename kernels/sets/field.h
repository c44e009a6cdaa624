/* Complex fields: to and from the caller's arrays, and linear combinations. */
#ifndef WHORL_KERNELS_FIELD_H
#define WHORL_KERNELS_FIELD_H

#include "kernel.h"
#include "typed.h"

typedef struct {
  whorl_lattice lattice;
  whorl_layout layout;
  typed_array re, im; /* `im` may have no data; it is read at its last component */
  const real *mass;   /* may be NULL; the field is 0 where this is */
  double scale;
  cplx *out;
} import_field_args, import_pairs_args;

/* Counts the values that are not finite. */
INLINE void store_imported(const import_field_args *a, int64_t node, double re, double im, double *sums) {
  const bool kept = !a->mass || a->mass[node] > 0;
  const cplx z = c_make(kept ? (real)(a->scale * re) : 0, kept ? (real)(a->scale * im) : 0);
  c_store(a->out, node, z);
  sums[0] += c_is_finite(z) ? 0 : 1;
}

INLINE void import_field(const import_field_args *a, site s, double *sums) {
  const int64_t tuple = layout_index(&a->layout, s.at);
  store_imported(a, s.index, typed_load(a->re, tuple, 0),
                 a->im.data ? typed_load(a->im, tuple, a->im.components - 1) : 0, sums);
}
SITE_SUM_KERNEL(import_field, 1)

/* The usual case, which vectorises: two numbers of this precision for each node. */
INLINE void import_pairs(const import_pairs_args *a, int64_t node, double *sums) {
  const real *pair = (const real *)a->re.data + 2 * node;
  store_imported(a, node, pair[0], pair[1], sums);
}
NODE_SUM_KERNEL(import_pairs, 1)

typedef struct {
  whorl_lattice lattice; /* of the tuples */
  whorl_lattice nodes;
  int ratio[3]; /* by which the nodes refine the tuples */
  const cplx *field;
  const uint8_t *valid; /* may be NULL; invalid nodes get 0 */
  double scale;
  cplx *out;
} export_field_args;

/* A repeated plane is a copy of the first. */
INLINE void export_field(const export_field_args *a, site s) {
  int at[3];
  FOR_AXES(axis) {
    at[axis] = s.at[axis] * a->ratio[axis] < a->nodes.n[axis] ? s.at[axis] * a->ratio[axis] : 0;
  }
  const int64_t node = lattice_index(&a->nodes, at[0], at[1], at[2]);
  const cplx z = !a->valid || a->valid[node] ? c_load(a->field, node) : c_make(0, 0);
  c_store(a->out, s.index, c_make((real)(a->scale * z.re), (real)(a->scale * z.im)));
}
SITE_KERNEL(export_field)

/* out = (of_x + of_mass_x M) x + (of_y + over_mass_y M^-1) y, and 0 where the mass is. `out` may be x or y. */
typedef struct {
  double of_x, of_mass_x, of_y, over_mass_y;
} mix_terms;

typedef struct {
  whorl_lattice lattice;
  const real *mass;
  mix_terms terms;
  const cplx *x, *y;
  cplx *out;
} mix_fields_args;

INLINE void mix_fields(const mix_fields_args *a, int64_t i) {
  const real mass = a->mass[i], kept = mass > 0 ? 1 : 0;
  const real of_x = kept * (real)a->terms.of_x + (real)a->terms.of_mass_x * mass;
  const real of_y =
      kept * (real)a->terms.of_y + real_quotient(kept * (real)a->terms.over_mass_y, mass + (1 - kept));
  c_store(a->out, i, c_add(c_scale(of_x, c_load(a->x, i)), c_scale(of_y, c_load(a->y, i))));
}
NODE_KERNEL(mix_fields)

typedef struct {
  int64_t count;
  const real *in;
  double scale;
  real *out;
} scale_reals_args;

INLINE void scale_reals(const scale_reals_args *a, int64_t i) { a->out[i] = (real)(a->scale * a->in[i]); }
ITEM_KERNEL(scale_reals)

#endif
