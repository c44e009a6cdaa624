// Boxes of points or cells within a structured grid, and arrays that lie on them.
#ifndef WHORL_SUPPORT_BOX_H
#define WHORL_SUPPORT_BOX_H

#include <whorl/team.h>

#include <vtkDataArray.h>
#include <vtkDataSet.h>
#include <vtkSmartPointer.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace whorl {

constexpr int Points = vtkDataObject::POINT, Cells = vtkDataObject::CELL;

using Index3 = std::array<int, 3>;
using Box = whorl_piece;

/// The points along each axis; nothing for a data set that is no structured grid.
std::optional<Index3> DimensionsOf(vtkDataSet *data);

/// A structured grid's extent.
std::array<int, 6> ExtentOf(vtkDataSet *grid);

/// The shape of an array on the points or cells of a grid with those dimensions.
Index3 ShapeOf(Index3 dimensions, int association);

Box BoxOf(Index3 count, Index3 first = {});
inline vtkIdType TuplesIn(const Box &box) { return box.count[0] * box.count[1] * box.count[2]; }
Box WithoutGhosts(const Box &box);
bool Overlap(const Box &a, const Box &b);

/// The points or cells in a box of points, within a grid of those dimensions.
Box NodesOf(Box points, Index3 dimensions, int association);

/// A structured block's points, with the outer layers of points or cells that are flagged as duplicates for
/// ghosts.
Box WithGhostsOf(vtkDataSet *block, int association);

/// Sets to 1 those marks, one for each tuple of `within`, that are in `box` and no ghosts of it.
void Mark(const Box &box, const Box &within, std::string &marks);

/// Whether the boxes, without their ghosts, fill an array of that shape.
bool Cover(const std::vector<Box> &boxes, Index3 shape);

/// A rank's equal share of a grid's points. With `withCells`, neighbours have a plane in common.
Box SlabOf(Index3 dimensions, int rank, bool withCells);

/// A grid of the same kind on a box of the points of `whole`, without arrays and, if curvilinear, points.
vtkSmartPointer<vtkDataSet> PartOf(vtkDataSet *whole, const Box &box);

/// Collective. Fills `target` wherever some rank's `source` has a tuple, converting its type. Either may be
/// null if its box is empty; `model` has the type and the components.
void Move(vtkDataArray *model, vtkDataArray *source, const Box &from, vtkDataArray *target, const Box &to);

} // namespace whorl

#endif
