/* Transfers between nested lattices. */
#include "levels/levels.h"

#include "sets/transfer.h"

whorl_lattice whorl_lattice_coarser(const whorl_lattice *fine) {
  int n[3];
  bool wraps[3];
  for (int axis = 0; axis < 3; ++axis) {
    n[axis] = fine->wraps[axis] || fine->n[axis] <= 2 ? (fine->n[axis] + 1) / 2 : fine->n[axis] / 2 + 1;
    wraps[axis] = fine->wraps[axis] && n[axis] > 1;
  }
  return whorl_lattice_make(n, wraps);
}

whorl_lattice whorl_lattice_finer(const whorl_lattice *coarse, const int ratio[3]) {
  int n[3];
  for (int axis = 0; axis < 3; ++axis) {
    n[axis] = lattice_edges(coarse, axis) * ratio[axis] + !coarse->wraps[axis];
  }
  return whorl_lattice_make(n, coarse->wraps);
}

void *whorl_coarsen_edges(whorl_engine engine, const whorl_lattice *fine, const void *edges, bool averaged) {
  const whorl_lattice coarse = whorl_lattice_coarser(fine);
  void *sums = whorl_allocate_reals(engine, 3 * coarse.count);
  (averaged ? run_average_edges : run_sum_edges)(engine, &(sum_edges_args){coarse, *fine, edges, sums});
  return sums;
}

/* x first: its pass cannot use whole rows, so it should be the smallest. */
void *whorl_refine_edges(whorl_engine engine, const whorl_lattice *coarse, const whorl_lattice *fine,
                         const int ratio[3], const void *edges) {
  refine_x_args args = {.lattice = *coarse};
  for (int axis = 0; axis < 3; ++axis) {
    if (axis > 0 && fine->n[axis] == coarse->n[axis]) {
      continue;
    }
    void *previous = args.edges;
    args.coarse = args.lattice;
    args.lattice.n[axis] = fine->n[axis];
    args.lattice.wraps[axis] = fine->wraps[axis];
    args.lattice = whorl_lattice_make(args.lattice.n, args.lattice.wraps);
    args.ratio = ratio[axis];
    args.coarse_edges = axis == 0 ? edges : previous;
    args.edges = whorl_allocate_reals(engine, 3 * args.lattice.count);
    (axis == 0 ? run_refine_x : axis == 1 ? run_refine_y : run_refine_z)(engine, &args);
    whorl_release(engine, previous);
  }
  return args.edges;
}

void whorl_make_links(whorl_engine engine, const whorl_lattice *lattice, const void *turns, const void *extra,
                      void *links) {
  (extra ? run_make_corrected_links : run_make_links)(engine,
                                                      &(make_links_args){*lattice, turns, extra, links});
}

void whorl_cut_links(whorl_engine engine, const whorl_lattice *lattice, const uint8_t *valid, void *links) {
  if (valid) {
    run_cut_links(engine, &(cut_links_args){*lattice, valid, links});
  }
}

void whorl_prolong(whorl_engine engine, const whorl_lattice *fine, const void *links, const void *coarse_field,
                   void *field) {
  const int passes = 1 + (fine->n[0] > 1) + (fine->n[1] > 1) + (fine->n[2] > 1);
  run_prolong(engine,
              &(prolong_args){*fine, whorl_lattice_coarser(fine), 0, passes, links, coarse_field, field});
}
