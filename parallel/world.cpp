#include "parallel/world.h"

#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <numeric>
#include <thread>

#include "core/error.h"
#include "core/progress.h"
#include "parallel/mpi_session.h"

namespace fluxloop {
namespace {

/// How long a rank that has failed waits for others with which it works in step.
constexpr double seconds_of_patience = 10;

/// For the messages of collective calls: the highest tag that every MPI allows.
constexpr int own_tag = 32767;

/// Sleeps briefly, and longer the longer a wait has lasted.
class Backoff {
 public:
  void sleep() {
    std::this_thread::sleep_for(std::chrono::microseconds(microseconds_));
    microseconds_ = std::min(microseconds_ + microseconds_ / 8, 2000);
  }

 private:
  int microseconds_ = 10;
};

/// Starts an operation and waits for it. MPI's own waits spin.
template <typename Start>
void complete(Start start, const std::function<void()>& overdue = {}) {
  MPI_Request request = MPI_REQUEST_NULL;
  start(&request);
  const Stopwatch watch;
  Backoff backoff;
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;) {
    if (overdue && watch.seconds() > seconds_of_patience) overdue();
    backoff.sleep();
  }
}

/// Texts of any length on their way. MPI counts in int, so they go in pieces.
class Transfers {
 public:
  explicit Transfers(MPI_Comm ranks) : ranks_(ranks) {}

  Transfers& send(const std::string& text, int rank) { return start(MPI_Isend, text, rank); }
  Transfers& receive(std::string& text, int rank) { return start(MPI_Irecv, text, rank); }
  void wait() {
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
  }

 private:
  template <typename Start, typename Text>
  Transfers& start(Start function, Text& text, int rank) {
    constexpr std::size_t piece = 1 << 30;
    for (std::size_t at = 0; at < text.size(); at += piece) {
      function(&text[at], static_cast<int>(std::min(piece, text.size() - at)), MPI_CHAR, rank,
               own_tag, ranks_, &requests_.emplace_back());
    }
    return *this;
  }

  MPI_Comm ranks_;
  std::vector<MPI_Request> requests_;
};

void reduce(MPI_Comm ranks, std::span<double> values, MPI_Op operation) {
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, operation,
                ranks);
}

/// What `work` throws, after a letter for its kind.
std::optional<std::string> fault_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const InputError& error) {
    return fmt::format("I{}", error.what());
  } catch (const std::bad_alloc&) {
    return "Rout of memory. \"fluxloop check\" estimates what a study needs.";
  } catch (const std::exception& error) {
    return fmt::format("R{}", error.what());
  }
  return std::nullopt;
}

}  // namespace

struct World::Communicator {
  Communicator() = default;
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator() {
    if (handle != MPI_COMM_WORLD) MPI_Comm_free(&handle);
  }

  operator MPI_Comm() const { return handle; }  // NOLINT(google-explicit-constructor)

  MPI_Comm handle = MPI_COMM_WORLD;
};

World::World() : World(under_launcher() ? std::make_shared<const Communicator>() : nullptr) {}

World::World(std::shared_ptr<const Communicator> communicator)
    : communicator_(std::move(communicator)) {
  if (!communicator_) return;
  start_mpi();
  MPI_Comm_rank(*communicator_, &rank_);
  MPI_Comm_size(*communicator_, &size_);
}

World World::split(int group) const {
  if (size_ == 1) return alone();
  auto part = std::make_shared<Communicator>();
  MPI_Comm_split(*communicator_, group, rank_, &part->handle);
  return World(std::move(part));
}

int World::communicator() const {
  return MPI_Comm_c2f(size_ == 1 ? MPI_COMM_SELF : communicator_->handle);
}

int World::ranks_on_this_machine() const {
  if (size_ == 1) return 1;
  Communicator machine;
  MPI_Comm_split_type(*communicator_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine.handle);
  int count = 0;
  MPI_Comm_size(machine, &count);
  return count;
}

bool World::allows_threads() {
  int level = 0;
  MPI_Query_thread(&level);
  return level == MPI_THREAD_MULTIPLE;
}

void World::send(int destination, int tag, std::string_view bytes) const {
  complete([&](MPI_Request* request) {
    MPI_Isend(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, destination, tag,
              *communicator_, request);
  });
}

World::Message World::receive() const {
  int arrived = 0;
  MPI_Status status{};
  for (Backoff backoff;; backoff.sleep()) {
    // A probe may look at its queue before it drains the network, so a message takes two to see.
    for (int tries = 0; tries < 2 && arrived == 0; ++tries)
      MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, *communicator_, &arrived, &status);
    if (arrived != 0) break;
  }
  int size = 0;
  MPI_Get_count(&status, MPI_BYTE, &size);
  Message message{status.MPI_SOURCE, status.MPI_TAG, std::string(size, '\0')};
  complete([&](MPI_Request* request) {
    MPI_Irecv(message.bytes.data(), size, MPI_BYTE, message.source, message.tag, *communicator_,
              request);
  });
  return message;
}

std::string World::broadcast(const std::string& text) const {
  return *first_of(text);
}

std::string World::gather(const std::string& text) const {
  if (size_ == 1) return text;
  const int length = static_cast<int>(text.size());
  std::vector<int> lengths(size_);
  MPI_Gather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, 0, *communicator_);
  std::vector<int> starts(size_);
  std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
  std::string all(starts.back() + lengths.back(), '\0');
  MPI_Gatherv(text.data(), length, MPI_CHAR, all.data(), lengths.data(), starts.data(), MPI_CHAR, 0,
              *communicator_);
  return all;
}

std::string World::scatter(const std::function<std::string(int)>& text_for) const {
  std::string own;
  std::uint64_t length = 0;
  // A long message moves only while both ends attend to it, so only its length is slept for.
  if (rank_ > 0) {
    complete([&](MPI_Request* request) {
      MPI_Irecv(&length, 1, MPI_UINT64_T, 0, own_tag, *communicator_, request);
    });
    own.resize(length);
    Transfers(*communicator_).receive(own, 0).wait();
  }
  for (int other = 1; rank_ == 0 && other < size_; ++other) {
    const std::string text = text_for(other);
    length = text.size();
    MPI_Send(&length, 1, MPI_UINT64_T, other, own_tag, *communicator_);
    Transfers(*communicator_).send(text, other).wait();
  }
  return own;
}

std::vector<std::string> World::exchange(std::span<const std::string> texts) const {
  if (size_ == 1) return {texts.front()};
  std::vector<std::uint64_t> lengths;
  for (const std::string& text : texts) lengths.push_back(text.size());
  MPI_Alltoall(MPI_IN_PLACE, 1, MPI_UINT64_T, lengths.data(), 1, MPI_UINT64_T, *communicator_);
  std::vector<std::string> received;
  for (const std::uint64_t length : lengths) received.emplace_back(length, '\0');
  Transfers transfers(*communicator_);
  for (int other = 0; other < size_; ++other)
    transfers.receive(received[other], other).send(texts[other], other);
  transfers.wait();
  return received;
}

void World::sum(std::span<double> values) const {
  if (size_ > 1) reduce(*communicator_, values, MPI_SUM);
}

void World::least(std::span<double> values) const {
  if (size_ > 1) reduce(*communicator_, values, MPI_MIN);
}

std::optional<std::string> World::first_of(const std::optional<std::string>& text,
                                           const std::function<void()>& overdue) const {
  if (size_ == 1) return text;
  int speaker = text ? rank_ : size_;
  complete(
      [&](MPI_Request* request) {
        MPI_Iallreduce(MPI_IN_PLACE, &speaker, 1, MPI_INT, MPI_MIN, *communicator_, request);
      },
      overdue);
  if (speaker == size_) return std::nullopt;
  std::string result = text.value_or("");
  int length = static_cast<int>(result.size());
  MPI_Bcast(&length, 1, MPI_INT, speaker, *communicator_);
  result.resize(length);
  MPI_Bcast(result.data(), length, MPI_CHAR, speaker, *communicator_);
  return result;
}

void World::agree(const std::optional<std::string>& fault,
                  const std::function<void()>& overdue) const {
  const std::optional<std::string> first = first_of(fault, overdue);
  if (!first) return;
  if (first->front() == 'I') throw InputError("{}", first->substr(1));
  throw RunError("{}", first->substr(1));
}

void World::together(const std::function<void()>& work) const {
  agree(fault_of(work), {});
}

void World::in_step(const std::function<void()>& work) const {
  const std::optional<std::string> fault = fault_of(work);
  agree(fault, [&] {
    if (fault) abort_job(fault->substr(1));
  });
}

std::vector<double> World::spread(
    std::size_t count, std::size_t size,
    const std::function<void(std::size_t, std::span<double>)>& work) const {
  std::vector<double> out(size);
  together([&] {
    for (std::size_t i = rank_; i < count; i += size_) work(i, out);
  });
  sum(out);
  return out;
}

void World::on_first_rank(const std::function<void()>& work) const {
  together([&] {
    if (rank_ == 0) work();
  });
}

}  // namespace fluxloop
