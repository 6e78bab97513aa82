// The ranks tell rank 0 only where in their journals a case lies. It reads the trainer's stream
// from there, so a slow trainer holds up no solver and costs no memory.
#include "parameter_sweeps/sweep.h"

#include <fmt/ranges.h>

#include <iomanip>
#include <iterator>
#include <sstream>
#include <thread>

#include "core/error.h"
#include "core/progress.h"
#include "parameter_sweeps/dispatcher.h"

namespace fluxloop {
namespace {

constexpr std::size_t most_failures_told = 10;

/// A request for work carries the reports on the last batch. A rank that gives up sends `quit`.
enum Tag : int { request, work, quit };

std::string to_message(std::span<const CaseReport> reports) {
  std::ostringstream message;
  for (const CaseReport& report : reports) {
    message << report.index << ' ' << report.worker << ' ' << report.entry << ' ' << report.seconds
            << ' ' << std::quoted(report.failure) << '\n';
  }
  return message.str();
}

std::vector<CaseReport> reports_in(const std::string& bytes) {
  std::istringstream message(bytes);
  std::vector<CaseReport> reports;
  for (CaseReport report; message >> report.index >> report.worker >> report.entry >>
                          report.seconds >> std::quoted(report.failure);)
    reports.push_back(report);
  return reports;
}

/// Answers the other workers until each has left. It has a thread of its own, which mostly sleeps,
/// so that they never wait for rank 0 to finish a case or a training step.
void serve(const World& world, Dispatcher& dispatcher) {
  for (int workers = world.size() - 1; workers > 0;) {
    const World::Message message = world.receive();
    if (message.tag == quit) {
      dispatcher.abandon();
      --workers;
      continue;
    }
    const auto batch = dispatcher.claim();
    world.send(message.source, work, fmt::format("{}", fmt::join(batch, " ")));
    dispatcher.deliver(reports_in(message.bytes));
    if (batch.empty()) --workers;
  }
}

void follow(const World& world, Worker& worker) {
  try {
    for (std::vector<CaseReport> reports;;) {
      world.send(0, request, to_message(reports));
      std::istringstream message(world.receive().bytes);
      const std::vector<std::size_t> batch(std::istream_iterator<std::size_t>(message), {});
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
  Leader(CaseStore& store, const SnapshotSink& sink)
      : store_(&store),
        sink_(&sink),
        order_(stream_order(store.study())),
        pending_(store.count_missing()),
        fed_(sink ? 0 : order_.size()),
        work_(sink ? order_.size() : pending_),
        progress_(sink ? "sweep and training" : "sweep") {}

  /// Feeds the sink in order, and solves cases whenever the next one has not come.
  SweepOutcome lead(Worker& worker, Dispatcher& dispatcher) {
    std::span<const std::size_t> own;
    while ((pending_ > 0 || streaming()) && !dispatcher.abandoned()) {
      if (streaming() && store_->has(order_[fed_])) {
        feed(order_[fed_++]);
      } else if (!own.empty() || !(own = dispatcher.claim()).empty()) {
        dispatcher.deliver(worker.solve(own.first(1)));
        own = own.subspan(1);
      } else {
        dispatcher.wait();
      }
      for (const CaseReport& report : dispatcher.collect()) note(report);
      const std::size_t left = streaming() ? order_.size() - fed_ : pending_;
      progress_.update(
          1 - static_cast<double>(left) / static_cast<double>(work_),
          fmt::format("{} of {} cases solved", order_.size() - pending_ - outcome_.failures.size(),
                      order_.size()));
    }
    return outcome_;
  }

 private:
  [[nodiscard]] bool streaming() const { return fed_ < order_.size() && outcome_.failures.empty(); }

  void feed(std::size_t index) const {
    const Study& study = store_->study();
    const PackedRecord record = store_->read(index);
    std::vector<std::vector<double>> rows;
    for (const auto& path : snapshot_arrays(study.base().problem->geometry().dimension() == 2))
      rows.push_back(record.row(store_->recorder().arrays(), path));
    (*sink_)(index, make_snapshots(std::move(rows), study.dataset().points));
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

  CaseStore* store_;
  const SnapshotSink* sink_;
  std::vector<std::size_t> order_;
  std::size_t pending_;
  std::size_t fed_;
  std::size_t work_;  ///< The cases that the progress counts.
  Progress progress_;
  SweepOutcome outcome_;
};

}  // namespace

SweepOutcome sweep(const World& world, CaseStore& store, const ModelMaker& make_model,
                   const SnapshotSink& sink, const std::filesystem::path& dataset) {
  const Study& study = store.study();
  std::optional<Worker> worker;
  std::optional<Dispatcher> dispatcher;
  world.together([&] {
    if (world.size() > 1 && !World::allows_threads()) {
      throw RunError(
          "this MPI library lacks MPI_THREAD_MULTIPLE, which a sweep on several ranks needs.");
    }
    worker.emplace(world.rank(), study, make_model, store.journal_of(world.rank()));
    if (world.rank() > 0) return;
    dispatcher.emplace(
        study.survey().groups, [&](std::size_t index) { return !store.has(index); }, world.size());
  });
  SweepOutcome outcome;
  world.together([&] {
    if (world.rank() > 0) return follow(world, *worker);
    std::jthread server;
    if (world.size() > 1) server = std::jthread(serve, std::cref(world), std::ref(*dispatcher));
    try {
      outcome = Leader(store, sink).lead(*worker, *dispatcher);
    } catch (...) {
      dispatcher->abandon();
      throw;
    }
  });
  worker.reset();
  world.on_first_rank([&] {
    assemble_dataset(dataset, study, outcome.failures,
                     [&](std::size_t index) { return store.read(index); });
  });
  return outcome;
}

}  // namespace fluxloop
