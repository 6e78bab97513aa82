#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "core/hdf5.h"
#include "core/scope.h"
#include "core/trainer.h"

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

void save_model(const std::filesystem::path& path, const Study& study,
                const SurrogateSettings& surrogate, const Trainer& trainer);

/// Registered by a method's module under the method's name.
struct SurrogateFactory {
  std::function<std::unique_ptr<FieldModel>(const ModelFile&)> make;
};

}  // namespace fluxloop
