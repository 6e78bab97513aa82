#pragma once

#include "fem/eddy_current/conductors.h"
#include "fem/eddy_current/problem.h"
#include "parallel/distributed_object.h"

namespace fluxloop::eddy_current {

class BlockProblem;
class MeshedProblem;

/// What drives the meshed part, at such a size that its voltage, energy and power are those of the
/// whole device. Either member is empty if it is zero.
struct Source {
  std::vector<double> currents;  ///< Into each terminal.
  std::vector<double> load;      ///< On the conductors' nodes.
};

/// All of the solver that depends on the geometry alone; or one rank's piece of that. Where pieces
/// meet, their loads add up and their fields agree.
class Device {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual const NodalSpace& space() const = 0;
  /// Those of the space, and any that stand for something outside it.
  [[nodiscard]] virtual std::size_t node_count() const { return space().node_count(); }
  /// A at every node, as [component][node], from a load on the conductors' nodes.
  virtual void solve(std::span<const double> load, std::span<double> field) const = 0;

  /// Of any such solve so far; zero if none iterates.
  [[nodiscard]] virtual int most_iterations() const { return 0; }

  /// The first `components` of such a field at the conductors' nodes alone.
  [[nodiscard]] std::vector<double> on_conductors(std::span<const double> field,
                                                  std::size_t components) const;
  /// The sum of the sources, each times its weight.
  [[nodiscard]] Source combine(std::span<const double> weights) const;

  World ranks = World::alone();
  std::vector<int> regions;  ///< By cell.
  std::unique_ptr<Conductors> conductors;
  std::vector<Source> sources;  ///< One unit of each of the problem's.
  /// The source's own field is mostly elsewhere, and may dwarf that of the eddy currents.
  bool remote_source = false;

 protected:
  /// Puts mu0 times a load on the conductors' nodes into a field that is zero elsewhere.
  void spread(std::span<const double> load, std::span<double> field) const;
};

[[nodiscard]] Distributed<Device> make_device(const BlockProblem& problem, double finest_scale,
                                              int order);
/// The team, if any, shares it.
[[nodiscard]] Distributed<Device> make_device(const MeshedProblem& problem, int order,
                                              double linear_tolerance, Team* team);

/// All that also depends on the source and on the conductivities' ratios, for a largest
/// conductivity of 1 S/m. The fields of its vectors are Ax, Ay, Az and phi, as [component][node].
class KrylovBasis {
 public:
  KrylovBasis(std::shared_ptr<Device> device, std::vector<double> ratios, const Source& source);
  KrylovBasis(const KrylovBasis&) = delete;
  KrylovBasis& operator=(const KrylovBasis&) = delete;
  ~KrylovBasis() = default;

  [[nodiscard]] const Device& device() const { return *device_; }
  [[nodiscard]] const std::vector<double>& ratios() const { return ratios_; }
  [[nodiscard]] KrylovProjection& projection() { return *projection_; }
  /// phi at every node, under the steady source.
  [[nodiscard]] std::span<const double> direct_potential() const { return direct_potential_; }
  [[nodiscard]] double resistance() const { return resistance_; }

 private:
  void put_potential(std::span<const double> potential, std::span<double> everywhere) const;
  [[nodiscard]] DiffusionSystem::Response respond(std::span<const double> load) const;

  std::shared_ptr<Device> device_;
  std::vector<double> ratios_;
  std::vector<double> direct_potential_;
  double resistance_ = 0;
  std::optional<KrylovProjection> projection_;
};

}  // namespace fluxloop::eddy_current
