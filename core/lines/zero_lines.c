/* The zero lines of a caller's complex field. */
#include "field/field.h"
#include "lines/trace.h"
#include "sets/trust.h"

static bool check_spec(const whorl_grid *grid, const whorl_zero_line_spec *spec) {
  whorl_context *context = grid->context;
  if (whorl_check_field(context, &spec->field) && spec->field.values.components == 1 &&
      !spec->field.imaginary.data) {
    whorl_fail(
        context, WHORL_INVALID_INPUT,
        "The field has 1 component, and a real field vanishes on surfaces. Choose an array with 2 (real and "
        "imaginary), or give the imaginary part too.");
  } else if (spec->gauge && (spec->gauge->grid != grid ||
                             spec->gauge->engine.is_double != (spec->precision == WHORL_DOUBLE))) {
    whorl_fail(context, WHORL_INVALID_INPUT,
               "The gauge has another grid or precision than the field. Use the same.");
  } else if (grid->lattice.n[1] == 1) {
    whorl_fail(context, WHORL_INVALID_INPUT,
               "The grid is a single line or point, round which no phase can turn. Supply one with at least 2 "
               "nodes along two axes.");
  }
  return whorl_check_strength(grid, whorl_engine_of(context, spec->precision), spec->strength);
}

whorl_status whorl_zero_lines(const whorl_grid *grid, const whorl_zero_line_spec *spec, whorl_lines *lines) {
  whorl_context *context = grid->context;
  whorl_grid_begin(grid);
  *lines = (whorl_lines){0};
  const whorl_engine engine = whorl_grid_engine(grid, spec->precision);
  const int64_t count = grid->lattice.count;
  if (!check_spec(grid, spec) ||
      !whorl_require_memory(context, (double)count * (6 * (double)whorl_real_size(engine) + 5),
                            "Tracing the zero lines")) {
    return whorl_grid_end(grid);
  }
  const whorl_flow *gauge = spec->gauge;
  void *psi = whorl_allocate_reals(engine, 2 * count);
  whorl_field_import(grid, engine, &spec->field, NULL, 1, psi);
  whorl_level level = {grid->lattice, whorl_allocate_reals(engine, 3 * count),
                       whorl_allocate(engine, (size_t)count)};
  if (gauge) {
    whorl_flow_circulations(gauge, 1 / spec->strength, level.turns);
  } else {
    whorl_zero(engine, level.turns, 3 * (size_t)count * whorl_real_size(engine));
  }
  whorl_grid_read_masks(grid, engine, spec->masks, level.valid);
  whorl_share_nearest(engine, &grid->lattice, whorl_complexes(engine, psi, 1));
  double valid_count[1];
  run_trust_nonzero(engine, &(trust_nonzero_args){grid->lattice, psi, gauge ? gauge->valid : NULL, level.valid},
                    valid_count);
  if (valid_count[0] == 0) {
    whorl_fail(context, WHORL_INVALID_INPUT,
               "The field is zero, masked or not finite everywhere. Check the array and the mask.");
  }
  whorl_trace(&(whorl_tracing){.grid = grid,
                               .engine = engine,
                               .level = &level,
                               .ratio = {1, 1, 1},
                               .psi = psi,
                               .velocity = gauge ? gauge->velocity : NULL,
                               .circulation = spec->strength},
              lines, NULL);
  whorl_level_release(engine, &level);
  whorl_release(engine, psi);
  if (whorl_grid_end(grid) != WHORL_OK) {
    whorl_lines_free(lines);
  }
  return context->status;
}
