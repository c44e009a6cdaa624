// Brings the operand of a broadcast to the ranks that need it. Tensors have the shape (z, y, x, entries).
#ifndef WHORL_SUPPORT_OPERAND_H
#define WHORL_SUPPORT_OPERAND_H

#include "GridInput.h"
#include "Workspace.h"

namespace whorl {

Shape ShapeIn(const Box &box, int entries);

/// The part of a contiguous operand for the whole grid that meets a box of its nodes.
whorl_tensor Sliced(whorl_tensor operand, const Box &box);

/// Collective. The part of `numbers`, on the grid `own`, that meets `nodes` of `grid`. It is reversed along the
/// axes on which the grids run against each other. With no `grid`, all of it, as (tuples, entries).
whorl_tensor ReadGridOperand(const GridInput &own, int association, const Numbers &numbers,
                             const GridInput *grid, const Box &nodes, Workspace &workspace);

/// Collective. The ranks' tuples in turn, without ghosts, as (tuples, entries). `models` name the arrays. If
/// the ranks that have any all have the same, that is the list, unless together they have `wanted` tuples.
whorl_tensor ReadListOperand(const Survey &input, int association, const Numbers &models, int64_t wanted,
                             Workspace &workspace);

} // namespace whorl

#endif
