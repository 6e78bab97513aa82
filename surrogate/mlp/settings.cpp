#include "surrogate/mlp/settings.h"

#include <algorithm>

#include "core/error.h"
#include "core/registry.h"
#include "core/trainer.h"

namespace fluxloop::mlp {
namespace {

constexpr std::size_t most_frames_in_a_residual = 1000;
// These are fitted to measured runs of the examples; `benchmarks/run estimates` checks them.
constexpr double libtorch_bytes = 1.4e8;
constexpr double bytes_per_kept_point = 130;
constexpr double steps_per_second = 300;

void read_encoding(Section& section, const Problem& problem, Settings& settings) {
  section.add("inputs", settings.inputs,
              {.choices = {"features", "plain"},
               .doc = "`features` of the position, with outputs that weigh delayed copies of the "
                      "source; or the `plain` swept parameters, time and position."});
  section.add(
      "output", settings.output,
      {.choices = {"flux_density", "potential"},
       .doc = "B itself; or A_z in a cross-section, with B as its curl. That needs plain inputs."});
  if (settings.output == "potential" && problem.geometry().dimension() != 2) {
    section.fail("output",
                 "only a cross-section has a potential of one component. Use flux_density.");
  }
  if (settings.inputs == "features") {
    if (settings.output == "potential")
      section.fail("output", "the potential needs plain inputs. Add \"inputs: plain\".");
    for (const char* key : {"input_scaling", "output_scaling", "symmetry", "test_share"}) {
      if (section.peek(key) != nullptr)
        section.fail(key, "this is for plain inputs. Remove it, or add \"inputs: plain\".");
    }
    section.add(
        "delays", settings.delays,
        {.minimum = 0,
         .maximum = 32,
         .doc = "With features: low-passed copies of the source that the network combines."});
    return;
  }
  if (section.peek("delays") != nullptr)
    section.fail("delays", "this is for features. Remove it, or use \"inputs: features\".");
  section.add("input_scaling", settings.input_scaling,
              {.choices = {"min_max", "z_score"},
               .doc = "With plain inputs: each to the range from -1 to 1, or to unit variance."});
  section.add(
      "output_scaling", settings.output_scaling,
      {.choices = {"z_score", "min_max"}, .doc = "With plain inputs: likewise for the output."});
  section.add(
      "symmetry", settings.symmetry,
      {.doc =
           "With plain inputs: brings each point to the positive side of the device's mirrors."});
  section.add("test_share", settings.test_share,
              {.minimum = 0,
               .maximum = 0.9,
               .doc = "With plain inputs: a random share of the trained cases' points that is only "
                      "tested on."});
}

void read_network(Section& section, Settings& settings) {
  section.add("width", settings.width,
              {.minimum = 1, .maximum = 2048, .doc = "Neurons in each hidden layer."});
  section.add("layers", settings.layers, {.minimum = 1, .maximum = 32, .doc = "Hidden layers."});
  std::string activation = activation_names.front();
  section.add("activation", activation,
              {.choices = {activation_names.begin(), activation_names.end()},
               .doc = "Of the hidden layers."});
  settings.activation = static_cast<Activation>(std::ranges::find(activation_names, activation) -
                                                activation_names.begin());
  section.add("initialisation", settings.initialisation,
              {.choices = {"he", "xavier"},
               .doc = "The first weights: normal by He's rule with a small last layer, or uniform "
                      "by Xavier's."});
}

void read_optimiser(Section& section, Settings& settings) {
  section.add(
      "loss", settings.loss,
      {.choices = {"norm", "mse"},
       .doc = "On the data: the error's norm, weighted towards weak fields; or its mean square."});
  section.add("optimiser", settings.optimiser,
              {.choices = {"soap", "adam"},
               .doc = "SOAP is Adam in the eigenbasis of Shampoo's preconditioner."});
  if (settings.optimiser == "adam") settings.learning_rate = 0.002;
  section.add("learning_rate", settings.learning_rate,
              {.above = 0, .maximum = 1, .doc = "Its peak. With Adam the default is 0.002."});
  section.add("schedule", settings.schedule,
              {.choices = {"linear", "constant"},
               .doc = "The rate warms up and then falls to zero, or stays as it is."});
  section.add("steps", settings.steps, {.minimum = 1, .doc = "Steps of the optimiser, in all."});
  section.add("batch", settings.batch,
              {.minimum = 1, .maximum = 1e6, .doc = "Labelled points in each step."});
}

void read_physics(Section& section, Settings& settings) {
  PhysicsSettings& physics = settings.physics;
  section.add(
      "weight", physics.weight,
      {.minimum = 0,
       .required = !section.keys().empty() && section.peek("weight") == nullptr,
       .doc = "k, below 1: the loss is (1 - k) times that on the data, plus k times the diffusion "
              "equation's residual."});
  if (physics.weight >= 1)
    section.fail("weight",
                 "this is out of range: from 1 on the data play no part, and nothing fixes the "
                 "field. Use less, such as 0.2.");
  section.add("domain", physics.domain,
              {.choices = {"frequency", "time"},
               .doc = "The residual of each harmonic, or that between each two output times."});
  section.add(
      "source", physics.source,
      {.choices = {"exact", "skin_depth"},
       .doc = "The applied field as solved for, or a current that decays over the skin depth."});
  if (physics.source == "skin_depth" &&
      (physics.domain == "time" || settings.output != "potential")) {
    section.fail("source",
                 "the skin-depth current needs \"domain: frequency\" and \"output: potential\". "
                 "Set those, or use exact.");
  }
  section.add(
      "harmonics", physics.harmonics,
      {.minimum = 0, .maximum = 500, .doc = "The highest one, in multiples of 1 / time.end."});
  physics.scale = settings.output != "potential"   ? 0.07
                  : physics.source == "skin_depth" ? 0.2
                                                   : 0.6;
  section.add("scale", physics.scale,
              {.above = 0,
               .maximum = 1000,
               .doc = "Multiplies the residual, which is in units of the output's spread over the "
                      "square of the network's length scale. For the potential the default is 0.6, "
                      "or 0.2 with the skin-depth source."});
  physics.points = (settings.batch + 255) / 256;
  section.add("points", physics.points,
              {.minimum = 1,
               .maximum = 1e4,
               .doc = "Collocation points in each step, each at all output times. By default one "
                      "for 256 labels."});
  section.add("air", physics.air,
              {.doc = "Counts the air among the regions, with Laplace's equation."});
}

void check_physics(const Section& section, const Case& base, const Settings& settings) {
  if (base.problem->conductivities().empty())
    section.fail("physics.weight", "nothing diffuses in this physics. Leave the weight at 0.");
  if (base.problem->waveform() == nullptr || base.find("mesh.file") != nullptr ||
      base.find("time.start")->text != "rest") {
    section.fail(
        "physics.weight",
        "the physics loss is for a built-in mesh and a waveform from rest. Leave the weight at 0.");
  }
  if (settings.activation == Activation::relu) {
    section.fail("activation",
                 "ReLU has no second derivative, which the physics loss needs. Use tanh or silu.");
  }
}

std::optional<std::string> objection(const Study& study, const std::any& settings) {
  const PhysicsSettings& physics = std::any_cast<const Settings&>(settings).physics;
  const std::size_t frames = study.base().problem->times().size();
  if (physics.weight == 0) return std::nullopt;
  if (frames < 2 || frames > most_frames_in_a_residual) {
    return fmt::format(
        "its physics loss takes from 2 to {} output times, and the study has {}. Change time.step",
        most_frames_in_a_residual, frames);
  }
  if (physics.domain == "frequency" && 2 * static_cast<std::size_t>(physics.harmonics) >= frames) {
    return fmt::format(
        "{} output times resolve no harmonic above {}. Lower its physics.harmonics, shorten "
        "time.step",
        frames, (frames - 1) / 2);
  }
  if (std::ranges::any_of(study.design().parameters(),
                          [](const Parameter& swept) { return swept.key.starts_with("time."); })) {
    return "its physics loss needs the same output times in every case. Keep them fixed";
  }
  return std::nullopt;
}

std::any read(Section& section, const Study& study) {
  Settings settings;
  read_encoding(section, *study.base().problem, settings);
  read_network(section, settings);
  read_optimiser(section, settings);
  section.section("physics", Role::none,
                  [&](Section& physics) { read_physics(physics, settings); });
  if (settings.physics.weight > 0) check_physics(section, study.base(), settings);
  if (settings.activation == Activation::relu && settings.output == "potential") {
    section.fail("activation",
                 "the curl of a ReLU network jumps from place to place. Use tanh or silu.");
  }
  section.add(
      "cases", settings.cases,
      {.minimum = 0, .doc = "Trains on at most this many cases, chosen by the seed; 0 for all."});
  section.add("reservoir", settings.reservoir,
              {.minimum = 1,
               .maximum = 1e8,
               .doc = "The most points that the trainer keeps, at about 170 bytes each."});
  section.add("seed", settings.seed,
              {.minimum = 0, .doc = "Chooses the first weights and the batches."});
  section.add("device", settings.device,
              {.choices = {"cpu", "cuda"}, .doc = "Where LibTorch trains."});
  section.add(
      "threads", settings.threads,
      {.minimum = 1,
       .maximum = 8,
       .doc =
           "On a CPU, within the cores that the rank may use. The model does not depend on it."});
  return settings;
}

TrainingNeeds estimate(const Study& study, const std::any& any) {
  const auto& settings = std::any_cast<const Settings&>(any);
  const double points = static_cast<double>(study.design().size() * study.survey().frames) *
                        study.dataset().points * (1 - study.dataset().held_out);
  return {.bytes = bytes_per_kept_point * std::min<double>(points, settings.reservoir),
          .library_bytes = libtorch_bytes,
          .seconds = settings.steps / steps_per_second};
}

const Registration registration("mlp", SurrogateMethod{read, objection});
const Registration estimator("mlp", TrainingEstimator{estimate});

}  // namespace
}  // namespace fluxloop::mlp
