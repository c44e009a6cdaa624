/**
 * @class vtkWhorlClebschMap
 * @brief Draws a flow as vortex tubes and evenly weighted vortex lines.
 *
 * Both are preimages under a map from the grid to the sphere: Chern, Knöppel, Pinkall and Schröder, Inside
 * Fluids: Clebsch Maps for Visualization and Processing, ACM Transactions on Graphics 36(4), 2017.
 * Port 0 holds the input with the map; port 1 the lines. The map is kept, so a new number of lines only
 * traces again.
 */
#ifndef vtkWhorlClebschMap_h
#define vtkWhorlClebschMap_h

#include "vtkWhorlFlowAlgorithm.h"

class vtkPolyData;

class VTKWHORLFILTERS_EXPORT vtkWhorlClebschMap : public vtkWhorlFlowAlgorithm {
public:
  static vtkWhorlClebschMap *New();
  vtkTypeMacro(vtkWhorlClebschMap, vtkWhorlFlowAlgorithm);

  vtkSetMacro(Strength, double);
  vtkGetMacro(Strength, double);
  vtkSetMacro(StrengthScale, double);
  vtkGetMacro(StrengthScale, double);
  vtkSetMacro(Smoothness, double);
  vtkGetMacro(Smoothness, double);
  vtkSetMacro(NumberOfLines, int);
  vtkGetMacro(NumberOfLines, int);
  vtkSetMacro(Refinement, int);
  vtkGetMacro(Refinement, int);
  vtkSetMacro(Seed, int);
  vtkGetMacro(Seed, int);

protected:
  vtkWhorlClebschMap();
  ~vtkWhorlClebschMap() override;

  int FillOutputPortInformation(int port, vtkInformation *info) override;
  void Execute(vtkInformationVector **inputs, vtkInformationVector *outputs) override;
  void ReleaseGridData() override;

private:
  void Solve(const LoadedFlow &loaded);
  void Trace(const LoadedFlow &loaded, vtkPolyData *output);

  double Strength = 0;
  double StrengthScale = 1;
  double Smoothness;
  int NumberOfLines = 16;
  int Refinement = 0;
  int Seed = 0;

  struct Solution;
  std::unique_ptr<Solution> Solved;
  double Solves = 0;
};

#endif
