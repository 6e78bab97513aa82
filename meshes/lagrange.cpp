// A node that lies m steps from a face contributes the factor (p c choose m) of that face's
// coordinate c, which vanishes on the m layers of nodes that are nearer to the face.
#include "meshes/lagrange.h"

namespace fluxloop {

LagrangeElement::LagrangeElement(Shape shape, int degree)
    : degree_(degree), coordinates_{{0, {1, 0, 0}}, {0, {0, 1, 0}}, {0, {0, 0, 1}}} {
  if (shape == Shape::tetrahedron) {
    coordinates_.push_back({1, {-1, -1, -1}});
  } else {
    coordinates_.insert(coordinates_.end(), {{1, {-1, 0, 0}}, {1, {0, -1, 0}}, {1, {0, 0, -1}}});
  }
  std::vector<Point> places;
  const double step = 1.0 / degree;
  for (int k = 0; k <= degree; ++k) {
    for (int j = 0; j <= degree; ++j) {
      for (int i = 0; i <= degree; ++i) {
        if (const Point place{i * step, j * step, k * step}; outside(place) < step / 2)
          places.push_back(place);
      }
    }
  }
  set_places(std::move(places));
}

LagrangeElement LagrangeElement::of_mesh(Shape shape, int degree) {
  LagrangeElement element(shape, degree);
  std::vector<Point> places;
  for (const auto& parents : std::span(info(shape).parents).first(element.size()))
    places.push_back(mean_of(info(shape).corners, parents));
  element.set_places(std::move(places));
  return element;
}

void LagrangeElement::set_places(std::vector<Point> places) {
  places_ = std::move(places);
  steps_.clear();
  for (const Point& place : places_) {
    for (const Coordinate& coordinate : coordinates_)
      steps_.push_back(std::lround(degree_ * coordinate.at(place)));
  }
}

double LagrangeElement::outside(const Point& place) const {
  double beyond = -1;
  for (const Coordinate& coordinate : coordinates_)
    beyond = std::max(beyond, -coordinate.at(place));
  return beyond;
}

void LagrangeElement::evaluate(const Point& place, std::span<double> out) const {
  struct Factor {
    double value = 1;
    double slope = 0;
  };
  std::array<std::array<Factor, max_degree + 1>, 6> factors;
  for (std::size_t i = 0; i < coordinates_.size(); ++i) {
    const double scaled = degree_ * coordinates_[i].at(place);
    for (int m = 0; m < degree_; ++m) {
      const auto [value, slope] = factors[i][m];
      factors[i][m + 1] = {value * (scaled - m) / (m + 1),
                           (slope * (scaled - m) + value * degree_) / (m + 1)};
    }
  }
  const std::size_t* step = steps_.data();
  for (std::size_t node = 0; node < size(); ++node) {
    double value = 1;
    Vector3 gradient{};
    for (std::size_t i = 0; i < coordinates_.size(); ++i) {
      const Factor& factor = factors[i][*step++];
      gradient = factor.value * gradient + (value * factor.slope) * coordinates_[i].gradient;
      value *= factor.value;
    }
    out[node] = value;
    for (std::size_t axis = 0; axis < 3; ++axis) out[(axis + 1) * size() + node] = gradient[axis];
  }
}

}  // namespace fluxloop
