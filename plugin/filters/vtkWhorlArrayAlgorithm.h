/**
 * @class vtkWhorlArrayAlgorithm
 * @brief A Whorl filter that computes one array from others.
 *
 * Auto takes the GPU only for an array that is there already, since the CPU finishes one pass over host
 * data before the bus does.
 */
#ifndef vtkWhorlArrayAlgorithm_h
#define vtkWhorlArrayAlgorithm_h

#include "vtkWhorlAlgorithm.h"

#include <functional>
#include <vector>

class vtkDataArray;
class vtkDataSet;
struct whorl_tensor;
namespace whorl {
struct Numbers;
struct SpareMemory;
class Workspace;
} // namespace whorl

class VTKWHORLFILTERS_EXPORT vtkWhorlArrayAlgorithm : public vtkWhorlAlgorithm {
public:
  vtkAbstractTypeMacro(vtkWhorlArrayAlgorithm, vtkWhorlAlgorithm);

  /** The slots of SelectArray(). An array's imaginary part follows it. */
  enum { FIRST_SLOT, FIRST_IMAGINARY_SLOT, SECOND_SLOT, SECOND_IMAGINARY_SLOT, MASK_SLOT };

  vtkSetMacro(Complex, bool);
  vtkGetMacro(Complex, bool);
  vtkSetStdStringFromCharMacro(ResultName);
  vtkGetCharFromStdStringMacro(ResultName);

  /** The numbers that the user typed. */
  void AddValue(double value);
  void ClearValues();

protected:
  vtkWhorlArrayAlgorithm();
  ~vtkWhorlArrayAlgorithm() override;

  int FillInputPortInformation(int port, vtkInformation *info) override;
  bool PrefersGPU(vtkInformationVector **inputs) override;
  /** The array whose place decides the device. */
  virtual int LargestSlot() const { return FIRST_SLOT; }

  /** The slot's choice; without one, the active or only array. `property` names it in messages. */
  Selection Chosen(const whorl::Survey &input, int slot, const std::string &property) const;
  /** The chosen array with the imaginary part in the next slot. */
  whorl::Numbers NumbersOf(vtkDataObject *data, const Selection &chosen, int slot,
                           const std::string &property) const;
  /** The typed values, as a tensor of one axis. With Complex on, they are pairs. */
  whorl_tensor TypedValues(const std::string &property);
  bool HasTypedValues() const { return !this->Values.empty(); }

  whorl::Workspace NewWorkspace() const;
  /** The workspace's result, named. */
  vtkDataArray *Finish(whorl::Workspace &workspace) const;
  /** Copies the input to the output, and adds what `compute` leaves in the workspace to each block that has
   * the chosen array, or to all if none is chosen. */
  void ComputeEachBlock(const whorl::Survey &input, vtkDataObject *output, const Selection &chosen,
                        const std::function<void(vtkDataSet *, whorl::Workspace &)> &compute);

private:
  bool Complex = false;
  std::string ResultName = "Result";
  std::vector<double> Values;
  std::shared_ptr<whorl::SpareMemory> Spare;
};

#endif
