/**
 * @class vtkWhorlAlgorithm
 * @brief What all Whorl filters share: the device, errors, progress and the standard field data.
 *
 * A subclass implements Execute(), and reports bad input by throwing whorl::Error. Every output is
 * then left empty. An output has the type of the input, unless FillOutputPortInformation() names one.
 *
 * Under MPI, all ranks run Execute() together, and an error on one ends it on all: see support/Team.h.
 */
#ifndef vtkWhorlAlgorithm_h
#define vtkWhorlAlgorithm_h

#include "vtkWhorlFiltersModule.h"

#include <vtkDataObjectAlgorithm.h>

#include <chrono>
#include <map>
#include <memory>
#include <string>

struct whorl_context;
namespace whorl {
class Survey;
} // namespace whorl

class VTKWHORLFILTERS_EXPORT vtkWhorlAlgorithm : public vtkDataObjectAlgorithm {
public:
  vtkAbstractTypeMacro(vtkWhorlAlgorithm, vtkDataObjectAlgorithm);
  vtkWhorlAlgorithm(const vtkWhorlAlgorithm &) = delete;
  void operator=(const vtkWhorlAlgorithm &) = delete;

  /** A whorl_device. */
  vtkSetMacro(Device, int);
  vtkGetMacro(Device, int);

  /** Selects the array for one of the filter's slots, as ParaView's array properties do. */
  void SelectArray(int slot, int port, int connection, int association, const char *name);

  /** An array chosen by the user. */
  struct Selection {
    int Association = 0;
    std::string Name; ///< empty for none
  };

protected:
  vtkWhorlAlgorithm();
  ~vtkWhorlAlgorithm() override;

  virtual void Execute(vtkInformationVector **inputs, vtkInformationVector *outputs) = 0;
  /** Whether Auto should take the GPU for this input. */
  virtual bool PrefersGPU(vtkInformationVector **inputs);
  /** False for a port that the settings leave empty. */
  virtual bool FillsPort(int port);
  /** Drops whatever the filter keeps on the device. Called before the context changes. */
  virtual void ReleaseDeviceData();

  /** The context of this execution. Filters on one device share it. */
  whorl_context *Context() const { return this->SharedContext.get(); }
  /** Throws the core's message unless `status` is WHORL_OK. */
  void Check(int status) const;
  Selection Selected(int slot) const;
  /** The same, on the side of the input where an array of that name is. */
  Selection Selected(int slot, const whorl::Survey &input) const;
  /** Collective. Whether each of several ranks is asked for the whole output, as for the shape of a glyph. */
  static bool AllWantTheWhole(vtkInformationVector **inputs);
  /** Warns once, however many ranks call it. */
  void Warn(const std::string &text);

  int RequestDataObject(vtkInformation *, vtkInformationVector **, vtkInformationVector *) override;
  int RequestInformation(vtkInformation *, vtkInformationVector **, vtkInformationVector *) override;
  int RequestUpdateExtent(vtkInformation *, vtkInformationVector **, vtkInformationVector *) override;
  int RequestData(vtkInformation *, vtkInformationVector **, vtkInformationVector *) override;

private:
  void ExecuteOn(int device, vtkInformationVector **inputs, vtkInformationVector *outputs,
                 bool mayRetry = true);
  void ExecuteOnBestDevice(vtkInformationVector **inputs, vtkInformationVector *outputs);
  void DescribeRun(vtkInformationVector *outputs, double seconds);
  bool HoldsGrid(int port);
  void LabelPieces(vtkInformation *input, vtkInformationVector *outputs);
  static bool ReportProgress(double fraction, void *filter);

  int Device = 0;
  std::map<int, Selection> Selections;
  std::shared_ptr<whorl_context> SharedContext;
  std::chrono::steady_clock::time_point LastProgress;
};

#endif
