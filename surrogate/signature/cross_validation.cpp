#include "surrogate/signature/cross_validation.h"

#include <algorithm>
#include <numeric>

#include "core/progress.h"
#include "core/random.h"

namespace fluxloop::signature {

std::vector<std::size_t> shuffled_probes(const Measurement& measured, int seed, std::size_t most) {
  std::vector<std::size_t> probes(measured.points.size());
  std::iota(probes.begin(), probes.end(), 0);
  std::ranges::shuffle(probes, Random(seed, 0).engine());
  probes.resize(std::min(probes.size(), most));
  return probes;
}

FitOutcome fit_and_cross_validate(const FitRequest& request, const Fit& fit) {
  constexpr std::size_t folds = 5;
  const Measurement& measured = request.measured;
  // Another order than that in which a search picks its validation probes.
  const std::vector<std::size_t> probes = shuffled_probes(measured, request.seed / 2 + 7919);
  const Stopwatch watch;
  FitOutcome outcome{
      .fit = fit(measured), .explained = measured, .cross_validation = "five folds of the probes"};
  outcome.findings["fit_seconds"] = watch.seconds();
  outcome.cross_validated =
      request.spread(folds, measured.flux.size(), [&](std::size_t fold, std::span<double> out) {
        std::vector<std::size_t> kept;
        std::vector<std::size_t> left_out;
        for (std::size_t i = 0; i < probes.size(); ++i)
          (i % folds == fold ? left_out : kept).push_back(probes[i]);
        const std::vector<double> flux =
            fit(measured.subset(kept))->predict(measured.subset(left_out).points);
        for (std::size_t i = 0; i < flux.size(); ++i) out[3 * left_out[i / 3] + i % 3] = flux[i];
      });
  return outcome;
}

}  // namespace fluxloop::signature
