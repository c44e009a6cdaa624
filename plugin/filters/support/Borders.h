// Averages cell data to points as if the ranks' pieces of a block were one.
#ifndef WHORL_SUPPORT_BORDERS_H
#define WHORL_SUPPORT_BORDERS_H

#include "Survey.h"

#include <vtkBoundingBox.h>

namespace whorl {

/// Collective. A shallow copy of each of this rank's blocks, with its cell arrays averaged to its points.
/// `bounds` are those of all blocks.
std::vector<vtkSmartPointer<vtkDataSet>> WithPointData(const Survey &input, std::vector<vtkBoundingBox> bounds);

} // namespace whorl

#endif
