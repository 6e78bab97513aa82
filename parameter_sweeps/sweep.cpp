// The ranks tell rank 0 only where in their journals a case lies. It reads the trainer's stream and
// the dataset's rows from there, so neither holds up a solver or costs memory.
#include "parameter_sweeps/sweep.h"

#include <thread>

#include "core/error.h"
#include "core/progress.h"
#include "parallel/packet.h"
#include "parameter_sweeps/assembly.h"
#include "parameter_sweeps/dispatcher.h"
#include "parameter_sweeps/rounds.h"

namespace fluxloop {

auto members_of(CaseReport& report) {
  return std::tie(report.index, report.worker, report.entry, report.seconds, report.failure);
}

namespace {

constexpr std::size_t most_failures_told = 10;

/// A request for work carries the reports on the last batch. A rank that gives up sends `quit`.
enum Tag : int { request, work, quit };

/// Answers the other workers until each has left. It has a thread of its own, which mostly sleeps,
/// so that they never wait for rank 0 to finish a case or a training step.
void serve(const World& world, Dispatcher& dispatcher, int workers) {
  while (workers > 0) {
    const World::Message message = world.receive();
    if (message.tag == quit) {
      dispatcher.abandon();
      --workers;
      continue;
    }
    const auto batch = dispatcher.claim();
    world.send(message.source, work, packed(batch));
    dispatcher.deliver(unpacked<std::vector<CaseReport>>(message.bytes));
    if (batch.empty()) --workers;
  }
}

void follow(const World& world, Worker& worker) {
  try {
    for (std::vector<CaseReport> reports;;) {
      world.send(0, request, packed(reports));
      const auto batch = unpacked<std::vector<std::size_t>>(world.receive().bytes);
      if (batch.empty()) return;
      reports = worker.solve(batch);
    }
  } catch (...) {
    world.send(0, quit, {});
    throw;
  }
}

/// Rank 0's account of a sweep.
class Leader {
 public:
  /// Finished cases go into the assembly, if there is one.
  Leader(CaseStore& store, const SnapshotSink& sink, Assembly* assembly)
      : store_(&store),
        assembly_(assembly),
        sink_(&sink),
        order_(stream_order(store.study())),
        pending_(store.count_missing()),
        fed_(sink.take ? sink.start : order_.size()),
        work_(work_left()),
        progress_(streaming() ? "sweep and training" : "sweep") {}

  [[nodiscard]] const SweepOutcome& outcome() const { return outcome_; }

  /// Feeds the sink in order, and solves the dispatcher's cases whenever the next one has not come.
  void lead(Worker& worker, Dispatcher& dispatcher) {
    const std::size_t for_later = pending_ - dispatcher.size();
    std::span<const std::size_t> own;
    while ((pending_ > for_later || can_feed()) && !dispatcher.abandoned()) {
      if (can_feed()) {
        feed(order_[fed_++]);
      } else if (!own.empty() || !(own = dispatcher.claim()).empty()) {
        dispatcher.deliver(worker.solve(own.first(1)));
        own = own.subspan(1);
      } else {
        dispatcher.wait();
      }
      std::vector<std::size_t> finished;
      for (const CaseReport& report : dispatcher.collect()) {
        note(report);
        if (report.failure.empty()) finished.push_back(report.index);
      }
      if (assembly_ != nullptr && outcome_.failures.empty()) assembly_->copy(finished);
      progress_.update(
          1 - static_cast<double>(work_left()) / static_cast<double>(work_),
          fmt::format("{} of {} cases solved", order_.size() - pending_ - outcome_.failures.size(),
                      order_.size()));
    }
  }

 private:
  [[nodiscard]] bool streaming() const { return fed_ < order_.size() && outcome_.failures.empty(); }
  /// Cases may be solved long before their turn to be fed, so both count.
  [[nodiscard]] std::size_t work_left() const {
    return pending_ + (streaming() ? order_.size() - fed_ : 0);
  }
  [[nodiscard]] bool can_feed() const { return streaming() && store_->has(order_[fed_]); }

  void feed(std::size_t index) const {
    const Study& study = store_->study();
    const PackedRecord record = store_->read(index);
    std::vector<std::vector<double>> rows;
    for (const auto& path : snapshot_arrays(study.base().problem->geometry().dimension() == 2))
      rows.push_back(record.row(store_->recorder().arrays(), path));
    sink_->take(index, make_snapshots(std::move(rows), study.dataset().points));
  }

  void note(const CaseReport& report) {
    --pending_;
    if (report.failure.empty()) {
      store_->note(report.index, report.worker, report.entry);
      ++outcome_.solved;
      outcome_.solving += report.seconds;
      return;
    }
    outcome_.failures[report.index] = report.failure;
    if (outcome_.failures.size() <= most_failures_told)
      tell(fmt::format("{} failed: {}", store_->study().describe_case(report.index),
                       report.failure));
  }

  SweepOutcome outcome_;
  CaseStore* store_;
  Assembly* assembly_;
  const SnapshotSink* sink_;
  std::vector<std::size_t> order_;
  std::size_t pending_;
  std::size_t fed_;
  std::size_t work_;  ///< What was left at the start.
  Progress progress_;
};

/// Solves a round's cases on the first of the ranks. `leader` is rank 0's. Collective.
void play(const World& world, const Round& round, const CaseStore& store, Worker& worker,
          std::optional<Leader>& leader) {
  std::optional<Dispatcher> dispatcher;
  world.on_first_rank([&] {
    dispatcher.emplace(
        store.study().survey().groups, [&](std::size_t index) { return round.holds(store, index); },
        round.workers);
  });
  world.together([&] {
    if (world.rank() >= round.workers) return;
    if (world.rank() > 0) return follow(world, worker);
    std::jthread server;
    if (round.workers > 1)
      server = std::jthread(serve, std::cref(world), std::ref(*dispatcher), round.workers - 1);
    try {
      leader->lead(worker, *dispatcher);
    } catch (...) {
      dispatcher->abandon();
      throw;
    }
  });
}

/// The dataset is filled as the cases come, so that the disk works beside the solvers.
std::unique_ptr<Assembly> assemble_early(const CaseStore& store,
                                         const std::filesystem::path& dataset) {
  try {
    return std::make_unique<Assembly>(store, Failures(), dataset);
  } catch (const RunError&) {
    // The journals may still have room, and a fault that lasts is told in the end.
    return nullptr;
  }
}

}  // namespace

SweepOutcome sweep(const World& world, CaseStore& store, const ModelMaker& make_model,
                   const SnapshotSink& sink, const std::filesystem::path& dataset) {
  const std::vector<Round> rounds = plan_rounds(world, store);
  std::unique_ptr<Assembly> assembly;
  std::optional<Worker> worker;
  std::optional<Leader> leader;
  world.together([&] {
    if (world.size() > 1 && !World::allows_threads()) {
      throw RunError(
          "this MPI library lacks MPI_THREAD_MULTIPLE, which a sweep on several ranks needs.");
    }
    if (world.rank() == 0) {
      assembly = assemble_early(store, dataset);
      leader.emplace(store, sink, assembly.get());
    }
    worker.emplace(world.rank(), store.study(), make_model, store.journal_of(world.rank()),
                   assembly ? std::bind_front(&Assembly::put, assembly.get()) : RecordSink());
  });
  for (const Round& round : rounds) play(world, round, store, *worker, leader);
  worker.reset();
  SweepOutcome outcome = leader ? leader->outcome() : SweepOutcome();
  world.on_first_rank([&] {
    // Failures are a part of the layout.
    if (!outcome.failures.empty()) assembly.reset();
    if (!assembly) assembly = std::make_unique<Assembly>(store, outcome.failures, dataset);
    assembly->complete();
  });
  verify_dataset(world, store, dataset);
  return outcome;
}

}  // namespace fluxloop
