#include <algorithm>
#include <map>

#include "app/commands.h"
#include "app/output_folder.h"
#include "core/error.h"
#include "core/files.h"
#include "core/installation.h"
#include "core/progress.h"
#include "core/study.h"
#include "core/text.h"

namespace fluxloop {
namespace {

namespace fs = std::filesystem;

std::string content_of(const fs::path& path) {
  return InputFiles().bytes(path);
}

void copy_example(const fs::path& source, const fs::path& out) {
  const Study study(source);
  InputFiles::Contents files = study.files().contents();
  // Those that bear its name belong to it too, such as a measurement or the source of its mesh.
  for (const auto& entry : fs::directory_iterator(source.parent_path())) {
    const fs::path& path = entry.path();
    if (path.stem() == source.stem() || path.stem() == source.stem().string() + "_measured")
      files[fs::canonical(path)] = content_of(path);
  }
  OutputFolder folder(out);
  for (const auto& [path, content] : files) {
    const fs::path name = fs::path(path).filename();
    if (fs::exists(out / name) && content_of(out / name) != content) {
      throw InputError(
          "{}: a different file of this name is there. Move it, or give another folder "
          "with --out.",
          (out / name).string());
    }
    write_file(OutputFolder::staging(out) / name, content);
  }
  tell(fmt::format("wrote in {}: {}\nnext: fluxloop {} {}", out.string(), join(folder.commit()),
                   study.loop() != nullptr      ? "simulate"
                   : study.surrogates().empty() ? "solve"
                                                : "run",
                   (out / source.filename()).lexically_normal().string()));
}

}  // namespace

void example_command(const World& world, const Arguments& arguments) {
  world.on_first_rank([&] {
    const fs::path folder = share_folder() / "examples";
    std::vector<std::string> names;
    for (const auto& entry : fs::directory_iterator(folder)) {
      if (entry.path().extension() == ".yaml") names.push_back(entry.path().stem());
    }
    std::ranges::sort(names);
    if (arguments.example.empty()) {
      // An example's first line is a comment that describes it.
      for (const std::string& name : names) {
        fmt::print("{:<14}{}\n", name,
                   split(content_of(folder / (name + ".yaml")), '\n')[0].substr(2));
      }
      return;
    }
    const std::string name = lower_case(arguments.example);
    if (std::ranges::count(names, name) == 0) {
      throw InputError("there is no example \"{}\". {}", arguments.example, suggest(name, names));
    }
    copy_example(folder / (name + ".yaml"), arguments.out.empty() ? "." : arguments.out);
  });
}

}  // namespace fluxloop
