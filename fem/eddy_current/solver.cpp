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

/// The first `size` vectors of a Krylov basis, times a factor.
struct Selection {
  std::size_t size = 0;
  double factor = 1;
  Unfolding unfolding;
};

NodalModes nodal_modes(KrylovBasis& basis, const Selection& selection) {
  const std::size_t size = selection.size;
  const Device& device = basis.device();
  const std::size_t count = device.node_count();
  std::vector<const double*> fields;
  std::vector<const double*> potentials{basis.direct_potential().data()};
  for (std::size_t component = 0; component < 4; ++component) {
    for (std::size_t k = 0; k < size; ++k)
      (component < 3 ? fields : potentials)
          .push_back(&basis.projection().fields(k)[component * count]);
  }
  const auto nodes = device.conductors->nodes();
  std::vector<const double*> loads;
  for (std::size_t i = 0; i < 3 * size; ++i)
    loads.push_back(&basis.projection().load(i % size)[i / size * nodes.size()]);
  const auto reader = [factor = selection.factor](std::vector<const double*> columns) {
    return [factor, columns = std::move(columns)](std::size_t node, double* out) {
      for (const double* column : columns) *out++ = factor * column[node];
    };
  };
  return {&device.space(),
          size,
          size + 1,
          reader(std::move(fields)),
          reader(std::move(potentials)),
          [nodes, read = reader(std::move(loads))](std::size_t node, double* out) {
            read(std::ranges::lower_bound(nodes, node) - nodes.begin(), out);
          },
          [&device](std::size_t cell) { return device.regions[cell]; },
          selection.unfolding,
          [&device](std::span<double> values) { device.ranks.sum(values); }};
}

// Each rank does these on its piece.

std::shared_ptr<KrylovBasis> start_basis(const std::shared_ptr<Device>& device,
                                         const std::vector<double>& ratios,
                                         const std::vector<double>& direction) {
  return std::make_shared<KrylovBasis>(device, ratios, device->combine(direction));
}

std::size_t grow(const std::shared_ptr<KrylovBasis>& basis, std::size_t size) {
  return basis->projection().grow_to(size);
}

Eigen::MatrixXd flux_at(const std::shared_ptr<KrylovBasis>& basis, const Selection& selection,
                        const std::vector<Point>& points) {
  return flux_modes(nodal_modes(*basis, selection), points);
}

FurtherModes further_at(const std::shared_ptr<KrylovBasis>& basis, const Selection& selection,
                        const std::vector<Point>& points, const std::vector<int>& regions) {
  return further_modes(nodal_modes(*basis, selection), points, regions);
}

/// All that a device is made from, but for what stays the same in one solver.
struct DeviceKey {
  /// The settings of the mesh, among which is the checksum of its file.
  std::vector<std::tuple<std::string, std::optional<double>, std::string>> shape;
  DevicePlan plan;  ///< Which of a file's groups conduct, are coils, or are terminals.
  std::string linear_solver;
  double linear_tolerance = 0;
  Team* team = nullptr;

  bool operator==(const DeviceKey&) const = default;
};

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
    return device_ ? device_.own()->most_iterations() : 0;
  }

  std::unique_ptr<Solution> solve(const Case& job) override {
    const auto problem = std::dynamic_pointer_cast<const EddyCurrentProblem>(job.problem);
    prepare(job, problem->ratios(), Use::fields);
    Trajectory path = basis_.own()->projection().solve(
        problem->forcing(), problem->largest_conductivity(), problem->settings().tolerance,
        [&](std::size_t size) { basis_.call<&grow>(size); });
    const Selection modes{path.size, problem->field_factor(), Unfolding::of(*problem)};
    KrylovFields fields{
        [modes, basis = basis_](std::span<const Point> points) {
          return basis.call<&flux_at>(modes, std::vector(points.begin(), points.end()));
        },
        [modes, basis = basis_](std::span<const Point> points, std::span<const int> regions) {
          return basis.call<&further_at>(modes, std::vector(points.begin(), points.end()),
                                         std::vector(regions.begin(), regions.end()));
        },
        basis_.own()->resistance()};
    return std::make_unique<ModalSolution>(problem, std::move(fields), std::move(path));
  }

  std::unique_ptr<Stepper> start(const Case& job) override {
    dynamic_cast<const EddyCurrentProblem&>(*job.problem).require_current();
    prepare_device(job);
    return std::make_unique<SolverStepper>(device_.own(), finest_scale_, job);
  }

  std::unique_ptr<ReducedModel> teach(const ReducedModel* pupil, const Case& job,
                                      const ProjectedStepper* from) override {
    const auto& problem = dynamic_cast<const EddyCurrentProblem&>(*job.problem);
    const std::vector<double> conductivities =
        from != nullptr ? from->conductivities() : problem.conductivities();
    prepare(job, ratios_of(conductivities));
    const auto known = pupil != nullptr ? dynamic_cast<const Reduced&>(*pupil).basis() : nullptr;
    Teacher teacher(device_.own(), problem, finest_scale_, known);
    teacher.add_lesson(*basis_.own(), conductivities);
    if (from != nullptr)
      teacher.add_state(load_of(*device_.own(), *known, from->coordinates()),
                        basis_.own()->ratios());
    return std::make_unique<Reduced>(teacher.finish());
  }

  std::unique_ptr<Stepper> take_over(const ReducedModel& pupil, const Case& job,
                                     const ProjectedStepper& from) override {
    prepare_device(job);
    return std::make_unique<SolverStepper>(device_.own(), job,
                                           *dynamic_cast<const Reduced&>(pupil).basis(), from);
  }

 private:
  /// To step or to teach takes the whole device on one rank, and closer solves.
  enum class Use { fields, projection };

  // These keep what the last case left if this one's settings do not touch it.
  void prepare_device(const Case& job, Use use = Use::projection) {
    const auto* meshed = dynamic_cast<const MeshedProblem*>(job.problem.get());
    const double tolerance =
        meshed != nullptr ? meshed->linear_tolerance(use == Use::projection) : 0;
    Team* team = tolerance > 0 && use == Use::fields ? team_ : nullptr;
    const auto& problem = dynamic_cast<const EddyCurrentProblem&>(*job.problem);
    DeviceKey key{{}, {}, problem.settings().linear_solver, tolerance, team};
    for (const Setting& setting : job.settings) {
      if (setting.role == Role::geometry)
        key.shape.emplace_back(setting.key, setting.number, setting.text);
    }
    if (meshed != nullptr) key.plan = meshed->geometry().device().plan;
    if (device_ && key == key_) return;
    basis_ = {};
    device_ = {};
    const int order = problem.settings().order - demotion_;
    device_ = meshed != nullptr ? make_device(*meshed, order, tolerance, team)
                                : make_device(dynamic_cast<const BlockProblem&>(*job.problem),
                                              finest_scale_, order);
    key_ = std::move(key);
  }

  void prepare(const Case& job, const std::vector<double>& ratios, Use use = Use::projection) {
    prepare_device(job, use);
    std::vector<double> direction =
        dynamic_cast<const EddyCurrentProblem&>(*job.problem).direction();
    if (basis_ && ratios == basis_.own()->ratios() && direction == direction_) return;
    basis_ = {};
    basis_ = device_.derive<&start_basis>(ratios, direction);
    direction_ = std::move(direction);
  }

  double finest_scale_;
  int demotion_;
  Team* team_ = nullptr;
  std::vector<double> direction_;
  DeviceKey key_;
  Distributed<Device> device_;
  Distributed<KrylovBasis> basis_;
};

const Registration registration("eddy_current", SolverFactory{[](double finest_scale) {
                                  return std::make_unique<Solver>(finest_scale);
                                }});

}  // namespace
}  // namespace fluxloop::eddy_current
