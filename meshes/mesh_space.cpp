#include "meshes/mesh_space.h"

namespace fluxloop {
namespace {

/// A corner's share in a node's position, in whole parts.
struct Share {
  std::size_t corner;
  std::size_t parts;
};

std::vector<std::vector<Share>> corner_shares(Shape shape, const LagrangeElement& element,
                                              int degree) {
  const LagrangeElement linear = LagrangeElement::of_mesh(shape, 1);
  std::vector<double> values(4 * linear.size());
  std::vector<std::vector<Share>> shares;
  for (const Point& place : element.places()) {
    linear.evaluate(place, values);
    shares.emplace_back();
    for (std::size_t corner = 0; corner < linear.size(); ++corner) {
      if (const std::size_t parts = std::lround(std::pow(degree, 3) * values[corner]); parts > 0)
        shares.back().push_back({corner, parts});
    }
  }
  return shares;
}

// Cells that share a node give it the same shares of the same corners, however they are turned.
std::vector<std::uint32_t> number_nodes(const VolumeMesh& mesh, int degree) {
  constexpr std::size_t most_parts = 128;
  const auto shares = corner_shares(mesh.shape(), LagrangeElement(mesh.shape(), degree), degree);
  const std::size_t corners = info(mesh.shape()).corners.size();
  std::vector<std::uint32_t> at_corners(mesh.nodes().size(), UINT32_MAX);
  // A vertex has about six tetrahedra, or one hexahedron.
  CornerTable known(mesh.size() * degree * degree * degree / (corners == 4 ? 5 : 1));
  std::vector<std::uint32_t> numbers;
  numbers.reserve(mesh.size() * shares.size());
  std::uint32_t count = 0;
  for (std::size_t index = 0; index < mesh.size(); ++index) {
    const auto cell = mesh.cell(index);
    for (const auto& own : shares) {
      std::uint32_t number = count;
      if (own.size() == 1) {
        std::uint32_t& earliest = at_corners[cell[own.front().corner]];
        number = earliest = std::min(earliest, number);
      } else if (own.size() < corners) {
        CornerKey key{};
        for (std::size_t i = 0; i < own.size(); ++i)
          key.at(i) = cell[own[i].corner] * most_parts + own[i].parts;
        std::ranges::sort(key);
        number = static_cast<std::uint32_t>(known.number(key, number));
      }
      if (number == count) ++count;
      numbers.push_back(number);
    }
  }
  return numbers;
}

}  // namespace

MeshSpace::MeshSpace(const std::shared_ptr<const VolumeMesh>& mesh, int degree)
    : MeshSpace(mesh, degree, number_nodes(*mesh, degree)) {}

MeshSpace::MeshSpace(std::shared_ptr<const VolumeMesh> mesh, int degree,
                     std::vector<std::uint32_t> numbers)
    : mesh_(std::move(mesh)),
      degree_(degree),
      element_(mesh_->shape(), degree),
      numbers_(std::move(numbers)),
      node_count_(numbers_.empty() ? 0 : 1 + std::ranges::max(numbers_)) {
  const auto shares = corner_shares(mesh_->shape(), element_, degree);
  for (const auto& face : info(mesh_->shape()).faces) {
    auto& nodes = face_nodes_.emplace_back();
    for (std::size_t node = 0; node < shares.size(); ++node) {
      if (std::ranges::all_of(shares[node], [&](const Share& share) {
            return std::ranges::count(face, share.corner) > 0;
          }))
        nodes.push_back(node);
    }
  }
}

std::vector<std::size_t> MeshSpace::nodes_of(std::size_t cell) const {
  const auto own = std::span(numbers_).subspan(cell * element_.size(), element_.size());
  return {own.begin(), own.end()};
}

std::vector<std::size_t> MeshSpace::nodes_on(const Side& side) const {
  std::vector<std::size_t> nodes = face_nodes_[side.side];
  for (std::size_t& node : nodes) node = numbers_[side.cell * element_.size() + node];
  return nodes;
}

std::vector<Point> MeshSpace::positions() const {
  std::vector<std::vector<double>> shapes;
  for (const Point& place : element_.places()) shapes.push_back(mesh_->shapes_at(place));
  std::vector<Point> result;
  for (std::size_t i = 0; i < numbers_.size(); ++i) {
    if (numbers_[i] == result.size())
      result.push_back(mesh_->map(i / shapes.size(), shapes[i % shapes.size()]).first);
  }
  return result;
}

void MeshSpace::shape_functions(std::size_t cell, const Point& point, std::span<double> out) const {
  const auto [place, jacobian] = mesh_->place_of(cell, point);
  element_.evaluate(place, out);
  const std::size_t count = element_.size();
  for (std::size_t node = 0; node < count; ++node) {
    const Vector3 gradient = out[count + node] * jacobian.inverse[0] +
                             out[2 * count + node] * jacobian.inverse[1] +
                             out[3 * count + node] * jacobian.inverse[2];
    for (std::size_t axis = 0; axis < 3; ++axis) out[(axis + 1) * count + node] = gradient[axis];
  }
}

}  // namespace fluxloop
