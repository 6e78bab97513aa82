#include <algorithm>
#include <set>

#include "app/extrapolation_input.h"
#include "core/error.h"
#include "core/installation.h"
#include "core/registry.h"
#include "core/study.h"

namespace fluxloop {
namespace {

using Rows = std::vector<ManualRow>;

/// Adds the rows of an example, with changes that bring other forms of its settings into play.
void tour(Rows& rows, const std::string& example, const std::vector<std::string>& overrides = {}) {
  Node document = load_document(share_folder() / "examples" / (example + ".yaml"));
  for (const std::string& assignment : overrides) apply_override(document, assignment);
  const InputFiles::Contents stand_ins{{"pulse.csv", "t_s,I_A\n0,0\n1,1\n"},
                                       {"points.csv", "x_m,y_m,z_m\n0,0,0\n"}};
  const Study study(std::move(document), InputFiles(stand_ins), &rows);
}

std::string top_key(const ManualRow& row) {
  return row.key.substr(0, row.key.find('.'));
}

/// A key's choices may differ with the kind of mesh. This is the longest list of them.
std::string widest_choice(const ManualRow& row, const Rows& rows) {
  std::string allowed = row.allowed;
  for (const ManualRow& other : rows) {
    if (other.key == row.key && other.allowed.starts_with(allowed + ", ")) allowed = other.allowed;
  }
  return allowed;
}

/// Each key once, with those of one section together.
void print_table(std::string_view title, const Rows& rows) {
  fmt::print("\n## {}\n\n| key | default | values | meaning |\n| --- | --- | --- | --- |\n", title);
  std::set<std::string> shown;
  for (const ManualRow& first : rows) {
    for (const ManualRow& row : rows) {
      if (top_key(row) != top_key(first) || !shown.insert(row.key).second) continue;
      fmt::print("| `{}` | {} | {} | {} |\n", row.key, row.fallback, widest_choice(row, rows),
                 row.doc);
    }
  }
}

void print_manual() {
  Rows eddy;
  tour(eddy, "rail");
  tour(eddy, "rail",
       {"excitation.waveform={file: pulse.csv, factor: 1}", "materials.air={}",
        "probes=points.csv"});
  tour(eddy, "rail_section");
  tour(eddy, "rail", {"mesh.builtin=enhanced_rail"});
  tour(eddy, "team7");
  tour(eddy, "team4");
  tour(eddy, "team4", {"terminals.wall=1", "excitation={waveform: pulse.csv}"});
  for (ManualRow& row : eddy) {
    for (const std::string section : {"mesh.symmetry.", "terminals."}) {
      if (row.key.starts_with(section)) row = {section + "NAME", "", row.allowed, row.doc};
    }
  }
  Rows loops;
  for (const char* example : {"circuit", "heating", "calibration", "passage"}) tour(loops, example);
  std::erase_if(loops, [](const ManualRow& row) { return top_key(row) != "loop"; });
  Rows steel;
  tour(steel, "ship");
  tour(steel, "hull");
  const std::set<std::string> own{"mesh",   "materials",   "excitation", "time",
                                  "solver", "frequencies", "terminals",  "sections"};
  const auto is_common = [&](const ManualRow& row) { return !own.contains(top_key(row)); };
  Rows common;
  std::ranges::copy_if(eddy, std::back_inserter(common), is_common);
  std::erase_if(eddy, is_common);
  std::erase_if(steel, is_common);

  Rows fits;
  for (const std::string& method : registered_names<SignatureMethod>()) {
    Reading reading{.manual = &fits};
    FitRequest request;
    Section::read({}, reading, [&](Section& top) { read_fit_settings(top, method, request); });
  }
  fmt::print(
      "# Settings\n\n`fluxloop settings` prints this page. A bare number is SI, and a unit may "
      "follow it.\n[Studies](studies.md) explains the syntax, the units and `--set`.\n");
  print_table("Every study", common);
  print_table("eddy_current", eddy);
  print_table("magnetostatic", steel);
  print_table("simulate", loops);
  print_table("extrapolate", fits);
}

}  // namespace

void settings_command(const World& world, const Arguments& /*arguments*/) {
  world.on_first_rank(print_manual);
}

}  // namespace fluxloop
