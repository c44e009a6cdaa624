/* The operator as a CSR matrix. Where a row starts and where each neighbour lies in it follow from the
 * lattice alone, so a refill reads no index. */
#ifndef WHORL_KERNELS_CSR_H
#define WHORL_KERNELS_CSR_H

#include "csr_matrix.h"
#include "kernel.h"
#include "stencil_row.h"
#include "typed.h"

enum { ROW_ENTRIES = 7, ROW_SLOTS = 8 };

/* The entries in all rows before a site's. */
INLINE int64_t csr_row_start(const whorl_lattice *lattice, site s) {
  int64_t start = ROW_ENTRIES * s.index;
  FOR_AXES(axis) {
    const int64_t stride = lattice_stride(lattice, axis);
    const int64_t lines = axis == 0 ? s.at[1] + (int64_t)lattice->n[1] * s.at[2] : axis == 1 ? s.at[2] : 0;
    const int64_t across = axis == 0 ? 0 : axis == 1 ? s.at[0] : s.at[0] + (int64_t)lattice->n[0] * s.at[1];
    const int64_t ends =
        2 * stride * lines + (s.has_down[axis] ? stride : across) + (s.has_up[axis] ? 0 : across);
    start -= lattice->wraps[axis] ? 0 : ends;
  }
  return start;
}

/* Places in a row whose columns ascend; -1 for a neighbour that is not there. */
typedef struct {
  int self, up[3], down[3], length;
} csr_slots;

/* Neighbours along a later axis lie further from the diagonal, periodic or not. */
INLINE csr_slots csr_slots_of(const whorl_lattice *lattice, site s) {
  csr_slots slots;
  int before[3], after[3];
  slots.self = 0;
  FOR_AXES(axis) {
    const bool first = s.at[axis] == 0, last = s.at[axis] == lattice->n[axis] - 1;
    before[axis] = !first + (last & lattice->wraps[axis]);
    after[axis] = !last + (first & lattice->wraps[axis]);
    slots.self += before[axis];
  }
  int low = slots.self, high = slots.self;
  FOR_AXES(axis) {
    slots.down[axis] = !s.has_down[axis] ? -1 : before[axis] ? low - 1 : high + 2;
    slots.up[axis] = !s.has_up[axis] ? -1 : after[axis] ? high + 1 : low - 2;
    low -= before[axis];
    high += after[axis];
  }
  slots.length = high + 1;
  return slots;
}

INLINE int64_t csr_index(const csr_matrix *matrix, const void *indices, int64_t at) {
  return matrix->wide ? ((const int64_t *)indices)[at] : ((const int32_t *)indices)[at];
}

INLINE void csr_set_index(const csr_matrix *matrix, void *indices, int64_t at, int64_t value) {
  if (matrix->wide) {
    ((int64_t *)indices)[at] = value;
  } else {
    ((int32_t *)indices)[at] = (int32_t)value;
  }
}

typedef struct {
  whorl_lattice lattice;
  csr_matrix matrix;
  int spec_axis[3];
  int8_t *slots; /* see whorl_csr */
} csr_pattern_args;

INLINE void csr_pattern(const csr_pattern_args *a, site s) {
  const csr_matrix *matrix = &a->matrix;
  const int64_t start = csr_row_start(&a->lattice, s);
  const csr_slots slots = csr_slots_of(&a->lattice, s);
  int8_t *listed = a->slots + ROW_SLOTS * s.index;
  csr_set_index(matrix, matrix->offsets, s.index + 1, start + slots.length);
  csr_set_index(matrix, matrix->columns, start + slots.self, s.index);
  listed[ROW_ENTRIES - 1] = (int8_t)slots.self;
  listed[ROW_ENTRIES] = (int8_t)slots.length;
  FOR_AXES(axis) {
    listed[2 * (ptrdiff_t)a->spec_axis[axis]] = (int8_t)slots.down[axis];
    listed[2 * a->spec_axis[axis] + 1] = (int8_t)slots.up[axis];
    if (s.has_down[axis]) {
      csr_set_index(matrix, matrix->columns, start + slots.down[axis], s.down[axis]);
    }
    if (s.has_up[axis]) {
      csr_set_index(matrix, matrix->columns, start + slots.up[axis], s.up[axis]);
    }
  }
}
SITE_KERNEL(csr_pattern)

typedef struct {
  whorl_lattice lattice;
  whorl_stencil stencil;
  double unit; /* of the stencil's weights */
  /* csr_fill_direct, for a plain grid along x, y and z, reads these in place of the angles. */
  const real *velocity;
  double turns_per_speed[3];
  cplx *values;
} csr_fill_args, csr_fill_direct_args;

typedef struct {
  cplx up[3], down[3];
  real self;
} csr_entries;

/* Pass `direct` as a constant. */
INLINE csr_entries csr_entries_of(const csr_fill_args *a, site s, bool direct) {
  const int64_t count = a->lattice.count;
  const stencil_row row = row_at(&a->stencil, direct, count, s);
  const real unit = (real)a->unit;
  csr_entries entries;
  entries.self = unit * row_diagonal(&row);
  FOR_AXES(axis) {
    const real *from = (direct ? a->velocity : a->stencil.angles) + axis * count;
    const real half = (real)(a->turns_per_speed[axis] / 2);
    const real up = direct ? (from[s.index] + from[s.up[axis]]) * half : from[s.index];
    const real down = direct ? (from[s.index] + from[s.down[axis]]) * half : from[s.down[axis]];
    entries.up[axis] = c_scale(-unit * row.up[axis], c_conj(c_turn(up)));
    entries.down[axis] = c_scale(-unit * row.down[axis], c_turn(down));
  }
  return entries;
}

INLINE void csr_write_row(cplx *row, const csr_slots *slots, const csr_entries *entries) {
  c_store(row, slots->self, c_make(entries->self, 0));
  FOR_AXES(axis) {
    if (slots->up[axis] >= 0) {
      c_store(row, slots->up[axis], entries->up[axis]);
    }
    if (slots->down[axis] >= 0) {
      c_store(row, slots->down[axis], entries->down[axis]);
    }
  }
}
CUSTOM_KERNEL(csr_fill)
CUSTOM_KERNEL(csr_fill_direct)

typedef struct {
  whorl_lattice lattice;
  const cplx *values;
  double per_unit;
  const real *mass;
  real *angles;
  real *weights, *site_term; /* NULL to recover the angles alone */
} csr_recover_args;

enum { RECOVER_FAULTY, RECOVER_TERMS };

/* The stencil of the values: w = |K_ij| and t = -arg(-K_ij). Counts the rows that are not finite, not
 * Hermitian, or joined to a node that is left out. */
INLINE void csr_recover(const csr_recover_args *a, site s, double *sums) {
  const cplx *row = a->values + csr_row_start(&a->lattice, s);
  const csr_slots slots = csr_slots_of(&a->lattice, s);
  const real scale = (real)a->per_unit;
  const cplx self = c_scale(scale, c_load(row, slots.self));
  const bool kept = a->mass[s.index] > 0;
  double edges = 0, mismatch = real_abs(self.im);
  FOR_AXES(axis) {
    const cplx up = s.has_up[axis] ? c_scale(-scale, c_load(row, slots.up[axis])) : c_make(0, 0);
    a->angles[axis * a->lattice.count + s.index] = -c_turns_of(up);
    if (!a->weights) {
      continue;
    }
    const real weight = real_sqrt(c_norm2(up));
    a->weights[axis * a->lattice.count + s.index] = weight;
    edges += weight;
    if (s.has_down[axis]) {
      const site below = site_below(&a->lattice, s, axis);
      const int64_t mirror = csr_row_start(&a->lattice, below) + csr_slots_of(&a->lattice, below).up[axis];
      const cplx from_below = c_scale(-scale, c_load(a->values, mirror));
      edges += real_sqrt(c_norm2(from_below));
      mismatch += real_sqrt(c_norm2(c_add(c_conj(from_below), c_scale(scale, c_load(row, slots.down[axis])))));
    }
  }
  if (a->weights) {
    a->site_term[s.index] = kept ? (real)(self.re - edges) : 0;
    const double size = edges + real_abs(self.re);
    sums[RECOVER_FAULTY] += is_finite(size) && mismatch <= 1e-4 * size && (kept || size == 0) ? 0 : 1;
  }
}
SITE_SUM_KERNEL(csr_recover, RECOVER_TERMS)

/* out = scale K x */
typedef struct {
  csr_matrix *matrix;
  double scale;
  const cplx *x;
  cplx *out;
} csr_multiply_args;
CUSTOM_KERNEL(csr_multiply)

#endif
