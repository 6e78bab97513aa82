#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/space.h"
#include "meshes/corner_table.h"

namespace fluxloop {

enum class Shape { triangle, quadrilateral, tetrahedron, hexahedron };

/// A cell of second order, with its nodes in Gmsh's order.
struct ShapeInfo {
  std::size_t dimension = 0;
  std::vector<Point> corners;             ///< On the unit simplex, square or cube.
  std::vector<std::vector<int>> parents;  ///< For each node, the corners in whose middle it lies.
  std::vector<std::vector<int>> faces;    ///< The corners of each face; of a surface cell, its own.
  /// Simplices of nodes that fill the cell, all of one orientation.
  std::vector<std::vector<int>> simplices;

  [[nodiscard]] bool lies_on(std::size_t face, std::size_t node) const {
    return std::ranges::all_of(
        parents[node], [&](int corner) { return std::ranges::count(faces[face], corner) > 0; });
  }
};

[[nodiscard]] const ShapeInfo& info(Shape shape);

/// The mean of some of the points: where a node lies among its parents, if its cell is straight.
[[nodiscard]] Point mean_of(std::span<const Point> points, std::span<const int> some);

/// The cells of one shape in one named group.
struct Part {
  std::string name;
  Shape shape = Shape::triangle;
  std::vector<std::size_t> nodes;  ///< [cell][node]

  [[nodiscard]] bool is_surface() const { return info(shape).dimension == 2; }
  [[nodiscard]] std::size_t size() const { return nodes.size() / info(shape).parents.size(); }
  [[nodiscard]] std::span<const std::size_t> cell(std::size_t index) const {
    const std::size_t count = info(shape).parents.size();
    return std::span(nodes).subspan(index * count, count);
  }
};

/// An unstructured mesh of second order, in its own unit of length.
struct Mesh {
  std::string source;  ///< For messages.
  std::vector<Point> nodes;
  std::vector<Part> parts;

  /// Around some of the nodes.
  [[nodiscard]] Box box_of(std::span<const std::size_t> some) const;
};

/// Adds cells to a mesh, with the nodes that they lack for second order. Cells that share an edge
/// or a face share its node.
class MeshBuilder {
 public:
  explicit MeshBuilder(Mesh& mesh) : mesh_(&mesh) {}

  /// `nodes` holds the corners and any number of the nodes that follow them.
  void add(const std::string& name, Shape shape, std::span<const std::size_t> nodes);
  /// Does that sharing for the cells so far. It happens by itself only once a cell lacks nodes.
  void share_middles();

 private:
  /// The node in the middle of some corners of a cell, which is `given` if they have none yet.
  std::size_t middle(std::span<const std::size_t> cell, std::span<const int> corners,
                     std::size_t given);

  Mesh* mesh_;
  std::optional<CornerTable> middles_;
};

}  // namespace fluxloop
