#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <span>

#include "parameter_sweeps/record.h"

namespace fluxloop {

/// One rank's finished cases, appended with a checksum each. Unlike an HDF5 file, it stays readable
/// up to its last whole case when the writer is killed.
class Journal {
 public:
  Journal(std::filesystem::path path, std::span<const RecordArray> arrays);

  /// Throws RunError if the case cannot be written.
  void append(std::size_t index, const Record& record);

 private:
  std::filesystem::path path_;
  std::span<const RecordArray> arrays_;
  std::ofstream file_;
};

/// Calls `visit` for each case up to the first that is cut off or damaged.
void read_journal(const std::filesystem::path& path, std::span<const RecordArray> arrays,
                  const std::function<void(std::size_t index, const Record&)>& visit);

}  // namespace fluxloop
