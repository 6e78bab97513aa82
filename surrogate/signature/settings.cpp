#include "surrogate/signature/settings.h"

#include "core/registry.h"
#include "core/signature_fit.h"

namespace fluxloop::signature {
namespace {

std::any read_dipoles(Section& section) {
  DipoleSettings settings;
  section.add("count", settings.count,
              {.minimum = 1, .maximum = 500, .doc = "Dipoles along the sources' longest axis."});
  return settings;
}

std::any read_mlp(Section& section) {
  MlpSettings settings;
  section.add("width", settings.width,
              {.minimum = 1, .maximum = 1024, .doc = "Neurons in each hidden layer."});
  section.add("layers", settings.layers, {.minimum = 1, .maximum = 16, .doc = "Hidden layers."});
  section.add("steps", settings.steps, {.minimum = 1, .doc = "Steps of the optimiser."});
  return settings;
}

std::any read_cnn(Section& section) {
  CnnSettings settings;
  section.add(
      "generations", settings.generations,
      {.minimum = 0,
       .maximum = 1000,
       .doc = "Of the genetic search, which starts from the settings below; 0 keeps them."});
  section.add("population", settings.population,
              {.minimum = 4, .maximum = 1000, .doc = "Candidates in each generation."});
  section.add("dipoles", settings.dipoles, {.minimum = 1, .maximum = 100, .doc = "On each line."});
  section.add("spacing", settings.spacing,
              {.above = 0,
               .maximum = 1,
               .doc = "Of the dipoles, as a share of the spacing that fills the sources' box."});
  section.add(
      "off_axis", settings.off_axis,
      {.minimum = 0,
       .maximum = 1,
       .doc = "0 for one line on the axis; otherwise four, this far towards the box's edges."});
  section.add("kernel", settings.kernel,
              {.minimum = 1, .maximum = 5, .doc = "The side of the convolution's kernel."});
  section.add("filters", settings.filters,
              {.minimum = 1, .maximum = 128, .doc = "The number of convolutions."});
  section.add("batch", settings.batch,
              {.minimum = 1, .maximum = 1e5, .doc = "Probes in each step."});
  section.add("learning_rate", settings.learning_rate,
              {.above = 0, .maximum = 1, .doc = "RMSprop's first; it falls every 30 epochs."});
  section.add("l2", settings.l2,
              {.minimum = 0,
               .maximum = 1,
               .doc = "The weight of the squared weights, against the relative squared error."});
  return settings;
}

const Registration bayesian("bayesian",
                            SignatureMethod{"signature", [](Section&) { return std::any(); }});
const Registration dipoles("dipoles", SignatureMethod{"signature", read_dipoles});
const Registration mlp("mlp", SignatureMethod{"signature_training", read_mlp, false});
const Registration cnn("cnn", SignatureMethod{"signature_training", read_cnn, false});

}  // namespace
}  // namespace fluxloop::signature
