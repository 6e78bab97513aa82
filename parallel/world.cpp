#include "parallel/world.h"

#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <numeric>
#include <thread>

#include "core/error.h"
#include "parallel/mpi_session.h"

namespace fluxloop {
namespace {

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
void complete(Start start) {
  MPI_Request request = MPI_REQUEST_NULL;
  start(&request);
  Backoff backoff;
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;) backoff.sleep();
}

}  // namespace

World::World() {
  if (!under_launcher()) return;
  start_mpi();
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
}

int World::ranks_on_this_machine() const {
  if (size_ == 1) return 1;
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  int count = 0;
  MPI_Comm_size(machine, &count);
  MPI_Comm_free(&machine);
  return count;
}

bool World::allows_threads() {
  int level = 0;
  MPI_Query_thread(&level);
  return level == MPI_THREAD_MULTIPLE;
}

void World::send(int destination, int tag, std::string_view bytes) {
  complete([&](MPI_Request* request) {
    MPI_Isend(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, destination, tag,
              MPI_COMM_WORLD, request);
  });
}

World::Message World::receive() {
  int arrived = 0;
  MPI_Status status{};
  for (Backoff backoff;; backoff.sleep()) {
    // A probe may look at its queue before it drains the network, so a message takes two to see.
    for (int tries = 0; tries < 2 && arrived == 0; ++tries)
      MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &arrived, &status);
    if (arrived != 0) break;
  }
  int size = 0;
  MPI_Get_count(&status, MPI_BYTE, &size);
  Message message{status.MPI_SOURCE, status.MPI_TAG, std::string(size, '\0')};
  complete([&](MPI_Request* request) {
    MPI_Irecv(message.bytes.data(), size, MPI_BYTE, message.source, message.tag, MPI_COMM_WORLD,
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
  MPI_Gather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, 0, MPI_COMM_WORLD);
  std::vector<int> starts(size_);
  std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
  std::string all(starts.back() + lengths.back(), '\0');
  MPI_Gatherv(text.data(), length, MPI_CHAR, all.data(), lengths.data(), starts.data(), MPI_CHAR, 0,
              MPI_COMM_WORLD);
  return all;
}

std::optional<std::string> World::first_of(const std::optional<std::string>& text) const {
  if (size_ == 1) return text;
  int speaker = text ? rank_ : size_;
  complete([&](MPI_Request* request) {
    MPI_Iallreduce(MPI_IN_PLACE, &speaker, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD, request);
  });
  if (speaker == size_) return std::nullopt;
  std::string result = text.value_or("");
  int length = static_cast<int>(result.size());
  MPI_Bcast(&length, 1, MPI_INT, speaker, MPI_COMM_WORLD);
  result.resize(length);
  MPI_Bcast(result.data(), length, MPI_CHAR, speaker, MPI_COMM_WORLD);
  return result;
}

void World::together(const std::function<void()>& work) const {
  std::optional<std::string> fault;
  try {
    work();
  } catch (const InputError& error) {
    fault = fmt::format("I{}", error.what());
  } catch (const std::bad_alloc&) {
    fault = "Rout of memory. \"fluxloop check\" estimates what a study needs.";
  } catch (const std::exception& error) {
    fault = fmt::format("R{}", error.what());
  }
  fault = first_of(fault);
  if (!fault) return;
  if (fault->front() == 'I') throw InputError("{}", fault->substr(1));
  throw RunError("{}", fault->substr(1));
}

std::vector<double> World::spread(
    std::size_t count, std::size_t size,
    const std::function<void(std::size_t, std::span<double>)>& work) const {
  std::vector<double> out(size);
  together([&] {
    for (std::size_t i = rank_; i < count; i += size_) work(i, out);
  });
  if (size_ > 1)
    MPI_Allreduce(MPI_IN_PLACE, out.data(), static_cast<int>(size), MPI_DOUBLE, MPI_SUM,
                  MPI_COMM_WORLD);
  return out;
}

void World::on_first_rank(const std::function<void()>& work) const {
  together([&] {
    if (rank_ == 0) work();
  });
}

}  // namespace fluxloop
