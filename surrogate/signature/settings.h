#pragma once

namespace fluxloop::signature {

struct DipoleSettings {
  int count = 15;
};

struct MlpSettings {
  int width = 32;
  int layers = 2;
  int steps = 2000;
};

struct CnnSettings {
  int dipoles = 15;
  double spacing = 1;
  double off_axis = 0;
  int kernel = 3;
  int filters = 8;
  int batch = 32;
  double learning_rate = 0.01;
  double l2 = 1e-4;
  int population = 12;
  int generations = 5;
};

}  // namespace fluxloop::signature
