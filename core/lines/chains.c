/* Puts linked crossings in order, and smooths the chains that they form. */
#include "lines/trace.h"

#include <stdlib.h>
#include <string.h>

typedef double point3[3];

enum { LINKED_TO = 1, VISITED = 2 };

static bool on_open_end(const whorl_lattice *lattice, const whorl_crossing *crossing) {
  const double at = crossing->point[crossing->axis];
  return !lattice->wraps[crossing->axis] && (at == 0 || at == lattice->n[crossing->axis] - 1);
}

/* A mask draws a smooth wall as a staircase. A line that runs along the wall, just outside the mask, clips
 * each step's corner; those pieces, within two cells of the grid, are no lines. Nor is a lone crossing. */
static bool is_crumb(const whorl_tracing *tracing, const whorl_crossing *crossings, const uint32_t *order,
                     int64_t size) {
  const whorl_lattice *lattice = &tracing->level->lattice;
  if (lattice->n[2] == 1 || size == 1) {
    return lattice->n[2] > 1;
  }
  const whorl_crossing *first = &crossings[order[0]], *last = &crossings[order[size - 1]];
  bool crumb = first->axis != last->axis && !(on_open_end(lattice, first) && on_open_end(lattice, last));
  for (int64_t i = 1; i < size && crumb; ++i) {
    for (int axis = 0; axis < 3; ++axis) {
      crumb &= fabs(crossings[order[i]].point[axis] - first->point[axis]) < 2 * tracing->ratio[axis];
    }
  }
  return crumb;
}

/* Where the walk along one field's crossings writes. */
typedef struct {
  uint32_t *next, *order;
  uint8_t *marks;
  whorl_chain *list;
} walker;

/* Orders the crossings from `first` to `end` chain by chain: the open chains from their starts, then the loops.
 * Their links count from `first`. A loop has two crossings or more, and repeats one, so their places in the
 * order start at 3/2 of `first`. Lists the chains from `first` on, and returns their number. */
static int64_t walk(const whorl_tracing *tracing, const whorl_crossing *crossings, uint32_t first, uint32_t end,
                    walker w) {
  memset(w.marks + first, 0, end - first);
  for (int64_t i = first; i < end; ++i) {
    w.next[i] = crossings[i].next == NO_CROSSING ? NO_CROSSING : first + crossings[i].next;
    if (w.next[i] != NO_CROSSING) {
      w.marks[w.next[i]] = LINKED_TO;
    }
  }
  int64_t count = 0, used = first + first / 2;
  for (int closed = 0; closed < 2; ++closed) {
    for (uint32_t start = first; start < end; ++start) {
      if (w.marks[start] != (closed ? LINKED_TO : 0)) {
        continue;
      }
      whorl_chain chain = {used, 0, closed, crossings[start].direction};
      for (uint32_t i = start; i != NO_CROSSING && w.marks[i] != VISITED; i = w.next[i]) {
        w.marks[i] = VISITED;
        w.order[used + chain.size++] = i;
      }
      if (closed) {
        w.order[used + chain.size++] = start;
      }
      if (closed || !is_crumb(tracing, crossings, w.order + used, chain.size)) {
        w.list[first + count++] = chain;
        used += chain.size;
      }
    }
  }
  return count;
}

/* Copies a chain's points, unwrapped along periodic axes. */
static void gather(const whorl_tracing *tracing, const whorl_crossing *crossings, const uint32_t *order,
                   int64_t size, point3 *points) {
  const whorl_lattice *lattice = &tracing->level->lattice;
  point3 laps = {0, 0, 0};
  for (int64_t i = 0; i < size; ++i) {
    const double *point = crossings[order[tracing->grid->left_handed ? size - 1 - i : i]].point;
    for (int axis = 0; axis < 3; ++axis) {
      const double n = lattice->n[axis];
      const double jump = i > 0 && lattice->wraps[axis] ? points[i - 1][axis] - point[axis] - laps[axis] : 0;
      laps[axis] += jump > n / 2 ? n : jump < -n / 2 ? -n : 0;
      points[i][axis] = point[axis] + laps[axis];
    }
  }
}

/* Moves each point by `weight` of the way to the chord between its neighbours, at its own share of the
 * arc, so that the uneven spacing of crossings leaves no mark. */
static void smooth_once(point3 *points, int64_t size, bool closed, const point3 lap, const double *shares,
                        double weight) {
  point3 before;
  for (int axis = 0; axis < 3; ++axis) {
    before[axis] = closed ? points[size - 2][axis] - lap[axis] : points[0][axis];
  }
  for (int64_t i = closed ? 0 : 1; i < size - 1; ++i) {
    for (int axis = 0; axis < 3; ++axis) {
      const double own = points[i][axis];
      points[i][axis] += weight * (before[axis] + shares[i] * (points[i + 1][axis] - before[axis]) - own);
      before[axis] = own;
    }
  }
  for (int axis = 0; axis < 3 && closed; ++axis) {
    points[size - 1][axis] = points[0][axis] + lap[axis];
  }
}

static double distance(const point3 a, const point3 b) {
  const point3 step = {b[0] - a[0], b[1] - a[1], b[2] - a[2]};
  return sqrt(dot3(step, step));
}

/* Taubin's filter: each smoothing step is followed by a sharpening one, so rings do not shrink. */
static void smooth(point3 *points, int64_t size, bool closed, int passes, double *shares) {
  if (size < 3) {
    return;
  }
  point3 lap;
  for (int axis = 0; axis < 3; ++axis) {
    lap[axis] = rint(points[size - 1][axis] - points[0][axis]);
  }
  const double least = 0.05; /* keeps points that nearly coincide from holding each other in place */
  double behind = distance(points[size - 2], points[size - 1]) + least;
  for (int64_t i = 0; i < size - 1; ++i) {
    const double ahead = distance(points[i], points[i + 1]) + least;
    shares[i] = behind / (behind + ahead);
    behind = ahead;
  }
  for (int pass = 0; pass < 2 * passes; ++pass) {
    smooth_once(points, size, closed, lap, shares, pass % 2 ? -0.5 : 0.6);
  }
}

/* Cell centres stop half a cell short of the boundary; a line that ends on their last plane goes on to it. */
static void reach_boundary(const whorl_grid *grid, point3 end) {
  for (int axis = 0; axis < 3; ++axis) {
    if (!grid->lattice.wraps[axis]) {
      end[axis] += end[axis] == 0 ? -0.5 : end[axis] == grid->lattice.n[axis] - 1 ? 0.5 : 0;
    }
  }
}

static void shape_chain(const whorl_tracing *tracing, point3 *points, int64_t size, bool closed,
                        double *shares) {
  smooth(points, size, closed, tracing->smoothing, shares);
  const whorl_lattice *lattice = &tracing->grid->lattice;
  for (int64_t i = 0; i < size; ++i) {
    for (int axis = 0; axis < 3; ++axis) {
      const double x = points[i][axis] / tracing->ratio[axis], last = lattice->n[axis] - 1;
      points[i][axis] = lattice->wraps[axis] ? x : x < 0 ? 0 : x > last ? last : x;
    }
  }
  if (tracing->grid->centering == WHORL_AT_CELLS && !closed && size > 1) {
    reach_boundary(tracing->grid, points[0]);
    reach_boundary(tracing->grid, points[size - 1]);
  }
}

whorl_chains whorl_follow_crossings(const whorl_tracing *tracing, const whorl_crossing *crossings,
                                    whorl_found *found, int fields) {
  whorl_context *context = tracing->grid->context;
  const int64_t count = whorl_count_found(found, fields);
  const size_t most_points = (size_t)(count + count / 2);
  whorl_chains chains = {.list = whorl_allocate_host(context, count * sizeof *chains.list),
                         .points = whorl_allocate_host(context, most_points * sizeof *chains.points),
                         .threads = count > 4096 ? whorl_line_threads(context) : 1};
  walker w = {.list = chains.list};
  w.marks = whorl_allocate_host(context, count);
  w.order = whorl_allocate_host(context, most_points * sizeof *w.order);
  void *scratch = w.next = whorl_allocate_host(context, most_points * sizeof(double)); /* later the shares */
  if (scratch) {
#pragma omp parallel for num_threads(fields > 1 ? chains.threads : 1) schedule(dynamic)
    for (int field = 0; field < fields; ++field) {
      const int64_t first = whorl_count_found(found, field);
      found[field].end_chain =
          walk(tracing, crossings, (uint32_t)first, (uint32_t)(first + found[field].count), w);
    }
    for (int64_t field = 0, first = 0; field < fields; first += found[field++].count) {
      memmove(chains.list + chains.count, chains.list + first, sizeof *chains.list * found[field].end_chain);
      found[field].end_chain = chains.count += found[field].end_chain;
    }
#pragma omp parallel for num_threads(chains.threads) schedule(dynamic, 4)
    for (const whorl_chain *c = chains.list; c < chains.list + chains.count; ++c) {
      gather(tracing, crossings, w.order + c->start, c->size, chains.points + c->start);
      shape_chain(tracing, chains.points + c->start, c->size, c->closed, (double *)scratch + c->start);
    }
  }
  free(scratch);
  free(w.order);
  free(w.marks);
  return chains;
}

void whorl_chains_free(whorl_chains *chains) {
  free(chains->list);
  free(chains->points);
}
