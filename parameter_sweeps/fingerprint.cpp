#include "parameter_sweeps/fingerprint.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/uuid/name_generator_sha1.hpp>
#include <set>

#include "core/installation.h"
#include "core/text.h"
#include "parallel/packet.h"

namespace fluxloop {
namespace {

constexpr std::size_t most_differences = 3;

using Lines = std::set<std::string>;

std::string content_of(const Study& study, const std::string& path) {
  const auto known = study.files().contents().find(path);
  // A plugin is loaded, not read.
  return fmt::format("a file with digest {:016x}", known != study.files().contents().end()
                                                       ? digest(known->second)
                                                       : digest(InputFiles().bytes(path)));
}

void add_settings(const Study& study, const Node& node, const std::string& key, Lines& lines) {
  for (std::size_t i = 0; i < node.children.size(); ++i) {
    const Node& child = node.children[i];
    const std::string name = node.kind == Node::Kind::list ? std::to_string(i) : child.key;
    add_settings(study, child, key.empty() ? name : key + '.' + name, lines);
  }
  if (node.kind != Node::Kind::scalar) return;
  const bool swept = std::ranges::count(study.design().parameters(), key, &Parameter::key) > 0;
  // A file counts by its content, so that a study can move.
  const bool is_file = node.text.starts_with('/') && InputFiles().exists(node.text);
  if (!swept && key != "solver.check")
    lines.insert(key + " = " + (is_file ? content_of(study, node.text) : node.text));
}

}  // namespace

std::uint64_t digest(std::string_view text) {
  const auto hash =
      boost::uuids::name_generator_sha1(boost::uuids::uuid{})(text.data(), text.size());
  std::uint64_t folded = 0;
  for (std::size_t i = 0; i < hash.size(); ++i)
    folded ^= std::uint64_t{hash.begin()[i]} << (8 * (i % 8));
  return folded;
}

std::uint64_t case_key(std::span<const Parameter> parameters, std::span<const double> values) {
  Lines lines;
  for (std::size_t i = 0; i < parameters.size(); ++i)
    lines.insert(fmt::format("{} = {:.17g}", parameters[i].key, values[i]));
  return digest(fmt::format("{}", fmt::join(lines, "\n")));
}

std::uint64_t case_key(const Study& study, std::size_t index) {
  return case_key(study.design().parameters(), study.survey().values[index]);
}

std::uint64_t design_key(const Study& study) {
  std::string values = join(keys_of(study.design().parameters()));
  for (const std::vector<double>& row : study.survey().values) pack_values(values, row);
  return digest(values);
}

std::string fingerprint(const Study& study, const Recorder& recorder) {
  const Survey& survey = study.survey();
  const DatasetSettings& dataset = study.dataset();
  Lines lines;
  const auto add = [&](std::string_view name, const auto& value) {
    lines.insert(fmt::format("{} = {}", name, value));
  };
  add_settings(study, study.resolved_case(), "", lines);
  for (const Parameter& parameter : study.design().parameters()) add(parameter.key, "swept");
  add("the version of fluxloop", version());
  if (const char* options = std::getenv("PETSC_OPTIONS")) {
    for (const std::string_view prefix : {"-field_", "-conductor_"}) {
      if (std::string_view(options).find(prefix) != std::string_view::npos)
        add("PETSC_OPTIONS", options);
    }
  }
  add("the finest scale of the cases", survey.finest_scale);
  add("the order of the probes", digest(join(study.base().probes->names, "\n")));
  add("dataset.points", dataset.points);
  add("dataset.grid", dataset.grid);
  if (dataset.points > 0) {
    add("dataset.seed", dataset.seed);
    add("the plane of the section", recorder.section()[2]);
  }
  if (dataset.points > 0 || !dataset.grid.empty())
    add("the sampled box", std::array{survey.box.low, survey.box.high});
  // In format 1 the two frames had points of their own, and instants of the power and the energy.
  if (!study.base().problem->frequencies().empty())
    add("the meaning of a frequency's frames", "phasors and means");
  std::string shapes;
  for (const RecordArray& array : recorder.arrays())
    shapes += fmt::format("{}{}{};", array.path, array.row_shape, static_cast<int>(array.type));
  add("the shapes of the arrays", shapes);
  return fmt::format("{}\n", fmt::join(lines, "\n"));
}

std::string surrogate_fingerprint(const Study& study, std::size_t index) {
  const Node resolved = parse_document(study.resolved(), study.source(), {});
  const Node& settings = resolved.find("surrogates")->children.at(index);
  Lines lines{fmt::format("the version of fluxloop = {}", version())};
  add_settings(study, settings, "surrogates." + settings.key, lines);
  return fmt::format("{}\n", fmt::join(lines, "\n"));
}

std::string differences(std::string_view one, std::string_view other) {
  const auto lines_of = [](std::string_view text) {
    const std::vector<std::string> lines = split(text, '\n');
    return Lines(lines.begin(), lines.end());
  };
  std::vector<std::string> names;
  std::ranges::set_symmetric_difference(lines_of(one), lines_of(other), std::back_inserter(names));
  for (std::string& name : names) name = name.substr(0, name.find(" = "));
  names.erase(std::unique(names.begin(), names.end()), names.end());
  if (names.size() <= most_differences) return join(names);
  return join(std::span(names).first(most_differences)) + " and more";
}

}  // namespace fluxloop
