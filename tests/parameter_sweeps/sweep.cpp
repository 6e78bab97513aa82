#include "parameter_sweeps/sweep.h"

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>
#include <set>

#include "core/error.h"
#include "parameter_sweeps/dataset.h"
#include "parameter_sweeps/dispatcher.h"
#include "parameter_sweeps/hold_out.h"
#include "parameter_sweeps/journal.h"
#include "tests/support/workspace.h"

namespace fluxloop {
namespace {

using test::example;

/// A model whose B is (the current's scale, x, the frame), so that every stored number tells where
/// it came from.
class Labeller final : public FieldModel, public Solution {
 public:
  std::unique_ptr<Solution> solve(const Case& job) override {
    auto solution = std::make_unique<Labeller>();
    solution->scale_ = job.number("excitation.scale");
    solution->frames_ = job.problem->times().size();
    if (solution->scale_ == 13) throw RunError("unlucky");
    return solution;
  }
  [[nodiscard]] std::vector<double> flux_density(std::span<const Site> sites) const override {
    std::vector<double> flux;
    for (const Site& site : sites) {
      for (std::size_t i = 0; i < site.frames; ++i)
        flux.insert(flux.end(), {scale_, site.point[0], static_cast<double>(site.first_frame + i)});
    }
    return flux;
  }
  [[nodiscard]] std::vector<double> further_fields(std::span<const Site> sites) const override {
    return std::vector<double>(flux_density(sites).size() / 3 * 7);
  }
  [[nodiscard]] std::vector<std::vector<double>> totals() const override {
    return {4, std::vector<double>(frames_)};
  }

 private:
  double scale_ = 0;
  std::size_t frames_ = 0;
};

void sweep_into(const std::filesystem::path& path, const Study& study,
                const SnapshotSink& sink = {}) {
  sweep(
      World(), study, [] { return std::make_unique<Labeller>(); }, sink, path);
}

TEST(Sweep, TheStreamAndTheDatasetHoldTheSameSnapshotsOfTheRightCases) {
  const test::Workspace folder;
  const Study study = example("rail", {"dataset.points=7",
                                       "sweep.grid={excitation.scale: [1, 2, 3], time.end: [1 ms, "
                                       "2 ms], mesh.rail_width: [7 mm, 5 mm]}"});
  std::vector<std::size_t> order;
  std::map<std::size_t, Snapshots> streamed;
  sweep_into(folder / "d.h5", study, [&](std::size_t index, const Snapshots& snapshots) {
    order.push_back(index);
    streamed[index] = snapshots;
  });
  const Dataset dataset(folder / "d.h5");
  EXPECT_EQ(order, dataset.stream_order());
  ASSERT_EQ(streamed.size(), 12);
  for (const auto& [index, snapshots] : streamed) {
    const Case job = study.make_case(index);
    const std::size_t frames = job.problem->times().size();
    ASSERT_EQ(snapshots.sites.size(), 7 * frames);
    EXPECT_EQ(dataset.snapshots(index).flux_density, snapshots.flux_density);
    EXPECT_LT(relative_error(snapshots.flux_density,
                             Labeller().solve(job)->flux_density(snapshots.sites)),
              1e-7);
    // The second probe's first frame, and the last frame there is room for.
    const std::vector<double> probes = dataset.row("probes/B_T", index);
    EXPECT_THAT(std::span(probes).subspan(150, 3),
                testing::ElementsAre(job.number("excitation.scale"), 0.07, 0));
    EXPECT_EQ(std::isnan(probes[149]), frames < 50);
  }
}

TEST(Sweep, PointsLieInTheBoxInEveryRegionAndCrowdAtTheInterfaces) {
  const test::Workspace folder;
  const Study study = example("rail", {"sweep=null"});
  sweep_into(folder / "d.h5", study);
  const Geometry& geometry = study.base().problem->geometry();
  const auto near_interface = [&](const Point& point) {
    return geometry.region_at({point[0], point[1] + 1e-3, point[2]}) !=
                   geometry.region_at({point[0], point[1] - 1e-3, point[2]})
               ? 1
               : 0;
  };
  Random random(1, 0);
  std::set<int> regions;
  int drawn = 0;
  int even = 0;
  for (const Site& site : Dataset(folder / "d.h5").snapshots(0).sites) {
    EXPECT_TRUE(study.survey().box.contains(site.point));
    regions.insert(geometry.region_at(site.point));
    drawn += near_interface(site.point);
    even += near_interface(random.in(study.survey().box));
  }
  EXPECT_EQ(regions.size(), 3);
  EXPECT_GT(drawn, 2 * even);
}

TEST(Sweep, AFailureNamesItsCase) {
  const test::Workspace folder;
  EXPECT_THAT(
      [&] {
        sweep_into(folder / "d.h5", example("rail", {"sweep.grid={excitation.scale: [1, 13]}"}));
      },
      testing::ThrowsMessage<RunError>(
          testing::HasSubstr("case 1 (excitation.scale = 13): unlucky")));
}

TEST(HoldOut, KeepsWholeSetsOfMaterialsThatAreNoCorner) {
  for (int seed = 0; seed < 10; ++seed) {
    const std::vector<bool> held_out =
        hold_out(example("rail", {fmt::format("dataset.seed={}", seed)}));
    EXPECT_EQ(std::count(held_out.begin(), held_out.end(), true), 15);
    for (std::size_t index = 0; index < 80; ++index)
      EXPECT_EQ(held_out[index], held_out[index % 16]);
    for (const std::size_t corner : {0, 3, 12, 15}) EXPECT_FALSE(held_out[corner]);
  }
}

TEST(HoldOut, KeepsAValueOfEachDimensionFromEveryTrainedCase) {
  const auto held_out =
      hold_out(example("rail", {"sweep.grid={mesh.rail_width: [5 mm, 6 mm, 7 mm], "
                                "mesh.armature_position: [0.03, 0.07, 0.12]}"}));
  EXPECT_THAT(held_out,
              testing::ElementsAre(false, true, false, true, true, true, false, true, false));
}

TEST(HoldOut, LeavesCasesOnBothSidesOfEveryDesign) {
  Random random(1, 0);
  for (int trial = 0; trial < 50; ++trial) {
    std::vector<std::string> overrides{"sweep=null", "dataset.held_out=0.5"};
    for (const std::string key :
         {"excitation.scale", "materials.rail.conductivity", "mesh.refinement"}) {
      overrides.push_back(fmt::format("sweep.grid.{}=[{}]", key,
                                      std::string("1,2,3").substr(0, 1 + 2 * random.below(3))));
    }
    const std::vector<bool> held_out = hold_out(example("rail", overrides));
    const auto count = std::count(held_out.begin(), held_out.end(), true);
    EXPECT_EQ(count > 0, held_out.size() > 1);
    EXPECT_LT(count, held_out.size());
  }
}

TEST(Dispatcher, RestoresTheOrderAndNeverRunsAheadOfItsWindow) {
  Random random(2, 0);
  for (int trial = 0; trial < 50; ++trial) {
    std::vector<Dispatcher::Batch> batches;
    for (std::size_t begin = 0; begin < 40; begin = batches.back().end)
      batches.push_back({begin, begin + 1 + random.below(4)});
    const std::size_t window = 4 + random.below(8);
    Dispatcher dispatcher(batches, window);
    std::vector<std::size_t> in_hand;
    for (std::size_t taken = 0; taken < batches.back().end;) {
      const auto batch = dispatcher.claim().value_or(Dispatcher::Batch{});
      EXPECT_LE(batch.end, taken + window);
      for (std::size_t position = batch.begin; position < batch.end; ++position)
        in_hand.push_back(position);
      std::ranges::shuffle(in_hand, random.engine());
      if (!in_hand.empty()) {
        dispatcher.deliver(in_hand.back(), std::to_string(in_hand.back()));
        in_hand.pop_back();
      }
      if (const auto result = dispatcher.take()) {
        EXPECT_EQ(*result, std::to_string(taken++));
      }
    }
  }
}

TEST(Journal, CutAnywhereKeepsExactlyItsWholeCases) {
  const test::Workspace folder;
  const std::vector<RecordArray> arrays{{"a", {2}}};
  {
    Journal journal(folder / "j", arrays);
    for (std::size_t index = 0; index < 3; ++index)
      journal.append(index, {{"a", {1.5, static_cast<double>(index)}}});
  }
  for (std::size_t size = 96; size > 0; --size) {
    std::filesystem::resize_file(folder / "j", size);
    std::size_t count = 0;
    read_journal(folder / "j", arrays, [&](std::size_t index, const Record& record) {
      EXPECT_EQ(index, count++);
      EXPECT_EQ(record.at("a")[1], index);
    });
    EXPECT_EQ(count, size / 32);
  }
}

}  // namespace
}  // namespace fluxloop
