#include "meshes/mesh_space.h"

#include <gtest/gtest.h>

#include <numeric>
#include <set>

#include "core/random.h"

namespace fluxloop {
namespace {

/// Two cubes, each as one hexahedron or six tetrahedra, with shuffled numbers and moved corners.
/// The second hexahedron is turned against the first.
Mesh two_cubes(Shape shape, Random& random, double jitter) {
  Mesh mesh{"cubes"};
  std::array<std::size_t, 12> numbers{};
  std::iota(numbers.begin(), numbers.end(), 0);
  std::ranges::shuffle(numbers, random.engine());
  mesh.nodes.resize(numbers.size());
  MeshBuilder builder(mesh);
  std::array<std::vector<std::size_t>, 2> cubes;
  for (const double shift : {0, 1}) {
    for (Point corner : info(Shape::hexahedron).corners) {
      if (shift > 0 && shape == Shape::hexahedron) corner = {corner[1], corner[2], corner[0]};
      corner[0] += shift;
      const std::size_t node = numbers.at(std::lround(4 * corner[0] + 2 * corner[1] + corner[2]));
      mesh.nodes[node] = corner + jitter * random.in(Box{}.padded(1));
      cubes.at(std::lround(shift)).push_back(node);
    }
  }
  for (const auto& cube : cubes) {
    if (shape == Shape::hexahedron) builder.add("v", shape, cube);
    for (const auto& simplex : info(Shape::hexahedron).simplices) {
      std::array corners{cube[simplex[0]], cube[simplex[1]], cube[simplex[2]], cube[simplex[3]]};
      std::ranges::shuffle(corners, random.engine());
      if (shape == Shape::tetrahedron) builder.add("v", shape, corners);
    }
  }
  return mesh;
}

TEST(MeshSpace, HoldsEveryPolynomialOfItsDegreeHoweverItsCellsAreTurned) {
  for (int seed = 0; seed < 24; ++seed) {
    Random random(seed, 0);
    const int degree = 1 + seed % 4;
    const Shape shape = seed % 8 < 4 ? Shape::tetrahedron : Shape::hexahedron;
    const MeshSpace space(std::make_shared<VolumeMesh>(two_cubes(shape, random, 0.08)), degree);
    ASSERT_EQ(space.node_count(), (2 * degree + 1) * (degree + 1) * (degree + 1));
    const Vector3 slope = random.in(Box{}.padded(1));
    const std::vector<Point> positions = space.positions();
    const Point point = random.in({{0.2, 0.2, 0.2}, {1.8, 0.8, 0.8}});
    std::vector<std::size_t> cells;
    space.find_cells(point, cells);
    ASSERT_EQ(cells.size(), 1);
    std::vector<double> shapes(4 * space.nodes_per_cell());
    space.shape_functions(cells[0], point, shapes);
    std::array<double, 4> sums{};
    for (std::size_t i = 0; i < shapes.size(); ++i) {
      const Point& node = positions[space.nodes_of(cells[0])[i % space.nodes_per_cell()]];
      sums.at(i / space.nodes_per_cell()) += shapes[i] * std::pow(dot(slope, node), degree);
    }
    EXPECT_NEAR(sums[0], std::pow(dot(slope, point), degree), 1e-7) << seed;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      EXPECT_NEAR(sums.at(axis + 1), degree * slope[axis] * std::pow(dot(slope, point), degree - 1),
                  1e-7);
    }
  }
}

TEST(VolumeMesh, FindsAllCellsAtAFaceAndNoneOutside) {
  Random random(1, 0);
  const VolumeMesh mesh(two_cubes(Shape::hexahedron, random, 0));
  std::vector<std::size_t> cells;
  mesh.find_cells({1, 0.3, 0.6}, cells);
  EXPECT_EQ(cells.size(), 2);
  mesh.find_cells({2.001, 0.3, 0.6}, cells);
  EXPECT_TRUE(cells.empty());
  EXPECT_NEAR(mesh.volume_of(1), 1, 1e-12);
}

TEST(VolumeMesh, FindsEveryPointOfACurvedTetrahedron) {
  Random random(2, 0);
  for (int round = 0; round < 20; ++round) {
    Mesh cubes = two_cubes(Shape::tetrahedron, random, 0.05);
    for (Point& node : cubes.nodes)
      node = node + 0.12 * Point{std::sin(3 * node[1]), 0, node[0] * node[0]};
    const VolumeMesh mesh(cubes);
    std::vector<std::size_t> cells;
    for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
      ASSERT_TRUE(mesh.is_curved(cell));
      // On a face, where the cell stands out most.
      const Point shares = random.in({{0, 0, 0}, {1, 1, 1}});
      const Point place = (1 / (shares[0] + shares[1] + shares[2])) * shares;
      mesh.find_cells(mesh.map(cell, mesh.shapes_at(place)).first, cells);
      EXPECT_EQ(std::ranges::count(cells, cell), 1) << round;
    }
  }
}

TEST(MeshBuilder, CellsThatBringTheirOwnNodeForAnEdgeShareOne) {
  Random random(3, 0);
  Mesh mesh = two_cubes(Shape::tetrahedron, random, 0);
  std::vector<std::size_t>& nodes = mesh.parts[0].nodes;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (i % 10 < 4) continue;
    mesh.nodes.push_back(mesh.nodes[nodes[i]]);
    nodes[i] = mesh.nodes.size() - 1;
  }
  MeshBuilder(mesh).share_middles();
  EXPECT_EQ(std::set(nodes.begin(), nodes.end()).size(), 5 * 3 * 3);
}

}  // namespace
}  // namespace fluxloop
