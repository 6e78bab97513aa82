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

  /// "KEY=VALUE" for each setting that `asked`, whose document is `written`, leaves to a default
  /// which was another when this study was solved.
  [[nodiscard]] std::vector<std::string> former_defaults(const Case& asked,
                                                         const Node& written) const;
  [[nodiscard]] static int revision_of(const hdf5::Object& file);

  /// Of the physics that solved the cases. The first, up to version 0.3.0, put the rail in a box
  /// and left out a shell's magnetisation across its plate.
  int revision = 2;
  std::string text;
  InputFiles::Contents files;
};

}  // namespace fluxloop
