#include "grid/slabs.h"

/* Sets all that follows from the shape and the owned planes. */
whorl_lattice whorl_lattice_widened(const whorl_lattice *lattice, int ghosts) {
  whorl_lattice made = *lattice;
  made.total = made.count = 1;
  made.ghosts = made.spread ? ghosts : 0;
  for (int axis = 0; axis < 3; ++axis) {
    const int n = made.n[axis];
    if (axis != made.split || !made.spread) {
      made.low[axis] = 0;
      made.high[axis] = axis != made.split || made.leads ? n : 0;
    }
    const int reach = axis == made.split ? made.ghosts : 0;
    int from = made.low[axis] - reach, to = made.high[axis] + reach;
    if (!made.wraps[axis] || to - from >= n) {
      from = made.wraps[axis] ? 0 : int_max(from, 0);
      to = made.wraps[axis] ? n : int_min(to, n);
    }
    made.first[axis] = (from + n) % n;
    made.size[axis] = to - from;
    made.seam[axis] = !made.wraps[axis] ? 0 : made.size[axis] == n ? 1 - n : 1;
    made.total *= n;
    made.count *= made.size[axis];
  }
  const int axis = made.split, low = made.low[axis];
  made.offset = (low - stored_place(made.first, made.n, axis, low)) * lattice_stride(&made, axis);
  return made;
}

whorl_lattice whorl_lattice_like(const whorl_lattice *model, const int n[3], const bool wraps[3], int low,
                                 int high) {
  whorl_lattice lattice = *model;
  for (int axis = 0; axis < 3; ++axis) {
    lattice.n[axis] = n[axis];
    lattice.wraps[axis] = wraps && wraps[axis];
  }
  const int axis = model->split;
  lattice.low[axis] = model->low[axis] == model->n[axis] ? n[axis] : int_min(low, n[axis]);
  lattice.high[axis] = model->high[axis] == model->n[axis] ? n[axis] : int_min(high, n[axis]);
  return whorl_lattice_widened(&lattice, WHORL_GHOSTS);
}

whorl_lattice whorl_lattice_make(const int n[3], const bool wraps[3]) {
  return whorl_lattice_like(&(whorl_lattice){.split = 2, .leads = true}, n, wraps, 0, 0);
}

whorl_lattice whorl_lattice_under(const whorl_lattice *fine, const int n[3], const bool wraps[3], int ratio) {
  const int64_t low = fine->low[fine->split], high = fine->high[fine->split];
  return whorl_lattice_like(fine, n, wraps, (int)((low + ratio - 1) / ratio),
                            (int)((high + ratio - 1) / ratio));
}

whorl_lattice whorl_lattice_opened(const whorl_lattice *lattice) {
  whorl_lattice opened = *lattice;
  for (int axis = 0; axis < 3; ++axis) {
    opened.wraps[axis] = false;
    opened.seam[axis] = 0;
  }
  return opened;
}

whorl_lattice whorl_lattice_settled(const whorl_lattice *lattice) {
  whorl_lattice settled = *lattice;
  settled.spread &= lattice->total > lattice->most_gathered;
  return whorl_lattice_widened(&settled, WHORL_GHOSTS);
}

whorl_lattice whorl_lattice_stored(const whorl_lattice *lattice) {
  whorl_lattice stored = *lattice;
  const int axis = lattice->split;
  stored.spread = false;
  stored.leads = lattice->count > 0;
  if (stored.leads) {
    stored.n[axis] = lattice->size[axis];
    stored.wraps[axis] &= lattice->size[axis] == lattice->n[axis];
  }
  return whorl_lattice_widened(&stored, 0);
}

int whorl_lattice_margins(const whorl_lattice *lattice, int below, int above,
                          whorl_lattice margins[WHORL_MARGINS]) {
  const int axis = lattice->split, n = lattice->n[axis], low = lattice->low[axis], high = lattice->high[axis];
  const int laps = lattice->wraps[axis];
  int count = 0;
  for (int side = 0; side < 2 && lattice->spread; ++side) {
    for (int shift = -laps * n; shift <= laps * n; shift += n) {
      margins[count] = *lattice;
      margins[count].low[axis] = int_max((side ? high : low - below) + shift, 0);
      margins[count].high[axis] = int_min((side ? high + above : low) + shift, n);
      count += lattice_span(&margins[count], axis) > 0;
    }
  }
  return count;
}
