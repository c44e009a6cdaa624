// Finds where blocks lie in one grid from their geometry, since extents are often local.
#ifndef WHORL_SUPPORT_TILEPLACEMENT_H
#define WHORL_SUPPORT_TILEPLACEMENT_H

#include "Survey.h"

namespace whorl {

/// Collective. A grid without arrays (and, if curvilinear, without points) that holds every block, and the
/// blocks' places in it. Null if the blocks do not line up. They may still leave holes.
vtkSmartPointer<vtkDataSet> PlaceTiles(const Survey &input, std::vector<Index3> &offsets);

} // namespace whorl

#endif
