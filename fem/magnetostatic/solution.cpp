// The signature is the field of the magnetisation, summed over the steel. That is far more accurate
// than the potential's gradient, and holds beyond the mesh too. Cells near the point are summed
// with finer rules, and only in the steel and right at its surface does the gradient take over.

#include "fem/magnetostatic/solution.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace fluxloop::magnetostatic {
namespace {

using Cell = PotentialSolver::Cell;

class Signature final : public Solution {
 public:
  Signature(std::shared_ptr<const MagnetostaticProblem> problem,
            std::shared_ptr<const PotentialSolver> solver, Response response)
      : problem_(std::move(problem)), solver_(std::move(solver)), response_(std::move(response)) {}

  [[nodiscard]] std::vector<double> flux_density(std::span<const Site> sites) const override {
    std::vector<double> flux;
    for (const Site& site : sites) {
      const Vector3 field = at((1 / problem_->settings().scale) * site.point);
      flux.insert(flux.end(), field.begin(), field.end());
    }
    return flux;
  }

  [[nodiscard]] std::vector<std::vector<double>> totals() const override {
    return moment_totals(solver_->dipoles().total(response_.moments), problem_->settings().scale);
  }

 private:
  /// One cell's magnetisation at the points of a rule.
  struct Dipoles {
    DipoleTree::Moments positions;
    DipoleTree::Moments moments;

    [[nodiscard]] Vector3 field(const Point& point) const {
      return DipoleTree::direct_field(positions, moments, point);
    }
    [[nodiscard]] bool any_within(double reach, const Point& point) const {
      for (std::size_t i = 0; i < positions[0].size(); ++i) {
        const Vector3 offset = point - Point{positions[0][i], positions[1][i], positions[2][i]};
        if (dot(offset, offset) < reach * reach) return true;
      }
      return false;
    }
  };

  [[nodiscard]] Vector3 at(const Point& point) const {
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
    bool too_near = false;
    for (const Cell* cell : near) {
      const double size = solver_->mesh().box_of(cell->nodes()).diagonal();
      const unsigned finest = cell->part->is_surface() ? 16 : 4;
      unsigned copies = 2;
      while (copies < finest && refined(*cell, copies).any_within(size / copies, point))
        copies *= 2;
      if (!too_near && copies == finest &&
          refined(*cell, copies).any_within(0.35 * size / copies, point)) {
        too_near = true;
        if (const auto local = from_gradient(point)) return *local;
      }
      field = field + refined(*cell, copies).field(point) - refined(*cell, 1).field(point);
    }
    return field;
  }

  const Dipoles& refined(const Cell& cell, unsigned copies) const {
    const auto [entry, is_new] = refined_.try_emplace({&cell, copies});
    if (!is_new) return entry->second;
    // The magnetisation is the gradient of (chi B0 + Br) . x - chi phi.
    const double susceptibility = problem_->work_key()[cell.region];
    const std::vector<double> sources = problem_->sources();
    const double* remanence = &sources[3 * cell.region];
    const Vector3 uniform = susceptibility * problem_->settings().applied_field +
                            Vector3{remanence[0], remanence[1], remanence[2]};
    Mesh alone{solver_->mesh().source};
    Part part{cell.part->name, cell.part->shape};
    std::vector<double> field;
    for (const std::size_t node : cell.nodes()) {
      part.nodes.push_back(alone.nodes.size());
      alone.nodes.push_back(solver_->mesh().nodes[node]);
      field.push_back(dot(uniform, alone.nodes.back() - alone.nodes.front()) -
                      susceptibility * response_.potential[node]);
    }
    const CellQuadrature rule = solver_->element(part.shape, copies).quadrature(alone, part);
    const std::vector<Point> positions = rule.positions(alone.nodes);
    const std::vector<Vector3> magnetisation = rule.gradient_of(field);
    for (std::size_t i = 0; i < 3 * positions.size(); ++i) {
      entry->second.positions[i % 3].push_back(positions[i / 3][i % 3]);
      entry->second.moments[i % 3].push_back(rule.weights[i / 3] * magnetisation[i / 3][i % 3]);
    }
    kept_ += positions.size();
    return entry->second;
  }

  void build_cell_tree() const {
    std::vector<Box> boxes;
    for (const Part& part : solver_->mesh().parts) {
      for (std::size_t cell = 0; !part.is_surface() && cell < part.size(); ++cell) {
        const Box box = solver_->mesh().box_of(part.cell(cell));
        boxes.push_back(box.padded(0.02 * box.diagonal()));
        cells_.push_back({&part, cell, problem_->settings().steel->region_of(part)});
      }
    }
    cell_tree_ = std::make_unique<BoxTree>(boxes, 1);
  }

  /// Nothing if the point lies in no cell.
  [[nodiscard]] std::optional<Vector3> from_gradient(const Point& point) const {
    if (!cell_tree_) build_cell_tree();
    std::optional<Vector3> best;
    double outside = 0.1;
    double reach = 0;
    cell_tree_->near(point, reach, [&](std::size_t index) {
      const Cell& cell = cells_[index];
      const auto location =
          solver_->element(cell.part->shape).locate(solver_->mesh(), cell.nodes(), point);
      if (location.outside >= outside) return;
      outside = location.outside;
      if (outside <= 0) reach = -1;
      const Vector3 applied = problem_->settings().applied_field;
      Vector3 strength = applied;
      for (std::size_t node = 0; node < cell.nodes().size(); ++node) {
        strength = strength - response_.potential[cell.nodes()[node]] * location.gradients[node];
      }
      const Material& material = problem_->settings().materials[cell.region];
      best = material.relative_permeability * strength + material.remanence - applied;
    });
    return best;
  }

  static constexpr std::size_t max_kept = 4'000'000;

  std::shared_ptr<const MagnetostaticProblem> problem_;
  std::shared_ptr<const PotentialSolver> solver_;
  Response response_;
  mutable std::map<std::pair<const Cell*, unsigned>, Dipoles> refined_;
  mutable std::size_t kept_ = 0;  ///< Dipoles among them.
  mutable std::vector<Cell> cells_;
  mutable std::unique_ptr<BoxTree> cell_tree_;
};

}  // namespace

std::unique_ptr<Solution> make_solution(std::shared_ptr<const MagnetostaticProblem> problem,
                                        std::shared_ptr<const PotentialSolver> solver,
                                        Response response) {
  return std::make_unique<Signature>(std::move(problem), std::move(solver), std::move(response));
}

}  // namespace fluxloop::magnetostatic
