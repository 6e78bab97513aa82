#pragma once

#include <memory>

#include "core/nodal_space.h"
#include "meshes/volume_mesh.h"

namespace fluxloop {

/// Continuous Lagrange elements on a mesh. Nodes are numbered as the cells first meet them, on
/// which stored models rely.
class MeshSpace final : public NodalSpace {
 public:
  MeshSpace(const std::shared_ptr<const VolumeMesh>& mesh, int degree);
  /// With the nodes of each cell given, as `node_numbers` has them.
  MeshSpace(std::shared_ptr<const VolumeMesh> mesh, int degree, std::vector<std::uint32_t> numbers);

  [[nodiscard]] const VolumeMesh& mesh() const { return *mesh_; }
  [[nodiscard]] int degree() const { return degree_; }
  [[nodiscard]] const LagrangeElement& element() const { return element_; }
  /// As [cell][node].
  [[nodiscard]] std::span<const std::uint32_t> node_numbers() const { return numbers_; }
  [[nodiscard]] std::vector<std::size_t> nodes_on(const Side& side) const;
  [[nodiscard]] std::vector<Point> positions() const;

  [[nodiscard]] std::size_t node_count() const override { return node_count_; }
  [[nodiscard]] std::size_t nodes_per_cell() const override { return element_.size(); }
  [[nodiscard]] std::vector<std::size_t> nodes_of(std::size_t cell) const override;
  [[nodiscard]] Point centre_of(std::size_t cell) const override { return mesh_->centre_of(cell); }
  void find_cells(const Point& point, std::vector<std::size_t>& found) const override {
    mesh_->find_cells(point, found);
  }
  void shape_functions(std::size_t cell, const Point& point, std::span<double> out) const override;

 private:
  std::shared_ptr<const VolumeMesh> mesh_;
  int degree_;
  LagrangeElement element_;
  std::vector<std::vector<std::size_t>> face_nodes_;  ///< The element's nodes on each face.
  std::vector<std::uint32_t> numbers_;                ///< [cell][node]
  std::size_t node_count_ = 0;
};

}  // namespace fluxloop
