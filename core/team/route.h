/* Sends each of a rank's items to a rank of its own, and answers back. */
#ifndef WHORL_TEAM_ROUTE_H
#define WHORL_TEAM_ROUTE_H

#include "team/team.h"

/* A rank receives its items in the order of their senders, and each sender's in the order that they had. */
typedef struct {
  whorl_team *team;
  int64_t count, sent, received;
  int *places; /* of each item among those sent; -1 for one that is not */
  int *counts; /* by rank: sent, then received */
} whorl_route;

/* Takes over `ranks`, host memory with each item's destination, or -1 to drop it. It is NULL after an error. */
whorl_route whorl_route_plan(whorl_team *team, int *ranks, int64_t count);
void whorl_route_free(whorl_route *route);

/* Returns the items received, to release with free(). */
void *whorl_route_forward(const whorl_route *route, const void *items, size_t item_bytes);
/* `answers` has one for each item received, and `items` receives one for each that was sent. */
void whorl_route_back(const whorl_route *route, const void *answers, size_t item_bytes, void *items);

#endif
