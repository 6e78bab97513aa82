// With mu = mu0 everywhere and the Coulomb gauge, curl curl A = mu0 J is one Poisson problem for
// each component of A. Eliminating phi leaves S a' + K a = g I, where g is the load of the direct
// current, S that of the eddy currents, and only they depend on the conductivities.

#include <algorithm>
#include <cmath>

#include "core/krylov.h"
#include "core/registry.h"
#include "core/study.h"
#include "fem/eddy_current/conductors.h"
#include "fem/eddy_current/solution.h"
#include "fem/laplace_inverse.h"

namespace fluxloop::eddy_current {
namespace {

/// n x A = 0 fixes the tangential components; on a flux-normal mirror the normal one is fixed.
FixedFaces fixed_faces(const Mirrors& mirrors, std::size_t component) {
  FixedFaces fixed{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const bool tangential = axis != component;
    fixed[axis] = {tangential != (mirrors[axis] == Mirror::flux_normal), tangential};
  }
  return fixed;
}

/// All that depends on the geometry alone.
struct Device {
  Device(const EddyCurrentProblem& problem, const GridLines& lines)
      : grid(lines, problem.settings().order), conductors(grid, problem.geometry()) {
    const auto invert =
        problem.settings().linear_solver == "fast" ? diagonalise_laplacian : factorise_laplacian;
    for (std::size_t component = 0; component < 3; ++component) {
      inverses[component] = invert(grid, fixed_faces(problem.geometry().mirrors(), component));
    }
  }

  Discretisation grid;
  Conductors conductors;
  std::array<std::unique_ptr<LaplaceInverse>, 3> inverses;
};

/// All that also depends on the conductivities' ratios, for a largest conductivity of 1 S/m.
/// It can grow only until another one is made on the same device.
class Basis {
 public:
  Basis(std::shared_ptr<Device> device, std::vector<double> ratios)
      : device_(std::move(device)), ratios_(std::move(ratios)), projection_(make_system()) {}
  Basis(const Basis&) = delete;
  Basis& operator=(const Basis&) = delete;
  ~Basis() = default;

  [[nodiscard]] const std::vector<double>& ratios() const { return ratios_; }
  [[nodiscard]] KrylovProjection& projection() { return projection_; }
  /// The mode that holds the potential of a direct current of 1 A, and no A.
  [[nodiscard]] std::span<const double> direct_mode() const { return direct_mode_; }
  [[nodiscard]] double resistance() const { return resistance_; }

 private:
  DiffusionSystem make_system() {
    Conductors& conductors = device_->conductors;
    conductors.set_conductivities(ratios_);
    auto direct = conductors.currents(std::vector<double>(3 * conductors.nodes().size()), 1);
    resistance_ = direct.terminal_potential;
    direct_mode_.resize(4 * device_->grid.space().node_count());
    put_potential(direct.potential, direct_mode_);
    return {std::move(direct.load), [this](std::span<const double> load) { return respond(load); }};
  }

  void put_potential(std::span<const double> potential, std::vector<double>& mode) const {
    const auto nodes = device_->conductors.nodes();
    for (std::size_t i = 0; i < nodes.size(); ++i)
      mode[mode.size() / 4 * 3 + nodes[i]] = potential[i];
  }

  DiffusionSystem::Response respond(std::span<const double> load) const {
    const auto nodes = device_->conductors.nodes();
    const std::size_t count = device_->grid.space().node_count();
    DiffusionSystem::Response response{.fields = std::vector<double>(4 * count)};
    response.state.reserve(load.size());
    for (std::size_t component = 0; component < 3; ++component) {
      const auto field = std::span(response.fields).subspan(component * count, count);
      for (std::size_t i = 0; i < nodes.size(); ++i)
        field[nodes[i]] = mu0 * load[component * nodes.size() + i];
      device_->inverses[component]->solve_in_place(field);
      for (const std::size_t node : nodes) response.state.push_back(field[node]);
    }
    auto eddies = device_->conductors.currents(response.state, 0);
    put_potential(eddies.potential, response.fields);
    for (double& value : eddies.load) value = -value;
    response.inertia = std::move(eddies.load);
    return response;
  }

  std::shared_ptr<Device> device_;
  std::vector<double> ratios_;
  std::vector<double> direct_mode_;
  double resistance_ = 0;
  KrylovProjection projection_;
};

class Solver final : public FieldModel {
 public:
  explicit Solver(double finest_scale) : finest_scale_(finest_scale) {}

  std::unique_ptr<Solution> solve(const Case& job) override {
    const auto problem = std::dynamic_pointer_cast<const EddyCurrentProblem>(job.problem);
    prepare(job, *problem);
    const Settings& settings = problem->settings();
    const double conductivity = problem->largest_conductivity();
    const Trajectory path = basis_->projection().solve(*settings.waveform, settings.times,
                                                       conductivity, settings.tolerance);

    // Each flux-normal mirror halves the current in the part that is meshed; each flux-parallel
    // one halves the voltage across it.
    const Mirrors mirrors = problem->geometry().mirrors();
    const double in_parallel = std::exp2(std::ranges::count(mirrors, Mirror::flux_normal));
    const double depth = settings.layout.depth();
    const double in_series = std::exp2(std::ranges::count(mirrors, Mirror::flux_parallel)) / depth;
    const double scale = settings.amplitude / in_parallel;
    const double resistance = basis_->resistance() / conductivity;

    ModalFields fields{basis_, &device_->grid.space(), {basis_->direct_mode()}};
    for (std::size_t k = 0; k < path.size; ++k)
      fields.modes.push_back(basis_->projection().fields(k));
    std::vector<std::vector<double>> totals(4);
    for (std::size_t frame = 0; frame < settings.times.size(); ++frame) {
      const double input = settings.waveform->at(settings.times[frame]);
      fields.amplitudes.push_back(0);
      fields.rates.push_back(scale * input / conductivity);
      for (std::size_t k = frame * path.size; k < (frame + 1) * path.size; ++k) {
        fields.amplitudes.push_back(scale * path.states[k]);
        fields.rates.push_back(scale * path.rates[k]);
      }
      const double whole = in_parallel * in_series * scale * scale;
      totals[0].push_back(settings.amplitude * input);
      totals[1].push_back(in_series * scale * (resistance * input + path.linkage_rate[frame]));
      totals[2].push_back(whole * path.energy[frame]);
      totals[3].push_back(whole * (resistance * input * input + path.dissipation[frame]));
    }
    std::vector<double> impulse = settings.waveform->integrals(settings.times);
    for (std::size_t frame = 0; frame < impulse.size(); ++frame) {
      impulse[frame] = scale * (resistance * impulse[frame] + path.linkage[frame]) / depth;
    }
    return make_solution(problem, std::move(fields), std::move(totals), std::move(impulse));
  }

 private:
  /// Keeps what the last case left if this one's settings do not touch it.
  void prepare(const Case& job, const EddyCurrentProblem& problem) {
    std::vector<std::optional<double>> shape;
    for (const Setting& setting : job.settings) {
      if (setting.role == Role::geometry) shape.push_back(setting.number);
    }
    std::vector<double> ratios = problem.work_key();
    if (basis_ && shape == shape_ && ratios == basis_->ratios()) return;
    basis_.reset();
    if (!device_ || shape != shape_) {
      device_.reset();
      device_ = std::make_shared<Device>(problem, problem.grid(finest_scale_));
      shape_ = std::move(shape);
    }
    basis_ = std::make_shared<Basis>(device_, std::move(ratios));
  }

  double finest_scale_;
  std::vector<std::optional<double>> shape_;
  std::shared_ptr<Device> device_;
  std::shared_ptr<Basis> basis_;
};

const Registration registration("eddy_current", SolverFactory{[](const Study& study) {
                                  return std::make_unique<Solver>(study.survey().finest_scale);
                                }});

}  // namespace
}  // namespace fluxloop::eddy_current
