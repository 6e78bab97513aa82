#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "parallel/world.h"
#include "parameter_sweeps/dataset.h"

namespace fluxloop {

/// The finished cases of a study in an output folder: those in its dataset.h5, and those in the
/// journals under unfinished/. Each fingerprint has a folder of its own there, so studies never
/// mix. Only rank 0 knows where the cases lie, and it must hold the output folder's lock.
class CaseStore {
 public:
  /// Finds the cases, and tells of work that cannot be used. Collective.
  CaseStore(const World& world, const Study& study, const std::filesystem::path& out);
  ~CaseStore();
  CaseStore(const CaseStore&) = delete;
  CaseStore& operator=(const CaseStore&) = delete;

  [[nodiscard]] const Study& study() const { return *study_; }
  [[nodiscard]] const Recorder& recorder() const { return recorder_; }
  /// Where a worker of this job keeps its cases. No earlier job has written there.
  [[nodiscard]] std::filesystem::path journal_of(int worker) const;

  // For rank 0:
  [[nodiscard]] bool has(std::size_t index) const;
  [[nodiscard]] std::size_t count_missing() const;
  /// Notes that a case is an entry of a worker's journal.
  void note(std::size_t index, int worker, std::size_t entry);
  /// Throws RunError if the case has gone, or been damaged, since it was found.
  [[nodiscard]] PackedRecord read(std::size_t index) const;
  /// Whether the file is a dataset of cases with this fingerprint.
  [[nodiscard]] bool matches(const std::filesystem::path& dataset) const;
  /// Copies the cases that only the old dataset has into a journal, before that is replaced.
  void keep_dropped_cases() const;
  /// Removes the journals, once a dataset is in place, but for any with cases that it lacks.
  void discard_journals();

 private:
  /// An entry of a journal, or a row of the dataset.
  struct Place {
    static constexpr std::uint32_t in_dataset = UINT32_MAX;
    static constexpr std::uint32_t nowhere = UINT32_MAX - 1;
    std::uint32_t journal = nowhere;  ///< The earlier ones come first, and then this job's.
    std::uint32_t entry = 0;
  };
  using Places = std::unordered_map<std::uint64_t, Place>;

  [[nodiscard]] std::filesystem::path journal_path(std::size_t journal) const;
  void require_one_study(const World& world) const;
  void open_folder(const std::filesystem::path& out);
  /// Reads a share of the earlier journals, and returns a list of their whole entries.
  [[nodiscard]] std::string scan_journals(const World& world) const;
  void find_in_dataset(const std::filesystem::path& path, Places& places);

  const Study* study_;
  Recorder recorder_;
  int workers_;
  std::string fingerprint_;
  std::filesystem::path folder_;
  std::string job_;
  std::vector<std::string> earlier_;
  /// For each earlier journal, whether it holds a case that this design lacks.
  std::vector<bool> has_other_cases_;
  std::optional<Dataset> dataset_;
  std::vector<std::pair<std::uint64_t, std::size_t>>
      dropped_;                ///< Its keys and rows that this design lacks.
  std::vector<Place> places_;  ///< By case.
};

}  // namespace fluxloop
