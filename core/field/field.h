/* Moves complex fields between the caller's arrays and a grid's lattice. */
#ifndef WHORL_FIELD_FIELD_H
#define WHORL_FIELD_FIELD_H

#include <whorl/field.h>

#include "grid/grid.h"
#include "sets/field.h"

/* Fails unless the arrays make one complex number a tuple. */
bool whorl_check_field(whorl_context *context, const whorl_field *field);

/* Fails unless a strength turns vectors into finite angles. */
bool whorl_check_strength(const whorl_grid *grid, whorl_engine engine, double strength);
bool whorl_check_buffer(whorl_context *context, whorl_field_buffer buffer);

/* Writes scale x field to `nodes`, and 0 where the optional `mass` is. Returns how many of the values are not
 * finite. */
int64_t whorl_field_import(const whorl_grid *grid, whorl_engine engine, const whorl_field *field,
                           const void *mass, double scale, void *nodes);

/* Writes scale x nodes to the caller's buffer. */
void whorl_field_export(const whorl_grid *grid, whorl_engine engine, const void *nodes, double scale,
                        whorl_field_buffer buffer);
/* The same from a refined lattice. It fills in source.lattice and source.out. */
void whorl_field_export_refined(const whorl_grid *grid, whorl_engine engine, export_field_args source,
                                whorl_field_buffer buffer);

/* Whether the field's tuples are complex numbers of the engine's precision. */
static inline bool whorl_field_is_pairs(whorl_engine engine, const whorl_field *field) {
  return field->values.components == 2 &&
         field->values.type == (engine.is_double ? WHORL_FLOAT64 : WHORL_FLOAT32);
}

#endif
