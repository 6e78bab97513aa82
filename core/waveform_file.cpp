#include "core/waveform_file.h"

#include <algorithm>

#include "core/averaging.h"
#include "core/column_choice.h"
#include "core/error.h"

namespace fluxloop {
namespace {

Waveform read_waveform(TableReader table, const ColumnChoice& choice) {
  TimeColumn time(table, choice);
  const auto [column, unit] = value_column(table, choice, time.column());
  Waveform waveform;
  bool ended = false;
  while (table.next_row()) {
    const double now = time.read(table);
    const std::optional<double> value = table.number(column);
    // An oscilloscope leaves a channel empty before and after its record.
    if (!value) {
      ended = !waveform.times.empty();
      continue;
    }
    if (ended) {
      table.fail(fmt::format(
          "column {} is empty in the row before this. Fill it, or remove that row.", column + 1));
    }
    if (!waveform.times.empty() && now <= waveform.times.back()) {
      table.fail(fmt::format(
          "the time {:g} s does not come after {:g} s. Sort the rows by time, with "
          "each time once; or, if the times are rounded, give {}.interval in their place.",
          now, waveform.times.back(), choice.purpose.key));
    }
    waveform.times.push_back(now);
    waveform.values.push_back(unit.to_si(*value));
  }
  if (waveform.times.size() < 2) {
    throw InputError("{}: a waveform needs at least two samples.", table.source());
  }
  return waveform;
}

CurrentSource read_source(Section& section, const std::string& key, const ColumnPurpose& purpose,
                          std::string_view doc) {
  std::filesystem::path file;
  ColumnChoice choice{purpose};
  bool average = true;
  const Node* given = section.peek(key);
  if (given != nullptr && given->kind == Node::Kind::map) {
    section.section(key, Role::none, [&](Section& columns) {
      columns.add("file", file,
                  {.required = true, .doc = "The table, if its columns must be picked."});
      choice.read(columns, Role::source);
      columns.add("average", average,
                  {.doc = "In a record of over 20,000 samples, replaces those that lie on a line "
                          "to within their noise by their mean."});
    });
  } else {
    section.add(key, file, {.required = true, .doc = doc});
  }
  choice.purpose.file = file.filename().string();
  const std::string id =
      fmt::format("waveform\n{}\n{}\n{}\n{}\n{} {} {} {}", file.string(), choice.time, choice.value,
                  choice.si_unit, choice.interval, choice.start, average, choice.has_factor);
  CurrentSource source = *section.files().get<CurrentSource>(id, [&] {
    Waveform record = read_waveform({file, section.files().text(file)}, choice);
    const std::size_t rows = record.times.size();
    if (average) record = averaged(std::move(record));
    const std::string note =
        record.times.size() == rows
            ? ""
            : fmt::format(
                  "{}: its {} samples are averaged to {}, where they lie on a line to within their "
                  "noise. To keep them all, set {}: {{file: {}, average: false}}",
                  file.string(), rows, record.times.size(), key, choice.purpose.file);
    return CurrentSource{std::make_shared<const Waveform>(std::move(record)), 1, file.string(),
                         note};
  });
  source.factor = choice.factor;
  return source;
}

}  // namespace

CurrentSource read_current(Section& section, const std::string& key) {
  return read_source(section, key, {key, "A", "a current", "time_s,current_A"},
                     "A table of the total current against time, such as time_s,current_A. It is "
                     "interpolated linearly, and the fields are zero before it starts.");
}

CurrentSource read_multiplier(Section& section, const std::string& key) {
  return read_source(section, key, {key, "", "a pure number", "time_s,factor"},
                     "A table of a pure number against time, such as time_s,factor, which "
                     "multiplies the applied field. It is interpolated linearly.");
}

void require_coverage(const CurrentSource& current, double end, const std::string& where) {
  const std::vector<double>& times = current.samples->times;
  constexpr double one_sample = 1 + 1e-6;
  // In a sparse table the last interval can be long, so the mean one bounds it.
  const double interval =
      std::min(times.back() - times[times.size() - 2],
               (times.back() - times.front()) / static_cast<double>(times.size() - 1));
  if (end - times.back() > one_sample * interval) {
    throw InputError(
        "{}: the waveform in {} ends at {:g} s, more than one sample before the run "
        "ends at {:g} s. Add samples, or shorten time.end.",
        where, current.file, times.back(), end);
  }
  if (times.front() > one_sample * (times[1] - times[0]) && current.samples->values.front() != 0) {
    throw InputError(
        "{}: the waveform in {} starts at {:g} s, more than one sample after the run "
        "starts at 0 s. Add samples, or shift its times.",
        where, current.file, times.front());
  }
  if (current.samples->peak(end) == 0) {
    throw InputError(
        "{}: the waveform in {} is zero until the run ends at {:g} s. Check its "
        "columns and their units.",
        where, current.file, end);
  }
}

}  // namespace fluxloop
