#include "plugins/runtime/session.h"

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "plugins/modules.h"

namespace fluxloop::runtime {
namespace {

/// Under this name the study finds a waveform that was given in memory.
constexpr const char* waveform_path = "/the waveform that was set";

}  // namespace

Session::Session(const std::filesystem::path& path) : source_(path.string()) {
  ModelFile file(path);
  if (file.scope.is_measured()) {
    fit_ = make_surrogate(file);
    return;
  }
  stored_ = StoredStudy(file.file);
  document_ = stored_.document(source_);
  for (const char* key : {"sweep", "dataset", "surrogates", "probes", "output"})
    apply_override(document_, fmt::format("{}=null", key));
  study_.emplace(document_, InputFiles(stored_.files));
  guard_.emplace(*study_, std::move(file));
}

GuardedModel& Session::guard() {
  if (!guard_)
    throw InputError(
        "{} is a fit to a measurement. It can only be evaluated, and has no setting but the "
        "tolerance.",
        source_);
  return *guard_;
}

void Session::set(const std::string& key, double value) {
  if (!std::isfinite(value)) throw InputError("{}: give a finite number.", key);
  if (fit_ && key == "tolerance") {
    fit_tolerance_ = value;
    return;
  }
  const Setting* setting = study_ ? study_->base().find(key) : nullptr;
  if (setting == nullptr || !setting->number) return set_yaml(key, fmt::format("{}", value));
  numbers_[key] = value;
  job_.reset();
}

void Session::set_yaml(const std::string& key, const std::string& value) {
  std::ignore = guard();
  for (const auto& [own, number] : numbers_)
    apply_override(document_, fmt::format("{}={}", own, number));
  numbers_.clear();
  document_changed_ = true;
  job_.reset();
  apply_override(document_, key + '=' + value);
}

void Session::set_waveform(std::span<const double> times, std::span<const double> currents) {
  std::string table = "time_s,current_A\n";
  for (std::size_t i = 0; i < times.size(); ++i)
    table += fmt::format("{:.16e},{:.16e}\n", times[i], currents[i]);
  stored_.files[waveform_path] = std::move(table);
  set_yaml("excitation.waveform", waveform_path);
}

Case& Session::job() {
  try {
    if (document_changed_) *study_ = Study(document_, InputFiles(stored_.files));
    document_changed_ = false;
    if (!job_) job_ = study_->vary(numbers_);
  } catch (const InputError& error) {
    throw InputError("{} Set the key again, or to the text \"null\" to remove it.", error.what());
  }
  return *job_;
}

const Case& Session::job_at(std::vector<Point> points) {
  Case& current = job();
  for (const Point& point : points) {
    if (const auto fault = why_unusable(current.problem->geometry(), point))
      throw InputError("the point {} {}.", describe(point), *fault);
  }
  current.probes = std::make_shared<const Probes>(Probes{{}, std::move(points)});
  return current;
}

std::span<const double> Session::times() {
  static constexpr std::array only{0.0};
  return fit_ ? only : job().problem->times();
}

double Session::evaluate_fit(std::span<const Point> points, std::span<double> flux) const {
  const auto solution = fit_->solve({});
  const std::vector<Site> sites = sites_at(points, 0, 1);
  solution->write_flux_density(sites, flux);
  const double estimate = solution->error_estimate(sites, flux).value_or(INFINITY);
  if (estimate <= fit_tolerance_) return estimate;
  throw RunError("the fit expects an error of {:.2g} at these points, above the tolerance of {:g}.",
                 estimate, fit_tolerance_);
}

double Session::evaluate(std::vector<Point> points, std::span<double> flux) try {
  if (points.empty()) return 0;
  if (fit_) return evaluate_fit(points, flux);
  guard_->flux_at_probes(job_at(std::move(points)), flux);
  return guard_->verdict().error_estimate.value_or(0);
} catch (const std::exception&) {
  // What was refused must not pass for an answer.
  std::ranges::fill(flux, NAN);
  throw;
}

void Session::start(std::vector<Point> points, double expected_current) {
  GuardedModel& model = guard();
  stepper_.reset();
  auto stepper = model.start(job_at(std::move(points)));
  if (!stepper)
    throw InputError("{} is of a static problem, which has no steps. Evaluate it instead.",
                     source_);
  stepper->expect_current(expected_current);
  regions_ = job().problem->geometry().regions();
  stepper_ = std::move(stepper);
}

Stepper& Session::stepper() const {
  if (!stepper_) throw InputError("the model has not been started. Call start first.");
  return *stepper_;
}

std::size_t Session::region(std::string_view name) const {
  std::ignore = stepper();
  const auto conductors = std::span(regions_).subspan(1);
  const auto found = std::ranges::find_if(
      conductors, [&](const std::string& own) { return equal_ignoring_case(own, name); });
  if (found == conductors.end())
    throw InputError("no conductor is called \"{}\". {}", name, suggest(name, conductors));
  return 1 + static_cast<std::size_t>(found - conductors.begin());
}

void Session::set_conductivity(std::string_view name, double conductivity) {
  std::vector<double> values = stepper().conductivities();
  values[region(name)] = conductivity;
  stepper().set_conductivities(values);
}

void Session::save(const std::filesystem::path& path) {
  if (std::filesystem::exists(path))
    throw InputError("{}: this file exists. Give a new one.", path.string());
  try {
    guard().save(std::filesystem::absolute(path));
  } catch (const std::exception&) {
    std::error_code ignored;
    std::filesystem::remove(path, ignored);
    throw;
  }
}

}  // namespace fluxloop::runtime
