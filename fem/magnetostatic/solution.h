#pragma once

#include <map>
#include <memory>

#include "fem/magnetostatic/potential.h"
#include "fem/magnetostatic/problem.h"

namespace fluxloop::magnetostatic {

/// What one case does to the steel of a mesh.
struct Loading {
  Coefficients coefficients;
  std::vector<double> sources;  ///< As the problem has them.
  std::vector<Material> materials;
};

inline auto members_of(Loading& loading) {
  return std::tie(loading.coefficients, loading.sources, loading.materials);
}

/// The field of a response to a loading, in the mesh's unit. Its methods are collective.
class Signature {
 public:
  Signature(std::shared_ptr<const PotentialSolver> solver, Loading loading, Response response)
      : solver_(std::move(solver)), loading_(std::move(loading)), response_(std::move(response)) {}

  /// B - B0, as [point][component].
  [[nodiscard]] std::vector<double> at(const std::vector<Point>& points) const;
  /// The sum of the dipoles.
  [[nodiscard]] Vector3 moment() const;

 private:
  using Cell = PotentialSolver::Cell;

  /// One cell's magnetisation at the points of a rule.
  struct Dipoles {
    DipoleTree::Moments positions;
    DipoleTree::Moments moments;

    [[nodiscard]] Vector3 field(const Point& point) const;
    [[nodiscard]] bool any_within(double reach, const Point& point) const;
  };
  /// The field from the potential's gradient, summed over the cells that come nearest to a point.
  struct Gradient {
    double outside = 0;  ///< How far the point lies beyond them.
    Vector3 sum{};
    double cells = 0;
  };

  /// Of this rank's steel. If that is too near, `gradient` is set, and the sum is cut short if a
  /// cell here holds the point.
  [[nodiscard]] Vector3 sum_at(const Point& point, std::optional<Gradient>& gradient) const;
  [[nodiscard]] Gradient from_gradient(const Point& point) const;
  const Dipoles& refined(const Cell& cell, unsigned copies) const;
  void build_cell_tree() const;
  [[nodiscard]] Vector3 source(std::size_t region) const;

  std::shared_ptr<const PotentialSolver> solver_;
  Loading loading_;
  Response response_;
  mutable std::map<std::pair<const Cell*, unsigned>, Dipoles> refined_;
  mutable std::size_t kept_ = 0;  ///< Dipoles among them.
  mutable std::vector<Cell> cells_;
  mutable std::unique_ptr<BoxTree> cell_tree_;
};

}  // namespace fluxloop::magnetostatic
