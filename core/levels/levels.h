/* Nested lattices, and the transfers between them. Edge values are three planes (see lattice.h);
 * angles are in turns. Each function that returns a buffer allocates it. */
#ifndef WHORL_LEVELS_LEVELS_H
#define WHORL_LEVELS_LEVELS_H

#include "flow/flow.h"

/* Half as many nodes along each axis: coarse node I is fine node min(2 I, n - 1). Two nodes become one. A rank
 * owns the coarse nodes that it owned as fine ones. */
whorl_lattice whorl_lattice_halved(const whorl_lattice *fine);
/* The same, gathered if it is small. */
whorl_lattice whorl_lattice_coarser(const whorl_lattice *fine);
/* Each edge cut into ratio[axis] parts. */
whorl_lattice whorl_lattice_finer(const whorl_lattice *coarse, const int ratio[3]);

/* Sums of fine edge values on whorl_lattice_coarser(); `averaged` also smooths them sideways. */
void *whorl_coarsen_edges(whorl_engine engine, const whorl_lattice *fine, const void *edges, bool averaged);
/* Whitney interpolation to a lattice whose node min(ratio I, n - 1) is coarse node I. Unless `turns` is NULL,
 * it adds them, less whole turns; `out` may be their memory. It leaves the ghosts stale. */
void whorl_refine_edges(whorl_engine engine, const whorl_lattice *coarse, const whorl_lattice *fine,
                        const int ratio[3], const void *edges, const void *turns, void *out);

/* Writes exp(-2 pi i turns) for each edge, as link.h packs it. `links` may be the memory of `turns`. Links
 * reach to the nearest ghosts only. */
void whorl_make_links(whorl_engine engine, const whorl_lattice *lattice, const void *turns, void *links);
/* Removes the links that touch an invalid node. `valid` may be NULL. */
void whorl_cut_links(whorl_engine engine, const whorl_lattice *lattice, const uint8_t *valid, void *links);
/* Interpolates a complex field from whorl_lattice_coarser() by parallel transport along uncut links. */
void whorl_prolong(whorl_engine engine, const whorl_lattice *fine, const void *links, const void *coarse_field,
                   void *field);

/* The mean edge value along each periodic axis, and 0 along the others. Returns whether there is one. */
bool whorl_periodic_means(whorl_engine engine, const whorl_lattice *lattice, const void *edges,
                          double means[3]);

/* A lattice with a flow's angles on it. */
typedef struct {
  whorl_lattice lattice;
  void *turns;    /* on every edge, valid or not */
  uint8_t *valid; /* NULL if all nodes are */
} whorl_level;

/* How a flow is put on the lattice that it is solved on. */
typedef struct {
  const whorl_flow *flow;
  double strength;
  int ratio[3]; /* the refinement */
} whorl_discretisation;

/* The finest level. Along a periodic axis the mean angle is removed: it is a free variable there. */
whorl_level whorl_finest_level(const whorl_discretisation *problem);
/* Its angles alone, for a caller that let them go to save memory. */
void *whorl_finest_turns(const whorl_discretisation *problem);
/* Its valid region is wider than the fine one, so that every valid fine node has valid parents. */
whorl_level whorl_coarser_level(whorl_engine engine, const whorl_level *fine);
void whorl_level_release(whorl_engine engine, whorl_level *level);

/* Downloads a complex field of the finest level to a host array on the caller's nodes; 0 where invalid. */
void whorl_export_field(const whorl_discretisation *problem, const whorl_level *finest, const void *field,
                        void *host);

#endif
