#include "plugins/fmu/export.h"

#include "app/job.h"
#include "core/error.h"
#include "core/projected_stepper.h"
#include "plugins/modules.h"

namespace fluxloop {
namespace {

/// The same model and study give the same bytes, and take only a moment to.
void require_no_other_unit(const Job& job, const std::string& name) {
  const std::filesystem::path path = job.final_path(name);
  if (job.overwrites() || !std::filesystem::exists(std::filesystem::symlink_status(path))) return;
  InputFiles files;
  try {
    if (files.bytes(path) == files.bytes(job.staged(name))) return;
    throw InputError("{}: this is a unit of another model or study.", path.string());
  } catch (const InputError& error) {
    throw InputError("{} Give another folder with --out, or replace it with --overwrite.",
                     error.what());
  }
}

}  // namespace

void export_command(const World& world, const Arguments& arguments) {
  Job job(world, arguments);
  world.on_first_rank([&] {
    const ModelFile file = job.open_model(arguments.model);
    const std::unique_ptr<FieldModel> model = make_surrogate(file);
    const Case& base = job.study().base();
    const auto* reduced = dynamic_cast<const ReducedModel*>(model.get());
    if (const auto reason =
            reduced != nullptr ? file.scope.objection_to_device(base) : std::nullopt) {
      throw InputError(
          "{}: it is not a model of the device in {}: {}. Give the study that it was trained on.",
          arguments.model.string(), job.study().source(), *reason);
    }
    const auto data = reduced != nullptr ? reduced->stepping(base) : nullptr;
    if (!data)
      throw InputError(
          "{}: this model cannot advance step by step, as a unit must. Export a reduced model of "
          "eddy currents.",
          arguments.model.string());
    if (!data->anchors.cover(ratio_key(data->conductivities))) {
      throw InputError(
          "{}: it was taught no conductivities near those of {}. Run \"fluxloop solve\" with it, "
          "and export the enriched model.",
          arguments.model.string(), job.study().source());
    }
    job.open_output({});
    const std::string name = arguments.model.stem().string() + ".fmu";
    fmu_writer().write(job.staged(name), file.name, job.study(), *data);
    require_no_other_unit(job, name);
    job.finish();
  });
}

}  // namespace fluxloop
