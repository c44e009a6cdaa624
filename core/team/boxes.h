/* Moves host arrays between the boxes of a grid that the ranks hold. Axes are the caller's. */
#ifndef WHORL_TEAM_BOXES_H
#define WHORL_TEAM_BOXES_H

#include "team/team.h"

typedef struct {
  int64_t low[3], high[3]; /* the latter is the first place beyond it */
} whorl_box;

/* The tuples of a box. Tuple `at` is the sum of (at - origin) stride tuples into `data`. */
typedef struct {
  whorl_box box;
  void *data;
  int64_t origin[3], stride[3];
} whorl_patch;

/* An array on a piece: the part that is read, or else all that is written. */
whorl_patch whorl_patch_of(const whorl_piece *piece, const void *data, bool read);

/* See whorl_team_move(). `kind` tells tuples of as many bytes apart. */
void whorl_move_boxes(whorl_team *team, size_t tuple_bytes, int kind, whorl_patch from, whorl_patch to);

/* Fails unless the counts and ghosts make sense, and the piece lies within `shape`, which may be NULL. */
bool whorl_check_piece(whorl_context *context, const whorl_piece *piece, const int64_t shape[3]);
/* Whether the ranks' pieces, without their ghosts, cover this rank's box. True after an error. */
bool whorl_pieces_cover(whorl_team *team, const whorl_piece *piece, whorl_box box);

#endif
