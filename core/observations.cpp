#include "core/observations.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/error.h"
#include "core/flux_columns.h"
#include "core/probe_lookup.h"
#include "core/text.h"

namespace fluxloop {
namespace {

constexpr std::size_t max_sites = 1'000'000;

std::optional<std::size_t> find_column(const TableReader& table,
                                       std::initializer_list<std::string> names) {
  for (const std::string& name : names) {
    if (const auto found = table.columns_named({&name, 1}); !found.empty()) return found[0];
  }
  return std::nullopt;
}

/// Whether x is a coordinate. A magnetometer calls its axes so too.
bool has_positions(const TableReader& table, const ValidationSettings& settings,
                   std::optional<std::size_t> times) {
  const auto x = find_column(table, {"x"});
  if (!x || x == times) return false;
  const auto quantity = column_quantity(table.headings()[*x].unit);
  return quantity ? quantity == "m" : settings.columns.value.empty();
}

/// Where each row was measured: at its coordinates, at the probe that it names, or at the one probe
/// of the whole table.
class Places {
 public:
  Places(const TableReader& table, const Case& job, const ValidationSettings& settings,
         std::optional<std::size_t> times)
      : job_(&job),
        probes_(job.probes->names),
        names_(find_column(table, {"probe", "name"})),
        only_(settings.probe) {
    if (has_positions(table, settings, times))
      positions_.emplace(table, job.problem->geometry().dimension());
    if (positions_ || names_) return;
    const std::vector<std::string>& known = job.probes->names;
    if (only_.empty() && known.size() != 1) {
      throw InputError(
          "{}: it does not say where it was measured. Give it columns such as x_mm,y_mm,z_mm or "
          "probe; or name a probe of the study, as with --set validation.probe={}",
          table.source(), known.empty() ? "NAME" : known.front());
    }
    if (only_.empty()) only_ = known.front();
    if (!probes_.find(only_)) {
      throw InputError("validation.probe: the study has no probe \"{}\". {}", only_,
                       suggest(only_, known));
    }
  }

  /// The current row's site among `sites`, to which it is added if it is new. Nothing for a row of
  /// another probe than the one asked for.
  std::optional<std::uint32_t> read(TableReader& table, Probes& sites) {
    const std::string_view name = names_ ? table.text(*names_) : only_;
    if (!only_.empty() && !equal_ignoring_case(without_apostrophe(name), without_apostrophe(only_)))
      return std::nullopt;
    const Point given = positions_ ? positions_->read(table) : Point{};
    if (const auto known = known_.find(std::pair(std::string(name), given)); known != known_.end())
      return known->second;
    if (sites.points.size() == max_sites)
      table.fail(fmt::format("there are more points than the limit of {}.", max_sites));
    if (positions_) {
      if (const auto fault = why_unusable(job_->problem->geometry(), given))
        table.fail(
            fmt::format("{} {}. Check the unit, or remove the row.", describe(given), *fault));
      sites.names.push_back(names_ && !name.empty() ? std::string(without_apostrophe(name))
                                                    : std::to_string(sites.names.size() + 1));
      sites.points.push_back(given);
    } else {
      const auto probe = probes_.find(name);
      if (!probe) {
        table.fail(fmt::format("the study has no probe \"{}\". {}", name,
                               suggest(name, job_->probes->names)));
      }
      sites.names.push_back(job_->probes->names[*probe]);
      sites.points.push_back(job_->probes->points[*probe]);
    }
    return known_[{std::string(name), given}] = static_cast<std::uint32_t>(sites.points.size() - 1);
  }

 private:
  const Case* job_;
  ProbeLookup probes_;
  std::optional<std::size_t> names_;
  std::optional<PositionColumns> positions_;
  std::string only_;
  std::map<std::pair<std::string, Point>, std::uint32_t> known_;
};

/// The frequency and the phase of each row.
class Harmonics {
 public:
  Harmonics(const TableReader& table, std::span<const double> frequencies,
            std::span<const MeasuredColumn> columns)
      : frequencies_(frequencies) {
    if (frequencies.size() > 1 || find_column(table, {"frequency", "freq", "f"})) {
      frequency_ =
          table.require(std::array<std::string, 3>{"frequency", "freq", "f"}, "Hz", "frequency_Hz");
    }
    for (const MeasuredColumn& column : columns) {
      if (column.phase || (column.crest > 0 && !find_column(table, {"phase"}))) continue;
      if (!find_column(table, {"phase"})) {
        throw InputError(
            "{}: the study is harmonic, and the column \"{}\" has no phase. Add a column "
            "phase_deg with the instant omega t of each value, or name it as a part or a size: "
            "Bz_re_T, Bz_im_T, Bz_amplitude_T or Bz_rms_T.",
            table.source(), table.headings()[column.index].text);
      }
      phase_ = table.require(std::array<std::string, 1>{"phase"}, "rad", "phase_deg");
    }
  }

  /// False if the study lacks the row's frequency.
  bool read(TableReader& table, Observation& row) {
    row.time = phase_ ? phase_->second.to_si(table.required_number(phase_->first)) : at_crest;
    if (!frequency_) return true;
    const double own = frequency_->second.to_si(table.required_number(frequency_->first));
    const auto found = std::ranges::find_if(
        frequencies_, [&](double known) { return std::abs(known - own) <= 1e-6 * known; });
    row.frequency = static_cast<std::uint32_t>(found - frequencies_.begin());
    if (found != frequencies_.end()) return true;
    ++left_out_;
    if (lacking_.size() < 10) lacking_.insert(own);
    return false;
  }

  [[nodiscard]] std::optional<std::string> warning() const {
    if (left_out_ == 0) return std::nullopt;
    return fmt::format("{} rows at {:g} Hz are left out: the study's frequencies are {:g} Hz.",
                       left_out_, fmt::join(lacking_, ", "), fmt::join(frequencies_, ", "));
  }

 private:
  std::span<const double> frequencies_;
  std::optional<std::pair<std::size_t, UnitSize>> frequency_;
  std::optional<std::pair<std::size_t, UnitSize>> phase_;
  std::size_t left_out_ = 0;
  std::set<double> lacking_;
};

std::optional<TimeColumn> find_times(const TableReader& table, Regime regime,
                                     const ValidationSettings& settings) {
  if (regime != Regime::transient) return std::nullopt;
  const bool has_times = !columns_in(table, "s").empty() || !settings.columns.time.empty() ||
                         settings.columns.interval > 0;
  if (settings.instant > 0 && has_times) {
    throw InputError(
        "{}: it has times, so validation.instant has no use. Remove that, or give "
        "validation.window.",
        table.source());
  }
  if (settings.instant > 0) return std::nullopt;
  if (const auto x = find_column(table, {"x"}); !has_times && x && table.unit_of(*x, "m")) {
    throw InputError(
        "{}: the study is transient, and these points have no time. Add a column time_s, or "
        "give the time of them all as validation.instant.",
        table.source());
  }
  return TimeColumn(table, settings.columns);
}

bool is_induced(const TableReader& table, std::span<const MeasuredColumn> columns, Regime regime,
                const ValidationSettings& settings) {
  if (regime == Regime::steady && settings.field == "total") {
    throw InputError(
        "validation.field: a static model gives the signature B - B0 alone. Subtract the "
        "background from {}, and remove this setting.",
        table.source());
  }
  if (settings.field != "auto") return settings.field == "induced";
  const auto count = std::ranges::count_if(columns, &MeasuredColumn::induced);
  if (count > 0 && count < std::ssize(columns)) {
    throw InputError(
        "{}: some of its columns are induced fields and some are not. Pick one with "
        "validation.columns.value. Its columns are: {}.",
        table.source(), table.list_columns());
  }
  return regime == Regime::steady || count > 0;
}

void require_regime(const TableReader& table, std::span<const MeasuredColumn> columns,
                    Regime regime) {
  const bool alternates =
      std::ranges::any_of(columns,
                          [](const auto& column) { return column.phase || column.crest > 0; }) ||
      (!columns_in(table, "Hz").empty() && find_column(table, {"phase"}));
  if (alternates && regime != Regime::harmonic) {
    throw InputError(
        "{}: it holds an alternating field, and the study has no frequencies. Give the study "
        "that was measured.",
        table.source());
  }
}

/// An amplitude beside a phase is a phasor, which counts as its two parts.
void add_rows(Observation row, const MeasuredColumn& column, std::vector<Observation>& rows) {
  row.component = column.component;
  const double value = row.value * (column.crest > 0 ? column.crest : 1);
  const double angle = column.phase.value_or(row.time);
  const auto add = [&](double part, double instant) {
    row.value = part;
    row.time = instant;
    rows.push_back(row);
  };
  if (column.crest == 0 || column.phase || angle == at_crest) return add(value, angle);
  add(value * std::cos(angle), 0);
  add(value * std::sin(angle), -std::numbers::pi / 2);
}

/// Instants are chosen, and so are round numbers of degrees.
bool looks_like_phasors(std::span<const Observation> rows) {
  return std::ranges::all_of(rows, [](const Observation& row) { return row.value >= 0; }) &&
         std::ranges::any_of(rows, [](const Observation& row) {
           return row.time != at_crest &&
                  std::abs(std::remainder(row.time, std::numbers::pi / 36)) > 1e-4;
         });
}

}  // namespace

Regime regime_of(const Problem& problem) {
  if (!problem.frequencies().empty()) return Regime::harmonic;
  return problem.waveform() != nullptr ? Regime::transient : Regime::steady;
}

Observations read_observations(TableReader table, const Case& job,
                               const ValidationSettings& settings) {
  const Regime regime = regime_of(*job.problem);
  Observations result{table.source()};
  std::optional<TimeColumn> times = find_times(table, regime, settings);
  const auto time_column = times ? times->column() : std::nullopt;
  const auto columns = measured_columns(table, settings, time_column, result.warnings);
  require_regime(table, columns, regime);
  result.induced = is_induced(table, columns, regime, settings);
  Places places(table, job, settings, time_column);
  std::optional<Harmonics> harmonics;
  if (regime == Regime::harmonic) harmonics.emplace(table, job.problem->frequencies(), columns);

  while (table.next_row()) {
    Observation row{.time = times ? times->read(table) : settings.instant};
    const auto lacks = [&](const MeasuredColumn& own) { return is_missing(table.text(own.index)); };
    if (std::ranges::all_of(columns, lacks) || (harmonics && !harmonics->read(table, row)))
      continue;
    const auto site = places.read(table, result.sites);
    for (const MeasuredColumn& column : columns) {
      if (!site || lacks(column)) continue;
      row.value = settings.columns.factor * column.unit.to_si(table.required_number(column.index));
      row.site = *site;
      add_rows(row, column, result.rows);
    }
  }
  if (harmonics && looks_like_phasors(result.rows)) {
    result.warnings.emplace_back(
        "phase_deg is read as the instant omega t of each value. If it is the field's own phase, "
        "name its column as in Bz_amplitude_T or Bz_rms_T.");
  }
  const auto left_out = harmonics ? harmonics->warning() : std::nullopt;
  if (left_out) result.warnings.push_back(*left_out);
  if (result.rows.empty()) {
    throw InputError(
        "{}: it has no value of B to compare{}. {}", table.source(),
        settings.probe.empty() ? "" : fmt::format(" at the probe \"{}\"", settings.probe),
        left_out.value_or("Check its columns and their names."));
  }
  return result;
}

}  // namespace fluxloop
