#pragma once

#include <mutex>
#include <utility>

#include "core/box_tree.h"
#include "meshes/jacobian.h"
#include "meshes/lagrange.h"

namespace fluxloop {

/// One face of a cell.
struct Side {
  std::size_t cell = 0;
  std::size_t side = 0;
};

/// The volumes of a mesh as one list of curved cells, part after part. It is thread-safe.
class VolumeMesh {
 public:
  /// It must have a part of them. Straightens cells that fold over where they curve. Throws
  /// InputError if many do, or if the volumes are not all of one shape.
  explicit VolumeMesh(const Mesh& mesh);

  [[nodiscard]] Shape shape() const { return cells_.shape; }
  [[nodiscard]] std::size_t size() const { return cells_.size(); }
  [[nodiscard]] const Part& cells() const { return cells_; }
  /// The number here of a part's first cell.
  [[nodiscard]] std::size_t start_of(std::size_t part) const { return starts_[part]; }
  [[nodiscard]] std::span<const std::size_t> cell(std::size_t index) const {
    return cells_.cell(index);
  }
  /// All of a face's nodes, with its corners first and in turn.
  [[nodiscard]] std::vector<std::size_t> nodes_on(const Side& side) const;
  [[nodiscard]] const std::vector<Point>& nodes() const { return nodes_; }
  [[nodiscard]] const Box& bounds() const { return bounds_; }

  /// The geometry's shape functions at a place on the reference cell, for `map`.
  [[nodiscard]] std::vector<double> shapes_at(const Point& place) const;
  /// Where that place lies in a cell, and the map's derivatives there.
  [[nodiscard]] std::pair<Point, Jacobian> map(std::size_t index,
                                               std::span<const double> shapes) const;
  /// The reverse. For a point well outside the cell it is only somewhere outside too.
  [[nodiscard]] std::pair<Point, Jacobian> place_of(std::size_t index, const Point& point) const;
  [[nodiscard]] Point centre_of(std::size_t index) const { return map(index, middle_).first; }
  [[nodiscard]] bool is_curved(std::size_t index) const;
  [[nodiscard]] double volume_of(std::size_t index) const;
  /// Replaces `found` with the cells that hold the point: none outside the mesh.
  void find_cells(const Point& point, std::vector<std::size_t>& found) const;

 private:
  [[nodiscard]] std::vector<std::size_t> folded_cells() const;
  void straighten(const std::string& source);
  /// How far the nodes of its edges lie from those of a straight cell.
  [[nodiscard]] double bulge_of(std::size_t index) const;
  void build_tree() const;
  /// A quick test, which fails for most cells that do not hold the point.
  [[nodiscard]] bool may_hold(std::size_t index, const Point& point) const;

  std::vector<Point> nodes_;
  std::vector<std::size_t> starts_;
  Part cells_;
  LagrangeElement element_;
  Point centre_;  ///< Of the reference cell.
  std::vector<double> middle_;
  Box bounds_;
  mutable std::once_flag built_;
  mutable std::vector<Box> boxes_;
  mutable std::vector<double> reaches_;  ///< How far each cell may stand out from a straight one.
  mutable BoxTree tree_;
};

}  // namespace fluxloop
