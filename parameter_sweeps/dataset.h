#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "core/hdf5.h"
#include "core/study.h"
#include "core/trainer.h"
#include "parameter_sweeps/record.h"

namespace fluxloop {

/// Writes the dataset of a study from journals that hold all its cases between them.
void assemble_dataset(const std::filesystem::path& path, const Study& study,
                      std::span<const std::size_t> stream_order,
                      std::span<const std::filesystem::path> journals);

/// A stored sweep, open for reading. Damage is an InputError.
class Dataset {
 public:
  explicit Dataset(const std::filesystem::path& path);

  /// The study that made it, with the surrogates and the tolerance of `asked`. Throws InputError
  /// if `asked` is about another device.
  [[nodiscard]] Study study_for(const Study& asked) const;

  [[nodiscard]] const std::vector<bool>& held_out() const { return held_out_; }
  [[nodiscard]] const std::vector<std::size_t>& stream_order() const { return order_; }
  [[nodiscard]] Snapshots snapshots(std::size_t index) const;
  /// A case's row of the array at this path.
  [[nodiscard]] std::vector<double> row(const std::string& path, std::size_t index) const;
  [[nodiscard]] GridAxes section() const;

 private:
  std::string source_;
  hdf5::Object file_;
  std::vector<bool> held_out_;
  std::vector<std::size_t> order_;
};

}  // namespace fluxloop
