#pragma once

#include <span>
#include <vector>

#include "surrogate/mlp/forward_pass.h"
#include "surrogate/mlp/training/batch.h"

namespace fluxloop::mlp {

/// The loss's gradient on a CPU, in one pass over each tile of points. It allocates only in its
/// first call, and all later batches must have that one's shape. The tiles are shared among the
/// threads of the caller's TBB arena, and summed in an order that does not depend on them.
class FusedGradient {
 public:
  explicit FusedGradient(const Network& network);

  /// `gradient` is laid out as the network's weights are.
  void compute(const Network& network, const Batch& batch, std::span<float> gradient);

 private:
  /// A run of samples, or of places of collocation.
  struct Tile {
    bool labelled;
    std::size_t first;
    std::size_t count;
  };
  struct Workspace {
    ForwardPass forward;
    std::vector<Matrix> adjoints;  ///< The loss's derivatives by each layer's outputs.
    std::vector<float> outputs;    ///< Of one place, without gaps.
    std::vector<float> pulls;      ///< The loss's derivatives by those.
  };

  void plan(const Network& network, const Batch& batch);
  void seed_samples(const Batch& batch, const Tile& tile, MatrixView<const float> outputs,
                    Matrix& adjoints) const;
  static void seed_places(const Collocation& collocation, const Tile& tile,
                          MatrixView<const float> outputs, Workspace& work);
  void add_tile(const Batch& batch, const Tile& tile, bool is_first, Workspace& work,
                std::vector<Matrix>& sums) const;

  SampleLayout layout_;
  PackedNetwork packed_;
  std::vector<Matrix> transposes_;
  std::vector<Tile> tiles_;
  std::vector<Workspace> workspaces_;        ///< One for each thread.
  std::vector<std::vector<Matrix>> shards_;  ///< Partial sums, each over a fixed set of tiles.
};

}  // namespace fluxloop::mlp
