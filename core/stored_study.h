#pragma once

#include "core/hdf5.h"
#include "core/study.h"

namespace fluxloop {

/// A study as a dataset or a model keeps it: resolved, and with the bytes of the files it names.
struct StoredStudy {
  StoredStudy() = default;
  explicit StoredStudy(const Study& study)
      : text(study.resolved()), files(study.files().contents()) {}
  explicit StoredStudy(const hdf5::Object& file);
  void save(const hdf5::Object& file) const;

  /// Without its plugins, since opening data must never run code, and without a loop that the
  /// cases do not need.
  [[nodiscard]] Node document(const std::string& source) const;

  std::string text;
  InputFiles::Contents files;
};

}  // namespace fluxloop
