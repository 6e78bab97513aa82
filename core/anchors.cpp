#include "core/anchors.h"

#include <algorithm>
#include <cmath>

namespace fluxloop {
namespace {

// These are factors on a coefficient.
constexpr double reach = 2;
constexpr double neighbour_distance = 3;
constexpr double nearly_known = 1.7;

}  // namespace

bool Anchors::any_within(double factor, std::span<const double> key) const {
  for (std::size_t anchor = 0; key.size() == width && anchor < count; ++anchor) {
    const auto near = [&](double a, double b) { return std::abs(a - b) <= std::log(factor); };
    if (std::ranges::equal(key, std::span(keys).subspan(anchor * width, width), near)) return true;
  }
  return false;
}

bool Anchors::cover(std::span<const double> key) const {
  return any_within(reach, key);
}

std::vector<Anchors::Key> Anchors::add(const Key& key) {
  width = key.size();
  std::vector<Key> added;
  const auto append = [&](const Key& anchor) {
    keys.insert(keys.end(), anchor.begin(), anchor.end());
    ++count;
    added.push_back(anchor);
  };
  append(key);
  for (std::size_t i = 0; i < 2 * width; ++i) {
    Key neighbour = key;
    neighbour[i / 2] += (i % 2 == 0 ? 1 : -1) * std::log(neighbour_distance);
    if (!any_within(nearly_known, neighbour)) append(neighbour);
  }
  return added;
}

double mesh_error(double shortfall) {
  return shortfall > 1 ? 0.002 * std::pow(shortfall - 1, 2) + 0.001 * (shortfall - 1) : 0;
}

}  // namespace fluxloop
