#pragma once

#include <array>
#include <string>

namespace fluxloop::mlp {

enum class Activation { silu, tanh, relu };
inline const std::array<std::string, 3> activation_names{"silu", "tanh", "relu"};

/// The residual of the diffusion equation as a part of the loss.
struct PhysicsSettings {
  double weight = 0;  ///< k
  std::string domain = "frequency";
  std::string source = "exact";
  int harmonics = 6;
  double scale = 0;
  int points = 0;
  bool air = true;
};

struct Settings {
  std::string inputs = "features";
  std::string output = "flux_density";
  std::string input_scaling = "min_max";
  std::string output_scaling = "z_score";
  bool symmetry = true;
  int delays = 7;
  int width = 64;
  int layers = 4;
  Activation activation = Activation::silu;
  std::string initialisation = "he";
  std::string loss = "norm";
  PhysicsSettings physics;
  std::string optimiser = "soap";
  std::string schedule = "linear";
  int steps = 14000;
  int batch = 1024;
  double learning_rate = 0.01;
  double test_share = 0;
  int cases = 0;
  int reservoir = 1'000'000;
  int seed = 1;
  std::string device = "cpu";
  int threads = 1;
};

}  // namespace fluxloop::mlp
