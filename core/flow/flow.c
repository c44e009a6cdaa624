/* Reads a caller's vector field. */
#include "flow/flow.h"

#include <float.h>
#include <stdlib.h>

#include "sets/flow.h"

static int check_parts(const whorl_grid *grid, const whorl_flow_spec *spec) {
  int components = 0;
  for (int part = 0; part == 0 || (part < 3 && spec->parts[part].data); ++part) {
    whorl_check_array(grid->context, &spec->parts[part], 0, "vector");
    components += spec->parts[part].components;
  }
  if (components != 3 && (components != 2 || grid->lattice.n[2] > 1)) {
    whorl_fail(grid->context, WHORL_INVALID_INPUT,
               "The vector field has %d component%s. Choose an array with 3 (or 2 on a one-layer grid), or one "
               "scalar array for each.",
               components, components == 1 ? "" : "s");
  }
  return components;
}

/* The coordinate axis that a field of two components leaves out. */
static int normal_axis(const whorl_grid *grid) {
  const double *normal = grid->geometry.axes[2];
  return normal[2] >= fmax(normal[0], normal[1]) ? 2 : normal[1] >= normal[0];
}

static void read_velocity(whorl_flow *flow, const whorl_flow_spec *spec, int components) {
  const whorl_grid *grid = flow->grid;
  import_velocity_args args = {
      .lattice = grid->lattice, .layout = grid->tuples, .velocity = flow->velocity, .state = flow->valid};
  whorl_staged staged[3] = {0};
  const int skipped = components == 2 ? normal_axis(grid) : 3;
  flow->rounding = flow->engine.is_double ? DBL_EPSILON : FLT_EPSILON;
  for (int part = 0, read = 0; read < components; ++part) {
    staged[part] = whorl_grid_stage(grid, flow->engine, &spec->parts[part], grid->centering);
    flow->rounding = spec->parts[part].type == WHORL_FLOAT32 ? FLT_EPSILON : flow->rounding;
    for (int component = 0; component < spec->parts[part].components; ++component, ++read) {
      args.source[read + (read >= skipped)] = staged[part].view;
      args.component[read + (read >= skipped)] = component;
    }
  }
  double sums[IMPORT_TERMS];
  run_import_velocity(flow->engine, &args, sums);
  for (int part = 0; part < 3; ++part) {
    whorl_unstage(flow->engine, staged[part]);
  }
  whorl_share(flow->engine, &grid->lattice, whorl_reals(flow->engine, flow->velocity, 3));
  flow->valid_count = grid->lattice.total - (int64_t)sums[IMPORT_INVALID];
  const double speed = sums[IMPORT_SPEED] / (double)flow->valid_count;
  const double limit = flow->engine.is_double ? 1e120 : 1e28;
  if (flow->valid_count == 0) {
    whorl_fail(grid->context, WHORL_INVALID_INPUT,
               "Every vector is invalid: masked, blanked or not finite. Check the vector array and the mask.");
  } else if (speed > limit || (speed > 0 && speed < 1 / limit)) {
    whorl_fail(grid->context, WHORL_INVALID_INPUT,
               "The vectors, of mean size %g, are out of this precision's range. If such values mark missing "
               "data, mask them or make them NaN; else rescale them or use double precision.",
               speed);
  }
}

whorl_status whorl_flow_create(const whorl_grid *grid, const whorl_flow_spec *spec, whorl_flow **flow) {
  whorl_context *context = grid->context;
  whorl_grid_begin(grid);
  *flow = NULL;
  const whorl_engine engine = whorl_grid_engine(grid, spec->precision);
  const int components = check_parts(grid, spec);
  double bytes = (double)grid->lattice.count * (3 * (double)whorl_real_size(engine) + 1);
  for (int part = 0; part < 3; ++part) {
    bytes += whorl_stage_bytes(engine, &spec->parts[part], grid->tuples.count);
  }
  whorl_require_memory(context, bytes, "The vector field");
  whorl_flow *made = whorl_allocate_host(context, sizeof *made);
  if (!made) {
    return whorl_grid_end(grid);
  }
  *made = (whorl_flow){.grid = grid, .engine = engine};
  made->velocity = whorl_allocate_reals(engine, 3 * grid->lattice.count);
  made->valid = whorl_allocate(engine, (size_t)grid->lattice.count);
  whorl_grid_read_masks(grid, engine, spec->masks, made->valid);
  read_velocity(made, spec, components);
  if (made->valid_count < grid->lattice.total && whorl_ok(context)) {
    whorl_flow_resolve_gaps(made, spec->keep_gaps);
  }
  if (made->valid_count == grid->lattice.total) {
    whorl_release(engine, made->valid);
    made->valid = NULL;
  }
  if (whorl_grid_end(grid) == WHORL_OK) {
    *flow = made;
  } else {
    whorl_flow_destroy(made);
  }
  return context->status;
}

void whorl_flow_destroy(whorl_flow *flow) {
  if (flow) {
    whorl_release(flow->engine, flow->velocity);
    whorl_release(flow->engine, flow->valid);
    free(flow);
  }
}

void whorl_flow_circulations(const whorl_flow *flow, double scale, void *edges) {
  const whorl_grid *grid = flow->grid;
  const straight_circulation_args args = {grid->lattice, grid->geometry, flow->velocity, scale, edges};
  (grid->geometry.nodes ? run_curved_circulation : run_straight_circulation)(flow->engine, &args);
  whorl_share(flow->engine, &grid->lattice, whorl_reals(flow->engine, edges, 3));
}
