#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/hdf5.h"
#include "core/stored_study.h"
#include "core/trainer.h"
#include "parameter_sweeps/packed_record.h"

namespace fluxloop {

inline constexpr const char* dataset_name = "dataset.h5";

/// The reason why each case failed, by its index.
using Failures = std::map<std::size_t, std::string>;

/// The cases in the order in which they are handed out and trained on: those that share work come
/// together. It does not depend on the number of ranks.
[[nodiscard]] std::vector<std::size_t> stream_order(const Study& study);

/// Writes the dataset of a study but for its records. Returns where in the file each of their
/// arrays starts, and last where their checksums do, which are doubles.
[[nodiscard]] std::vector<std::size_t> lay_out_dataset(const std::filesystem::path& path,
                                                       const Study& study,
                                                       const Failures& failures);

/// A stored sweep, open for reading. Damage is an InputError.
class Dataset {
 public:
  explicit Dataset(const std::filesystem::path& path);

  /// The study that made it, with the surrogates and the tolerance of `asked`. Throws InputError
  /// if `asked` is about another device.
  [[nodiscard]] Study study_for(const Study& asked) const;

  [[nodiscard]] const std::vector<bool>& held_out() const { return held_out_; }
  /// Without the cases that failed.
  [[nodiscard]] const std::vector<std::size_t>& stream_order() const { return order_; }
  [[nodiscard]] Snapshots snapshots(std::size_t index) const;
  /// A case's row of the array at this path.
  [[nodiscard]] std::vector<double> row(const std::string& path, std::size_t index) const;
  [[nodiscard]] GridAxes section() const;

  /// "fluxloop" and the version that made it.
  [[nodiscard]] std::string written_by() const { return file_.text("written_by"); }
  [[nodiscard]] StoredStudy stored_study() const { return StoredStudy(file_); }
  /// Of the study that made it.
  [[nodiscard]] std::string fingerprint() const;
  /// For the rows from `first` up to `last`, given the parameters of a study with that fingerprint.
  [[nodiscard]] std::vector<std::uint64_t> case_keys(std::span<const Parameter> parameters,
                                                     std::size_t first, std::size_t last) const;
  /// Whether it holds a case that the design of such a study lacks.
  [[nodiscard]] bool has_cases_beyond(const Study& study) const;
  /// Throws InputError unless all but the cases' records is as this study wrote it.
  void require_description(const Study& study) const;
  /// The first row of one of several equal parts, and the row after its last.
  [[nodiscard]] std::pair<std::size_t, std::size_t> share_of_rows(int part, int parts) const;
  /// Prepares `record` and the checks of rows, for the arrays of such a study. They must outlive
  /// this dataset.
  void open_records(std::span<const RecordArray> arrays);
  /// Throws InputError if a case of this study is not as it was written.
  void require_whole(const Study& study);
  /// All rows of a case; nothing if it failed, or if they are not as they were written.
  [[nodiscard]] std::optional<PackedRecord> record(std::size_t index) const;
  /// For the rows from `first` up to `last`, whether `record` has them.
  [[nodiscard]] std::vector<bool> whole_rows(std::size_t first, std::size_t last) const;
  /// The first case among them that did not fail, and is not whole.
  [[nodiscard]] std::optional<std::size_t> first_damaged(std::size_t first, std::size_t last) const;

 private:
  std::string source_;
  hdf5::Object file_;
  std::vector<bool> held_out_;
  std::vector<bool> failed_;
  std::vector<std::size_t> order_;
  std::span<const RecordArray> arrays_;
  std::vector<hdf5::Object> opened_;
  std::vector<double> checksums_;
};

}  // namespace fluxloop
