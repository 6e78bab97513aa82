// Holds 10 V on the device for 1 ms. Usage: step MODEL
#include <fluxloop/model.h>

#include <iostream>

int main(int argc, char** argv) try {
  fluxloop::runtime::Model model(argc > 1 ? argv[1] : "reduced.h5");
  model.start({{0.04, 0, 0}});
  const double current = model.step_voltage(1e-3, 10).current;
  std::cout << current << " A, " << model.flux_density()[2] << " T\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
