#include "surrogate/mlp/settings.h"

#include "core/registry.h"
#include "core/study.h"

namespace fluxloop::mlp {
namespace {

std::any read(Section& section) {
  Settings settings;
  section.add("width", settings.width,
              {.minimum = 1, .maximum = 2048, .doc = "Neurons in each hidden layer."});
  section.add("layers", settings.layers, {.minimum = 1, .maximum = 32, .doc = "Hidden layers."});
  section.add("delays", settings.delays,
              {.minimum = 0,
               .maximum = 32,
               .doc = "Low-passed copies of the source that the network combines."});
  section.add("steps", settings.steps, {.minimum = 1, .doc = "Steps of the optimiser, in all."});
  section.add("batch", settings.batch,
              {.minimum = 1, .maximum = 1e6, .doc = "Points in each step."});
  section.add(
      "learning_rate", settings.learning_rate,
      {.above = 0, .maximum = 1, .doc = "Its peak, after the warm-up; it then falls to zero."});
  section.add("reservoir", settings.reservoir,
              {.minimum = 1,
               .maximum = 1e8,
               .doc = "The most points that the trainer keeps, at about 170 bytes each."});
  section.add("seed", settings.seed,
              {.minimum = 0, .doc = "Chooses the first weights and the batches."});
  section.add("device", settings.device,
              {.choices = {"cpu", "cuda"}, .doc = "Where LibTorch trains."});
  return settings;
}

const Registration registration("mlp", SurrogateMethod{read});

}  // namespace
}  // namespace fluxloop::mlp
