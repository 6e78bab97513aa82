// A greedy choice along the stream. Each case tests the basis against its snapshots, and where that
// falls short the solver adds its own responses for the case's materials.
#include "core/trainer.h"

#include <cmath>

#include "core/error.h"
#include "core/reduced_model.h"
#include "core/registry.h"
#include "core/trainer_state.h"
#include "surrogate/reduced/settings.h"

namespace fluxloop::reduced {
namespace {

constexpr std::size_t tested_sites = 300;

/// The larger of the true and the estimated error, at some of the snapshots' sites.
double error_of(const Solution& solution, const Snapshots& snapshots) {
  Snapshots some;
  for (std::size_t i = 0; i < snapshots.sites.size();
       i += snapshots.sites.size() / tested_sites + 1) {
    some.sites.push_back(snapshots.sites[i]);
    std::copy_n(&snapshots.flux_density[3 * i], 3, std::back_inserter(some.flux_density));
  }
  std::vector<double> flux = solution.flux_density(some.sites);
  drop_unanswered(some, flux);
  return std::max(relative_error(flux, some.flux_density),
                  solution.error_estimate(some.sites, flux).value_or(INFINITY));
}

class GreedyTrainer final : public Trainer, public Resumable {
 public:
  explicit GreedyTrainer(const TrainingRequest& request)
      : settings_(std::any_cast<Settings>(request.surrogate->settings)),
        physics_(request.study->base().physics),
        held_out_(request.held_out),
        make_solver_(request.make_solver) {}

  void consume(std::size_t index, const Case& job, const Snapshots& snapshots) override {
    // Cases that differ only in their sources are one lesson.
    if (held_out_[index] || job.problem->work_key() == last_key_) return;
    const bool has_field =
        std::ranges::any_of(snapshots.flux_density, [](double value) { return value != 0; });
    if (has_field) last_key_ = job.problem->work_key();
    if (model_ && error_of(*model_->solve(job), snapshots) <= settings_.accuracy) return;
    if (!solver_) solver_ = make_solver_();
    auto* projector = dynamic_cast<Projector*>(solver_.get());
    if (projector == nullptr)
      throw RunError("the solver of {} cannot project its equations. Use another surrogate.",
                     job.physics);
    model_ = projector->teach(model_.get(), job, nullptr);
    ++lessons_;
  }

  TrainingOutcome finish(const std::function<void(double)>& /*report*/) override {
    if (!model_) throw RunError("every finished case is held out, so none is left to train on.");
    solver_.reset();
    TrainingOutcome outcome;
    outcome.figures["basis"] = {{"lessons", lessons_},
                                {"vectors", static_cast<double>(model_->size())}};
    return outcome;
  }

  void save(const hdf5::Object& group) const override { model_->save(group); }

  void exchange(TrainerState& state) override {
    state(last_key_, lessons_);
    if (lessons_ == 0) return;
    if (!state.restoring()) return save(state.group("model"));
    // The solver's module brings that of its reduced model.
    solver_ = make_solver_();
    const auto* factory = find_registered<ReducedModelFactory>(physics_);
    if (factory == nullptr) throw InputError("the solver of {} cannot read a basis.", physics_);
    model_ = factory->load(state.group("model"));
  }

 private:
  Settings settings_;
  std::string physics_;
  std::vector<bool> held_out_;
  std::function<std::unique_ptr<FieldModel>()> make_solver_;
  std::unique_ptr<FieldModel> solver_;
  std::unique_ptr<ReducedModel> model_;
  std::vector<double> last_key_;
  int lessons_ = 0;
};

const Registration registration("reduced", TrainerFactory{[](const TrainingRequest& request) {
                                  return std::make_unique<GreedyTrainer>(request);
                                }});

}  // namespace
}  // namespace fluxloop::reduced
