#include "core/model_file.h"

namespace fluxloop {
namespace {

constexpr const char* format = "fluxloop model";
constexpr int format_version = 1;

}  // namespace

ModelFile::ModelFile(const std::filesystem::path& path)
    : file(hdf5::Object::open(path, format, format_version)),
      name(file.text("name")),
      method(file.text("method")),
      scope(file.child("scope")),
      content(file.child("content")) {}

void save_model(const std::filesystem::path& path, const Study& study,
                const SurrogateSettings& surrogate, const Trainer& trainer) {
  const auto file = hdf5::Object::create(path, format, format_version);
  file.set("name", surrogate.name);
  file.set("method", surrogate.method);
  file.set("study", study.resolved());
  Scope(study).save(file.add_group("scope"));
  trainer.save(file.add_group("content"));
  file.flush();
}

}  // namespace fluxloop
