/* Statistics of a flow's circulation round the faces, and of its error. */
#include "filaments/strength.h"

#include "sets/edges.h"

/* The share of the total |flux| that faces above the peak carry. Counting flux, not faces, makes the
 * peak independent of how much still fluid surrounds a vortex. */
static const double PEAK_SHARE = 0.02;

/* Keeps circulations within the range of single precision. */
static double length_unit(const whorl_grid *grid) {
  return fmax(grid->mean_spacing[0], fmax(grid->mean_spacing[1], grid->mean_spacing[2]));
}

/* The flux above which faces carry `share`, interpolated within its bin. */
static double histogram_peak(const double counts[FLUX_BINS], double threshold, double share) {
  for (int bin = FLUX_BINS - 1; bin >= 0; --bin) {
    const double carried = counts[bin] * threshold * exp2((bin + 0.5) / BINS_AN_OCTAVE);
    if (carried > share) {
      return threshold * exp2((bin + 1 - share / carried) / BINS_AN_OCTAVE);
    }
    share -= carried;
  }
  return threshold;
}

static whorl_flux survey_edges(const whorl_flow *flow, const void *edges) {
  const whorl_engine engine = flow->engine;
  const whorl_lattice lattice = flow->grid->lattice;
  const double unit = length_unit(flow->grid);
  uint32_t histogram[HISTOGRAM_COPIES * 3 * FLUX_BINS] = {0};
  sum_flux_args args = {lattice, edges, flow->valid, {0}, whorl_allocate(engine, sizeof histogram)};
  double sums[FLUX_TERMS];
  (flow->valid ? run_sum_masked_flux : run_sum_flux)(engine, &args, sums);
  whorl_flux flux = {.rounding = flow->rounding * unit * sums[FLUX_EDGE_SIZE] / (double)lattice.total};
  for (int axis = 0; axis < 3; ++axis) {
    flux.faces[axis] = sums[FLUX_FACES + axis];
    flux.mean[axis] = unit * sums[FLUX_SIZE + axis] / fmax(flux.faces[axis], 1);
    flux.through_plane = fmax(flux.through_plane, unit * sums[FLUX_SIZE + axis] / lattice.n[axis]);
    args.threshold[axis] = flux.mean[axis] > 0 ? 3.5 * flux.mean[axis] / unit : INFINITY;
  }
  whorl_zero(engine, args.histogram, sizeof histogram);
  run_count_large_flux(engine, &args);
  whorl_download(engine, histogram, args.histogram, sizeof histogram);
  whorl_release(engine, args.histogram);
  double counts[3][FLUX_BINS] = {{0}};
  for (int entry = 0; entry < HISTOGRAM_COPIES * 3 * FLUX_BINS; ++entry) {
    counts[entry / FLUX_BINS % 3][entry % FLUX_BINS] += histogram[entry];
  }
  whorl_add_up(flow->grid->team, counts[0], sizeof counts / sizeof(double));
  for (int axis = 0; axis < 3; ++axis) {
    flux.peak[axis] = flux.mean[axis] > 0 ? unit * histogram_peak(counts[axis], args.threshold[axis],
                                                                  PEAK_SHARE * sums[FLUX_SIZE + axis])
                                          : 0;
  }
  return flux;
}

whorl_flux whorl_survey_flux(const whorl_flow *flow) {
  void *edges = whorl_allocate_reals(flow->engine, 3 * flow->grid->lattice.count);
  whorl_flow_circulations(flow, 1 / length_unit(flow->grid), edges);
  const whorl_flux flux = survey_edges(flow, edges);
  whorl_release(flow->engine, edges);
  if (flux.faces[0] + flux.faces[1] + flux.faces[2] == 0) {
    whorl_fail(flow->grid->context, WHORL_INVALID_INPUT,
               "No face of the grid has four valid vectors. Check the vector array and the mask.");
  }
  return flux;
}

double whorl_noise_floor(const whorl_flow *flow, const whorl_flux *flux) {
  const whorl_grid *grid = flow->grid;
  void *edges = whorl_allocate_reals(flow->engine, 3 * grid->lattice.count);
  double changes[1];
  run_edge_errors(
      flow->engine,
      &(edge_errors_args){grid->lattice, grid->geometry, flow->velocity, 1 / length_unit(grid), edges},
      changes);
  whorl_share(flow->engine, &grid->lattice, whorl_reals(flow->engine, edges, 3));
  const whorl_flux error = survey_edges(flow, edges);
  whorl_release(flow->engine, edges);
  const int unrefined[3] = {1, 1, 1};
  const double mean = whorl_mean_flux(&error, unrefined);
  const double peak = fmax(error.peak[0], fmax(error.peak[1], error.peak[2]));
  /* The estimate is 0.28 of the flux for white noise, and all of it for a smooth potential flow. There the
   * errors add up across a plane instead of cancelling. */
  const double coherent = mean > 0.45 * whorl_mean_flux(flux, unrefined) ? 8 * flux->through_plane : 0;
  /* White noise makes filaments up to 8 standard deviations of its flux, which is 35 times the mean. On one
   * layer no line tension holds pairs back, and PIV's overlapping windows hide noise from second differences.
   */
  const double noise = (grid->lattice.n[2] > 1 ? 40 : 200) * mean;
  /* A filled vector may be off by the change from one node to the next, however exact the others are. */
  const double filling =
      flow->has_filled_gaps ? length_unit(grid) * changes[0] / (double)grid->lattice.total : 0;
  return fmax(fmax(fmax(noise, 4 * peak), fmax(coherent, filling)), 1000 * flux->rounding);
}
