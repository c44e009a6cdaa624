#include "vtkWhorlAlgorithm.h"

#include "support/Arrays.h"
#include "support/DeviceCache.h"
#include "support/Error.h"
#include "support/Lines.h"
#include "support/Survey.h"

#include <vtkDataObject.h>
#include <vtkFieldData.h>
#include <vtkInformation.h>
#include <vtkInformationVector.h>
#include <vtkNew.h>
#include <vtkPolyData.h>
#include <vtkStreamingDemandDrivenPipeline.h>
#include <vtkStringArray.h>

#include <algorithm>
#include <cstring>

namespace {

using Clock = std::chrono::steady_clock;
using Pipeline = vtkStreamingDemandDrivenPipeline;

/// One context a device, alive while any filter uses it.
std::shared_ptr<whorl_context> ContextFor(whorl_device device) {
  static std::weak_ptr<whorl_context> gpu, cpu;
  if (auto running = (device == WHORL_DEVICE_CPU ? cpu : gpu).lock()) {
    return running;
  }
  whorl_context *created = nullptr;
  const int ordinal = device == WHORL_DEVICE_CPU ? 0 : whorl_team_gpu(whorl::Team());
  const whorl_status status = whorl_context_create(device, ordinal, &created);
  const std::shared_ptr<whorl_context> context(created, [](whorl_context *unused) {
    whorl::ForgetDeviceCopies(unused);
    whorl_context_destroy(unused);
  });
  whorl::Require(created, status);
  auto &shared = whorl_context_device(created) == WHORL_DEVICE_CPU ? cpu : gpu;
  if (shared.expired()) {
    shared = context;
  }
  return shared.lock();
}

bool FollowsInput(vtkAlgorithm *filter, int port) {
  return strcmp(filter->GetOutputPortInformation(port)->Get(vtkDataObject::DATA_TYPE_NAME()),
                "vtkDataObject") == 0;
}

void ClearOutputs(vtkInformationVector *outputs) {
  for (int port = 0; port < outputs->GetNumberOfInformationObjects(); ++port) {
    vtkDataObject::GetData(outputs, port)->Initialize();
  }
}

} // namespace

vtkWhorlAlgorithm::vtkWhorlAlgorithm() = default;
vtkWhorlAlgorithm::~vtkWhorlAlgorithm() = default;

void vtkWhorlAlgorithm::SelectArray(int slot, int /*port*/, int /*connection*/, int association,
                                    const char *name) {
  const Selection selection{association, name && strcmp(name, "None") != 0 ? name : ""};
  Selection &kept = this->Selections[slot];
  if (kept.Association != selection.Association || kept.Name != selection.Name) {
    kept = selection;
    this->Modified();
  }
}

vtkWhorlAlgorithm::Selection vtkWhorlAlgorithm::Selected(int slot) const {
  const auto found = this->Selections.find(slot);
  return found == this->Selections.end() ? Selection() : found->second;
}

vtkWhorlAlgorithm::Selection vtkWhorlAlgorithm::Selected(int slot, const whorl::Survey &input) const {
  const Selection selection = this->Selected(slot);
  return {input.WhereIs(selection.Association, selection.Name), selection.Name};
}

bool vtkWhorlAlgorithm::AllWantTheWhole(vtkInformationVector **inputs) {
  return whorl::Team() &&
         whorl::OnAllRanks(Pipeline::GetUpdateNumberOfPieces(inputs[0]->GetInformationObject(0)) == 1);
}

void vtkWhorlAlgorithm::Warn(const std::string &text) {
  if (whorl::Rank() == 0) {
    vtkWarningMacro(<< text);
  }
}

bool vtkWhorlAlgorithm::HoldsGrid(int port) { return FollowsInput(this, port) && this->FillsPort(port); }

bool vtkWhorlAlgorithm::PrefersGPU(vtkInformationVector ** /*inputs*/) { return true; }

bool vtkWhorlAlgorithm::FillsPort(int /*port*/) { return true; }

void vtkWhorlAlgorithm::ReleaseDeviceData() {}

void vtkWhorlAlgorithm::Check(int status) const {
  whorl::Require(this->Context(), static_cast<whorl_status>(status));
}

int vtkWhorlAlgorithm::RequestDataObject(vtkInformation * /*request*/, vtkInformationVector **inputs,
                                         vtkInformationVector *outputs) {
  vtkDataObject *input = vtkDataObject::GetData(inputs[0]);
  for (int port = 0; input && port < this->GetNumberOfOutputPorts(); ++port) {
    if (FollowsInput(this, port)) {
      SetOutputDataObject(input->GetDataObjectType(), outputs->GetInformationObject(port), true);
    }
  }
  return input != nullptr;
}

int vtkWhorlAlgorithm::RequestInformation(vtkInformation * /*request*/, vtkInformationVector ** /*inputs*/,
                                          vtkInformationVector *outputs) {
  for (int port = 0; port < this->GetNumberOfOutputPorts(); ++port) {
    vtkInformation *output = outputs->GetInformationObject(port);
    if (!FollowsInput(this, port)) {
      output->Remove(Pipeline::WHOLE_EXTENT());
    } else if (!this->FillsPort(port) && output->Has(Pipeline::WHOLE_EXTENT())) {
      const int nothing[6] = {0, -1, 0, -1, 0, -1}; // else each update finds it short and runs the filter again
      output->Set(Pipeline::WHOLE_EXTENT(), nothing, 6);
    }
  }
  return 1;
}

// Results depend on the whole grid, whatever part of them is asked for. Each rank still reads only
// its piece of that extent.
int vtkWhorlAlgorithm::RequestUpdateExtent(vtkInformation * /*request*/, vtkInformationVector **inputs,
                                           vtkInformationVector *outputs) {
  // ParaView asks all polydata for a ghost level. Lines need none, and a grid would be read again for it.
  if (vtkInformation *grid = inputs[0]->GetInformationObject(0); whorl::RankCount() > 1) {
    int levels = 0;
    for (int port = 0; port < this->GetNumberOfOutputPorts(); ++port) {
      if (this->HoldsGrid(port) || !grid->Has(Pipeline::WHOLE_EXTENT())) {
        levels = std::max(levels, Pipeline::GetUpdateGhostLevel(outputs->GetInformationObject(port)));
      }
    }
    grid->Set(Pipeline::UPDATE_NUMBER_OF_GHOST_LEVELS(), levels);
  }
  for (int port = 0; port < this->GetNumberOfInputPorts(); ++port) {
    vtkInformation *input = inputs[port]->GetInformationObject(0);
    if (input && input->Has(Pipeline::WHOLE_EXTENT())) {
      input->Set(Pipeline::UPDATE_EXTENT(), input->Get(Pipeline::WHOLE_EXTENT()), 6);
    }
  }
  return 1;
}

bool vtkWhorlAlgorithm::ReportProgress(double fraction, void *filter) {
  auto *self = static_cast<vtkWhorlAlgorithm *>(filter);
  if (Clock::now() - self->LastProgress > std::chrono::milliseconds(30)) { // each report may repaint the GUI
    self->UpdateProgress(fraction);
    self->LastProgress = Clock::now();
  }
  return self->GetAbortExecute() != 0;
}

void vtkWhorlAlgorithm::ExecuteOn(int device, vtkInformationVector **inputs, vtkInformationVector *outputs,
                                  bool mayRetry) {
  try {
    whorl::Together([&] {
      const auto context = ContextFor(static_cast<whorl_device>(device));
      if (context != this->SharedContext) {
        this->ReleaseDeviceData();
        this->SharedContext = context;
      }
      whorl_context_set_progress(context.get(), ReportProgress, this);
      const std::shared_ptr<whorl_context> unhook(
          context.get(), [](whorl_context *used) { whorl_context_set_progress(used, nullptr, nullptr); });
      this->Execute(inputs, outputs);
      for (int port = 0; port < this->GetNumberOfOutputPorts(); ++port) {
        if (!FollowsInput(this, port) && AllWantTheWhole(inputs)) {
          whorl::GatherLines(vtkPolyData::GetData(outputs, port));
        }
      }
    });
  } catch (const whorl::Error &error) {
    if (error.Status != WHORL_OUT_OF_MEMORY) {
      throw;
    }
    this->ReleaseDeviceData();
    const bool madeRoom = whorl::ForgetDeviceCopies(this->Context());
    if (this->Context()) {
      whorl_context_trim(this->Context());
    }
    if (!whorl::OnAnyRank(madeRoom) || !mayRetry) {
      throw;
    }
    ClearOutputs(outputs);
    this->ExecuteOn(device, inputs, outputs, false);
  }
}

void vtkWhorlAlgorithm::ExecuteOnBestDevice(vtkInformationVector **inputs, vtkInformationVector *outputs) {
  const bool automatic = this->Device == WHORL_DEVICE_AUTO;
  try {
    this->ExecuteOn(automatic && !this->PrefersGPU(inputs) ? WHORL_DEVICE_CPU : this->Device, inputs, outputs);
  } catch (const whorl::Error &error) {
    if (!automatic || error.Status != WHORL_OUT_OF_MEMORY ||
        !whorl::OnAnyRank(this->Context() && whorl_context_device(this->Context()) == WHORL_DEVICE_GPU)) {
      throw;
    }
    this->Warn(std::string("Running on the CPU instead. ") + error.what());
    ClearOutputs(outputs);
    this->ExecuteOn(WHORL_DEVICE_CPU, inputs, outputs);
  }
}

// Each rank's executive decides from these labels whether to run the filter again. Left to itself it would go
// by the rank's own extent, and some ranks would run alone and wait for ever.
void vtkWhorlAlgorithm::LabelPieces(vtkInformation *input, vtkInformationVector *outputs) {
  constexpr int AnyLevel = 255;
  for (int port = 0; port < this->GetNumberOfOutputPorts(); ++port) {
    vtkInformation *request = outputs->GetInformationObject(port);
    vtkInformation *data = vtkDataObject::GetData(request)->GetInformation();
    data->Set(vtkDataObject::DATA_PIECE_NUMBER(), Pipeline::GetUpdatePiece(input));
    data->Set(vtkDataObject::DATA_NUMBER_OF_PIECES(), Pipeline::GetUpdateNumberOfPieces(input));
    data->Set(vtkDataObject::DATA_NUMBER_OF_GHOST_LEVELS(),
              this->HoldsGrid(port) ? Pipeline::GetUpdateGhostLevel(input) : AnyLevel);
    if (const int *whole = request->Get(Pipeline::WHOLE_EXTENT())) {
      data->Set(vtkDataObject::ALL_PIECES_EXTENT(), whole, 6);
      request->Remove(vtkDataObject::ALL_PIECES_EXTENT()); // else the extent that was asked for replaces it
    }
  }
}

int vtkWhorlAlgorithm::RequestData(vtkInformation * /*request*/, vtkInformationVector **inputs,
                                   vtkInformationVector *outputs) {
  const auto start = Clock::now();
  this->LastProgress = {};
  this->AbortExecute = 0; // the executive leaves it set after a cancel
  bool failed = false;
  try {
    if (whorl::OnAnyRank(this->GetAbortOutput())) { // a filter upstream was cancelled, and will run again
      this->SetAbortOutput(true);
      throw whorl::Error("", WHORL_CANCELLED);
    }
    this->ExecuteOnBestDevice(inputs, outputs);
    this->DescribeRun(outputs, std::chrono::duration<double>(Clock::now() - start).count());
  } catch (const whorl::Error &error) {
    failed = true;
    ClearOutputs(outputs);
    if (error.Status != WHORL_CANCELLED && whorl::Rank() == 0) {
      vtkErrorMacro(<< error.what());
    }
  }
  if (whorl::RankCount() > 1) {
    this->AbortExecute = 0; // else filters downstream would stop on some ranks only
  }
  if (whorl::RankCount() > 1 || failed) { // an empty grid, too, falls short of the extent that was asked for
    this->LabelPieces(inputs[0]->GetInformationObject(0), outputs);
  }
  return 1;
}

void vtkWhorlAlgorithm::DescribeRun(vtkInformationVector *outputs, double seconds) {
  vtkNew<vtkStringArray> device;
  device->SetName("WhorlDevice");
  device->InsertNextValue(whorl_context_device_name(this->Context()));
  for (int port = 0; port < this->GetNumberOfOutputPorts(); ++port) {
    vtkDataObject *output = vtkDataObject::GetData(outputs, port);
    output->GetFieldData()->AddArray(device);
    whorl::AddField(output, "WhorlSeconds", {seconds});
  }
}
