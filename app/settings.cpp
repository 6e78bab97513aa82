#include <algorithm>
#include <set>

#include "app/commands.h"
#include "core/error.h"
#include "core/installation.h"
#include "core/study.h"
#include "core/text.h"

namespace fluxloop {
namespace {

/// An example, and changes to it that bring the other forms of its settings into play.
struct Tour {
  std::string example;
  std::vector<std::string> overrides;
};

std::vector<ManualRow> collect_rows() {
  const auto folder = share_folder() / "examples";
  const std::vector<Tour> tours{
      {"rail", {}},
      {"rail", {"excitation.waveform={file: pulse.csv}", "materials.air={}", "probes=points.csv"}}};
  std::vector<ManualRow> rows;
  for (const Tour& tour : tours) {
    Node document = load_document(folder / (tour.example + ".yaml"));
    for (const std::string& assignment : tour.overrides) apply_override(document, assignment);
    const InputFiles::Contents stand_ins{{"pulse.csv", "t_s,I_A\n0,0\n1,1\n"},
                                         {"points.csv", "x_m,y_m,z_m\n0,0,0\n"}};
    const Study study(std::move(document), InputFiles(stand_ins), &rows);
  }
  return rows;
}

}  // namespace

void settings_command(const World& world, const Arguments& /*arguments*/) {
  world.on_first_rank([] {
    std::vector<ManualRow> rows = collect_rows();
    fmt::print(
        "# Settings\n\n`fluxloop settings` prints this page. A bare number is SI, and a unit may "
        "follow it.\n[Studies](studies.md) explains the syntax, the units and `--set`.\n");
    const auto top_key = [](const ManualRow& row) { return split(row.key, '.').front(); };
    std::set<std::string> shown;
    for (const ManualRow& first : rows) {
      if (shown.contains(first.key)) continue;
      fmt::print("\n## {}\n\n| key | default | values | meaning |\n| --- | --- | --- | --- |\n",
                 top_key(first));
      for (const ManualRow& row : rows) {
        if (top_key(row) != top_key(first) || !shown.insert(row.key).second) continue;
        fmt::print("| `{}` | {} | {} | {} |\n", row.key, row.fallback, row.allowed, row.doc);
      }
    }
  });
}

}  // namespace fluxloop
