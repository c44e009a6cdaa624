/* Makes lattices, and cuts them into slabs of whole planes along their `split` axis, one for each rank. */
#ifndef WHORL_GRID_SLABS_H
#define WHORL_GRID_SLABS_H

#include "lattice.h"

/* The planes that a spread lattice stores on each side of a rank's own. */
enum { WHORL_GHOSTS = 2 };

/* All on this rank. `wraps` may be NULL. */
whorl_lattice whorl_lattice_make(const int n[3], const bool wraps[3]);

/* Another shape, shared as `model` is. If that is spread, this rank owns the planes from `low` to before
 * `high`. Where the model's planes end, so do these. */
whorl_lattice whorl_lattice_like(const whorl_lattice *model, const int n[3], const bool wraps[3], int low,
                                 int high);
/* A coarser shape, in which each rank owns the planes I whose plane ratio I of `fine` it owns. */
whorl_lattice whorl_lattice_under(const whorl_lattice *fine, const int n[3], const bool wraps[3], int ratio);

/* The same lattice: with so many planes of ghosts; without its periodic edges, but stored as before; gathered
 * on the leading rank if it is small. */
whorl_lattice whorl_lattice_widened(const whorl_lattice *lattice, int ghosts);
whorl_lattice whorl_lattice_opened(const whorl_lattice *lattice);
whorl_lattice whorl_lattice_settled(const whorl_lattice *lattice);

/* The stored nodes as a lattice of their own, with the same indices. */
whorl_lattice whorl_lattice_stored(const whorl_lattice *lattice);

/* Copies of a spread lattice that visit its ghosts, so many planes deep. Returns how many there are. */
enum { WHORL_MARGINS = 6 };
int whorl_lattice_margins(const whorl_lattice *lattice, int below, int above,
                          whorl_lattice margins[WHORL_MARGINS]);

#endif
