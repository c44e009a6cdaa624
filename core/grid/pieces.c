/* Carries arrays between the caller, who in a team holds a piece of each, and the kernels, which see slabs. */
#include "grid/grid.h"

#include <stdlib.h>

#include "team/boxes.h"

/* Up to so many nodes, the leading rank works alone. On a GPU a step on a level of the last size takes less
 * time than a message. */
enum { MOST_UNSHARED = 256, MOST_GATHERED_ON_CPUS = 8192, MOST_GATHERED_ON_GPUS = 300000 };

whorl_piece whorl_piece_of(const whorl_grid_spec *spec, whorl_centering centering) {
  whorl_piece piece =
      spec->team ? spec->piece : (whorl_piece){{0}, {spec->points[0], spec->points[1], spec->points[2]}, {{0}}};
  for (int axis = 0; axis < 3; ++axis) {
    piece.count[axis] -= centering == WHORL_AT_CELLS && spec->points[axis] > 1 && piece.count[axis] > 0;
  }
  return piece;
}

static int first_plane(const whorl_grid *grid, int rank) {
  return (int)((int64_t)grid->lattice.n[grid->lattice.split] * rank / grid->team->size);
}

int whorl_grid_owner(const whorl_grid *grid, int plane) {
  const int64_t ranks = grid->team->size;
  return grid->lattice.spread ? (int)(((plane + 1) * ranks - 1) / grid->lattice.n[grid->lattice.split]) : 0;
}

whorl_layout whorl_layout_of(const whorl_lattice *lattice) {
  whorl_layout layout = {.count = lattice->count};
  for (int axis = 0; axis < 3; ++axis) {
    layout.n[axis] = lattice->n[axis];
    layout.first[axis] = lattice->first[axis];
    layout.stride[axis] = lattice_stride(lattice, axis);
  }
  return layout;
}

whorl_lattice whorl_grid_slab(const whorl_grid *grid, const int n[3], int ghosts) {
  const whorl_lattice *nodes = &grid->lattice;
  const whorl_lattice slab =
      whorl_lattice_like(nodes, n, NULL, nodes->low[nodes->split], nodes->high[nodes->split]);
  return whorl_lattice_widened(&slab, ghosts);
}

/* What a lattice owns, or else all that it stores, in the caller's axes. */
static whorl_patch patch_of(const whorl_grid *grid, const whorl_lattice *lattice, bool owned,
                            const void *data) {
  whorl_patch patch = {.data = (void *)data};
  for (int axis = 0; axis < 3; ++axis) {
    const int given = grid->spec_axis[axis], low = lattice->low[axis];
    patch.origin[given] = low - stored_place(lattice->first, lattice->n, axis, low);
    patch.stride[given] = lattice_stride(lattice, axis);
    patch.box.low[given] = owned ? low : lattice->first[axis];
    patch.box.high[given] = owned ? lattice->high[axis] : lattice->first[axis] + lattice->size[axis];
  }
  return patch;
}

static const whorl_layout *layout_on(const whorl_grid *grid, whorl_centering centering) {
  return centering == WHORL_AT_CELLS ? &grid->cells : &grid->points;
}

void whorl_grid_share(whorl_grid *grid) {
  whorl_team *team = grid->team;
  whorl_lattice *lattice = &grid->lattice;
  const bool on_gpus = whorl_count_up(team, whorl_on_gpu(grid->context), NULL) == team->size;
  lattice->split = lattice->n[2] == 1 && lattice->n[1] > 1 ? 1 : 2;
  lattice->spread = lattice->total > MOST_UNSHARED;
  lattice->leads = team->rank == 0;
  lattice->most_gathered = on_gpus ? MOST_GATHERED_ON_GPUS : MOST_GATHERED_ON_CPUS;
  lattice->low[lattice->split] = first_plane(grid, team->rank);
  lattice->high[lattice->split] = first_plane(grid, team->rank + 1);
  *lattice = whorl_lattice_widened(lattice, WHORL_GHOSTS);

  whorl_layout *const layouts[] = {&grid->points, &grid->cells, &grid->tuples};
  for (int i = 0; i < 3; ++i) {
    const whorl_lattice slab = whorl_grid_slab(grid, layouts[i]->n, 1);
    *layouts[i] = whorl_layout_of(&slab);
  }
  for (whorl_centering centering = WHORL_AT_POINTS; centering <= WHORL_AT_CELLS; ++centering) {
    const whorl_lattice slab = whorl_grid_slab(grid, layout_on(grid, centering)->n, 0);
    const bool covered =
        whorl_pieces_cover(team, &grid->pieces[centering], patch_of(grid, &slab, true, NULL).box);
    grid->covers[centering] = whorl_count_up(team, !covered, NULL) == 0;
  }
}

bool whorl_grid_check_cover(const whorl_grid *grid, whorl_centering centering) {
  if (grid->team && !grid->covers[centering]) {
    whorl_fail(grid->context, WHORL_INVALID_INPUT,
               "Some of the grid's %s are in no rank's piece, or only among its ghosts. Give each to a rank.",
               centering == WHORL_AT_CELLS ? "cells" : "points");
  }
  return whorl_ok(grid->context);
}

static size_t piece_bytes(const whorl_grid *grid, whorl_centering centering, size_t tuple_bytes) {
  const int64_t *count = grid->pieces[centering].count;
  return (size_t)(count[0] * count[1] * count[2]) * tuple_bytes;
}

/* Returns host memory for the lattice, with the array on what it owns or stores. */
static void *fetch(const whorl_grid *grid, const whorl_array *array, whorl_centering centering,
                   const whorl_lattice *lattice, bool owned) {
  whorl_context *context = grid->context;
  const whorl_engine host = whorl_host_engine(context, WHORL_SINGLE);
  const size_t tuple_bytes = whorl_type_size(array->type) * (size_t)array->components;
  whorl_grid_check_cover(grid, centering);
  void *fetched = whorl_allocate(host, (size_t)lattice->count * tuple_bytes), *copy = NULL;
  if (array->location == WHORL_ON_DEVICE && whorl_on_gpu(context)) {
    copy = whorl_allocate(host, piece_bytes(grid, centering, tuple_bytes));
    whorl_download(whorl_engine_of(context, WHORL_SINGLE), copy, array->data,
                   piece_bytes(grid, centering, tuple_bytes));
  }
  whorl_move_boxes(grid->team, tuple_bytes, (int)array->type,
                   whorl_patch_of(&grid->pieces[centering], copy ? copy : array->data, true),
                   patch_of(grid, lattice, owned, fetched));
  whorl_release(host, copy);
  return fetched;
}

whorl_staged whorl_grid_stage(const whorl_grid *grid, whorl_engine engine, const whorl_array *array,
                              whorl_centering centering) {
  const whorl_layout *layout = layout_on(grid, centering);
  if (!grid->team || !array->data) {
    return whorl_stage(engine, array, layout->count);
  }
  const whorl_lattice slab = whorl_grid_slab(grid, layout->n, 1);
  void *fetched = fetch(grid, array, centering, &slab, false);
  whorl_staged staged = whorl_stage(
      engine, &(whorl_array){fetched, array->type, array->components, WHORL_ON_HOST}, layout->count);
  if (engine.backend == grid->context->host) {
    staged.upload = fetched;
  } else {
    whorl_release(whorl_host_engine(grid->context, WHORL_SINGLE), fetched);
  }
  return staged;
}

whorl_staged whorl_grid_stage_nodes(const whorl_grid *grid, const whorl_array *array, whorl_layout *layout) {
  whorl_engine host = whorl_host_engine(grid->context, WHORL_SINGLE);
  whorl_staged staged = whorl_stage(host, array, 0);
  *layout = grid->tuples;
  if (grid->team) {
    staged.view.data = staged.upload = fetch(grid, array, grid->centering, &grid->lattice, true);
    host.ranks = &grid->team->ranks;
    whorl_share(host, &grid->lattice,
                (whorl_values){staged.upload, 1, whorl_type_size(array->type) * (size_t)array->components});
    *layout = whorl_layout_of(&grid->lattice);
  }
  return staged;
}

static bool is_remote(const whorl_grid *grid, whorl_field_buffer buffer) {
  return buffer.location == WHORL_ON_HOST && whorl_on_gpu(grid->context);
}

whorl_result whorl_grid_result(const whorl_grid *grid, size_t tuple_bytes, whorl_field_buffer buffer) {
  whorl_result result = {whorl_grid_slab(grid, grid->tuples.n, 0), buffer.data, tuple_bytes, buffer};
  if (grid->team || is_remote(grid, buffer)) {
    result.data = whorl_allocate(whorl_engine_of(grid->context, WHORL_SINGLE),
                                 (size_t)result.lattice.count * tuple_bytes);
  }
  return result;
}

static void scatter(const whorl_grid *grid, const whorl_result *result) {
  whorl_context *context = grid->context;
  const whorl_engine device = whorl_engine_of(context, WHORL_SINGLE),
                     host = whorl_host_engine(context, WHORL_SINGLE);
  const size_t own = (size_t)result->lattice.count * result->tuple_bytes;
  const size_t given = piece_bytes(grid, grid->centering, result->tuple_bytes);
  const bool uploads = whorl_on_gpu(context) && result->buffer.location == WHORL_ON_DEVICE;
  void *slab = whorl_on_gpu(context) ? whorl_allocate(host, own) : NULL;
  void *piece = uploads ? whorl_allocate(host, given) : NULL;
  whorl_download(device, slab, result->data, own);
  whorl_move_boxes(
      grid->team, result->tuple_bytes, 0, patch_of(grid, &result->lattice, true, slab ? slab : result->data),
      whorl_patch_of(&grid->pieces[grid->centering], uploads ? piece : result->buffer.data, false));
  whorl_upload(device, result->buffer.data, piece, given);
  whorl_release(host, piece);
  whorl_release(host, slab);
}

void whorl_grid_deliver(const whorl_grid *grid, const whorl_result *result) {
  const whorl_engine device = whorl_engine_of(grid->context, WHORL_SINGLE);
  if (grid->team) {
    scatter(grid, result);
  } else if (is_remote(grid, result->buffer)) {
    whorl_download(device, result->buffer.data, result->data,
                   (size_t)result->lattice.count * result->tuple_bytes);
  } else {
    return;
  }
  whorl_release(device, result->data);
}
