// Towards free space A is fixed at what the load makes there by Biot and Savart, so the boundary
// may have any shape and lie close.
//
// A uniform field is that of a far coil. It is one more node, whose load is the field and whose
// value is the flux that links the coil. Its inductance only has to keep K positive definite.
#include "core/error.h"
#include "fem/eddy_current/device.h"
#include "fem/eddy_current/free_space.h"
#include "fem/eddy_current/meshed_layout.h"
#include "fem/mesh_poisson.h"
#include "fem/mesh_quadrature.h"

namespace fluxloop::eddy_current {
namespace {

/// The gradient of phi may cancel most of A', so phi is solved this much more closely.
constexpr double potential_margin = 0.1;

std::span<double> numbers_of(std::span<Vector3> vectors) {
  return {reinterpret_cast<double*>(vectors.data()), 3 * vectors.size()};
}

class MeshedDevice final : public Device {
 public:
  MeshedDevice(const World& members, std::shared_ptr<const MeshSpace> space, MeshedLayout layout)
      : space_(std::move(space)),
        layout_(std::move(layout)),
        poisson_(members, layout_.method, *space_, {layout_.keys, layout_.positions},
                 layout_.fixed) {
    ranks = members;
    const MeshedLayout::Common& common = layout_.common;
    for (const int body : layout_.bodies) regions.push_back(body <= common.conductors ? body : 0);
    Conductors::Layout all = layout_of(1, common.conductors, layout_.grounds[0]);
    all.terminals = layout_.terminals;
    all.further_nodes = filled_nodes(space_->node_numbers(), layout_.bodies, far_node());
    if (!layout_.open.points.empty()) {
      free_space_.emplace(points_at(all.further_nodes, layout_.positions),
                          std::move(layout_.sources), layout_.open.points, common.mirrors);
    }
    all.further_nodes.push_back(far_node());
    conductors = std::make_unique<Conductors>(std::move(all));

    for (const std::vector<double>& currents : layout_.currents) sources.push_back({currents});
    for (std::size_t coil = 0; coil < layout_.coils.size(); ++coil) add_coil(coil);
    if (common.far_inductance > 0) add_applied_field();
    remote_source = layout_.terminals.size() < sources.size();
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
    auto outside = free_space_ ? free_space_->potential(elements) : std::vector<Vector3>();
    ranks.sum(numbers_of(outside));
    const Outline& open = layout_.open;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      for (const std::size_t node : layout_.fixed[axis]) values[axis][node] = 0;
      for (std::size_t i = 0; i < open.nodes.size(); ++i)
        values[axis][open.nodes[i]] = outside[open.indices[i]][axis];
    }
    poisson_.solve_in_place(values);
    if (layout_.common.far_inductance > 0) add_far_coil(elements, values);
  }

 private:
  [[nodiscard]] std::size_t far_node() const { return space_->node_count(); }

  /// Of the bodies from `first` to `last`.
  [[nodiscard]] Conductors::Layout layout_of(int first, int last,
                                             const MeshedLayout::Nodes& ground) const {
    Conductors::Layout layout{.ground = ground,
                              .ranks = ranks,
                              .method = {layout_.method.multigrid,
                                         potential_margin * layout_.method.tolerance, "conductor_"},
                              .nodes = {layout_.keys, layout_.positions}};
    std::vector<std::size_t> cells;
    for (int body = first; body <= last; ++body) {
      for (std::size_t cell = 0; cell < layout_.bodies.size(); ++cell) {
        if (layout_.bodies[cell] == body) cells.push_back(cell);
      }
      layout.region_ends.push_back(cells.size());
    }
    layout.quadrature = mesh_quadrature(*space_, cells);
    return layout;
  }

  // The current that a rising field along the axis would induce finds its way round any ring. What
  // circulates is the integral of J . grad(angle) / 2 pi, which needs no cut through the winding.
  void add_coil(std::size_t index) {
    const MeshedLayout::Coil& coil = layout_.coils[index];
    const int body = layout_.common.conductors + 1 + static_cast<int>(index);
    Conductors winding(layout_of(body, body, layout_.grounds[1 + index]));
    const auto nodes = winding.nodes();
    const auto around = [&](std::size_t i) {
      return cross(coil.axis, layout_.positions[nodes[i % nodes.size()]] - coil.centre);
    };
    std::vector<double> rate(3 * nodes.size());
    for (std::size_t i = 0; i < rate.size(); ++i) rate[i] = -around(i)[i / nodes.size()];
    const std::vector<double> own = winding.stranded_load(rate);
    double circulation = 0;
    for (std::size_t i = 0; i < own.size(); ++i) {
      circulation +=
          own[i] * around(i)[i / nodes.size()] / (2 * std::numbers::pi * dot(around(i), around(i)));
    }
    ranks.sum({&circulation, 1});
    if (!(circulation > coil.least_circulation)) throw InputError("{}", layout_.coil_faults[index]);
    const auto all = conductors->nodes();
    std::vector<double>& load = sources.emplace_back().load;
    load.resize(3 * all.size());
    for (std::size_t i = 0; i < own.size(); ++i) {
      const auto place = std::ranges::lower_bound(all, nodes[i % nodes.size()]) - all.begin();
      load[i / nodes.size() * all.size() + place] =
          layout_.common.unit * own[i] / (circulation * coil.copies);
    }
  }

  void add_applied_field() {
    const std::size_t count = conductors->nodes().size();
    for (const std::size_t axis : field_axes(layout_.common.mirrors)) {
      sources.push_back({{}, std::vector<double>(3 * count)});
      if (ranks.rank() == 0) sources.back().load[(axis + 1) * count - 1] = layout_.common.unit;
    }
  }

  void add_far_coil(std::span<const Vector3> elements,
                    const std::array<std::span<double>, 3>& values) const {
    const MeshedLayout::Common& common = layout_.common;
    const auto arm = [&](std::size_t node) { return layout_.positions[node] - common.centre; };
    std::array sums{elements.back(), common.far_inductance * elements.back()};
    auto& [applied, linkage] = sums;
    for (std::size_t i = 0; i + 1 < elements.size(); ++i)
      linkage = linkage + 0.5 * cross(arm(conductors->nodes()[i]), elements[i]);
    ranks.sum(numbers_of(sums));
    for (std::size_t node = 0; node < far_node(); ++node) {
      const Vector3 potential = 0.5 * cross(applied, arm(node));
      for (std::size_t axis = 0; axis < 3; ++axis) values[axis][node] += potential[axis];
    }
    for (const std::size_t axis : field_axes(common.mirrors))
      values[axis][far_node()] = linkage[axis];
  }

  std::shared_ptr<const MeshSpace> space_;
  MeshedLayout layout_;
  MeshPoisson poisson_;
  std::optional<FreeSpace> free_space_;
};

std::shared_ptr<Device> make_piece(const World& ranks, MeshedPiece piece) {
  auto volumes = std::make_shared<const VolumeMesh>(std::exchange(piece.mesh, {}));
  return std::make_shared<MeshedDevice>(
      ranks,
      std::make_shared<const MeshSpace>(std::move(volumes), piece.degree,
                                        std::move(piece.node_numbers)),
      std::move(piece.layout));
}

}  // namespace

Distributed<Device> make_device(const MeshedProblem& problem, int order, double linear_tolerance,
                                Team* team) {
  std::shared_ptr<const MeshSpace> space = problem.shape().space;
  if (order != space->degree())
    space = std::make_shared<const MeshSpace>(problem.geometry().device().volumes, order);
  MeshedLayout whole = lay_out(problem, *space, {problem.iterates(), linear_tolerance});
  if (team == nullptr)
    return Distributed<Device>(
        std::make_shared<MeshedDevice>(World::alone(), space, std::move(whole)));
  return Distributed<Device>::from_pieces<&make_piece>(
      *team, "eddy_current", DeviceCutter(*space, std::move(whole), team->members().size()));
}

}  // namespace fluxloop::eddy_current
