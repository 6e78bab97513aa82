#include "fem/magnetostatic/problem.h"

#include <cmath>

#include "core/error.h"
#include "core/signature.h"
#include "meshes/graded_grid.h"

namespace fluxloop::magnetostatic {
namespace {

/// About here multigrid becomes the quicker, and the factor takes over 2 GB.
constexpr double most_nodes_to_factorise = 2.5e5;
/// Of the steel's size, the longest path that a shell within a solid may add to the flux across it.
constexpr double most_added_path = 0.01;

std::vector<double> thicknesses(std::span<const Material> materials) {
  std::vector<double> result;
  for (const Material& material : materials) result.push_back(material.thickness);
  return result;
}

}  // namespace

std::vector<std::vector<double>> moment_totals(const Vector3& sum, double scale) {
  const Vector3 moment = (std::pow(scale, 3) / mu0) * sum;
  return {{moment[0]}, {moment[1]}, {moment[2]}};
}

MagnetostaticProblem::MagnetostaticProblem(Settings settings)
    : settings_(std::move(settings)),
      geometry_(settings_.steel, settings_.scale, thicknesses(settings_.materials)) {
  const SteelMesh& steel = *settings_.steel;
  for (const auto& [shell, solid] : steel.embedded()) {
    const Material& plate = settings_.materials[shell];
    const double contrast =
        settings_.materials[solid].relative_permeability / plate.relative_permeability;
    if (plate.remanence == Vector3{} &&
        depth(plate) * (contrast - 1) <= most_added_path * steel.bounds().diagonal())
      continue;
    throw InputError(
        "{}: the shell \"{}\" has solid steel on both sides, \"{}\" among it, where its gap or its "
        "remanence changes the flux across it. Mesh that part of it as a thin volume.",
        steel.mesh().source, steel.regions()[shell], steel.regions()[solid]);
  }
}

double MagnetostaticProblem::depth(const Material& material) const {
  return material.thickness > 0 ? material.thickness / settings_.scale : 1;
}

std::vector<double> MagnetostaticProblem::sources() const {
  std::vector<double> values(settings_.applied_field.begin(), settings_.applied_field.end());
  for (const Material& material : std::span(settings_.materials).subspan(1)) {
    for (const double component : material.remanence) values.push_back(depth(material) * component);
  }
  return values;
}

Coefficients MagnetostaticProblem::coefficients() const {
  Coefficients result{work_key()};
  for (const Material& material : settings_.materials)
    result.reluctivities.push_back(material.thickness > 0 ? 1 / material.relative_permeability : 0);
  return result;
}

std::vector<Vector3> MagnetostaticProblem::drives() const {
  std::vector<Vector3> result;
  for (const Material& material : settings_.materials) {
    result.push_back(
        depth(material) *
        ((material.relative_permeability - 1) * settings_.applied_field + material.remanence));
  }
  return result;
}

// As for a tube across the field, whose outer face has 1 + 2 s times the flux of the inner one.
double MagnetostaticProblem::error_of_first_revision() const {
  double error = 0;
  for (const Material& material : settings_.materials) {
    if (material.thickness == 0) continue;
    const double s =
        (material.relative_permeability - 1) * material.thickness / (2 * geometry_.clearance());
    error = std::max(error,
                     (std::pow(1 + 2 * s, 2) + 1) / (4 * material.relative_permeability * (1 + s)));
  }
  return error;
}

std::span<const double> MagnetostaticProblem::times() const {
  static constexpr std::array only{0.0};
  return only;
}

Table MagnetostaticProblem::probe_table(const Probes& probes, std::span<const double> flux) const {
  return signature_table(probes.points, flux);
}

// Fitted to the meshes that Gmsh makes.
double MagnetostaticProblem::expected_nodes() const {
  const auto nodes = static_cast<double>(settings_.steel->mesh().nodes.size());
  if (!settings_.steel->needs_air()) return nodes;
  return 8 * nodes * settings_.refinement + 6000 * std::pow(settings_.refinement, 3);
}

bool MagnetostaticProblem::iterates() const {
  return settings_.linear_solver == "fast" ? expected_nodes() > most_nodes_to_factorise
                                           : settings_.linear_solver == "multigrid";
}

// This and the footprint are fitted to measured peaks.
double MagnetostaticProblem::shared_bytes() const {
  return iterates() ? 3200 * expected_nodes() : 0;
}

Footprint MagnetostaticProblem::footprint(double /*finest_scale*/) const {
  const double nodes = expected_nodes();
  return {nodes, 1.9e8 + (iterates() ? 500 * nodes + shared_bytes()
                                     : 3500 * nodes + 150 * std::pow(nodes, 4.0 / 3))};
}

GridLines MagnetostaticProblem::drawing_lines(double /*finest_scale*/) const {
  return lines_around(geometry_);
}

std::vector<double> MagnetostaticProblem::work_key() const {
  std::vector<double> key;
  for (const Material& material : settings_.materials)
    key.push_back((material.relative_permeability - 1) * depth(material));
  return key;
}

// The applied field counts by roughly how strongly the steel answers it, as for a sphere. That
// leaves a surrogate coefficients of one size, however weakly magnetic a case is.
std::vector<double> MagnetostaticProblem::source_signals(
    std::span<const double> /*time_constants*/) const {
  const std::vector<double> susceptibilities = work_key();
  double response = 0;
  for (std::size_t region = 1; region < susceptibilities.size(); ++region) {
    const double saturation =
        settings_.materials[region].thickness > 0 ? 2 * geometry_.clearance() / settings_.scale : 3;
    response += susceptibilities[region] / (1 + susceptibilities[region] / saturation);
  }
  std::vector<double> signals = sources();
  for (double& component : std::span(signals).first(3)) component *= response;
  return signals;
}

std::vector<Setting> MagnetostaticProblem::similarity_parameters(
    std::vector<Setting> settings) const {
  std::erase_if(settings, [](const Setting& setting) {
    return setting.role == Role::material || setting.key == "mesh.scale";
  });
  const std::vector<double> key = work_key();
  for (std::size_t region = 1; region < key.size(); ++region) {
    settings.push_back(
        {.key = "susceptibility times depth of " + settings_.steel->regions()[region],
         .number = key[region]});
    if (const Material& material = settings_.materials[region]; material.thickness > 0) {
      settings.push_back(
          {.key = "depth of " + settings_.steel->regions()[region], .number = depth(material)});
    }
  }
  return settings;
}

}  // namespace fluxloop::magnetostatic
