#pragma once

#include "core/signature_fit.h"
#include "surrogate/mlp/network.h"

namespace fluxloop::signature {

/// A feed-forward network from the position to B. It knows no physics, and is here as a baseline.
struct Mlp final : SignatureFit {
  Mlp(mlp::Network start, const Box& probes, double field)
      : network(std::move(start)), box(probes), field_scale(field) {}
  explicit Mlp(const hdf5::Object& group);

  [[nodiscard]] std::vector<double> predict(std::span<const Point> points) const override;
  [[nodiscard]] bool has_sources() const override { return false; }
  void save(const hdf5::Object& group) const override;

  [[nodiscard]] std::array<float, 3> inputs(const Point& point) const;

  mlp::Network network;
  Box box;
  double field_scale;  ///< In T.
};

}  // namespace fluxloop::signature
