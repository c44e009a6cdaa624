// Which nodes of a grid count: the Mask, Periodic and PeriodicEnd properties.
#ifndef WHORL_SUPPORT_NODES_H
#define WHORL_SUPPORT_NODES_H

#include "Arrays.h"
#include "GridInput.h"

#include <whorl/grid.h>

namespace whorl {

enum PeriodicEnd { END_AUTOMATIC, END_REPEATED, END_NOT_REPEATED };

/// Collective. END_AUTOMATIC compares the end planes of the arrays, which are on the host and on the grid's
/// nodes. Those without data, at the end, are skipped.
std::array<whorl_wrap, 3> ChooseWraps(whorl_context *context, const int periodic[3], int end,
                                      const GridInput &grid, int association,
                                      const std::vector<whorl_array> &arrays);

/// Fills in the user's mask, if it has a name, and VTK's own. The views must outlive the masks.
std::vector<ArrayView> SetMasks(whorl_mask masks[WHORL_MAX_MASKS], vtkDataSet *data, int association,
                                const std::string &name);

} // namespace whorl

#endif
