#include "team/route.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static void check_count(whorl_context *context, int64_t count) {
  if (count >= INT_MAX) {
    whorl_fail(context, WHORL_INVALID_INPUT,
               "One rank would hold %.3g points of lines, and the limit is 2^31. Raise the strength.",
               (double)count);
  }
}

/* A counting sort. */
static void place_items(whorl_route *route) {
  const int size = route->team->size;
  int *next = route->counts + size;
  memset(route->counts, 0, sizeof *route->counts * size);
  for (int64_t item = 0; item < route->count; ++item) {
    if (route->places[item] >= 0) {
      ++route->counts[route->places[item]];
    }
  }
  for (int rank = 0; rank < size; route->sent += route->counts[rank++]) {
    next[rank] = (int)route->sent;
  }
  for (int64_t item = 0; item < route->count; ++item) {
    route->places[item] = route->places[item] < 0 ? -1 : next[route->places[item]]++;
  }
}

whorl_route whorl_route_plan(whorl_team *team, int *ranks, int64_t count) {
  check_count(team->context, count);
  whorl_route route = {team, count, 0,
                       0,    ranks, whorl_allocate_host(team->context, 2 * sizeof(int) * team->size)};
  if (whorl_vote(team, VOTE_ROUTE, 0, (whorl_ballot){0})) {
    place_items(&route);
    team->wire->deal(team->wire, sizeof(int), route.counts, NULL, route.counts + team->size, NULL);
    for (int rank = 0; rank < team->size; ++rank) {
      route.received += route.counts[team->size + rank];
    }
    check_count(team->context, route.received);
  }
  return route;
}

void whorl_route_free(whorl_route *route) {
  free(route->places);
  free(route->counts);
}

void *whorl_route_forward(const whorl_route *route, const void *items, size_t item_bytes) {
  whorl_team *team = route->team;
  char *sorted = whorl_allocate_host(team->context, (size_t)route->sent * item_bytes);
  void *received = whorl_allocate_host(team->context, (size_t)route->received * item_bytes);
  for (int64_t item = 0; item < route->count && received; ++item) {
    if (route->places[item] >= 0) {
      memcpy(sorted + route->places[item] * item_bytes, (const char *)items + item * item_bytes, item_bytes);
    }
  }
  if (whorl_vote(team, VOTE_ROUTE, (int64_t)item_bytes, (whorl_ballot){0})) {
    team->wire->deal(team->wire, item_bytes, sorted, route->counts, received, route->counts + team->size);
  }
  free(sorted);
  return received;
}

void whorl_route_back(const whorl_route *route, const void *answers, size_t item_bytes, void *items) {
  whorl_team *team = route->team;
  char *sorted = whorl_allocate_host(team->context, (size_t)route->sent * item_bytes);
  if (whorl_vote(team, VOTE_ROUTE, -(int64_t)item_bytes, (whorl_ballot){0})) {
    team->wire->deal(team->wire, item_bytes, answers, route->counts + team->size, sorted, route->counts);
    for (int64_t item = 0; item < route->count; ++item) {
      if (route->places[item] >= 0) {
        memcpy((char *)items + item * item_bytes, sorted + route->places[item] * item_bytes, item_bytes);
      }
    }
  }
  free(sorted);
}
