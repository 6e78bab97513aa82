#include "parameter_sweeps/packed_record.h"

#include <zlib.h>

#include <cstring>

#include "core/error.h"

namespace fluxloop {
namespace {

/// Calls `use` with a number of the type in which the array is stored.
template <typename Use>
void with_type(const RecordArray& array, Use use) {
  if (array.type == hdf5::Type::float64) use(double{});
  if (array.type == hdf5::Type::float32) use(float{});
  if (array.type == hdf5::Type::int32) use(std::int32_t{});
}

std::string pack(std::span<const RecordArray> arrays, const Record& record) {
  std::string bytes(packed_size(arrays), '\0');
  char* next = bytes.data();
  for (const RecordArray& array : arrays) {
    const std::vector<double>& row = record.at(array.path);
    if (row.size() != array.row_size())
      throw RunError("the solver gave {} numbers for {}, not {}.", row.size(), array.path,
                     array.row_size());
    with_type(array, [&](auto stored) {
      for (const double value : row) {
        stored = static_cast<decltype(stored)>(value);
        std::memcpy(next, &stored, sizeof stored);
        next += sizeof stored;
      }
    });
  }
  return bytes;
}

}  // namespace

PackedRecord::PackedRecord(std::string bytes)
    : bytes_(std::move(bytes)),
      checksum_(crc32_z(0, reinterpret_cast<const Bytef*>(bytes_.data()), bytes_.size())) {}

PackedRecord::PackedRecord(std::span<const RecordArray> arrays, const Record& record)
    : PackedRecord(pack(arrays, record)) {}

std::vector<double> PackedRecord::row(std::span<const RecordArray> arrays,
                                      const std::string& path) const {
  const char* next = bytes_.data();
  std::vector<double> values;
  for (const RecordArray& array : arrays) {
    if (array.path != path) {
      next += array.row_bytes();
      continue;
    }
    values.resize(array.row_size());
    with_type(array, [&](auto stored) {
      for (double& value : values) {
        std::memcpy(&stored, next, sizeof stored);
        value = stored;
        next += sizeof stored;
      }
    });
  }
  return values;
}

}  // namespace fluxloop
