/* Broadcasts block by block. A block is a piece of the innermost loop, or several whole turns of it. */
#include "blocks.h"

enum { PIECE = BLOCK_REALS / 16 }; /* between prefetches */

static void scatter_block(real *to, const real *from, block_shape shape) {
  for (int row = 0; row < shape.rows; ++row) {
    for (int column = 0; column < shape.columns; ++column) {
      to[row * shape.row_stride + column * shape.column_stride] = *from++;
    }
  }
}

typedef struct {
  int64_t columns, rows; /* of a whole block */
  int64_t across, down;  /* blocks along the two innermost loops */
} block_grid;

static block_grid blocks_of(const loop_nest *nest) {
  const int64_t columns = least(nest->loop[0].extent, BLOCK_REALS), rows = BLOCK_REALS / columns;
  return (block_grid){columns, rows, divide_up(nest->loop[0].extent, columns),
                      divide_up(nest->loop[1].extent, rows)};
}

WORK(broadcast) {
  const broadcast_args *a = args;
  const nest_loop *inner = &a->nest.loop[0], *outer = &a->nest.loop[1];
  const block_grid grid = blocks_of(&a->nest);
  block_buffer buffers[NEST_ARRAYS];
  buffers[ARRAY_A].source = buffers[ARRAY_B].source = NULL;
  for (int64_t block = begin; block < end; ++block) {
    const int64_t column = block % grid.across * grid.columns,
                  row = block / grid.across % grid.down * grid.rows;
    const int columns = (int)least(grid.columns, inner->extent - column);
    const int rows = (int)least(grid.rows, outer->extent - row);
    nest_place at = nest_locate(&a->nest, 2, block / grid.across / grid.down);
    block_shape shape[NEST_ARRAYS];
    for (int array = 0; array < NEST_ARRAYS; ++array) {
      at.offset[array] += column * inner->stride[array] + row * outer->stride[array];
      shape[array] = (block_shape){columns, rows, inner->stride[array], outer->stride[array]};
    }
    const real *y = gather_block(&buffers[ARRAY_B], a->b + at.offset[ARRAY_B], shape[ARRAY_B]);
    const real *x = a->a ? gather_block(&buffers[ARRAY_A], a->a + at.offset[ARRAY_A], shape[ARRAY_A]) : y;
    const bool direct = block_is_contiguous(shape[ARRAY_OUT]);
    real *out = direct ? a->out + at.offset[ARRAY_OUT] : buffers[ARRAY_OUT].values;
    if (IS_COSTLY(a->operation)) {
      combine_costly(a->operation, rows * columns, x, y, out);
    } else {
      for (int done = 0; done < rows * columns; done += PIECE) {
        const int count = int_min(PIECE, rows * columns - done);
        prefetch(x + done + AHEAD, count);
        prefetch(out + done + AHEAD, count);
        combine_cheap(a->operation, count, x + done, y + done, out + done);
      }
    }
    if (!direct) {
      scatter_block(a->out + at.offset[ARRAY_OUT], out, shape[ARRAY_OUT]);
    }
  }
}

LAUNCHER(broadcast) {
  const loop_nest *nest = &((const broadcast_args *)args)->nest;
  const block_grid grid = blocks_of(nest);
  const int64_t planes = nest->count / nest->loop[0].extent / nest->loop[1].extent;
  whorl_cpu_run(broadcast_work, args, grid.across * grid.down * planes, nest->count / 8, 0, NULL);
}
