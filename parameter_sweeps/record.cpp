#include "parameter_sweeps/record.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/error.h"
#include "core/phasors.h"
#include "parameter_sweeps/fingerprint.h"

namespace fluxloop {
namespace {

constexpr double max_record_bytes = 4e9;
constexpr double section_points = 6000;
/// The share of the points that is spread evenly over the box.
constexpr double even_share = 0.3;

/// `count` coordinates from one face of the box to the other; its middle if there is only one.
std::vector<double> spread(const Box& box, std::size_t axis, double count) {
  std::vector<double> coordinates(static_cast<std::size_t>(count));
  for (std::size_t i = 0; i < coordinates.size(); ++i) {
    const double share = count > 1 ? static_cast<double>(i) / (count - 1) : 0.5;
    coordinates[i] = std::lerp(box.low[axis], box.high[axis], share);
  }
  return coordinates;
}

/// A plane of constant z through the middle probe, or else through the middle of the box.
GridAxes middle_plane(Box box, std::vector<Point> probes) {
  std::erase_if(probes, [&](const Point& probe) { return !box.contains(probe); });
  std::ranges::sort(probes, {}, [](const Point& probe) { return probe[2]; });
  if (!probes.empty()) box.low[2] = box.high[2] = probes[probes.size() / 2][2];
  const double along =
      std::round(std::sqrt(section_points * std::clamp(box.size(0) / box.size(1), 0.1, 10.0)));
  return {spread(box, 0, along), spread(box, 1, std::round(section_points / along)),
          spread(box, 2, 1)};
}

void add_places(Record& record, const std::string& group, const Geometry& geometry,
                std::span<const Site> sites, bool with_positions) {
  std::vector<double>& regions = record[group + "/region"];
  std::vector<double> positions;
  for (const Site& site : sites) {
    regions.push_back(geometry.region_at(site.point));
    if (with_positions) positions.insert(positions.end(), site.point.begin(), site.point.end());
  }
  if (with_positions) record[group + "/position_m"] = std::move(positions);
}

/// Stretches each of the row's runs over the frames.
void conform(std::vector<double>& row, const RecordArray& array, std::size_t frames) {
  if (const std::size_t size = array.row_size(); row.size() < size) {
    const auto frame_axis = std::ranges::count(array.axes.substr(0, array.axes.find("frame")), ',');
    const std::size_t run = row.size() / frames * array.row_shape[frame_axis];
    std::size_t runs = 1;
    for (std::ptrdiff_t axis = 0; axis < frame_axis; ++axis) runs *= array.row_shape[axis];
    std::vector<double> padded(size, array.padding());
    for (std::size_t i = 0; i < runs; ++i) {
      std::copy_n(&row[i * row.size() / runs], row.size() / runs, &padded[i * run / runs]);
    }
    row = std::move(padded);
  }
}

Column frame_labels(const Problem& problem) {
  if (problem.frequencies().empty())
    return {"time_s", {problem.times().begin(), problem.times().end()}};
  Column column{"frequency_Hz"};
  for (const double frequency : problem.frequencies())
    column.numbers.insert(column.numbers.end(), 2, frequency);
  return column;
}

std::size_t strongest_frame(const Problem& problem) {
  const auto times = problem.times();
  const Waveform* waveform = problem.waveform();
  if (waveform == nullptr) return 0;
  const auto strength = [&](double time) { return std::abs(waveform->at(time)); };
  return static_cast<std::size_t>(std::ranges::max_element(times, {}, strength) - times.begin());
}

}  // namespace

std::size_t RecordArray::row_size() const {
  std::size_t size = 1;
  for (const std::size_t extent : row_shape) size *= extent;
  return size;
}

std::size_t RecordArray::row_bytes() const {
  return row_size() * (type == hdf5::Type::float64 ? 8 : 4);
}

double RecordArray::padding() const {
  return type == hdf5::Type::int32 ? -1 : std::numeric_limits<double>::quiet_NaN();
}

std::size_t packed_size(std::span<const RecordArray> arrays) {
  std::size_t size = 0;
  for (const RecordArray& array : arrays) size += array.row_bytes();
  return size;
}

Recorder::Recorder(const Study& study)
    : study_(&study), further_(study.base().problem->further_quantities()) {
  using hdf5::Type;
  const Survey& survey = study.survey();
  const std::size_t frames = survey.frames;
  const std::size_t probes = study.base().probes->points.size();
  arrays_ = {{frame_labels(*study.base().problem).name, {frames}, "frame"},
             {"probes/position_m", {probes, 3}, "probe,component"},
             {"probes/region", {probes}, "probe", Type::int32}};
  declare_fields("probes", {probes, frames}, "probe,frame", Type::float64);
  const Totals totals = study.base().problem->totals();
  for (const std::string& column : totals.columns) {
    arrays_.push_back({totals.name + '/' + column, {frames}, "frame"});
  }
  if (study.base().problem->geometry().dimension() == 2)
    arrays_.push_back({impulse_array, {frames}, "frame"});
  if (const auto points = static_cast<std::size_t>(study.dataset().points); points > 0) {
    arrays_.push_back({"samples/position_m", {frames, points, 3}, "frame,point,component"});
    arrays_.push_back({"samples/region", {frames, points}, "frame,point", Type::int32});
    declare_fields("samples", {frames, points}, "frame,point", Type::float32);
    section_ = middle_plane(survey.box, study.base().probes->points);
    const std::size_t nx = section_[0].size();
    const std::size_t ny = section_[1].size();
    arrays_.push_back({"section/frame", {}, "", Type::int32});
    arrays_.push_back({"section/B_T", {nx, ny, 3}, "x,y,component", Type::float32});
  }
  if (const auto& counts = study.dataset().grid; !counts.empty()) {
    for (std::size_t axis = 0; axis < 3; ++axis)
      grid_[axis] = spread(survey.box, axis, counts[axis]);
    const hdf5::Shape shape{grid_[0].size(), grid_[1].size(), grid_[2].size()};
    arrays_.push_back({"grid/region", shape, "x,y,z", Type::int32});
    declare_fields("grid", {shape[0], shape[1], shape[2], frames}, "x,y,z,frame", Type::float32);
  }
  if (record_bytes() > max_record_bytes) {
    throw InputError(
        "{}: dataset: one case would hold {:.3g} GB, and the limit is {:g} GB. Lower "
        "dataset.points or dataset.grid, or lengthen time.step.",
        study.source(), record_bytes() / 1e9, max_record_bytes / 1e9);
  }
}

void Recorder::declare_fields(const std::string& group, const hdf5::Shape& shape,
                              const std::string& axes, hdf5::Type type) {
  std::vector<Quantity> quantities = further_;
  quantities.push_back({"B", "T"});
  for (const Quantity& quantity : quantities) {
    RecordArray& array =
        arrays_.emplace_back(RecordArray{group + '/' + quantity.name(), shape, axes, type});
    if (quantity.components == 1) continue;
    array.row_shape.push_back(quantity.components);
    array.axes += ",component";
  }
}

double Recorder::record_bytes() const {
  double bytes = 0;
  for (const RecordArray& array : arrays_) bytes += 8 * static_cast<double>(array.row_size());
  return bytes;
}

double Recorder::stored_bytes() const {
  return static_cast<double>(packed_size(arrays_));
}

double Recorder::dataset_bytes() const {
  return stored_bytes() * static_cast<double>(study_->design().size());
}

void Recorder::add_fields(Record& record, const std::string& group, const Solution& solution,
                          std::span<const Site> sites) const {
  const std::vector<double>& flux = record[group + "/B_T"] = solution.flux_density(sites);
  // A grid may have points at which the field has no value.
  if (group != "grid" &&
      !std::ranges::all_of(flux, [](double value) { return std::isfinite(value); }))
    throw RunError("the field is not finite.");
  const std::vector<double> rows = solution.further_fields(sites);
  for (std::size_t i = 0; i < further_.size(); ++i) {
    record[group + '/' + further_[i].name()] = pick_quantity(rows, further_, i);
  }
}

std::vector<Site> Recorder::draw_sites(std::size_t index, const Problem& problem) const {
  const Survey& survey = study_->survey();
  // A case keeps its points when a longer design moves it to another index.
  Random random(study_->dataset().seed, case_key(*study_, index));
  const auto points = static_cast<std::size_t>(study_->dataset().points);
  std::vector<Site> sites;
  for (std::size_t frame = 0; frame < problem.times().size(); ++frame) {
    const bool is_imaginary_part = !problem.frequencies().empty() && frame % 2 == 1;
    for (std::size_t i = 0; i < points; ++i) {
      if (is_imaginary_part) {
        sites.push_back({sites[(frame - 1) * points + i].point, frame});
        continue;
      }
      const auto near_material = [&] {
        return problem.geometry().draw_near_material(random, survey.finest_scale);
      };
      Point point = random.uniform() < even_share ? random.in(survey.box) : near_material();
      for (int tries = 0; !survey.box.contains(point) || !problem.geometry().is_sampled(point);
           ++tries) {
        if (tries == 10'000)
          throw InputError(
              "{}: dataset.box: it lies too close to the device to be sampled. Enlarge it.",
              study_->source());
        point = random.in(survey.box);
      }
      sites.push_back({point, frame});
    }
  }
  return sites;
}

Record Recorder::record(std::size_t index, const Case& job, const Solution& solution) const {
  const Problem& problem = *job.problem;
  const std::size_t frames = problem.times().size();
  const Column labels = frame_labels(problem);
  Record record{{labels.name, labels.numbers}};
  const auto add_group = [&](const std::string& group, const std::vector<Site>& sites) {
    add_places(record, group, problem.geometry(), sites, group != "grid");
    add_fields(record, group, solution, sites);
  };
  add_group("probes", sites_at(job.probes->points, 0, frames));
  const Totals names = problem.totals();
  auto totals = solution.totals();
  for (std::size_t i = 0; i < totals.size(); ++i) {
    if (!problem.frequencies().empty() && is_quadratic(names.columns[i]))
      average_over_periods(totals[i]);
    record[names.name + '/' + names.columns[i]] = std::move(totals[i]);
  }
  if (problem.geometry().dimension() == 2) record[impulse_array] = solution.impulse();
  if (study_->dataset().points > 0) {
    add_group("samples", draw_sites(index, problem));
    const std::size_t frame = strongest_frame(problem);
    record["section/frame"] = {static_cast<double>(frame)};
    record["section/B_T"] = solution.flux_density(sites_at(grid_points(section_), frame, 1));
  }
  if (!grid_[0].empty()) add_group("grid", sites_at(grid_points(grid_), 0, frames));
  for (const RecordArray& array : arrays_) conform(record.at(array.path), array, frames);
  return record;
}

std::vector<std::string> snapshot_arrays(bool planar) {
  std::vector<std::string> paths{"samples/position_m", "samples/B_T"};
  if (planar) paths.insert(paths.end(), {"samples/A_Wb_per_m", impulse_array});
  return paths;
}

Snapshots make_snapshots(std::vector<std::vector<double>> rows, std::size_t points) {
  Snapshots snapshots{.flux_density = std::move(rows[1])};
  const std::vector<double>& positions = rows[0];
  for (std::size_t i = 0; i < positions.size() && !std::isnan(positions[i]); i += 3) {
    snapshots.sites.push_back({{positions[i], positions[i + 1], positions[i + 2]}, i / 3 / points});
    if (rows.size() > 2) snapshots.potential.push_back(rows[2].at(i + 2));
  }
  snapshots.flux_density.resize(3 * snapshots.sites.size());
  if (rows.size() > 2) snapshots.impulse = std::move(rows[3]);
  return snapshots;
}

}  // namespace fluxloop
