/**
 * @class vtkWhorlFlowAlgorithm
 * @brief A Whorl filter that reads a vector field on a grid.
 *
 * It keeps the grid and the field on the device, so that a new setting uploads nothing and a new time
 * step uploads only the field. What is kept serves only if it does on all ranks.
 */
#ifndef vtkWhorlFlowAlgorithm_h
#define vtkWhorlFlowAlgorithm_h

#include "vtkWhorlAlgorithm.h"

#include <vector>

class vtkDataSet;
struct whorl_flow;
struct whorl_grid;
namespace whorl {
struct ArrayView;
class GridInput;
struct VectorArrays;
} // namespace whorl

class VTKWHORLFILTERS_EXPORT vtkWhorlFlowAlgorithm : public vtkWhorlAlgorithm {
public:
  vtkAbstractTypeMacro(vtkWhorlFlowAlgorithm, vtkWhorlAlgorithm);

  /** The slots of SelectArray(). A subclass numbers its own from FIRST_FREE_SLOT. */
  enum { VECTORS_SLOT, COMPONENT_X_SLOT, COMPONENT_Y_SLOT, COMPONENT_Z_SLOT, MASK_SLOT, FIRST_FREE_SLOT };

  /** A whorl_precision. */
  vtkSetMacro(Precision, int);
  vtkGetMacro(Precision, int);
  vtkSetMacro(UseComponents, bool);
  vtkGetMacro(UseComponents, bool);
  vtkSetVector3Macro(Periodic, int);
  vtkGetVector3Macro(Periodic, int);
  /** A whorl::PeriodicEnd. */
  vtkSetMacro(PeriodicEnd, int);
  vtkGetMacro(PeriodicEnd, int);
  vtkSetVector3Macro(SamplingDimensions, int);
  vtkGetVector3Macro(SamplingDimensions, int);

  /** The field data Strength of the first output; 0 if it has none. */
  double GetStrengthUsed();

protected:
  vtkWhorlFlowAlgorithm();
  ~vtkWhorlFlowAlgorithm() override;

  struct LoadedFlow {
    const whorl::GridInput *Input = nullptr;
    int Association = 0; ///< of the nodes, in Input->Data()
    const whorl_grid *Grid = nullptr;
    const whorl_flow *Flow = nullptr;
    int64_t Serial = 0; ///< a number that no other flow of this filter has had
  };

  /**
   * Brings the input's field to the device, unless it is there already. A periodic end counts as repeated only
   * if it is so in the `companions` too: other arrays on the nodes, of which those without a name are skipped.
   */
  LoadedFlow LoadFlow(const whorl::Survey &input, const std::vector<Selection> &companions = {});
  /** The selected array, which must lie on the nodes; an empty view if it has no name. */
  static whorl::ArrayView NodeArray(vtkDataSet *data, int association, const Selection &selection);
  /** Adds the field data that tell how the input was read. */
  void DescribeInput(vtkDataObject *output) const;
  /** Adds Iterations and Converged, and warns if a solver did not converge. */
  void DescribeSolve(vtkInformationVector *outputs, int iterations, bool converged, const std::string &advice);

  /** Called before the grid is destroyed: drop whatever was made from it. */
  virtual void ReleaseGridData();
  void ReleaseDeviceData() override;
  int FillInputPortInformation(int port, vtkInformation *info) override;

  /** For the subclass's constructor: whether input that is no grid is resampled, and small gaps filled. */
  bool Resamples = false;
  bool FillsGaps = false;

private:
  whorl::VectorArrays ChooseVectors(const whorl::Survey &input) const;

  int Precision = 0;
  bool UseComponents = false;
  int Periodic[3] = {0, 0, 0};
  int PeriodicEnd = 0;
  int SamplingDimensions[3] = {0, 0, 0};

  struct Cache;
  std::unique_ptr<Cache> Kept;
};

#endif
