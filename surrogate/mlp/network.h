#pragma once

#include <span>
#include <vector>

#include "core/gemm.h"
#include "core/hdf5.h"

namespace fluxloop::mlp {

/// Fully connected layers with SiLU between them.
struct Network {
  /// All weights are zero.
  explicit Network(std::vector<std::size_t> layer_sizes);

  /// With seeded weights, and outputs that start small.
  [[nodiscard]] static Network random(std::size_t inputs, std::size_t hidden_layers,
                                      std::size_t width, std::size_t outputs, int seed);
  /// Reads what `save` wrote, which must have these numbers of inputs and outputs.
  [[nodiscard]] static Network load(const hdf5::Object& group, std::size_t inputs,
                                    std::size_t outputs);
  void save(const hdf5::Object& group) const;

  [[nodiscard]] std::size_t layers() const { return sizes.size() - 1; }
  /// Where a layer starts among the weights; for `layers()`, how many there are.
  [[nodiscard]] std::size_t offset(std::size_t layer) const;
  /// A layer's matrix [input][output] within an array laid out as the weights are.
  template <typename T>
  [[nodiscard]] MatrixView<T> matrix(T* all, std::size_t layer) const {
    return {all + offset(layer), sizes[layer], sizes[layer + 1]};
  }
  /// A layer's biases, which follow its matrix as one more row.
  template <typename T>
  [[nodiscard]] MatrixView<T> biases(T* all, std::size_t layer) const {
    return {all + offset(layer + 1) - sizes[layer + 1], 1, sizes[layer + 1]};
  }

  std::vector<std::size_t> sizes;  ///< The inputs, each hidden layer, the outputs.
  std::vector<float> weights;
};

/// The forward pass over a tile of points that is small enough to stay in the cache.
/// Training and evaluation both use it.
class ForwardPass {
 public:
  static constexpr std::size_t tile = 128;

  explicit ForwardPass(const Network& network);

  /// `inputs` has up to `tile` rows. Returns the outputs, which last until the next call.
  MatrixView<float> run(const Network& network, MatrixView<const float> inputs);

  /// What a hidden layer gave in the last run, and its activation's slopes, as [point][neuron].
  [[nodiscard]] const float* values(std::size_t layer) const { return values_[layer].data(); }
  [[nodiscard]] const float* slopes(std::size_t layer) const { return slopes_[layer].data(); }

 private:
  std::vector<std::vector<float>> values_;
  std::vector<std::vector<float>> slopes_;
};

}  // namespace fluxloop::mlp
