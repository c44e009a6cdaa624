// Turns the core's lines into polydata.
#ifndef WHORL_SUPPORT_LINES_H
#define WHORL_SUPPORT_LINES_H

#include <whorl/lines.h>

class vtkDataSetAttributes;
class vtkPolyData;

namespace whorl {

/// Collective. Sets the points, the polylines (vertices, for lines of one point), their cell arrays and Swirl,
/// and interpolates the numeric arrays of `nodeArrays` at the points.
void WriteLines(whorl_context *context, const whorl_lines &lines, const whorl_grid *grid,
                vtkDataSetAttributes *nodeArrays, vtkPolyData *output);

/// Collective. Gives every rank the lines of all.
void GatherLines(vtkPolyData *lines);

} // namespace whorl

#endif
