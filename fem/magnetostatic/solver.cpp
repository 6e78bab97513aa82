#include "core/registry.h"
#include "core/study.h"
#include "fem/magnetostatic/solution.h"
#include "fem/magnetostatic/teacher.h"
#include "parallel/distributed_object.h"

namespace fluxloop::magnetostatic {
namespace {

constexpr const char* physics = "magnetostatic";
constexpr std::size_t points_at_once = 65536;

std::shared_ptr<PotentialSolver> make_piece(const World& ranks, SteelLayout layout) {
  return std::make_shared<PotentialSolver>(ranks, std::move(layout));
}

std::shared_ptr<Signature> magnetise(const std::shared_ptr<PotentialSolver>& solver,
                                     const Loading& loading) {
  solver->set_coefficients(loading.coefficients);
  return std::make_shared<Signature>(solver, loading, solver->respond_to(loading.sources));
}

/// A signature at the hull's size.
class ScaledSignature final : public Solution {
 public:
  ScaledSignature(Distributed<Signature> signature, double scale)
      : signature_(std::move(signature)), scale_(scale) {}

  [[nodiscard]] std::vector<double> flux_density(std::span<const Site> sites) const override {
    std::vector<double> flux;
    while (!sites.empty()) {
      std::vector<Point> points = points_of(sites.first(std::min(sites.size(), points_at_once)));
      for (Point& point : points) point = (1 / scale_) * point;
      std::ranges::copy(signature_.call<&Signature::at>(points), std::back_inserter(flux));
      sites = sites.subspan(points.size());
    }
    return flux;
  }

  [[nodiscard]] std::vector<std::vector<double>> totals() const override {
    return moment_totals(signature_.call<&Signature::moment>(), scale_);
  }

 private:
  Distributed<Signature> signature_;
  double scale_;
};

/// Keeps the mesh while only the scale or the materials change.
class Solver final : public FieldModel, public Projector, public DistributedSolver {
 public:
  void share_with(Team& team) override { team_ = &team; }
  [[nodiscard]] int most_iterations() const override {
    return solver_ ? solver_.own()->most_iterations() : 0;
  }

  std::unique_ptr<Solution> solve(const Case& job) override {
    const auto& problem = dynamic_cast<const MagnetostaticProblem&>(*job.problem);
    prepare(problem, problem.iterates() ? team_ : nullptr);
    const Loading loading{problem.coefficients(), problem.sources(), problem.settings().materials};
    return std::make_unique<ScaledSignature>(solver_.derive<&magnetise>(loading),
                                             problem.settings().scale);
  }

  std::unique_ptr<ReducedModel> teach(const ReducedModel* pupil, const Case& job,
                                      const ProjectedStepper* /*from*/) override {
    const auto& problem = dynamic_cast<const MagnetostaticProblem&>(*job.problem);
    prepare(problem, nullptr);
    PotentialSolver& whole = *solver_.own();
    ReducedBasis known =
        pupil != nullptr ? dynamic_cast<const Reduced&>(*pupil).basis() : ReducedBasis{};
    if (pupil != nullptr && known.roots.size() != whole.dipoles().positions().size())
      throw RunError(
          "the solver's mesh is not the model's, so it cannot teach it. Train the model again.");
    return std::make_unique<Reduced>(
        magnetostatic::teach(std::move(known), whole, problem.coefficients()));
  }

 private:
  void prepare(const MagnetostaticProblem& problem, Team* team) {
    const Settings& settings = problem.settings();
    const Key key{settings.steel, settings.refinement, problem.iterates(), team};
    if (solver_ && key == key_) return;
    solver_ = {};
    SteelLayout whole = lay_out(*settings.steel, settings.refinement, {problem.iterates()});
    solver_ = team == nullptr
                  ? Distributed(make_piece(World::alone(), std::move(whole)))
                  : Distributed<PotentialSolver>::from_pieces<&make_piece>(
                        *team, physics, SteelCutter(std::move(whole), team->members().size()));
    key_ = key;
  }

  using Key = std::tuple<std::shared_ptr<const SteelMesh>, double, bool, Team*>;

  Team* team_ = nullptr;
  Key key_;
  Distributed<PotentialSolver> solver_;
};

const Registration registration(physics, SolverFactory{[](double /*finest_scale*/) {
                                  return std::make_unique<Solver>();
                                }});

}  // namespace
}  // namespace fluxloop::magnetostatic
