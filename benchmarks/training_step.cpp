// Prints the points per second of Adam's steps on a 6 x 128 tanh network with one output.
// Usage: training_step THREADS AXES, where AXES is 0 for the data loss and otherwise the number of
// coordinates in a Laplacian.
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "core/progress.h"
#include "core/random.h"
#include "surrogate/mlp/training/fitter.h"

namespace fluxloop::mlp {
namespace {

constexpr std::size_t points = 1024;

Batch make_batch(const Network& network, std::size_t axes) {
  Random random(1, 0);
  const std::size_t inputs = network.sizes.front();
  const SampleLayout layout(network);
  Batch batch{std::vector<float>((axes == 0 ? points : 1) * layout.width, 1), true};
  for (std::size_t i = 0; i < batch.samples.size(); ++i) {
    if (i % layout.width < inputs) batch.samples[i] = static_cast<float>(2 * random.uniform() - 1);
  }
  if (axes == 0) return batch;
  Collocation& places = batch.collocation;
  places = {{axes, true}, 1, 1};
  places.inputs.resize(points * places.rows() * inputs);
  places.operators.resize(points * places.rows());
  places.sources.assign(points, 0.01F);
  for (std::size_t point = 0; point < points; ++point) {
    float* rows = &places.inputs[point * places.rows() * inputs];
    std::generate_n(rows, inputs, [&] { return 2 * random.uniform() - 1; });
    for (std::size_t axis = 0; axis < axes; ++axis)
      rows[(axis + 1) * inputs + inputs - axes + axis] = 1;
    places.operators[(point + 1) * places.rows() - 1] = 0.03F;
  }
  return batch;
}

double points_per_second(int threads, std::size_t axes) {
  Settings settings;
  settings.width = 128;
  settings.layers = 6;
  settings.activation = Activation::tanh;
  settings.initialisation = "xavier";
  settings.optimiser = "adam";
  settings.threads = threads;
  Fitter fitter(Network::random(axes == 3 ? 7 : 6, 1, settings), settings);
  const Batch batch = make_batch(fitter.network(), axes);
  std::vector<double> times;
  for (const Stopwatch whole; whole.seconds() < 2;) {
    const Stopwatch watch;
    fitter.step(batch, 1e-4);
    times.push_back(watch.seconds());
  }
  std::ranges::sort(times);
  return points / times[times.size() / 2];
}

}  // namespace
}  // namespace fluxloop::mlp

int main(int argc, char** argv) try {
  if (argc != 3) return 2;
  fmt::print("{}\n", fluxloop::mlp::points_per_second(std::atoi(argv[1]), std::atoi(argv[2])));
} catch (const std::exception&) {
  return 1;
}
