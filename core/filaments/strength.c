#include "filaments/strength.h"

/* A strength is comfortable from these multiples of the mean and the peak flux through a face. The
 * automatic one keeps further from the mean, which lets the solver do most of its work a level coarser. */
static const double MEAN_MARGIN = 25, AUTOMATIC_MEAN_MARGIN = 40, PEAK_MARGIN = 6;
/* Below this share of the comfortable strength, filaments no longer fit between the nodes. */
static const double RESOLVED_SHARE = 0.35;
/* Automatic refinement always goes up to the first size, which costs next to nothing; to the second for
 * comfort; and to the third to resolve a strength at all. */
static const double FREE_NODES = 1 << 16U, COMFORT_NODES = 2.5e6, RESCUE_NODES = 1 << 24U;
/* The automatic strength keeps to so many filaments through an average plane. Points on one layer hide
 * nothing behind them, so there may be more. */
static const double FILAMENTS_A_PLANE = 200, POINTS_A_LAYER = 1000;
enum { MOST_AUTOMATIC_RATIO = 16 };

static double on_refined_face(const double flux[3], const int ratio[3], int axis) {
  return flux[axis] / ((double)ratio[next_axis(axis)] * ratio[previous_axis(axis)]);
}

double whorl_mean_flux(const whorl_flux *flux, const int ratio[3]) {
  double sum = 0, faces = 0;
  for (int axis = 0; axis < 3; ++axis) {
    sum += flux->faces[axis] * on_refined_face(flux->mean, ratio, axis);
    faces += flux->faces[axis];
  }
  return sum / faces;
}

static double comfortable_strength(const whorl_flux *flux, const int ratio[3]) {
  double strength = MEAN_MARGIN * whorl_mean_flux(flux, ratio);
  for (int axis = 0; axis < 3; ++axis) {
    strength = fmax(strength, PEAK_MARGIN * on_refined_face(flux->peak, ratio, axis));
  }
  return strength;
}

static double refined_nodes(const whorl_lattice *lattice, const int ratio[3], int axes) {
  double nodes = 1;
  for (int axis = 0; axis < axes; ++axis) {
    nodes *= (double)lattice_edges(lattice, axis) * ratio[axis] + !lattice->wraps[axis];
  }
  return nodes;
}

/* Cuts the longest edges further, which makes cells more nearly cubes, until `strength` is `share` of
 * comfortable or the next step would pass `most_nodes`. */
static void refine_for(const whorl_grid *grid, const whorl_flux *flux, double strength, double share,
                       double most_nodes, int ratio[3]) {
  while (strength < share * comfortable_strength(flux, ratio)) {
    double edge[3];
    for (int axis = 0; axis < 3; ++axis) {
      edge[axis] = ratio[axis] < MOST_AUTOMATIC_RATIO ? grid->mean_spacing[axis] / ratio[axis] : 0;
    }
    const double longest = fmax(edge[0], fmax(edge[1], edge[2]));
    int next[3];
    for (int axis = 0; axis < 3; ++axis) {
      next[axis] = ratio[axis] + (edge[axis] > 0.77 * longest);
    }
    if (longest == 0 || refined_nodes(&grid->lattice, next, 3) > most_nodes) {
      return;
    }
    for (int axis = 0; axis < 3; ++axis) {
      ratio[axis] = next[axis];
    }
  }
}

static double automatic_strength(const whorl_flow *flow, const whorl_flux *flux, const int given[3],
                                 bool refines) {
  int ratio[3] = {given[0], given[1], given[2]};
  if (refines) {
    refine_for(flow->grid, flux, 0, 1, COMFORT_NODES, ratio);
  }
  const double resolved =
      fmax(comfortable_strength(flux, ratio), AUTOMATIC_MEAN_MARGIN * whorl_mean_flux(flux, ratio));
  const double most = flow->grid->lattice.n[2] > 1 ? FILAMENTS_A_PLANE : POINTS_A_LAYER;
  const double strength = fmax(fmax(resolved, flux->through_plane / most), whorl_noise_floor(flow, flux));
  return strength > 0 ? strength : 1; /* any strength fits a fluid at rest */
}

whorl_discretisation whorl_discretise(const whorl_flow *flow, const whorl_flux *flux, double strength,
                                      double scale, int refinement) {
  const whorl_grid *grid = flow->grid;
  whorl_discretisation problem = {flow, strength, {1, 1, 1}};
  for (int axis = 0; axis < 3; ++axis) {
    problem.ratio[axis] = refinement > 0 && grid->lattice.n[axis] > 1 ? refinement : 1;
  }
  problem.strength =
      scale * (strength > 0 ? strength : automatic_strength(flow, flux, problem.ratio, refinement == 0));
  if (refinement == 0) {
    refine_for(grid, flux, 0, 1, FREE_NODES, problem.ratio);
    refine_for(grid, flux, problem.strength, 1, COMFORT_NODES, problem.ratio);
    refine_for(grid, flux, problem.strength, RESOLVED_SHARE, RESCUE_NODES, problem.ratio);
  }
  const double least = RESOLVED_SHARE * comfortable_strength(flux, problem.ratio);
  if (refined_nodes(&grid->lattice, problem.ratio, 2) > 0x1p30 ||
      (double)grid->lattice.n[2] * problem.ratio[2] > 0x1p30) {
    whorl_fail(grid->context, WHORL_INVALID_INPUT,
               "Refinement %d makes the grid too large: a plane may hold 2^30 points. Lower it.", refinement);
  } else if (problem.strength < least) {
    whorl_fail(grid->context, WHORL_INVALID_INPUT,
               "The strength %g is too small for the grid to resolve. Raise it to at least %.3g, or raise the "
               "refinement.",
               problem.strength, 1.01 * least);
  } else if (problem.strength < 30 * flux->rounding) {
    whorl_fail(
        grid->context, WHORL_INVALID_INPUT,
        "The strength %g is too small: it is lost in the rounding of the vectors. Raise it to at least %.3g, "
        "or use double precision throughout.",
        problem.strength, 31 * flux->rounding);
  }
  return problem;
}
