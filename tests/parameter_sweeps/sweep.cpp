#include "parameter_sweeps/sweep.h"

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>
#include <set>

#include "core/checksum.h"
#include "core/error.h"
#include "core/machine_memory.h"
#include "parallel/mpi_session.h"
#include "parameter_sweeps/dataset.h"
#include "parameter_sweeps/dispatcher.h"
#include "parameter_sweeps/hold_out.h"
#include "parameter_sweeps/journal.h"
#include "tests/support/labeller.h"
#include "tests/support/workspace.h"

namespace fluxloop {
namespace {

using test::example;
using test::Labeller;

void sweep_into(const std::filesystem::path& path, const Study& study,
                const SnapshotSink& sink = {}) {
  const World world;
  CaseStore store(world, study, path.parent_path());
  const auto make_model = [] { return std::make_unique<Labeller>(); };
  EXPECT_EQ(sweep(world, store, make_model, sink, path).solved, study.design().size());
}

TEST(Sweep, TheStreamAndTheDatasetHoldTheSameSnapshotsOfTheRightCases) {
  const test::Workspace folder;
  const Study study = example("rail", {"dataset.points=7",
                                       "sweep.grid={excitation.scale: [1, 2, 3], time.end: [1 ms, "
                                       "2 ms], mesh.rail_width: [7 mm, 5 mm]}"});
  std::vector<std::size_t> order;
  std::map<std::size_t, Snapshots> streamed;
  sweep_into(folder / "d.h5", study, {[&](std::size_t index, const Snapshots& snapshots) {
               order.push_back(index);
               streamed[index] = snapshots;
             }});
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

TEST(Dispatcher, HandsOutEachWantedCaseOnceInOrderAndNeverMixesGroups) {
  const std::vector<std::vector<std::size_t>> groups{{9, 8, 7, 6, 5}, {3}, {0, 1, 2}, {4}};
  Dispatcher dispatcher(
      groups, [](std::size_t index) { return index != 3 && index != 8; }, 1);
  std::vector<std::vector<std::size_t>> batches;
  for (auto batch = dispatcher.claim(); !batch.empty(); batch = dispatcher.claim())
    batches.emplace_back(batch.begin(), batch.end());
  EXPECT_EQ(batches, (decltype(batches){{9, 7, 6, 5}, {0, 1, 2}, {4}}));
}

TEST(Journal, CutAnywhereKeepsExactlyItsWholeCases) {
  const test::Workspace folder;
  const std::vector<RecordArray> arrays{{"a", {1}}, {"b", {2}, "", hdf5::Type::float32}};
  Journal journal(folder / "j");
  for (std::size_t entry = 0; entry < 3; ++entry) {
    const Record record{{"a", {0.1}}, {"b", {1.5, static_cast<double>(entry)}}};
    EXPECT_EQ(journal.append(70 + entry, {arrays, record}), entry);
    journal.publish();
  }
  for (std::size_t size = 96; size > 0; --size) {
    std::filesystem::resize_file(folder / "j", size);
    EXPECT_EQ(count_entries(folder / "j", 16), size / 32);
    for (std::size_t entry = 0; entry < 3; ++entry) {
      const auto found = read_entry(folder / "j", 16, entry);
      ASSERT_EQ(found.has_value(), entry < size / 32);
      if (!found) continue;
      EXPECT_EQ(found->key, 70 + entry);
      EXPECT_THAT(found->record.row(arrays, "b"), testing::ElementsAre(1.5, entry));
    }
  }
}

TEST(Journal, NamesACaseInHandUntilThatIsAppendedOrGivenUp) {
  const test::Workspace folder;
  const std::vector<RecordArray> arrays{{"a", {2}}};
  Journal journal(folder / "j");
  journal.take_up(7);
  EXPECT_EQ(case_in_hand(folder / "j", 16), 7);
  journal.append(7, {arrays, {{"a", {1, 2}}}});
  EXPECT_EQ(case_in_hand(folder / "j", 16), std::nullopt);
  journal.take_up(8);
  EXPECT_EQ(case_in_hand(folder / "j", 16), 8);
  journal.give_up();
  EXPECT_EQ(case_in_hand(folder / "j", 16), std::nullopt);
  EXPECT_TRUE(read_entry(folder / "j", 16, 0));
}

TEST(Launcher, IsKnownByTheRankThatAnyOfThemSets) {
  for (const char* name : {"PMIX_RANK", "PMI_RANK", "OMPI_COMM_WORLD_RANK", "PALS_RANKID"}) {
    ASSERT_FALSE(under_launcher());
    setenv(name, "0", 1);
    EXPECT_TRUE(under_launcher()) << name;
    unsetenv(name);
  }
}

TEST(Checksum, HasTheCheckValueOfCrc32) {
  EXPECT_EQ(checksum_of("123456789"), 0xCBF43926);
  EXPECT_EQ(checksum_of("6789", checksum_of("12345")), 0xCBF43926);
}

TEST(UsableMemory, IsTheLeastLimitOfTheControlGroupsAboveTheProcess) {
  const test::Workspace root;
  const auto write = [&](const std::string& name, const std::string& text) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ignore = root.write(name, text);
  };
  const double machine = usable_memory(root / "");
  write("proc/self/cgroup", "0::/job/step\n");
  write("sys/fs/cgroup/job/step/memory.max", "max\n");
  EXPECT_EQ(usable_memory(root / ""), machine);
  write("sys/fs/cgroup/job/memory.max", "3000000\n");
  EXPECT_EQ(usable_memory(root / ""), 3e6);
  write("proc/self/cgroup", "5:cpu:/job\n4:memory:/slurm/task\n0::/\n");
  write("sys/fs/cgroup/memory/slurm/task/memory.limit_in_bytes", "9223372036854771712\n");
  EXPECT_EQ(usable_memory(root / ""), machine);
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "2000000\n");
  EXPECT_EQ(usable_memory(root / ""), 2e6);
}

}  // namespace
}  // namespace fluxloop
