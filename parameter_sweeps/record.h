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
};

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
  /// Of one record in memory or in a journal.
  [[nodiscard]] double record_bytes() const;
  [[nodiscard]] double dataset_bytes() const;
  /// Of the dataset and the journals together.
  [[nodiscard]] double peak_disk_bytes() const;

  /// The result depends on the study, the case's index and its solution alone.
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
