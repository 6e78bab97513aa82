// Times the C interface. Prints one number.
//   pulse MODEL         seconds for new conductivities and a pulse at 8 probes
//   step MODEL          seconds for a step with 8 probes
//   allocations MODEL   heap allocations in 1,000 such steps
//   points MODEL COUNT  seconds for one call with so many points
// These do their work once, so that the whole process can be measured:
//   evaluate MODEL COUNT   seconds for the first call with so many points
//   steps MODEL COUNT      seconds for so many steps with 8 probes
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/progress.h"
#include "core/random.h"
#include "fluxloop/model.h"

namespace {

std::size_t allocations = 0;

using fluxloop::runtime::Model;
using fluxloop::runtime::Points;

const Points probes{{0.04, 0, 0},     {0.07, 0, 0},  {0.073, 0, 0},        {0.04, 0.01, 0},
                    {0.04, 0.012, 0}, {0.085, 0, 0}, {0.04, 0.004, 0.014}, {0.04, 0.025, 0.005}};

template <typename Work>
double seconds_for(int calls, Work&& work) {
  const fluxloop::Stopwatch watch;
  for (int i = 0; i < calls; ++i) work();
  return watch.seconds();
}

template <typename Work>
double median_seconds(int calls, Work&& work) {
  std::vector<double> times;
  for (const fluxloop::Stopwatch whole; whole.seconds() < 1;)
    times.push_back(seconds_for(calls, work) / calls);
  std::ranges::sort(times);
  return times[times.size() / 2];
}

double measure(const std::vector<std::string>& arguments) {
  Model model(arguments.at(1));
  model.allow_solver(false);
  fluxloop::Random random(1, 0);
  Points points = probes;
  if (arguments[0] == "points" || arguments[0] == "evaluate") {
    model.set("tolerance", 1);
    points.resize(std::stoul(arguments.at(2)));
    for (auto& point : points) point = random.in({{0.005, -0.022, -0.015}, {0.11, 0.022, 0.015}});
  }
  std::vector<double> flux(3 * points.size() * model.times().size());
  const auto evaluate = [&] {
    Model::check(fluxloop_evaluate(model.get(), points.size(), points[0].data(), flux.size(),
                                   flux.data(), nullptr));
  };
  if (arguments[0] == "points") return median_seconds(points.size() < 10 ? 100 : 1, evaluate);
  if (arguments[0] == "evaluate") return seconds_for(1, evaluate);
  if (arguments[0] == "pulse") {
    return median_seconds(10, [&] {
      model.set("materials.rail.conductivity", 3e7 + 2e7 * random.uniform());
      model.set("materials.armature.conductivity", 1.4e7 + 1e7 * random.uniform());
      evaluate();
    });
  }
  model.start(points, 1e5);
  double time = 0;
  const auto step = [&] {
    const double duration = 1e-6 * (1 + random.uniform());
    model.step_current(duration, 1e5 * std::sin(3000 * (time += duration)));
    Model::check(fluxloop_flux_density(model.get(), flux.size(), flux.data()));
  };
  if (arguments[0] == "step") return median_seconds(1000, step);
  if (arguments[0] == "steps") return seconds_for(std::stoi(arguments.at(2)), step);
  if (arguments[0] != "allocations") throw std::invalid_argument("unknown task: " + arguments[0]);
  const std::size_t before = allocations;
  for (int i = 0; i < 1000; ++i) step();
  return static_cast<double>(allocations - before);
}

}  // namespace

#ifndef __SANITIZE_ADDRESS__
extern "C" void* __libc_malloc(std::size_t size);

extern "C" void* malloc(std::size_t size) {
  ++allocations;
  return __libc_malloc(size);
}
#endif

int main(int argc, char** argv) try {
  fmt::print("{}\n", measure({argv + 1, argv + argc}));
} catch (const std::exception& error) {
  fluxloop::tell(error.what());
  return 1;
}
