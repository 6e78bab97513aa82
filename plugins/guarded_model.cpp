#include "plugins/guarded_model.h"

#include <cmath>

#include "core/error.h"
#include "core/progress.h"
#include "core/result_error.h"
#include "plugins/guarded_stepper.h"
#include "plugins/modules.h"

namespace fluxloop {
namespace {

constexpr std::size_t most_reasons = 20;
/// A lesson brings an estimate down to about this, so a smaller one is not worth another.
constexpr double least_teachable = 3e-4;
/// A case gets a mesh of its own if its finest scale is below this share of the study's.
constexpr double scale_slack = 0.8;

/// A first lesson costs about as much as this many solves.
constexpr std::size_t failures_before_relief = 3;

/// Equal for cases that have one mesh, and the same conductors, terminals and coils on it.
std::string device_of(const Case& job) {
  std::string device;
  for (const Setting& setting : job.settings) {
    if (setting.role == Role::geometry)
      device += fmt::format("{} {} {}\n", setting.key, setting.text, setting.number.value_or(0));
    else if (setting.role >= Role::source && !setting.key.starts_with("excitation.") &&
             !setting.key.starts_with("frequencies."))
      device += setting.key + '\n';
  }
  return device;
}

/// Without probes the answer is the field in the region, for which some of its points stand.
std::vector<Point> stand_ins(const Geometry& geometry, const Box& box) {
  std::vector<Point> points;
  Random random(0, 0);
  for (int i = 0; i < 100'000 && points.size() < 2 * most_single_probes; ++i) {
    if (const Point point = random.in(box); geometry.is_sampled(point)) points.push_back(point);
  }
  return points;
}

/// A surrogate's solution, with the B at the probes by which the guard has judged it.
class JudgedSolution final : public Solution {
 public:
  JudgedSolution(std::unique_ptr<Solution> solution, const Case& job, std::vector<double> flux)
      : solution_(std::move(solution)),
        probes_(job.probes),
        frames_(job.problem->times().size()),
        flux_(std::move(flux)) {}

  [[nodiscard]] std::vector<double> flux_density(std::span<const Site> sites) const override {
    const auto is_probe = [&](const Site& site, const Point& probe) {
      return site.point == probe && site.first_frame == 0 && site.frames == frames_;
    };
    return std::ranges::equal(sites, probes_->points, is_probe) ? flux_
                                                                : solution_->flux_density(sites);
  }
  [[nodiscard]] std::vector<double> further_fields(std::span<const Site> sites) const override {
    return solution_->further_fields(sites);
  }
  [[nodiscard]] std::vector<std::vector<double>> totals() const override {
    return solution_->totals();
  }
  [[nodiscard]] std::vector<double> impulse() const override { return solution_->impulse(); }
  [[nodiscard]] std::optional<double> error_estimate(std::span<const Site> sites,
                                                     std::span<const double> flux) const override {
    return solution_->error_estimate(sites, flux);
  }

 private:
  std::unique_ptr<Solution> solution_;
  std::shared_ptr<const Probes> probes_;
  std::size_t frames_;
  std::vector<double> flux_;
};

}  // namespace

GuardedModel::GuardedModel(const Study& study, ModelFile file)
    : study_(&study),
      file_(std::move(file)),
      surrogate_(make_surrogate(file_)),
      reduced_(std::dynamic_pointer_cast<ReducedModel>(surrogate_)),
      network_(reduced_ ? nullptr : surrogate_) {}

bool GuardedModel::is_variation_of_fit(const Case& job) const {
  return file_.scope.is_measured() && job.physics == file_.scope.physics() &&
         job.problem != study_->base().problem;
}

std::optional<std::string> GuardedModel::objection_to(const Case& job) const {
  if (const auto reason =
          reduced_ ? file_.scope.objection_to_device(job) : file_.scope.objection(job)) {
    return fmt::format("{} was not trained for this case: {}", name(), *reason);
  }
  if (is_variation_of_fit(job)) {
    if (const auto reason = file_.scope.objection_to_variation(study_->base(), job))
      return fmt::format("{} is a fit to one measurement: {}", name(), *reason);
  }
  if (!reduced_ && study_->output().probe_fields)
    return fmt::format("{} gives B alone, and output.probe_fields asks for more", name());
  return std::nullopt;
}

bool GuardedModel::consult(const Case& job, std::span<double> flux) {
  if (attempt_.problem != job.problem) {
    if (network_) {
      reduced_ = relief_ && device_of(job) == failed_device_ ? relief_ : nullptr;
      surrogate_ = reduced_ ? reduced_ : network_;
    }
    attempt_ = {job.problem, objection_to(job)};
  }
  can_learn_ = false;
  const auto refuse = [&](std::string reason) {
    verdict_ = {.hand_over = std::move(reason)};
    return false;
  };
  if (attempt_.objection) return refuse(*attempt_.objection);
  const Geometry& geometry = job.problem->geometry();
  const std::vector<Point>& probes = job.probes->points;
  if (const auto reason = reduced_ ? std::nullopt : file_.scope.objection(geometry, probes)) {
    return refuse(fmt::format("{} was not trained for this case: {}", name(), *reason));
  }

  if (!attempt_.solution) attempt_.solution = surrogate_->solve(job);
  const Box box = file_.scope.is_measured() ? geometry.surroundings() : file_.scope.box();
  const std::size_t frames = job.problem->times().size();
  const std::vector<Site> sites =
      probes.empty() ? sites_at(stand_ins(geometry, box), 0, frames) : sites_at(probes, 0, frames);
  std::vector<double> own(flux.empty() ? 3 * count_frames(sites) : 0);
  if (flux.empty()) flux = own;
  attempt_.solution->write_flux_density(sites, flux);
  const double estimate = attempt_.solution->error_estimate(sites, flux).value_or(INFINITY);
  if (estimate <= study_->tolerance()) {
    verdict_ = {name(), estimate, "", box, file_.scope.is_measured()};
    ++tally_.answers;
    tally_.worst_estimate = std::max(tally_.worst_estimate, estimate);
    return true;
  }
  const std::optional<std::string> obstacle =
      reduced_ ? reduced_->obstacle(job, sites, flux, study_->tolerance()) : std::nullopt;
  can_learn_ = reduced_ && !obstacle && !(estimate < least_teachable);
  const std::string reason =
      std::isfinite(estimate)
          ? fmt::format("{} expects an error of {:.3g} %, above the tolerance of {:g} %", name(),
                        100 * estimate, 100 * study_->tolerance())
          : fmt::format("{} {}, and cannot tell its error", name(),
                        reduced_ && !obstacle ? "was taught no materials near these"
                                              : "was tested on nothing like this case");
  return refuse(obstacle ? fmt::format("{}: {}", reason, *obstacle) : reason);
}

void GuardedModel::note_hand_over(const std::string& reason) {
  verdict_ = {.hand_over = reason};
  if (!solver_allowed_)
    throw RunError("{}. The solver would answer, but it is turned off.", reason);
  ++tally_.hand_overs;
  if (tally_.reasons.size() < most_reasons) tally_.reasons.push_back(reason);
}

FieldModel& GuardedModel::solver_for(const Case& job, double finest_scale) {
  // Each holds a mesh, so only the one that teaches is kept beside it.
  std::erase_if(solvers_, [&](const auto& entry) {
    const double scale = entry.first.second;
    return scale != finest_scale && scale != (reduced_ ? reduced_->finest_scale() : -1);
  });
  std::unique_ptr<FieldModel>& solver = solvers_[{job.physics, finest_scale}];
  try {
    if (!solver)
      solver = maker_ ? maker_(job, finest_scale, can_learn_)
                      : make_solver(study_->source(), job, finest_scale);
  } catch (const RunError& error) {
    throw RunError("{}. The solver would answer, but {}", verdict_.hand_over, error.what());
  }
  return *solver;
}

FieldModel& GuardedModel::hand_over(const Case& job, const std::string& reason) {
  note_hand_over(reason);
  if (scale_rule_) return solver_for(job, scale_rule_(job));
  const double own = job.problem->finest_scale();
  const double common = study_->survey().finest_scale;
  return solver_for(job, own < scale_slack * common ? own : common);
}

Projector& GuardedModel::teacher(const Case& job) {
  return dynamic_cast<Projector&>(solver_for(job, reduced_->finest_scale()));
}

void GuardedModel::learn(const Case& job, const ProjectedStepper* from) {
  surrogate_ = reduced_ = teacher(job).teach(reduced_.get(), job, from);
  attempt_ = {};
  if (network_) {
    relief_ = reduced_;
  } else {
    ++tally_.lessons;
  }
}

void GuardedModel::relieve(const Case& job, FieldModel& solver) {
  auto* projector = dynamic_cast<Projector*>(&solver);
  if (projector == nullptr || file_.scope.is_measured() || file_.scope.objection_to_device(job) ||
      study_->tolerance() < least_teachable)
    return;
  if (std::string device = device_of(job); device != failed_device_) {
    failed_device_ = std::move(device);
    failures_ = 0;
    relief_.reset();
  }
  if (++failures_ < failures_before_relief) return;
  relief_ = projector->teach(nullptr, job, nullptr);
  attempt_ = {};
}

std::unique_ptr<Solution> GuardedModel::solve_instead(const Case& job) {
  // The fit is of the measured device and the solver of the modelled one. A loop must not mix them.
  if (is_variation_of_fit(job)) throw Unresolved("{}", verdict_.hand_over);
  const Stopwatch watch;
  FieldModel& solver = hand_over(job, std::string(verdict_.hand_over));
  auto solution = solver.solve(job);
  if (can_learn_) learn(job, nullptr);
  if (!reduced_) relieve(job, solver);
  tally_.solver_seconds += watch.seconds();
  return solution;
}

std::unique_ptr<Solution> GuardedModel::solve(const Case& job) {
  std::vector<double> flux(3 * job.probes->points.size() * job.problem->times().size());
  if (!consult(job, flux)) return solve_instead(job);
  return std::make_unique<JudgedSolution>(std::move(attempt_.solution), job, std::move(flux));
}

void GuardedModel::flux_at_probes(const Case& job, std::span<double> out) {
  if (consult(job, out)) return;
  solve_instead(job)->write_flux_density(
      sites_at(job.probes->points, 0, job.problem->times().size()), out);
}

std::vector<double> GuardedModel::flux_at_probes(const Case& job) {
  std::vector<double> flux(3 * job.probes->points.size() * job.problem->times().size());
  flux_at_probes(job, flux);
  return flux;
}

std::unique_ptr<Stepper> GuardedModel::start(const Case& job) {
  if (job.problem->conductivities().empty()) return nullptr;
  if (network_)
    return hand_over(
               job,
               fmt::format(
                   "{} gives whole pulses of the waveform that it was trained on, and cannot step",
                   name()))
        .start(job);
  if (const auto objection = objection_to(job)) return hand_over(job, *objection).start(job);
  return std::make_unique<GuardedStepper>(*this, job);
}

void GuardedModel::save(const std::filesystem::path& path) const {
  if (network_)
    throw InputError("{} keeps its weights as they are, so there is nothing to save.", file_.name);
  save_model(path, name(), file_.method, StoredStudy(file_.file), file_.scope,
             [&](const hdf5::Object& group) { reduced_->save(group); });
}

}  // namespace fluxloop
