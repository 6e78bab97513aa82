#include "core/registry.h"
#include "core/study.h"
#include "fem/magnetostatic/solution.h"
#include "fem/magnetostatic/teacher.h"

namespace fluxloop::magnetostatic {
namespace {

/// Keeps the mesh while only the scale or the materials change, and the response to each unit
/// source while only the sources do.
class Solver final : public FieldModel, public Projector, public DistributedSolver {
 public:
  void share_with(Team& team) override { team_ = &team; }
  [[nodiscard]] int most_iterations() const override {
    return solver_ ? solver_->most_iterations() : 0;
  }

  std::unique_ptr<Solution> solve(const Case& job) override {
    const auto problem = std::dynamic_pointer_cast<const MagnetostaticProblem>(job.problem);
    prepare(*problem);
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
    return make_solution(problem, solver_, std::move(sum));
  }

  std::unique_ptr<ReducedModel> teach(const ReducedModel* pupil, const Case& job,
                                      const ProjectedStepper* /*from*/) override {
    const auto& problem = dynamic_cast<const MagnetostaticProblem&>(*job.problem);
    prepare(problem);
    susceptibilities_.clear();
    ReducedBasis known =
        pupil != nullptr ? dynamic_cast<const Reduced&>(*pupil).basis() : ReducedBasis{};
    if (pupil != nullptr && known.roots.size() != solver_->dipoles().positions().size())
      throw RunError(
          "the solver's mesh is not the model's, so it cannot teach it. Train the model again.");
    return std::make_unique<Reduced>(
        magnetostatic::teach(std::move(known), *solver_, problem.work_key()));
  }

 private:
  void prepare(const MagnetostaticProblem& problem) {
    const Settings& settings = problem.settings();
    if (!solver_ || settings.steel != steel_ || settings.refinement != refinement_ ||
        problem.iterates() != iterates_) {
      solver_.reset();
      solver_ = std::make_shared<PotentialSolver>(
          *settings.steel, settings.refinement,
          LinearMethod{.multigrid = problem.iterates(), .team = team_});
      iterates_ = problem.iterates();
      steel_ = settings.steel;
      refinement_ = settings.refinement;
      susceptibilities_.clear();
    }
  }

  std::shared_ptr<const SteelMesh> steel_;
  double refinement_ = 0;
  bool iterates_ = false;
  Team* team_ = nullptr;
  std::shared_ptr<PotentialSolver> solver_;
  std::vector<double> susceptibilities_;
  std::map<std::size_t, Response> units_;
};

const Registration registration("magnetostatic", SolverFactory{[](double /*finest_scale*/) {
                                  return std::make_unique<Solver>();
                                }});

}  // namespace
}  // namespace fluxloop::magnetostatic
