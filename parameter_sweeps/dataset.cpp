#include "parameter_sweeps/dataset.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "core/checksum.h"
#include "core/error.h"
#include "core/scope.h"
#include "core/text.h"
#include "parameter_sweeps/fingerprint.h"
#include "parameter_sweeps/hold_out.h"

namespace fluxloop {
namespace {

constexpr const char* format = "fluxloop dataset";
constexpr int format_version = 2;
/// Small records are checked together, as many as stay in the processor's cache.
constexpr std::size_t run_bytes = 1 << 20;
constexpr std::array axis_names{"x_m", "y_m", "z_m"};

/// The unit at the end of an array's name: "Wb/m" of "samples/A_Wb_per_m".
std::string unit_in_name(const std::string& path) {
  const std::vector<std::string> words = split(split(path, '/').back(), '_');
  if (words.size() < 2) return "";
  const std::size_t last = words.size() - 1;
  return last > 2 && words[last - 1] == "per" ? words[last - 2] + '/' + words[last] : words[last];
}

template <typename Range>
void write_integers(const hdf5::Object& file, const std::string& path, const Range& values) {
  file.write(path, std::vector<double>(values.begin(), values.end()), {values.size()},
             hdf5::Type::int32);
}

/// A probe's name may hold the character that separates HDF5's groups.
std::string array_name(const Parameter& parameter) {
  return join(split(parameter.key, '/'), "|");
}

void write_failures(const hdf5::Object& file, const Failures& failures) {
  std::vector<std::size_t> cases;
  std::vector<std::string> reasons;
  for (const auto& [index, reason] : failures) {
    cases.push_back(index);
    reasons.push_back(reason);
  }
  write_integers(file, "failed/case", cases);
  file.write("failed/reason", reasons);
}

void write_description(const hdf5::Object& file, const Study& study, const Recorder& recorder) {
  StoredStudy(study).save(file);
  file.set("origin", "computed by finite elements");
  file.set("fingerprint", fingerprint(study, recorder));
  Scope(study).save(file.add_group("scope"));
  const hdf5::Object group = file.add_group("parameters");
  const auto& parameters = study.design().parameters();
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    std::vector<double> values;
    for (const auto& row : study.survey().values) values.push_back(row[i]);
    const std::string name = array_name(parameters[i]);
    group.write(name, values);
    group.child(name).set("unit", parameters[i].unit);
  }
  file.write("regions", study.base().problem->geometry().regions());
  file.write("probes/name", study.base().probes->names);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::string name = axis_names[axis];
    if (!recorder.grid()[axis].empty()) file.write("grid/" + name, recorder.grid()[axis]);
    if (!recorder.section()[axis].empty()) file.write("section/" + name, recorder.section()[axis]);
  }
}

std::string describe(const Setting& setting) {
  return fmt::format("{} = {}", setting.key,
                     setting.number ? with_unit(*setting.number, setting.unit) : setting.text);
}

std::string_view describe_source(const Problem& problem) {
  if (!problem.frequencies().empty()) return "frequencies";
  return problem.waveform() != nullptr ? "a waveform in time" : "a steady source";
}

/// Why the cases of `stored` are not cases of the device that `asked` describes, if they are not.
std::optional<std::string> difference(const Study& stored, const Study& asked) {
  const Problem& problem = *stored.base().problem;
  if (stored.base().physics != asked.base().physics) return "physics = " + stored.base().physics;
  if (describe_source(problem) != describe_source(*asked.base().problem)) {
    return fmt::format("{} and not {}", describe_source(problem),
                       describe_source(*asked.base().problem));
  }
  for (const Setting& setting : stored.base().settings) {
    if (setting.role < Role::source) continue;
    const Setting* other = asked.base().find(setting.key);
    if (other == nullptr) return describe(setting);
    if (std::ranges::count(stored.design().parameters(), setting.key, &Parameter::key) > 0)
      continue;
    if (other->text != setting.text ||
        std::abs(other->number.value_or(0) - setting.number.value_or(0)) >
            1e-9 * std::abs(setting.number.value_or(0)))
      return describe(setting);
  }
  for (const Setting& setting : asked.base().settings) {
    if (setting.role >= Role::source && stored.base().find(setting.key) == nullptr)
      return "no " + setting.key;
  }
  if (problem.waveform() != nullptr &&
      !problem.waveform()->agrees_with(*asked.base().problem->waveform(), problem.times().back())) {
    return "another waveform";
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::size_t> stream_order(const Study& study) {
  std::vector<std::size_t> order;
  for (const auto& group : study.survey().groups)
    order.insert(order.end(), group.begin(), group.end());
  return order;
}

std::vector<std::size_t> lay_out_dataset(const std::filesystem::path& path, const Study& study,
                                         const Failures& failures) {
  const Recorder recorder(study);
  const std::size_t cases = study.design().size();
  const auto file = hdf5::Object::create(path, format, format_version);
  write_description(file, study, recorder);
  write_integers(file, "held_out", hold_out(study));
  write_integers(file, "stream_order", stream_order(study));
  if (!failures.empty()) write_failures(file, failures);

  std::vector<std::size_t> offsets;
  for (const RecordArray& array : recorder.arrays()) {
    hdf5::Shape shape = array.row_shape;
    shape.insert(shape.begin(), cases);
    const hdf5::Object stored = file.add_array(array.path, shape, array.type);
    offsets.push_back(stored.offset_in_file());
    stored.set("axes", array.axes.empty() ? "case" : "case," + array.axes);
    stored.set("unit", unit_in_name(array.path));
  }
  offsets.push_back(file.add_array("checksum", {cases}, hdf5::Type::float64).offset_in_file());
  file.flush();
  return offsets;
}

Dataset::Dataset(const std::filesystem::path& path)
    : source_(path.string()), file_(hdf5::Object::open(path, format, format_version)) {
  for (const double flag : file_.read("held_out")) held_out_.push_back(flag != 0);
  const auto to_index = [&](double index) {
    if (!(index >= 0 && index < static_cast<double>(held_out_.size()))) file_.fail();
    return static_cast<std::size_t>(index);
  };
  failed_.resize(held_out_.size());
  if (file_.has("failed")) {
    for (const double index : file_.read("failed/case")) {
      failed_[to_index(index)] = true;
      held_out_[to_index(index)] = false;
    }
  }
  for (const double index : file_.read("stream_order", held_out_.size())) {
    if (!failed_[to_index(index)]) order_.push_back(to_index(index));
  }
}

std::string Dataset::fingerprint() const {
  if (file_.has_attribute("fingerprint")) return file_.text("fingerprint");
  // Those of the first releases have none.
  return fmt::format("the study = {:016x}\n", digest(file_.text("study")));
}

std::vector<std::uint64_t> Dataset::case_keys(std::span<const Parameter> parameters,
                                              std::size_t first, std::size_t last) const {
  std::vector<std::vector<double>> columns;
  for (const Parameter& parameter : parameters)
    columns.push_back(file_.read("parameters/" + array_name(parameter), held_out_.size()));
  std::vector<std::uint64_t> keys;
  for (std::size_t index = first; index < last; ++index) {
    std::vector<double> values;
    for (const auto& column : columns) values.push_back(column[index]);
    keys.push_back(case_key(parameters, values));
  }
  return keys;
}

bool Dataset::has_cases_beyond(const Study& study) const {
  std::unordered_set<std::uint64_t> wanted;
  for (std::size_t index = 0; index < study.design().size(); ++index)
    wanted.insert(case_key(study, index));
  const auto keys = case_keys(study.design().parameters(), 0, held_out_.size());
  return std::ranges::any_of(order_,
                             [&](std::size_t index) { return !wanted.contains(keys[index]); });
}

// The arrays have checksums of their own, which long attributes lack.
void Dataset::require_description(const Study& study) const {
  if (stored_study().text != study.resolved() ||
      fingerprint() != fluxloop::fingerprint(study, Recorder(study)))
    file_.fail();
  if (file_.has("failed")) std::ignore = file_.read_texts("failed/reason");
  std::ignore = Scope(file_.child("scope"));
  std::ignore = case_keys(study.design().parameters(), 0, 0);
  for (const char* path : {"regions", "probes/name"}) std::ignore = file_.read_texts(path);
  for (const std::string group : {"grid", "section"}) {
    if (!file_.has(group)) continue;
    for (const char* name : axis_names) std::ignore = file_.read(group + '/' + name);
  }
}

std::pair<std::size_t, std::size_t> Dataset::share_of_rows(int part, int parts) const {
  return {held_out_.size() * part / parts, held_out_.size() * (part + 1) / parts};
}

void Dataset::open_records(std::span<const RecordArray> arrays) {
  arrays_ = arrays;
  opened_.clear();
  for (const RecordArray& array : arrays) opened_.push_back(file_.child(array.path));
  checksums_ = file_.read("checksum", held_out_.size());
}

std::optional<PackedRecord> Dataset::record(std::size_t index) const {
  std::string bytes(packed_size(arrays_), '\0');
  std::span<char> rest = bytes;
  for (std::size_t i = 0; i < arrays_.size(); ++i) {
    opened_[i].read_rows(index, 1, arrays_[i].type, rest.first(arrays_[i].row_bytes()));
    rest = rest.subspan(arrays_[i].row_bytes());
  }
  PackedRecord record(std::move(bytes));
  if (record.checksum() != checksums_.at(index)) return std::nullopt;
  return record;
}

std::vector<bool> Dataset::whole_rows(std::size_t first, std::size_t last) const {
  const std::size_t most = std::max<std::size_t>(run_bytes / packed_size(arrays_), 1);
  std::vector<bool> whole;
  std::string bytes;
  for (std::size_t start = first; start < last; start += most) {
    std::vector<std::uint32_t> checksums(std::min(most, last - start));
    for (std::size_t i = 0; i < arrays_.size(); ++i) {
      const std::size_t size = arrays_[i].row_bytes();
      if (bytes.size() < checksums.size() * size) bytes.resize(checksums.size() * size);
      opened_[i].read_rows(start, checksums.size(), arrays_[i].type,
                           std::span(bytes).first(checksums.size() * size));
      for (std::size_t k = 0; k < checksums.size(); ++k)
        checksums[k] = checksum_of(std::string_view(bytes).substr(k * size, size), checksums[k]);
    }
    for (std::size_t k = 0; k < checksums.size(); ++k)
      whole.push_back(checksums[k] == checksums_.at(start + k));
  }
  return whole;
}

std::optional<std::size_t> Dataset::first_damaged(std::size_t first, std::size_t last) const {
  const std::vector<bool> whole = whole_rows(first, last);
  for (std::size_t index = first; index < last; ++index) {
    if (!whole[index - first] && !failed_[index]) return index;
  }
  return std::nullopt;
}

void Dataset::require_whole(const Study& study) {
  // Those of the first releases have no checksums.
  if (!file_.has("checksum")) return;
  const Recorder recorder(study);
  open_records(recorder.arrays());
  const auto damaged = first_damaged(0, held_out_.size());
  arrays_ = {};
  if (!damaged) return;
  throw InputError(
      "{}: {} has been damaged or changed since it was solved. Sweep into that folder again, which "
      "solves only such cases.",
      source_, study.describe_case(*damaged));
}

Study Dataset::study_for(const Study& asked) const {
  StoredStudy kept(file_);
  Node document = kept.document(source_);
  apply_override(document, "surrogates=null");
  if (const auto reason = difference(Study(document, InputFiles(kept.files)), asked)) {
    throw InputError(
        "{}: it was made with {}, unlike {}. Give the study that made it, with the same --set "
        "options.",
        source_, *reason, asked.source());
  }
  const Node wishes = parse_document(asked.resolved(), asked.source(), {});
  apply_override(document, "tolerance=null");
  for (const char* key : {"surrogates", "tolerance"})
    document.children.push_back(*wishes.find(key));
  // The box is the one in which the points were drawn, whatever rule gave it.
  const Box box = Scope(file_.child("scope")).box();
  std::vector<double> bounds;
  for (std::size_t axis = 0; axis < 3 && box.size(axis) > 0; ++axis)
    bounds.insert(bounds.end(), {box.low[axis], box.high[axis]});
  apply_override(document, fmt::format("dataset.box=[{}]", fmt::join(bounds, ", ")));
  Study stored(std::move(document), InputFiles(std::move(kept.files)));
  if (stored.design().size() != held_out_.size()) file_.fail();
  return stored;
}

std::vector<double> Dataset::row(const std::string& path, std::size_t index) const {
  return file_.child(path).read_row(index);
}

Snapshots Dataset::snapshots(std::size_t index) const {
  const hdf5::Object positions = file_.child("samples/position_m");
  const hdf5::Shape shape = positions.shape();
  if (shape.size() != 4 || shape != file_.child("samples/B_T").shape()) file_.fail();
  std::vector<std::vector<double>> rows;
  for (const std::string& path : snapshot_arrays(file_.has(impulse_array)))
    rows.push_back(row(path, index));
  return make_snapshots(std::move(rows), shape[2]);
}

GridAxes Dataset::section() const {
  GridAxes axes;
  for (std::size_t axis = 0; axis < 3; ++axis)
    axes[axis] = file_.read(std::string("section/") + axis_names[axis]);
  return axes;
}

}  // namespace fluxloop
