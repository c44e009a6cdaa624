// Carries input that is no single grid onto an image, and results back.
#ifndef WHORL_SUPPORT_RESAMPLE_H
#define WHORL_SUPPORT_RESAMPLE_H

#include "GridInput.h"

namespace whorl {

/// An image of `sampling` points (0s: automatic) round the input, with all its arrays as point data.
vtkSmartPointer<vtkDataSet> Resample(vtkDataObject *input, Index3 sampling);

/// A point array of the image, interpolated at the points of `block`.
vtkSmartPointer<vtkDataArray> SampleBack(vtkDataSet *image, vtkDataArray *array, vtkDataSet *block);

} // namespace whorl

#endif
