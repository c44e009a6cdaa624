/* Chooses the strength and the refinement from the flux through the grid's faces. */
#ifndef WHORL_FILAMENTS_STRENGTH_H
#define WHORL_FILAMENTS_STRENGTH_H

#include "levels/levels.h"

/* Circulations round the valid faces of the flow's own grid, by the faces' normal axis. */
typedef struct {
  double mean[3], peak[3]; /* of |flux|; the peak is a high percentile */
  double faces[3];
  double through_plane; /* the total |flux| through an average plane, for the axis with the most */
  double rounding;      /* the rounding error of one edge's circulation */
} whorl_flux;

/* Fails unless these arguments of whorl_discretise() are in range, and the grid has faces. */
bool whorl_check_discretisation(const whorl_flow *flow, double strength, double scale, int refinement);

/* Fails if no face is valid. */
whorl_flux whorl_survey_flux(const whorl_flow *flow);

/* The strength below which the edge rule's own error, noise included, would make filaments. */
double whorl_noise_floor(const whorl_flow *flow, const whorl_flux *flux);

/* The mean |flux| through a face of the refined grid. */
double whorl_mean_flux(const whorl_flux *flux, const int ratio[3]);

/* `strength` and `refinement` may be 0 for automatic; `scale` multiplies the strength. Fails if the
 * grid cannot resolve it. */
whorl_discretisation whorl_discretise(const whorl_flow *flow, const whorl_flux *flux, double strength,
                                      double scale, int refinement);

#endif
