#include "fem/eddy_current/reduced_basis.h"

#include <algorithm>

namespace fluxloop::eddy_current {
namespace {

constexpr std::array line_names{"grid/x_m", "grid/y_m", "grid/z_m"};

GridSpace read_space(const hdf5::Object& group) {
  GridLines lines;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    lines[axis] = group.read(line_names[axis]);
    if (lines[axis].size() < 2) group.fail();
  }
  return {std::move(lines), group.read("grid/support")};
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

ReducedBasis::ReducedBasis(GridSpace grid, double finest, std::size_t field_modes,
                           std::size_t potential_modes)
    : space(std::move(grid)),
      finest_scale(finest),
      fields(space, 3 * field_modes),
      potentials(space, potential_modes),
      loads(space, 3 * field_modes) {}

ReducedBasis::ReducedBasis(const hdf5::Object& group)
    : space(read_space(group)),
      finest_scale(group.read("finest_scale_m", 1)[0]),
      data(SteppingData::unpack(group.read("equations"))),
      depth(group.integer("depth")),
      fields(space, 3 * data.equations.fields(), group.child("fields")),
      potentials(space, data.equations.potentials(), group.child("potentials")),
      loads(space, fields.width(), group.child("loads")) {}

void ReducedBasis::save(const hdf5::Object& group) const {
  for (std::size_t axis = 0; axis < 3; ++axis) group.write(line_names[axis], space.lines()[axis]);
  group.write("grid/support", space.support());
  group.write("finest_scale_m", {&finest_scale, 1});
  group.write("equations", data.pack());
  group.set("depth", static_cast<int>(depth));
  fields.save(group, "fields");
  potentials.save(group, "potentials");
  loads.save(group, "loads");
}

NodalModes ReducedBasis::nodal_modes() const {
  return {&space, fields.width() / 3, potentials.width(),
          [this](std::size_t node, double* out) { spread_row(fields, 3, node, out); },
          [this](std::size_t node, double* out) { spread_row(potentials, 1, node, out); }};
}

std::shared_ptr<const Eigen::MatrixXd> ReducedBasis::flux_at(const EddyCurrentProblem& problem,
                                                             std::span<const Point> points) const {
  const std::scoped_lock lock(mutex_);
  if (!last_flux_ || !std::ranges::equal(points, last_points_)) {
    last_flux_ = std::make_shared<const Eigen::MatrixXd>(
        problem.field_factor() * flux_modes(nodal_modes(), problem.geometry(), points));
    last_points_.assign(points.begin(), points.end());
  }
  return last_flux_;
}

SteppingData ReducedBasis::stepping(const EddyCurrentProblem& problem,
                                    std::span<const Point> probes) const {
  SteppingData result = data;
  result.probes = flux_at(problem, probes)->transpose();
  result.conductivities = problem.conductivities();
  for (const Point& probe : probes)
    result.face_field =
        std::hypot(result.face_field, problem.face_field_near(probe, data.resolved_scale));
  return result;
}

}  // namespace fluxloop::eddy_current
