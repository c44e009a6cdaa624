/**
 * @class vtkWhorlGinzburgLandau
 * @brief Minimises the Ginzburg-Landau energy in the gauge of a vector field.
 */
#ifndef vtkWhorlGinzburgLandau_h
#define vtkWhorlGinzburgLandau_h

#include "vtkWhorlOperatorAlgorithm.h"

class VTKWHORLFILTERS_EXPORT vtkWhorlGinzburgLandau : public vtkWhorlOperatorAlgorithm {
public:
  static vtkWhorlGinzburgLandau *New();
  vtkTypeMacro(vtkWhorlGinzburgLandau, vtkWhorlOperatorAlgorithm);

  /** 0 for two cells. */
  vtkSetMacro(CoherenceLength, double);
  vtkGetMacro(CoherenceLength, double);

protected:
  void Execute(vtkInformationVector **inputs, vtkInformationVector *outputs) override;

private:
  double CoherenceLength = 0;
};

#endif
