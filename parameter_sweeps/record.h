#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/hdf5.h"
#include "core/study.h"
#include "core/trainer.h"

namespace fluxloop {

/// All that the dataset keeps of one case: a row of each of its arrays, by the array's path.
using Record = std::map<std::string, std::vector<double>>;

/// An array of the dataset that has a row for each case.
struct RecordArray {
  std::string path;
  hdf5::Shape row_shape;
  std::string axes;  ///< The names of the row's indices.
  hdf5::Type type = hdf5::Type::float64;

  [[nodiscard]] std::size_t row_size() const;
  [[nodiscard]] std::size_t row_bytes() const;
  /// Stands for a number that a case lacks.
  [[nodiscard]] double padding() const;
};

/// The bytes of a row of each array.
[[nodiscard]] std::size_t packed_size(std::span<const RecordArray> arrays);

inline constexpr const char* impulse_array = "impulse_Wb_per_m";

using GridAxes = std::array<std::vector<double>, 3>;

/// Turns solutions into records. A case with fewer frames than the most is padded with NaN.
class Recorder {
 public:
  /// Throws InputError if a record would be too large.
  explicit Recorder(const Study& study);

  [[nodiscard]] const std::vector<RecordArray>& arrays() const { return arrays_; }
  /// The regular grid that the study asks for; empty if it asks for none.
  [[nodiscard]] const GridAxes& grid() const { return grid_; }
  /// The plane on which one picture of each case is kept; empty in a sweep of probes alone.
  [[nodiscard]] const GridAxes& section() const { return section_; }
  /// Of one record in memory.
  [[nodiscard]] double record_bytes() const;
  /// Of one record in a journal or in the dataset.
  [[nodiscard]] double stored_bytes() const;
  [[nodiscard]] double dataset_bytes() const;

  /// The result depends on the study's fingerprint, the case's values and its solution alone.
  /// Throws RunError if the field is not finite.
  [[nodiscard]] Record record(std::size_t index, const Case& job, const Solution& solution) const;

 private:
  void declare_fields(const std::string& group, const hdf5::Shape& shape, const std::string& axes,
                      hdf5::Type type);
  void add_fields(Record& record, const std::string& group, const Solution& solution,
                  std::span<const Site> sites) const;
  [[nodiscard]] std::vector<Site> draw_sites(std::size_t index, const Problem& problem) const;

  const Study* study_;
  std::vector<Quantity> further_;
  GridAxes grid_;
  GridAxes section_;
  std::vector<RecordArray> arrays_;
};

/// The paths of the arrays that make up a case's snapshots.
[[nodiscard]] std::vector<std::string> snapshot_arrays(bool planar);

/// The snapshots in a case's rows of those arrays, for `points` a snapshot.
[[nodiscard]] Snapshots make_snapshots(std::vector<std::vector<double>> rows, std::size_t points);

}  // namespace fluxloop
