// Fits settings to a measured trace by least squares. The unknowns are the settings' logarithms,
// so they keep their signs and are all of one size.
#include <algorithm>
#include <cmath>
#include <utility>

#include "core/cubic.h"
#include "core/probe_lookup.h"
#include "core/registry.h"
#include "core/text.h"
#include "core/trace.h"
#include "core/vectors.h"
#include "plugins/loops/least_squares.h"
#include "plugins/loops/stepping.h"

namespace fluxloop::loops {
namespace {

/// No setting is taken further from its start than this factor.
constexpr double widest_factor = 100;

/// One component of a row of the trace, and how it follows from the model's frames.
struct Sample {
  std::size_t row = 0;
  std::size_t probe = 0;
  std::size_t axis = 0;
  Cubic cubic;
};

class Calibration final : public Loop {
 public:
  explicit Calibration(Section& section) {
    section.add(
        "measured", file_,
        {.required = true,
         .doc =
             "A table such as probe,time_s,Bz_T. With one probe in the study it needs no names."});
    trace_ = read_trace({file_, section.files().text(file_)});
    section.add("fit", keys_,
                {.required = true,
                 .doc = "The dotted keys to fit, in a list. They start from the study's values."});
  }

  void check(const Section& top, const Case& base) const override {
    require_transient(top, base);
    std::vector<std::string> known;
    for (const Setting& setting : base.settings) {
      if (setting.number && (setting.role == Role::source || setting.role == Role::material) &&
          !setting.key.starts_with("solver."))
        known.push_back(setting.key);
    }
    for (const std::string& key : keys_) {
      if (std::ranges::count(known, key) == 0)
        top.fail("loop.fit",
                 fmt::format("\"{}\" is no number of the materials or the excitation. {}", key,
                             suggest(key, known)));
      if (std::ranges::count(keys_, key) > 1)
        top.fail("loop.fit", fmt::format("{} is listed twice. Keep one.", key));
      if (base.number(key) == 0) top.fail(key, "a fit cannot start from zero. Give a first guess.");
    }
    const auto probes = probes_in(base);
    if (const auto lacking = std::find(probes.begin(), probes.end(), std::nullopt);
        lacking != probes.end()) {
      const std::string& name = trace_.probes[lacking - probes.begin()];
      top.fail("loop.measured",
               name.empty() ? fmt::format("{} does not say which probe a row is of. Give it a "
                                          "column \"probe\", or keep one probe in the study.",
                                          file_.string())
                            : fmt::format("{} has the probe \"{}\", which the study lacks. {}",
                                          file_.string(), name, suggest(name, base.probes->names)));
    }
    if (const std::size_t count = samples_of(base).size(); count <= keys_.size()) {
      top.fail("loop.measured", fmt::format("{} has {} values from {:g} to {:g} s, too few for {} "
                                            "unknowns. Check the unit of its times.",
                                            file_.string(), count, base.problem->times().front(),
                                            base.problem->times().back(), keys_.size()));
    }
  }

  [[nodiscard]] LoopResult run(const Study& study, FieldModel& model) const override {
    const Case& base = study.base();
    const std::vector<Sample> samples = samples_of(base);
    const std::size_t frames = base.problem->times().size();
    const auto residuals_at = [&](std::span<const double> logarithms) {
      std::map<std::string, double> values;
      for (std::size_t i = 0; i < keys_.size(); ++i)
        values[keys_[i]] = base.number(keys_[i]) * factor_of(logarithms[i]);
      const std::vector<double> flux =
          model.solve(study.vary(values))->flux_density(sites_at(base.probes->points, 0, frames));
      std::vector<double> residuals;
      for (const Sample& sample : samples) {
        residuals.push_back(sample.cubic.of(&flux[3 * sample.probe * frames + sample.axis], 3) -
                            trace_.flux[sample.row][sample.axis]);
      }
      return residuals;
    };
    std::vector<std::size_t> neighbours;
    std::map<std::pair<std::size_t, std::size_t>, std::size_t> last;
    for (const Sample& sample : samples) {
      std::size_t& previous =
          last.try_emplace({sample.probe, sample.axis}, neighbours.size()).first->second;
      neighbours.push_back(std::exchange(previous, neighbours.size()));
    }
    return summarise(
        base, samples,
        fit_least_squares(residuals_at, std::vector<double>(keys_.size()), neighbours));
  }

 private:
  static double factor_of(double logarithm) {
    return std::clamp(std::exp(logarithm), 1 / widest_factor, widest_factor);
  }

  /// For each of the trace's names, the study's probe.
  [[nodiscard]] std::vector<std::optional<std::size_t>> probes_in(const Case& base) const {
    const ProbeLookup lookup(base.probes->names);
    std::vector<std::optional<std::size_t>> probes;
    for (const std::string& name : trace_.probes)
      probes.push_back(name.empty() && base.probes->names.size() == 1 ? 0 : lookup.find(name));
    return probes;
  }

  /// Those from the first output time to the last.
  [[nodiscard]] std::vector<Sample> samples_of(const Case& base) const {
    const auto times = base.problem->times();
    const auto probes = probes_in(base);
    std::vector<Sample> samples;
    for (std::size_t row = 0; row < trace_.times.size(); ++row) {
      const double time = trace_.times[row];
      for (std::size_t axis = 0;
           axis < 3 && time >= times.front() * (1 - 1e-9) && time <= times.back() * (1 + 1e-9);
           ++axis) {
        if (!std::isnan(trace_.flux[row][axis]))
          samples.push_back({row, probes[trace_.probe_of[row]].value(), axis, Cubic(time, times)});
      }
    }
    return samples;
  }

  [[nodiscard]] LoopResult summarise(const Case& base, std::span<const Sample> samples,
                                     const LeastSquaresFit& fit) const {
    Table rows{"loop", {{"probe"}, {"component"}, {"time_s"}, {"measured_T"}, {"fitted_T"}}};
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const Sample& sample = samples[i];
      const double measured = trace_.flux[sample.row][sample.axis];
      rows.columns[0].texts.push_back(base.probes->names[sample.probe]);
      rows.columns[1].texts.push_back(fmt::format("B{}", "xyz"[sample.axis]));
      rows.columns[2].numbers.push_back(trace_.times[sample.row]);
      rows.columns[3].numbers.push_back(measured);
      rows.columns[4].numbers.push_back(measured + fit.residuals[i]);
    }
    const double misfit = relative_error(rows.columns[4].numbers, rows.columns[3].numbers);
    LoopResult result{
        {rows, {"parameters", {{"key", {}, keys_}, {"start"}, {"value"}, {"low_95"}, {"high_95"}}}},
        {{"rms_residual_T",
          std::sqrt(inner(fit.residuals, fit.residuals) / static_cast<double>(samples.size()))},
         {"relative_residual", misfit},
         {"values_fitted", samples.size()},
         {"evaluations", fit.evaluations}}};
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      const double start = base.number(keys_[i]);
      const double value = start * factor_of(fit.parameters[i]);
      const auto [low, high] =
          std::minmax({value * std::exp(-fit.margins[i]), value * std::exp(fit.margins[i])});
      std::size_t column = 1;
      for (const double number : {start, value, low, high})
        result.tables[1].columns[column++].numbers.push_back(number);
      result.figures.emplace_back(keys_[i], value);
      if (std::abs(fit.parameters[i]) >= std::log(widest_factor)) {
        result.warnings.push_back(
            fmt::format("{} has reached a factor of {} from its start, where the fit stops. Start "
                        "it from a closer value.",
                        keys_[i], widest_factor));
      } else if (!(fit.margins[i] < 1))
        result.warnings.push_back(fmt::format(
            "the trace does not determine {}. Fit fewer settings, or measure where it matters.",
            keys_[i]));
    }
    if (!fit.converged)
      result.warnings.emplace_back("the fit has not settled. Start it from closer values.");
    if (misfit > 0.2)
      result.warnings.emplace_back(
          "the fit is far from the trace, so its intervals mean little. Check the probes' "
          "positions and the trace's signs, units and times.");
    return result;
  }

  std::filesystem::path file_;
  Trace trace_;
  std::vector<std::string> keys_;
};

const Registration registration("calibration", LoopKind{[](Section& section) {
                                  return std::make_shared<Calibration>(section);
                                }});

}  // namespace
}  // namespace fluxloop::loops
