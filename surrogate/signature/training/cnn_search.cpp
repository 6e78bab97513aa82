#include <algorithm>
#include <cmath>
#include <map>
#include <pagmo/algorithms/sga.hpp>
#include <pagmo/population.hpp>
#include <pagmo/problem.hpp>

#include "core/registry.h"
#include "surrogate/signature/cross_validation.h"
#include "surrogate/signature/training/cnn_fit.h"

namespace fluxloop::signature {
namespace {

using Genes = pagmo::vector_double;

// The genes are the spacing, the distance off the axis, the logarithms of the learning rate and of
// the L2 weight, and then the whole numbers: dipoles, kernel, filters and batch.
const Genes lowest{0.7, -0.5, -2.5, -6, 6, 1, 3, 24};
const Genes highest{1, 1, -1.5, -2.5, 20, 3, 12, 80};
constexpr std::size_t whole_genes = 4;

CnnSettings decode(const Genes& genes) {
  const auto whole = [&](std::size_t i) { return static_cast<int>(genes[i]); };
  return {whole(4), genes[0], std::max(genes[1], 0.0), whole(5),
          whole(6), whole(7), std::pow(10, genes[2]),  std::pow(10, genes[3])};
}

Genes encode(const CnnSettings& settings) {
  Genes genes{settings.spacing, settings.off_axis, std::log10(settings.learning_rate),
              std::log10(settings.l2)};
  for (const int whole : {settings.dipoles, settings.kernel, settings.filters, settings.batch})
    genes.push_back(whole);
  for (std::size_t i = 0; i < genes.size(); ++i)
    genes[i] = std::clamp(genes[i], lowest[i], highest[i]);
  return genes;
}

/// The validation error of each candidate that pagmo has asked about; NaN until it is known.
using Scores = std::map<Genes, double>;

/// The problem as pagmo sees it.
struct Tuning {
  Scores* scores = nullptr;

  [[nodiscard]] Genes fitness(const Genes& genes) const {
    return {scores->try_emplace(genes, NAN).first->second};
  }
  [[nodiscard]] std::pair<Genes, Genes> get_bounds() const { return {lowest, highest}; }
  [[nodiscard]] std::size_t get_nix() const { return whole_genes; }
};

void score_new_candidates(const FitRequest& request, Scores& scores) {
  const std::vector<std::size_t> probes = shuffled_probes(request.measured, request.seed);
  const Measurement validation =
      request.measured.subset(std::span(probes).first(probes.size() / 5));
  const Measurement training =
      request.measured.subset(std::span(probes).subspan(probes.size() / 5));
  std::vector<Genes> candidates;
  for (const auto& [genes, score] : scores) {
    if (std::isnan(score)) candidates.push_back(genes);
  }
  const std::vector<double> errors = request.spread(
      candidates.size(), candidates.size(), [&](std::size_t i, std::span<double> out) {
        const auto network =
            train_cnn(decode(candidates[i]), request.sources, training, request.seed);
        out[i] = std::fmin(validation.error_of(network->predict(validation.points)), 1e9);
      });
  for (std::size_t i = 0; i < candidates.size(); ++i) scores[candidates[i]] = errors[i];
}

/// pagmo's genetic algorithm asks about one candidate at a time. So each stage runs twice from the
/// same random state, on every rank: to learn its candidates, which the ranks then share out, and
/// with their scores.
std::pair<CnnSettings, double> search(const FitRequest& request, const CnnSettings& start) {
  Scores scores;
  const auto seed = static_cast<unsigned>(request.seed);
  const auto first_population = [&] {
    pagmo::population population(Tuning{&scores}, start.population - 1, seed);
    population.push_back(encode(start));
    return population;
  };
  first_population();
  score_new_candidates(request, scores);
  pagmo::population population = first_population();
  const pagmo::sga algorithm(1, 0.9, 1, 0.15, 0.15, 2, "binomial", "gaussian", "tournament", seed);
  for (int generation = 0; generation < start.generations; ++generation) {
    request.report((generation + 1.0) / (start.generations + 1));
    pagmo::sga(algorithm).evolve(population);
    score_new_candidates(request, scores);
    population = algorithm.evolve(population);
  }
  request.report(1);
  return {decode(population.champion_x()), population.champion_f()[0]};
}

FitOutcome fit(const FitRequest& request) {
  auto settings = std::any_cast<CnnSettings>(request.settings);
  std::map<std::string, double> findings;
  if (settings.generations > 0)
    std::tie(settings, findings["validation_error"]) = search(request, settings);
  FitOutcome outcome = fit_and_cross_validate(request, [&](const Measurement& part) {
    return train_cnn(settings, request.sources, part, request.seed);
  });
  outcome.findings.merge(findings);
  outcome.findings.insert({{"cnn.dipoles", settings.dipoles},
                           {"cnn.spacing", settings.spacing},
                           {"cnn.off_axis", settings.off_axis},
                           {"cnn.kernel", settings.kernel},
                           {"cnn.filters", settings.filters},
                           {"cnn.batch", settings.batch},
                           {"cnn.learning_rate", settings.learning_rate},
                           {"cnn.l2", settings.l2}});
  return outcome;
}

const Registration registration("cnn", SignatureFitter{fit});

}  // namespace
}  // namespace fluxloop::signature
