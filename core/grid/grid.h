/* The grid as the core sees it. Axes with one node come last, which changes no index and keeps
 * rows long. In a team, a last axis with too few planes to share gives way to the longest. Every member but
 * `spec_axis` and `pieces` is in that order. */
#ifndef WHORL_GRID_GRID_H
#define WHORL_GRID_GRID_H

#include <whorl/field.h>
#include <whorl/grid.h>

#include "base/memory.h"
#include "geometry.h"
#include "grid/ghosts.h"

struct whorl_grid {
  whorl_context *context;
  int spec_axis[3]; /* which of the caller's axes each is */
  whorl_centering centering;

  whorl_lattice lattice;      /* the nodes: a repeated last plane is left out */
  whorl_layout points, cells; /* the caller's arrays, once staged */
  whorl_layout tuples;        /* whichever of the two lies on the nodes */

  /* Its tables are on the device. On one layer, axes[2] is the unit normal whose largest component
   * is positive. */
  whorl_geometry geometry;
  bool left_handed;
  double mean_spacing[3]; /* 0 along an axis of one node */

  /* Straight grids, on the host, n entries each: geometry.step, and the width of each node's dual
   * cell, which ends at the grid's boundary (1 along an axis of one point). */
  double *step[3], *width[3];

  void *device_tables;
  bool host_only; /* a straight grid then has no tables on the device, and saves waiting for their upload */

  whorl_team *team;      /* NULL on one rank */
  whorl_piece pieces[2]; /* by centering: what of its arrays the caller holds */
  bool covers[2];        /* whether the team's pieces hold all */
};

/* An engine whose sums span the grid's team. */
static inline whorl_engine whorl_grid_engine(const whorl_grid *grid, whorl_precision precision) {
  whorl_engine engine = whorl_engine_of(grid->context, precision);
  engine.ranks = (whorl_ranks *)grid->team;
  return engine;
}

/* whorl_begin() and whorl_end() for a public call on a grid. */
static inline void whorl_grid_begin(const whorl_grid *grid) { whorl_begin_together(grid->context, grid->team); }
static inline whorl_status whorl_grid_end(const whorl_grid *grid) {
  return whorl_end_together(grid->context, grid->team);
}

whorl_status whorl_grid_make(whorl_context *context, const whorl_grid_spec *spec, bool host_only,
                             whorl_grid **grid);

/* Fails unless the points, and in a team the piece, are in range. */
bool whorl_check_shape(whorl_context *context, const whorl_grid_spec *spec);

/* The steps of whorl_grid_create(), in their order. The first closes the axes of a curvilinear grid whose ends
 * meet, and the second is for a team. */
void whorl_grid_join_ends(whorl_grid *grid, const whorl_grid_spec *spec);
void whorl_grid_share(whorl_grid *grid);
void whorl_grid_set_straight(whorl_grid *grid, const whorl_grid_spec *spec);
void whorl_grid_set_curvilinear(whorl_grid *grid, const whorl_grid_spec *spec);

/* Sets each node of the lattice to NODE_VALID or NODE_MASKED, but for the ghosts. Masks without data are
 * ignored. */
void whorl_grid_read_masks(const whorl_grid *grid, whorl_engine engine, const whorl_mask masks[WHORL_MAX_MASKS],
                           uint8_t *states);

/* Scales a vector to unit length, with its largest component positive. */
void whorl_upward_normal(double normal[3]);

/* pieces.c */

/* The tuples that the caller holds: all of them, unless there is a team. */
whorl_piece whorl_piece_of(const whorl_grid_spec *spec, whorl_centering centering);
/* Fails unless the team's pieces hold all points, or all cells. */
bool whorl_grid_check_cover(const whorl_grid *grid, whorl_centering centering);
/* The rank that owns a plane of the grid's lattice, in a team. */
int whorl_grid_owner(const whorl_grid *grid, int plane);
/* An array of that shape, cut where the grid's lattice is. */
whorl_lattice whorl_grid_slab(const whorl_grid *grid, const int n[3], int ghosts);
whorl_layout whorl_layout_of(const whorl_lattice *lattice);

/* whorl_stage() for an array on the grid's points or cells, which then has their layout. In a team it reaches
 * one plane beyond the rank's own, but not round a periodic axis. */
whorl_staged whorl_grid_stage(const whorl_grid *grid, whorl_engine engine, const whorl_array *array,
                              whorl_centering centering);
/* The same on the host, for a host array on every node that the lattice stores. */
whorl_staged whorl_grid_stage_nodes(const whorl_grid *grid, const whorl_array *array, whorl_layout *layout);

/* Room on the device for a kernel to write an array on the caller's nodes, a repeated plane included. */
typedef struct {
  whorl_lattice lattice;
  void *data;
  size_t tuple_bytes;
  whorl_field_buffer buffer;
} whorl_result;

whorl_result whorl_grid_result(const whorl_grid *grid, size_t tuple_bytes, whorl_field_buffer buffer);
/* Brings it to the caller's buffer, and releases the room. */
void whorl_grid_deliver(const whorl_grid *grid, const whorl_result *result);

/* ends.c */

/* Writes the components of a host array's tuple, or zeros if the piece lacks it. Merging then gives every rank
 * the values that any had. */
void whorl_probe(const whorl_piece *piece, const whorl_array *array, const int64_t at[3], double *values);
void whorl_merge_probes(whorl_team *team, double *values, int64_t count);

/* The first two and the last two tuples of a host array on at most `most` x `most` of the lines along one of
 * the caller's axes, as [line][END_PLANES][component]. Release them with free(). */
enum { END_PLANES = 4 };
double *whorl_sample_ends(whorl_context *context, const whorl_grid_spec *spec, whorl_centering centering,
                          const whorl_array *array, int axis, int most, int *lines);

/* Whether an array of that layout has each node's entry at the node's own index. */
static inline bool whorl_grid_is_plain(const whorl_grid *grid, const whorl_layout *layout) {
  return !grid->lattice.spread && layout->count == grid->lattice.count;
}

#endif
