#include "core/trainer.h"

#include <algorithm>
#include <cmath>

namespace fluxloop {

void drop_unanswered(Snapshots& snapshots, std::vector<double>& flux) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < snapshots.sites.size(); ++i) {
    if (std::isnan(flux[3 * i])) continue;
    snapshots.sites[kept] = snapshots.sites[i];
    for (auto* values : {&flux, &snapshots.flux_density}) {
      for (std::size_t axis = 0; axis < 3; ++axis)
        (*values)[3 * kept + axis] = (*values)[3 * i + axis];
    }
    ++kept;
  }
  snapshots.sites.resize(kept);
  snapshots.flux_density.resize(3 * kept);
  flux.resize(3 * kept);
}

}  // namespace fluxloop
