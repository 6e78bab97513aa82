#include "plugins/runtime/remote_stepper.h"

#include <utility>

#include "core/progress.h"

namespace fluxloop::runtime {
namespace {

/// A state holds a whole field, and is too large to fetch after every step. It is fetched when the
/// calls since the last one have taken this long, which bounds the time to repeat them.
constexpr double seconds_between_states = 0.1;

}  // namespace

RemoteStepper::RemoteStepper(SolverProcess& process, SolverProcess::Object stepper,
                             Starter start_again)
    : process_(&process),
      stepper_(std::move(stepper)),
      start_again_(std::move(start_again)),
      now_(unpacked<StepperPacket>(process.ask(stepper_, packed(Request::observe)))) {
  journal_ = {save()};
}

const SolverProcess::Object& RemoteStepper::stepper() const {
  if (stepper_) return stepper_;
  SolverProcess::Object made = start_again_();
  std::ignore = process_->ask(made, packed(Request::restore, journal_.state));
  for (const std::string& request : journal_.requests) std::ignore = process_->ask(made, request);
  return stepper_ = std::move(made);
}

void RemoteStepper::change(std::string request) {
  if (journal_.seconds > seconds_between_states) journal_ = {save()};
  const SolverProcess::Object& target = stepper();
  const Stopwatch watch;
  now_ = unpacked<StepperPacket>(process_->ask(target, request));
  journal_.requests.push_back(std::move(request));
  journal_.seconds += watch.seconds();
}

std::vector<double> RemoteStepper::save() const {
  return unpacked<std::vector<double>>(process_->ask(stepper(), packed(Request::save)));
}

void RemoteStepper::restore(std::span<const double> state) {
  // A state that is refused may leave the stepper half changed, so that one is not kept.
  SolverProcess::Object target = stepper_ ? std::exchange(stepper_, {}) : start_again_();
  now_ = unpacked<StepperPacket>(process_->ask(target, packed(Request::restore, state)));
  stepper_ = std::move(target);
  journal_ = {{state.begin(), state.end()}};
}

}  // namespace fluxloop::runtime
