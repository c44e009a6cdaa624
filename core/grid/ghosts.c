/* Each rank tells in a vote which planes it owns and wants, so any of them may be empty or thin. */
#include "grid/ghosts.h"

enum { OWNED_LOW, OWNED_HIGH, WANTED_LOW, WANTED_HIGH };

static bool in_place(const whorl_exchange *e) { return e->target == e->values.data; }

static bool is_staged(const whorl_exchange *e) { return e->engine.backend->target == WHORL_TARGET_CUDA; }

static whorl_engine host_of(const whorl_exchange *e) {
  return whorl_host_engine(whorl_team_of(e->engine)->context, WHORL_SINGLE);
}

/* Wanted planes run on past the ends of a periodic axis, but hold none twice. */
static whorl_ballot ballot_of(const whorl_exchange *e) {
  const int axis = e->to.split, n = e->to.n[axis], reach = e->to.spread ? e->depth : 0;
  const int low = e->to.low[axis] - reach, high = e->to.high[axis] + reach;
  const bool round = e->to.wraps[axis] && high - low < n;
  const bool all = e->to.wraps[axis] && !round;
  return (whorl_ballot){.numbers = {e->from.low[axis], e->from.high[axis],
                                    round ? low
                                    : all ? 0
                                          : int_max(low, 0),
                                    round ? high
                                    : all ? n
                                          : int_min(high, n)}};
}

/* The planes that go from one rank to another, in each of three laps round the axis. */
typedef struct {
  int peer, first, planes;
} run;

static run run_of(const whorl_exchange *e, int turn, bool sends) {
  const whorl_team *team = whorl_team_of(e->engine);
  const int peer = turn / 3, shift = (turn % 3 - 1) * e->to.n[e->to.split];
  const int64_t *sender = team->ballots[sends ? team->rank : peer].numbers;
  const int64_t *receiver = team->ballots[sends ? peer : team->rank].numbers;
  const int first = int_max((int)sender[OWNED_LOW], (int)receiver[WANTED_LOW] + shift);
  const int end = int_min((int)sender[OWNED_HIGH], (int)receiver[WANTED_HIGH] + shift);
  return (run){peer, first, int_max(0, end - first)};
}

static whorl_region region_of(const whorl_exchange *e, run r, bool source) {
  const whorl_lattice *lattice = source ? &e->from : &e->to;
  const int64_t plane = lattice_stride(lattice, lattice->split), bytes = (int64_t)e->values.bytes;
  char *data = source ? (char *)e->values.data : e->target;
  return (whorl_region){data + lattice_offset(lattice, lattice->split, r.first) * bytes,
                        e->values.bytes,
                        {plane, r.planes, e->values.parts},
                        {bytes, plane * bytes, lattice->count * bytes}};
}

static size_t part_bytes(whorl_region region) { return (size_t)(region.count[1] * region.stride[1]); }

static char *part_of(whorl_region region, int64_t part) {
  return (char *)region.data + part * region.stride[2];
}

/* The same region packed at *next, which moves on. */
static whorl_region packed(whorl_region region, char **next) {
  region.data = *next;
  region.stride[2] = (int64_t)part_bytes(region);
  *next += region.count[2] * region.stride[2];
  return region;
}

typedef void copier(whorl_engine engine, void *to, const void *from, size_t bytes);

static void copy_region(whorl_engine engine, copier *copy, whorl_region to, whorl_region from) {
  for (int64_t part = 0; part < to.count[2]; ++part) {
    copy(engine, part_of(to, part), part_of(from, part), part_bytes(to));
  }
}

static size_t plane_bytes(const whorl_exchange *e) {
  return (size_t)lattice_stride(&e->to, e->to.split) * e->values.parts * e->values.bytes;
}

/* A sender without memory sends nothing, and reports that in its next vote. */
static void send_planes(whorl_exchange *e) {
  const whorl_team *team = whorl_team_of(e->engine);
  size_t planes = 0;
  for (int turn = 0; turn < 3 * team->size; ++turn) {
    planes += turn / 3 == team->rank ? 0 : run_of(e, turn, true).planes;
  }
  char *next = e->sent = is_staged(e) ? whorl_allocate(host_of(e), planes * plane_bytes(e)) : NULL;
  for (int turn = 0; turn < 3 * team->size; ++turn) {
    const run r = run_of(e, turn, true);
    if (r.planes == 0 || (r.peer == team->rank && in_place(e))) {
      continue;
    }
    whorl_region region = region_of(e, r, true);
    if (r.peer == team->rank) {
      copy_region(e->engine, whorl_copy, region_of(e, r, false), region);
      continue;
    }
    if (next) {
      const whorl_region on_device = region;
      region = packed(region, &next);
      copy_region(e->engine, whorl_download, region, on_device);
    } else if (is_staged(e)) {
      region.count[0] = 0;
    }
    team->wire->post(team->wire, WIRE_SEND, r.peer, region);
  }
}

/* Posts the receives; or once they have arrived, uploads them. */
static void receive_planes(const whorl_exchange *e, bool arrived) {
  const whorl_team *team = whorl_team_of(e->engine);
  char *next = e->received;
  for (int turn = 0; turn < 3 * team->size; ++turn) {
    const run r = run_of(e, turn, false);
    if (r.planes > 0 && r.peer != team->rank) {
      const whorl_region region = region_of(e, r, false), landing = next ? packed(region, &next) : region;
      if (arrived) {
        copy_region(e->engine, whorl_upload, region, landing);
      } else {
        team->wire->post(team->wire, WIRE_RECEIVE, r.peer, landing);
      }
    }
  }
}

static void begin(whorl_exchange *e) {
  const whorl_ballot ballot = ballot_of(e);
  if (is_staged(e)) {
    const int64_t kept = in_place(e) ? lattice_span(&e->to, e->to.split) : 0;
    e->received = whorl_allocate(
        host_of(e), (size_t)(ballot.numbers[WANTED_HIGH] - ballot.numbers[WANTED_LOW] - kept) * plane_bytes(e));
  }
  const int64_t plane = e->to.total / e->to.n[e->to.split];
  e->under_way = whorl_vote(whorl_team_of(e->engine), VOTE_PLANES,
                            plane * e->values.parts * (int64_t)e->values.bytes, ballot);
  if (e->under_way) {
    receive_planes(e, false);
    send_planes(e);
  }
}

static void finish(whorl_exchange *e) {
  if (e->under_way) {
    whorl_wire *wire = whorl_team_of(e->engine)->wire;
    wire->wait(wire);
    if (is_staged(e)) {
      receive_planes(e, true);
    }
  }
  whorl_release(host_of(e), e->sent);
  whorl_release(host_of(e), e->received);
}

static whorl_exchange exchange_of(whorl_engine engine, const whorl_lattice *from, whorl_values values,
                                  const whorl_lattice *to, const void *target, int depth) {
  return (whorl_exchange){engine, *from, *to, values, (char *)target, depth, false, NULL, NULL};
}

static void share(whorl_engine engine, const whorl_lattice *lattice, whorl_values values, int depth) {
  if (lattice->spread && values.data) {
    whorl_exchange e = exchange_of(engine, lattice, values, lattice, values.data, depth);
    begin(&e);
    finish(&e);
  }
}

void whorl_share(whorl_engine engine, const whorl_lattice *lattice, whorl_values values) {
  share(engine, lattice, values, WHORL_GHOSTS);
}

void whorl_share_nearest(whorl_engine engine, const whorl_lattice *lattice, whorl_values values) {
  share(engine, lattice, values, 1);
}

void whorl_regroup(whorl_engine engine, const whorl_lattice *from, whorl_values values, const whorl_lattice *to,
                   void *target) {
  whorl_exchange e = exchange_of(engine, from, values, to, target, to->ghosts);
  begin(&e);
  finish(&e);
}

static bool shared_alike(const whorl_lattice *a, const whorl_lattice *b) {
  return a->spread == b->spread && a->ghosts == b->ghosts;
}

const void *whorl_view_on(whorl_engine engine, const whorl_lattice *from, whorl_values values,
                          const whorl_lattice *to, void **made) {
  *made = NULL;
  if (shared_alike(from, to) || !values.data) {
    return values.data;
  }
  *made = whorl_allocate(engine, (size_t)to->count * values.parts * values.bytes);
  whorl_regroup(engine, from, values, to, *made);
  return *made;
}

void *whorl_hand_over(whorl_engine engine, const whorl_lattice *from, whorl_values values,
                      const whorl_lattice *to) {
  if (shared_alike(from, to)) {
    whorl_share(engine, to, values);
    return (void *)values.data;
  }
  void *made = NULL;
  whorl_view_on(engine, from, values, to, &made);
  whorl_release(engine, (void *)values.data);
  return made;
}

whorl_sweep whorl_sweep_begin(whorl_engine engine, whorl_lattice *lattice, whorl_values values) {
  whorl_sweep sweep = {.lattice = lattice};
  if (lattice->spread) {
    sweep.exchange = exchange_of(engine, lattice, values, lattice, values.data, 1);
    if (is_staged(&sweep.exchange)) {
      engine.backend->mark(engine.backend);
    } else {
      begin(&sweep.exchange);
    }
  }
  return sweep;
}

/* A GPU is at work on the interior by now, and the whole exchange runs beside that. */
static void finish_sweep(whorl_exchange *e) {
  whorl_backend *backend = e->engine.backend;
  if (is_staged(e)) {
    backend->switch_lanes(backend);
    begin(e);
    finish(e);
    backend->switch_lanes(backend);
  } else {
    finish(e);
  }
}

/* The interior, the lowest plane, then the highest. */
bool whorl_sweep_next(whorl_sweep *sweep) {
  whorl_lattice *lattice = sweep->lattice;
  const int stage = sweep->stage++, axis = lattice->split;
  if (!lattice->spread) {
    return stage == 0;
  }
  const int low = sweep->exchange.to.low[axis], high = sweep->exchange.to.high[axis];
  const int inner_low = int_min(low + 1, high), inner_high = int_max(high - 1, inner_low);
  if (stage == 1) {
    finish_sweep(&sweep->exchange);
  }
  lattice->low[axis] = stage == 0 ? inner_low : stage == 2 ? inner_high : low;
  lattice->high[axis] = stage == 0 ? inner_high : stage == 1 ? inner_low : high;
  return stage < 3;
}
