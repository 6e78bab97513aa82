#include <cmath>

#include "core/registry.h"
#include "core/study.h"
#include "fem/magnetostatic/potential.h"
#include "fem/magnetostatic/problem.h"

namespace fluxloop::magnetostatic {
namespace {

class Signature final : public Solution {
 public:
  Signature(std::shared_ptr<const MagnetostaticProblem> problem,
            std::shared_ptr<const PotentialSolver> solver, Response response)
      : problem_(std::move(problem)), solver_(std::move(solver)), response_(std::move(response)) {}

  [[nodiscard]] std::vector<double> flux_density(std::span<const Site> sites) const override {
    std::vector<double> flux;
    for (const Site& site : sites) {
      const Vector3 field = at((1 / problem_->settings().scale) * site.point);
      flux.insert(flux.end(), field.begin(), field.end());
    }
    return flux;
  }

  [[nodiscard]] std::vector<std::vector<double>> totals() const override {
    const Vector3 moment = (std::pow(problem_->settings().scale, 3) / mu0) *
                           solver_->dipoles().total(response_.moments);
    return {{moment[0]}, {moment[1]}, {moment[2]}};
  }

 private:
  /// The sum over the magnetisation is far more accurate than the potential's gradient, and holds
  /// beyond the mesh too. Only in and right beside the steel does the gradient do better.
  [[nodiscard]] Vector3 at(const Point& point) const {
    const auto local = solver_->dipoles().within_reach(point)
                           ? solver_->locate(response_.potential, point)
                           : std::nullopt;
    if (!local) return solver_->dipoles().field(response_.moments, point);
    const Material& material = problem_->settings().materials[local->region];
    const Vector3 applied = problem_->settings().applied_field;
    return material.relative_permeability * (applied - local->gradient) + material.remanence -
           applied;
  }

  std::shared_ptr<const MagnetostaticProblem> problem_;
  std::shared_ptr<const PotentialSolver> solver_;
  Response response_;
};

/// Keeps the mesh while only the scale or the materials change, and the response to each unit
/// source while only the sources do.
class Solver final : public FieldModel {
 public:
  std::unique_ptr<Solution> solve(const Case& job) override {
    const auto problem = std::dynamic_pointer_cast<const MagnetostaticProblem>(job.problem);
    const Settings& settings = problem->settings();
    if (!solver_ || settings.steel != steel_ || settings.refinement != refinement_) {
      solver_.reset();
      solver_ = std::make_shared<PotentialSolver>(*settings.steel, settings.refinement);
      steel_ = settings.steel;
      refinement_ = settings.refinement;
      susceptibilities_.clear();
    }
    if (problem->work_key() != susceptibilities_) {
      susceptibilities_ = problem->work_key();
      solver_->set_susceptibilities(susceptibilities_);
      units_.clear();
    }
    Response sum;
    const std::vector<double> sources = problem->sources();
    for (std::size_t i = 0; i < sources.size(); ++i) {
      if (i > 0 && sources[i] == 0) continue;
      if (!units_.contains(i)) units_.emplace(i, solver_->respond(static_cast<int>(i / 3), i % 3));
      add_scaled(sum, sources[i], units_.at(i));
    }
    return std::make_unique<Signature>(problem, solver_, std::move(sum));
  }

 private:
  std::shared_ptr<const SteelMesh> steel_;
  double refinement_ = 0;
  std::shared_ptr<PotentialSolver> solver_;
  std::vector<double> susceptibilities_;
  std::map<std::size_t, Response> units_;
};

const Registration registration("magnetostatic", SolverFactory{[](const Study& /*study*/) {
                                  return std::make_unique<Solver>();
                                }});

}  // namespace
}  // namespace fluxloop::magnetostatic
