// Towards free space A is fixed at what the load makes there by Biot and Savart, so the boundary
// may have any shape and lie close.
//
// A uniform field is that of a far coil. It is one more node, whose load is the field and whose
// value is the flux that links the coil. Its inductance only has to keep K positive definite.
#include "core/error.h"
#include "fem/eddy_current/device.h"
#include "fem/eddy_current/free_space.h"
#include "fem/eddy_current/meshed_problem.h"
#include "fem/mesh_poisson.h"
#include "fem/mesh_quadrature.h"

namespace fluxloop::eddy_current {
namespace {

using std::numbers::pi;

/// The gradient of phi may cancel most of A', so phi is solved this much more closely.
constexpr double potential_margin = 0.1;

/// The nodes of the faces, and one of each cell.
std::vector<std::size_t> nodes_on(const MeshSpace& space, std::span<const Side> sides,
                                  std::span<const std::size_t> cells = {}) {
  std::vector<std::size_t> nodes;
  for (const Side& side : sides) std::ranges::copy(space.nodes_on(side), std::back_inserter(nodes));
  for (const std::size_t cell : cells) nodes.push_back(space.nodes_of(cell).front());
  return nodes;
}

/// Of the bodies from `first` to `last`, with their ground.
Conductors::Layout lay_out(const MeshSpace& space, const DeviceGeometry& geometry, int first,
                           int last) {
  const DeviceMesh& device = geometry.device();
  Conductors::Layout layout;
  std::vector<std::size_t> cells;
  for (int body = first; body <= last; ++body) {
    std::ranges::copy(device.cells_of(body), std::back_inserter(cells));
    layout.region_ends.push_back(cells.size());
  }
  layout.quadrature = mesh_quadrature(space, cells);
  const auto is_other = [&](std::size_t cell) {
    return device.bodies[cell] < first || device.bodies[cell] > last;
  };
  Circuits own = geometry.circuits();
  std::erase_if(own.grounded, [&](const Side& side) { return is_other(side.cell); });
  std::erase_if(own.floating, is_other);
  layout.ground = nodes_on(space, own.grounded, own.floating);
  return layout;
}

std::array<std::vector<bool>, 3> fixed_nodes(const MeshSpace& space, const DeviceMesh& device) {
  std::array<std::vector<bool>, 3> fixed;
  for (std::size_t component = 0; component < 3; ++component) {
    fixed[component].resize(space.node_count());
    for (const auto& [side, kind, axis] : device.boundary) {
      if (kind != Mirror::none && flux_is_odd(kind, axis, component)) continue;
      for (const std::size_t node : space.nodes_on(side)) fixed[component][node] = true;
    }
  }
  return fixed;
}

class MeshedDevice final : public Device {
 public:
  MeshedDevice(const MeshedProblem& problem, std::shared_ptr<const MeshSpace> space, Team* team)
      : geometry_(problem.shape().geometry),
        space_(std::move(space)),
        positions_(space_->positions()),
        fixed_(fixed_nodes(*space_, geometry_->device())),
        method_{problem.iterates(), problem.linear_tolerance(), team},
        poisson_(*space_, positions_, fixed_, method_) {
    const DeviceMesh& device = geometry_->device();
    const auto count = static_cast<int>(device.plan.conductors.size());
    Conductors::Layout layout = layout_of(1, count);
    add_terminals(layout, 1 / problem.field_factor());
    for (std::size_t cell = 0; cell < device.bodies.size(); ++cell) {
      if (device.bodies[cell] > count)
        std::ranges::copy(space_->nodes_of(cell), std::back_inserter(layout.further_nodes));
    }
    layout.further_nodes.push_back(far_node());
    conductors = std::make_unique<Conductors>(std::move(layout));
    for (int body = count + 1; std::cmp_less_equal(body, device.body_count()); ++body)
      add_coil(body, 1 / problem.field_factor());
    if (problem.settings().applies_field) add_applied_field(1 / problem.field_factor());
    remote_source = device.terminals.size() < sources.size();
    if (device.walled_by.empty()) open_boundary();
  }

  [[nodiscard]] const MeshSpace& space() const override { return *space_; }
  [[nodiscard]] std::size_t node_count() const override { return far_node() + 1; }
  [[nodiscard]] int most_iterations() const override { return poisson_.most_iterations(); }

  void solve(std::span<const double> load, std::span<double> field) const override {
    const std::size_t count = conductors->nodes().size();
    std::vector<Vector3> elements(count);
    for (std::size_t i = 0; i < load.size(); ++i) elements[i % count][i / count] = load[i];
    spread(load, field);
    const std::array values{field.first(node_count()), field.subspan(node_count(), node_count()),
                            field.subspan(2 * node_count(), node_count())};
    const auto outside = free_space_ ? free_space_->potential(elements) : std::vector<Vector3>();
    for (std::size_t axis = 0; axis < 3; ++axis) {
      for (const std::size_t node : conductors->nodes().first(count - 1)) {
        if (fixed_[axis][node]) values[axis][node] = 0;
      }
      for (std::size_t i = 0; i < outside.size(); ++i) values[axis][open_[i]] = outside[i][axis];
    }
    poisson_.solve_in_place(values);
    if (far_inductance_ > 0) add_far_coil(elements, values);
  }

 private:
  [[nodiscard]] std::size_t far_node() const { return space_->node_count(); }

  [[nodiscard]] Conductors::Layout layout_of(int first, int last) const {
    Conductors::Layout layout = lay_out(*space_, *geometry_, first, last);
    layout.method = method_;
    layout.method.tolerance *= potential_margin;
    layout.method.prefix = "conductor_";
    layout.positions = positions_;
    return layout;
  }

  void add_terminals(Conductors::Layout& layout, double unit) {
    const DeviceMesh& device = geometry_->device();
    unit *= fold(device.meshed_side, device.mirrors).potential_sign;
    for (const std::vector<Side>& sides : device.terminals) {
      sources.push_back({std::vector<double>(device.terminals.size())});
      sources.back().currents[layout.terminals.size()] = unit / device.copies_side_by_side(sides);
      layout.terminals.push_back(nodes_on(*space_, sides));
    }
    for (const auto& terminals : geometry_->circuits().closed) {
      std::ranges::copy(layout.terminals[terminals.front()], std::back_inserter(layout.ground));
      sources[terminals.front()] = {};
    }
  }

  // The current that a rising field along the axis would induce finds its way round any ring. What
  // circulates is the integral of J . grad(angle) / 2 pi, which needs no cut through the winding.
  void add_coil(int body, double unit) {
    const DeviceMesh& device = geometry_->device();
    const DevicePlan::Coil& coil = device.coil(body);
    const Point centre = device.centre_of_coil(body);
    const Box box = device.whole_box(body);
    Conductors winding(layout_of(body, body));
    const auto nodes = winding.nodes();
    const auto around = [&](std::size_t i) {
      return cross(coil.axis, positions_[nodes[i % nodes.size()]] - centre);
    };
    std::vector<double> rate(3 * nodes.size());
    for (std::size_t i = 0; i < rate.size(); ++i) rate[i] = -around(i)[i / nodes.size()];
    const std::vector<double> own = winding.stranded_load(rate);
    double circulation = 0;
    for (std::size_t i = 0; i < own.size(); ++i)
      circulation += own[i] * around(i)[i / nodes.size()] / (2 * pi * dot(around(i), around(i)));
    const double images = count_images(geometry_->mirrors());
    if (!(circulation * pi * box.diagonal() > 0.5 * geometry_->volume(body) / images)) {
      throw InputError(
          "{}: the coil \"{}\" is no closed ring around its axis. Close it, check "
          "materials.{}.axis, or give it a centre in its hole.",
          device.source, coil.name, coil.name);
    }
    circulation *= count_images(device.cutting(body));
    const auto all = conductors->nodes();
    std::vector<double>& load = sources.emplace_back().load;
    load.resize(3 * all.size());
    for (std::size_t i = 0; i < own.size(); ++i) {
      const auto place = std::ranges::lower_bound(all, nodes[i % nodes.size()]) - all.begin();
      load[i / nodes.size() * all.size() + place] = unit * own[i] / circulation;
    }
  }

  // No field that is 1 T within a ball has less than 1.5 times the ball's own energy.
  void add_applied_field(double unit) {
    const std::size_t count = conductors->nodes().size();
    double radius = 0;
    for (const std::size_t node : conductors->nodes().first(count - 1))
      radius = std::max(radius, norm(positions_[node] - geometry_->extent().centre()));
    far_inductance_ =
        2 * (4 * pi / 3) * std::pow(radius, 3) / (mu0 * count_images(geometry_->mirrors()));
    far_axes_ = field_axes(geometry_->mirrors());
    for (const std::size_t axis : far_axes_) {
      sources.push_back({{}, std::vector<double>(3 * count)});
      sources.back().load[(axis + 1) * count - 1] = unit;
    }
  }

  void add_far_coil(std::span<const Vector3> elements,
                    const std::array<std::span<double>, 3>& values) const {
    const Point centre = geometry_->extent().centre();
    const Vector3 applied = elements.back();
    for (std::size_t node = 0; node < far_node(); ++node) {
      const Vector3 potential = 0.5 * cross(applied, positions_[node] - centre);
      for (std::size_t axis = 0; axis < 3; ++axis) values[axis][node] += potential[axis];
    }
    Vector3 linkage = far_inductance_ * applied;
    for (std::size_t i = 0; i + 1 < elements.size(); ++i)
      linkage = linkage + 0.5 * cross(positions_[conductors->nodes()[i]] - centre, elements[i]);
    for (const std::size_t axis : far_axes_) values[axis][far_node()] = linkage[axis];
  }

  void open_boundary() {
    for (const auto& face : geometry_->device().boundary) {
      if (face.kind == Mirror::none)
        std::ranges::copy(space_->nodes_on(face.side), std::back_inserter(open_));
    }
    std::ranges::sort(open_);
    open_.erase(std::unique(open_.begin(), open_.end()), open_.end());
    const auto points_of = [&](std::span<const std::size_t> nodes) {
      std::vector<Point> points;
      for (const std::size_t node : nodes) points.push_back(positions_[node]);
      return points;
    };
    free_space_.emplace(points_of(conductors->nodes().first(conductors->nodes().size() - 1)),
                        points_of(open_), geometry_->mirrors());
  }

  std::shared_ptr<const DeviceGeometry> geometry_;
  std::shared_ptr<const MeshSpace> space_;
  std::vector<Point> positions_;
  std::array<std::vector<bool>, 3> fixed_;
  LinearMethod method_;
  MeshPoisson poisson_;
  std::vector<std::size_t> open_;  ///< The nodes towards free space.
  std::optional<FreeSpace> free_space_;
  double far_inductance_ = 0;
  std::vector<std::size_t> far_axes_;
};

}  // namespace

std::unique_ptr<Device> make_device(const MeshedProblem& problem, int order, Team* team) {
  const auto& own = problem.shape().space;
  return std::make_unique<MeshedDevice>(
      problem,
      order == own->degree()
          ? own
          : std::make_shared<const MeshSpace>(problem.geometry().device().volumes, order),
      team);
}

}  // namespace fluxloop::eddy_current
