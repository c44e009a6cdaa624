/* Brings all crossings of a filament to one rank. A strand is a run of them within one rank's planes. The ranks
 * compare only the strands that touch another's planes, and a filament goes to whoever has its longest. */
#include "lines/trace.h"

#include <stdlib.h>

#include "team/route.h"

enum { NO_KEY = -1, KEYS_A_NODE = 512 };

typedef struct {
  int64_t head, exit; /* the keys of its first crossing, and of the one after its last */
  int32_t length, rank;
} strand;

typedef struct {
  whorl_crossing crossing; /* its `node` is its key, and its `next` counts from itself */
  int64_t exit;
} parcel;

typedef struct {
  const whorl_lattice *lattice;
  whorl_context *context;
  const whorl_crossing *crossings;
  int64_t count;
} finding;

/* The same on every rank that has the crossing, and ascending with the node's index on one rank. */
static int64_t key_of(const finding *f, int64_t i) {
  const int64_t node = f->crossings[i].node;
  int64_t first = i;
  while (first > 0 && f->crossings[first - 1].node == node) {
    --first;
  }
  const site s = site_of(f->lattice, node);
  return KEYS_A_NODE * (s.at[0] + f->lattice->n[0] * (s.at[1] + (int64_t)f->lattice->n[1] * s.at[2])) + i -
         first;
}

static bool is_own(const finding *f, int64_t i) {
  return i != NO_CROSSING && lattice_owns(f->lattice, f->crossings[i].node);
}

static bool on_outer_plane(const finding *f, int64_t i) {
  const int64_t place = f->crossings[i].node - lattice_start(f->lattice);
  const int64_t plane = lattice_stride(f->lattice, f->lattice->split);
  return place < plane || place >= lattice_visited(f->lattice) - plane;
}

enum { NOT_OWN = -1, FOLLOWS = -2, STARTS = -3 };

/* Lists the strands that may go on elsewhere. Each of their crossings gets its strand's number, and others one
 * of the marks above. */
static int64_t list_strands(const finding *f, int rank, int *marks, strand *strands) {
  for (int64_t i = 0; i < f->count; ++i) {
    marks[i] = is_own(f, i) ? STARTS : NOT_OWN;
  }
  for (int64_t i = 0; i < f->count; ++i) {
    if (marks[i] != NOT_OWN && is_own(f, f->crossings[i].next)) {
      marks[f->crossings[i].next] = FOLLOWS;
    }
  }
  int count = 0;
  for (int64_t head = 0; head < f->count; ++head) {
    if (marks[head] == STARTS) {
      strand *s = &strands[count];
      *s = (strand){key_of(f, head), NO_KEY, 0, rank};
      int64_t i = head;
      for (; i != NO_CROSSING && marks[i] < NOT_OWN; i = f->crossings[i].next, ++s->length) {
        marks[i] = count;
      }
      s->exit = i != NO_CROSSING && marks[i] == NOT_OWN ? key_of(f, i) : NO_KEY;
      const bool stays = s->exit == NO_KEY && !on_outer_plane(f, head);
      for (i = head; stays && i != NO_CROSSING && marks[i] == count; i = f->crossings[i].next) {
        marks[i] = FOLLOWS;
      }
      count += !stays;
    }
  }
  return count;
}

static int compare_heads(const void *key, const void *entry) {
  const int64_t a = *(const int64_t *)key, b = ((const strand *)entry)->head;
  return (a > b) - (a < b);
}

static int64_t root_of(int64_t *parents, int64_t i) {
  while (parents[i] != i) {
    i = parents[i] = parents[parents[i]];
  }
  return i;
}

/* Gives each strand the rank of the longest that it is joined to. Their heads ascend. */
static void choose_ranks(whorl_context *context, strand *strands, int64_t count) {
  int64_t *parents = whorl_allocate_host(context, sizeof *parents * count);
  if (!parents) {
    return;
  }
  for (int64_t i = 0; i < count; ++i) {
    parents[i] = i;
  }
  for (int64_t i = 0; i < count; ++i) {
    const strand *next = bsearch(&strands[i].exit, strands, count, sizeof *strands, compare_heads);
    const int64_t a = root_of(parents, i), b = next ? root_of(parents, next - strands) : a;
    parents[a] = parents[b] = strands[b].length > strands[a].length ? b : a;
  }
  for (int64_t i = 0; i < count; ++i) {
    strands[i].rank = strands[root_of(parents, i)].rank;
  }
  free(parents);
}

static whorl_route plan_route(const finding *f, whorl_team *team) {
  int *ranks = whorl_allocate_host(f->context, sizeof *ranks * f->count);
  strand *own = whorl_allocate_host(f->context, sizeof *own * (f->count + 1));
  const int64_t count = own ? list_strands(f, team->rank, ranks, own) : 0;
  int64_t before = 0;
  size_t bytes = 0;
  whorl_count_up(team, count, &before);
  strand *all = whorl_gather(team, own, sizeof *own * count, &bytes);
  choose_ranks(f->context, all, (int64_t)(bytes / sizeof *all));
  for (int64_t i = 0; i < f->count && own && whorl_ok(f->context); ++i) {
    ranks[i] = ranks[i] >= 0 ? all[before + ranks[i]].rank : ranks[i] == NOT_OWN ? -1 : team->rank;
  }
  free(own);
  free(all);
  return whorl_route_plan(team, ranks, f->count);
}

static parcel *pack(const finding *f, const whorl_route *route) {
  parcel *parcels = whorl_allocate_host(f->context, sizeof *parcels * f->count);
  for (int64_t i = 0; i < f->count && parcels; ++i) {
    const uint32_t next = f->crossings[i].next;
    const bool inside = is_own(f, next);
    parcels[i] = (parcel){f->crossings[i], inside || next == NO_CROSSING ? NO_KEY : key_of(f, next)};
    parcels[i].crossing.node =
        on_outer_plane(f, i) ? key_of(f, i) : KEYS_A_NODE * (f->crossings[i].node + f->lattice->offset);
    parcels[i].crossing.next = inside ? (uint32_t)(route->places[next] - route->places[i]) : 0;
  }
  return parcels;
}

static int compare_keys(const void *key, const void *entry) {
  const int64_t a = *(const int64_t *)key, b = ((const parcel *)entry)->crossing.node;
  return (a > b) - (a < b);
}

whorl_crossing *whorl_join_crossings(const whorl_tracing *tracing, whorl_crossing *crossings, int64_t *count) {
  const finding f = {&tracing->level->lattice, tracing->grid->context, crossings, *count};
  whorl_route route = plan_route(&f, tracing->grid->team);
  parcel *sent = pack(&f, &route);
  free(crossings);
  parcel *parcels = whorl_route_forward(&route, sent, sizeof *sent);
  free(sent);
  *count = route.received;
  whorl_route_free(&route);

  whorl_crossing *joined = whorl_allocate_host(f.context, sizeof *joined * *count);
  for (int64_t i = 0; i < *count && joined; ++i) {
    const parcel *p = &parcels[i];
    const parcel *beyond =
        p->exit == NO_KEY ? NULL : bsearch(&p->exit, parcels, *count, sizeof *p, compare_keys);
    joined[i] = p->crossing;
    joined[i].next = p->crossing.next != 0 ? (uint32_t)i + p->crossing.next
                     : beyond              ? (uint32_t)(beyond - parcels)
                                           : NO_CROSSING;
  }
  free(parcels);
  return joined;
}
