#include "parameter_sweeps/sweep.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <deque>
#include <thread>

#include "core/error.h"
#include "core/progress.h"
#include "parameter_sweeps/dataset.h"
#include "parameter_sweeps/dispatcher.h"
#include "parameter_sweeps/journal.h"

namespace fluxloop {
namespace {

using Batch = Dispatcher::Batch;

/// The snapshots that may wait on rank 0 for the sink.
constexpr double window_bytes = 256e6;
constexpr std::size_t largest_batch = 64;

enum Tag : int { request, work, result, failure };

// Messages are arrays of doubles. A result holds the case's position in the stream, the seconds
// that it took, and then its rows of the snapshots' arrays.
std::string pack(std::span<const double> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

std::vector<double> unpack(std::string_view bytes) {
  std::vector<double> values(bytes.size() / sizeof(double));
  std::memcpy(values.data(), bytes.data(), bytes.size());
  return values;
}

std::size_t position_of(std::string_view message) {
  return static_cast<std::size_t>(unpack(message.substr(0, sizeof(double)))[0]);
}

std::filesystem::path journal_path(const std::filesystem::path& dataset, int rank) {
  return fmt::format("{}.journal.{}", dataset.string(), rank);
}

/// What each rank does with a case.
class Worker {
 public:
  Worker(const Study& study, std::function<std::unique_ptr<FieldModel>()> make_model,
         const std::filesystem::path& journal, bool streaming)
      : study_(&study),
        make_model_(std::move(make_model)),
        order_(stream_order(study)),
        recorder_(study),
        journal_(journal, recorder_.arrays()) {
    if (streaming) streamed_ = snapshot_arrays(study.base().problem->geometry().dimension() == 2);
  }

  [[nodiscard]] const std::vector<std::size_t>& order() const { return order_; }

  /// Solves and records a case, and returns the message about it.
  [[nodiscard]] std::string solve(std::size_t position) {
    if (!model_) model_ = make_model_();
    const Stopwatch watch;
    const std::size_t index = order_[position];
    Record record;
    try {
      const Case job = study_->make_case(index);
      record = recorder_.record(index, job, *model_->solve(job));
    } catch (const RunError& error) {
      throw RunError("{}: {}", study_->describe_case(index), error.what());
    }
    journal_.append(index, record);
    std::string message = pack(std::array{static_cast<double>(position), watch.seconds()});
    for (const std::string& path : streamed_) message += pack(record.at(path));
    return message;
  }

  /// From the part of a message that follows its head.
  [[nodiscard]] Snapshots snapshots(std::span<const double> body) const {
    std::vector<std::vector<double>> rows;
    for (const std::string& path : streamed_) {
      const auto row =
          body.first(std::ranges::find(recorder_.arrays(), path, &RecordArray::path)->row_size());
      rows.emplace_back(row.begin(), row.end());
      body = body.subspan(row.size());
    }
    return make_snapshots(std::move(rows), study_->dataset().points);
  }

 private:
  const Study* study_;
  std::function<std::unique_ptr<FieldModel>()> make_model_;
  std::unique_ptr<FieldModel> model_;
  std::vector<std::size_t> order_;
  Recorder recorder_;
  Journal journal_;
  std::vector<std::string> streamed_;
};

/// Cuts the groups into batches that are small enough to give every rank several.
Dispatcher make_dispatcher(const Study& study, std::size_t ranks, bool streaming) {
  const double case_bytes = (study.base().problem->geometry().dimension() == 2 ? 72.0 : 48.0) *
                            study.dataset().points * static_cast<double>(study.survey().frames);
  const std::size_t cases = study.design().size();
  const std::size_t window =
      streaming ? std::max<std::size_t>(static_cast<std::size_t>(window_bytes / case_bytes), 2)
                : cases;
  const std::size_t size =
      std::clamp<std::size_t>(std::min(cases, window) / (2 * ranks), 1, largest_batch);
  std::vector<Batch> batches;
  std::size_t begin = 0;
  for (const auto& group : study.survey().groups) {
    for (const std::size_t end = begin + group.size(); begin < end; begin = batches.back().end) {
      batches.push_back({begin, std::min(begin + size, end)});
    }
  }
  return {std::move(batches), window};
}

/// Answers the other ranks until each has left. It has a thread of its own, which mostly sleeps,
/// so that they never wait for rank 0 to finish a case or a training step.
void serve(Dispatcher& dispatcher, int workers) {
  std::deque<int> asking;
  for (Backoff backoff; workers > 0;) {
    if (auto message = World::try_receive()) {
      backoff = {};
      if (message->tag == request) asking.push_back(message->source);
      if (message->tag == result) {
        const std::size_t position = position_of(message->bytes);
        dispatcher.deliver(position, std::move(message->bytes));
      }
      if (message->tag == failure) {
        dispatcher.abandon();
        --workers;
      }
    } else if (const auto batch = asking.empty() ? std::nullopt : dispatcher.claim()) {
      World::send(
          asking.front(), work,
          pack(std::array{static_cast<double>(batch->begin), static_cast<double>(batch->end)}));
      asking.pop_front();
      if (batch->begin == batch->end) --workers;
    } else {
      backoff.sleep();
    }
  }
}

void follow(Worker& worker) {
  try {
    while (true) {
      World::send(0, request, {});
      const std::vector<double> batch = unpack(World::receive().bytes);
      if (batch[0] == batch[1]) return;
      for (auto position = static_cast<std::size_t>(batch[0]);
           position < static_cast<std::size_t>(batch[1]); ++position) {
        World::send(0, result, worker.solve(position));
      }
    }
  } catch (...) {
    World::send(0, failure, {});
    throw;
  }
}

/// Feeds the sink in order, and solves cases whenever the next one has not come. Returns the
/// seconds that all ranks spent solving.
double lead(Worker& worker, Dispatcher& dispatcher, const SnapshotSink& sink) {
  const std::vector<std::size_t>& order = worker.order();
  Progress progress(sink ? "sweep and training" : "sweep");
  double solving = 0;
  Batch own;
  for (std::size_t taken = 0; taken < order.size() && !dispatcher.abandoned();) {
    // A batch in hand comes first, as it may hold the case that the others' results wait for.
    if (own.begin < own.end) {
      dispatcher.deliver(own.begin, worker.solve(own.begin));
      ++own.begin;
    }
    bool idle = own.begin == own.end;
    while (const auto message = dispatcher.take()) {
      idle = false;
      const std::vector<double> values = unpack(*message);
      solving += values[1];
      if (sink) sink(order[taken], worker.snapshots(std::span(values).subspan(2)));
      ++taken;
      const std::size_t done =
          sink ? taken
               : std::min(dispatcher.delivered(), order.size() - (taken < order.size() ? 1 : 0));
      progress.update(static_cast<double>(done) / static_cast<double>(order.size()),
                      fmt::format("{} of {} cases solved", dispatcher.delivered(), order.size()));
    }
    if (!idle) continue;
    own = dispatcher.claim().value_or(Batch{});
    if (own.begin == own.end) dispatcher.wait();
  }
  return solving;
}

}  // namespace

std::vector<std::size_t> stream_order(const Study& study) {
  std::vector<std::size_t> order;
  for (const auto& group : study.survey().groups)
    order.insert(order.end(), group.begin(), group.end());
  return order;
}

SweepTimes sweep(const World& world, const Study& study,
                 const std::function<std::unique_ptr<FieldModel>()>& make_model,
                 const SnapshotSink& sink, const std::filesystem::path& dataset) {
  const Stopwatch watch;
  std::optional<Worker> worker;
  world.together([&] {
    if (world.size() > 1 && !World::allows_threads()) {
      throw RunError(
          "this MPI library lacks MPI_THREAD_MULTIPLE, which a sweep on several ranks needs.");
    }
    worker.emplace(study, make_model, journal_path(dataset, world.rank()), static_cast<bool>(sink));
  });
  SweepTimes times;
  world.together([&] {
    if (world.rank() > 0) {
      follow(*worker);
    } else {
      Dispatcher dispatcher = make_dispatcher(study, world.size(), static_cast<bool>(sink));
      std::jthread server;
      if (world.size() > 1) server = std::jthread(serve, std::ref(dispatcher), world.size() - 1);
      try {
        times.solving = lead(*worker, dispatcher, sink);
      } catch (...) {
        dispatcher.abandon();
        throw;
      }
    }
    worker.reset();
  });
  world.on_first_rank([&] {
    std::vector<std::filesystem::path> journals;
    for (int rank = 0; rank < world.size(); ++rank) journals.push_back(journal_path(dataset, rank));
    assemble_dataset(dataset, study, stream_order(study), journals);
    for (const auto& journal : journals) std::filesystem::remove(journal);
  });
  times.wall = watch.seconds();
  return times;
}

}  // namespace fluxloop
