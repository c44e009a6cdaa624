/* Reads a caller's masks. */
#include "grid/grid.h"

#include "sets/masks.h"

static void read_mask(const whorl_grid *grid, whorl_engine engine, const whorl_mask *mask, uint8_t *states) {
  const whorl_layout *layout = mask->centering == WHORL_AT_CELLS ? &grid->cells : &grid->points;
  const int direction = (int)grid->centering - (int)mask->centering;
  const whorl_staged staged = whorl_grid_stage(grid, engine, &mask->array, mask->centering);
  uint8_t *before = direction < 0 ? whorl_allocate(engine, (size_t)grid->lattice.count) : NULL;
  if (before) {
    whorl_copy(engine, before, states, (size_t)grid->lattice.count);
    whorl_share(engine, &grid->lattice, whorl_flags(before));
  }
  if (direction == 0 && whorl_grid_is_plain(grid, layout) && whorl_type_size(mask->array.type) == 1 &&
      mask->hidden_bits <= UINT8_MAX) {
    run_apply_byte_mask(
        engine, &(apply_byte_mask_args){layout->count, staged.view.data, (uint8_t)mask->hidden_bits, states});
  } else {
    run_apply_mask(engine, &(apply_mask_args){grid->lattice, *layout, staged.view, mask->hidden_bits, direction,
                                              before, states});
  }
  whorl_release(engine, before);
  whorl_unstage(engine, staged);
}

void whorl_grid_read_masks(const whorl_grid *grid, whorl_engine engine, const whorl_mask masks[WHORL_MAX_MASKS],
                           uint8_t *states) {
  whorl_zero(engine, states, (size_t)grid->lattice.count);
  for (whorl_centering centering = WHORL_AT_POINTS; centering <= WHORL_AT_CELLS; ++centering) {
    for (const whorl_mask *mask = masks; mask < masks + WHORL_MAX_MASKS; ++mask) {
      if (mask->array.data && mask->centering == centering &&
          whorl_check_array(grid->context, &mask->array, 1, "mask")) {
        read_mask(grid, engine, mask, states);
      }
    }
  }
}
