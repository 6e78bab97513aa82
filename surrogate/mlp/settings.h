#pragma once

#include <string>

namespace fluxloop::mlp {

struct Settings {
  int width = 64;
  int layers = 4;
  int delays = 6;
  int steps = 26000;
  int batch = 1024;
  double learning_rate = 0.01;
  int reservoir = 1'000'000;
  int seed = 1;
  std::string device = "cpu";
};

}  // namespace fluxloop::mlp
