#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "core/progress.h"
#include "parameter_sweeps/packed_record.h"
#include "parameter_sweeps/raw_file.h"

namespace fluxloop {

/// One worker's finished cases, appended with a key and a checksum each. Unlike an HDF5 file, it
/// keeps every whole case when the writer is killed. Failures are RunErrors.
class Journal {
 public:
  /// The file is made with the first case.
  explicit Journal(std::filesystem::path path) : path_(std::move(path)) {}

  /// Notes which case is in hand, until it is appended or given up.
  void take_up(std::uint64_t key);
  void give_up();
  /// Returns the entry's number. From then on the case survives the death of this process.
  std::size_t append(std::uint64_t key, const PackedRecord& record);
  /// Waits until the entries so far are on the disk.
  void sync();
  /// Lets other machines read the entries so far.
  void publish();

 private:
  const RawFile& file();

  std::filesystem::path path_;
  std::optional<RawFile> file_;
  std::size_t entries_ = 0;
  std::size_t size_ = 0;  ///< Of those, in bytes.
  Stopwatch since_sync_;
};

struct JournalEntry {
  std::uint64_t key = 0;
  PackedRecord record;
};

/// An entry of a journal whose records have `record_size` bytes; nothing if it is cut off or
/// damaged.
[[nodiscard]] std::optional<JournalEntry> read_entry(const std::filesystem::path& path,
                                                     std::size_t record_size, std::size_t entry);

/// The entries that the file is long enough for.
[[nodiscard]] std::size_t count_entries(const std::filesystem::path& path, std::size_t record_size);

/// The key of the case that the journal's worker had in hand when it died, if it had one.
[[nodiscard]] std::optional<std::uint64_t> case_in_hand(const std::filesystem::path& path,
                                                        std::size_t record_size);

}  // namespace fluxloop
