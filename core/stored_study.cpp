#include "core/stored_study.h"

#include "core/error.h"
#include "core/revised_problem.h"

namespace fluxloop {

int StoredStudy::revision_of(const hdf5::Object& file) {
  return file.has_attribute("physics_revision") ? file.integer("physics_revision") : 1;
}

StoredStudy::StoredStudy(const hdf5::Object& file)
    : revision(revision_of(file)), text(file.text("study")) {
  // A model of format 1 has no copies, and needs its files where they were.
  if (!file.has("inputs")) return;
  for (const std::string& path : file.read_texts("inputs/path"))
    files.emplace(path, file.read_bytes(fmt::format("inputs/{}", files.size())));
}

void StoredStudy::save(const hdf5::Object& file) const {
  file.set("study", text);
  file.set("physics_revision", revision);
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

std::vector<std::string> StoredStudy::former_defaults(const Case& asked,
                                                      const Node& written) const {
  std::vector<std::string> assignments;
  const auto* revised = dynamic_cast<const RevisedProblem*>(asked.problem.get());
  if (revision > 1 || revised == nullptr) return assignments;
  const Node own = parse_document(text, "the stored study", {});
  for (const std::string& key : revised->former_defaults()) {
    const Node* value = own.find_value(key);
    if (value != nullptr && asked.find(key) != nullptr && written.find_value(key) == nullptr)
      assignments.push_back(key + '=' + value->text);
  }
  return assignments;
}

}  // namespace fluxloop
