// A hull follows a track past fixed magnetometers. The Earth's axes are north, east and down, and
// the hull's are forward, starboard and down. At each moment the field is the static one.
#include <Eigen/Geometry>
#include <algorithm>
#include <numbers>

#include "core/loop.h"
#include "core/progress.h"
#include "core/registry.h"
#include "core/study.h"
#include "core/text.h"
#include "core/trace.h"

namespace fluxloop::loops {
namespace {

constexpr double most_poses = 1e6;
constexpr const char* field_key = "excitation.applied_field";

struct Pose {
  double time = 0;
  Eigen::Vector3d position;
  Eigen::Quaterniond attitude;  ///< Turns the hull's axes into the Earth's.
};

std::vector<Pose> read_track(TableReader table) {
  const auto [time, unit] = time_column(table);
  const PositionColumns positions(table);
  std::array<std::optional<std::pair<std::size_t, UnitSize>>, 3> angles;
  const std::array<std::string, 3> names{"roll", "pitch", "heading"};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (axis == 2 || !table.columns_named({&names[axis], 1}).empty())
      angles[axis] = table.require({&names[axis], 1}, "rad", names[axis] + "_deg");
  }
  std::vector<Pose> track;
  while (table.next_row()) {
    Pose pose{unit.to_si(table.required_number(time)),
              Eigen::Vector3d(positions.read(table).data()), Eigen::Quaterniond::Identity()};
    for (int axis = 0; axis < 3; ++axis) {
      const auto& column = angles[axis];
      if (column)
        pose.attitude =
            Eigen::AngleAxisd(column->second.to_si(table.required_number(column->first)),
                              Eigen::Vector3d::Unit(axis)) *
            pose.attitude;
    }
    if (!track.empty() && pose.time <= track.back().time)
      table.fail("the time does not increase here. Sort the rows, and give each time once.");
    if (static_cast<double>(track.size()) == most_poses)
      table.fail(fmt::format("there are more rows than the limit of {}.", most_poses));
    track.push_back(pose);
  }
  if (track.empty()) throw InputError("{}: the track has no rows.", table.source());
  return track;
}

std::vector<Pose> resampled(const std::vector<Pose>& track, double step) {
  std::vector<Pose> poses{track.front()};
  for (std::size_t next = 1; next < track.size();) {
    const double time = track.front().time + step * static_cast<double>(poses.size());
    const Pose& from = track[next - 1];
    const Pose& to = track[next];
    if (time > to.time + 1e-9 * step) {
      ++next;
      continue;
    }
    const double share = (time - from.time) / (to.time - from.time);
    poses.push_back({time, from.position + share * (to.position - from.position),
                     from.attitude.slerp(share, to.attitude)});
  }
  if (track.back().time - poses.back().time > 1e-6 * step) poses.push_back(track.back());
  return poses;
}

/// The probes in the hull's axes.
Probes seen_from(const Pose& pose, Probes probes) {
  for (Point& point : probes.points) {
    Eigen::Map<Eigen::Vector3d> place(point.data());
    place = pose.attitude.inverse() * (place - pose.position).eval();
  }
  return probes;
}

class Passage final : public Loop {
 public:
  explicit Passage(Section& section) {
    std::filesystem::path file;
    section.add("track", file,
                {.required = true,
                 .doc = "A table of time_s,x_m,y_m,z_m,heading_deg, and perhaps roll_deg and "
                        "pitch_deg. The probes stand still in its axes."});
    poses_ = read_track({file, section.files().text(file)});
    double step = 0;
    section.add("step", step,
                {.unit = "s",
                 .minimum = 0,
                 .doc = "The interval between outputs along the track; 0 for its own rows."});
    if (step == 0) return;
    if ((poses_.back().time - poses_.front().time) / step > most_poses)
      section.fail("step", fmt::format("it gives more outputs than the limit of {}. Lengthen it.",
                                       most_poses));
    poses_ = resampled(poses_, step);
  }

  [[nodiscard]] bool moves_probes() const override { return true; }

  void check(const Section& top, const Case& base) const override {
    if (base.problem->waveform() != nullptr || base.find("excitation.heading") == nullptr)
      top.fail("loop.kind",
               "a passage needs a device in the Earth's field. Use physics: magnetostatic.");
    if (base.number("excitation.heading") != 0)
      top.fail("excitation.heading", "in a passage the track gives the heading. Remove this one.");
    if (base.probes->points.empty())
      top.fail("probes",
               "a passage needs magnetometers. Add their positions, such as {sensor: [0, 0, 20]}.");
    if (static_cast<double>(base.probes->points.size() * poses_.size()) > 20 * most_poses)
      top.fail(
          "probes",
          "probes times outputs exceed the limit of 20 million rows. Ask for fewer of either.");
  }

  [[nodiscard]] LoopResult run(const Study& study, FieldModel& model) const override {
    const Probes& probes = *study.base().probes;
    Eigen::Vector3d earth;
    for (int axis = 0; axis < 3; ++axis)
      earth[axis] = study.base().number(fmt::format("{}.{}", field_key, axis));
    std::vector<std::vector<Eigen::Vector3d>> fields(probes.points.size());
    Progress progress("passage");
    for (const Pose& pose : poses_) {
      const Eigen::Vector3d applied = pose.attitude.inverse() * earth;
      std::map<std::string, double> values;
      for (int axis = 0; axis < 3; ++axis)
        values[fmt::format("{}.{}", field_key, axis)] = applied[axis];
      Case job = study.vary(values);
      job.probes = std::make_shared<const Probes>(seen_from(pose, probes));
      for (std::size_t i = 0; i < probes.points.size(); ++i) {
        if (const auto fault = why_unusable(job.problem->geometry(), job.probes->points[i])) {
          throw InputError(
              "{}: loop.track: at {:g} s the probe \"{}\" {}. Move the probe or the track.",
              study.source(), pose.time, probes.names[i], *fault);
        }
      }
      const std::vector<double> flux =
          model.solve(job)->flux_density(sites_at(job.probes->points, 0, 1));
      for (std::size_t i = 0; i < fields.size(); ++i)
        fields[i].push_back(1e9 * (pose.attitude * Eigen::Vector3d(&flux[3 * i])));
      progress.update(static_cast<double>(fields[0].size()) / static_cast<double>(poses_.size()));
    }

    Table table{"loop", {{"probe"}, {"time_s"}, {"Bx_nT"}, {"By_nT"}, {"Bz_nT"}}};
    double peak = 0;
    for (std::size_t i = 0; i < fields.size() * poses_.size(); ++i) {
      const Eigen::Vector3d& field = fields[i / poses_.size()][i % poses_.size()];
      table.columns[0].texts.push_back(probes.names[i / poses_.size()]);
      table.columns[1].numbers.push_back(poses_[i % poses_.size()].time);
      for (int axis = 0; axis < 3; ++axis) table.columns[2 + axis].numbers.push_back(field[axis]);
      peak = std::max(peak, field.norm());
    }
    return {{table}, {{"peak_signature_nT", peak}}};
  }

 private:
  std::vector<Pose> poses_;
};

const Registration registration("passage", LoopKind{[](Section& section) {
                                  return std::make_shared<Passage>(section);
                                }});

}  // namespace
}  // namespace fluxloop::loops
