#include "fem/eddy_current/problem.h"

#include <algorithm>
#include <cmath>

#include "core/relaxation.h"
#include "meshes/graded_grid.h"

namespace fluxloop::eddy_current {

std::vector<double> ratios_of(std::span<const double> conductivities) {
  std::vector<double> ratios;
  for (const double conductivity : conductivities) {
    int exponent = 0;
    const double mantissa = std::frexp(conductivity / std::ranges::max(conductivities), &exponent);
    ratios.push_back(std::ldexp(std::round(std::ldexp(mantissa, 40)), exponent - 40));
  }
  return ratios;
}

EddyCurrentProblem::EddyCurrentProblem(Settings settings)
    : settings_(std::move(settings)), geometry_(settings_.layout) {}

GridLines EddyCurrentProblem::grid(double finest_scale) const {
  return graded_grid(geometry_, finest_scale, settings_.refinement);
}

double EddyCurrentProblem::largest_conductivity() const {
  return std::ranges::max(settings_.conductivities);
}

double EddyCurrentProblem::resolved_scale(double finest_scale) const {
  return resolved_depth(settings_.layout, finest_scale) / std::max(1.0, settings_.refinement);
}

double EddyCurrentProblem::face_field_near(const Point& point, double resolved_scale) const {
  bool near = geometry_.region_at(point) != 0;
  for (std::size_t side = 0; side < 2 * geometry_.dimension(); ++side) {
    Point moved = point;
    moved[side / 2] += (side % 2 == 0 ? 0.3 : -0.3) * resolved_scale;
    near = near || geometry_.region_at(moved) != 0;
  }
  return near ? mu0 / settings_.layout.terminal.diagonal() : 0;
}

double EddyCurrentProblem::field_factor() const {
  const BlockLayout& layout = settings_.layout;
  return std::sqrt(layout.depth() /
                   (layout.copies(Mirror::flux_normal) * layout.copies(Mirror::flux_parallel)));
}

std::vector<Quantity> EddyCurrentProblem::further_quantities() const {
  return {{"A", "Wb_per_m", 3}, {"phi", "V", 1}, {"J", "A_per_m2", 3}};
}

Totals EddyCurrentProblem::totals() const {
  return {"terminal", {"current_A", "voltage_V", "magnetic_energy_J", "joule_power_W"}};
}

Table EddyCurrentProblem::probe_table(const Probes& probes, std::span<const double> flux) const {
  Table table{"probes", {{"probe"}, {"time_s"}, {"Bx_T"}, {"By_T"}, {"Bz_T"}}};
  std::size_t next = 0;
  for (const std::string& name : probes.names) {
    for (const double time : settings_.times) {
      table.columns[0].texts.push_back(name);
      table.columns[1].numbers.push_back(time);
      for (std::size_t axis = 0; axis < 3; ++axis)
        table.columns[2 + axis].numbers.push_back(flux[next++]);
    }
  }
  return table;
}

double EddyCurrentProblem::skin_current(const Point& point, double angular_frequency) const {
  const Box& section = settings_.layout.terminal;
  const Folded folded = fold(point, geometry_.mirrors());
  const double decay =
      std::sqrt(angular_frequency * mu0 * settings_.conductivities[geometry_.region_at(point)] / 2);
  const double width = decay > 0 ? -std::expm1(-decay * section.size(0)) / decay : section.size(0);
  return folded.current_signs[2] * std::exp(-decay * (folded.point[0] - section.low[0])) /
         (width * 2 * section.size(1));
}

// The skin depth at the angular frequency of a sine that rises as fast as the current.
double EddyCurrentProblem::finest_scale() const {
  return std::sqrt(2 * settings_.rise_time / (mu0 * largest_conductivity()));
}

Footprint EddyCurrentProblem::footprint(double finest_scale) const {
  double nodes = 1;
  for (const auto& lines : grid(finest_scale)) {
    nodes *= settings_.order * static_cast<double>(lines.size() - 1) + 1;
  }
  // Fitted to measured peaks: the libraries, the basis, and the factors, which fill in as n^(4/3).
  const double fill = settings_.linear_solver == "fast" ? 10 : 900;
  return {settings_.layout.planar ? nodes / (settings_.order + 1) : 3 * nodes,
          1.9e8 + 1100 * nodes + fill * std::pow(nodes, 4.0 / 3)};
}

GridLines EddyCurrentProblem::drawing_lines(double finest_scale) const {
  GridLines lines = graded_grid(geometry_, finest_scale, 2 * settings_.refinement);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (settings_.layout.mirrors[axis] == Mirror::none) continue;
    std::vector<double> mirrored(lines[axis].rbegin(), std::prev(lines[axis].rend()));
    for (double& line : mirrored) line = -line;
    lines[axis].insert(lines[axis].begin(), mirrored.begin(), mirrored.end());
  }
  return lines;
}

// A factor common to all conductivities only stretches time, so their ratios are what counts.
std::vector<double> EddyCurrentProblem::work_key() const {
  return ratios_of(settings_.conductivities);
}

std::vector<double> EddyCurrentProblem::source_signals(
    std::span<const double> time_constants) const {
  const Relaxation delayed = relax(*settings_.waveform, time_constants, settings_.times);
  std::vector<double> signals;
  std::size_t next = 0;
  for (const double time : settings_.times) {
    signals.push_back(settings_.amplitude * settings_.waveform->at(time));
    for (std::size_t k = 0; k < time_constants.size(); ++k) {
      signals.push_back(settings_.amplitude * delayed.values[next++]);
    }
  }
  return signals;
}

}  // namespace fluxloop::eddy_current
