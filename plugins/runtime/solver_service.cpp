#include "plugins/runtime/solver_service.h"

#include "core/installation.h"
#include "core/projected_stepper.h"
#include "plugins/modules.h"

namespace fluxloop::runtime {
namespace {

std::unique_ptr<Study> read_study(StudyPacket packet) {
  // If one does not load, the study names what is missing.
  for (const std::string& library : packet.libraries) std::ignore = load_library(library);
  InputFiles::Contents files;
  for (std::size_t i = 0; i < packet.paths.size(); ++i)
    files.emplace(packet.paths[i], std::move(packet.contents[i]));
  return std::make_unique<Study>(parse_document(packet.text, packet.source, {}),
                                 InputFiles(std::move(files)));
}

std::string for_solution(const Solution& solution, Request request, std::string_view arguments) {
  if (request == Request::totals) return packed(solution.totals());
  if (request == Request::impulse) return packed(solution.impulse());
  const auto sites = unpacked<std::vector<Site>>(arguments);
  return packed(request == Request::flux_density ? solution.flux_density(sites)
                                                 : solution.further_fields(sites));
}

std::string for_stepper(Stepper& stepper, Request request, std::string_view arguments) {
  using Numbers = std::vector<double>;
  if (request == Request::save) return packed(stepper.save());
  if (request == Request::restore) stepper.restore(unpacked<Numbers>(arguments));
  if (request == Request::set_conductivities)
    stepper.set_conductivities(unpacked<Numbers>(arguments));
  if (request == Request::expect_current) stepper.expect_current(unpacked<double>(arguments));
  if (request == Request::conclude) stepper.conclude();
  if (request == Request::step) {
    const auto duration = unpack<double>(arguments);
    stepper.step(duration, unpacked<Drive>(arguments));
  }
  const std::span<const double> flux = stepper.flux_density();
  return packed(StepperPacket{stepper.terminal(), stepper.error_estimate(),
                              stepper.conductivities(), Numbers(flux.begin(), flux.end()),
                              stepper.powers()});
}

}  // namespace

template <typename T>
std::string SolverService::keep(std::unique_ptr<T> object, std::shared_ptr<FieldModel> maker) {
  if (!object) return packed(ObjectId{0});
  objects_[++last_] =
      std::shared_ptr<T>(object.release(), [maker = std::move(maker)](T* own) { delete own; });
  return packed(last_);
}

template <typename T>
std::shared_ptr<T> SolverService::find(ObjectId id) const {
  return std::any_cast<std::shared_ptr<T>>(objects_.at(id));
}

std::string SolverService::reply_to(std::string_view message) try {
  return packed(Outcome::done) + carry_out(message);
} catch (const InputError& error) {
  return packed(Outcome::bad_input) + error.what();
} catch (const Unresolved& error) {
  return packed(Outcome::unresolved) + error.what();
} catch (const std::exception& error) {
  return packed(Outcome::failed) + error.what();
}

std::string SolverService::carry_out(std::string_view message) {
  for (const ObjectId id : unpack<std::vector<ObjectId>>(message)) objects_.erase(id);
  const auto target = unpack<ObjectId>(message);
  const auto request = unpack<Request>(message);
  if (request == Request::read_study) return keep(read_study(unpacked<StudyPacket>(message)));
  if (request == Request::make_solver) {
    const auto packet = unpack<CasePacket>(message);
    return keep(make_solver(find<Study>(packet.study)->source(), case_of(packet),
                            unpacked<double>(message)));
  }
  if (request < Request::flux_density)
    return for_solver(find<FieldModel>(target), request, message);
  if (request < Request::save) return for_solution(*find<Solution>(target), request, message);
  return for_stepper(*find<Stepper>(target), request, message);
}

std::string SolverService::for_solver(const std::shared_ptr<FieldModel>& solver, Request request,
                                      std::string_view arguments) {
  auto* projector = dynamic_cast<Projector*>(solver.get());
  if (request == Request::projects) return packed(projector != nullptr);
  const Case job = case_of(unpack<CasePacket>(arguments));
  if (request == Request::solve) return keep(solver->solve(job), solver);
  if (request == Request::start) return keep(solver->start(job), solver);

  std::unique_ptr<ReducedModel> model;
  std::unique_ptr<ProjectedStepper> from;
  if (const auto given = unpacked<ReducedPacket>(arguments); !given.image.empty()) {
    model = load_reduced(job.physics, content_of(given.image));
    if (!given.state.empty()) {
      from = std::make_unique<ProjectedStepper>(*model->stepping(job));
      from->restore(given.state);
    }
  }
  if (request == Request::take_over) return keep(projector->take_over(*model, job, *from), solver);
  model = projector->teach(model.get(), job, from.get());
  return image_of(*model);
}

Case SolverService::case_of(const CasePacket& packet) const {
  const auto study = find<Study>(packet.study);
  std::map<std::string, double> changes;
  for (std::size_t i = 0; i < packet.keys.size(); ++i) {
    if (study->base().number(packet.keys[i]) != packet.values[i])
      changes[packet.keys[i]] = packet.values[i];
  }
  Case job = study->vary(changes);
  job.probes = std::make_shared<const Probes>(Probes{{}, packet.probes});
  return job;
}

}  // namespace fluxloop::runtime
