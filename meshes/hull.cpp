#include "meshes/hull.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "core/error.h"

namespace fluxloop {
namespace {

// At a refinement of 1:
constexpr double cells_per_side = 4;  // Of the block, so a quarter of those around the hull.
constexpr double cell_length = 1.7;   // In radii, along the cylinder.
constexpr double air_layers = 4;
constexpr double air_radius = 6;    // In radii. The solver makes up for the space beyond.
constexpr double layer_bias = 1.3;  // Above 1, the layers crowd towards the plating.
constexpr double tip_bias = 1.4;    // Above 1, the cells crowd towards the tips.
constexpr double core_size = 0.45;  // In radii.

struct Hull {
  double length = 80;
  double radius = 4;
  double bow_length = 10;
  double stern_length = 20;
};

/// A block of hexahedra within the hull, wrapped in layers. The first layer ends at the plating,
/// and the others at ellipsoids that are confocal with the hull's ends, as the field there nearly
/// is.
class HullMesher {
 public:
  HullMesher(const Hull& hull, double refinement) : hull_(hull) {
    const auto cells = [&](double count) {
      return static_cast<int>(std::ceil(count * refinement - 0.01));
    };
    const auto end_cells = [&](double length) {
      return cells(std::max(2.0, 1.6 * std::sqrt(length / hull.radius)));
    };
    stern_ = end_cells(hull.stern_length);
    bow_ = end_cells(hull.bow_length);
    middle_ =
        cells((hull.length - hull.bow_length - hull.stern_length) / (cell_length * hull.radius));
    side_ = std::max(2, cells(cells_per_side));
    layers_ = std::max(2, cells(air_layers));
  }

  Mesh build() {
    const std::array counts{stern_ + middle_ + bow_, side_, side_};
    const std::size_t width = 2 * side_ + 1;
    numbers_.resize((2 * counts[0] + 1) * width * width);
    for (int cell = 0; cell < counts[0] * side_ * side_; ++cell) {
      const std::array position{cell / side_ / side_, cell / side_ % side_, cell % side_};
      const Index origin{2 * position[0], 2 * position[1], 2 * position[2], 0};
      add_cell(Shape::hexahedron, origin, {0, 1, 2});
      for (std::size_t axis = 0; axis < 3; ++axis) {
        if (position[axis] == 0) wrap(origin, {(axis + 2) % 3, (axis + 1) % 3, layer_axis});
        Index far = origin;
        far[axis] += 2;
        if (position[axis] + 1 == counts[axis])
          wrap(far, {(axis + 1) % 3, (axis + 2) % 3, layer_axis});
      }
    }
    return std::move(mesh_);
  }

 private:
  /// A node's place in the block and its layer, in half cells.
  using Index = std::array<int, 4>;
  static constexpr std::size_t layer_axis = 3;

  /// Adds the cells over one face of the block.
  void wrap(Index origin, const std::array<std::size_t, 3>& axes) {
    for (int layer = 0; layer <= layers_; ++layer) {
      origin[layer_axis] = 2 * layer;
      add_cell(Shape::hexahedron, origin, axes);
      if (layer == 1) add_cell(Shape::quadrilateral, origin, axes);
    }
  }

  void add_cell(Shape shape, const Index& origin, const std::array<std::size_t, 3>& axes) {
    const ShapeInfo& kind = info(shape);
    for (const std::vector<int>& parents : kind.parents) {
      const Point place = mean_of(kind.corners, parents);
      Index index = origin;
      for (std::size_t i = 0; i < 3; ++i) index[axes[i]] += static_cast<int>(2 * place[i]);
      mesh_.parts[shape == Shape::hexahedron ? 0 : 1].nodes.push_back(number_of(index));
    }
  }

  /// Adds the node if it is new.
  std::size_t number_of(const Index& index) {
    const std::size_t width = 2 * side_ + 1;
    std::vector<std::size_t>& layers = numbers_[(index[0] * width + index[1]) * width + index[2]];
    const std::size_t layer = index[layer_axis];
    if (layer >= layers.size()) layers.resize(layer == 0 ? 1 : 2 * layers_ + 3, SIZE_MAX);
    if (layers[layer] == SIZE_MAX) {
      layers[layer] = mesh_.nodes.size();
      mesh_.nodes.push_back(position_of(index));
    }
    return layers[layer];
  }

  [[nodiscard]] Point position_of(const Index& index) const {
    const double along = index[0] / 2.0 - stern_;
    const double share = middle_ > 0 ? std::clamp(along / middle_, 0.0, 1.0) : 0;
    const Point centre{std::lerp(hull_.stern_length - hull_.length / 2,
                                 hull_.length / 2 - hull_.bow_length, share),
                       0, 0};
    const double end = along < 0 ? hull_.stern_length : hull_.bow_length;
    // From -1 to 1 across the block, and from 0 to 1 or -1 along its ends.
    const Vector3 in_block{along < 0 ? along / stern_ : std::max(along - middle_, 0.0) / bow_,
                           static_cast<double>(index[1]) / side_ - 1,
                           static_cast<double>(index[2]) / side_ - 1};
    Vector3 direction{};
    for (std::size_t i = 0; i < 3; ++i) direction[i] = std::tan(std::numbers::pi / 4 * in_block[i]);
    direction[0] *= tip_bias;
    const double layer = index[layer_axis] / 2.0;
    Vector3 unit = core_size * in_block;
    if (layer > 0) unit = unit + std::min(layer, 1.0) * ((1 / norm(direction)) * direction - unit);
    const double radius =
        hull_.radius *
        std::pow(air_radius, std::pow(std::max(layer - 1, 0.0) / layers_, layer_bias));
    const double length = std::sqrt(end * end + radius * radius - hull_.radius * hull_.radius);
    return centre + Vector3{length * unit[0], radius * unit[1], radius * unit[2]};
  }

  Hull hull_;
  int stern_ = 0;
  int middle_ = 0;
  int bow_ = 0;
  int side_ = 0;
  int layers_ = 0;
  Mesh mesh_{"the built-in hull", {}, {{"air", Shape::hexahedron}, {"hull", Shape::quadrilateral}}};
  std::vector<std::vector<std::size_t>> numbers_;  ///< [place in the block][layer]
};

}  // namespace

std::shared_ptr<const Mesh> read_hull(Section& mesh, double refinement) {
  Hull hull;
  const auto length = [&](const std::string& key, double& value, std::string_view doc) {
    mesh.add(key, value, {.unit = "m", .minimum = 1e-6, .maximum = 1e4, .doc = doc});
  };
  length("length", hull.length, "Of the hull, along x, with its middle at the origin.");
  length("radius", hull.radius, "Of the hull's cylinder, to the middle of the plate.");
  length("bow_length", hull.bow_length, "Of the half-ellipsoid at positive x.");
  length("stern_length", hull.stern_length, "Of the half-ellipsoid at negative x.");
  if (hull.bow_length + hull.stern_length > hull.length * (1 + 1e-12)) {
    mesh.fail("length",
              "the bow and the stern overlap. Lengthen the hull, or shorten mesh.bow_length and "
              "mesh.stern_length.");
  }
  if (hull.length > 1000 * hull.radius ||
      hull.radius > 5 * std::min(hull.bow_length, hull.stern_length)) {
    mesh.fail("radius",
              "it must lie between a thousandth of mesh.length and five times the shorter end. A "
              "bare number is in m.");
  }
  const std::string key = fmt::format("hull {} {} {} {} {}", hull.length, hull.radius,
                                      hull.bow_length, hull.stern_length, refinement);
  return mesh.files().get<Mesh>(key, [&] { return HullMesher(hull, refinement).build(); });
}

}  // namespace fluxloop
