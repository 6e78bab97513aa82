#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/error.h"
#include "core/registry.h"
#include "core/waveform_file.h"
#include "fem/eddy_current/problem.h"

namespace fluxloop::eddy_current {
namespace {

constexpr double max_output_times = 1e6;
/// As a share of the run, for a loop that cannot bound its current's rise.
constexpr double shortest_driven_rise = 0.01;

void read_mesh(Section& mesh, Settings& settings) {
  std::string builtin;
  mesh.add(
      "builtin", builtin,
      {.required = true, .choices = registered_names<BuiltinBlocks>(), .doc = "The geometry."});
  mesh.add("refinement", settings.refinement,
           {.minimum = 0.1, .maximum = 20, .doc = "Divides the size of every cell."});
  mesh.add("order", settings.order,
           {.minimum = 1, .maximum = 6, .doc = "The polynomial degree of the elements."});
  settings.layout = find_registered<BuiltinBlocks>(builtin)->read(mesh);
}

void read_materials(Section& materials, Settings& settings) {
  settings.conductivities.resize(settings.layout.regions.size());
  if (materials.peek("air") != nullptr) {
    materials.section("air", Role::none, [&](Section& air) {
      air.add("conductivity", settings.conductivities[0],
              {.unit = "S/m", .minimum = 0, .maximum = 0, .doc = "The air does not conduct."});
    });
  }
  for (std::size_t region = 1; region < settings.conductivities.size(); ++region) {
    materials.section(settings.layout.regions[region], Role::material, [&](Section& material) {
      material.add("conductivity", settings.conductivities[region],
                   {.unit = "S/m",
                    .minimum = 1,
                    .maximum = 1e12,
                    .required = true,
                    .doc = "The electrical conductivity."});
    });
  }
}

std::vector<double> read_times(Section& time) {
  double end = 0;
  double step = 0;
  time.add("end", end,
           {.unit = "s",
            .minimum = 1e-12,
            .maximum = 1e6,
            .required = true,
            .doc = "The last output time."});
  time.add("step", step,
           {.unit = "s",
            .above = 0,
            .required = true,
            .doc = "The interval between outputs. The accuracy does not depend on it."});
  if (step > end * (1 + 1e-9)) {
    time.fail("step", fmt::format("{:g} s is longer than time.end, {:g} s. Shorten it; a bare "
                                  "number is in s.",
                                  step, end));
  }
  if (end / step > max_output_times) {
    time.fail("step", fmt::format("it gives more output times than the limit of {}. Lengthen it, "
                                  "or check time.end; a bare number is in s.",
                                  max_output_times));
  }
  std::vector<double> times(static_cast<std::size_t>(std::ceil(end / step - 1e-6)), end);
  for (std::size_t i = 1; i < times.size(); ++i) times[i - 1] = static_cast<double>(i) * step;
  return times;
}

/// The waveform's own rise time, whatever the outputs. Only an edge that is very short against the
/// run, such as a step, is resolved no further than it has diffused when an output sees it.
double rise_time_to_resolve(const Waveform& waveform, std::span<const double> times) {
  const double end = times.back();
  const double own = waveform.rise_time(end);
  if (own >= end / 50) return own;
  return std::max(own, std::clamp(waveform.rise_time_seen_at(times), 1e-6 * end, end));
}

std::shared_ptr<const Problem> read(Section& study) {
  Settings settings;
  study.section("mesh", Role::geometry, [&](Section& mesh) { read_mesh(mesh, settings); });
  study.section("materials", Role::material, [&](Section& all) { read_materials(all, settings); });
  CurrentSource current;
  const std::optional<double> driven = study.loop_rise_time();
  const bool has_waveform = !driven || study.peek("excitation") != nullptr;
  if (has_waveform)
    study.section("excitation", Role::source, [&](Section& excitation) {
      current = read_current(excitation, "waveform");
      excitation.add("scale", settings.amplitude,
                     {.minimum = -1e12, .maximum = 1e12, .doc = "Multiplies the current."});
    });
  study.section("time", Role::view, [&](Section& time) { settings.times = read_times(time); });
  study.section("solver", Role::material, [&](Section& solver) {
    solver.add("tolerance", settings.tolerance,
               {.minimum = 1e-8,
                .maximum = 0.01,
                .doc = "The error of the time integration, in the L2 norm of B against its peak."});
    solver.set_role(Role::none);
    solver.add("linear", settings.linear_solver,
               {.choices = {"fast", "cholesky"},
                .doc = "Fast diagonalisation, or a sparse factorisation with the same result."});
  });

  const double end = settings.times.back();
  settings.rise_time = driven ? std::clamp(*driven, shortest_driven_rise * end, end) : INFINITY;
  if (has_waveform) {
    settings.waveform = current.samples;
    settings.amplitude *= current.factor;
    const std::string key =
        fmt::format("rise time\n{}\n{}\n{}", static_cast<const void*>(current.samples.get()),
                    settings.times.front(), end);
    settings.rise_time = std::min(settings.rise_time, *study.files().get<double>(key, [&] {
      require_coverage(current, end, study.where("excitation.waveform"));
      return rise_time_to_resolve(*current.samples, settings.times);
    }));
  } else {
    // Outside its loop such a study has a current that rises as fast, to 1 A.
    settings.waveform = std::make_shared<const Waveform>(Waveform{{0, settings.rise_time}, {0, 1}});
  }
  return std::make_shared<EddyCurrentProblem>(std::move(settings));
}

const Registration registration("eddy_current", Physics{read});

}  // namespace
}  // namespace fluxloop::eddy_current
