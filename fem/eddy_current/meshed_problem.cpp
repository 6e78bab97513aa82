#include "fem/eddy_current/meshed_problem.h"

#include "core/error.h"
#include "meshes/graded_grid.h"

namespace fluxloop::eddy_current {
namespace {

/// A cell resolves this many skin depths for each degree of its elements, to about a percent.
constexpr double skin_depths_per_degree = 0.6;
/// The memory that factors may take before multigrid is preferred, for each degree above 1. About
/// there it becomes the quicker for one solve, and the later the higher the degree.
constexpr double most_factor_bytes = 1e9;
/// The part of solver.tolerance that is left to each of multigrid's solves.
constexpr double linear_share = 2e-3;
/// A basis keeps the small differences between solutions, which magnifies their errors.
constexpr double projection_tolerance = 1e-12;
constexpr std::size_t values_at_once = 1'000'000;

// The bytes below are fitted to measured peaks.

/// Of the cells.
double conducting_share(const DeviceMesh& device) {
  const auto air = std::ranges::count(device.bodies, 0);
  return 1 - static_cast<double>(air) / static_cast<double>(device.bodies.size());
}

/// Each set of fixed nodes has one.
double field_matrices(const DeviceMesh& device) {
  const auto mirrors = 3 - std::ranges::count(device.mirrors, Mirror::none);
  return device.walled_by.empty() ? static_cast<double>(std::min<std::ptrdiff_t>(mirrors + 1, 3))
                                  : 3;
}

/// A factor fills in as n^(4/3). The conductors' potential has one too.
double factor_bytes(const DeviceMesh& device, const MeshSpace& space) {
  return (field_matrices(device) + std::pow(conducting_share(device), 4.0 / 3)) *
         (space.mesh().shape() == Shape::tetrahedron ? 115 : 145) *
         std::pow(space.node_count(), 4.0 / 3);
}

double multigrid_bytes(const DeviceMesh& device, const MeshSpace& space) {
  const double bytes_in_a_row =
      (space.mesh().shape() == Shape::tetrahedron ? 19 : 24) * std::pow(space.degree() + 2, 3);
  return bytes_in_a_row * static_cast<double>(space.node_count()) *
         (field_matrices(device) + conducting_share(device));
}

/// Of the mesh as it was read, with the numbers of the nodes.
double mesh_bytes(const MeshSpace& space) {
  return 50 * static_cast<double>(space.mesh().cells().nodes.size()) +
         70 * static_cast<double>(space.node_count());
}

/// Of the Lanczos vectors and the conductors' integrals.
double working_bytes(const DeviceMesh& device, const MeshSpace& space) {
  return 1100 * static_cast<double>(space.node_count()) +
         250 * conducting_share(device) * static_cast<double>(space.node_numbers().size());
}

}  // namespace

std::vector<std::size_t> field_axes(const Mirrors& mirrors) {
  std::vector<std::size_t> axes;
  for (std::size_t along = 0; along < 3; ++along) {
    Vector3 field{};
    field[along] = 1;
    if (std::ranges::all_of(std::array{0, 1, 2},
                            [&](int axis) { return allows_uniform(mirrors[axis], axis, field); }))
      axes.push_back(along);
  }
  return axes;
}

bool MeshedProblem::iterates() const {
  return settings().linear_solver == "fast" ? factor_bytes(geometry().device(), *shape_.space) >
                                                  most_factor_bytes * (settings().order - 1)
                                            : settings().linear_solver == "multigrid";
}

double MeshedProblem::linear_tolerance(bool for_projection) const {
  if (!iterates()) return 0;
  return for_projection ? projection_tolerance : linear_share * settings().tolerance;
}

double MeshedProblem::resolved_in(std::size_t region) const {
  return geometry().cell_depth(region) / (skin_depths_per_degree * settings().order);
}

double MeshedProblem::skin_depth(std::size_t region) const {
  return EddyCurrentProblem::finest_scale() *
         std::sqrt(largest_conductivity() / settings().conductivities[region]);
}

double MeshedProblem::finest_scale() const {
  return std::min(EddyCurrentProblem::finest_scale(), geometry().extent().diagonal() / 10);
}

// To teach a model far beyond what the mesh can follow would take many vectors, and gain nothing.
double MeshedProblem::resolved_scale(double finest_scale) const {
  double finest_cells = INFINITY;
  for (std::size_t region = 1; region < settings().conductivities.size(); ++region)
    finest_cells = std::min(finest_cells, resolved_in(region));
  return std::max(finest_scale, finest_cells / 2);
}

std::vector<std::string> MeshedProblem::warnings() const {
  const DeviceMesh& device = geometry().device();
  std::vector<std::string> found = EddyCurrentProblem::warnings();
  for (std::size_t region = 1; region < settings().conductivities.size(); ++region) {
    if (skin_depth(region) >= resolved_in(region)) continue;
    found.push_back(fmt::format(
        "the mesh does not resolve the skin depth in \"{}\", which is {:.2g} mm: the cells at its "
        "surface are {:.2g} mm deep. Make them {:.2g} mm or less, or raise mesh.order from {}.",
        device.name_of(region), 1e3 * skin_depth(region), 1e3 * geometry().cell_depth(region),
        1e3 * skin_depths_per_degree * settings().order * skin_depth(region), settings().order));
  }
  if (!device.walled_by.empty() && device.terminals.empty()) {
    found.push_back(fmt::format(
        "\"{}\" reaches the outer boundary, which is therefore a perfectly conducting wall. For "
        "free space, surround it with air.",
        device.walled_by));
  }
  return found;
}

Totals MeshedProblem::totals() const {
  Totals names = EddyCurrentProblem::totals();
  for (const std::string& name : geometry().device().plan.sections)
    names.columns.push_back(name + "_current_A");
  return names;
}

std::vector<std::vector<double>> MeshedProblem::further_totals(const Solution& solution) const {
  const std::size_t frames = times().size();
  const std::vector<Quantity> quantities = further_quantities();
  std::vector<std::vector<double>> columns;
  for (std::span patches : geometry().device().sections) {
    std::vector<double>& current = columns.emplace_back(frames);
    while (!patches.empty()) {
      const auto some = patches.first(std::min(patches.size(), 1 + values_at_once / frames));
      std::vector<Site> sites;
      for (const auto& patch : some) sites.push_back({patch.point, 0, frames});
      const std::vector<double> densities =
          pick_quantity(solution.further_fields(sites), quantities, quantities.size() - 1);
      for (std::size_t i = 0; i < densities.size(); ++i)
        current[i / 3 % frames] += densities[i] * some[i / 3 / frames].area[i % 3];
      patches = patches.subspan(some.size());
    }
  }
  return columns;
}

Footprint MeshedProblem::footprint(double /*finest_scale*/) const {
  const MeshSpace& space = *shape_.space;
  const DeviceMesh& device = geometry().device();
  return {3 * static_cast<double>(space.node_count()),
          1.8e8 + mesh_bytes(space) + working_bytes(device, space) +
              (iterates() ? multigrid_bytes : factor_bytes)(device, space)};
}

double MeshedProblem::shared_bytes() const {
  const DeviceMesh& device = geometry().device();
  return iterates() ? working_bytes(device, *shape_.space) + multigrid_bytes(device, *shape_.space)
                    : 0;
}

GridLines MeshedProblem::drawing_lines(double /*finest_scale*/) const {
  return lines_around(geometry());
}

}  // namespace fluxloop::eddy_current
