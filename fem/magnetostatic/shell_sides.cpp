#include "fem/magnetostatic/shell_sides.h"

#include <boost/pending/disjoint_sets.hpp>
#include <map>
#include <set>

#include "fem/quadratic_element.h"

namespace fluxloop::magnetostatic {
namespace {

using Face = Topology::Face;

/// Tells the sectors apart. Its members are the corners of the air's cells that lie on a shell.
class Sectors {
 public:
  Sectors(const Mesh& mesh, const Topology& topology, const std::vector<bool>& is_steel)
      : mesh_(&mesh), members_(mesh.parts.size()), sets_(number_members(is_steel)) {
    std::set<CornerKey> shells;
    for (const Part& part : mesh.parts) {
      for (std::size_t cell = 0; part.is_surface() && cell < part.size(); ++cell)
        shells.insert(corner_key(part.cell(cell), info(part.shape).faces[0]));
    }
    std::vector<int> leaking;
    topology.each_face([&](std::span<const Face> faces) {
      std::map<std::size_t, int> unmatched;
      for (const Face& face : faces) {
        for (const auto& [node, member] : members_on(face)) {
          if (const auto [other, is_new] = unmatched.emplace(node, member); !is_new) {
            if (!shells.contains(face.key)) sets_.union_set(member, other->second);
            unmatched.erase(other);
          }
        }
      }
      if (unmatched.empty() || shells.contains(faces.front().key)) return;
      for (const auto& [node, member] : unmatched) leaking.push_back(member);
    });
    // Some of the flux of these goes into a bare solid.
    for (const int member : leaking) numbers_[sets_.find_set(member)] = -1;
  }

  [[nodiscard]] std::size_t count() const { return count_; }

  /// Negative if the sector's flux is not known, or if it is no member.
  int of(int member) {
    if (member < 0) return -1;
    const auto [entry, is_new] = numbers_.try_emplace(sets_.find_set(member), count_);
    count_ += is_new ? 1 : 0;
    return entry->second;
  }

  /// For each part, as [cell][corner].
  [[nodiscard]] const std::vector<std::vector<int>>& members() const { return members_; }

  /// Each with its node.
  [[nodiscard]] std::vector<std::pair<std::size_t, int>> members_on(const Face& face) const {
    std::vector<std::pair<std::size_t, int>> found;
    const Part& part = mesh_->parts[face.part];
    const ShapeInfo& shape = info(part.shape);
    for (const int corner : shape.faces[face.side]) {
      if (const int member = members_[face.part][face.cell * shape.corners.size() + corner];
          member >= 0)
        found.emplace_back(part.cell(face.cell)[corner], member);
    }
    return found;
  }

 private:
  std::size_t number_members(const std::vector<bool>& is_steel) {
    std::vector<bool> on_shell(mesh_->nodes.size());
    for (const Part& part : mesh_->parts) {
      for (const std::size_t node : part.nodes)
        on_shell[node] = on_shell[node] || part.is_surface();
    }
    int count = 0;
    for (std::size_t i = 0; const Part& part : mesh_->parts) {
      for (std::size_t cell = 0; cell < part.size(); ++cell) {
        for (const std::size_t node : part.cell(cell).first(info(part.shape).corners.size()))
          members_[i].push_back(on_shell[node] && !is_steel[i] ? count++ : -1);
      }
      ++i;
    }
    return count;
  }

  const Mesh* mesh_;
  std::vector<std::vector<int>> members_;
  boost::disjoint_sets_with_storage<> sets_;
  std::map<std::size_t, int> numbers_;  ///< By the sets' representatives.
  int count_ = 0;
};

/// `area` is the shell cell's, along its normal.
ShellSide side_of(const Mesh& mesh, const Face& face, const Vector3& area, Sectors& sectors) {
  const Part& part = mesh.parts[face.part];
  const ShapeInfo& shape = info(part.shape);
  const auto nodes = part.cell(face.cell);
  ShellSide side{.nodes = {nodes.begin(), nodes.end()}, .area = norm(area)};
  double towards_face = 0;
  for (const Vector3& gradient :
       QuadraticElement::of(part.shape).gradients_on_face(mesh, nodes, face.side)) {
    const double slope = dot(area, gradient) / side.area;
    if (shape.lies_on(face.side, side.slopes.size())) towards_face += slope;
    side.slopes.push_back(slope);
  }
  side.outward =
      std::copysign(1 / static_cast<double>(shape.faces[face.side].size()), towards_face);
  for (const auto& [node, member] : sectors.members_on(face)) {
    if (const int sector = sectors.of(member); sector >= 0) side.sectors.push_back(sector);
  }
  return side;
}

}  // namespace

ShellSides find_shell_sides(const Mesh& mesh, const Topology& topology,
                            const std::vector<bool>& is_steel) {
  ShellSides result{.sectors = std::vector<std::vector<int>>(mesh.parts.size())};
  if (std::ranges::none_of(mesh.parts, &Part::is_surface)) return result;
  Sectors sectors(mesh, topology, is_steel);
  const auto in_air = [&](const Face& face) { return !is_steel[face.part]; };
  for (const Part& part : mesh.parts) {
    if (!part.is_surface()) continue;
    const CellQuadrature rule = QuadraticElement::of(part.shape).quadrature(mesh, part);
    for (std::size_t cell = 0; cell < part.size(); ++cell) {
      Vector3 area{};
      for (std::size_t i = cell * rule.points; i < (cell + 1) * rule.points; ++i)
        area = area + rule.weights[i] * rule.normal(i);
      // A plate on solid steel lies wholly on its other side, and within steel it only adds to the
      // flux along it.
      const std::span<const Face> faces = topology.under(part, cell);
      const auto open_sides = std::ranges::count_if(faces, in_air);
      for (const Face& face : faces) {
        if (!in_air(face)) continue;
        result.sides.push_back(side_of(mesh, face, area, sectors));
        result.sides.back().share = 1 / static_cast<double>(open_sides);
      }
      result.sides.resize(result.sides.size() + 2 - open_sides);
    }
  }
  result.sectors = sectors.members();
  for (std::vector<int>& part : result.sectors) {
    for (int& corner : part) corner = sectors.of(corner);
  }
  result.areas.resize(sectors.count());
  for (const ShellSide& side : result.sides) {
    for (const int sector : side.sectors)
      result.areas[sector] += std::abs(side.outward) * side.area;
  }
  return result;
}

}  // namespace fluxloop::magnetostatic
