#include "surrogate/signature/mlp.h"

#include "core/registry.h"
#include "surrogate/mlp/forward_pass.h"
#include "surrogate/signature/model.h"

namespace fluxloop::signature {
namespace {

const Registration loader("mlp", loader_of<Mlp>());

}  // namespace

Mlp::Mlp(const hdf5::Object& group)
    : Mlp(mlp::Network::load(group, 3, 3), group.read_box("box_m"),
          group.read("field_scale_T", 1)[0]) {}

void Mlp::save(const hdf5::Object& group) const {
  network.save(group);
  group.write_box("box_m", box);
  group.write("field_scale_T", {&field_scale, 1});
}

std::array<float, 3> Mlp::inputs(const Point& point) const {
  const Vector3 scaled = (8 / box.diagonal()) * (point - box.centre());
  return {static_cast<float>(scaled[0]), static_cast<float>(scaled[1]),
          static_cast<float>(scaled[2])};
}

std::vector<double> Mlp::predict(std::span<const Point> points) const {
  const mlp::PackedNetwork packed(network);
  mlp::ForwardPass pass(packed, 1);
  std::vector<double> flux;
  for (const Point& point : points) {
    const auto outputs = pass.run(packed, {inputs(point).data(), 1, 3});
    for (const float value : std::span(outputs.data, 3)) flux.push_back(field_scale * value);
  }
  return flux;
}

}  // namespace fluxloop::signature
