/* A team is the MPI ranks that share a grid. Each holds one piece of every array on it.
 *
 * Every call on a shared grid, or on what was made from one, is collective: all ranks make it, in the same
 * order and with the same settings, from a thread that may call MPI. It succeeds on all, or returns the same
 * error and message on all. Destroying and freeing are not collective, and nor is whatever takes only a
 * context. */
#ifndef WHORL_TEAM_H
#define WHORL_TEAM_H

#include "context.h"

typedef struct whorl_team whorl_team;

/* A box within a grid. It is empty if any count is 0. */
typedef struct {
  int64_t first[3], count[3];
  int64_t ghosts[3][2]; /* layers at its low and high sides, among `count`, that are written but never read */
} whorl_piece;

/* Collective. `communicator` points to an MPI_Comm, which is duplicated with its error handler. Returns
 * WHORL_NO_DEVICE if this build of Whorl has no MPI, or if MPI is not running. */
WHORL_API whorl_status whorl_team_create(const void *communicator, whorl_team **team);
/* Collective, unless MPI has been finalised. Destroy the team's grids first. */
WHORL_API void whorl_team_destroy(whorl_team *team);

/* In these three, NULL stands for one rank. */
WHORL_API int whorl_team_rank(const whorl_team *team);
WHORL_API int whorl_team_size(const whorl_team *team);
/* The ordinal for whorl_context_create(): the ranks of a machine take its GPUs in turn. */
WHORL_API int whorl_team_gpu(const whorl_team *team);

/* Unless OMP_NUM_THREADS is set, lowers the calling thread's number of OpenMP threads to its share of the cores
 * that several ranks may run on. */
WHORL_API void whorl_team_share_cores(const whorl_team *team);

/* Ends a stretch of work that may have failed on some ranks only. A rank leaves the stretch at its first error,
 * its own or Whorl's, and passes that here before any other collective call; the collective call that the
 * others are in, or make next, then fails too. All get the same result. `message` may be NULL with WHORL_OK. */
WHORL_API whorl_status whorl_team_agree(whorl_team *team, whorl_status status, const char *message);
/* The error of the last collective call, or "". */
WHORL_API const char *whorl_team_message(const whorl_team *team);

/* Collective. Gives every rank the bytes of all, in the order of the ranks. Release *all with free().
 * `sizes` has room for one number a rank. The total must be under 2 GiB. */
WHORL_API whorl_status whorl_team_gather(whorl_team *team, const void *own, size_t bytes, void **all,
                                         size_t *sizes);

/* Collective. Fills each rank's `target` on the box `to` from the ranks' `source` on their boxes `from`. Both
 * are on the host, with x running fastest. Where sources overlap one of them counts; tuples that none holds are
 * left as they were. */
WHORL_API whorl_status whorl_team_move(whorl_team *team, size_t tuple_bytes, const whorl_piece *from,
                                       const void *source, const whorl_piece *to, void *target);

/* What this rank has sent since the last such call. Not collective. */
typedef struct {
  int64_t messages, bytes; /* to single ranks */
  int64_t collectives;
} whorl_traffic;
WHORL_API whorl_traffic whorl_team_take_traffic(whorl_team *team);

#endif
