#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "parameter_sweeps/record.h"

namespace fluxloop {

/// A record as it is stored: its rows one after another, each in its array's type.
class PackedRecord {
 public:
  explicit PackedRecord(std::string bytes);
  PackedRecord(std::span<const RecordArray> arrays, const Record& record);

  [[nodiscard]] std::string_view bytes() const { return bytes_; }
  /// The CRC-32 of the bytes.
  [[nodiscard]] std::uint32_t checksum() const { return checksum_; }
  /// The row of the array at `path`, which is one of those that it was packed by.
  [[nodiscard]] std::vector<double> row(std::span<const RecordArray> arrays,
                                        const std::string& path) const;

 private:
  std::string bytes_;
  std::uint32_t checksum_;
};

}  // namespace fluxloop
