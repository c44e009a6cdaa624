/* The part of the operator that does not depend on the vectors: units, masses and weights. */
#include "operator/operator.h"

#include "sets/weights.h"

static void refuse_skewed(const whorl_operator *op) {
  whorl_fail(
      op->context, WHORL_INVALID_INPUT,
      "The grid is skewed, and the operator's weights are exact only where grid lines meet at right angles. "
      "Resample it to an image.");
}

static void check_curvilinear(const whorl_operator *op) {
  count_skewed_args args = {.lattice = op->lattice, .geometry = op->grid->geometry};
  for (int axis = 0; axis < 3; ++axis) {
    args.axis_length[axis] = op->grid->mean_spacing[axis];
  }
  double faults[2];
  run_count_skewed(op->engine, &args, faults);
  if (faults[0] > 0) {
    refuse_skewed(op);
  } else if (faults[1] > 0) {
    whorl_fail(
        op->context, WHORL_INVALID_INPUT,
        "%.0f edges of the grid have no length, as on a polar axis. Cut them off, or resample the grid to an "
        "image.",
        faults[1]);
  }
}

static void check_straight(whorl_operator *op) {
  const whorl_grid *grid = op->grid;
  const double(*axes)[3] = grid->geometry.axes;
  op->uniform = true;
  for (int axis = 0; axis < 3; ++axis) {
    op->axis_length[axis] = grid->points.n[axis] > 1 ? sqrt(dot3(axes[axis], axes[axis])) : 1;
    for (int other = 0; other < axis && op->lattice.n[axis] > 1; ++other) {
      if (fabs(dot3(axes[axis], axes[other])) > 1e-3 * op->axis_length[axis] * op->axis_length[other]) {
        refuse_skewed(op);
      }
    }
    const double step = fabs(grid->step[axis][0]);
    for (int i = 0; i < op->lattice.n[axis] && step > 0; ++i) {
      op->uniform &=
          i >= lattice_edges(&op->lattice, axis) || fabs(fabs(grid->step[axis][i]) - step) <= 1e-11 * step;
      op->uniform &= grid->centering == WHORL_AT_POINTS || fabs(grid->width[axis][i] - step) <= 1e-11 * step;
    }
  }
}

void whorl_operator_measure(whorl_operator *op) {
  const whorl_grid *grid = op->grid;
  if (grid->geometry.nodes) {
    check_curvilinear(op);
  } else {
    check_straight(op);
  }
  op->mass_unit = 1;
  op->eigenvalue_unit = op->lattice.total > 1 ? 0 : 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (op->lattice.n[axis] > 1) {
      op->mass_unit *= grid->mean_spacing[axis];
      op->stencil.coupling[axis] = 1 / (grid->mean_spacing[axis] * grid->mean_spacing[axis]);
      op->eigenvalue_unit = fmax(op->eigenvalue_unit, op->stencil.coupling[axis]);
    } else if (!grid->geometry.nodes) {
      op->mass_unit *= grid->width[axis][0] * op->axis_length[axis];
    }
  }
  for (int axis = 0; axis < 3; ++axis) {
    op->stencil.coupling[axis] /= op->eigenvalue_unit;
  }
  op->stencil.end_share = grid->centering == WHORL_AT_CELLS ? 1 : 0.5;
  const double limit = op->engine.is_double ? 1e150 : 1e32;
  if (op->eigenvalue_unit > limit || op->eigenvalue_unit < 1 / limit) {
    whorl_fail(
        op->context, WHORL_INVALID_INPUT,
        "The grid's spacing of %g is out of this precision's range. Rescale the grid, or use double precision.",
        1 / sqrt(op->eigenvalue_unit));
  }
}

void whorl_operator_use_planes(whorl_operator *op) {
  if (!op->weights) {
    op->weights = whorl_allocate_reals(op->engine, 4 * op->lattice.count);
  }
  op->stencil.weights = op->weights;
  op->stencil.site_term = whorl_reals_at(op->engine, op->weights, 3 * op->lattice.count);
}

whorl_stencil whorl_operator_general(const whorl_operator *op, void **made) {
  whorl_stencil stencil = op->stencil;
  *made = NULL;
  if (!stencil.weights) {
    stencil.weights = *made = whorl_allocate_reals(op->engine, 4 * op->lattice.count);
    void *site_term = whorl_reals_at(op->engine, *made, 3 * op->lattice.count);
    stencil.site_term = site_term;
    run_spell_out_plain(op->engine,
                        &(spell_out_plain_args){op->lattice, op->stencil, *made, site_term, op->mass});
    whorl_share(op->engine, &op->lattice, whorl_reals(op->engine, *made, 4));
  }
  return stencil;
}

static void place_planes(whorl_operator *op, const uint8_t *valid, const whorl_operator_terms *terms) {
  const whorl_grid *grid = op->grid;
  whorl_operator_use_planes(op);
  const whorl_staged potential = whorl_grid_stage(grid, op->engine, &terms->potential, grid->centering);
  place_masses_args args = {.lattice = op->lattice,
                            .geometry = grid->geometry,
                            .at_cells = grid->centering == WHORL_AT_CELLS,
                            .zero_boundary = terms->boundary == WHORL_ZERO,
                            .per_mass = 1 / op->mass_unit,
                            .per_weight = 1 / whorl_weight_unit(op),
                            .valid = valid,
                            .layout = grid->tuples,
                            .potential = potential.view,
                            .weights = op->weights,
                            .site_term = whorl_reals_at(op->engine, op->weights, 3 * op->lattice.count),
                            .mass = op->mass};
  void *widths[3] = {NULL};
  for (int axis = 0; axis < 3 && !grid->geometry.nodes; ++axis) {
    widths[axis] =
        whorl_allocate_copy(op->engine, grid->width[axis], (size_t)op->lattice.n[axis] * sizeof(double));
    args.width[axis] = widths[axis];
    args.axis_length[axis] = op->axis_length[axis];
  }
  double kept[1];
  run_place_masses(op->engine, &args, kept);
  whorl_share(op->engine, &op->lattice, whorl_reals(op->engine, op->mass, 1));
  run_place_weights(op->engine, &args);
  whorl_share(op->engine, &op->lattice, whorl_reals(op->engine, op->weights, 4));
  op->kept_count = (int64_t)kept[0];
  for (int axis = 0; axis < 3; ++axis) {
    whorl_release(op->engine, widths[axis]);
  }
  whorl_unstage(op->engine, potential);
  if (op->kept_count == 0) {
    whorl_fail(
        op->context, WHORL_INVALID_INPUT,
        "No node is left: each is invalid or on the zero boundary. Check the mask and the potential, or choose "
        "the natural boundary.");
  }
}

void whorl_operator_weigh(whorl_operator *op, const uint8_t *valid, const whorl_operator_terms *terms) {
  const bool bare = !valid && !terms->potential.data;
  if (bare && op->bare && op->filled && op->boundary == terms->boundary) {
    return;
  }
  op->bare = bare;
  op->boundary = terms->boundary;
  if (bare && op->uniform && terms->boundary == WHORL_NATURAL) {
    op->stencil.weights = op->stencil.site_term = NULL;
    op->kept_count = op->lattice.total;
    run_spell_out_plain(op->engine, &(spell_out_plain_args){op->lattice, op->stencil, NULL, NULL, op->mass});
    whorl_share(op->engine, &op->lattice, whorl_reals(op->engine, op->mass, 1));
  } else {
    place_planes(op, valid, terms);
  }
}
