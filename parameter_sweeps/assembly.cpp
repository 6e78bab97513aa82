#include "parameter_sweeps/assembly.h"

#include <algorithm>
#include <array>
#include <bit>

#include "parallel/broadcast.h"

namespace fluxloop {
namespace {

static_assert(std::endian::native == std::endian::little, "records are copied as they are");

/// Small records are written together, as many as stay in the processor's cache.
constexpr std::size_t run_bytes = 1 << 20;
constexpr std::size_t longest_run = 1024;
/// The disk works on so many bytes while the next are made.
constexpr std::size_t bytes_between_syncs = 16 << 20;
constexpr double checksum_of_a_failure = -1;

PackedRecord padding(std::span<const RecordArray> arrays) {
  Record record;
  for (const RecordArray& array : arrays)
    record[array.path].assign(array.row_size(), array.padding());
  return {arrays, record};
}

}  // namespace

Assembly::Assembly(const World& world, const CaseStore& store, const Failures& failures,
                   const std::filesystem::path& path)
    : world_(&world), store_(&store) {
  world.on_first_rank([&] {
    std::filesystem::remove(path);
    offsets_ = lay_out_dataset(path, store.study(), failures);
  });
  // A rank may outlive a job that is killed. It learns the layout only once it has the file open,
  // so it cannot write into the next job's file of that name.
  world.together([&] { file_.emplace(path, RawFile::Mode::existing); });
  offsets_ = of_first_rank(world, offsets_);
}

void Assembly::put_run(std::size_t first, std::span<const std::string_view> records,
                       std::span<const double> checksums) {
  const std::vector<RecordArray>& arrays = store_->recorder().arrays();
  std::vector<std::string_view> rows(records.size());
  for (std::size_t i = 0, start = 0; i < arrays.size(); ++i) {
    const std::size_t size = arrays[i].row_bytes();
    for (std::size_t k = 0; k < rows.size(); ++k) rows[k] = records[k].substr(start, size);
    file_->write(offsets_[i] + first * size, rows);
    start += size;
  }
  std::string bytes;
  pack_values(bytes, checksums);
  file_->write(offsets_.back() + first * sizeof(double), bytes);
  // Short rows share pages with others that come later, which the disk would write again and again.
  const std::size_t written = records.size() * records.front().size();
  if (written >= run_bytes / 2) unsynced_bytes_ += written;
  if (unsynced_bytes_ < bytes_between_syncs) return;
  file_->start_sync();
  unsynced_bytes_ = 0;
}

void Assembly::put(std::size_t index, const PackedRecord& record) {
  put_run(index, std::array{record.bytes()}, std::array{static_cast<double>(record.checksum())});
}

void Assembly::copy_run(std::span<const Row> run) {
  std::vector<PackedRecord> records;
  std::vector<double> checksums;
  for (const auto& [index, place] : run) {
    records.push_back(place.exists() ? store_->read(index, place)
                                     : padding(store_->recorder().arrays()));
    checksums.push_back(place.exists() ? records.back().checksum() : checksum_of_a_failure);
  }
  std::vector<std::string_view> bytes(records.size());
  std::ranges::transform(records, bytes.begin(), &PackedRecord::bytes);
  put_run(run.front().index, bytes, checksums);
}

void Assembly::copy(std::span<const Row> rows) {
  const std::size_t most =
      std::min(run_bytes / packed_size(store_->recorder().arrays()), longest_run);
  while (!rows.empty()) {
    std::size_t count = 1;
    while (count < std::min(most, rows.size()) && rows[count].index == rows[0].index + count)
      ++count;
    copy_run(rows.first(count));
    rows = rows.subspan(count);
  }
}

void Assembly::complete(std::span<const std::size_t> cases) {
  const auto share_of = [&](int rank) {
    const std::size_t ranks = world_->size();
    std::vector<Row> rows;
    for (std::size_t i = cases.size() * rank / ranks; i < cases.size() * (rank + 1) / ranks; ++i)
      rows.push_back({cases[i], store_->place(cases[i])});
    return rows;
  };
  const std::string share = world_->scatter([&](int rank) { return packed(share_of(rank)); });
  world_->together([&] {
    copy(world_->rank() == 0 ? share_of(0) : unpacked<std::vector<Row>>(share));
    file_->sync();
    file_->close();
  });
}

}  // namespace fluxloop
