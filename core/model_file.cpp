#include "core/model_file.h"

namespace fluxloop {
namespace {

constexpr const char* format = "fluxloop model";
constexpr int format_version = 3;

}  // namespace

ModelFile::ModelFile(const std::filesystem::path& path)
    : file(hdf5::Object::open(path, format, format_version)),
      name(file.text("name")),
      method(file.text("method")),
      scope(file.child("scope")),
      content(file.child("content")) {}

void save_model(const std::filesystem::path& path, const std::string& name,
                const std::string& method, const StoredStudy& study, const Scope& scope,
                const std::function<void(const hdf5::Object&)>& write_content) {
  std::filesystem::create_directories(path.parent_path());
  const auto file = hdf5::Object::create(path, format, format_version);
  file.set("name", name);
  file.set("method", method);
  study.save(file);
  scope.save(file.add_group("scope"));
  write_content(file.add_group("content"));
  file.flush();
}

}  // namespace fluxloop
