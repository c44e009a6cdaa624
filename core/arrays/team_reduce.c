/* Each rank tallies its slab into a table of all outputs, and the team merges the tables. */
#include "arrays/reduce.h"

#include <stdlib.h>
#include <string.h>

#include "team/team.h"

/* Doubles as unsigned integers in the same order, with 0 for the least of all, which stands for no value. */
static uint64_t key_of(double value) {
  uint64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return value == -INFINITY ? 0 : bits >> 63U ? ~bits : bits | 1ULL << 63U;
}

static double value_of(uint64_t key) {
  const uint64_t bits = key >> 63U ? key & ~(1ULL << 63U) : ~key;
  double value = 0;
  memcpy(&value, &bits, sizeof value);
  return key == 0 ? -INFINITY : value;
}

/* This rank's tallies are those from `first` to before `end`, and the others are 0. */
static void merge(whorl_team *team, int form, tally *tallies, int64_t count, int64_t first, int64_t end) {
  if (form != FORM_EXTREME) {
    whorl_add_up(team, (double *)tallies, 2 * count);
    return;
  }
  uint64_t *keys = whorl_allocate_host(team->context, sizeof *keys * count);
  for (int64_t i = 0; i < count && keys; ++i) {
    keys[i] = i >= first && i < end ? key_of(tallies[i].value) : 0;
  }
  whorl_take_largest(team, keys, count);
  for (int64_t i = 0; i < count && keys; ++i) {
    tallies[i].value = value_of(keys[i]);
  }
  free(keys);
}

static whorl_view in_row_major_order(whorl_view view) {
  int64_t inside = 1;
  for (int axis = VIEW_AXES - 1; axis >= 0; inside *= view.shape[axis--]) {
    view.stride[axis] = view.shape[axis] > 1 ? inside : 0;
  }
  return view;
}

void whorl_reduce_together(whorl_engine engine, const whorl_slab *slab, reduce_args args,
                           const whorl_view *out) {
  whorl_context *context = slab->team->context;
  const whorl_view numbered = in_row_major_order(*out);
  reduce_args whole = args;
  whole.kept = whorl_nest_of((const whorl_view *[]){&numbered, NULL, out}, ARRAY_A, NULL);
  const int64_t count = whole.kept.count, first = slab->first * numbered.stride[slab->axis];
  const int64_t own = args.reduced.count > 0 ? args.kept.count : 0;
  const size_t bytes = sizeof(tally) * count;
  tally *merged = whorl_allocate_host(context, bytes);
  whole.tallies = whorl_allocate(engine, bytes);
  whole.means = args.reduction == REDUCE_VARIANCE ? whorl_allocate(engine, sizeof(double) * count) : NULL;
  const int wanted = args.reduction;
  for (int pass = wanted == REDUCE_VARIANCE ? 0 : 1; pass < 2 && whorl_ok(context); ++pass) {
    args.reduction = whole.reduction = pass == 0 ? REDUCE_MEAN : wanted;
    args.tallies = whole.tallies + first;
    args.means = whole.means ? whole.means + first : NULL;
    whorl_zero(engine, whole.tallies, bytes);
    if (own > 0) {
      run_reduce(engine, &args);
    }
    whorl_download(engine, merged, whole.tallies, bytes);
    merge(slab->team, FORM_OF(args.reduction), merged, count, first, first + own);
    whorl_upload(engine, whole.tallies, merged, bytes);
    run_finish_tallies(engine, &(finish_tallies_args){count, whole});
  }
  whorl_release(engine, whole.means);
  whorl_release(engine, whole.tallies);
  free(merged);
}
