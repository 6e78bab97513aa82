// With mu = mu0 everywhere and the Coulomb gauge, curl curl A = mu0 J is one Poisson problem for
// each component of A. Eliminating phi leaves S a' + K a = g I, where g is the load of the direct
// current, S that of the eddy currents, and only they depend on the conductivities.
#include "fem/eddy_current/device.h"

#include <cmath>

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

}  // namespace

Device::Device(const EddyCurrentProblem& problem, double finest_scale)
    : grid(problem.grid(finest_scale), problem.settings().order),
      conductors(grid, problem.geometry()),
      drive(1 / (problem.settings().layout.copies(Mirror::flux_normal) * problem.field_factor())) {
  const auto invert =
      problem.settings().linear_solver == "fast" ? diagonalise_laplacian : factorise_laplacian;
  for (std::size_t component = 0; component < 3; ++component) {
    inverses[component] = invert(grid, fixed_faces(problem.geometry().mirrors(), component));
  }
}

void Device::solve(std::span<const double> load, std::span<double> field) const {
  const auto nodes = conductors.nodes();
  const std::size_t count = grid.space().node_count();
  for (std::size_t component = 0; component < 3; ++component) {
    const auto own = field.subspan(component * count, count);
    std::ranges::fill(own, 0);
    for (std::size_t i = 0; i < nodes.size(); ++i)
      own[nodes[i]] = mu0 * load[component * nodes.size() + i];
    inverses[component]->solve_in_place(own);
  }
}

std::vector<double> Device::on_conductors(std::span<const double> field,
                                          std::size_t components) const {
  std::vector<double> values;
  values.reserve(components * conductors.nodes().size());
  for (std::size_t component = 0; component < components; ++component) {
    for (const std::size_t node : conductors.nodes())
      values.push_back(field[component * grid.space().node_count() + node]);
  }
  return values;
}

KrylovBasis::KrylovBasis(std::shared_ptr<Device> device, std::vector<double> ratios)
    : device_(std::move(device)),
      ratios_(std::move(ratios)),
      direct_potential_(device_->grid.space().node_count()) {
  Conductors& conductors = device_->conductors;
  conductors.set_conductivities(ratios_);
  auto direct =
      conductors.currents(std::vector<double>(3 * conductors.nodes().size()), device_->drive);
  resistance_ = device_->drive * conductors.on_terminal(direct.potential);
  put_potential(direct.potential, direct_potential_);
  start(std::move(direct.load));
}

KrylovBasis::KrylovBasis(std::shared_ptr<Device> device, std::vector<double> ratios,
                         std::vector<double> load)
    : device_(std::move(device)),
      ratios_(std::move(ratios)),
      direct_potential_(device_->grid.space().node_count()) {
  start(std::move(load));
}

void KrylovBasis::start(std::vector<double> load) {
  projection_.emplace(DiffusionSystem{
      std::move(load), [this](std::span<const double> next) { return respond(next); }});
}

void KrylovBasis::put_potential(std::span<const double> potential,
                                std::span<double> on_grid) const {
  const auto nodes = device_->conductors.nodes();
  for (std::size_t i = 0; i < nodes.size(); ++i) on_grid[nodes[i]] = potential[i];
}

DiffusionSystem::Response KrylovBasis::respond(std::span<const double> load) const {
  const std::size_t count = device_->grid.space().node_count();
  DiffusionSystem::Response response{.fields = std::vector<double>(4 * count)};
  device_->solve(load, response.fields);
  response.state = device_->on_conductors(response.fields, 3);
  device_->conductors.set_conductivities(ratios_);
  auto eddies = device_->conductors.currents(response.state, 0);
  put_potential(eddies.potential, std::span(response.fields).last(count));
  for (double& value : eddies.load) value = -value;
  response.inertia = std::move(eddies.load);
  return response;
}

}  // namespace fluxloop::eddy_current
