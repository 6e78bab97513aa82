#include "plugins/modules.h"

#include "core/error.h"
#include "core/installation.h"
#include "core/machine_memory.h"
#include "core/registry.h"

namespace fluxloop {
namespace {

constexpr const char* reinstall = "Install fluxloop again.";
constexpr const char* build_fem = "Build fluxloop with -DFLUXLOOP_FEM=ON and deal.II.";
constexpr const char* build_training = "Build fluxloop with -DFLUXLOOP_TRAINING=ON and LibTorch.";

std::filesystem::path module_path(const std::string& module) {
  return library_folder() / fmt::format("libfluxloop_{}.so", module);
}

/// The factory registered as `name`, which `module` provides.
template <typename Factory>
const Factory& load(const std::string& name, const std::string& module, std::string_view mend) {
  if (const auto* factory = find_registered<Factory>(name)) return *factory;
  const auto path = module_path(module);
  if (!std::filesystem::exists(path)) {
    throw RunError("the module \"{}\" is not installed. {}", module, mend);
  }
  if (const auto fault = load_library(path, false)) {
    throw RunError("the module \"{}\" does not load: {}. {}", module, *fault, mend);
  }
  const auto* factory = find_registered<Factory>(name);
  if (factory == nullptr) throw RunError("{} does not provide \"{}\".", path.string(), name);
  return *factory;
}

void require_memory(const std::string& source, const Footprint& need) {
  const double memory = usable_memory();
  if (need.bytes <= memory) return;
  throw InputError(
      "{}: one solve has {:.3g} unknowns and needs about {:.3g} GB, but this machine gives it "
      "{:.3g} GB. Lower mesh.refinement or mesh.order, and check the study's units.",
      source, need.unknowns, need.bytes / 1e9, memory / 1e9);
}

std::unique_ptr<FieldModel> load_solver(const Case& job, double finest_scale) {
  return load<SolverFactory>(job.physics, job.physics, build_fem).make(finest_scale);
}

}  // namespace

void require_memory(const Study& study, double bytes_elsewhere) {
  const auto [unknowns, bytes] = study.survey().footprint;
  require_memory(study.source(), {unknowns, bytes - bytes_elsewhere});
}

std::unique_ptr<FieldModel> make_solver(const std::string& source, const Case& job,
                                        double finest_scale, double bytes_elsewhere) {
  const auto [unknowns, bytes] = job.problem->footprint(finest_scale);
  require_memory(source, {unknowns, bytes - bytes_elsewhere});
  return load_solver(job, finest_scale);
}

std::unique_ptr<FieldModel> make_solver(const Study& study, double bytes_elsewhere) {
  require_memory(study, bytes_elsewhere);
  return load_solver(study.base(), study.survey().finest_scale);
}

std::unique_ptr<FieldModel> make_solver(const Study& study) {
  return make_solver(study, 0);
}

void load_physics(const std::string& physics) {
  load<SolverFactory>(physics, physics, build_fem);
}

bool has_solver_module(const std::string& physics) {
  return std::filesystem::exists(module_path(physics));
}

std::unique_ptr<ReducedModel> load_reduced(const std::string& physics, const hdf5::Object& group) {
  return load<ReducedModelFactory>(physics, physics + "_reduced", reinstall).load(group);
}

std::unique_ptr<FieldModel> make_surrogate(const ModelFile& model) {
  if (model.method != "signature" && find_registered<SurrogateMethod>(model.method) == nullptr) {
    throw InputError(
        "the model's method, \"{}\", is unknown. Name its plugin in the study, or use the fluxloop "
        "that wrote it.",
        model.method);
  }
  if (model.method == "reduced") {
    const std::string physics = model.scope.physics();
    if (find_registered<Physics>(physics) == nullptr) model.file.fail();
    return load_reduced(physics, model.content);
  }
  return load<SurrogateFactory>(model.method, model.method, reinstall).make(model);
}

const FmuWriter& fmu_writer() {
  return load<FmuWriter>("fmu", "fmu_export", reinstall);
}

const SignatureTools& signature_tools() {
  return load<SignatureTools>("signature", "signature", reinstall);
}

const SignatureFitter& signature_fitter(const std::string& method) {
  return load<SignatureFitter>(method, find_registered<SignatureMethod>(method)->module,
                               build_training);
}

std::unique_ptr<Trainer> make_trainer(const Study& study, const SurrogateSettings& surrogate,
                                      const std::vector<bool>& held_out) {
  return load<TrainerFactory>(surrogate.method, surrogate.method + "_training", build_training)
      .make({&study, &surrogate, held_out, [&study] { return make_solver(study); }});
}

}  // namespace fluxloop
