#include "fem/eddy_current/meshed_problem.h"

#include "core/error.h"
#include "meshes/graded_grid.h"

namespace fluxloop::eddy_current {
namespace {

/// A cell resolves this many skin depths for each degree of its elements, to about a percent.
constexpr double skin_depths_per_degree = 0.6;
/// The memory that factors may take before multigrid is preferred, in bytes.
constexpr double most_factor_bytes = 3e9;
/// The part of solver.tolerance that is left to each of multigrid's solves.
constexpr double linear_share = 2e-3;
constexpr std::size_t values_at_once = 1'000'000;

/// Fitted to measured peaks. A factor fills in as n^(4/3), and each set of fixed nodes has one.
double factor_bytes(const DeviceMesh& device, const MeshSpace& space) {
  const auto mirrors = 3 - std::ranges::count(device.mirrors, Mirror::none);
  const double factors =
      device.walled_by.empty() ? static_cast<double>(std::min<std::ptrdiff_t>(mirrors + 1, 3)) : 3;
  return factors * (space.mesh().shape() == Shape::tetrahedron ? 75 : 95) *
         std::pow(space.node_count(), 4.0 / 3);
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
  return settings().linear_solver == "fast"
             ? factor_bytes(geometry().device(), *shape_.space) > most_factor_bytes
             : settings().linear_solver == "multigrid";
}

double MeshedProblem::linear_tolerance() const {
  return iterates() ? linear_share * settings().tolerance : 0;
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
  const auto nodes = static_cast<double>(space.node_count());
  return {3 * nodes,
          1.9e8 + (iterates() ? 5000 * nodes
                              : 3500 * nodes + factor_bytes(geometry().device(), space))};
}

double MeshedProblem::shared_bytes() const {
  return iterates() ? 2000 * static_cast<double>(shape_.space->node_count()) : 0;
}

GridLines MeshedProblem::drawing_lines(double /*finest_scale*/) const {
  return lines_around(geometry());
}

}  // namespace fluxloop::eddy_current
