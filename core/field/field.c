#include "field/field.h"

bool whorl_check_field(whorl_context *context, const whorl_field *field) {
  const int components = field->values.components;
  if (whorl_check_array(context, &field->values, 0, "field") && components > (field->imaginary.data ? 1 : 2)) {
    whorl_fail(
        context, WHORL_INVALID_INPUT,
        "The field has %d components%s. Choose an array with 2 (real and imaginary), or one scalar array "
        "for each part.",
        components, field->imaginary.data ? " and a separate imaginary part" : "");
  }
  if (field->imaginary.data) {
    whorl_check_array(context, &field->imaginary, 1, "imaginary");
  }
  return whorl_ok(context);
}

bool whorl_check_strength(const whorl_grid *grid, whorl_engine engine, double strength) {
  if (!(strength > 0) || !is_finite(strength)) {
    whorl_fail(
        grid->context, WHORL_INVALID_INPUT,
        "The strength is %g. Make it positive and finite; with 2 pi the vectors are the potential A itself.",
        strength);
  } else if (grid->mean_spacing[0] / strength > (engine.is_double ? 1e150 : 1e30)) {
    whorl_fail(grid->context, WHORL_INVALID_INPUT,
               "The strength %g is out of this precision's range. Raise it.", strength);
  }
  return whorl_ok(grid->context);
}

bool whorl_check_buffer(whorl_context *context, whorl_field_buffer buffer) {
  if (!buffer.data) {
    whorl_fail(context, WHORL_INVALID_INPUT, "The result's buffer has no memory. Supply it.");
  }
  return whorl_ok(context);
}

int64_t whorl_field_import(const whorl_grid *grid, whorl_engine engine, const whorl_field *field,
                           const void *mass, double scale, void *nodes) {
  if (!whorl_check_field(grid->context, field)) {
    return 0;
  }
  const whorl_staged values = whorl_grid_stage(grid, engine, &field->values, grid->centering);
  const whorl_staged imaginary = whorl_grid_stage(grid, engine, &field->imaginary, grid->centering);
  const typed_array im = field->values.components == 2 ? values.view : imaginary.view;
  double not_finite[1];
  const bool pairs = whorl_field_is_pairs(engine, field) && whorl_grid_is_plain(grid, &grid->tuples);
  (pairs ? run_import_pairs : run_import_field)(
      engine, &(import_field_args){grid->lattice, grid->tuples, values.view, im, mass, scale, nodes},
      not_finite);
  whorl_unstage(engine, values);
  whorl_unstage(engine, imaginary);
  return (int64_t)not_finite[0];
}

void whorl_field_export(const whorl_grid *grid, whorl_engine engine, const void *nodes, double scale,
                        whorl_field_buffer buffer) {
  whorl_field_export_refined(
      grid, engine,
      (export_field_args){.nodes = grid->lattice, .ratio = {1, 1, 1}, .field = nodes, .scale = scale}, buffer);
}

void whorl_field_export_refined(const whorl_grid *grid, whorl_engine engine, export_field_args source,
                                whorl_field_buffer buffer) {
  whorl_share_nearest(engine, &source.nodes,
                      whorl_complexes(engine, source.field, 1)); /* for a repeated plane */
  const whorl_result result = whorl_grid_result(grid, 2 * whorl_real_size(engine), buffer);
  source.lattice = result.lattice;
  source.out = result.data;
  run_export_field(engine, &source);
  whorl_grid_deliver(grid, &result);
}
