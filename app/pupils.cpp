#include "app/pupils.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "app/termination.h"
#include "core/error.h"
#include "core/text.h"
#include "parameter_sweeps/fingerprint.h"
#include "plugins/modules.h"

namespace fluxloop {
namespace {

using Pupil = Pupils::Pupil;

constexpr const char* interval_variable = "FLUXLOOP_CHECKPOINT_SECONDS";
constexpr double least_interval = 60;
/// Of the job's time. Large checkpoints are kept less often.
constexpr double share_for_checkpoints = 0.02;

std::optional<double> interval_asked() {
  const char* value = std::getenv(interval_variable);
  if (value == nullptr || *value == '\0') return std::nullopt;
  std::string_view rest = value;
  if (const auto seconds = take_number(rest); seconds && *seconds >= 0 && rest.empty())
    return seconds;
  throw InputError("{}: \"{}\" is no number of seconds. Give one such as 600, or unset it.",
                   interval_variable, value);
}

/// Empty if the trainer has no checkpoints.
Checkpoint::Exchange exchange_of(Pupil& pupil) {
  auto* resumable = dynamic_cast<Resumable*>(pupil.trainer.get());
  if (resumable == nullptr) return {};
  return [&position = pupil.position, resumable](TrainerState& state) {
    state(position.cases, position.steps, position.seconds, position.finished);
    resumable->exchange(state);
  };
}

void restore(Pupil& pupil, std::size_t cases) {
  const auto exchange = exchange_of(pupil);
  if (!exchange || !pupil.checkpoint.restore(exchange)) return;
  const Pupils::Position& start = pupil.start = pupil.position;
  tell(start.finished ? pupil.settings->name + ": it is trained already"
                      : fmt::format("{}: its training carries on after {} of {} cases and {} steps",
                                    pupil.settings->name, start.cases, cases, start.steps));
}

/// The training is worth more than a checkpoint, so it goes on without.
void keep(Pupil& pupil) {
  const auto exchange = exchange_of(pupil);
  if (!exchange || !pupil.has_changed) return;
  try {
    pupil.checkpoint.keep(exchange);
    pupil.has_changed = false;
  } catch (const RunError& error) {
    tell(fmt::format("warning: {} The training goes on without this checkpoint.", error.what()));
  }
}

}  // namespace

std::string describe_cases(const Study& study, const Curriculum& curriculum) {
  std::vector<double> base;
  for (const Parameter& parameter : study.design().parameters())
    base.push_back(study.base().number(parameter.key));
  const std::vector<int> held_out(curriculum.held_out.begin(), curriculum.held_out.end());
  return fmt::format("the base case = {}\nthe design = {}\nthe stream = {}\n", base,
                     design_key(study), digest(fmt::format("{}{}", curriculum.order, held_out)));
}

Pupils::Pupils(const Study& study, const Curriculum& curriculum, const std::filesystem::path& out)
    : fixed_interval_(interval_asked()), interval_(fixed_interval_.value_or(least_interval)) {
  // All that a model depends on, but for its own settings.
  const std::string lessons =
      fmt::format("{}{}the origin = {}\n", fingerprint(study, Recorder(study)),
                  describe_cases(study, curriculum), curriculum.origin);
  for (const SurrogateSettings& surrogate : study.surrogates()) {
    Pupil pupil{
        &surrogate, make_trainer(study, surrogate, curriculum.held_out),
        Checkpoint(out, surrogate.name, lessons + surrogate_fingerprint(study, pupils_.size()))};
    try {
      restore(pupil, curriculum.order.size());
    } catch (const InputError& error) {
      tell(fmt::format("{} So {} is trained from the start.", error.what(), surrogate.name));
      pupil.position = {};
      pupil.trainer = make_trainer(study, surrogate, curriculum.held_out);
    }
    pupils_.push_back(std::move(pupil));
  }
}

std::size_t Pupils::cases_had() const {
  std::size_t least = SIZE_MAX;
  for (const Pupil& pupil : pupils_) least = std::min(least, pupil.position.cases);
  return least;
}

void Pupils::pause(Pupil& pupil) {
  pupil.position.seconds += since_pause_.seconds();
  pupil.has_changed = true;
  const bool ending = Termination::is_due();
  if (ending || since_checkpoints_.seconds() >= interval_) {
    const Stopwatch cost;
    for (Pupil& each : pupils_) keep(each);
    interval_ =
        fixed_interval_.value_or(std::max(least_interval, cost.seconds() / share_for_checkpoints));
    since_checkpoints_ = {};
  }
  if (ending) Termination::end();
  since_pause_ = {};
}

void Pupils::take_due_steps(Pupil& pupil) {
  since_pause_ = {};
  while (pupil.trainer->step()) {
    ++pupil.position.steps;
    pause(pupil);
  }
}

void Pupils::teach(Pupil& pupil, std::size_t place, std::size_t index, const Case& job,
                   const Snapshots& snapshots) {
  if (place < pupil.position.cases) return;
  const Termination::Reprieve reprieve;
  // A checkpoint may lie among the steps of the last case.
  take_due_steps(pupil);
  pupil.trainer->consume(index, job, snapshots);
  ++pupil.position.cases;
  pause(pupil);
  take_due_steps(pupil);
}

TrainingOutcome Pupils::finish(Pupil& pupil) {
  const Termination::Reprieve reprieve;
  Progress progress("training " + pupil.settings->name);
  take_due_steps(pupil);
  TrainingOutcome outcome = pupil.trainer->finish([&](double share) {
    ++pupil.position.steps;
    progress.update(share);
    pause(pupil);
  });
  if (!std::exchange(pupil.position.finished, true)) pause(pupil);
  keep(pupil);
  return outcome;
}

void Pupils::discard_checkpoints() const {
  for (const Pupil& pupil : pupils_) pupil.checkpoint.discard();
  const std::filesystem::path folder = pupils_.front().checkpoint.path().parent_path();
  if (std::error_code ignored; !std::filesystem::exists(folder, ignored)) return;
  tell(
      fmt::format("{} holds checkpoints of other studies or settings. They are kept, and not used: "
                  "run those to finish them, or remove the folder.",
                  folder.string()));
}

}  // namespace fluxloop
