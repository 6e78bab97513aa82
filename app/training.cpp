#include "app/training.h"

#include "app/report/page.h"
#include "app/report/training_report.h"
#include "core/error.h"
#include "core/model_file.h"
#include "core/reduced_model.h"
#include "core/revised_problem.h"
#include "core/text.h"
#include "parameter_sweeps/fingerprint.h"
#include "plugins/modules.h"

namespace fluxloop {
namespace {

const Study& trainable(const Study& study, const std::vector<bool>& held_out) {
  if (const auto objection = objection_to_training(study, held_out))
    throw InputError("{}", *objection);
  return study;
}

/// A bound on the share of a case's field that a dataset of this revision of the physics lacks.
double lacking_share(const Study& study, std::size_t index, int revision) {
  if (revision > 1) return 0;
  const Case job = study.make_case(index);
  const auto* revised = dynamic_cast<const RevisedProblem*>(job.problem.get());
  return revised != nullptr ? 2 * revised->error_of_first_revision() : 0;
}

/// A case on which a reduced model errs by far more than its equations let it expect, which shows a
/// faulty basis. The dataset's own error may reach a percent, and what it lacks comes on top.
const Assessment::CaseErrors* deceptive_case(const Study& study, const Assessment& result,
                                             int revision) {
  const auto found = std::ranges::find_if(result.cases, [&](const auto& own) {
    return own.field_error > std::max({study.tolerance(), 0.01, 3 * own.estimate}) +
                                 lacking_share(study, own.index, revision);
  });
  return found != result.cases.end() ? &*found : nullptr;
}

}  // namespace

std::optional<std::string> objection_to_training(const Study& study,
                                                 const std::vector<bool>& held_out) {
  if (study.surrogates().empty()) {
    return fmt::format(
        "{}: surrogates: there is none to train. Add \"surrogates: {{mlp: {{}}}}\", or "
        "use \"fluxloop sweep\" for the dataset alone.",
        study.source());
  }
  if (study.dataset().points == 0) {
    return fmt::format(
        "{}: dataset.points: with 0 there are no snapshots to train on. Sweep with more, "
        "such as 200.",
        study.source());
  }
  if (std::count(held_out.begin(), held_out.end(), true) == 0) {
    return fmt::format(
        "{}: sweep: training needs at least two cases with a field, since one is held out for "
        "testing. Add cases under sweep.",
        study.source());
  }
  return study.objection_to_training();
}

std::map<std::string, Provenance> planned_models(const Study& study, const Curriculum& curriculum,
                                                 const std::string& fingerprint) {
  const std::string cases = fmt::format("{:016x}", digest(describe_cases(study, curriculum)));
  std::map<std::string, Provenance> models;
  for (std::size_t i = 0; i < study.surrogates().size(); ++i) {
    models[path_of_model(study.surrogates()[i].name)] = {fingerprint,
                                                         surrogate_fingerprint(study, i), cases};
  }
  return models;
}

Training::Training(Job& job, const Curriculum& curriculum)
    : job_(&job),
      pupils_(trainable(job.study(), curriculum.held_out), curriculum, job.final_path("")),
      place_(pupils_.cases_had()) {}

void Training::consume(std::size_t index, const Snapshots& snapshots) {
  const Case job = job_->study().make_case(index);
  // The sweep is worth finishing even if the training fails, so the error waits for `finish`.
  for (Pupils::Pupil& pupil : pupils_.all()) {
    try {
      if (!failure_) pupils_.teach(pupil, place_, index, job, snapshots);
    } catch (const RunError& error) {
      tell(fmt::format("{}: {}", pupil.settings->name, error.what()));
      failure_ = std::current_exception();
    }
  }
  ++place_;
}

void Training::finish(const Dataset& dataset) {
  const Study& study = job_->study();

  if (failure_) std::rethrow_exception(failure_);
  StoredStudy stored(study);
  stored.revision = dataset.stored_study().revision;
  std::vector<TestedModel> tested;
  for (Pupils::Pupil& pupil : pupils_.all()) {
    const std::string& name = pupil.settings->name;
    const TrainingOutcome outcome = pupils_.finish(pupil);
    const Stopwatch watch;
    if (!outcome.failure.empty()) stopped_.push_back(fmt::format("{}: {}", name, outcome.failure));
    const auto path = job_->staged(path_of_model(name));
    save_model(path, name, pupil.settings->method, stored, Scope(study),
               [&](const hdf5::Object& group) { pupil.trainer->save(group); });
    pupil.trainer.reset();
    const double seconds = pupil.position.seconds + watch.seconds();

    // The test is of the model as it was stored.
    const std::unique_ptr<FieldModel> model = make_surrogate(ModelFile(path));
    Assessment result = assess(study, dataset, *model);
    job_->summary()["surrogates"][name] = {
        {"method", pupil.settings->method},
        {"held_out_cases", result.cases.size()},
        {"field_error", result.cases.front().field_error},
        {"probe_error", result.histories.empty() ? Json() : Json(result.worst_probe_error)},
        {"training_seconds", seconds},
        {"answer_seconds", result.answer_seconds}};
    Json& figures = job_->summary()["surrogates"][name];
    figures.update(Json(outcome.figures));
    if (pupil.start.cases > 0)
      figures["resumed"] = {{"after_cases", pupil.start.cases},
                            {"after_steps", pupil.start.steps},
                            {"further_steps", pupil.position.steps - pupil.start.steps}};
    if (!outcome.failure.empty()) figures["stopped"] = outcome.failure;
    if (!outcome.curve.steps.empty())
      figures["curve"] = {{"steps", outcome.curve.steps},
                          {"training", thinned(outcome.curve.training)},
                          {"held_out", thinned(outcome.curve.held_out)}};
    tell(fmt::format("{}: worst of {} held-out cases: field error {:.2f} %, probe error {}", name,
                     result.cases.size(), 100 * result.cases.front().field_error,
                     result.histories.empty()
                         ? "not tested"
                         : fmt::format("{:.2f} %", 100 * result.worst_probe_error)));
    const bool is_reduced = dynamic_cast<const ReducedModel*>(model.get()) != nullptr;
    const Assessment::CaseErrors& worst = result.cases.front();
    if (const auto* deceptive =
            is_reduced ? deceptive_case(study, result, stored.revision) : nullptr) {
      std::filesystem::remove(path);
      stopped_.push_back(fmt::format(
          "{}: it errs by {:.3g} % on {} but expects {:.3g} %, so it is not written. Remove any "
          "PETSC_OPTIONS that loosen the solver, or set solver.linear: cholesky, and run it all "
          "again.",
          name, 100 * deceptive->field_error, study.describe_case(deceptive->index),
          100 * deceptive->estimate));
    } else if (is_reduced && worst.field_error > study.tolerance() &&
               worst.estimate <= study.tolerance() &&
               lacking_share(study, worst.index, stored.revision) > 0) {
      job_->warn(fmt::format(
          "the dataset is what is off there: {} left out a shell's magnetisation across its plate, "
          "which {} has. Sweep again to test it.",
          dataset.written_by(), name));
    } else if (worst.field_error > study.tolerance()) {
      job_->warn(fmt::format(
          "{} misses the tolerance of {:g} % there, so expect it to hand cases over to the solver.",
          name, 100 * study.tolerance()));
    }
    tested.push_back({name, std::move(result)});
  }
  write_training_report(job_->staged("report.html"), study, job_->summary(), dataset.section(),
                        tested);
}

void Training::conclude() const {
  pupils_.discard_checkpoints();
  if (!stopped_.empty()) throw RunError("{}", join(stopped_, " "));
}

}  // namespace fluxloop
