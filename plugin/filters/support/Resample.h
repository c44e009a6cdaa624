// Carries input that is no single grid onto an image, and results back.
#ifndef WHORL_SUPPORT_RESAMPLE_H
#define WHORL_SUPPORT_RESAMPLE_H

#include "Tiles.h"

namespace whorl {

/// Collective. An image of `sampling` points (0s: automatic) round the input, with all its arrays as point
/// data.
SharedGrid Resample(const Survey &input, Index3 sampling);

/// The points of the whole image that lie round a block.
Box BoxRound(vtkDataSet *whole, vtkDataSet *block);

/// An array on a box of the whole image, interpolated at the points of `block`.
vtkSmartPointer<vtkDataArray> SampleBack(vtkDataSet *whole, vtkDataArray *array, const Box &box,
                                         vtkDataSet *block);

} // namespace whorl

#endif
