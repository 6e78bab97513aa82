#include "plugins/fmu/export.h"

#include <zip.h>

#include <pugixml.hpp>
#include <sstream>

#include "core/installation.h"
#include "core/projected_stepper.h"
#include "core/registry.h"
#include "plugins/fmu/layout.h"

namespace fluxloop::fmu {
namespace {

using Attributes = std::initializer_list<std::pair<const char*, std::string>>;

pugi::xml_node add(pugi::xml_node parent, const char* tag, Attributes attributes = {}) {
  pugi::xml_node node = parent.append_child(tag);
  for (const auto& [key, value] : attributes) node.append_attribute(key) = value.c_str();
  return node;
}

class Description {
 public:
  Description(const std::string& name, const std::string& guid, std::span<const double> times) {
    auto declaration = document_.append_child(pugi::node_declaration);
    declaration.append_attribute("version") = "1.0";
    declaration.append_attribute("encoding") = "UTF-8";
    const auto root = add(document_, "fmiModelDescription",
                          {{"fmiVersion", "2.0"},
                           {"modelName", name},
                           {"guid", guid},
                           {"generationTool", fmt::format("fluxloop {}", version())}});
    add(root, "CoSimulation",
        {{"modelIdentifier", "fluxloop"},
         {"canHandleVariableCommunicationStepSize", "true"},
         {"canNotUseMemoryManagementFunctions", "true"},
         {"canGetAndSetFMUstate", "true"},
         {"canSerializeFMUstate", "true"}});
    const auto units = add(root, "UnitDefinitions");
    for (const char* unit : {"1", "A", "V", "J", "W", "T", "S/m"})
      add(units, "Unit", {{"name", unit}});
    const auto categories = add(root, "LogCategories");
    for (const auto& [category, meaning] : log_categories)
      add(categories, "Category", {{"name", std::string(category)}, {"description", meaning}});
    add(root, "DefaultExperiment",
        {{"startTime", "0"},
         {"stopTime", fmt::format("{}", times.back())},
         {"stepSize", fmt::format("{}", times.front())}});
    variables_ = add(root, "ModelVariables");
    const auto structure = add(root, "ModelStructure");
    outputs_ = add(structure, "Outputs");
    initial_ = add(structure, "InitialUnknowns");
  }

  /// These take the value references in turn.
  void given(const std::string& name, const char* causality, const char* unit, double start,
             const char* meaning) {
    const char* variability = std::string_view(causality) == "input" ? "continuous" : "fixed";
    add(variable(name, causality, variability, meaning), "Real",
        {{"unit", unit}, {"start", fmt::format("{}", start)}});
  }

  void output(const std::string& name, const char* unit, const char* meaning) {
    add(variable(name, "output", "continuous", meaning), "Real", {{"unit", unit}});
    for (const auto list : {outputs_, initial_})
      add(list, "Unknown", {{"index", std::to_string(count_)}, {"dependencies", ""}});
  }

  void flag(const std::string& name, const char* meaning) {
    add(variable(name, "parameter", "fixed", meaning), "Boolean", {{"start", "false"}});
  }

  [[nodiscard]] std::string text() const {
    std::ostringstream stream;
    document_.save(stream);
    return stream.str();
  }

 private:
  pugi::xml_node variable(const std::string& name, const char* causality, const char* variability,
                          const char* meaning) {
    return add(variables_, "ScalarVariable",
               {{"name", name},
                {"valueReference", std::to_string(count_++)},
                {"description", meaning},
                {"causality", causality},
                {"variability", variability}});
  }

  pugi::xml_document document_;
  pugi::xml_node variables_;
  pugi::xml_node outputs_;
  pugi::xml_node initial_;
  unsigned count_ = 0;
};

double expected_peak(const Study& study) {
  const Problem& problem = *study.base().problem;
  const Waveform* waveform = problem.waveform();
  return std::abs(problem.amplitude()) *
         (waveform != nullptr ? waveform->peak(problem.times().back()) : 1);
}

std::string describe(const std::string& name, const std::string& guid, const Study& study) {
  const Problem& problem = *study.base().problem;
  // An alternating study suggests one period of its highest frequency.
  const auto frequencies = problem.frequencies();
  const double period = frequencies.empty() ? 0 : 1 / std::max(std::ranges::max(frequencies), 1e-3);
  const std::array suggested{period / 100, period};
  Description description(name, guid, frequencies.empty() ? problem.times() : suggested);
  description.given("tolerance", "parameter", "1", study.tolerance(),
                    "A step with a larger estimated error fails.");
  description.given("expected_current_A", "parameter", "A", expected_peak(study),
                    "Errors are judged against this, or the largest current so far.");
  description.given("current_input_A", "input", "A", 0,
                    "The current that the next step reaches, linearly.");
  description.given("voltage_input_V", "input", "V", 0,
                    "The voltage that is held over the next step.");
  description.output("current_A", "A", "Through the terminals.");
  description.output("voltage_V", "V", "Across the terminals.");
  description.output("magnetic_energy_J", "J", "Of the whole device.");
  description.output("joule_power_W", "W", "Of the whole device.");
  description.output("error_estimate", "1", "Relative; the largest so far.");
  const std::vector<std::string> regions = problem.geometry().regions();
  for (std::size_t i = 1; i < regions.size(); ++i) {
    description.given(regions[i] + ".conductivity_S_per_m", "input", "S/m",
                      problem.conductivities()[i], "For the next step.");
  }
  for (std::size_t i = 1; i < regions.size(); ++i)
    description.output(regions[i] + ".joule_power_W", "W", "In this conductor.");
  for (const std::string& probe : study.base().probes->names) {
    for (const char axis : {'x', 'y', 'z'})
      description.output(fmt::format("{}.B{}_T", probe, axis), "T", "At this probe.");
  }
  description.flag("driven_by_voltage", "Takes voltage_input_V instead of current_input_A.");
  return description.text();
}

void write(const std::filesystem::path& path, const std::string& name, const Study& study,
           const SteppingData& data) {
  std::vector<double> numbers = data.pack();
  numbers.insert(numbers.end(), {study.tolerance(), expected_peak(study)});
  const std::string_view resource(reinterpret_cast<const char*>(numbers.data()),
                                  sizeof(double) * numbers.size());
  const std::string guid = guid_of(resource);
  const std::string description = describe(name, guid, study);
  InputFiles files;
  const std::map<std::string, std::string_view> entries{
      {"modelDescription.xml", description},
      {std::string("resources/") + resource_name, resource},
      {"binaries/linux64/fluxloop.so", files.bytes(library_folder() / "libfluxloop_fmu.so")}};
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive(
      zip_open(path.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr), zip_discard);
  if (!archive) throw RunError("{}: cannot write it.", path.string());
  bool whole = true;
  for (const auto& [entry, bytes] : entries) {
    const zip_int64_t index =
        zip_file_add(archive.get(), entry.c_str(),
                     zip_source_buffer(archive.get(), bytes.data(), bytes.size(), 0), 0);
    // With a fixed date, 1 January 1980, the same model always gives the same bytes.
    whole =
        whole && index >= 0 && zip_file_set_dostime(archive.get(), index, 0, (1 << 5) | 1, 0) == 0;
  }
  if (!whole || zip_close(archive.get()) != 0)
    throw RunError("{}: cannot write it: {}.", path.string(), zip_strerror(archive.get()));
  std::ignore = archive.release();
}

const Registration registration("fmu", FmuWriter{write});

}  // namespace
}  // namespace fluxloop::fmu
