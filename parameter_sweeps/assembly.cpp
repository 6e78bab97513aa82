#include "parameter_sweeps/assembly.h"

#include <algorithm>
#include <bit>

#include "parallel/packet.h"
#include "parameter_sweeps/raw_file.h"

namespace fluxloop {
namespace {

static_assert(std::endian::native == std::endian::little, "records are copied as they are");

/// Small records are written together, as many as stay in the processor's cache.
constexpr std::size_t batch_bytes = 1 << 20;
constexpr std::size_t largest_batch = 1024;
/// The disk works on so many bytes while the next are copied.
constexpr std::size_t bytes_between_syncs = 32 << 20;

PackedRecord padding(std::span<const RecordArray> arrays) {
  Record record;
  for (const RecordArray& array : arrays)
    record[array.path].assign(array.row_size(), array.padding());
  return {arrays, record};
}

/// What a rank fills.
struct Share {
  std::size_t first_row = 0;
  std::vector<std::size_t> offsets;  ///< Of the arrays, in the file.
  std::vector<CaseStore::Place> places;
};

std::vector<std::string> cut_into_shares(const std::vector<std::size_t>& offsets,
                                         std::span<const CaseStore::Place> places,
                                         std::size_t ranks) {
  std::vector<std::string> messages(ranks);
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    const std::size_t first = places.size() * rank / ranks;
    pack(messages[rank], first);
    pack_list(messages[rank], offsets);
    pack_list(messages[rank], places.subspan(first, places.size() * (rank + 1) / ranks - first));
  }
  return messages;
}

Share share_in(std::string_view message) {
  return {unpack<std::size_t>(message), unpack_list<std::size_t>(message),
          unpack_list<CaseStore::Place>(message)};
}

void fill(RawFile& file, const CaseStore& store, const Share& share) {
  const std::vector<RecordArray>& arrays = store.recorder().arrays();
  const std::size_t record_bytes = packed_size(arrays);
  const std::size_t batch = std::clamp<std::size_t>(batch_bytes / record_bytes, 1, largest_batch);
  std::size_t unsynced = 0;
  for (std::size_t done = 0; done < share.places.size(); done += batch) {
    const std::size_t row = share.first_row + done;
    std::vector<PackedRecord> records;
    for (std::size_t i = 0; i < std::min(batch, share.places.size() - done); ++i) {
      const CaseStore::Place& place = share.places[done + i];
      records.push_back(place.exists() ? store.read(row + i, place) : padding(arrays));
    }
    for (std::size_t i = 0, start = 0; i < arrays.size(); start += arrays[i++].row_bytes()) {
      std::vector<std::string_view> rows;
      for (const PackedRecord& record : records)
        rows.push_back(record.bytes().substr(start, arrays[i].row_bytes()));
      file.write(share.offsets[i] + row * arrays[i].row_bytes(), rows);
    }
    if ((unsynced += batch * record_bytes) >= bytes_between_syncs) {
      file.start_sync();
      unsynced = 0;
    }
  }
  file.sync();
  file.close();
}

}  // namespace

void assemble_dataset(const World& world, const CaseStore& store, const Failures& failures,
                      const std::filesystem::path& path) {
  std::vector<std::string> shares;
  world.on_first_rank([&] {
    std::vector<double> checksums;
    for (const CaseStore::Place& place : store.places())
      checksums.push_back(place.exists() ? place.checksum : -1.0);
    shares = cut_into_shares(lay_out_dataset(path, store.study(), failures, checksums),
                             store.places(), world.size());
  });
  // A rank may outlive a job that is killed. It gets its share only once it has the file open, so
  // it cannot write into the next job's file of that name.
  std::optional<RawFile> file;
  world.together([&] { file.emplace(path, RawFile::Mode::existing); });
  const std::string share = world.scatter(std::move(shares));
  world.together([&] { fill(*file, store, share_in(share)); });
}

}  // namespace fluxloop
