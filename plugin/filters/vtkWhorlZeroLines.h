/**
 * @class vtkWhorlZeroLines
 * @brief Traces the lines on which a complex field vanishes.
 */
#ifndef vtkWhorlZeroLines_h
#define vtkWhorlZeroLines_h

#include "vtkWhorlFlowAlgorithm.h"

#include <vtkMath.h>

class VTKWHORLFILTERS_EXPORT vtkWhorlZeroLines : public vtkWhorlFlowAlgorithm {
public:
  static vtkWhorlZeroLines *New();
  vtkTypeMacro(vtkWhorlZeroLines, vtkWhorlFlowAlgorithm);

  enum { FIELD_SLOT = FIRST_FREE_SLOT, FIELD_IMAGINARY_SLOT };

  vtkSetMacro(Strength, double);
  vtkGetMacro(Strength, double);

protected:
  int FillOutputPortInformation(int port, vtkInformation *info) override;
  void Execute(vtkInformationVector **inputs, vtkInformationVector *outputs) override;

private:
  /** Traces the field on that grid, in the gauge of loaded.Flow if there is one. */
  void Trace(const LoadedFlow &loaded, const whorl::Survey &input, const Selection &field,
             vtkInformationVector *outputs);

  double Strength = 2 * vtkMath::Pi();
};

#endif
