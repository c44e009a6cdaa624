/**
 * @class vtkWhorlConnectionLaplacian
 * @brief Applies the connection Laplacian of a vector field to a complex field, or solves with it.
 */
#ifndef vtkWhorlConnectionLaplacian_h
#define vtkWhorlConnectionLaplacian_h

#include "vtkWhorlOperatorAlgorithm.h"

class VTKWHORLFILTERS_EXPORT vtkWhorlConnectionLaplacian : public vtkWhorlOperatorAlgorithm {
public:
  static vtkWhorlConnectionLaplacian *New();
  vtkTypeMacro(vtkWhorlConnectionLaplacian, vtkWhorlOperatorAlgorithm);

  enum { APPLY, SOLVE };
  vtkSetMacro(Operation, int);
  vtkGetMacro(Operation, int);
  vtkSetMacro(Shift, double);
  vtkGetMacro(Shift, double);

protected:
  void Execute(vtkInformationVector **inputs, vtkInformationVector *outputs) override;

private:
  int Operation = APPLY;
  double Shift = 0;
};

#endif
