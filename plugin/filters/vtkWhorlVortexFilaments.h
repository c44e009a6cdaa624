/**
 * @class vtkWhorlVortexFilaments
 * @brief Draws a flow as vortex filaments of equal circulation.
 *
 * The filaments are the zero lines of a complex field whose phase gradient follows the velocity:
 * Weissmann, Pinkall and Schröder, Smoke Rings from Smoke, ACM Transactions on Graphics 33(4), 2014.
 * Port 0 holds the lines; port 1 the input with that field, if OutputPsi is on.
 */
#ifndef vtkWhorlVortexFilaments_h
#define vtkWhorlVortexFilaments_h

#include "vtkWhorlFlowAlgorithm.h"

class VTKWHORLFILTERS_EXPORT vtkWhorlVortexFilaments : public vtkWhorlFlowAlgorithm {
public:
  static vtkWhorlVortexFilaments *New();
  vtkTypeMacro(vtkWhorlVortexFilaments, vtkWhorlFlowAlgorithm);

  vtkSetMacro(Strength, double);
  vtkGetMacro(Strength, double);
  vtkSetMacro(StrengthScale, double);
  vtkGetMacro(StrengthScale, double);
  /** A whorl_filament_method. */
  vtkSetMacro(Method, int);
  vtkGetMacro(Method, int);
  vtkSetMacro(Refinement, int);
  vtkGetMacro(Refinement, int);
  vtkSetMacro(OutputPsi, bool);
  vtkGetMacro(OutputPsi, bool);
  vtkSetMacro(Seed, int);
  vtkGetMacro(Seed, int);

protected:
  vtkWhorlVortexFilaments();

  int FillOutputPortInformation(int port, vtkInformation *info) override;
  bool FillsPort(int port) override { return port == 0 || this->OutputPsi; }
  void Execute(vtkInformationVector **inputs, vtkInformationVector *outputs) override;

private:
  double Strength = 0;
  double StrengthScale = 1;
  int Method = 0;
  int Refinement = 0;
  bool OutputPsi = false;
  int Seed = 0;
};

#endif
