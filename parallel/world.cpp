#include "parallel/world.h"

#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "core/error.h"
#include "parallel/mpi_session.h"

namespace fluxloop {
namespace {

/// Starts an operation and waits for it. MPI's own waits spin.
template <typename Start>
void complete(Start start) {
  MPI_Request request = MPI_REQUEST_NULL;
  start(&request);
  Backoff backoff;
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;) backoff.sleep();
}

}  // namespace

void Backoff::sleep() {
  std::this_thread::sleep_for(std::chrono::microseconds(microseconds_));
  microseconds_ = std::min(microseconds_ + microseconds_ / 8, 2000);
}

World::World() {
  if (!under_launcher()) return;
  start_mpi();
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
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

std::optional<World::Message> World::try_receive() {
  int arrived = 0;
  MPI_Status status{};
  MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &arrived, &status);
  if (arrived == 0) return std::nullopt;
  int size = 0;
  MPI_Get_count(&status, MPI_BYTE, &size);
  Message message{status.MPI_SOURCE, status.MPI_TAG, std::string(size, '\0')};
  complete([&](MPI_Request* request) {
    MPI_Irecv(message.bytes.data(), size, MPI_BYTE, message.source, message.tag, MPI_COMM_WORLD,
              request);
  });
  return message;
}

World::Message World::receive() {
  for (Backoff backoff;; backoff.sleep()) {
    if (auto message = try_receive()) return std::move(*message);
  }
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
