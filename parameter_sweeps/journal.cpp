#include "parameter_sweeps/journal.h"

#include <zlib.h>

#include <cerrno>
#include <cstdint>
#include <system_error>

#include "core/error.h"

namespace fluxloop {
namespace {

// An entry is the case's index, its rows in the order of the arrays, and the CRC-32 of both.

std::uint64_t checksum(std::uint64_t index, const Record& record) {
  uLong sum = crc32_z(0, reinterpret_cast<const Bytef*>(&index), sizeof index);
  for (const auto& [path, row] : record) {
    if (!row.empty())
      sum = crc32_z(sum, reinterpret_cast<const Bytef*>(row.data()), row.size() * sizeof(double));
  }
  return sum;
}

template <typename T>
void put(std::ofstream& file, const T* values, std::size_t count) {
  file.write(reinterpret_cast<const char*>(values),
             static_cast<std::streamsize>(count * sizeof(T)));
}

template <typename T>
void get(std::ifstream& file, T* values, std::size_t count) {
  file.read(reinterpret_cast<char*>(values), static_cast<std::streamsize>(count * sizeof(T)));
}

}  // namespace

Journal::Journal(std::filesystem::path path, std::span<const RecordArray> arrays)
    : path_(std::move(path)), arrays_(arrays), file_(path_, std::ios::binary) {}

void Journal::append(std::size_t index, const Record& record) {
  const std::uint64_t sum = checksum(index, record);
  const std::uint64_t number = index;
  put(file_, &number, 1);
  for (const RecordArray& array : arrays_)
    put(file_, record.at(array.path).data(), array.row_size());
  put(file_, &sum, 1);
  if (!file_.flush()) {
    throw RunError("{}: cannot write it: {}. Every rank needs room in the output folder.",
                   path_.string(), std::generic_category().message(errno));
  }
}

void read_journal(const std::filesystem::path& path, std::span<const RecordArray> arrays,
                  const std::function<void(std::size_t, const Record&)>& visit) {
  std::ifstream file(path, std::ios::binary);
  Record record;
  for (const RecordArray& array : arrays) record[array.path].resize(array.row_size());
  while (true) {
    std::uint64_t index = 0;
    std::uint64_t sum = 0;
    get(file, &index, 1);
    for (const RecordArray& array : arrays) get(file, record[array.path].data(), array.row_size());
    get(file, &sum, 1);
    if (!file || sum != checksum(index, record)) return;
    visit(index, record);
  }
}

}  // namespace fluxloop
