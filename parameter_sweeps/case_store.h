#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "parallel/world.h"
#include "parameter_sweeps/dataset.h"

namespace fluxloop {

/// The finished cases of a study in an output folder: those in its dataset.h5, and those in the
/// journals under unfinished/. Each fingerprint has a folder of its own there, so studies never
/// mix. Only rank 0 knows where the cases lie, and it must hold the output folder's lock.
class CaseStore {
 public:
  /// Finds the cases, and tells of work that cannot be used. A dataset that cannot is an
  /// InputError, unless the user has asked to overwrite it. Collective.
  CaseStore(const World& world, const Study& study, const std::filesystem::path& out,
            bool overwrite = false);
  ~CaseStore();
  CaseStore(const CaseStore&) = delete;
  CaseStore& operator=(const CaseStore&) = delete;

  [[nodiscard]] const Study& study() const { return *study_; }
  [[nodiscard]] const Recorder& recorder() const { return recorder_; }
  /// Where a worker of this job keeps its cases. No earlier job has written there.
  [[nodiscard]] std::filesystem::path journal_of(int worker) const;

  // For rank 0:
  /// Throws RunError if the case has gone, or been damaged, since it was found.
  [[nodiscard]] PackedRecord read(std::size_t index) const;
  [[nodiscard]] bool has(std::size_t index) const { return places_[index].exists(); }
  [[nodiscard]] std::size_t count_missing() const;
  /// How many earlier jobs ended with a case in hand that is still not finished, by its index.
  [[nodiscard]] const std::map<std::size_t, int>& interruptions() const { return interruptions_; }
  /// Notes that a case is an entry of a worker's journal.
  void note(std::size_t index, int worker, std::size_t entry);
  /// Whether the file is a dataset that holds only cases of this study and its design.
  [[nodiscard]] bool covers(const std::filesystem::path& dataset) const;
  /// Copies the cases that only the old dataset has into a journal, before that is replaced.
  void keep_dropped_cases() const;
  /// Removes the journals, once a dataset is in place, but for any with cases that it lacks.
  void discard_journals();

 private:
  /// An entry of a journal, or a row of the old dataset.
  struct Place {
    static constexpr std::uint32_t in_dataset = UINT32_MAX;
    static constexpr std::uint32_t nowhere = UINT32_MAX - 1;
    [[nodiscard]] bool exists() const { return journal != nowhere; }

    std::uint32_t journal = nowhere;  ///< The earlier ones come first, and then this job's.
    std::uint32_t entry = 0;
  };
  /// A case of earlier jobs. It has no place if it was only in hand.
  struct Finding {
    std::uint64_t key;
    Place place;
  };

  [[nodiscard]] std::filesystem::path journal_path(std::size_t journal) const;
  void require_one_study(const World& world) const;
  void open_folder(const std::filesystem::path& out);
  // Each of these reads this rank's share, and returns its findings as a message.
  [[nodiscard]] std::string scan_rows(const World& world);
  [[nodiscard]] std::string scan_journals(const World& world) const;
  /// Collective. No rank uses a dataset that one of them cannot.
  [[nodiscard]] std::string scan_dataset(const World& world, const std::filesystem::path& path,
                                         bool overwrite);
  void place_cases(std::string_view findings);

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
  std::vector<Finding> dropped_;  ///< Those of its cases that this design lacks.
  std::vector<Place> places_;
  std::map<std::size_t, int> interruptions_;
};

}  // namespace fluxloop
