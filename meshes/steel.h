#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <set>

#include "core/box_tree.h"
#include "core/geometry.h"
#include "meshes/mesh.h"

namespace fluxloop {

/// A mesh of steel shells and solids that has been checked, in the mesh's own unit of length.
class SteelMesh {
 public:
  /// `regions` are the groups that have a material, after "air", and `steel` tells which are shells
  /// or magnetic solids. Throws InputError for a mesh that cannot be solved as it is meant.
  SteelMesh(const Mesh& given, std::vector<std::string> regions, std::vector<bool> steel);

  /// The volumes and the shells; only the shells if the air has yet to be meshed.
  [[nodiscard]] const Mesh& mesh() const { return mesh_; }
  [[nodiscard]] bool needs_air() const { return needs_air_; }
  [[nodiscard]] const std::vector<std::string>& regions() const { return regions_; }
  [[nodiscard]] int region_of(const Part& part) const;
  [[nodiscard]] bool is_steel(int region) const { return steel_[region]; }
  [[nodiscard]] bool is_steel(const Part& part) const { return steel_[region_of(part)]; }
  /// The regions of each shell and solid such that the first runs through the second.
  [[nodiscard]] const std::set<std::array<int, 2>>& embedded() const { return embedded_; }
  /// Around the steel.
  [[nodiscard]] const Box& bounds() const { return bounds_; }

  /// The steel in which a point lies, or 0. A shell reaches half its thickness to either side, and
  /// at least as far as its curved cells may stray from flat ones.
  [[nodiscard]] int region_at(const Point& point, std::span<const double> thicknesses) const;

 private:
  struct Simplex {
    std::array<Point, 4> corners;  ///< A triangle leaves the last unused.
    int region;
    bool is_triangle;
  };

  void check_fit(const Mesh& given);
  void build_tree() const;

  Mesh mesh_;
  std::vector<std::string> regions_;
  std::vector<bool> steel_;
  bool needs_air_ = false;
  std::set<std::array<int, 2>> embedded_;
  Box bounds_;
  mutable std::once_flag built_;
  mutable std::vector<Simplex> simplices_;
  mutable std::optional<BoxTree> tree_;
};

/// A steel mesh at its size in m, in unbounded space. Surrogates learn its field from half the
/// steel's width outwards.
class SteelGeometry final : public Geometry {
 public:
  /// `scale` is in m for each unit of the mesh, and `thicknesses` are by region, in m.
  SteelGeometry(std::shared_ptr<const SteelMesh> steel, double scale,
                std::vector<double> thicknesses);

  [[nodiscard]] double clearance() const { return clearance_; }

  [[nodiscard]] Box domain() const override { return Box{}.padded(1e7); }
  [[nodiscard]] Box surroundings() const override { return bounds_.padded(3 * clearance_); }
  [[nodiscard]] Mirrors mirrors() const override { return {}; }
  [[nodiscard]] std::vector<std::string> regions() const override { return steel_->regions(); }
  [[nodiscard]] int region_at(const Point& point) const override;
  [[nodiscard]] Point draw_near_material(Random& random, double spread) const override;
  [[nodiscard]] std::optional<std::string> objection(const Point& point) const override;
  [[nodiscard]] bool is_sampled(const Point& point) const override {
    return bounds_.distance(point) >= clearance_;
  }
  void add_features(const Point& point, double length, std::vector<float>& features) const override;
  [[nodiscard]] double falloff(const Point& point) const override;

 private:
  std::shared_ptr<const SteelMesh> steel_;
  double scale_;
  std::vector<double> thicknesses_;  ///< In the mesh's unit.
  Box bounds_;
  double clearance_;
};

}  // namespace fluxloop
