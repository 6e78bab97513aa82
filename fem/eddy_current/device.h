#pragma once

#include "core/krylov.h"
#include "fem/eddy_current/conductors.h"
#include "fem/eddy_current/problem.h"
#include "fem/laplace_inverse.h"

namespace fluxloop::eddy_current {

/// All of the solver that depends on the geometry alone.
struct Device {
  Device(const EddyCurrentProblem& problem, double finest_scale);

  /// A at every node of the grid, as [component][node], from a load on the conductors' nodes.
  void solve(std::span<const double> load, std::span<double> field) const;
  /// The first `components` of such a field at the conductors' nodes alone.
  [[nodiscard]] std::vector<double> on_conductors(std::span<const double> field,
                                                  std::size_t components) const;

  Discretisation grid;
  Conductors conductors;
  std::array<std::unique_ptr<LaplaceInverse>, 3> inverses;
  /// The meshed part takes this current for each ampere, which makes its voltage, energy and power
  /// those of the whole device.
  double drive;
};

/// All that also depends on the conductivities' ratios, for a largest conductivity of 1 S/m. The
/// fields of its vectors are Ax, Ay, Az and phi, as [component][node].
class KrylovBasis {
 public:
  KrylovBasis(std::shared_ptr<Device> device, std::vector<double> ratios);
  /// Of the decay of a field that has this load, with no current.
  KrylovBasis(std::shared_ptr<Device> device, std::vector<double> ratios, std::vector<double> load);
  KrylovBasis(const KrylovBasis&) = delete;
  KrylovBasis& operator=(const KrylovBasis&) = delete;
  ~KrylovBasis() = default;

  [[nodiscard]] const Device& device() const { return *device_; }
  [[nodiscard]] const std::vector<double>& ratios() const { return ratios_; }
  [[nodiscard]] KrylovProjection& projection() { return *projection_; }
  /// phi at every node, for a direct current of 1 A.
  [[nodiscard]] std::span<const double> direct_potential() const { return direct_potential_; }
  [[nodiscard]] double resistance() const { return resistance_; }

 private:
  void start(std::vector<double> load);
  void put_potential(std::span<const double> potential, std::span<double> on_grid) const;
  [[nodiscard]] DiffusionSystem::Response respond(std::span<const double> load) const;

  std::shared_ptr<Device> device_;
  std::vector<double> ratios_;
  std::vector<double> direct_potential_;
  double resistance_ = 0;
  std::optional<KrylovProjection> projection_;
};

}  // namespace fluxloop::eddy_current
