/* Chooses a Clebsch map's strength and refinement. */
#include "clebsch/map.h"

#include "sets/clebsch.h"

/* The automatic strength is at least these multiples of the mean and the peak flux through a face. */
static const double MEAN_MARGIN = 50, PEAK_MARGIN = 12;
/* The flux through a square plane covers the sphere at most so often, however fine the grid. Where the mean
 * flux is under SPARSE_FILL of the peak, the vortices are separate, and it may cover the sphere just once. */
static const double MOST_COVERINGS = 30, SPARSE_FILL = 0.045;
/* A vortex that falls just short of covering the sphere has clean tubes; one that just exceeds it does not. */
static const double VORTEX_MARGIN = 1.06;
/* A smooth map needs this many times the faces that filaments of the same strength do. */
static const double FACES_BEYOND_FILAMENTS = 2;

double whorl_peak_flux(const whorl_flux *flux, const int ratio[3]) {
  double peak = 0;
  for (int axis = 0; axis < 3; ++axis) {
    peak = fmax(peak, flux->peak[axis] / ratio[next_axis(axis)] / ratio[previous_axis(axis)]);
  }
  return peak;
}

/* The circulation of a typical vortex: 2 pi^2 S(|w|) S(w^2) / S(|grad w|)^2, with S the sum over the grid. For
 * tubes of any length and width, that is exact with a Gaussian core and 15% low with an algebraic one. */
static double vortex_circulation(const whorl_flow *flow, double unit) {
  const whorl_lattice lattice = flow->grid->lattice;
  void *edges = whorl_allocate_reals(flow->engine, 3 * lattice.count);
  whorl_flow_circulations(flow, 1 / unit, edges);
  double sums[VORTICITY_TERMS];
  run_sum_vorticity(flow->engine, &(sum_vorticity_args){lattice, edges, flow->valid}, sums);
  whorl_release(flow->engine, edges);
  const double slope = sums[VORTICITY_SLOPE];
  return slope > 0
             ? unit * 2 * WHORL_PI * WHORL_PI * sums[VORTICITY_SIZE] * sums[VORTICITY_SQUARE] / (slope * slope)
             : 0;
}

/* The most |flux| through an average plane, or through a square of it as wide as the grid's middle side. So a
 * long grid gets the strength of a short piece of it. */
static double flux_through_square(const whorl_grid *grid, const whorl_flux *flux) {
  double side[3], most = 0;
  for (int axis = 0; axis < 3; ++axis) {
    side[axis] = grid->mean_spacing[axis] * lattice_edges(&grid->lattice, axis);
  }
  const double middle = fmax(fmin(side[0], side[1]), fmin(fmax(side[0], side[1]), side[2]));
  for (int axis = 0; axis < 3; ++axis) {
    const double share = fmin(1, middle / side[next_axis(axis)] * middle / side[previous_axis(axis)]);
    most = fmax(most, share * flux->mean[axis] * flux->faces[axis] / grid->lattice.n[axis]);
  }
  return most;
}

/* Tubes are contoured on the caller's own grid, so that grid must resolve them, whatever the refinement. A lone
 * vortex should cover the sphere once: then its tubes are nested. */
static double automatic_strength(const whorl_flow *flow, const whorl_flux *flux) {
  const int unrefined[3] = {1, 1, 1};
  const double mean = whorl_mean_flux(flux, unrefined), peak = whorl_peak_flux(flux, unrefined);
  const double least = fmax(fmax(MEAN_MARGIN * mean, PEAK_MARGIN * peak), whorl_noise_floor(flow, flux));
  if (!(mean > 0)) {
    return least > 0 ? least : 1; /* any strength fits a fluid at rest */
  }
  const double sparse = fmin(VORTEX_MARGIN * vortex_circulation(flow, least),
                             flux->through_plane * pow(SPARSE_FILL * peak / mean, 2));
  return fmax(least, fmax(sparse, flux_through_square(flow->grid, flux) / MOST_COVERINGS));
}

whorl_discretisation whorl_clebsch_discretise(const whorl_flow *flow, const whorl_flux *flux,
                                              const whorl_clebsch_options *options) {
  whorl_flux demand = *flux;
  for (int axis = 0; axis < 3; ++axis) {
    demand.mean[axis] *= FACES_BEYOND_FILAMENTS;
    demand.peak[axis] *= FACES_BEYOND_FILAMENTS;
  }
  const bool automatic = options->strength == 0;
  const int refinement =
      options->refinement == 0 && automatic && options->strength_scale >= 1 ? 1 : options->refinement;
  return whorl_discretise(flow, &demand, automatic ? automatic_strength(flow, flux) : options->strength,
                          options->strength_scale, refinement);
}
