#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/study.h"

namespace fluxloop::test {

/// A path in the source tree.
[[nodiscard]] std::filesystem::path source(const std::string& path);
[[nodiscard]] Study example(const std::string& name,
                            const std::vector<std::string>& overrides = {});
[[nodiscard]] std::string content(const std::filesystem::path& path);

/// The numeric columns of a plain CSV file, by name.
[[nodiscard]] std::map<std::string, std::vector<double>> read_columns(
    const std::filesystem::path& path);
/// The last three columns of a plain CSV file, row by row.
[[nodiscard]] std::vector<double> read_vectors(const std::filesystem::path& path);

/// The message of the InputError that `action` throws; empty if it throws none.
[[nodiscard]] std::string input_error(const std::function<void()>& action);

struct Outcome {
  int status = 0;
  std::string output;  ///< Both streams.
};

/// A temporary folder in which to write files and run the program.
class Workspace {
 public:
  Workspace();
  ~Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  [[nodiscard]] std::filesystem::path operator/(const std::string& name) const {
    return folder_ / name;
  }
  /// Returns the file's path.
  [[nodiscard]] std::string write(const std::string& name, const std::string& text) const;

  /// Runs a shell command here, in which `fluxloop` is the program under test.
  [[nodiscard]] Outcome shell(const std::string& command) const;
  /// Runs the program; under mpirun if `ranks` is not zero.
  [[nodiscard]] Outcome run(const std::string& arguments, int ranks = 0) const;
  /// What the program tells. The test fails unless it ends with this status.
  [[nodiscard]] std::string output_of(const std::string& arguments, int status = 0) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace fluxloop::test
