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

/* Turns the level's node states into flags, or drops them if all nodes are valid. */
static void trust(const whorl_grid *grid, whorl_engine engine, const void *psi, const whorl_flow *gauge,
                  whorl_level *level) {
  const trust_finite_args args = {grid->lattice, psi, gauge ? gauge->valid : NULL, level->valid};
  double counts[TRUST_TERMS];
  run_trust_finite(engine, &args, counts);
  if (counts[TRUST_ZEROS] > 0) {
    whorl_share_nearest(engine, &grid->lattice, whorl_complexes(engine, psi, 1));
    run_trust_nonzero(engine, &args, &counts[TRUST_NODES]);
  }
  if (counts[TRUST_NODES] == 0) {
    whorl_fail(grid->context, WHORL_INVALID_INPUT,
               "The field is zero, masked or not finite everywhere. Check the array and the mask.");
  } else if (counts[TRUST_NODES] == (double)grid->lattice.total) {
    whorl_release(engine, level->valid);
    level->valid = NULL;
  }
}

whorl_status whorl_zero_lines(const whorl_grid *grid, const whorl_zero_line_spec *spec, whorl_lines *lines) {
  whorl_context *context = grid->context;
  whorl_grid_begin(grid);
  *lines = (whorl_lines){0};
  const whorl_engine engine = whorl_grid_engine(grid, spec->precision);
  const int64_t count = grid->lattice.count;
  if (!check_spec(grid, spec) ||
      !whorl_require_memory(context,
                            (double)count * ((spec->gauge ? 6 : 3) * (double)whorl_real_size(engine) + 5),
                            "Tracing the zero lines")) {
    return whorl_grid_end(grid);
  }
  const whorl_flow *gauge = spec->gauge;
  void *psi = whorl_allocate_reals(engine, 2 * count);
  whorl_field_import(grid, engine, &spec->field, NULL, 1, psi);
  whorl_level level = {grid->lattice, gauge ? whorl_allocate_reals(engine, 3 * count) : NULL,
                       whorl_allocate(engine, (size_t)count)};
  if (gauge) {
    whorl_flow_circulations(gauge, 1 / spec->strength, level.turns);
  }
  whorl_grid_read_masks(grid, engine, spec->masks, level.valid);
  trust(grid, engine, psi, gauge, &level);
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
