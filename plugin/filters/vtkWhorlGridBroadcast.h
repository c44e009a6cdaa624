/**
 * @class vtkWhorlGridBroadcast
 * @brief Combines an array with a smaller one, which is repeated along the axes that it lacks.
 *
 * The operand is typed values, a reduction of the array itself, or an array of the optional second input.
 */
#ifndef vtkWhorlGridBroadcast_h
#define vtkWhorlGridBroadcast_h

#include "vtkWhorlReducingAlgorithm.h"

class VTKWHORLFILTERS_EXPORT vtkWhorlGridBroadcast : public vtkWhorlReducingAlgorithm {
public:
  static vtkWhorlGridBroadcast *New();
  vtkTypeMacro(vtkWhorlGridBroadcast, vtkWhorlReducingAlgorithm);

  enum { TYPED_VALUES, OWN_REDUCTION, SECOND_INPUT };
  enum { ALONG_COMPONENTS, ALONG_X, ALONG_Y, ALONG_Z };

  /** A whorl_operation. */
  vtkSetMacro(Operation, int);
  vtkGetMacro(Operation, int);
  vtkSetMacro(Operand, int);
  vtkGetMacro(Operand, int);
  vtkSetClampMacro(Along, int, ALONG_COMPONENTS, ALONG_Z);
  vtkGetMacro(Along, int);

protected:
  vtkWhorlGridBroadcast();

  void Execute(vtkInformationVector **inputs, vtkInformationVector *outputs) override;

private:
  /** `grid` holds `data`; it is null if the operand needs none. */
  void Compute(const whorl::Survey &input, const whorl::GridInput *grid, vtkDataSet *data,
               const Selection &chosen, vtkDataObject *second, whorl::Workspace &workspace);
  /** The operand for this rank's piece. `shape` is that of the array on the whole grid. */
  whorl_tensor ReadSecondInput(vtkDataObject *second, const whorl::GridInput &grid, int association,
                               const std::vector<int64_t> &shape, whorl::Workspace &workspace);
  void RequireFit(const int64_t operand[4], std::vector<int64_t> shape) const;
  whorl_tensor LayList(const whorl_tensor &list, int64_t entries, const std::vector<int64_t> &shape,
                       const std::string &what) const;
  bool NeedsGrid() const { return this->Operand != TYPED_VALUES || this->Along != ALONG_COMPONENTS; }

  int Operation = 0;
  int Operand = TYPED_VALUES;
  int Along = ALONG_COMPONENTS;
};

#endif
