#include "core/study.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include "core/error.h"
#include "core/installation.h"
#include "core/registry.h"
#include "core/text.h"
#include "core/validation_settings.h"

namespace fluxloop {
namespace {

/// The keys that `Study::read_job` reads. They are the same for every case.
constexpr std::array job_keys{"plugins",    "loop",      "sweep",  "dataset",
                              "surrogates", "tolerance", "output", "validation"};

/// A few frequencies get as many points, in all, as the 50 times of a pulse.
constexpr int harmonic_points = 10'000;
constexpr std::size_t max_probe_rows = 20'000'000;

Node load_with(const std::filesystem::path& path, std::span<const std::string> overrides) {
  Node document = load_document(path);
  for (const std::string& assignment : overrides) apply_override(document, assignment);
  return document;
}

Case read_case(Section& top, Reading& reading, const Loop* loop) {
  reading.settings.clear();
  reading.loop_rise_time = loop != nullptr ? loop->rise_time() : std::nullopt;
  Case result;
  top.set_role(Role::geometry);
  top.add(
      "physics", result.physics,
      {.required = true, .choices = registered_names<Physics>(), .doc = "The equations to solve."});
  top.set_role(Role::none);
  result.problem = find_registered<Physics>(result.physics)->read(top);
  result.probes = read_probes(top, result.problem->geometry().dimension());
  result.settings = reading.settings;

  const Probes& probes = *result.probes;
  for (std::size_t i = 0; i < probes.points.size() && (loop == nullptr || !loop->moves_probes());
       ++i) {
    if (const auto fault = why_unusable(result.problem->geometry(), probes.points[i])) {
      top.fail("probes." + probes.names[i],
               fmt::format("{} {}. Move the probe; a bare number is in m.",
                           describe(probes.points[i]), *fault));
    }
  }
  if (probes.points.size() * result.problem->times().size() > max_probe_rows) {
    top.fail("probes", fmt::format("probes times output times exceed the limit of {} rows. Ask for "
                                   "fewer of either.",
                                   max_probe_rows));
  }
  return result;
}

void load_plugins(Section& top) {
  std::vector<std::filesystem::path> plugins;
  top.add("plugins", plugins,
          {.doc = "Shared libraries of your own, which add models or loops. Reading the study runs "
                  "their code."});
  for (const auto& plugin : plugins) {
    if (const auto fault = load_library(plugin))
      top.fail("plugins", fmt::format("{}. Build it against this fluxloop.", *fault));
  }
}

std::shared_ptr<const Loop> read_loop(Section& top) {
  std::shared_ptr<const Loop> loop;
  top.skip("loop");
  if (top.peek("loop") == nullptr) return loop;
  top.section("loop", Role::none, [&](Section& section) {
    std::string kind;
    section.add("kind", kind,
                {.required = true,
                 .choices = registered_names<LoopKind>(),
                 .doc = "What `simulate` runs."});
    loop = find_registered<LoopKind>(kind)->read(section);
  });
  return loop;
}

void read_dataset(Section& section, const Problem& problem, DatasetSettings& dataset) {
  const std::size_t dimension = problem.geometry().dimension();
  if (!problem.frequencies().empty())
    dataset.points =
        std::max(dataset.points, harmonic_points / static_cast<int>(problem.times().size()));
  section.add("points", dataset.points,
              {.minimum = 0,
               .maximum = 1e6,
               .doc = "P, the random points of each snapshot; 0 keeps only probes and totals. With "
                      "a few frequencies the default is 10,000 in all."});
  section.add("box", dataset.box, 2 * dimension,
              {.unit = "m",
               .doc = "[x0, x1, y0, y1, z0, z1]: where the points are drawn, and so where a model "
                      "is valid. By default the device, the air around it and the probes. A "
                      "cross-section has no z here, nor in the grid."});
  for (std::size_t i = 0; i < dataset.box.size(); i += 2) {
    if (dataset.box[i] >= dataset.box[i + 1]) {
      section.fail("box", "each lower bound must be below its upper bound: [x0, x1, y0, y1, ...].");
    }
  }
  section.add("grid", dataset.grid, dimension,
              {.minimum = 1,
               .maximum = 1e4,
               .doc = "[nx, ny, nz]: also stores whole fields on a regular grid over the box."});
  if (std::ranges::any_of(dataset.grid, [](double count) { return count != std::floor(count); })) {
    section.fail("grid", "give whole numbers of points.");
  }
  if (!dataset.box.empty()) dataset.box.resize(6, 0);
  if (!dataset.grid.empty()) dataset.grid.resize(3, 1);
  section.add(
      "held_out", dataset.held_out,
      {.above = 0, .maximum = 0.5, .doc = "The share of the cases that is kept for testing."});
  section.add("seed", dataset.seed,
              {.minimum = 0, .doc = "Chooses the points and the test cases."});
}

SurrogateSettings read_surrogate(Section& all, const std::string& name, const Study& study) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-' || c > 127;
  };
  if (name == "fem" || name.size() > 100 || !std::ranges::all_of(name, is_plain)) {
    all.fail(
        name,
        "this name cannot be a model's. Use up to 100 letters, digits, - and _, and not \"fem\".");
  }
  SurrogateSettings surrogate{name, name};
  all.named_section(name, Role::none, [&](Section& section) {
    section.add("method", surrogate.method,
                {.choices = registered_names<SurrogateMethod>(),
                 .doc = "The kind of surrogate. By default it is the surrogate's name."});
    surrogate.settings = find_registered<SurrogateMethod>(surrogate.method)->read(section, study);
  });
  return surrogate;
}

/// Widens the survey to hold a case.
void include(Survey& survey, const Case& job) {
  const Geometry& geometry = job.problem->geometry();
  survey.finest_scale = std::min(survey.finest_scale, job.problem->finest_scale());
  survey.frames = std::max(survey.frames, job.problem->times().size());
  survey.box = survey.box.joined(geometry.surroundings());
  for (const Point& probe : job.probes->points) survey.box = survey.box.joined({probe, probe});
}

}  // namespace

const Setting* Case::find(std::string_view key) const {
  const auto found = std::ranges::find(settings, key, &Setting::key);
  return found == settings.end() ? nullptr : &*found;
}

double Case::number(std::string_view key) const {
  const Setting* setting = find(key);
  if (setting == nullptr || !setting->number) throw InputError("the study has no number {}.", key);
  return *setting->number;
}

Study::Study(const std::filesystem::path& path, std::span<const std::string> overrides)
    : Study(load_with(path, overrides), {}) {}

Study::Study(Node document, InputFiles files, std::vector<ManualRow>* manual)
    : document_(std::move(document)), files_(std::move(files)) {
  Reading reading{.files = &files_, .manual = manual};
  resolved_ =
      to_yaml(Section::read(document_, reading, [&](Section& top) { read_job(top, reading); }));
}

void Study::read_job(Section& top, Reading& reading) {
  load_plugins(top);
  loop_ = read_loop(top);
  base_ = read_case(top, reading, loop());
  if (loop_) loop_->check(top, base_);
  top.section("sweep", Role::none,
              [&](Section& sweep) { design_ = Design(sweep, base_.settings); });
  top.section("dataset", Role::none,
              [&](Section& section) { read_dataset(section, *base_.problem, dataset_); });
  top.section("surrogates", Role::none, [&](Section& all) {
    for (const std::string& name : all.keys())
      surrogates_.push_back(read_surrogate(all, name, *this));
  });
  top.add(
      "tolerance", tolerance_,
      {.minimum = 0,
       .doc =
           "The relative L2 error of an answer above which a surrogate hands over to the solver."});
  top.section("output", Role::none, [&](Section& section) {
    section.add(
        "probe_fields", output_.probe_fields,
        {.doc = "Makes `solve` write probe_fields.csv, with the other fields at the probes."});
    section.add("paraview", output_.paraview,
                {.doc = "Makes `solve` write fields.pvd, with the fields of the whole device."});
    section.add("every", output_.every,
                {.minimum = 1, .doc = "Writes those fields at every n-th output time only."});
  });
  validation_ = read_validation(top);
}

Case Study::case_with(const Design::Values& values) const {
  Reading reading{.files = &files_};
  for (const Node& value : values) reading.overrides[value.key] = &value;
  Case result;
  Section::read(document_, reading, [&](Section& top) {
    result = read_case(top, reading, loop());
    for (const char* key : job_keys) top.skip(key);
  });
  return result;
}

Node Study::resolved_case() const {
  Reading reading{.files = &files_};
  return Section::read(document_, reading, [&](Section& top) {
    load_plugins(top);
    read_case(top, reading, read_loop(top).get());
    for (const char* key : job_keys) top.skip(key);
  });
}

Case Study::make_case(std::size_t index) const {
  try {
    return case_with(design_.values(index));
  } catch (const InputError& error) {
    throw InputError("{} This is in {} of the sweep.", error.what(), describe_case(index));
  }
}

Case Study::vary(const std::map<std::string, double>& values) const {
  Design::Values nodes;
  for (const auto& [key, value] : values) {
    std::ignore = base_.number(key);
    nodes.push_back({.kind = Node::Kind::scalar,
                     .key = key,
                     .text = fmt::format("{}", value),
                     .place = source()});
  }
  return case_with(nodes);
}

std::string Study::describe_case(std::size_t index) const {
  std::vector<std::string> values;
  for (const Node& value : design_.values(index)) values.push_back(value.key + " = " + value.text);
  return values.empty() ? "the base case" : fmt::format("case {} ({})", index, join(values));
}

std::optional<std::string> Study::objection_to_training() const {
  for (const SurrogateSettings& surrogate : surrogates_) {
    const auto& objection = find_registered<SurrogateMethod>(surrogate.method)->objection;
    if (const auto reason = objection ? objection(*this, surrogate.settings) : std::nullopt) {
      return fmt::format(
          "{0}: surrogates.{1}: {2}, or remove it, as with --set surrogates.{1}=null.", source(),
          surrogate.name, *reason);
    }
  }
  return std::nullopt;
}

const Survey& Study::survey() const {
  if (!survey_) survey_ = make_survey();
  return *survey_;
}

Survey Study::make_survey() const {
  Survey survey{base_.problem->finest_scale(), base_.problem->geometry().surroundings()};
  include(survey, base_);
  // With these, drawing more samples changes neither the mesh nor the box.
  for (const Design::Values& corner : design_.corners()) {
    try {
      include(survey, case_with(corner));
    } catch (const InputError&) {
      // A corner need not be a valid case. If a sample is not, it is refused below.
    }
  }
  // By geometry, then by the work shared within it.
  std::map<std::vector<double>, std::map<std::vector<double>, std::vector<std::size_t>>> groups;
  for (std::size_t index = 0; index < design_.size(); ++index) {
    const Case job = make_case(index);
    include(survey, job);
    std::vector<double>& values = survey.values.emplace_back();
    std::vector<double> shape;
    for (const Parameter& parameter : design_.parameters()) {
      values.push_back(job.number(parameter.key));
      if (parameter.role == Role::geometry) shape.push_back(values.back());
    }
    groups[shape][job.problem->work_key()].push_back(index);
  }

  if (const auto& box = dataset_.box; !box.empty()) {
    survey.box = {{box[0], box[2], box[4]}, {box[1], box[3], box[5]}};
  }
  const auto measure = [&](const Problem& problem) {
    const Box domain = problem.geometry().domain();
    if (!dataset_.box.empty() &&
        !(domain.contains(survey.box.low) && domain.contains(survey.box.high))) {
      throw InputError("{}: dataset.box: it reaches outside the domain, {}. A bare number is in m.",
                       source(), describe(domain));
    }
    survey.box = survey.box.clipped(domain);
    const Footprint footprint = problem.footprint(survey.finest_scale);
    if (footprint.bytes > survey.footprint.bytes) survey.footprint = footprint;
    return footprint.unknowns;
  };
  measure(*base_.problem);
  // With the largest meshes first, the ranks finish close together.
  std::multimap<double, std::vector<std::size_t>, std::greater<>> by_size;
  for (auto& [shape, by_work] : groups) {
    const double unknowns = measure(*make_case(by_work.begin()->second.front()).problem);
    for (auto& [key, cases] : by_work) by_size.emplace(unknowns, std::move(cases));
  }
  for (auto& [unknowns, cases] : by_size) survey.groups.push_back(std::move(cases));
  return survey;
}

}  // namespace fluxloop
