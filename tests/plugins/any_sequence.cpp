// No cache may outlive what it was made for: after any sequence of changes, a model that has been
// asked all along gives what a fresh model does, or a fresh solver.
#include <gmock/gmock.h>

#include <variant>

#include "core/random.h"
#include "fluxloop/model.h"
#include "plugins/modules.h"
#include "tests/support/meshed.h"

namespace fluxloop::runtime {
namespace {

/// The time at which a triangular pulse peaks, for `set_waveform`.
struct Pulse {
  double peak_time;
};

struct Change {
  std::string key;
  std::variant<double, std::string, Pulse> value;
};

/// Changes that are made together, between two questions.
using Move = std::vector<Change>;

struct Device {
  std::vector<Points> probes;
  std::vector<Move> moves;
};

/// Nothing if the input is refused.
template <typename Work>
std::optional<std::invoke_result_t<Work>> unless_refused(Work&& work) {
  try {
    return work();
  } catch (const InputError&) {
    return std::nullopt;
  } catch (const Error& error) {
    if (error.status != FLUXLOOP_BAD_INPUT) throw;
    return std::nullopt;
  }
}

/// A model that is kept, beside the list of the changes that it has accepted.
class Trial {
 public:
  Trial(const test::Workspace& folder, std::filesystem::path path)
      : folder_(&folder), path_(std::move(path)), used_(path_) {}

  void apply(const Change& change) {
    std::string text;
    const auto accepted = unless_refused([&] {
      if (const auto* pulse = std::get_if<Pulse>(&change.value)) {
        used_.set_waveform({0, pulse->peak_time, 4e-3}, {0, 1e5, 0});
        text = folder_->write(
            fmt::format("pulse {}.csv", pulse->peak_time),
            fmt::format("time_s,current_A\n0,0\n{},1e5\n4e-3,0\n", pulse->peak_time));
      } else if (const auto* number = std::get_if<double>(&change.value)) {
        used_.set(change.key, *number);
        text = fmt::format("{}", *number);
      } else {
        text = std::get<std::string>(change.value);
        if (text.ends_with(".msh")) text = (*folder_ / text).string();
        used_.set(change.key, text);
      }
      return true;
    });
    if (accepted) changes_.emplace_back(change.key, text);
  }

  void compare(const Points& points) {
    std::string story;
    for (const auto& [key, text] : changes_) story += fmt::format("\n{}={}", key, text);
    SCOPED_TRACE(story);
    const auto answer = unless_refused([&] { return used_.evaluate(points); });
    const auto study = unless_refused([&] { return fresh_study(); });
    ASSERT_EQ(answer.has_value(), study.has_value()) << fluxloop_error();
    if (!answer) return;
    const std::vector<double>& flux = answer->flux_density;
    const Case& job = study->base();
    const std::vector<double> truth = make_solver(*study)->solve(job)->flux_density(
        sites_at(points, 0, job.problem->times().size()));
    ASSERT_EQ(flux.size(), truth.size());
    const bool by_solver = used_.hand_overs() > hand_overs_;
    hand_overs_ = used_.hand_overs();
    ++(by_solver ? solved : answered);
    if (by_solver) {
      EXPECT_LT(relative_error(flux, truth), 1e-7);
      return;
    }
    // A model that has learned from the solver differs from a fresh one, but must then be right.
    const std::vector<double> fresh = fresh_answer(points);
    const bool as_fresh = fresh.size() == flux.size() && relative_error(flux, fresh) < 1e-12;
    EXPECT_TRUE(as_fresh || hand_overs_ > 0);
    if (as_fresh && ModelFile(path_).method == "mlp") return;
    EXPECT_LT(relative_error(flux, truth), 2 * study->tolerance());
  }

  int solved = 0;
  int answered = 0;

 private:
  [[nodiscard]] Study fresh_study() const {
    const StoredStudy stored(ModelFile(path_).file);
    Node document = stored.document("fresh");
    for (const char* key : {"sweep", "dataset", "surrogates", "probes"})
      apply_override(document, fmt::format("{}=null", key));
    for (const auto& [key, text] : changes_) apply_override(document, key + '=' + text);
    return {document, InputFiles(stored.files)};
  }

  /// Empty if a fresh model would hand over.
  [[nodiscard]] std::vector<double> fresh_answer(const Points& points) const try {
    Model fresh(path_);
    fresh.allow_solver(false);
    for (const auto& [key, text] : changes_) fresh.set(key, text);
    return fresh.evaluate(points).flux_density;
  } catch (const Error&) {
    return {};
  }

  const test::Workspace* folder_;
  std::filesystem::path path_;
  Model used_;
  std::vector<std::pair<std::string, std::string>> changes_;
  std::size_t hand_overs_ = 0;
};

/// Makes every move once, in an order that --gtest_random_seed changes.
void try_sequences(const test::Workspace& folder, const std::vector<std::filesystem::path>& models,
                   Device device) {
  device.moves.insert(device.moves.end(),
                      {{{"tolerance", 0.0}},
                       {{"tolerance", NAN}, {"tolerance", "[0.1"}, {"tolerance", 0.05}},
                       {{"excitation.scael", 2.0}, {"excitation.scael", "null"}}});
  for (std::size_t seed = 0; seed < models.size(); ++seed) {
    SCOPED_TRACE(models[seed].string());
    Random random(testing::GTEST_FLAG(random_seed), seed);
    Trial trial(folder, models[seed]);
    // A network that has had few steps of training answers only under a loose tolerance.
    const bool network = ModelFile(models[seed]).method == "mlp";
    const Change usual{"tolerance", network ? 100.0 : 0.02};
    trial.apply(usual);
    trial.compare(device.probes[0]);
    for (std::vector<Move> left = device.moves; !left.empty();) {
      const auto move = left.begin() + static_cast<std::ptrdiff_t>(random.below(left.size()));
      for (const Change& change : *move) {
        trial.apply(change);
        if (&change == &move->back() || random.uniform() < 0.7)
          trial.compare(device.probes[random.below(device.probes.size())]);
        if (testing::Test::HasFailure()) return;
      }
      if (move->back().key == usual.key) trial.apply(usual);
      left.erase(move);
    }
    EXPECT_GT(trial.solved, 0);
    EXPECT_GT(trial.answered, 0);
  }
}

/// Trains both kinds of model on a study of m.msh, beside which it makes other.msh.
std::vector<std::filesystem::path> train(const test::Meshed& folder, const std::string& geometry,
                                         const std::string& other_options,
                                         const std::string& study) {
  const test::Outcome outcome = folder.shell(fmt::format(
      "gmsh -3 '{}' {} -o other.msh && fluxloop run '{}'",
      test::source("tests/data/" + geometry + ".geo").string(), other_options,
      folder.write("s.yaml", study + "\ndataset: {points: 200}\n"
                                     "surrogates: {reduced: {}, mlp: {width: 16, steps: 100}}")));
  EXPECT_EQ(outcome.status, 0) << outcome.output;
  return {folder / "out/models/reduced.h5", folder / "out/models/mlp.h5"};
}

const std::string rail = "materials.rail.conductivity";

TEST(AnySequenceOfChanges, GivesWhatAFreshModelDoesOfABuiltInDevice) {
  const Device section{
      {{{0, 0, 0}}, {{0.002, 0.003, 0}, {0.001, 0, 0}}},
      {{{rail, 4.4e7}},
       {{rail, 2e6}, {rail, "45 MS/m"}},
       {{rail, -1.0}, {"time.step", "0.08 ms"}, {rail, 5e7}},
       {{"materials.rail", "null"}, {rail, 4.8e7}},
       {{"materials.armature", "{conductivity: 1e6}"}, {"materials.armature.conductivity", 2.4e7}},
       {{"mesh.rail_width", 0.007}, {"mesh.rail_width", "null"}},
       {{"mesh.order", 2.5}, {"mesh.order", 2.0}, {"mesh.order", 3.0}},
       {{"excitation.scale", -2.0}, {"excitation.scale", 1.0}},
       {{"time.end", 1e-5}, {"time.end", 1e-3}},
       {{"excitation.waveform", Pulse{1e-3}},
        {"excitation.waveform", Pulse{2e-4}},
        {"excitation.waveform", "/study/pulse.csv"}}}};
  try_sequences({},
                {test::source("tests/data/stored/2/reduced.h5"),
                 test::source("tests/data/stored/2/features.h5")},
                section);
}

TEST(AnySequenceOfChanges, GivesWhatAFreshModelDoesOfTerminalsAndConductors) {
  const test::Meshed folder("devices/bars");
  const auto models = train(folder, "devices/bars", "-setnumber air 24", R"(
physics: eddy_current
mesh: {file: m.msh, unit: mm, order: 2}
materials: {left: {conductivity: 1e7}, right: {conductivity: 2e7}}
terminals: {a: 1, b: -1}
excitation: {current: 1 kA}
frequencies: [2 kHz]
solver: {check: false}
sweep: {grid: {materials.left.conductivity: [1e7, 1.2e7, 1.5e7, 1.7e7, 2e7]}})");
  const Change both{"terminals", "{a: 1, b: -1}"};
  try_sequences(
      folder, models,
      {{{{0.02, 0, 0}}, {{0.01, 0, 0.003}, {0.03, 0.001, 0}}},
       {{{"terminals", "{a: 1}"}, {"terminals", "{b: 1}"}, {"terminals", "{a_end: 1}"}, both},
        {{"terminals", "{b: 2, a: -1}"}, {"terminals.b", 0.5}, {"terminals.b", "null"}, both},
        {{"terminals.a", 3.0}, {"terminals.a", 1.0}},
        {{"materials.left.conductivity", 1.3e7}},
        {{"materials", "{right: {conductivity: 1e7}, left: {conductivity: 2e7}}"},
         {"materials", "{left: {conductivity: 1e7}, right: {conductivity: 2e7}}"}},
        {{"materials.right.conductivity", 1e5}, {"materials.right.conductivity", 2e7}},
        {{"frequencies.0", 500.0}, {"frequencies", "[0, 3 kHz]"}, {"frequencies", "[2 kHz]"}},
        {{"mesh.file", "other.msh"}, {"mesh.file", "absent.msh"}, {"mesh.file", "m.msh"}}}});
}

TEST(AnySequenceOfChanges, GivesWhatAFreshModelDoesOfCoils) {
  const test::Meshed folder("devices/coil", "-clscale 1.5");
  const auto models = train(folder, "devices/coil", "-clscale 1.7", R"(
physics: eddy_current
mesh: {file: m.msh, unit: mm, order: 2, symmetry: {sides: flux_parallel}}
materials: {coil: {turns: 50, axis: [0, 0, 1]}, ball: {conductivity: 1e7}}
excitation: {current: 2 A}
frequencies: [1 kHz]
solver: {check: false}
sweep: {grid: {materials.ball.conductivity: [1e7, 1.2e7, 1.5e7, 1.7e7, 2e7]}})");
  try_sequences(folder, models,
                {{{{0.001, 0.001, 0.018}}, {{0.005, 0.002, 0}}},
                 {{{"materials.coil.turns", 20.0}, {"materials.coil.turns", 50.0}},
                  {{"materials.coil.axis.2", -1.0}, {"materials.coil.axis", "[0, 0, 1]"}},
                  {{"materials.coil", "{conductivity: 1e6}"},
                   {"excitation", "{applied_field: [0, 0, 1]}"},
                   {"materials.coil", "{turns: 50, axis: [0, 0, 1]}"},
                   {"excitation", "{current: 2 A}"}},
                  {{"materials.ball.conductivity", 1.4e7}},
                  {{"mesh.file", "other.msh"}, {"mesh.file", "m.msh"}}}});
}

TEST(AnySequenceOfChanges, GivesWhatAFreshModelDoesOfSteel) {
  const test::Meshed folder("ball", "-setnumber air 0 -setnumber size 0.6");
  const auto models = train(folder, "ball", "-setnumber air 0 -setnumber size 0.8", R"(
physics: magnetostatic
mesh: {file: m.msh, unit: m}
materials: {steel: {relative_permeability: 200, thickness: 0.01}}
excitation: {applied_field: [30000 nT, 0, 40000 nT]}
probes: {below: [0, 0, 3], aside: [2.5, 1, 2]}
sweep: {grid: {materials.steel.relative_permeability: [100, 150, 200, 250, 300]}})");
  try_sequences(folder, models,
                {{{{0, 0, 3}}, {{2.5, 1, 2}, {1, 0, 2.8}}},
                 {{{"materials.steel.relative_permeability", 170.0}},
                  {{"materials.steel.relative_permeability", 5.0},
                   {"materials.steel.relative_permeability", 220.0}},
                  {{"materials.steel.thickness", "null"}, {"materials.steel.thickness", 0.01}},
                  {{"materials.steel.remanence.0", 1e-3}, {"materials.steel.remanence", "null"}},
                  {{"excitation.heading", 1.0}, {"excitation.heading", "null"}},
                  {{"mesh.scale", 0.8}, {"mesh.scale", 1.0}},
                  {{"mesh.unit", "ft"}, {"mesh.unit", "m"}},
                  {{"mesh.file", "other.msh"}, {"mesh.file", "m.msh"}}}});
}

TEST(AnySequenceOfChanges, AFileThatIsNamedAgainIsReadAgain) {
  const test::Workspace folder;
  const auto write_ramp = [&](double peak) {
    return folder.write("ramp.csv", fmt::format("time_s,current_A\n0,0\n2e-3,{}\n", peak));
  };
  std::ignore = write_ramp(1e3);
  const test::Outcome trained = folder.run(fmt::format(
      "run '{}' --set excitation.waveform=ramp.csv --set 'surrogates={{reduced: {{}}}}' --set "
      "'sweep.grid={{excitation.scale: [1, 2]}}'",
      test::source("examples/rail_section.yaml").string()));
  ASSERT_EQ(trained.status, 0) << trained.output;
  Model model(folder / "out/models/reduced.h5");
  const auto field = [&] { return model.evaluate({{0, 0, 0}}).flux_density[31]; };
  const double first = field();
  for (const double factor : {2, 3}) {
    model.set("excitation.waveform", write_ramp(factor * 1e3));
    EXPECT_NEAR(field() / first, factor, 1e-9);
  }
}

}  // namespace
}  // namespace fluxloop::runtime
