#pragma once

#include <vector>

#include "surrogate/mlp/activation.h"
#include "surrogate/mlp/network.h"

namespace fluxloop::mlp {

/// Where the parts of a labelled point lie in its row of floats. The network's inputs come first.
struct SampleLayout {
  /// A network of one output gives the last of the three components.
  explicit SampleLayout(const Network& network)
      : inputs(network.sizes.front()),
        first_component(network.sizes.back() == 1 ? 2 : 0),
        signal_count(network.sizes.back() / (3 - first_component)) {}

  std::size_t inputs;
  std::size_t first_component;
  std::size_t signal_count;
  std::size_t signals = inputs;
  std::size_t envelope = signals + signal_count;
  std::size_t target = envelope + 3;
  std::size_t weight = target + 3;
  std::size_t edge_distance = weight + 1;  ///< For the error estimate; no part of the loss.
  std::size_t width = edge_distance + 1;
};

/// Places at which a linear differential equation is asked to hold. Each has one or more points,
/// and its residuals are an affine function of the network's outputs there in all their streams.
struct Collocation {
  Streams streams;
  std::size_t points = 0;        ///< Of each place.
  std::size_t residuals = 0;     ///< Of each place.
  std::vector<float> inputs;     ///< [place][point][stream][input]
  std::vector<float> operators;  ///< [place][residual][point][stream][output]
  std::vector<float> sources;    ///< [place][residual]

  [[nodiscard]] std::size_t rows() const { return points * streams.count(); }
  [[nodiscard]] std::size_t places() const {
    return residuals == 0 ? 0 : sources.size() / residuals;
  }
};

/// What one step learns from. Its loss is `data_weight` times the mean of each sample's weight
/// times its squared error or smoothed norm, plus the sum of the squared residuals.
struct Batch {
  std::vector<float> samples;  ///< Rows in the network's `SampleLayout`.
  bool squared = false;
  float data_weight = 1;
  /// The smoothed norm is sqrt(|error|^2 + smoothing^2). Unlike the squared error it does not let
  /// a few large errors crowd out all others.
  float smoothing = 1e-3F;
  Collocation collocation;
};

}  // namespace fluxloop::mlp
