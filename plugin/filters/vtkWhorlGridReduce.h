/**
 * @class vtkWhorlGridReduce
 * @brief Collapses axes of a grid to the mean, sum, extremes, RMS or variance of an array.
 *
 * The output is the input's first plane, line or point across those axes. Composite input gives a
 * multiblock of one block. Under MPI it is on rank 0, unless nothing is collapsed.
 */
#ifndef vtkWhorlGridReduce_h
#define vtkWhorlGridReduce_h

#include "vtkWhorlReducingAlgorithm.h"

class VTKWHORLFILTERS_EXPORT vtkWhorlGridReduce : public vtkWhorlReducingAlgorithm {
public:
  static vtkWhorlGridReduce *New();
  vtkTypeMacro(vtkWhorlGridReduce, vtkWhorlReducingAlgorithm);

protected:
  vtkWhorlGridReduce() = default;

  int RequestDataObject(vtkInformation *, vtkInformationVector **, vtkInformationVector *) override;
  int RequestInformation(vtkInformation *, vtkInformationVector **, vtkInformationVector *) override;
  void Execute(vtkInformationVector **inputs, vtkInformationVector *outputs) override;

private:
  void CollapseExtent(int extent[6]);
};

#endif
