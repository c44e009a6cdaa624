#include "team/boxes.h"

#include <limits.h>
#include <string.h>

static bool is_empty(whorl_box box) {
  return box.high[0] <= box.low[0] || box.high[1] <= box.low[1] || box.high[2] <= box.low[2];
}

static whorl_box overlap(whorl_box a, whorl_box b) {
  for (int axis = 0; axis < 3; ++axis) {
    a.low[axis] = a.low[axis] > b.low[axis] ? a.low[axis] : b.low[axis];
    a.high[axis] = a.high[axis] < b.high[axis] ? a.high[axis] : b.high[axis];
  }
  return a;
}

static bool contains(whorl_box outer, whorl_box inner) {
  const whorl_box shared = overlap(outer, inner);
  return memcmp(&shared, &inner, sizeof inner) == 0;
}

whorl_patch whorl_patch_of(const whorl_piece *piece, const void *data, bool read) {
  whorl_patch patch = {.data = (void *)data};
  for (int axis = 0; axis < 3; ++axis) {
    patch.origin[axis] = piece->first[axis];
    patch.stride[axis] = axis == 0 ? 1 : patch.stride[axis - 1] * piece->count[axis - 1];
    patch.box.low[axis] = piece->first[axis] + (read ? piece->ghosts[axis][0] : 0);
    patch.box.high[axis] = piece->first[axis] + piece->count[axis] - (read ? piece->ghosts[axis][1] : 0);
  }
  return patch;
}

enum { HELD, WANTED };

static bool vote_boxes(whorl_team *team, int64_t detail, whorl_box held, whorl_box wanted) {
  whorl_ballot ballot = {0};
  memcpy(ballot.numbers, (whorl_box[]){held, wanted}, 2 * sizeof held);
  return whorl_vote(team, VOTE_BOXES, detail, ballot);
}

static whorl_box box_of(const whorl_team *team, int rank, int which) {
  whorl_box box;
  memcpy(&box, (const char *)team->ballots[rank].numbers + which * sizeof box, sizeof box);
  return box;
}

/* A rank takes nothing that it holds itself, as each does where a reader gives all the whole grid. */
static void post(whorl_team *team, size_t tuple_bytes, const whorl_patch *patch, bool sends, int peer) {
  const int sender = sends ? team->rank : peer, receiver = sends ? peer : team->rank;
  const whorl_box box = overlap(box_of(team, sender, HELD), box_of(team, receiver, WANTED));
  if (is_empty(box) || (sender != receiver && contains(box_of(team, receiver, HELD), box))) {
    return;
  }
  whorl_region region = {.data = patch->data, .item_bytes = tuple_bytes};
  for (int axis = 0; axis < 3; ++axis) {
    region.count[axis] = box.high[axis] - box.low[axis];
    region.stride[axis] = patch->stride[axis] * (int64_t)tuple_bytes;
    region.data = (char *)region.data + (box.low[axis] - patch->origin[axis]) * region.stride[axis];
  }
  team->wire->post(team->wire, sends ? WIRE_SEND : WIRE_RECEIVE_NOW, peer, region);
}

/* Boxes may overlap, so they are received one at a time. */
void whorl_move_boxes(whorl_team *team, size_t tuple_bytes, int kind, whorl_patch from, whorl_patch to) {
  if (vote_boxes(team, 16 * (int64_t)tuple_bytes + kind, from.box, to.box)) {
    for (int turn = 0; turn < 2 * team->size; ++turn) {
      const bool sends = turn < team->size;
      post(team, tuple_bytes, sends ? &from : &to, sends, turn % team->size);
    }
    team->wire->wait(team->wire);
  }
}

bool whorl_check_piece(whorl_context *context, const whorl_piece *piece, const int64_t shape[3]) {
  const bool empty = piece->count[0] == 0 || piece->count[1] == 0 || piece->count[2] == 0;
  for (int axis = 0; axis < 3; ++axis) {
    const long long first = piece->first[axis], count = piece->count[axis];
    const long long low = piece->ghosts[axis][0], high = piece->ghosts[axis][1];
    const long long least = shape && !empty ? 0 : INT_MIN, most = shape && !empty ? shape[axis] : INT_MAX;
    if (count < 0 || count > INT_MAX || first < least || first > most - count) {
      whorl_fail(
          context, WHORL_INVALID_INPUT,
          "The piece has %lld places along %c from place %lld, and does not lie within the grid. Correct it.",
          count, "xyz"[axis], first);
    } else if (low < 0 || high < 0 || low > count || high > count) {
      whorl_fail(context, WHORL_INVALID_INPUT,
                 "The piece has %lld and %lld ghost layers among its %lld along %c. Give from 0 to that many.",
                 low, high, count, "xyz"[axis]);
    }
  }
  return whorl_ok(context);
}

/* Cuts off the sides of the box that stand out from the first piece to meet it; later pieces must cover those.
 */
/* NOLINTNEXTLINE(misc-no-recursion): each call starts at a later rank */
static bool covered_from(const whorl_team *team, int rank, whorl_box box) {
  while (rank < team->size && is_empty(overlap(box, box_of(team, rank, HELD)))) {
    ++rank;
  }
  if (rank == team->size) {
    return is_empty(box);
  }
  const whorl_box shared = overlap(box, box_of(team, rank, HELD));
  for (int axis = 0; axis < 3; ++axis) {
    whorl_box below = box, above = box;
    below.high[axis] = box.low[axis] = shared.low[axis];
    above.low[axis] = box.high[axis] = shared.high[axis];
    if (!covered_from(team, rank + 1, below) || !covered_from(team, rank + 1, above)) {
      return false;
    }
  }
  return true;
}

bool whorl_pieces_cover(whorl_team *team, const whorl_piece *piece, whorl_box box) {
  return !vote_boxes(team, 0, whorl_patch_of(piece, NULL, true).box, box) || covered_from(team, 0, box);
}

whorl_status whorl_team_move(whorl_team *team, size_t tuple_bytes, const whorl_piece *from, const void *source,
                             const whorl_piece *to, void *target) {
  whorl_begin_together(team->own, team);
  whorl_patch read = {0}, written = {0};
  if (whorl_check_piece(team->own, from, NULL) && whorl_check_piece(team->own, to, NULL)) {
    read = whorl_patch_of(from, source, true);
    written = whorl_patch_of(to, target, false);
  }
  if (tuple_bytes == 0 || tuple_bytes > INT_MAX || (!source && !is_empty(read.box)) ||
      (!target && !is_empty(written.box))) {
    whorl_fail(team->own, WHORL_INVALID_INPUT,
               "An array to move has no memory, or tuples of %zu bytes. Supply it, with tuples under 2 GiB.",
               tuple_bytes);
  }
  whorl_move_boxes(team, tuple_bytes, 0, read, written);
  return whorl_end(team->own);
}
