/* A team's life, its votes, and its small collectives. */
#include "team/team.h"

#include <limits.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "targets.h"

/* In the order of the ranks, so that all get the same bits and a run repeats. */
static void add_sums(whorl_ranks *ranks, double *sums, int terms) {
  whorl_team *team = (whorl_team *)ranks;
  whorl_ballot ballot = {0};
  memcpy(ballot.sums, sums, sizeof *sums * terms);
  const bool counted = whorl_vote(team, VOTE_SUMS, terms, ballot);
  for (int term = 0; term < terms; ++term) {
    sums[term] = 0;
    for (int rank = 0; rank < team->size && counted; ++rank) {
      sums[term] += team->ballots[rank].sums[term];
    }
  }
}

whorl_status whorl_team_create(const void *communicator, whorl_team **team) {
  *team = NULL;
  whorl_wire *wire = NULL;
  const whorl_status status = communicator ? whorl_wire_open(communicator, &wire) : WHORL_INVALID_INPUT;
  if (!wire) {
    return status;
  }
  whorl_team *made = calloc(1, sizeof *made + sizeof *made->ballots * wire->size);
  uint64_t lacking = !made || whorl_context_create(WHORL_DEVICE_CPU, 0, &made->own) != WHORL_OK;
  wire->combine(wire, &lacking, 1, false);
  if (!made || lacking) {
    whorl_context_destroy(made ? made->own : NULL);
    free(made);
    wire->close(wire);
    return WHORL_OUT_OF_MEMORY;
  }
  *made = (whorl_team){{add_sums}, wire,      wire->rank, wire->size,
                       made->own,  made->own, false,      (whorl_ballot *)(made + 1)};
  *team = made;
  return WHORL_OK;
}

void whorl_team_destroy(whorl_team *team) {
  if (team) {
    team->wire->close(team->wire);
    whorl_context_destroy(team->own);
    free(team);
  }
}

int whorl_team_rank(const whorl_team *team) { return team ? team->rank : 0; }

int whorl_team_size(const whorl_team *team) { return team ? team->size : 1; }

int whorl_team_gpu(const whorl_team *team) {
  int gpus = 0;
#ifdef WHORL_HAS_CUDA
  gpus = team ? whorl_cuda_count() : 0;
#endif
  return team && gpus > 0 ? team->wire->local_rank % gpus : 0;
}

void whorl_team_share_cores(const whorl_team *team) {
  /* NOLINTNEXTLINE(concurrency-mt-unsafe): nothing here sets the environment */
  if (!getenv("OMP_NUM_THREADS") && team->wire->cores < omp_get_max_threads()) {
    omp_set_num_threads(team->wire->cores);
  }
}

const char *whorl_team_message(const whorl_team *team) { return team->own->message; }

whorl_traffic whorl_team_take_traffic(whorl_team *team) {
  const whorl_traffic traffic = team->wire->traffic;
  team->wire->traffic = (whorl_traffic){0};
  return traffic;
}

void whorl_begin_together(whorl_context *context, whorl_team *team) {
  whorl_begin(context);
  if (team) {
    whorl_begin(team->own);
    team->context = context;
    team->failed = false;
    context->sharers = team->wire->local_size;
  }
}

whorl_status whorl_end_together(whorl_context *context, whorl_team *team) {
  if (team) {
    whorl_vote(team, VOTE_END, 0, (whorl_ballot){0});
  }
  return whorl_end(context);
}

static void fail_all(whorl_team *team, whorl_status status, const char *place, const char *message) {
  whorl_context *const contexts[] = {team->context, team->own};
  for (int i = 0; i < 2; ++i) {
    whorl_begin(contexts[i]);
    whorl_fail(contexts[i], status, "%s%s", place, message);
  }
  team->failed = true;
}

static void take_error_of(whorl_team *team, int rank, bool name_it) {
  struct {
    whorl_status status;
    char message[sizeof team->context->message];
  } error = {whorl_end(team->context), ""};
  memcpy(error.message, team->context->message, sizeof error.message);
  team->wire->broadcast(team->wire, &error, sizeof error, rank);
  char place[32] = "";
  if (name_it && error.status != WHORL_CANCELLED) {
    (void)snprintf(place, sizeof place, "On rank %d: ", rank);
  }
  fail_all(team, error.status, place, error.message);
}

bool whorl_vote(whorl_team *team, whorl_purpose purpose, int64_t detail, whorl_ballot ballot) {
  if (team->failed) {
    return false;
  }
  ballot.failed = !whorl_ok(team->context);
  ballot.purpose = purpose + 16 * detail;
  team->wire->gather(team->wire, &ballot, sizeof ballot, team->ballots, NULL);
  int failures = 0, first = 0;
  bool united = true;
  for (int rank = team->size - 1; rank >= 0; --rank) {
    failures += team->ballots[rank].failed != 0;
    first = team->ballots[rank].failed ? rank : first;
    united &= team->ballots[rank].purpose == ballot.purpose;
  }
  if (failures > 0) {
    take_error_of(team, first, failures < team->size);
  } else if (!united) {
    fail_all(
        team, WHORL_INVALID_INPUT, "",
        "The ranks are out of step. Make the same calls on all, with the same settings, and with arrays of the "
        "same type and components.");
  }
  return !team->failed;
}

whorl_status whorl_team_agree(whorl_team *team, whorl_status status, const char *message) {
  if (!team->failed) {
    char copy[sizeof team->own->message]; /* it may be the team's own */
    (void)snprintf(copy, sizeof copy, "%s", message ? message : "");
    whorl_begin_together(team->own, team);
    if (status != WHORL_OK) {
      whorl_fail(team->own, status, "%s", copy);
    }
    whorl_end_together(team->own, team);
  }
  team->failed = false;
  return team->own->status;
}

static void combine(whorl_team *team, void *values, int64_t count, bool adds) {
  if (team && whorl_vote(team, VOTE_COMBINE, count, (whorl_ballot){0})) {
    const int64_t most = 1 << 24U;
    for (int64_t done = 0; done < count; done += most) {
      team->wire->combine(team->wire, (double *)values + done, (int)(count - done < most ? count - done : most),
                          adds);
    }
  }
}

void whorl_add_up(whorl_team *team, double *values, int64_t count) { combine(team, values, count, true); }

void whorl_take_largest(whorl_team *team, void *values, int64_t count) { combine(team, values, count, false); }

void whorl_take_first(whorl_team *team, void *data, size_t bytes) {
  if (team && whorl_vote(team, VOTE_BROADCAST, (int64_t)bytes, (whorl_ballot){0})) {
    team->wire->broadcast(team->wire, data, (int)bytes, 0);
  }
}

int64_t whorl_count_up(whorl_team *team, int64_t count, int64_t *before) {
  int64_t total = team ? 0 : count, earlier = 0;
  if (team && whorl_vote(team, VOTE_COUNT, 0, (whorl_ballot){.numbers = {count}})) {
    for (int rank = 0; rank < team->size; total += team->ballots[rank++].numbers[0]) {
      earlier = rank == team->rank ? total : earlier;
    }
  }
  if (before) {
    *before = earlier;
  }
  return total;
}

void *whorl_gather(whorl_team *team, const void *own, size_t bytes, size_t *total) {
  *total = (size_t)whorl_count_up(team, (int64_t)bytes, NULL);
  if (*total > INT_MAX) {
    whorl_fail(team->context, WHORL_INVALID_INPUT,
               "The ranks would gather %zu bytes, and the limit is 2 GiB. Use a smaller part of the grid.",
               *total);
  }
  void *all = whorl_allocate_host(team->context, *total);
  int *sizes = whorl_allocate_host(team->context, sizeof *sizes * team->size);
  if (whorl_vote(team, VOTE_COUNT, 1, (whorl_ballot){.numbers = {(int64_t)bytes}})) {
    for (int rank = 0; rank < team->size; ++rank) {
      sizes[rank] = (int)team->ballots[rank].numbers[0];
    }
    team->wire->gather(team->wire, own, (int)bytes, all, sizes);
  } else {
    free(all);
    all = NULL;
  }
  free(sizes);
  return all;
}

whorl_status whorl_team_gather(whorl_team *team, const void *own, size_t bytes, void **all, size_t *sizes) {
  whorl_begin_together(team->own, team);
  size_t total = 0;
  *all = whorl_gather(team, own, bytes, &total);
  for (int rank = 0; rank < team->size; ++rank) {
    sizes[rank] = *all ? (size_t)team->ballots[rank].numbers[0] : 0;
  }
  return whorl_end(team->own);
}
