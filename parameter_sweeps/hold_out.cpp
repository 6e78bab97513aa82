#include "parameter_sweeps/hold_out.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "core/random.h"

namespace fluxloop {
namespace {

/// Cases that agree in some of the parameters, by the values of those.
using Families = std::map<std::vector<double>, std::vector<std::size_t>>;

Families families_by(const Study& study, const std::function<bool(const Parameter&)>& counts) {
  const auto& parameters = study.design().parameters();
  const auto& values = study.survey().values;
  Families families;
  for (std::size_t index = 0; index < values.size(); ++index) {
    std::vector<double> key;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      if (counts(parameters[i])) key.push_back(values[index][i]);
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

/// Single cases that have a field, sparing one of each family if that leaves any.
std::vector<std::vector<std::size_t>> single_cases(const Study& study, const Families& families) {
  const std::size_t spared = families.size() < study.design().size() ? 1 : 0;
  const auto is_zero = [&](std::size_t index) {
    return std::ranges::all_of(study.make_case(index).problem->source_signals({}),
                               [](double value) { return value == 0; });
  };
  std::vector<std::vector<std::size_t>> singles;
  for (auto [key, cases] : families) {
    std::erase_if(cases, is_zero);
    for (std::size_t i = 0; i + spared < cases.size(); ++i) singles.push_back({cases[i]});
  }
  return singles;
}

}  // namespace

std::vector<bool> hold_out(const Study& study) {
  std::vector<bool> held_out(study.design().size());
  if (held_out.size() < 2) return held_out;
  Random random(study.dataset().seed, held_out.size());
  // Holds out a share of `units`, and at least one, from among the candidates.
  const auto choose = [&](std::vector<std::vector<std::size_t>> candidates, double units) {
    if (candidates.empty()) return false;
    std::ranges::shuffle(candidates, random.engine());
    candidates.resize(std::clamp<std::size_t>(std::lround(study.dataset().held_out * units), 1,
                                              candidates.size()));
    for (const auto& cases : candidates) {
      for (const std::size_t index : cases) held_out[index] = true;
    }
    return true;
  };

  // A field can change so much with a dimension that only a value never seen in any case tests it.
  const auto& parameters = study.design().parameters();
  const auto dimensions =
      static_cast<double>(std::ranges::count(parameters, Role::geometry, &Parameter::role));
  bool chosen = false;
  for (const Parameter& dimension : parameters) {
    if (dimension.role != Role::geometry) continue;
    const Families levels =
        families_by(study, [&](const Parameter& other) { return other.key == dimension.key; });
    chosen =
        choose(inner_families(levels), static_cast<double>(levels.size()) / dimensions) || chosen;
  }
  const Families families =
      families_by(study, [](const Parameter& other) { return other.role >= Role::material; });
  if (!chosen && !choose(inner_families(families), static_cast<double>(families.size()))) {
    choose(single_cases(study, families), static_cast<double>(held_out.size()));
  }
  return held_out;
}

}  // namespace fluxloop
