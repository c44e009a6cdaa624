/* Moves values between two lattices of which one has a subset of the other's nodes: along each axis,
 * coarse node I is fine node min(ratio I, n - 1). */
#ifndef WHORL_KERNELS_TRANSFER_H
#define WHORL_KERNELS_TRANSFER_H

#include "kernel.h"
#include "link.h"

typedef struct {
  whorl_lattice lattice, fine; /* visits the coarse one; ratios are 1 or 2 */
  const real *fine_edges;
  real *edges;
} sum_edges_args, average_edges_args;

INLINE site fine_site(const whorl_lattice *fine, site s) {
  return site_at(fine, int_min(2 * s.at[0], fine->n[0] - 1), int_min(2 * s.at[1], fine->n[1] - 1),
                 int_min(2 * s.at[2], fine->n[2] - 1));
}

/* The one or two fine edges that make a coarse edge, moved sideways by `shift`. */
INLINE real coarse_edge(const sum_edges_args *a, site f, int axis, int64_t shift) {
  const real *edges = a->fine_edges + axis * a->fine.count + shift;
  return edges[f.index] + (f.at[axis] + 1 < lattice_edges(&a->fine, axis) ? edges[f.up[axis]] : 0);
}

/* Keeps the circulation round every coarse face. */
INLINE void sum_edges(const sum_edges_args *a, site s) {
  const site f = fine_site(&a->fine, s);
  FOR_AXES(axis) {
    a->edges[axis * a->lattice.count + s.index] = s.has_up[axis] ? coarse_edge(a, f, axis, 0) : 0;
  }
}
SITE_KERNEL(sum_edges)

/* The same with weights 1/4, 1/2, 1/4 across the edge, which keeps fine detail from aliasing. */
INLINE void average_edges(const average_edges_args *a, site s) {
  const site f = fine_site(&a->fine, s);
  FOR_AXES(axis) {
    const int p = next_axis(axis), q = previous_axis(axis);
    const int64_t along_p[3] = {f.down[p] - f.index, 0, f.up[p] - f.index};
    const int64_t along_q[3] = {f.down[q] - f.index, 0, f.up[q] - f.index};
    real sum = 0;
    UNROLL for (int tap = 0; tap < 9; ++tap) {
      const real weight = (real)((tap % 3 == 1 ? 2 : 1) * (tap / 3 == 1 ? 2 : 1)) / 16;
      sum += weight * coarse_edge(a, f, axis, along_p[tap % 3] + along_q[tap / 3]);
    }
    a->edges[axis * a->lattice.count + s.index] = s.has_up[axis] ? sum : 0;
  }
}
SITE_KERNEL(average_edges)

/* Where a fine node lies between two coarse ones. */
typedef struct {
  int low, high;
  real fraction; /* of the way from low to high */
  real share;    /* of the coarse edge that the fine edge above the node takes */
} bracket;

INLINE bracket bracket_of(const whorl_lattice *fine, int coarse_n, int ratio, int axis, int at) {
  const int edges = lattice_edges(fine, axis);
  bracket b;
  b.low = int_min(int_min(at, int_max(edges - 1, 0)) / ratio, coarse_n - 1);
  b.high = b.low + 1 < coarse_n ? b.low + 1 : 0;
  const real share = 1 / (real)int_max(1, int_min(ratio, edges - b.low * ratio));
  b.fraction = (real)(at - b.low * ratio) * share;
  b.share = at < edges ? share : 0;
  return b;
}

/* One axis of Whitney interpolation: an edge value is split evenly along its edge and is linear across
 * it. That commutes with the curl, so it makes no vorticity and keeps each coarse face's flux. */
typedef struct {
  whorl_lattice lattice, coarse; /* they differ along the kernel's axis alone */
  int ratio;
  const real *coarse_edges;
  const real *turns; /* what add_refined adds to, less whole turns; may be the memory of `edges` */
  real *edges;
} refine_args;

INLINE void refine_along(const refine_args *a, site s, int axis, bool adds) {
  const bracket b = bracket_of(&a->lattice, a->coarse.n[axis], a->ratio, axis, s.at[axis]);
  int64_t across = 0;
  FOR_AXES(other) {
    across += other == axis ? 0 : lattice_offset(&a->coarse, other, s.at[other]);
  }
  FOR_AXES(c) {
    const real *line = a->coarse_edges + c * a->coarse.count + across;
    const real low = line[lattice_offset(&a->coarse, axis, b.low)];
    const int64_t edge = c * a->lattice.count + s.index;
    const real value =
        c == axis ? low * b.share : low + b.fraction * (line[lattice_offset(&a->coarse, axis, b.high)] - low);
    a->edges[edge] = adds ? a->turns[edge] - real_round(a->turns[edge]) + value : value;
  }
}

#define REFINE_KERNELS(name, axis) \
  typedef refine_args refine_##name##_args, add_refined_##name##_args; \
  INLINE void refine_##name(const refine_args *a, site s) { refine_along(a, s, axis, false); } \
  INLINE void add_refined_##name(const refine_args *a, site s) { refine_along(a, s, axis, true); } \
  SITE_KERNEL(refine_##name) \
  SITE_KERNEL(add_refined_##name)
REFINE_KERNELS(x, 0)
REFINE_KERNELS(y, 1)
REFINE_KERNELS(z, 2)

typedef struct {
  whorl_lattice lattice, other; /* the one visited; the one read */
  int ratio[3];                 /* of refine_valid; coarsening always halves */
  const uint8_t *other_valid;
  uint8_t *valid;
} coarsen_valid_args, refine_valid_args;

/* A coarse node is valid if any fine node that is interpolated from it is. */
INLINE void coarsen_valid(const coarsen_valid_args *a, site s) {
  const site f = fine_site(&a->other, s);
  uint8_t any = 0;
  UNROLL for (int row = 0; row < 9; ++row) {
    const int64_t y = row % 3 == 0 ? f.down[1] : row % 3 == 1 ? f.index : f.up[1];
    const int64_t z = row / 3 == 0 ? f.down[2] : row / 3 == 1 ? f.index : f.up[2];
    const uint8_t *valid = a->other_valid + (y + z - 2 * f.index);
    any |= valid[f.down[0]] | valid[f.index] | valid[f.up[0]];
  }
  a->valid[s.index] = any;
}
SITE_KERNEL(coarsen_valid)

/* A fine node is valid if all the coarse nodes that it is interpolated from are. */
INLINE void refine_valid(const refine_valid_args *a, site s) {
  int low[3], high[3];
  FOR_AXES(axis) {
    low[axis] = s.at[axis] / a->ratio[axis];
    high[axis] = low[axis] + (s.at[axis] > low[axis] * a->ratio[axis]);
    high[axis] = high[axis] < a->other.n[axis] ? high[axis] : 0;
  }
  uint8_t all = 1;
  UNROLL for (int corner = 0; corner < 8; ++corner) {
    all &= a->other_valid[lattice_index(&a->other, corner & 1 ? high[0] : low[0], corner & 2 ? high[1] : low[1],
                                        corner & 4 ? high[2] : low[2])];
  }
  a->valid[s.index] = all;
}
SITE_KERNEL(refine_valid)

/* Pass 0 copies the coarse nodes. Pass p sets the nodes that lie between coarse ones along p axes to
 * the mean of their transported neighbours along those axes. */
typedef struct {
  whorl_lattice lattice, coarse;
  int pass, repeats;
  const link_word *links;
  const cplx *coarse_field;
  cplx *field;
} prolong_args;

INLINE void prolong(const prolong_args *a, site s) {
  bool between[3];
  FOR_AXES(axis) {
    between[axis] = (s.at[axis] & 1) && (s.has_up[axis] || a->coarse.n[axis] == 1);
  }
  if (between[0] + between[1] + between[2] != a->pass) {
    return;
  }
  if (a->pass == 0) {
    const int64_t parent = lattice_index(&a->coarse, (s.at[0] + 1) / 2, (s.at[1] + 1) / 2, (s.at[2] + 1) / 2);
    c_store(a->field, s.index, c_load(a->coarse_field, parent));
    return;
  }
  cplx sum = c_make(0, 0);
  int neighbours = 0;
  FOR_AXES(axis) {
    const link_word *links = a->links + axis * a->lattice.count;
    if (between[axis]) {
      sum = c_fma(c_conj(link_unpack(links[s.down[axis]])), c_load(a->field, s.down[axis]), sum);
      sum = s.has_up[axis] ? c_fma(link_unpack(links[s.index]), c_load(a->field, s.up[axis]), sum) : sum;
      neighbours += 1 + s.has_up[axis];
    }
  }
  c_store(a->field, s.index, c_scale(1 / (LINK_ONE * (real)neighbours), sum));
}
HOST_INLINE void prolong_next(prolong_args *a) { ++a->pass; }
REPEATED_SITE_KERNEL(prolong)

typedef struct {
  whorl_lattice lattice;
  const real *turns;
  link_word *links; /* may be their memory: each link depends on its own edge alone */
} make_links_args;

INLINE void make_links(const make_links_args *a, site s) {
  FOR_AXES(axis) {
    const int64_t edge = axis * a->lattice.count + s.index;
    a->links[edge] = link_pack(a->turns[edge]) & (s.has_up[axis] ? ~(link_word)0 : 0);
  }
}
SITE_KERNEL(make_links)

typedef struct {
  whorl_lattice lattice;
  const uint8_t *valid;
  link_word *links;
} cut_links_args;

INLINE void cut_links(const cut_links_args *a, site s) {
  FOR_AXES(axis) {
    a->links[axis * a->lattice.count + s.index] *= a->valid[s.index] & a->valid[s.up[axis]];
  }
}
SITE_KERNEL(cut_links)

#endif
