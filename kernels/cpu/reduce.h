/* Reduces tile by tile. A tile is a contiguous block of the array with one tally an entry: rows of
 * neighbouring outputs, or, if memory runs along the reduced loop, lanes that are merged at the end. */
#include "blocks.h"

#include <stdlib.h>

enum { TILE = 1024, NARROW = 64, ROWS_AT_ONCE = 4, ENOUGH_TASKS = 64, NEIGHBOURS = 32 };
enum { CHUNK = 16 }; /* numbers between prefetches; a burst of them would stall the sums */

typedef struct {
  reduce_args a;
  int columns, rows, lanes; /* of a tile; `rows` or `lanes` is 1 */
  int64_t across, down;     /* tiles along the two innermost kept loops */
  int64_t tiles;
  int64_t inner_steps, steps; /* of lanes x ROWS_AT_ONCE indices: in the innermost reduced loop, and in all */
  int64_t parts;              /* tasks that share the steps of one tile */
  tally *partial;             /* parts x outputs, if there are several parts */
  double *spread; /* with lanes: the innermost reduced loop's weights, each `columns` times; or NULL */
} reduce_plan;

typedef struct {
  _Alignas(64) double value[TILE], weight[TILE], origin[TILE], factor[TILE];
  _Alignas(64) real shown[ROWS_AT_ONCE * TILE];
  block_buffer numbers, weights;
  double common_weight; /* that every entry has besides its own */
  int columns, rows;
  int64_t first; /* output number */
  nest_place at;
} tile_state;

INLINE real gap_of(uint8_t state) { return state == NODE_VALID ? (real)-0.0 : NAN; }

/* Copies a contiguous block with NaN for its invalid nodes, which a reduction then leaves out. `shape` is that
 * of the states. */
static __attribute__((noinline)) const real *hide_invalid(real *restrict to, const real *restrict x,
                                                          const uint8_t *restrict states, block_shape shape) {
  if (block_is_contiguous(shape)) {
    for (int i = 0; i < shape.rows * shape.columns; ++i) {
      to[i] = x[i] + gap_of(states[i]);
    }
  } else if (shape.columns == 3 && shape.column_stride == 0 && shape.row_stride == 1) {
    for (int64_t row = 0; row < shape.rows; ++row) {
      FOR_AXES(c) {
        to[3 * row + c] = gap_of(states[row]);
      }
    }
    for (int i = 0; i < shape.rows * 3; ++i) {
      to[i] += x[i];
    }
  } else {
    for (int row = 0, i = 0; row < shape.rows; ++row) {
      for (int column = 0; column < shape.columns; ++column, ++i) {
        to[i] = x[i] + gap_of(states[row * shape.row_stride + column * shape.column_stride]);
      }
    }
  }
  return to;
}

static reduce_plan plan_reduction(const reduce_args *a) {
  reduce_plan plan = {.a = *a, .rows = 1, .lanes = 1};
  const nest_loop *kept = a->kept.loop, *along = a->reduced.loop;
  const int64_t width = kept->stride[ARRAY_A] == 1 ? kept->extent : 1;
  if (width <= NARROW && along->stride[ARRAY_A] == width && along->extent * width >= 32) {
    plan.columns = (int)width;
    while (plan.lanes * width < NARROW &&
           plan.lanes * 2 * ROWS_AT_ONCE * (plan.lanes * width < 8 ? 1 : 2) <= along->extent) {
      plan.lanes *= 2;
    }
  } else {
    plan.columns = (int)least(kept->extent, TILE);
    plan.rows = plan.columns < NARROW ? (int)least(kept[1].extent, TILE / plan.columns) : 1;
  }
  plan.across = divide_up(kept->extent, plan.columns);
  plan.down = divide_up(kept[1].extent, plan.rows);
  plan.tiles = plan.across * plan.down * (a->kept.count / kept->extent / kept[1].extent);
  plan.inner_steps = divide_up(along->extent, (int64_t)plan.lanes * ROWS_AT_ONCE);
  plan.steps = plan.inner_steps * (a->reduced.count / along->extent);
  plan.parts = least(divide_up(ENOUGH_TASKS, plan.tiles), divide_up(plan.steps, 64));
  return plan;
}

INLINE void begin_tile(int form, const reduce_plan *plan, int64_t number, tile_state *tile) {
  const nest_loop *kept = plan->a.kept.loop;
  const int64_t line = number < plan->across ? 0 : number / plan->across,
                column = (number - line * plan->across) * plan->columns;
  const int64_t plane = line < plan->down ? 0 : line / plan->down,
                row = (line - plane * plan->down) * plan->rows;
  tile->columns = (int)least(plan->columns, kept->extent - column);
  tile->rows = (int)least(plan->rows, kept[1].extent - row);
  tile->first = column + kept->extent * (row + kept[1].extent * plane);
  tile->at = nest_locate(&plan->a.kept, 2, plane);
  for (int array = 0; array < NEST_ARRAYS; ++array) {
    tile->at.offset[array] += column * kept->stride[array] + row * kept[1].stride[array];
  }
  tile->common_weight = 0;
  const int outputs = tile->columns * tile->rows;
  for (int i = 0; i < outputs * plan->lanes; ++i) {
    tile->value[i] = empty_value(form);
    tile->weight[i] = 0;
  }
  for (int output = 0; output < outputs && form != FORM_LINEAR; ++output) {
    const double origin = origin_of(&plan->a, tile->first + output);
    for (int lane = 0; lane < plan->lanes; ++lane) {
      tile->origin[lane * outputs + output] = origin;
    }
  }
}

INLINE block_shape tile_shape(const reduce_plan *plan, const tile_state *tile, int array, int lanes) {
  const nest_loop *kept = plan->a.kept.loop, *second = plan->lanes > 1 ? plan->a.reduced.loop : &kept[1];
  return (block_shape){tile->columns, tile->rows * lanes, kept->stride[array], second->stride[array]};
}

/* Adds one tile of the array, in any layout and with any weights, from `index` of the innermost reduced loop.
 */
INLINE void absorb_tile(int form, const reduce_plan *plan, tile_state *tile, nest_place at, int64_t index) {
  const reduce_args *a = &plan->a;
  const nest_loop *along = a->reduced.loop;
  const int lanes = (int)least(plan->lanes, along->extent - index), outputs = tile->columns * tile->rows;
  const real *x = gather_block(&tile->numbers, a->a + at.offset[ARRAY_A] + index * along->stride[ARRAY_A],
                               tile_shape(plan, tile, ARRAY_A, lanes));
  if (a->states) {
    x = hide_invalid(tile->shown, x, a->states + at.offset[ARRAY_B] + index * along->stride[ARRAY_B],
                     tile_shape(plan, tile, ARRAY_B, lanes));
  }
  double *factor = tile->factor;
  const double weight = along->weight && !plan->spread ? at.weight * along->weight[index] : at.weight;
  const double *spread = plan->spread ? plan->spread + index * outputs : NULL;
  INDEPENDENT for (int i = 0; i < outputs * lanes; ++i) { factor[i] = spread ? weight * spread[i] : weight; }
  if (a->weights) {
    const real *each =
        gather_block(&tile->weights, a->weights + at.offset[ARRAY_B] + index * along->stride[ARRAY_B],
                     tile_shape(plan, tile, ARRAY_B, lanes));
    INDEPENDENT for (int i = 0; i < outputs * lanes; ++i) { factor[i] *= each[i]; }
  }
  INDEPENDENT for (int i = 0; i < outputs * lanes; ++i) {
    absorb(form, false, x[i], factor[i], tile->origin[i], &tile->value[i], &tile->weight[i]);
  }
}

/* The fast case: several whole, contiguous tiles, with the tallies held in registers. Weights are given for
 * `each` tile, or `spread` over their entries, or neither. */
INLINE void absorb_tiles(int form, bool trusted, tile_state *tile, int size, const real *x, int64_t stride,
                         int64_t ahead, double weight, const double *each, int64_t apart,
                         const double *spread) {
  double factor[ROWS_AT_ONCE], all = 0;
  UNROLL for (int row = 0; row < ROWS_AT_ONCE; ++row) {
    factor[row] = each ? weight * each[row * apart] : weight;
    all += factor[row];
  }
  const bool alike = trusted && !spread; /* every entry gains the same weight */
  tile->common_weight += alike ? all : 0;
  for (int from = 0; from < size; from += CHUNK) {
    const int to = int_min(from + CHUNK, size);
    for (int row = 0; row < ROWS_AT_ONCE; ++row) { /* the processor does not foresee this order of reads */
      prefetch(x + ahead + row * stride + from, to - from);
    }
    INDEPENDENT for (int i = from; i < to; ++i) {
      double value = tile->value[i], total_weight = tile->weight[i];
      UNROLL for (int row = 0; row < ROWS_AT_ONCE; ++row) {
        absorb(form, trusted, x[row * stride + i], spread ? weight * spread[row * stride + i] : factor[row],
               tile->origin[i], &value, &total_weight);
      }
      tile->value[i] = value;
      if (!alike) {
        tile->weight[i] = total_weight;
      }
    }
  }
}

INLINE void absorb_steps(int form, bool trusted, const reduce_plan *plan, tile_state *tile, int64_t step,
                         int64_t end) {
  const reduce_args *a = &plan->a;
  const nest_loop *along = a->reduced.loop;
  const int64_t reach = (int64_t)plan->lanes * ROWS_AT_ONCE, stride = along->stride[ARRAY_A];
  const int size = tile->columns * tile->rows * plan->lanes;
  const bool plain = !a->weights && (trusted || !plan->spread) &&
                     block_is_contiguous(tile_shape(plan, tile, ARRAY_A, plan->lanes));
  /* Memory gives four distant runs faster than one, so a step along a long run takes a tile from each quarter.
   */
  const bool is_long = along->extent * stride > 4 * BLOCK_REALS,
             quartered = is_long && size == plan->lanes * stride;
  const int64_t apart = plan->lanes * (quartered ? along->extent / reach : 1);
  const int64_t ahead = a->reduced.depth > 1 && !is_long     ? along[1].stride[ARRAY_A]
                        : plan->lanes > 1 || stride < NARROW ? AHEAD
                        : quartered                          ? stride
                                                             : reach * stride;
  int64_t outer = step > 0 ? step / plan->inner_steps : 0, done = (step - outer * plan->inner_steps) * reach;
  for (; step < end; ++outer, done = 0) {
    nest_place at = nest_locate(&a->reduced, 1, outer);
    at.offset[ARRAY_A] += tile->at.offset[ARRAY_A];
    at.offset[ARRAY_B] += tile->at.offset[ARRAY_B];
    for (; done < along->extent && step < end; done += reach, ++step) {
      /* Parts may take different branches below, so a step covers the same indices in all of them. */
      const bool whole = done + reach <= along->extent;
      const int64_t index = quartered && whole ? done / ROWS_AT_ONCE : done;
      const real *x = a->a + at.offset[ARRAY_A] + index * stride;
      const double *each = along->weight ? along->weight + index : NULL;
      if (!plain || !whole) {
        const int64_t gap = whole ? apart : plan->lanes;
        for (int64_t from = index; from < least(index + ROWS_AT_ONCE * gap, along->extent); from += gap) {
          absorb_tile(form, plan, tile, at, from);
        }
      } else if (plan->spread) {
        absorb_tiles(form, true, tile, size, x, apart * stride, ahead, at.weight, NULL, 0,
                     plan->spread + index * stride);
      } else if (!trusted) {
        const int joined =
            plan->lanes > 1 && !quartered ? ROWS_AT_ONCE : 1; /* tiles that follow each other in memory */
        for (int64_t row = 0; a->states && row < ROWS_AT_ONCE; row += joined) {
          prefetch(x + row * apart * stride + ahead, joined * size);
          hide_invalid(tile->shown + row * size, x + row * apart * stride,
                       a->states + at.offset[ARRAY_B] + (index + row * apart) * along->stride[ARRAY_B],
                       tile_shape(plan, tile, ARRAY_B, joined * plan->lanes));
        }
        absorb_tiles(form, false, tile, size, a->states ? tile->shown : x, a->states ? size : apart * stride,
                     a->states ? 0 : ahead, at.weight, each, apart, NULL);
      } else if (at.weight == 1 && !each) {
        absorb_tiles(form, true, tile, size, x, apart * stride, ahead, 1, NULL, 0, NULL);
      } else {
        absorb_tiles(form, true, tile, size, x, apart * stride, ahead, at.weight, each, apart, NULL);
      }
    }
  }
}

/* Merges the lanes, and tells whether every value is finite. */
INLINE bool merge_lanes(int form, const reduce_plan *plan, tile_state *tile) {
  const int outputs = tile->columns * tile->rows;
  for (int half = outputs * plan->lanes / 2; half >= outputs; half /= 2) {
    INDEPENDENT for (int i = 0; i < half; ++i) {
      tile->value[i] = merge_values(form, tile->value[i], tile->value[half + i]);
      tile->weight[i] += tile->weight[half + i];
    }
  }
  int finite = 1;
  for (int i = 0; i < outputs; ++i) {
    finite &= fabs(tile->value[i]) < INFINITY;
  }
  return finite;
}

static void end_tile(const reduce_plan *plan, int64_t part, const tile_state *tile) {
  const nest_loop *kept = plan->a.kept.loop;
  for (int row = 0, i = 0; row < tile->rows; ++row) {
    const int64_t offset = tile->at.offset[ARRAY_OUT] + row * kept[1].stride[ARRAY_OUT];
    for (int column = 0; column < tile->columns; ++column, ++i) {
      const tally total = {tile->value[i], tile->weight[i] + plan->lanes * tile->common_weight};
      if (plan->partial) {
        plan->partial[part * plan->a.kept.count + tile->first + i] = total;
      } else {
        write_reduction(&plan->a, tile->first + i, offset + column * kept->stride[ARRAY_OUT], total);
      }
    }
  }
}

/* Numbers are trusted to be finite until a tile shows otherwise, which is then done again. */
INLINE void reduce_tasks(int form, const reduce_plan *plan, int64_t begin, int64_t end) {
  tile_state tile;
  bool trusted = !plan->a.states;
  int64_t part = begin / plan->tiles, number = begin % plan->tiles;
  for (int64_t task = begin; task < end; ++part, number = 0) {
    const int64_t first = plan->steps * part / plan->parts, last = plan->steps * (part + 1) / plan->parts;
    while (number < plan->tiles && task < end) {
      tile.numbers.source = tile.weights.source = NULL;
      begin_tile(form, plan, number, &tile);
      absorb_steps(form, trusted, plan, &tile, first, last);
      if (!merge_lanes(form, plan, &tile) && trusted) {
        trusted = false;
        continue;
      }
      end_tile(plan, part, &tile);
      ++number;
      ++task;
    }
  }
}

/* Contiguous rows that are too short to repay a tile, and enough outputs to share among the threads. */
static bool has_short_rows(const reduce_args *a) {
  const nest_loop *along = a->reduced.loop;
  return (a->reduced.depth == 1 || a->kept.count >= 16) && along->stride[ARRAY_A] == 1 &&
         along->extent <= TILE / 2 && !along->weight && !a->weights;
}

INLINE tally absorb_row(int form, bool trusted, const real *x, int length, double origin, int64_t ahead) {
  enum { SIDE_BY_SIDE = 8 };
  tally total = {empty_value(form), 0};
  int i = 0;
  if (length >= SIDE_BY_SIDE) {
    double values[SIDE_BY_SIDE], weights[SIDE_BY_SIDE] = {0};
    UNROLL for (int lane = 0; lane < SIDE_BY_SIDE; ++lane) { values[lane] = total.value; }
    for (; i + SIDE_BY_SIDE <= length; i += SIDE_BY_SIDE) {
      __builtin_prefetch(x + i + ahead);
      _Pragma("omp simd") for (int lane = 0; lane < SIDE_BY_SIDE; ++lane) {
        absorb(form, trusted, x[i + lane], 1, origin, &values[lane], &weights[lane]);
      }
    }
    UNROLL for (int lane = 0; lane < SIDE_BY_SIDE / 2; ++lane) {
      const int other = lane + SIDE_BY_SIDE / 2;
      total = merge_tallies(
          form, total,
          (tally){merge_values(form, values[lane], values[other]), weights[lane] + weights[other]});
    }
  }
  _Pragma("GCC unroll 1") for (; i < length; ++i) {
    absorb(form, trusted, x[i], 1, origin, &total.value, &total.weight);
  }
  return (tally){total.value, trusted ? length : total.weight};
}

INLINE tally tally_row(int form, bool trusted, const real *x, int length, double origin, int64_t ahead) {
  const tally row = trusted ? absorb_row(form, true, x, length, origin, ahead) : (tally){NAN, 0};
  return fabs(row.value) < INFINITY ? row : absorb_row(form, false, x, length, origin, 0);
}

/* Outputs whose rows lie side by side take them in turn, so that memory is read in long runs. */
INLINE int group_size(const reduce_args *a) {
  const nest_loop *along = a->reduced.loop;
  const bool interleaved =
      a->reduced.depth == 1 || llabs(a->kept.loop->stride[ARRAY_A]) < llabs(along[1].stride[ARRAY_A]);
  return interleaved ? (int)least(NEIGHBOURS, least(4 * BLOCK_REALS / along->extent,
                                                    divide_up(a->kept.count, ENOUGH_TASKS / 4)))
                     : 1;
}

INLINE void reduce_rows(int form, const reduce_args *a, int64_t begin, int64_t end) {
  const nest_loop *along = a->reduced.loop;
  const int length = (int)along->extent, group = group_size(a);
  const int64_t rows = a->reduced.count / length;
  const int64_t ahead = rows > 1 ? along[1].stride[ARRAY_A] * ROWS_AT_ONCE : AHEAD;
  if (a->reduced.depth == 1 && a->kept.depth == 1 &&
      !a->states) { /* each row of a matrix: there is nothing to merge */
    const nest_loop kept = a->kept.loop[0];
    for (int64_t output = begin * group; output < least(end * group, kept.extent); ++output) {
      write_reduction(a, output, output * kept.stride[ARRAY_OUT],
                      tally_row(form, true, a->a + output * kept.stride[ARRAY_A], length,
                                form == FORM_LINEAR ? 0 : origin_of(a, output), ahead));
    }
    return;
  }
  _Alignas(64) real shown[TILE / 2];
  nest_place starts[NEIGHBOURS];
  tally totals[NEIGHBOURS];
  double origins[NEIGHBOURS];
  for (int64_t first = begin * group; first < end * group; first += group) {
    const int outputs = (int)least(group, a->kept.count - first);
    for (int i = 0; i < outputs; ++i) {
      starts[i] = nest_locate(&a->kept, 0, first + i);
      origins[i] = form == FORM_LINEAR ? 0 : origin_of(a, first + i);
      totals[i] = (tally){empty_value(form), 0};
    }
    for (int64_t number = 0; number < rows; number += ROWS_AT_ONCE) { /* that many runs through memory */
      const int runs = (int)least(ROWS_AT_ONCE, rows - number);
      nest_place places[ROWS_AT_ONCE];
      for (int run = 0; run < runs; ++run) {
        places[run] = nest_locate(&a->reduced, 1, number + run);
      }
      for (int i = 0; i < outputs; ++i) {
        for (const nest_place *at = places; at < places + runs; ++at) {
          const real *x = a->a + starts[i].offset[ARRAY_A] + at->offset[ARRAY_A];
          if (a->states) {
            prefetch(x + ahead, length);
            x = hide_invalid(shown, x, a->states + starts[i].offset[ARRAY_B] + at->offset[ARRAY_B],
                             (block_shape){length, 1, along->stride[ARRAY_B], 0});
          }
          totals[i] =
              merge_row(form, totals[i], tally_row(form, !a->states, x, length, origins[i], ahead), at->weight);
        }
      }
    }
    for (int i = 0; i < outputs; ++i) {
      write_reduction(a, first + i, starts[i].offset[ARRAY_OUT], totals[i]);
    }
  }
}

#define FORM_WORKS(name, form) \
  WORK(name##_tiles) { reduce_tasks(form, args, begin, end); } \
  WORK(name##_rows) { reduce_rows(form, args, begin, end); }
FORM_WORKS(linear, FORM_LINEAR)
FORM_WORKS(extreme, FORM_EXTREME)
FORM_WORKS(square, FORM_SQUARE)

WORK(merge_parts) {
  const reduce_plan *plan = args;
  const reduce_args *a = &plan->a;
  for (int64_t output = begin; output < end; ++output) {
    tally total = plan->partial[output];
    for (int64_t part = 1; part < plan->parts; ++part) {
      total = merge_tallies(FORM_OF(a->reduction), total, plan->partial[part * a->kept.count + output]);
    }
    write_reduction(a, output, nest_locate(&a->kept, 0, output).offset[ARRAY_OUT], total);
  }
}

LAUNCHER(reduce) {
  static whorl_cpu_work *const tiles[] = {linear_tiles_work, extreme_tiles_work, square_tiles_work};
  static whorl_cpu_work *const rows[] = {linear_rows_work, extreme_rows_work, square_rows_work};
  const reduce_args *a = args;
  const int64_t outputs = a->kept.count, weight = outputs * a->reduced.count / 8;
  if (has_short_rows(a)) {
    whorl_cpu_run(rows[FORM_OF(a->reduction)], a, divide_up(outputs, group_size(a)), weight, 0, NULL);
    return;
  }
  reduce_plan plan = plan_reduction(a);
  const nest_loop *along = a->reduced.loop;
  if (along->weight && plan.lanes > 1) {
    plan.spread = backend->allocate(backend, along->extent * plan.columns * sizeof(double));
    for (int64_t i = 0; plan.spread && i < along->extent * plan.columns; ++i) {
      plan.spread[i] = along->weight[i / plan.columns];
    }
  }
  plan.partial = plan.parts > 1 ? backend->allocate(backend, plan.parts * outputs * sizeof(tally)) : NULL;
  if (backend->fault == WHORL_FAULT_NONE) {
    whorl_cpu_run(tiles[FORM_OF(a->reduction)], &plan, plan.tiles * plan.parts, weight, 0, NULL);
    whorl_cpu_run(merge_parts_work, &plan, plan.partial ? outputs : 0, outputs, 0, NULL);
  }
  if (plan.partial) {
    backend->release(backend, plan.partial);
  }
  if (plan.spread) {
    backend->release(backend, plan.spread);
  }
}
