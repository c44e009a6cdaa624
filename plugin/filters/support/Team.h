// ParaView's MPI ranks. Every function but Rank() and RankCount() is collective, and trivial on one rank.
//
// All messages go through the core's team, never through VTK's controller. A rank may therefore throw at any
// place within Together(): the call that the others are in, or make next, throws too.
#ifndef WHORL_SUPPORT_TEAM_H
#define WHORL_SUPPORT_TEAM_H

#include <whorl/team.h>

#include <functional>
#include <string>
#include <vector>

namespace whorl {

int Rank();
int RankCount();

/// Null on one rank. Only the first call is collective.
whorl_team *Team();

/// Runs `work`. If it throws on any rank, throws the same Error on all.
void Together(const std::function<void()> &work);

/// Throws the team's message unless `status` is WHORL_OK.
void RequireOfTeam(whorl_status status);

/// The bytes of each rank.
std::vector<std::string> Gather(const std::string &own);

/// The values of each rank. They must be plain data.
template <class T> std::vector<std::vector<T>> GatherLists(const std::vector<T> &own) {
  std::vector<std::vector<T>> lists;
  for (const std::string &bytes :
       Gather({reinterpret_cast<const char *>(own.data()), own.size() * sizeof(T)})) {
    std::vector<T> &list = lists.emplace_back(bytes.size() / sizeof(T));
    bytes.copy(reinterpret_cast<char *>(list.data()), bytes.size());
  }
  return lists;
}

/// A list whose item i comes from the rank owners[i]. Each rank gives its own items, in their order.
template <class T> std::vector<T> GatherItems(const std::vector<int> &owners, const std::vector<T> &own) {
  const std::vector<std::vector<T>> lists = GatherLists(own);
  std::vector<size_t> taken(lists.size());
  std::vector<T> items(owners.size());
  for (size_t item = 0; item < items.size(); ++item) {
    items[item] = lists[owners[item]][taken[owners[item]]++];
  }
  return items;
}

int64_t SumOverRanks(int64_t own);
inline bool OnAnyRank(bool own) { return SumOverRanks(own ? 1 : 0) > 0; }
inline bool OnAllRanks(bool own) { return !OnAnyRank(!own); }

} // namespace whorl

#endif
