#pragma once

#include <memory>
#include <vector>

#include "core/distributed.h"
#include "core/problem.h"
#include "core/result_error.h"
#include "core/revised_problem.h"
#include "fem/magnetostatic/plating.h"
#include "meshes/steel.h"

namespace fluxloop::magnetostatic {

struct Material {
  double relative_permeability = 1;
  double thickness = 0;  ///< Of a shell, in m; zero for a volume.
  Vector3 remanence{};   ///< In T.
};

struct Settings {
  std::shared_ptr<const SteelMesh> steel;
  double scale = 1;  ///< In m for each unit of the mesh.
  double refinement = 1;
  std::vector<Material> materials;  ///< By region.
  Vector3 applied_field{};          ///< In the device's own axes, in T.
  std::string linear_solver = "fast";
};

/// The columns of the totals, from the sum of dipoles in the mesh's unit and in T.
[[nodiscard]] std::vector<std::vector<double>> moment_totals(const Vector3& sum, double scale);

/// Linear steel in a uniform field, in unbounded space. Its B is the signature, B - B0.
///
/// The solver works in the mesh's own unit, in which only a shell's thickness changes with the
/// scale.
class MagnetostaticProblem final : public Problem,
                                   public DistributedProblem,
                                   public RevisedProblem,
                                   public AppliedFieldProblem {
 public:
  /// Throws InputError for a shell that would bar the flux within a solid.
  explicit MagnetostaticProblem(Settings settings);

  [[nodiscard]] const Settings& settings() const { return settings_; }
  /// The applied field, and then each region's remanence times its depth: three numbers for each.
  [[nodiscard]] std::vector<double> sources() const;
  [[nodiscard]] Coefficients coefficients() const;
  /// By region, chi B0 + Br times its depth.
  [[nodiscard]] std::vector<Vector3> drives() const;
  /// Whether the potential is solved by multigrid rather than by a factorisation.
  [[nodiscard]] bool iterates() const;

  [[nodiscard]] const SteelGeometry& geometry() const override { return geometry_; }
  [[nodiscard]] std::span<const double> times() const override;
  [[nodiscard]] const Waveform* waveform() const override { return nullptr; }
  [[nodiscard]] std::vector<Quantity> further_quantities() const override { return {}; }
  [[nodiscard]] Totals totals() const override {
    return {"moment", {"mx_Am2", "my_Am2", "mz_Am2"}};
  }
  [[nodiscard]] Table probe_table(const Probes& probes,
                                  std::span<const double> flux) const override;
  [[nodiscard]] double finest_scale() const override { return geometry_.clearance(); }
  [[nodiscard]] Footprint footprint(double finest_scale) const override;
  [[nodiscard]] double shared_bytes() const override;
  [[nodiscard]] Vector3 applied_field() const override { return settings_.applied_field; }
  [[nodiscard]] GridLines drawing_lines(double finest_scale) const override;
  /// Each region's susceptibility times its depth.
  [[nodiscard]] std::vector<double> work_key() const override;
  [[nodiscard]] std::vector<Setting> similarity_parameters(
      std::vector<Setting> settings) const override;
  [[nodiscard]] std::vector<double> source_signals(
      std::span<const double> time_constants) const override;
  [[nodiscard]] double error_of_first_revision() const override;

 private:
  /// With those of the air that is yet to be meshed.
  [[nodiscard]] double expected_nodes() const;
  /// A shell's thickness in the mesh's unit; 1 for a volume.
  [[nodiscard]] double depth(const Material& material) const;

  Settings settings_;
  SteelGeometry geometry_;
};

}  // namespace fluxloop::magnetostatic
