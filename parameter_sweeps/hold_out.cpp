#include "parameter_sweeps/hold_out.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/random.h"

namespace fluxloop {
namespace {

/// Cases that agree in some of the parameters, by the values of those.
using Families = std::map<std::vector<double>, std::vector<std::size_t>>;

Families families_by(const Study& study, Role least) {
  const auto& parameters = study.design().parameters();
  const auto& values = study.survey().values;
  Families families;
  for (std::size_t index = 0; index < values.size(); ++index) {
    std::vector<double> key;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      if (parameters[i].role >= least) key.push_back(values[index][i]);
    }
    families[key].push_back(index);
  }
  return families;
}

/// The families that are not at a corner of the range, where a model would have to extrapolate.
std::vector<std::vector<std::size_t>> inner_families(const Families& families) {
  std::vector<double> low = families.begin()->first;
  std::vector<double> high = low;
  for (const auto& [key, cases] : families) {
    for (std::size_t i = 0; i < key.size(); ++i) {
      low[i] = std::min(low[i], key[i]);
      high[i] = std::max(high[i], key[i]);
    }
  }
  std::vector<std::vector<std::size_t>> inner;
  for (const auto& [key, cases] : families) {
    bool corner = true;
    for (std::size_t i = 0; i < key.size(); ++i)
      corner = corner && (key[i] == low[i] || key[i] == high[i]);
    if (!corner) inner.push_back(cases);
  }
  return inner;
}

/// Single cases, sparing one of each family if that leaves any.
std::vector<std::vector<std::size_t>> single_cases(const Families& families, std::size_t count) {
  const std::size_t spared = families.size() < count ? 1 : 0;
  std::vector<std::vector<std::size_t>> singles;
  for (const auto& [key, cases] : families) {
    for (std::size_t i = 0; i + spared < cases.size(); ++i) singles.push_back({cases[i]});
  }
  return singles;
}

}  // namespace

std::vector<bool> hold_out(const Study& study) {
  std::vector<bool> held_out(study.design().size());
  if (held_out.size() < 2) return held_out;
  Families families = families_by(study, Role::geometry);
  auto candidates = inner_families(families);
  if (candidates.empty()) {
    families = families_by(study, Role::material);
    candidates = inner_families(families);
  }
  const std::size_t units = candidates.empty() ? held_out.size() : families.size();
  if (candidates.empty()) candidates = single_cases(families, held_out.size());

  Random random(study.dataset().seed, held_out.size());
  std::ranges::shuffle(candidates, random.engine());
  const auto wanted =
      static_cast<std::size_t>(std::lround(study.dataset().held_out * static_cast<double>(units)));
  candidates.resize(std::clamp<std::size_t>(wanted, 1, candidates.size()));
  for (const auto& cases : candidates) {
    for (const std::size_t index : cases) held_out[index] = true;
  }
  return held_out;
}

}  // namespace fluxloop
