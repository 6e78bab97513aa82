#include "parameter_sweeps/rounds.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>

#include "core/progress.h"
#include "parallel/broadcast.h"

namespace fluxloop {
namespace {

constexpr std::size_t most_suspects_told = 10;
/// Each degree of suspicion leaves so much of the ranks at work.
constexpr double share_of_workers = 0.25;

void tell_of_interruptions(const CaseStore& store) {
  std::multimap<int, std::size_t, std::greater<>> cases;
  for (const auto& [index, count] : store.interruptions()) cases.emplace(count, index);
  if (cases.empty()) return;
  if (const auto [count, index] = *cases.begin(); count == 1) {
    tell(fmt::format("an earlier job ended while it solved {}{}",
                     store.study().describe_case(index),
                     cases.size() > 1 ? fmt::format(" and {} more", cases.size() - 1) : ""));
    return;
  }
  std::size_t told = 0;
  for (const auto& [count, index] : cases) {
    if (count == 1 || ++told > most_suspects_told) break;
    tell(fmt::format("{} earlier jobs ended while they solved {}, so it comes after the others",
                     count, store.study().describe_case(index)));
  }
  tell(
      "if such a case ends this job too, give it more memory or time, or take it out of the "
      "design. The finished cases are kept.");
}

}  // namespace

bool Round::holds(const CaseStore& store, std::size_t index) const {
  const auto found = store.interruptions().find(index);
  return !store.has(index) &&
         suspicion == (found == store.interruptions().end() ? 0 : found->second - 1);
}

std::vector<Round> plan_rounds(const World& world, const CaseStore& store) {
  std::vector<Round> rounds;
  world.on_first_rank([&] {
    tell_of_interruptions(store);
    std::set<int> suspicions{0};
    for (const auto& [index, count] : store.interruptions()) suspicions.insert(count - 1);
    for (const int suspicion : suspicions) {
      const double workers = world.size() * std::pow(share_of_workers, suspicion);
      rounds.push_back({suspicion, std::max(1, static_cast<int>(workers))});
    }
  });
  return of_first_rank(world, rounds);
}

}  // namespace fluxloop
