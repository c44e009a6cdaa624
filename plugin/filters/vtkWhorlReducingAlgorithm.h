/**
 * @class vtkWhorlReducingAlgorithm
 * @brief An array filter that can reduce its array along the axes of a grid.
 */
#ifndef vtkWhorlReducingAlgorithm_h
#define vtkWhorlReducingAlgorithm_h

#include "vtkWhorlArrayAlgorithm.h"

namespace whorl {
class GridInput;
} // namespace whorl

class VTKWHORLFILTERS_EXPORT vtkWhorlReducingAlgorithm : public vtkWhorlArrayAlgorithm {
public:
  vtkAbstractTypeMacro(vtkWhorlReducingAlgorithm, vtkWhorlArrayAlgorithm);

  /** A whorl_reduction. */
  vtkSetMacro(Reduction, int);
  vtkGetMacro(Reduction, int);
  vtkSetVector3Macro(ReduceAxes, int);
  vtkGetVector3Macro(ReduceAxes, int);
  /** A whorl_weighting. */
  vtkSetMacro(Weights, int);
  vtkGetMacro(Weights, int);
  vtkSetVector3Macro(Periodic, int);
  vtkGetVector3Macro(Periodic, int);
  /** A whorl::PeriodicEnd. */
  vtkSetMacro(PeriodicEnd, int);
  vtkGetMacro(PeriodicEnd, int);

protected:
  vtkWhorlReducingAlgorithm() = default;

  /** (z, y, x, entries) for an array on the whole grid. */
  static std::vector<int64_t> ShapeOn(const whorl::GridInput &grid, int association, int entries);
  std::vector<int64_t> Collapsed(std::vector<int64_t> shape) const;
  bool ReducesToComplex(const whorl::Numbers &numbers) const;
  /** Whether the reduction keeps every node of a grid that is more than a line. Each rank then needs only its
   * own. */
  bool ReducesInPlace(const whorl::GridInput &grid, int association) const;
  /** Collective. `array` is `numbers` as the workspace read them, in the shape of this rank's piece. `result`
   * is for the whole grid, unless ReducesInPlace(). */
  void Reduce(const whorl::Survey &input, const whorl::GridInput &grid, int association,
              const whorl::Numbers &numbers, const whorl_tensor &array, const whorl_tensor &result);

private:
  int Reduction = 0;
  int ReduceAxes[3] = {1, 0, 1};
  int Weights = 0;
  int Periodic[3] = {0, 0, 0};
  int PeriodicEnd = 0;
};

#endif
