#pragma once

#include <filesystem>
#include <optional>

#include "parallel/world.h"
#include "parameter_sweeps/case_store.h"
#include "parameter_sweeps/raw_file.h"

namespace fluxloop {

/// A dataset in the making. Rank 0 lays the file out, and then any rank can fill any case's rows.
class Assembly {
 public:
  /// Only rank 0 need know the failures. The world and the store must outlive this. Collective.
  Assembly(const World& world, const CaseStore& store, const Failures& failures,
           const std::filesystem::path& path);

  /// Fills the rows of a case.
  void put(std::size_t index, const PackedRecord& record);
  /// Fills those of the `cases` from the store, or with padding if it lacks them, and waits until
  /// all are on the disk. Rank 0 names them in ascending order, and the ranks share them equally.
  /// Collective.
  void complete(std::span<const std::size_t> cases);

 private:
  struct Row {
    std::size_t index;
    CaseStore::Place place;
  };

  void put_run(std::size_t first, std::span<const std::string_view> records,
               std::span<const double> checksums);
  void copy_run(std::span<const Row> run);
  void copy(std::span<const Row> rows);

  const World* world_;
  const CaseStore* store_;
  std::optional<RawFile> file_;
  std::vector<std::size_t> offsets_;
  std::size_t unsynced_bytes_ = 0;
};

}  // namespace fluxloop
