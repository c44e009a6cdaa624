/* Spherical Clebsch maps: a unit spinor at each node, whose spin is constant along vortex lines.
 * The preimage of a region of area a on the unit sphere is a vortex tube of circulation strength a / 4 pi. */
#ifndef WHORL_CLEBSCH_H
#define WHORL_CLEBSCH_H

#include "flow.h"
#include "lines.h"

enum { WHORL_MOST_CLEBSCH_LINES = 4096 };

typedef struct {
  double strength;       /* the circulation that covers the sphere once; 0: automatic */
  double strength_scale; /* multiplies the given or the automatic strength */
  double smoothness;     /* above 0 and at most 1; less fits better, with a more wrinkled map */
  int refinement;        /* parts that each edge is cut into; 0: automatic */
  int most_iterations;   /* on the finest level at the final smoothness; 0 or over 4000: 4000 */
  uint32_t seed;
} whorl_clebsch_options;

/* Of the grid that was solved on, which may be a refinement of the flow's. */
typedef struct {
  double strength;
  double relative_error; /* of the fitted velocity, rms */
  double least_overlap;  /* of neighbouring spinors: 1 where the spin is constant, 0 at a tear */
  const double *energy;  /* its history on the finest level, at the final smoothness; owned by the map */
  int energy_count;
  int refinement[3];
  int iterations;
  bool converged;
} whorl_clebsch_summary;

/* Host arrays of whorl_grid_tuples() tuples in the flow's precision. Those that are NULL are skipped.
 * Invalid nodes get zeros, and a tube level of -1. */
typedef struct {
  void *spinor;       /* 4 components: two complex numbers */
  void *spin;         /* 3 */
  void *tube_level;   /* 1: the spin's z. Above level c lies a tube of circulation strength (1 - c) / 2 */
  void *fit_velocity; /* 3 */
  void *gradient;     /* 4: of the energy with respect to the spinor, tangent to the unit spinors */
} whorl_clebsch_fields;

typedef struct {
  whorl_lines lines;
  double *spin; /* x, y, z of each line's point on the sphere */
} whorl_clebsch_lines;

/* A solved map, held on the device. */
typedef struct whorl_clebsch whorl_clebsch;

WHORL_API whorl_clebsch_options whorl_clebsch_defaults(void);

/* The flow must outlive every use of the map, and its context the map itself. */
WHORL_API whorl_status whorl_clebsch_create(const whorl_flow *flow, const whorl_clebsch_options *options,
                                            whorl_clebsch **map);
WHORL_API void whorl_clebsch_destroy(whorl_clebsch *map);

WHORL_API whorl_clebsch_summary whorl_clebsch_summarise(const whorl_clebsch *map);
WHORL_API whorl_status whorl_clebsch_export(const whorl_clebsch *map, const whorl_clebsch_fields *fields);

/* The preimages of `count` points spread evenly over the sphere: vortex lines of circulation
 * strength / count. After an error the result is all zeros. */
WHORL_API whorl_status whorl_clebsch_trace(const whorl_clebsch *map, int count, whorl_clebsch_lines *result);
/* Frees the arrays and zeroes the struct. */
WHORL_API void whorl_clebsch_lines_free(whorl_clebsch_lines *result);

#endif
