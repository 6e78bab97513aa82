// With mu = mu0 everywhere and the Coulomb gauge, curl curl A = mu0 J is one Poisson problem for
// each component of A. Eliminating phi leaves S a' + K a = g I, where g is the load of the direct
// current, S that of the eddy currents, and only they depend on the conductivities.
#include "fem/eddy_current/device.h"

#include "core/vectors.h"

namespace fluxloop::eddy_current {

void Device::spread(std::span<const double> load, std::span<double> field) const {
  std::ranges::fill(field.first(3 * node_count()), 0);
  const double* next = load.data();
  for (std::size_t component = 0; component < 3; ++component) {
    const auto own = field.subspan(component * node_count());
    for (const std::size_t node : conductors->nodes()) own[node] = mu0 * *next++;
  }
}

std::vector<double> Device::on_conductors(std::span<const double> field,
                                          std::size_t components) const {
  std::vector<double> values;
  values.reserve(components * conductors->nodes().size());
  for (std::size_t component = 0; component < components; ++component) {
    const auto own = field.subspan(component * node_count());
    for (const std::size_t node : conductors->nodes()) values.push_back(own[node]);
  }
  return values;
}

Source Device::combine(std::span<const double> weights) const {
  Source sum;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (!sources[i].currents.empty()) add_scaled(sum.currents, weights[i], sources[i].currents);
    if (!sources[i].load.empty()) add_scaled(sum.load, weights[i], sources[i].load);
  }
  return sum;
}

KrylovBasis::KrylovBasis(std::shared_ptr<Device> device, std::vector<double> ratios,
                         const Source& source)
    : device_(std::move(device)),
      ratios_(std::move(ratios)),
      direct_potential_(device_->node_count()) {
  std::vector<double> load = source.load;
  if (!source.currents.empty()) {
    Conductors& conductors = *device_->conductors;
    conductors.set_conductivities(ratios_);
    const auto direct =
        conductors.currents(std::vector<double>(3 * conductors.nodes().size()), source.currents);
    resistance_ = conductors.power(direct.potential, source.currents);
    put_potential(direct.potential, direct_potential_);
    add_scaled(load, 1, direct.load);
  }
  projection_.emplace(DiffusionSystem{
      std::move(load), [this](std::span<const double> next) { return respond(next); },
      device_->remote_source, [this](std::span<double> values) { device_->ranks.sum(values); }});
}

void KrylovBasis::put_potential(std::span<const double> potential,
                                std::span<double> everywhere) const {
  const auto nodes = device_->conductors->nodes();
  for (std::size_t i = 0; i < nodes.size(); ++i) everywhere[nodes[i]] = potential[i];
}

DiffusionSystem::Response KrylovBasis::respond(std::span<const double> load) const {
  const std::size_t count = device_->node_count();
  DiffusionSystem::Response response{.fields = std::vector<double>(4 * count)};
  device_->solve(load, response.fields);
  response.state = device_->on_conductors(response.fields, 3);
  device_->conductors->set_conductivities(ratios_);
  auto eddies = device_->conductors->currents(response.state, {});
  put_potential(eddies.potential, std::span(response.fields).last(count));
  for (double& value : eddies.load) value = -value;
  response.inertia = std::move(eddies.load);
  return response;
}

}  // namespace fluxloop::eddy_current
