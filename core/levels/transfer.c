/* Transfers between nested lattices. */
#include "levels/levels.h"

#include "sets/transfer.h"

whorl_lattice whorl_lattice_halved(const whorl_lattice *fine) {
  int n[3];
  bool wraps[3];
  for (int axis = 0; axis < 3; ++axis) {
    n[axis] = fine->wraps[axis] || fine->n[axis] <= 2 ? (fine->n[axis] + 1) / 2 : fine->n[axis] / 2 + 1;
    wraps[axis] = fine->wraps[axis] && n[axis] > 1;
  }
  return whorl_lattice_under(fine, n, wraps, 2);
}

whorl_lattice whorl_lattice_coarser(const whorl_lattice *fine) {
  const whorl_lattice halved = whorl_lattice_halved(fine);
  return whorl_lattice_settled(&halved);
}

whorl_lattice whorl_lattice_finer(const whorl_lattice *coarse, const int ratio[3]) {
  int n[3];
  for (int axis = 0; axis < 3; ++axis) {
    n[axis] = lattice_edges(coarse, axis) * ratio[axis] + !coarse->wraps[axis];
  }
  const int axis = coarse->split;
  return whorl_lattice_like(coarse, n, coarse->wraps, coarse->low[axis] * ratio[axis],
                            coarse->high[axis] * ratio[axis]);
}

void *whorl_coarsen_edges(whorl_engine engine, const whorl_lattice *fine, const void *edges, bool averaged) {
  const whorl_lattice halved = whorl_lattice_halved(fine), coarse = whorl_lattice_settled(&halved);
  void *sums = whorl_allocate_reals(engine, 3 * halved.count);
  (averaged ? run_average_edges : run_sum_edges)(engine, &(sum_edges_args){halved, *fine, edges, sums});
  return whorl_hand_over(engine, &halved, whorl_reals(engine, sums, 3), &coarse);
}

/* x first: its pass cannot use whole rows, so it should be the smallest. */
void whorl_refine_edges(whorl_engine engine, const whorl_lattice *coarse, const whorl_lattice *fine,
                        const int ratio[3], const void *edges, const void *turns, void *out) {
  static void (*const passes[2][3])(whorl_engine, const refine_args *) = {
      {run_refine_x, run_refine_y, run_refine_z}, {run_add_refined_x, run_add_refined_y, run_add_refined_z}};
  const int split = fine->split, last = fine->n[2] != coarse->n[2] ? 2 : fine->n[1] != coarse->n[1];
  refine_args args = {.turns = turns,
                      .lattice = whorl_lattice_under(fine, coarse->n, coarse->wraps, ratio[split])};
  void *previous = NULL;
  args.coarse_edges = whorl_view_on(engine, coarse, whorl_reals(engine, edges, 3), &args.lattice, &previous);
  for (int axis = 0; axis < 3; ++axis) {
    if (axis > 0 && fine->n[axis] == coarse->n[axis]) {
      continue;
    }
    if (axis == split) {
      whorl_share_nearest(engine, &args.lattice, whorl_reals(engine, args.coarse_edges, 3));
    }
    args.coarse = args.lattice;
    args.lattice.n[axis] = fine->n[axis];
    args.lattice.wraps[axis] = fine->wraps[axis];
    args.lattice = axis == split ? *fine : whorl_lattice_widened(&args.lattice, WHORL_GHOSTS);
    args.ratio = ratio[axis];
    args.edges = axis == last ? out : whorl_allocate_reals(engine, 3 * args.lattice.count);
    passes[turns && axis == last][axis](engine, &args);
    whorl_release(engine, previous);
    args.coarse_edges = previous = args.edges;
  }
}

void whorl_make_links(whorl_engine engine, const whorl_lattice *lattice, const void *turns, void *links) {
  run_make_links(engine, &(make_links_args){*lattice, turns, links});
  whorl_share_nearest(engine, lattice, whorl_reals(engine, links, 3));
}

void whorl_cut_links(whorl_engine engine, const whorl_lattice *lattice, const uint8_t *valid, void *links) {
  if (valid) {
    run_cut_links(engine, &(cut_links_args){*lattice, valid, links});
    whorl_share_nearest(engine, lattice, whorl_reals(engine, links, 3));
  }
}

/* A rank owns the coarse nodes that the first pass copies. */
void whorl_prolong(whorl_engine engine, const whorl_lattice *fine, const void *links, const void *coarse_field,
                   void *field) {
  const whorl_lattice halved = whorl_lattice_halved(fine), coarse = whorl_lattice_settled(&halved);
  const int passes = 1 + (fine->n[0] > 1) + (fine->n[1] > 1) + (fine->n[2] > 1);
  void *copy = NULL;
  prolong_args args = {
      *fine,  halved, 0,
      passes, links,  whorl_view_on(engine, &coarse, whorl_complexes(engine, coarse_field, 1), &halved, &copy),
      field};
  RUN_REPEATED(prolong, engine, args, whorl_complexes(engine, field, 1));
  whorl_release(engine, copy);
}
