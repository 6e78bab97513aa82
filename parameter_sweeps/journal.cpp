#include "parameter_sweeps/journal.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

#include "core/error.h"
#include "core/files.h"

namespace fluxloop {
namespace {

/// Waiting for the disk after every case would cost more than a quick case does.
constexpr double seconds_between_syncs = 10;

/// Follows each record: its key, and that key mixed with its checksum.
using Trailer = std::array<std::uint64_t, 2>;

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

}  // namespace

Journal::~Journal() {
  if (descriptor_ >= 0) close(descriptor_);
}

void Journal::check(bool succeeded) const {
  if (succeeded) return;
  throw RunError(
      "{}: cannot write it: {}. Every rank must see the output folder, and have room there.",
      path_.string(), std::generic_category().message(errno));
}

std::size_t Journal::append(std::uint64_t key, const PackedRecord& record) {
  if (descriptor_ < 0) {
    const int creation = entries_ == 0 ? O_CREAT | O_EXCL : 0;
    descriptor_ = open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | creation, 0666);
    check(descriptor_ >= 0);
  }
  const Trailer trailer{key, key ^ record.checksum()};
  check(write_all(descriptor_, record.bytes()) &&
        write_all(descriptor_, {reinterpret_cast<const char*>(trailer.data()), sizeof trailer}));
  if (since_sync_.seconds() > seconds_between_syncs) {
    check(fdatasync(descriptor_) == 0);
    since_sync_ = {};
  }
  return entries_++;
}

// NFS shows a file's content only to those who open it after its writer has closed it.
void Journal::publish() {
  if (descriptor_ >= 0) check(close(std::exchange(descriptor_, -1)) == 0);
}

std::optional<JournalEntry> read_entry(const std::filesystem::path& path, std::size_t record_size,
                                       std::size_t entry) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes(record_size, '\0');
  Trailer trailer{};
  file.seekg(static_cast<std::streamoff>(entry * (record_size + sizeof trailer)));
  file.read(bytes.data(), std::ssize(bytes));
  file.read(reinterpret_cast<char*>(trailer.data()), sizeof trailer);
  if (!file) return std::nullopt;
  JournalEntry result{trailer[0], PackedRecord(std::move(bytes))};
  if (trailer[1] != (result.key ^ result.record.checksum())) return std::nullopt;
  return result;
}

std::size_t count_entries(const std::filesystem::path& path, std::size_t record_size) {
  require_readable(path);
  return std::filesystem::file_size(path) / (record_size + sizeof(Trailer));
}

}  // namespace fluxloop
