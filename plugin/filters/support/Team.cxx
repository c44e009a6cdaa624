#include "Team.h"

#include "Error.h"

#include <vtkMultiProcessController.h>
#if VTK_MODULE_ENABLE_VTK_ParallelMPI
#include <vtkMPI.h>
#include <vtkMPICommunicator.h>
#endif

#include <cstdlib>
#include <memory>
#include <optional>

namespace whorl {

namespace {

vtkMultiProcessController *Controller() { return vtkMultiProcessController::GetGlobalController(); }

whorl_team *NewTeam() {
  whorl_team *team = nullptr;
#if VTK_MODULE_ENABLE_VTK_ParallelMPI
  auto *communicator = vtkMPICommunicator::SafeDownCast(Controller()->GetCommunicator());
  if (communicator && whorl_team_create(communicator->GetMPIComm()->GetHandle(), &team) == WHORL_OK) {
    whorl_team_share_cores(team);
    return team;
  }
#endif
  whorl_team_destroy(team);
  throw Error("This build of Whorl cannot use ParaView's MPI. Build it with WHORL_MPI on, or run on one rank.");
}

} // namespace

int Rank() { return Controller() ? Controller()->GetLocalProcessId() : 0; }

int RankCount() { return Controller() ? Controller()->GetNumberOfProcesses() : 1; }

whorl_team *Team() {
  if (RankCount() == 1) {
    return nullptr;
  }
  static whorl_team *team = NewTeam(); // never destroyed, since filters may outlive static objects
  return team;
}

void Together(const std::function<void()> &work) {
  whorl_team *team = Team();
  std::optional<Error> failure;
  try {
    work();
  } catch (const Error &error) {
    failure = error;
  } catch (const std::bad_alloc &) {
    failure = Error("Too little host memory. Free some, or use a smaller part of the grid.");
  }
  if (team) {
    RequireOfTeam(whorl_team_agree(team, failure ? failure->Status : WHORL_OK, failure ? failure->what() : ""));
  }
  if (failure) {
    throw Error(*failure);
  }
}

void RequireOfTeam(whorl_status status) {
  if (status != WHORL_OK) {
    throw Error(whorl_team_message(Team()), status);
  }
}

std::vector<std::string> Gather(const std::string &own) {
  if (!Team()) {
    return {own};
  }
  std::vector<size_t> sizes(RankCount());
  void *all = nullptr;
  RequireOfTeam(whorl_team_gather(Team(), own.data(), own.size(), &all, sizes.data()));
  const std::unique_ptr<void, void (*)(void *)> owner(all, std::free);
  std::vector<std::string> parts;
  const char *next = static_cast<const char *>(all);
  for (const size_t size : sizes) {
    parts.emplace_back(next, next + size);
    next += size;
  }
  return parts;
}

int64_t SumOverRanks(int64_t own) {
  int64_t sum = 0;
  for (const std::vector<int64_t> &part : GatherLists<int64_t>({own})) {
    sum += part[0];
  }
  return sum;
}

} // namespace whorl
