#include "fem/eddy_current/reduced_basis.h"

#include <algorithm>

#include "core/number_list.h"
#include "core/result_error.h"
#include "fem/eddy_current/meshed_problem.h"

namespace fluxloop::eddy_current {
namespace {

constexpr std::array line_names{"grid/x_m", "grid/y_m", "grid/z_m"};

std::optional<GridSpace> read_grid(const hdf5::Object& group) {
  if (!group.has("grid")) return std::nullopt;
  GridLines lines;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    lines[axis] = group.read(line_names[axis]);
    if (lines[axis].size() < 2) group.fail();
  }
  return GridSpace(std::move(lines), group.read("grid/support"));
}

std::array<std::size_t, 3> extents(const std::optional<GridSpace>& grid, std::size_t count) {
  if (!grid) return {count, 1, 1};
  return {grid->nodes(0), grid->nodes(1), grid->nodes(2)};
}

/// Writes a table's row of [mode][component] as [component][mode].
void spread_row(const NodeTable& table, std::size_t components, std::size_t node, double* out) {
  const std::span<const float> row = table.row(node);
  const std::size_t modes = table.width() / components;
  if (row.empty()) std::fill_n(out, table.width(), 0.0);
  for (std::size_t component = 0; !row.empty() && component < components; ++component) {
    for (std::size_t mode = 0; mode < modes; ++mode) *out++ = row[mode * components + component];
  }
}

}  // namespace

ReducedBasis::ReducedBasis(std::optional<GridSpace> own_grid, std::size_t nodes, double finest,
                           std::size_t field_modes, std::size_t potential_modes)
    : grid(std::move(own_grid)),
      node_count(nodes),
      finest_scale(finest),
      fields(extents(grid, nodes), 3 * field_modes),
      potentials(extents(grid, nodes), potential_modes),
      loads(extents(grid, nodes), 3 * field_modes) {}

ReducedBasis::ReducedBasis(const hdf5::Object& group)
    : grid(read_grid(group)),
      node_count(grid ? grid->node_count() : std::max(group.integer("nodes"), 1)),
      finest_scale(group.read("finest_scale_m", 1)[0]),
      data(SteppingData::unpack(group.read("equations"))),
      terminals(data.equations.terminal),
      depth(group.integer("depth")),
      fields(extents(grid, node_count), 3 * data.equations.fields(), group.child("fields")),
      potentials(extents(grid, node_count), data.equations.potentials(), group.child("potentials")),
      loads(extents(grid, node_count), fields.width(), group.child("loads")) {
  if (grid) return;
  const std::vector<double> numbers = group.read("sources");
  NumberReader read{numbers, "the model's sources are damaged. Make it anew."};
  read(terminals);
  read(linkages);
  read.require(terminals.rows() == data.equations.potentials() &&
               (linkages.size() == 0 || (linkages.rows() == data.equations.fields() &&
                                         linkages.cols() == terminals.cols())));
}

void ReducedBasis::save(const hdf5::Object& group) const {
  if (grid) {
    for (std::size_t axis = 0; axis < 3; ++axis) group.write(line_names[axis], grid->lines()[axis]);
    group.write("grid/support", grid->support());
  } else {
    NumberWriter write;
    write(terminals);
    write(linkages);
    group.write("sources", write.numbers);
    group.set("nodes", static_cast<int>(node_count));
  }
  group.write("finest_scale_m", {&finest_scale, 1});
  group.write("equations", data.pack());
  group.set("depth", static_cast<int>(depth));
  fields.save(group, "fields");
  potentials.save(group, "potentials");
  loads.save(group, "loads");
}

ProjectedEquations ReducedBasis::equations(std::span<const double> weights) const {
  if (std::ssize(weights) != terminals.cols())
    throw InputError("the model does not fit this study's sources. Train it again.");
  const Eigen::Map<const Eigen::VectorXd> mix(weights.data(), terminals.cols());
  ProjectedEquations result{data.equations.products, terminals * mix};
  if (linkages.size() > 0) result.linkage = linkages * mix;
  return result;
}

NodalModes ReducedBasis::nodal_modes(const EddyCurrentProblem& problem) const {
  const NodalSpace* space = grid ? &*grid : nullptr;
  if (!grid) space = dynamic_cast<const MeshedProblem&>(problem).shape().space.get();
  if (space->node_count() > node_count)
    throw InputError("the model does not fit this study's mesh. Train it again.");
  return {space,
          fields.width() / 3,
          potentials.width(),
          [this](std::size_t node, double* out) { spread_row(fields, 3, node, out); },
          [this](std::size_t node, double* out) { spread_row(potentials, 1, node, out); },
          [this](std::size_t node, double* out) { spread_row(loads, 3, node, out); },
          [space, &problem](std::size_t cell) { return problem.region_of(*space, cell); },
          Unfolding::of(problem)};
}

std::shared_ptr<const Eigen::MatrixXd> ReducedBasis::flux_at(const EddyCurrentProblem& problem,
                                                             std::span<const Point> points) const {
  const std::scoped_lock lock(mutex_);
  if (!last_flux_ || !std::ranges::equal(points, last_points_)) {
    last_flux_ = std::make_shared<const Eigen::MatrixXd>(problem.field_factor() *
                                                         flux_modes(nodal_modes(problem), points));
    last_points_.assign(points.begin(), points.end());
  }
  return last_flux_;
}

SteppingData ReducedBasis::stepping(const EddyCurrentProblem& problem,
                                    std::span<const Point> probes) const {
  problem.require_current();
  SteppingData result = data;
  result.equations = equations(problem.settings().sources);
  result.probes = flux_at(problem, probes)->transpose();
  result.conductivities = problem.conductivities();

  const Eigen::VectorXd direct =
      EliminatedEquations(result.equations, result.conductivities).load();
  const ResultScale scale(problem, [&](std::span<const Site> sites) {
    const Eigen::VectorXd flux = flux_at(problem, points_of(sites))->transpose() * direct;
    return std::vector(flux.begin(), flux.end());
  });
  const Eigen::VectorXd own = result.probes * direct;
  const bool is_cloud = probes.size() > most_single_probes;
  result.results.resize(is_cloud ? 1 : probes.size());
  for (std::size_t i = 0; i < probes.size(); ++i) {
    SteppingData::Result& entry = result.results[is_cloud ? 0 : i];
    entry.face_field =
        std::hypot(entry.face_field, problem.face_field_near(probes[i], data.resolved_scale));
    if (!is_cloud) entry.null_field = scale.around_null({probes[i]}, {own.data() + 3 * i, 3});
  }
  return result;
}

}  // namespace fluxloop::eddy_current
