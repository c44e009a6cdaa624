/* The operator's CSR storage. In a team, a rank's matrix has a row for each node that it stores, and those of
 * its ghosts mean nothing. */
#include "operator/operator.h"

#include "sets/csr.h"

_Static_assert((int)WHORL_SLOTS == (int)ROW_SLOTS && WHORL_ROW_LENGTH == (int)ROW_ENTRIES,
               "the kernels list the slots as the public interface does");

void whorl_csr_build(whorl_operator *op, bool wide) {
  const whorl_lattice stored = whorl_lattice_stored(&op->lattice), *lattice = &stored;
  csr_matrix *csr = &op->csr;
  csr->rows = csr->entries = lattice->count;
  for (int axis = 0; axis < 3; ++axis) {
    csr->entries += 2 * (lattice->count / lattice->n[axis]) * lattice_edges(lattice, axis);
  }
  csr->wide = wide || csr->entries > INT32_MAX;
  const size_t index = csr->wide ? 8 : 4, rows = (size_t)csr->rows, entries = (size_t)csr->entries;
  const size_t bytes = entries * (index + 2 * whorl_real_size(op->engine)) + rows * (index + ROW_SLOTS);
  whorl_require_memory(op->context, (double)bytes, "The CSR matrix");
  csr->offsets = whorl_allocate(op->engine, (rows + 1) * index);
  csr->columns = whorl_allocate(op->engine, entries * index);
  csr->values = whorl_allocate_reals(op->engine, 2 * csr->entries);
  op->slots = whorl_allocate(op->engine, rows * ROW_SLOTS);
  whorl_zero(op->engine, csr->offsets, index);
  const int *order = op->grid->spec_axis;
  run_csr_pattern(op->engine, &(csr_pattern_args){*lattice, *csr, {order[0], order[1], order[2]}, op->slots});
}

void whorl_csr_release(whorl_operator *op) {
  if (op->csr.plan) {
    op->csr.destroy_plan(op->csr.plan);
  }
  whorl_release(op->engine, op->csr.offsets);
  whorl_release(op->engine, op->csr.columns);
  whorl_release(op->engine, op->csr.values);
  whorl_release(op->engine, op->slots);
  whorl_release(op->engine, op->public_mass);
}

void whorl_csr_fill(whorl_operator *op, const whorl_flow *flow, double strength) {
  csr_fill_args args = {
      .lattice = whorl_lattice_stored(&op->lattice), .unit = whorl_weight_unit(op), .values = op->csr.values};
  if (flow) {
    args.stencil = op->stencil;
    args.velocity = flow->velocity;
    for (int axis = 0; axis < 3; ++axis) {
      args.turns_per_speed[axis] = op->grid->step[axis][0] * op->grid->geometry.axes[axis][axis] / strength;
    }
    run_csr_fill_direct(op->engine, &args);
    return;
  }
  void *planes = NULL;
  args.stencil = whorl_operator_general(op, &planes);
  run_csr_fill(op->engine, &args);
  whorl_release(op->engine, planes);
}

void whorl_csr_recover(whorl_operator *op) {
  if (op->stale == STALE_NOTHING) {
    return;
  }
  csr_recover_args args = {op->lattice, op->csr.values, 1 / whorl_weight_unit(op), op->mass, op->angles, NULL,
                           NULL};
  if (op->stale == STALE_ALL) {
    whorl_operator_use_planes(op);
    args.weights = op->weights;
    args.site_term = whorl_reals_at(op->engine, op->weights, 3 * op->lattice.count);
  }
  double sums[RECOVER_TERMS];
  run_csr_recover(op->engine, &args, sums);
  if (sums[RECOVER_FAULTY] > 0) {
    whorl_fail(op->context, WHORL_INVALID_INPUT,
               "%.0f rows of the CSR values are not finite, not Hermitian, or not 0 at a node of mass 0. Write "
               "K_ji as the conjugate of K_ij.",
               sums[RECOVER_FAULTY]);
  }
  op->stale = whorl_ok(op->context) ? STALE_NOTHING : op->stale;
}

bool whorl_operator_check_alone(const whorl_operator *op) {
  if (op->grid->team) {
    whorl_fail(op->context, WHORL_INVALID_INPUT,
               "No rank of a team holds the whole matrix. Make the grid without a team.");
  }
  return whorl_ok(op->context);
}

whorl_status whorl_operator_csr(whorl_operator *op, whorl_csr *csr) {
  whorl_begin(op->context);
  *csr = (whorl_csr){0};
  if (!op->csr.values) {
    whorl_fail(op->context, WHORL_INVALID_INPUT, "The operator is a stencil. Create it with CSR storage.");
  }
  if (whorl_operator_check_alone(op) && whorl_operator_check_filled(op) && !op->public_mass) {
    op->public_mass = whorl_allocate_reals(op->engine, op->lattice.count);
  }
  run_scale_reals(op->engine, &(scale_reals_args){op->lattice.count, op->mass, op->mass_unit, op->public_mass});
  if (whorl_ok(op->context)) {
    *csr = (whorl_csr){.rows = op->csr.rows,
                       .entries = op->csr.entries,
                       .index_type = op->csr.wide ? WHORL_INT64 : WHORL_INT32,
                       .value_type = op->engine.is_double ? WHORL_FLOAT64 : WHORL_FLOAT32,
                       .offsets = op->csr.offsets,
                       .columns = op->csr.columns,
                       .values = op->csr.values,
                       .mass = op->public_mass,
                       .slots = op->slots,
                       .stream = op->engine.backend->stream};
    for (int axis = 0; axis < 3; ++axis) {
      csr->nodes[op->grid->spec_axis[axis]] = op->lattice.n[axis];
    }
  }
  return whorl_end(op->context);
}

void whorl_operator_values_changed(whorl_operator *op) {
  if (op->csr.values && !op->grid->team) {
    op->stale = STALE_ALL;
    op->bare = false;
  }
}
