#include "parameter_sweeps/assembly.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "core/error.h"
#include "parallel/packet.h"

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

std::vector<std::size_t> lay_out_anew(const std::filesystem::path& path, const Study& study,
                                      const Failures& failures) {
  // HDF5 holds on to a file that it could not close, and would refuse to open that again.
  std::filesystem::remove(path);
  return lay_out_dataset(path, study, failures);
}

}  // namespace

Assembly::Assembly(const CaseStore& store, const Failures& failures,
                   const std::filesystem::path& path)
    : store_(&store),
      offsets_(lay_out_anew(path, store.study(), failures)),
      file_(path, RawFile::Mode::existing),
      filled_(store.study().design().size()) {}

void Assembly::put_run(std::size_t first, std::span<const std::string_view> records,
                       std::span<const double> checksums) {
  const std::vector<RecordArray>& arrays = store_->recorder().arrays();
  std::vector<std::string_view> rows(records.size());
  for (std::size_t i = 0, start = 0; i < arrays.size(); ++i) {
    const std::size_t size = arrays[i].row_bytes();
    for (std::size_t k = 0; k < rows.size(); ++k) rows[k] = records[k].substr(start, size);
    file_.write(offsets_[i] + first * size, rows);
    start += size;
  }
  std::string bytes;
  pack_values(bytes, checksums);
  file_.write(offsets_.back() + first * sizeof(double), bytes);
  for (std::size_t k = 0; k < records.size(); ++k) filled_[first + k] = true;
  // Short rows share pages with others that come later, which the disk would write again and again.
  const std::size_t written = records.size() * records.front().size();
  if (written >= run_bytes / 2) unsynced_bytes_ += written;
  if (unsynced_bytes_ < bytes_between_syncs) return;
  file_.start_sync();
  unsynced_bytes_ = 0;
}

void Assembly::put(std::size_t index, const PackedRecord& record) {
  put_run(index, std::array{record.bytes()}, std::array{static_cast<double>(record.checksum())});
}

void Assembly::copy_run(std::span<const std::size_t> run) {
  std::vector<PackedRecord> records;
  std::vector<double> checksums;
  for (const std::size_t index : run) {
    const bool exists = store_->has(index);
    records.push_back(exists ? store_->read(index) : padding(store_->recorder().arrays()));
    checksums.push_back(exists ? records.back().checksum() : checksum_of_a_failure);
  }
  std::vector<std::string_view> bytes(records.size());
  std::ranges::transform(records, bytes.begin(), &PackedRecord::bytes);
  put_run(run.front(), bytes, checksums);
}

void Assembly::copy(std::span<const std::size_t> cases) {
  const std::size_t most =
      std::min(run_bytes / packed_size(store_->recorder().arrays()), longest_run);
  for (std::size_t count = 0; !cases.empty(); cases = cases.subspan(count)) {
    count = 1;
    if (filled_[cases[0]]) continue;
    while (count < std::min(most, cases.size()) && cases[count] == cases[0] + count &&
           !filled_[cases[count]])
      ++count;
    copy_run(cases.first(count));
  }
}

void Assembly::complete() {
  std::vector<std::size_t> cases(filled_.size());
  std::iota(cases.begin(), cases.end(), 0);
  copy(cases);
  file_.sync();
  file_.drop_from_cache();
  file_.close();
}

void verify_dataset(const World& world, const CaseStore& store, const std::filesystem::path& path) {
  const auto fail = [&](const std::string& what) {
    throw RunError("{}: {} cannot be read back as it was written. Check the file system.",
                   path.string(), what);
  };
  world.together([&] {
    try {
      Dataset dataset(path);
      if (world.rank() == 0) dataset.require_description(store.study());
      dataset.open_records(store.recorder().arrays());
      const auto [first, last] = dataset.share_of_rows(world.rank(), world.size());
      if (const auto damaged = dataset.first_damaged(first, last))
        fail(store.study().describe_case(*damaged));
    } catch (const InputError&) {
      fail("the file");
    }
  });
}

}  // namespace fluxloop
