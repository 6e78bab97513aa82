// The signature is the field of the magnetisation, summed over the steel. That is far more accurate
// than the potential's gradient, and holds beyond the mesh too. Cells near the point are summed
// with finer rules, and only in the steel and right at its surface does the gradient take over.

#include "fem/magnetostatic/solution.h"

#include <algorithm>
#include <cmath>

namespace fluxloop::magnetostatic {
namespace {

constexpr std::size_t max_kept = 4'000'000;
// How far a point may lie beyond the reference cell: to count as on its face, and to count at all.
constexpr double on_a_face = 1e-9;
constexpr double farthest = 0.1;

}  // namespace

Vector3 Signature::Dipoles::field(const Point& point) const {
  return DipoleTree::direct_field(positions, moments, point);
}

bool Signature::Dipoles::any_within(double reach, const Point& point) const {
  for (std::size_t i = 0; i < positions[0].size(); ++i) {
    const Vector3 offset = point - Point{positions[0][i], positions[1][i], positions[2][i]};
    if (dot(offset, offset) < reach * reach) return true;
  }
  return false;
}

Vector3 Signature::moment() const {
  Vector3 sum = solver_->dipoles().total(response_.moments);
  solver_->ranks().sum(sum);
  return sum;
}

// The cell that holds a point may be another rank's than the steel that is too near to it.
std::vector<double> Signature::at(const std::vector<Point>& points) const {
  const World& ranks = solver_->ranks();
  std::vector<std::optional<Gradient>> gradients(points.size());
  std::vector<double> flux;
  std::vector<double> too_near;
  for (std::size_t i = 0; i < points.size(); ++i) {
    std::ranges::copy(sum_at(points[i], gradients[i]), std::back_inserter(flux));
    too_near.push_back(gradients[i] ? 1 : 0);
  }
  ranks.sum(flux);
  ranks.sum(too_near);

  std::vector<std::pair<std::size_t, Gradient>> found;
  std::vector<double> nearest;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (too_near[i] == 0) continue;
    const std::optional<Gradient>& known = gradients[i];
    found.emplace_back(i, known ? *known : from_gradient(points[i]));
    nearest.push_back(found.back().second.outside);
  }
  ranks.least(nearest);
  std::vector<double> sums(4 * found.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto& [outside, sum, cells] = found[i].second;
    if (outside == nearest[i]) *std::ranges::copy(sum, &sums[4 * i]).out = cells;
  }
  ranks.sum(sums);
  for (std::size_t i = 0; i < found.size(); ++i) {
    for (std::size_t axis = 0; sums[4 * i + 3] > 0 && axis < 3; ++axis)
      flux[3 * found[i].first + axis] = sums[4 * i + axis] / sums[4 * i + 3];
  }
  return flux;
}

Vector3 Signature::sum_at(const Point& point, std::optional<Gradient>& gradient) const {
  std::vector<const Cell*> near;
  for (const std::size_t dipole : solver_->dipoles().reaching(point)) {
    if (std::ranges::count(near, &solver_->cell_of(dipole)) == 0)
      near.push_back(&solver_->cell_of(dipole));
  }
  if (kept_ > max_kept) {
    refined_.clear();
    kept_ = 0;
  }
  Vector3 field = solver_->dipoles().field(response_.moments, point);
  for (const Cell* cell : near) {
    const double size = solver_->mesh().box_of(cell->nodes()).diagonal();
    const unsigned finest = cell->part->is_surface() ? 16 : 4;
    unsigned copies = 2;
    while (copies < finest && refined(*cell, copies).any_within(size / copies, point)) copies *= 2;
    if (!gradient && copies == finest &&
        refined(*cell, copies).any_within(0.35 * size / copies, point)) {
      if (gradient.emplace(from_gradient(point)).cells > 0) return {};
    }
    field = field + refined(*cell, copies).field(point) - refined(*cell, 1).field(point);
  }
  return field;
}

Vector3 Signature::source(std::size_t region) const {
  const double* first = &loading_.sources[3 * region];
  return {first[0], first[1], first[2]};
}

const Signature::Dipoles& Signature::refined(const Cell& cell, unsigned copies) const {
  const auto [entry, is_new] = refined_.try_emplace({&cell, copies});
  if (!is_new) return entry->second;
  // But for a double layer, the magnetisation is the gradient of (chi B0 + Br) . x - chi phi.
  const double susceptibility = loading_.coefficients.susceptibilities[cell.region];
  const Vector3 uniform = susceptibility * source(0) + source(cell.region);
  Mesh alone{solver_->mesh().source};
  Part part{cell.part->name, cell.part->shape};
  std::vector<double> field;
  for (const std::size_t node : cell.nodes()) {
    part.nodes.push_back(alone.nodes.size());
    alone.nodes.push_back(solver_->mesh().nodes[node]);
    field.push_back(dot(uniform, alone.nodes.back() - alone.nodes.front()) -
                    susceptibility * response_.potential[node]);
  }
  const CellQuadrature rule = QuadraticElement::of(part.shape, copies).quadrature(alone, part);
  const std::vector<Point> positions = rule.positions(alone.nodes);
  std::vector<Vector3> magnetisation = rule.gradient_of(field);
  for (std::size_t i = 0; part.is_surface() && i < positions.size(); ++i)
    magnetisation[i] = magnetisation[i] + response_.layers[cell.layer].at(rule.normal(i));
  for (std::size_t i = 0; i < 3 * positions.size(); ++i) {
    entry->second.positions[i % 3].push_back(positions[i / 3][i % 3]);
    entry->second.moments[i % 3].push_back(rule.weights[i / 3] * magnetisation[i / 3][i % 3]);
  }
  kept_ += positions.size();
  return entry->second;
}

void Signature::build_cell_tree() const {
  std::vector<Box> boxes;
  const Mesh& mesh = solver_->mesh();
  for (std::size_t i = 0; i < mesh.parts.size(); ++i) {
    const Part& part = mesh.parts[i];
    for (std::size_t cell = 0; !part.is_surface() && cell < part.size(); ++cell) {
      const Box box = mesh.box_of(part.cell(cell));
      boxes.push_back(box.padded(0.02 * box.diagonal()));
      cells_.push_back({&part, cell, solver_->region_of_part(i)});
    }
  }
  cell_tree_ = std::make_unique<BoxTree>(boxes, 1);
}

Signature::Gradient Signature::from_gradient(const Point& point) const {
  if (!cell_tree_) build_cell_tree();
  Gradient best{farthest};
  cell_tree_->near(point, 0, [&](std::size_t index) {
    const Cell& cell = cells_[index];
    const auto location =
        QuadraticElement::of(cell.part->shape).locate(solver_->mesh(), cell.nodes(), point);
    const double outside = std::max(location.outside, on_a_face);
    if (outside > best.outside) return;
    if (outside < best.outside) best = {outside};
    Vector3 strength = source(0);
    for (std::size_t node = 0; node < cell.nodes().size(); ++node)
      strength = strength - response_.potential[cell.nodes()[node]] * location.gradients[node];
    const Material& material = loading_.materials[cell.region];
    best.sum =
        best.sum + (material.relative_permeability * strength + material.remanence - source(0));
    ++best.cells;
  });
  return best;
}

}  // namespace fluxloop::magnetostatic
