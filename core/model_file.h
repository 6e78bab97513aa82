#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "core/hdf5.h"
#include "core/scope.h"
#include "core/stored_study.h"

namespace fluxloop {

/// A stored surrogate, open for reading.
struct ModelFile {
  /// Throws InputError if the file is not a whole model.
  explicit ModelFile(const std::filesystem::path& path);

  hdf5::Object file;
  std::string name;
  std::string method;
  Scope scope;
  hdf5::Object content;  ///< What the method's trainer saved.
};

/// `write_content` fills the method's own group.
void save_model(const std::filesystem::path& path, const std::string& name,
                const std::string& method, const StoredStudy& study, const Scope& scope,
                const std::function<void(const hdf5::Object&)>& write_content);

/// Registered by a method's module under the method's name.
struct SurrogateFactory {
  std::function<std::unique_ptr<FieldModel>(const ModelFile&)> make;
};

}  // namespace fluxloop
