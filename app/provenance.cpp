#include "app/provenance.h"

#include "core/model_file.h"

namespace fluxloop {

Provenance read_provenance(const std::filesystem::path& model) {
  const hdf5::Object file = ModelFile(model).file;
  if (!file.has("provenance")) return {};
  const std::vector<std::string> texts = file.read_texts("provenance");
  if (texts.size() != 3) file.fail();
  return {texts[0], texts[1], texts[2]};
}

void write_provenance(const std::filesystem::path& model, const Provenance& provenance) {
  const auto file = hdf5::Object::amend(model);
  file.write("provenance",
             std::array{provenance.fingerprint, provenance.settings, provenance.cases});
  file.flush();
}

}  // namespace fluxloop
