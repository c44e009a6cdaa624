/* The operator's life, and its products. */
#include "operator/operator.h"

#include <stdlib.h>

#include "sets/csr.h"
#include "sets/weights.h"

whorl_operator_terms whorl_operator_defaults(void) { return (whorl_operator_terms){.strength = WHORL_TWO_PI}; }

whorl_status whorl_operator_create(const whorl_grid *grid, whorl_precision precision, whorl_storage storage,
                                   whorl_operator **op) {
  whorl_context *context = grid->context;
  whorl_grid_begin(grid);
  *op = NULL;
  if ((unsigned)storage > WHORL_CSR_64) {
    whorl_fail(context, WHORL_INVALID_INPUT, "The storage %d is unknown. Choose the stencil or CSR.",
               (int)storage);
  }
  const whorl_engine engine = whorl_grid_engine(grid, precision);
  const int64_t count = grid->lattice.count;
  whorl_require_memory(context, 4.0 * (double)count * (double)whorl_real_size(engine), "The operator");
  whorl_operator *made = whorl_allocate_host(context, sizeof *made);
  if (!made) {
    return whorl_grid_end(grid);
  }
  *made = (whorl_operator){.grid = grid, .context = context, .engine = engine, .lattice = grid->lattice};
  whorl_operator_measure(made);
  made->stencil.angles = made->angles = whorl_allocate_reals(engine, 3 * count);
  made->stencil.mass = made->mass = whorl_allocate_reals(engine, count);
  if (storage != WHORL_STENCIL) {
    whorl_csr_build(made, storage == WHORL_CSR_64);
  }
  if (whorl_grid_end(grid) == WHORL_OK) {
    *op = made;
  } else {
    whorl_operator_destroy(made);
  }
  return context->status;
}

void whorl_operator_destroy(whorl_operator *op) {
  if (op) {
    whorl_csr_release(op);
    whorl_release(op->engine, op->angles);
    whorl_release(op->engine, op->weights);
    whorl_release(op->engine, op->mass);
    free(op);
  }
}

static void check_terms(const whorl_operator *op, const whorl_flow *flow, const whorl_operator_terms *terms) {
  if (flow->grid != op->grid || flow->engine.is_double != op->engine.is_double) {
    whorl_fail(op->context, WHORL_INVALID_INPUT,
               "The flow has another grid or precision than the operator. Make both from the same.");
  } else if ((unsigned)terms->boundary > WHORL_ZERO) {
    whorl_fail(op->context, WHORL_INVALID_INPUT, "The boundary %d is unknown. Choose natural or zero.",
               (int)terms->boundary);
  } else if (terms->potential.data) {
    whorl_check_array(op->context, &terms->potential, 1, "potential");
  }
  whorl_check_strength(op->grid, op->engine, terms->strength);
}

static bool along_coordinate_axes(const whorl_grid *grid) {
  bool along = true;
  for (int entry = 0; entry < 9; ++entry) {
    along &= entry / 3 == entry % 3 || grid->geometry.axes[entry / 3][entry % 3] == 0;
  }
  return along;
}

whorl_status whorl_operator_refill(whorl_operator *op, const whorl_flow *flow,
                                   const whorl_operator_terms *terms) {
  whorl_grid_begin(op->grid);
  check_terms(op, flow, terms);
  if (whorl_grid_end(op->grid) != WHORL_OK) { /* every rank's operator stays as it was */
    return op->context->status;
  }
  whorl_operator_weigh(op, flow->valid, terms);
  const bool direct =
      op->csr.values && !op->grid->team && !op->stencil.weights && along_coordinate_axes(op->grid);
  if (!direct) {
    whorl_flow_circulations(flow, 1 / terms->strength, op->angles);
  }
  if (op->csr.values) {
    whorl_csr_fill(op, direct ? flow : NULL, terms->strength);
  }
  op->stale = direct ? STALE_ANGLES : STALE_NOTHING;
  op->filled = whorl_grid_end(op->grid) == WHORL_OK;
  return op->context->status;
}

bool whorl_operator_check_filled(const whorl_operator *op) {
  if (!op->filled) {
    whorl_fail(op->context, WHORL_INVALID_INPUT,
               "The operator has no values. Call whorl_operator_refill() first.");
  }
  return whorl_ok(op->context);
}

bool whorl_operator_prepare(whorl_operator *op) {
  if (!whorl_operator_check_filled(op)) {
    return false;
  }
  whorl_csr_recover(op);
  const whorl_stencil *stencil = &op->stencil;
  op->lowest = 0;
  op->highest = 4 * (stencil->coupling[0] + stencil->coupling[1] + stencil->coupling[2]);
  op->stiffness = op->highest / 2;
  op->total_mass = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const int n = op->lattice.n[axis];
    op->total_mass *= n > 1 && !op->lattice.wraps[axis] ? n - 2 + 2 * stencil->end_share : n;
  }
  if (stencil->weights) {
    uint32_t keys[2] = {0, 0};
    uint32_t *found = whorl_allocate_copy(op->engine, keys, sizeof keys);
    double sums[BOUND_TERMS];
    run_bound_spectrum(op->engine, &(bound_spectrum_args){op->lattice, *stencil, found}, sums);
    op->total_mass = sums[BOUND_MASS];
    op->stiffness = sums[BOUND_WEIGHT] / sums[BOUND_MASS];
    whorl_download(op->engine, keys, found, sizeof keys);
    whorl_release(op->engine, found);
    uint64_t largest[2] = {keys[0], keys[1]};
    whorl_take_largest(op->grid->team, largest, 2);
    op->lowest = -order_key_value((uint32_t)largest[0]);
    op->highest = order_key_value((uint32_t)largest[1]);
    if (sums[BOUND_NOT_FINITE] > 0 || fmax(-op->lowest, op->highest) > 1e18) {
      whorl_fail(
          op->context, WHORL_INVALID_INPUT,
          "The potential is out of range: over 1e18 times 1 / spacing^2. Lower it, or mask the walls that it "
          "stands for and choose the zero boundary.");
    }
  }
  return whorl_ok(op->context);
}

void whorl_operator_import(const whorl_operator *op, const whorl_field *field, double scale, void *nodes) {
  const long long not_finite = whorl_field_import(op->grid, op->engine, field, op->mass, scale, nodes);
  if (not_finite > 0) {
    whorl_fail(op->context, WHORL_INVALID_INPUT,
               "The field is not finite in this precision at %lld nodes. Mask them, or repair the field.",
               not_finite);
  }
}

void whorl_stencil_step(whorl_engine engine, const whorl_lattice *lattice, const whorl_stencil *stencil,
                        stencil_terms terms, const void *x, const void *b, void *out) {
  terms.of_b = b ? terms.of_b : 0;
  plain_step_args args = {*lattice, *stencil, terms, x, b ? b : x, out};
  if (!x) {
    (stencil->weights ? run_general_start : run_plain_start)(engine, &args);
    return;
  }
  FOR_SWEEP(engine, &args.lattice, whorl_complexes(engine, x, 1)) {
    (stencil->weights ? run_general_step : run_plain_step)(engine, &args);
  }
}

void whorl_operator_mix(const whorl_operator *op, mix_terms terms, const void *x, const void *y, void *out) {
  run_mix_fields(op->engine, &(mix_fields_args){op->lattice, op->mass, terms, x, y, out});
}

void whorl_operator_multiply_stencil(whorl_operator *op, double shift, const void *x, void *out) {
  whorl_stencil_step(op->engine, &op->lattice, &op->stencil,
                     (stencil_terms){.shift = shift, .of_product = 1, .over_one = 1}, x, NULL, out);
}

void whorl_operator_multiply(whorl_operator *op, double shift, const void *x, void *out) {
  if (!op->csr.values) {
    whorl_operator_multiply_stencil(op, shift, x, out);
    return;
  }
  whorl_share_nearest(op->engine, &op->lattice, whorl_complexes(op->engine, x, 1));
  if (op->csr.rows > 0) {
    run_csr_multiply(op->engine, &(csr_multiply_args){&op->csr, 1 / whorl_weight_unit(op), x, out});
  }
  if (shift != 0) {
    whorl_operator_mix(op, (mix_terms){.of_mass_x = shift, .of_y = 1}, x, out, out);
  }
}

void whorl_operator_forms(const whorl_operator *op, const void *x, double forms[FORM_TERMS]) {
  whorl_share_nearest(op->engine, &op->lattice, whorl_complexes(op->engine, x, 1));
  (op->stencil.weights ? run_general_forms
                       : run_plain_forms)(op->engine, &(plain_forms_args){op->lattice, op->stencil, x}, forms);
}

/* out = (L + shift) x, in the caller's units. */
static void apply_on_nodes(whorl_operator *op, double shift, const void *x, void *out) {
  const double unit = op->eigenvalue_unit;
  if (op->csr.values) {
    whorl_operator_multiply(op, 0, x, out);
    whorl_operator_mix(op, (mix_terms){.of_x = shift, .over_mass_y = unit}, x, out, out);
  } else if (op->stencil.weights) {
    whorl_stencil_step(op->engine, &op->lattice, &op->stencil,
                       (stencil_terms){.of_x = shift, .of_product = unit, .over_mass = 1}, x, NULL, out);
  } else {
    plain_apply_args args = {.lattice = op->lattice, .angles = op->angles, .shift = shift, .x = x, .out = out};
    for (int axis = 0; axis < 3; ++axis) {
      args.inside[axis] = unit * op->stencil.coupling[axis];
      args.more_at_end[axis] = args.inside[axis] * (1 / op->stencil.end_share - 1);
    }
    FOR_SWEEP(op->engine, &args.lattice, whorl_complexes(op->engine, x, 1)) {
      run_plain_apply(op->engine, &args);
    }
  }
}

whorl_status whorl_operator_apply(whorl_operator *op, double shift, const whorl_field *field,
                                  whorl_field_buffer result) {
  whorl_context *context = op->context;
  whorl_grid_begin(op->grid);
  if (!is_finite(shift)) {
    whorl_fail(context, WHORL_INVALID_INPUT, "The shift is %g. Make it finite.", shift);
  } else if (result.data && result.data == field->values.data && whorl_grid_tuples(op->grid) > 0) {
    whorl_fail(context, WHORL_INVALID_INPUT,
               "The result would overwrite the field. Give it memory of its own.");
  }
  if (!whorl_operator_check_filled(op) || !whorl_check_field(context, field) ||
      !whorl_check_buffer(context, result)) {
    return whorl_grid_end(op->grid);
  }
  const whorl_array *values = &field->values;
  const bool as_tuples = !op->grid->team && op->lattice.count == op->grid->tuples.count;
  const bool reads_in_place = as_tuples && op->kept_count == op->lattice.count &&
                              values->location == WHORL_ON_DEVICE && whorl_field_is_pairs(op->engine, field);
  const bool writes_in_place = as_tuples && (result.location == WHORL_ON_DEVICE || !whorl_on_gpu(context));
  void *x = reads_in_place ? NULL : whorl_allocate(op->engine, whorl_field_bytes(op));
  void *out = writes_in_place ? NULL : whorl_allocate(op->engine, whorl_field_bytes(op));
  if (x) {
    whorl_operator_import(op, field, 1, x);
  }
  apply_on_nodes(op, shift, x ? x : values->data, out ? out : result.data);
  if (out) {
    whorl_field_export(op->grid, op->engine, out, 1, result);
  }
  whorl_release(op->engine, x);
  whorl_release(op->engine, out);
  return whorl_grid_end(op->grid);
}
