#include "vtkWhorlAlgorithm.h"

#include "support/Arrays.h"
#include "support/DeviceCache.h"
#include "support/Error.h"

#include <vtkDataObject.h>
#include <vtkFieldData.h>
#include <vtkInformation.h>
#include <vtkInformationVector.h>
#include <vtkMultiProcessController.h>
#include <vtkNew.h>
#include <vtkStreamingDemandDrivenPipeline.h>
#include <vtkStringArray.h>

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
  const whorl_status status = whorl_context_create(device, 0, &created);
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

// Results depend on the whole grid, whatever part of them is asked for.
int vtkWhorlAlgorithm::RequestUpdateExtent(vtkInformation * /*request*/, vtkInformationVector **inputs,
                                           vtkInformationVector * /*outputs*/) {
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
  const auto context = ContextFor(static_cast<whorl_device>(device));
  if (context != this->SharedContext) {
    this->ReleaseDeviceData();
    this->SharedContext = context;
  }
  whorl_context_set_progress(context.get(), ReportProgress, this);
  const std::shared_ptr<whorl_context> unhook(
      context.get(), [](whorl_context *used) { whorl_context_set_progress(used, nullptr, nullptr); });
  try {
    this->Execute(inputs, outputs);
  } catch (const whorl::Error &error) {
    if (error.Status != WHORL_OUT_OF_MEMORY) {
      throw;
    }
    this->ReleaseDeviceData();
    const bool madeRoom = whorl::ForgetDeviceCopies(context.get());
    whorl_context_trim(context.get());
    if (!madeRoom || !mayRetry) {
      throw;
    }
    ClearOutputs(outputs);
    this->ExecuteOn(device, inputs, outputs, false);
  }
}

int vtkWhorlAlgorithm::RequestData(vtkInformation * /*request*/, vtkInformationVector **inputs,
                                   vtkInformationVector *outputs) {
  const auto start = Clock::now();
  this->LastProgress = {};
  this->AbortExecute = 0; // the executive leaves it set after a cancel
  try {
    vtkMultiProcessController *controller = vtkMultiProcessController::GetGlobalController();
    if (controller && controller->GetNumberOfProcesses() > 1) {
      throw whorl::Error(
          "Whorl does not run on several MPI ranks, because a solve on each piece alone would be "
          "wrong. Run ParaView on one rank.");
    }
    const bool automatic = this->Device == WHORL_DEVICE_AUTO;
    try {
      this->ExecuteOn(automatic && !this->PrefersGPU(inputs) ? WHORL_DEVICE_CPU : this->Device, inputs,
                      outputs);
    } catch (const whorl::Error &error) {
      if (!automatic || error.Status != WHORL_OUT_OF_MEMORY || !this->Context() ||
          whorl_context_device(this->Context()) != WHORL_DEVICE_GPU) {
        throw;
      }
      vtkWarningMacro("Running on the CPU instead. " << error.what());
      ClearOutputs(outputs);
      this->ExecuteOn(WHORL_DEVICE_CPU, inputs, outputs);
    }
  } catch (const whorl::Error &error) {
    ClearOutputs(outputs);
    if (error.Status != WHORL_CANCELLED) {
      vtkErrorMacro(<< error.what());
    }
    return 1;
  } catch (const std::bad_alloc &) {
    ClearOutputs(outputs);
    vtkErrorMacro("Too little host memory. Free some, or use a smaller part of the grid.");
    return 1;
  }

  vtkNew<vtkStringArray> device;
  device->SetName("WhorlDevice");
  device->InsertNextValue(whorl_context_device_name(this->Context()));
  const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
  for (int port = 0; port < this->GetNumberOfOutputPorts(); ++port) {
    vtkDataObject *output = vtkDataObject::GetData(outputs, port);
    output->GetFieldData()->AddArray(device);
    whorl::AddField(output, "WhorlSeconds", {seconds});
  }
  return 1;
}
