#include "parameter_sweeps/journal.h"

#include <array>
#include <fstream>

#include "core/files.h"
#include "parallel/packet.h"

namespace fluxloop {
namespace {

/// Waiting for the disk after every case would cost more than a quick case does.
constexpr double seconds_between_syncs = 10;

/// Follows each record: its key, and that key mixed with its checksum.
using Trailer = std::array<std::uint64_t, 2>;

}  // namespace

const RawFile& Journal::file() {
  if (!file_) file_.emplace(path_, entries_ == 0 ? RawFile::Mode::create : RawFile::Mode::existing);
  return *file_;
}

// The key stands alone where the entry will start.
void Journal::take_up(std::uint64_t key) {
  file().write(size_, packed(key));
}

void Journal::give_up() {
  file().truncate(size_);
  if (entries_ > 0) return;
  file_.reset();
  std::filesystem::remove(path_);
}

std::size_t Journal::append(std::uint64_t key, const PackedRecord& record) {
  const std::string trailer = packed(Trailer{key, key ^ record.checksum()});
  file().write(size_, std::array<std::string_view, 2>{record.bytes(), trailer});
  size_ += record.bytes().size() + trailer.size();
  if (since_sync_.seconds() > seconds_between_syncs) sync();
  return entries_++;
}

void Journal::sync() {
  file().sync();
  since_sync_ = {};
}

// NFS shows a file's content only to those who open it after its writer has closed it.
void Journal::publish() {
  if (file_) file_->close();
  file_.reset();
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

std::optional<std::uint64_t> case_in_hand(const std::filesystem::path& path,
                                          std::size_t record_size) {
  std::uint64_t key = 0;
  const std::size_t size = std::filesystem::file_size(path);
  if (size % (record_size + sizeof(Trailer)) != sizeof key) return std::nullopt;
  std::ifstream file(path, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(size - sizeof key));
  if (!file.read(reinterpret_cast<char*>(&key), sizeof key)) return std::nullopt;
  return key;
}

}  // namespace fluxloop
