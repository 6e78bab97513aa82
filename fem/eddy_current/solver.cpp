#include "core/registry.h"
#include "core/study.h"
#include "fem/eddy_current/block_problem.h"
#include "fem/eddy_current/meshed_problem.h"
#include "fem/eddy_current/reduced.h"
#include "fem/eddy_current/solution.h"
#include "fem/eddy_current/stepper.h"
#include "fem/eddy_current/teacher.h"

namespace fluxloop::eddy_current {
namespace {

/// The first `size` vectors of a Krylov basis. They stay in place however it grows.
NodalModes nodal_modes(KrylovBasis& basis, std::size_t size, double factor) {
  const std::size_t count = basis.device().node_count();
  std::vector<const double*> fields;
  std::vector<const double*> potentials{basis.direct_potential().data()};
  for (std::size_t component = 0; component < 4; ++component) {
    for (std::size_t k = 0; k < size; ++k)
      (component < 3 ? fields : potentials)
          .push_back(&basis.projection().fields(k)[component * count]);
  }
  const auto reader = [factor](std::vector<const double*> columns) {
    return [factor, columns = std::move(columns)](std::size_t node, double* out) {
      for (const double* column : columns) *out++ = factor * column[node];
    };
  };
  return {&basis.device().space(), size, size + 1, reader(std::move(fields)),
          reader(std::move(potentials))};
}

class Solver final : public FieldModel, public Projector, public DistributedSolver {
 public:
  /// Its elements' degree is the case's, less `demotion`.
  explicit Solver(double finest_scale, int demotion = 0)
      : finest_scale_(finest_scale), demotion_(demotion) {}

  [[nodiscard]] std::unique_ptr<FieldModel> coarser(const Case& job) const override {
    if (!dynamic_cast<const EddyCurrentProblem&>(*job.problem).settings().check) return nullptr;
    auto solver = std::make_unique<Solver>(finest_scale_, 1);
    solver->team_ = team_;
    return solver;
  }

  void share_with(Team& team) override { team_ = &team; }
  [[nodiscard]] int most_iterations() const override {
    return device_ ? device_->most_iterations() : 0;
  }

  std::unique_ptr<Solution> solve(const Case& job) override {
    const auto problem = std::dynamic_pointer_cast<const EddyCurrentProblem>(job.problem);
    const Settings& settings = problem->settings();
    prepare(job, problem->ratios());
    Trajectory path = basis_->projection().solve(
        problem->forcing(), problem->largest_conductivity(), settings.tolerance);
    const NodalModes modes = nodal_modes(*basis_, path.size, problem->field_factor());
    KrylovFields fields{[modes, problem, owner = basis_](std::span<const Point> points) {
                          return flux_modes(modes, *problem, points);
                        },
                        [modes, problem](std::span<const Point> points) {
                          return further_modes(modes, *problem, points);
                        },
                        basis_->resistance()};
    return std::make_unique<ModalSolution>(problem, std::move(fields), std::move(path));
  }

  std::unique_ptr<Stepper> start(const Case& job) override {
    dynamic_cast<const EddyCurrentProblem&>(*job.problem).require_current();
    prepare_device(job);
    return std::make_unique<SolverStepper>(device_, finest_scale_, job);
  }

  std::unique_ptr<ReducedModel> teach(const ReducedModel* pupil, const Case& job,
                                      const ProjectedStepper* from) override {
    const auto& problem = dynamic_cast<const EddyCurrentProblem&>(*job.problem);
    const std::vector<double> conductivities =
        from != nullptr ? from->conductivities() : problem.conductivities();
    prepare(job, ratios_of(conductivities));
    const auto known = pupil != nullptr ? dynamic_cast<const Reduced&>(*pupil).basis() : nullptr;
    Teacher teacher(device_, problem, finest_scale_, known);
    teacher.add_lesson(*basis_, conductivities);
    if (from != nullptr)
      teacher.add_state(load_of(*device_, *known, from->coordinates()), basis_->ratios());
    return std::make_unique<Reduced>(teacher.finish());
  }

  std::unique_ptr<Stepper> take_over(const ReducedModel& pupil, const Case& job,
                                     const ProjectedStepper& from) override {
    prepare_device(job);
    return std::make_unique<SolverStepper>(device_, job,
                                           *dynamic_cast<const Reduced&>(pupil).basis(), from);
  }

 private:
  // These keep what the last case left if this one's settings do not touch it.
  void prepare_device(const Case& job) {
    std::vector<std::pair<std::optional<double>, std::string>> shape;
    for (const Setting& setting : job.settings) {
      if (setting.role == Role::geometry) shape.emplace_back(setting.number, setting.text);
    }
    const auto* meshed = dynamic_cast<const MeshedProblem*>(job.problem.get());
    if (meshed != nullptr) shape.emplace_back(meshed->linear_tolerance(), "");
    if (device_ && shape == shape_) return;
    basis_.reset();
    device_.reset();
    const int order =
        dynamic_cast<const EddyCurrentProblem&>(*job.problem).settings().order - demotion_;
    device_ = meshed != nullptr ? make_device(*meshed, order, team_)
                                : make_device(dynamic_cast<const BlockProblem&>(*job.problem),
                                              finest_scale_, order);
    shape_ = std::move(shape);
  }

  void prepare(const Case& job, std::vector<double> ratios) {
    prepare_device(job);
    std::vector<double> direction =
        dynamic_cast<const EddyCurrentProblem&>(*job.problem).direction();
    if (basis_ && ratios == basis_->ratios() && direction == direction_) return;
    basis_.reset();
    basis_ = std::make_shared<KrylovBasis>(device_, std::move(ratios), device_->combine(direction));
    direction_ = std::move(direction);
  }

  double finest_scale_;
  int demotion_;
  Team* team_ = nullptr;
  std::vector<double> direction_;
  std::vector<std::pair<std::optional<double>, std::string>> shape_;
  std::shared_ptr<Device> device_;
  std::shared_ptr<KrylovBasis> basis_;
};

const Registration registration("eddy_current", SolverFactory{[](double finest_scale) {
                                  return std::make_unique<Solver>(finest_scale);
                                }});

}  // namespace
}  // namespace fluxloop::eddy_current
