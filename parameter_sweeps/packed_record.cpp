#include "parameter_sweeps/packed_record.h"

#include "core/checksum.h"
#include "core/error.h"
#include "parallel/packet.h"

namespace fluxloop {
namespace {

/// Calls `use` with a number of the type in which the array is stored.
template <typename Use>
void with_type(const RecordArray& array, Use use) {
  if (array.type == hdf5::Type::float64) use(double{});
  if (array.type == hdf5::Type::float32) use(float{});
  if (array.type == hdf5::Type::int32) use(std::int32_t{});
}

std::string pack_rows(std::span<const RecordArray> arrays, const Record& record) {
  std::string bytes;
  bytes.reserve(packed_size(arrays));
  for (const RecordArray& array : arrays) {
    const std::vector<double>& row = record.at(array.path);
    if (row.size() != array.row_size())
      throw RunError("the solver gave {} numbers for {}, not {}.", row.size(), array.path,
                     array.row_size());
    with_type(array, [&]<typename Stored>(Stored) {
      if constexpr (std::is_same_v<Stored, double>) {
        pack_values(bytes, row);
      } else {
        pack_values(bytes, std::vector<Stored>(row.begin(), row.end()));
      }
    });
  }
  return bytes;
}

}  // namespace

PackedRecord::PackedRecord(std::string bytes)
    : bytes_(std::move(bytes)), checksum_(checksum_of(bytes_)) {}

PackedRecord::PackedRecord(std::span<const RecordArray> arrays, const Record& record)
    : PackedRecord(pack_rows(arrays, record)) {}

std::vector<double> PackedRecord::row(std::span<const RecordArray> arrays,
                                      const std::string& path) const {
  std::string_view rest = bytes_;
  std::vector<double> values;
  for (const RecordArray& array : arrays) {
    if (array.path != path) {
      rest.remove_prefix(array.row_bytes());
      continue;
    }
    with_type(array, [&]<typename Stored>(Stored) {
      std::vector<Stored> stored(array.row_size());
      unpack_values(rest, std::span(stored));
      values.assign(stored.begin(), stored.end());
    });
  }
  return values;
}

}  // namespace fluxloop
