/* The team as the core sees it.
 *
 * Every exchange starts with a vote: an all-gather of one small record, the same for all kinds of exchange. A
 * rank that has failed says so in its next vote, wherever in the code that is, and whatever the others are
 * about to do. They then take on its error, and nobody communicates until the next public call. So errors stick
 * across ranks as they do on one, and code may leave a loop on its own rank's error. A public call ends with a
 * vote.
 *
 * Each function here does nothing, or what is right for one rank, if the team is NULL. */
#ifndef WHORL_TEAM_TEAM_H
#define WHORL_TEAM_TEAM_H

#include "base/memory.h"
#include "team/wire.h"

/* What the ranks are about to do. They must agree on it, and on a number such as a size. */
typedef enum {
  VOTE_END,
  VOTE_SUMS,
  VOTE_COMBINE,
  VOTE_BROADCAST,
  VOTE_COUNT,
  VOTE_BOXES,
  VOTE_PLANES,
  VOTE_ROUTE
} whorl_purpose;

typedef struct {
  int64_t failed, purpose;
  union {
    double sums[WHORL_MAX_SUMS];
    int64_t numbers[WHORL_MAX_SUMS];
  };
} whorl_ballot;

struct whorl_team {
  whorl_ranks ranks;
  whorl_wire *wire;
  int rank, size;
  whorl_context *context; /* of the call at work */
  whorl_context *own;     /* for calls that have none; it keeps the last error */
  bool failed;            /* and all ranks know it */
  whorl_ballot *ballots;  /* of the last vote, by rank */
};

static inline whorl_team *whorl_team_of(whorl_engine engine) { return (whorl_team *)engine.ranks; }

/* The engine for sums that are this rank's own. */
static inline whorl_engine whorl_alone(whorl_engine engine) {
  engine.ranks = NULL;
  return engine;
}

/* whorl_begin() and whorl_end() for a collective call. After the latter, all ranks have the same status. */
void whorl_begin_together(whorl_context *context, whorl_team *team);
whorl_status whorl_end_together(whorl_context *context, whorl_team *team);

/* Fills team->ballots; false after an error on any rank. The team is not NULL. */
bool whorl_vote(whorl_team *team, whorl_purpose purpose, int64_t detail, whorl_ballot ballot);

/* Replace values on the host by their sums; by their maxima, as uint64_t; by the first rank's. */
void whorl_add_up(whorl_team *team, double *values, int64_t count);
void whorl_take_largest(whorl_team *team, void *values, int64_t count);
void whorl_take_first(whorl_team *team, void *data, size_t bytes);

/* Returns the sum of all ranks' counts. Unless NULL, *before receives that of the ranks before this one. */
int64_t whorl_count_up(whorl_team *team, int64_t count, int64_t *before);

/* All ranks' bytes in order, to release with free(); NULL after an error. Rank r gave
 * team->ballots[r].numbers[0] of them. The team is not NULL. */
void *whorl_gather(whorl_team *team, const void *own, size_t bytes, size_t *total);

#endif
