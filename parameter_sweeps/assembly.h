#pragma once

#include <filesystem>
#include <optional>

#include "parallel/world.h"
#include "parameter_sweeps/case_store.h"
#include "parameter_sweeps/raw_file.h"

namespace fluxloop {

/// A dataset in the making, which rank 0 alone writes. An NFS client writes whole cached pages, so
/// writers on several machines would undo each other's rows.
class Assembly {
 public:
  /// Lays the file out. The store must outlive this.
  Assembly(const CaseStore& store, const Failures& failures, const std::filesystem::path& path);

  /// Fills the rows of a case.
  void put(std::size_t index, const PackedRecord& record);
  /// Fills those of the cases from the store, or with padding if it lacks them. It passes over any
  /// that are filled already.
  void copy(std::span<const std::size_t> cases);
  /// Fills all that are left, and waits until the file is on the disk.
  void complete();

 private:
  void put_run(std::size_t first, std::span<const std::string_view> records,
               std::span<const double> checksums);
  void copy_run(std::span<const std::size_t> run);

  const CaseStore* store_;
  std::vector<std::size_t> offsets_;
  RawFile file_;
  std::vector<bool> filled_;
  std::size_t unsynced_bytes_ = 0;
};

/// Reads back a dataset that is complete, with each rank taking a share of its rows. Throws
/// RunError unless it is as it was written. Collective.
void verify_dataset(const World& world, const CaseStore& store, const std::filesystem::path& path);

}  // namespace fluxloop
