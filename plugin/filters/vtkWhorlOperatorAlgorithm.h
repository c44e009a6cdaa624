/**
 * @class vtkWhorlOperatorAlgorithm
 * @brief A Whorl filter that works with the connection Laplacian of a vector field.
 *
 * The operator's structure lasts as long as the grid, the precision and the storage. A new time step or
 * setting only refills its values.
 */
#ifndef vtkWhorlOperatorAlgorithm_h
#define vtkWhorlOperatorAlgorithm_h

#include "vtkWhorlFlowAlgorithm.h"

#include <vtkMath.h>
#include <vtkSmartPointer.h>

class vtkDataArray;
struct whorl_operator;

class VTKWHORLFILTERS_EXPORT vtkWhorlOperatorAlgorithm : public vtkWhorlFlowAlgorithm {
public:
  vtkAbstractTypeMacro(vtkWhorlOperatorAlgorithm, vtkWhorlFlowAlgorithm);

  enum { FIELD_SLOT = FIRST_FREE_SLOT, FIELD_IMAGINARY_SLOT, POTENTIAL_SLOT };

  vtkSetMacro(Strength, double);
  vtkGetMacro(Strength, double);
  /** A whorl_boundary. */
  vtkSetMacro(Boundary, int);
  vtkGetMacro(Boundary, int);
  /** A whorl_storage. */
  vtkSetMacro(Storage, int);
  vtkGetMacro(Storage, int);
  /** 0 for automatic. */
  vtkSetMacro(Tolerance, double);
  vtkGetMacro(Tolerance, double);
  /** 0 for automatic. */
  vtkSetMacro(MaximumIterations, int);
  vtkGetMacro(MaximumIterations, int);
  vtkSetMacro(Seed, int);
  vtkGetMacro(Seed, int);

protected:
  vtkWhorlOperatorAlgorithm();

  /** Loads the flow and refills the operator. */
  LoadedFlow Refill(const whorl::Survey &input, std::vector<Selection> companions = {});
  whorl_operator *Operator() const { return this->KeptOperator.get(); }
  /** An uninitialised complex array on the nodes. */
  vtkSmartPointer<vtkDataArray> NewField(const LoadedFlow &loaded, const std::string &name);
  /** Writes the input with those arrays, and the counts of builds and refills. Returns the output. */
  vtkDataObject *WriteFields(const LoadedFlow &loaded, const std::vector<vtkSmartPointer<vtkDataArray>> &fields,
                             vtkInformationVector *outputs);
  /** DescribeSolve(), with the residual in the warning. */
  void DescribeResidual(vtkInformationVector *outputs, int iterations, bool converged, double residual);

  void ReleaseGridData() override;

private:
  double Strength = 2 * vtkMath::Pi();
  int Boundary = 0;
  int Storage = 0;
  double Tolerance = 0;
  int MaximumIterations = 0;
  int Seed = 0;

  std::unique_ptr<whorl_operator, void (*)(whorl_operator *)> KeptOperator;
  std::pair<int, int> OperatorKey; ///< the precision and the storage
  double PatternBuilds = 0, Refills = 0;
};

#endif
