/* Vortex filaments: lines of equal circulation that are closed or end on a boundary. */
#ifndef WHORL_FILAMENTS_H
#define WHORL_FILAMENTS_H

#include "flow.h"
#include "lines.h"

typedef enum {
  WHORL_RELAXED,
  WHORL_GROUND_STATE /* the lowest eigenvector, which on turbulence vanishes in most of the domain */
} whorl_filament_method;

typedef struct {
  double strength;       /* circulation a filament; 0: automatic */
  double strength_scale; /* multiplies the given or the automatic strength */
  whorl_filament_method method;
  int refinement; /* parts that each edge is cut into; 0: automatic */
  uint32_t seed;
  /* If not NULL, host memory that receives the complex field: two numbers of the flow's precision for
   * each of whorl_grid_tuples(). */
  void *psi;
} whorl_filament_options;

typedef struct {
  whorl_lines lines; /* release with whorl_lines_free() */
  double strength;
  /* The rms, in strengths, of circulation - strength x filament count round rectangles half as wide as
   * the grid. */
  double circulation_error;
  int refinement[3];
  int iterations;
  bool converged;
  /* The fraction of the valid nodes where the ground state is below the solver's error, and no line is drawn.
   */
  double unresolved;
} whorl_filaments;

WHORL_API whorl_filament_options whorl_filament_defaults(void);

/* After an error the result is all zeros. */
WHORL_API whorl_status whorl_filaments_extract(const whorl_flow *flow, const whorl_filament_options *options,
                                               whorl_filaments *result);

#endif
