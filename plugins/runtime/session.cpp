#include "plugins/runtime/session.h"

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "plugins/modules.h"

namespace fluxloop::runtime {
namespace {

/// Under this name the study finds a waveform that was given in memory.
constexpr const char* waveform_path = "/the waveform that was set";

/// A case that is handed over gets a mesh for its own finest scale, whatever was asked before it.
/// Where the mesh does not follow the scale, as a file's does not, cases within a factor of two
/// share a solver and its work.
double scale_of_solver(const Case& job) {
  const Problem& problem = *job.problem;
  const double own = problem.finest_scale();
  const bool mesh_follows = problem.footprint(own / 4).unknowns != problem.footprint(own).unknowns;
  return mesh_follows ? own : std::exp2(std::floor(std::log2(own)));
}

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
  remote_study_ = remote_copy(*study_);
  guard_.emplace(*study_, std::move(file));
  guard_->take_scales_from(scale_of_solver);
  guard_->take_solvers_from([this](const Case& job, double finest_scale, bool /*enriches*/) {
    return solver_for(job, finest_scale);
  });
}

// A plugin's physics is code that the host has loaded itself, and its solver stays with it.
std::unique_ptr<FieldModel> Session::solver_for(const Case& job, double finest_scale) {
  return has_solver_module(job.physics) ? make_remote_solver(process_, job, finest_scale)
                                        : make_solver(source_, job, finest_scale);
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
  // Replacing one of the study's numbers needs no new study, which would read its files again.
  const Setting* setting = study_ && !document_changed_ ? study_->base().find(key) : nullptr;
  if (setting == nullptr || !setting->number || document_.find_value(key) == nullptr)
    return set_yaml(key, fmt::format("{}", value));
  numbers_[key] = value;
  job_.reset();
}

void Session::set_yaml(const std::string& key, const std::string& value) {
  std::ignore = guard();
  Node changed = document_;
  for (const auto& [own, number] : numbers_)
    apply_override(changed, fmt::format("{}={}", own, number));
  apply_override(changed, key + '=' + value);
  Node alone;
  apply_override(alone, key + '=' + value);
  drop_copies_named_in(alone);
  document_ = std::move(changed);
  numbers_.clear();
  document_changed_ = true;
  job_.reset();
}

void Session::drop_copies_named_in(const Node& value) {
  std::error_code absent;
  if (value.kind == Node::Kind::scalar)
    stored_.files.erase(std::filesystem::canonical(value.text, absent));
  for (const Node& child : value.children) drop_copies_named_in(child);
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
    if (document_changed_) {
      *study_ = Study(document_, InputFiles(stored_.files));
      remote_study_ = remote_copy(*study_);
      document_changed_ = false;
    }
    if (!job_) job_ = remote_case(study_->vary(numbers_), remote_study_);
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
