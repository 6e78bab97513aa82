#include "fem/quadratic_element.h"

#include <deal.II/base/quadrature_lib.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_simplex_p.h>

#include <algorithm>
#include <functional>
#include <map>
#include <mutex>

#include "core/error.h"
#include "core/text.h"
#include "meshes/jacobian.h"
#include "meshes/partition.h"

namespace fluxloop {
namespace {

/// The share of a part's cells that may fold over.
constexpr double most_folded = 0.02;
/// A curved cell whose Jacobian falls below this share of the straight one's is taken as straight.
constexpr double least_determinant = 0.2;

/// `gradients` are on the reference cell, as [direction][node].
std::vector<Vector3> mapped(std::span<const double> gradients, const Jacobian& jacobian) {
  const std::size_t count = gradients.size() / 3;
  std::vector<Vector3> result;
  for (std::size_t node = 0; node < count; ++node) {
    result.push_back(gradients[node] * jacobian.inverse[0] +
                     gradients[count + node] * jacobian.inverse[1] +
                     gradients[2 * count + node] * jacobian.inverse[2]);
  }
  return result;
}

}  // namespace

struct QuadraticElement::Reference {
  template <int dim>
  Reference(const ShapeInfo& kind, std::shared_ptr<const dealii::FiniteElement<dim>> element,
            const dealii::Quadrature<dim>& rule)
      : shape(&kind), weights(rule.get_weights()) {
    const auto to_dealii = [](const Point& point) {
      dealii::Point<dim> result;
      for (unsigned axis = 0; axis < dim; ++axis) result[axis] = point[axis];
      return result;
    };
    // deal.II numbers the nodes otherwise than Gmsh does, so they are matched by their places.
    std::vector<unsigned> numbers;
    const auto& support = element->get_unit_support_points();
    for (const auto& parents : kind.parents) {
      const auto place = to_dealii(mean_of(kind.corners, parents));
      numbers.push_back(std::ranges::min_element(
                            support, {}, [&](const auto& other) { return place.distance(other); }) -
                        support.begin());
    }
    evaluate = [=](const Point& point, std::vector<double>& some_values,
                   std::vector<double>& some_gradients) {
      const std::size_t start = some_gradients.size();
      some_gradients.resize(start + 3 * numbers.size());
      for (std::size_t node = 0; node < numbers.size(); ++node) {
        some_values.push_back(element->shape_value(numbers[node], to_dealii(point)));
        const auto gradient = element->shape_grad(numbers[node], to_dealii(point));
        for (unsigned axis = 0; axis < dim; ++axis)
          some_gradients[start + axis * numbers.size() + node] = gradient[axis];
      }
    };
    for (const auto& point : rule.get_points())
      evaluate({point[0], point[1], dim == 3 ? point[dim - 1] : 0}, values, gradients);
    std::vector<double> unused;
    for (const auto& face : kind.faces)
      evaluate(mean_of(kind.corners, face), unused, face_gradients.emplace_back());
  }

  void straighten(std::span<Point> nodes) const {
    for (std::size_t node = 0; node < nodes.size(); ++node)
      nodes[node] = mean_of(nodes, shape->parents[node]);
  }

  /// Appends a cell's weights and inverse Jacobians; or nothing, and false, if it folds over.
  bool add_cell(std::span<const Point> nodes, CellQuadrature& result) const {
    const bool surface = shape->dimension == 2;
    std::vector<Jacobian> jacobians;
    for (std::size_t point = 0; point < weights.size(); ++point) {
      const Jacobian& here = jacobians.emplace_back(
          nodes, std::span(gradients).subspan(3 * point * nodes.size()), surface);
      const Jacobian& first = jacobians.front();
      if (!((surface ? dot(here.normal, first.normal) : here.determinant * first.determinant) > 0))
        return false;
    }
    for (std::size_t point = 0; point < weights.size(); ++point) {
      result.weights.push_back(weights[point] * std::abs(jacobians[point].determinant));
      for (const Vector3& row : jacobians[point].inverse)
        result.inverse_jacobians.insert(result.inverse_jacobians.end(), row.begin(), row.end());
    }
    return true;
  }

  const ShapeInfo* shape;
  /// Appends the shape functions' values as [node], and their gradients as [direction][node].
  std::function<void(const Point&, std::vector<double>&, std::vector<double>&)> evaluate;
  std::vector<double> weights;
  std::vector<double> values;
  std::vector<double> gradients;
  std::vector<std::vector<double>> face_gradients;  ///< At the middle of each.
};

QuadraticElement::QuadraticElement(Shape shape, unsigned copies) {
  const auto make = [&]<int dim>(bool simplex) {
    std::shared_ptr<const dealii::FiniteElement<dim>> element;
    if (simplex) {
      element = std::make_shared<dealii::FE_SimplexP<dim>>(2);
      reference_ = std::make_unique<Reference>(
          info(shape), element,
          dealii::QIteratedSimplex<dim>(dealii::QWitherdenVincentSimplex<dim>(3), copies));
    } else {
      element = std::make_shared<dealii::FE_Q<dim>>(2);
      reference_ = std::make_unique<Reference>(
          info(shape), element, dealii::QIterated<dim>(dealii::QGauss<1>(3), copies));
    }
  };
  if (info(shape).dimension == 2) {
    make.operator()<2>(shape == Shape::triangle);
  } else {
    make.operator()<3>(shape == Shape::tetrahedron);
  }
}

QuadraticElement::~QuadraticElement() = default;

const QuadraticElement& QuadraticElement::of(Shape shape, unsigned copies) {
  static std::mutex mutex;
  static std::map<std::pair<Shape, unsigned>, const QuadraticElement> made;
  const std::scoped_lock lock(mutex);
  return made.try_emplace({shape, copies}, shape, copies).first->second;
}

CellQuadrature QuadraticElement::rule(const Part& part) const {
  return {part.size(), reference_->weights.size(), reference_->shape->parents.size(),
          part.nodes,  reference_->values,         reference_->gradients};
}

CellQuadrature QuadraticElement::quadrature(const Mesh& mesh, const Part& part,
                                            const World& ranks) const {
  CellQuadrature result = rule(part);
  result.inverse_jacobians.reserve(9 * result.cells * result.points);
  std::vector<Point> nodes(result.nodes);
  std::optional<Point> folded;
  double excess = -most_folded * static_cast<double>(result.cells);
  for (std::size_t cell = 0; cell < result.cells && std::isfinite(excess); ++cell) {
    std::ranges::transform(part.cell(cell), nodes.begin(),
                           [&](std::size_t node) { return mesh.nodes[node]; });
    if (reference_->add_cell(nodes, result)) continue;
    reference_->straighten(nodes);
    folded = nodes[0];
    excess += reference_->add_cell(nodes, result) ? 1 : INFINITY;
  }
  ranks.sum({&excess, 1});
  if (excess <= 2) return result;
  ranks.together([&] {
    if (!folded) return;
    throw InputError(
        "{}: \"{}\" has inverted cells, one of them at {}. Mesh it more finely where it curves, or "
        "with Mesh.HighOrderOptimize = 1.",
        mesh.source, part.name, describe(*folded));
  });
  return result;
}

QuadraticElement::Location QuadraticElement::locate(const Mesh& mesh,
                                                    std::span<const std::size_t> cell,
                                                    const Point& point) const {
  std::vector<Point> nodes;
  for (const std::size_t node : cell) nodes.push_back(mesh.nodes[node]);
  const bool simplex = reference_->shape->corners.size() == 4;
  Point place = (simplex ? 0.25 : 0.5) * Point{1, 1, 1};
  Location location{.outside = 1};
  for (int iteration = 0; iteration < 20; ++iteration) {
    std::vector<double> values;
    std::vector<double> gradients;
    reference_->evaluate(place, values, gradients);
    Vector3 miss = point;
    for (std::size_t node = 0; node < nodes.size(); ++node)
      miss = miss - values[node] * nodes[node];
    const Jacobian jacobian(nodes, gradients);
    const auto& inverse = jacobian.inverse;
    const Vector3 step{dot(inverse[0], miss), dot(inverse[1], miss), dot(inverse[2], miss)};
    place = place + step;
    const double outside =
        std::max(-std::ranges::min(place),
                 (simplex ? place[0] + place[1] + place[2] : std::ranges::max(place)) - 1);
    if (!(outside < 0.5)) break;
    if (norm(step) > 1e-7) continue;
    location.outside = outside;
    location.gradients = mapped(gradients, jacobian);
    break;
  }
  return location;
}

std::vector<Vector3> QuadraticElement::gradients_on_face(const Mesh& mesh,
                                                         std::span<const std::size_t> cell,
                                                         std::size_t face) const {
  const std::vector<double>& gradients = reference_->face_gradients[face];
  std::vector<Point> nodes = points_at(cell, mesh.nodes);
  const Jacobian curved(nodes, gradients);
  reference_->straighten(nodes);
  const Jacobian straight(nodes, gradients);
  return mapped(gradients,
                curved.determinant / straight.determinant > least_determinant ? curved : straight);
}

}  // namespace fluxloop
