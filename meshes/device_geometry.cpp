#include "meshes/device_geometry.h"

#include "core/error.h"
#include "meshes/faceting.h"

namespace fluxloop {
namespace {

constexpr double most_lost_to_facets = 0.005;
/// In the device's widths. Nearer than this, a wall changes its field by percents.
constexpr double nearest_wall = 1.5;

}  // namespace

DeviceGeometry::DeviceGeometry(const Mesh& mesh, DevicePlan plan)
    : device_(mesh, std::move(plan)),
      circuits_(device_),
      extent_(device_.whole_box(1)),
      skins_(device_) {
  for (std::size_t body = 1; body <= device_.body_count(); ++body)
    extent_ = unfold(extent_.joined(device_.whole_box(body)), mirrors());
  for (std::size_t cell = 0; cell < device_.volumes->size(); ++cell) {
    if (device_.bodies[cell] > 0) filled_.push_back(cell);
  }
  look_for_doubts();
}

void DeviceGeometry::look_for_doubts() {
  for (int body = 1; std::cmp_less_equal(body, device_.body_count()); ++body) {
    const double lost =
        volume_lost_to_facets(*device_.volumes, device_.surfaces[body]) * count_images(mirrors());
    if (lost == 0 || lost <= most_lost_to_facets * volume(body)) continue;
    warnings_.push_back(fmt::format(
        "\"{}\" has flat facets. If it is meant to be round, they misplace about {:.2g} % of its "
        "volume, which no estimate of the error includes. Mesh it with Mesh.ElementOrder = 2.",
        device_.name_of(body), 100 * lost / volume(body)));
  }
  if (device_.walled_by.empty()) return;
  double gap = INFINITY;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    for (const double own :
         {extent_.low[axis] - domain().low[axis], domain().high[axis] - extent_.high[axis]})
      gap = own > 1e-6 * extent_.diagonal() ? std::min(gap, own) : gap;
  }
  if (gap >= nearest_wall * extent_.size(extent_.axes_by_size()[1])) return;
  warnings_.push_back(fmt::format(
      "the outer boundary is a perfectly conducting wall, and at {:.2g} mm from the device it "
      "weakens the field. Unless it stands for a shield, make the air box larger.",
      1e3 * gap));
}

Box DeviceGeometry::surroundings() const {
  return extent_.padded(extent_.size(extent_.axes_by_size()[1]) / 3).clipped(domain());
}

std::vector<std::string> DeviceGeometry::regions() const {
  std::vector<std::string> names = device_.plan.conductors;
  names.insert(names.begin(), "air");
  return names;
}

int DeviceGeometry::region_at(const Point& point) const {
  // Finding a point's cell is slow. Curved cells bulge beyond their nodes, but by less than this.
  if (extent_.distance(point) > 0.1 * extent_.diagonal()) return 0;
  const int body = device_.body_at(fold(point, mirrors()).point).value_or(0);
  return body <= std::ssize(device_.plan.conductors) ? body : 0;
}

double DeviceGeometry::volume(int region) const {
  double sum = 0;
  for (const std::size_t cell : device_.cells_of(region)) sum += device_.volumes->volume_of(cell);
  return sum * count_images(mirrors());
}

// Each cell is as likely as any other, which favours the places that the mesh's maker did.
Point DeviceGeometry::draw_near_material(Random& random, double spread) const {
  Point point{};
  if (skins_.empty() || random.uniform() < 0.5) {
    const std::size_t cell = filled_[random.below(filled_.size())];
    point = device_.volumes->centre_of(cell);
    spread = std::cbrt(device_.volumes->volume_of(cell)) / 2;
  } else {
    point = skins_.draw(random);
    spread = std::min(spread, extent_.diagonal() / 20);
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    point[axis] += spread * random.normal();
    if (mirrors()[axis] != Mirror::none && random.uniform() < 0.5) point[axis] *= -1;
  }
  return point;
}

std::optional<std::string> DeviceGeometry::objection(const Point& point) const {
  if (device_.body_at(fold(point, mirrors()).point)) return std::nullopt;
  return "lies outside the mesh";
}

void DeviceGeometry::add_features(const Point& folded, double length,
                                  std::vector<float>& features) const {
  const Box reach = surroundings().clipped(device_.volumes->bounds());
  for (std::size_t axis = 0; axis < 3; ++axis) {
    features.push_back(static_cast<float>(
        std::asinh(3 * (folded[axis] - reach.centre()[axis]) / reach.size(axis))));
  }
  skins_.add_features(folded, device_.body_at(folded).value_or(0), length, features);
}

}  // namespace fluxloop
