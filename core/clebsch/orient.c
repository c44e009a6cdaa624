/* Turns the sphere so that still fluid lies on one latitude, and vortex cores to the north of it. */
#include "clebsch/map.h"

#include <complex.h>
#include <lapacke.h>

#include "sets/clebsch_fields.h"

/* Fluid counts as still below this share of the mean squared flux. */
static const double STILL_SHARE = 0.01;

void whorl_spinor_of(const double spin[3], double complex psi[2]) {
  const double polar = atan2(hypot(spin[0], spin[1]), spin[2] + 0.0);
  psi[0] = cos(polar / 2);
  psi[1] = sin(polar / 2) * cexp(I * atan2(spin[1], spin[0]));
}

void whorl_clebsch_mix(const whorl_clebsch *map, double complex first, double complex second, void *field) {
  run_mix_spinor(map->engine, &(mix_spinor_args){map->level.lattice.count,
                                                 {{creal(first), cimag(first)}, {creal(second), cimag(second)}},
                                                 map->psi,
                                                 field});
}

/* Fluid without vorticity covers no area of the sphere: it rests at a point or runs round a circle. The axis is
 * the one along which its spin changes least, so that no tube's surface need cut through it. */
static void find_north(const whorl_clebsch *map, sum_spins_args args, const double sums[SPIN_TERMS],
                       double north[3]) {
  const double nodes = sums[SPIN_PLAIN + 3], flux2 = sums[SPIN_VORTICAL + 3];
  double steps[9], spreads[3];
  args.per_flux2 = fmin(nodes / (STILL_SHARE * flux2), 1e16);
  run_sum_still_steps(map->engine, &args, steps);
  if (LAPACKE_dsyev(LAPACK_COL_MAJOR, 'V', 'U', 3, steps, 3, spreads) != 0) {
    whorl_fail(whorl_clebsch_context(map), WHORL_INVALID_INPUT,
               "The Clebsch map is not finite. Check the grid's points, or use double precision.");
  }
  const double vortical = dot3(steps, sums + SPIN_VORTICAL) / flux2,
               plain = dot3(steps, sums + SPIN_PLAIN) / nodes;
  const bool constant = sqrt(dot3(sums + SPIN_PLAIN, sums + SPIN_PLAIN)) > (1 - 1e-6) * nodes;
  for (int c = 0; c < 3; ++c) {
    north[c] = constant ? -sums[SPIN_PLAIN + c] : vortical < plain ? -steps[c] : steps[c];
  }
}

void whorl_clebsch_orient(whorl_clebsch *map) {
  const sum_spins_args args = {
      .lattice = map->level.lattice, .terms = whorl_clebsch_terms(map), .valid = map->level.valid};
  double sums[SPIN_TERMS], north[3];
  whorl_share(map->engine, &args.lattice, whorl_complexes(map->engine, map->psi, 2));
  whorl_clebsch_poll(map);
  run_sum_spins(map->engine, &args, sums);
  whorl_clebsch_poll(map);
  find_north(map, args, sums, north);
  whorl_take_first(whorl_team_of(map->engine), north, sizeof north);
  whorl_clebsch_poll(map);
  double complex pole[2];
  whorl_spinor_of(north, pole);

  /* Longitude 0 is the direction in which the spin changes along the ramp. */
  const double *ramped = sums + SPIN_RAMPED;
  const double complex transverse = ramped[0] + I * ramped[1];
  const double complex image[2] = {ramped[2] * pole[0] + conj(transverse) * pole[1],
                                   transverse * pole[0] - ramped[2] * pole[1]};
  const double complex unturn = cexp(-I * carg(pole[0] * image[1] - pole[1] * image[0]));

  const int64_t count = map->level.lattice.count;
  void *turned = whorl_allocate_reals(map->engine, 4 * count);
  whorl_clebsch_mix(map, conj(pole[0]), conj(pole[1]), turned);
  whorl_clebsch_mix(map, -unturn * pole[1], unturn * pole[0], whorl_reals_at(map->engine, turned, 2 * count));
  whorl_release(map->engine, map->psi);
  map->psi = turned;
}
