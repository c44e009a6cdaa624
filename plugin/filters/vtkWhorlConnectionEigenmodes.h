/**
 * @class vtkWhorlConnectionEigenmodes
 * @brief Finds the lowest eigenmodes of the connection Laplacian of a vector field.
 */
#ifndef vtkWhorlConnectionEigenmodes_h
#define vtkWhorlConnectionEigenmodes_h

#include "vtkWhorlOperatorAlgorithm.h"

class VTKWHORLFILTERS_EXPORT vtkWhorlConnectionEigenmodes : public vtkWhorlOperatorAlgorithm {
public:
  static vtkWhorlConnectionEigenmodes *New();
  vtkTypeMacro(vtkWhorlConnectionEigenmodes, vtkWhorlOperatorAlgorithm);

  vtkSetMacro(NumberOfModes, int);
  vtkGetMacro(NumberOfModes, int);

protected:
  void Execute(vtkInformationVector **inputs, vtkInformationVector *outputs) override;

private:
  int NumberOfModes = 1;
};

#endif
