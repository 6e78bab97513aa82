#include "core/stored_study.h"

#include "core/error.h"

namespace fluxloop {

StoredStudy::StoredStudy(const hdf5::Object& file) : text(file.text("study")) {
  // A model of format 1 has no copies, and needs its files where they were.
  if (!file.has("inputs")) return;
  for (const std::string& path : file.read_texts("inputs/path"))
    files.emplace(path, file.read_bytes(fmt::format("inputs/{}", files.size())));
}

void StoredStudy::save(const hdf5::Object& file) const {
  file.set("study", text);
  const hdf5::Object inputs = file.add_group("inputs");
  std::vector<std::string> paths;
  for (const auto& [path, bytes] : files) {
    inputs.write_bytes(std::to_string(paths.size()), bytes);
    paths.push_back(path);
  }
  inputs.write("path", paths);
}

Node StoredStudy::document(const std::string& source) const {
  Node document = parse_document(text, source, {});
  while (document.find("plugins") != nullptr) apply_override(document, "plugins=null");
  if (document.find("excitation") != nullptr) apply_override(document, "loop=null");
  return document;
}

}  // namespace fluxloop
