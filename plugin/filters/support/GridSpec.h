// Describes a VTK grid to the core.
#ifndef WHORL_SUPPORT_GRIDSPEC_H
#define WHORL_SUPPORT_GRIDSPEC_H

#include "Arrays.h"

#include <whorl/grid.h>

#include <array>
#include <vector>

namespace whorl {

class GridInput;

/// The points, the centering, the team and the piece alone.
whorl_grid_spec LayoutOf(const GridInput &grid, int association);

class GridSpec {
public:
  GridSpec(const GridInput &grid, int association, const std::array<whorl_wrap, 3> &wrap = {});

  /// Points into this object.
  whorl_grid_spec Get() const;
  /// This rank's piece as a grid of its own, with open ends.
  whorl_grid_spec GetPiece() const;
  /// Whether both describe the same nodes, as the steps of a time series do.
  bool operator==(const GridSpec &other) const;

private:
  whorl_grid_spec Spec{};
  std::array<std::vector<double>, 3> Coordinates;
  ArrayView Positions;
  vtkMTimeType PositionsTime = 0;
};

} // namespace whorl

#endif
