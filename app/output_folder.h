#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace fluxloop {

/// Where the results of a job go. They are made in a staging folder and moved into place only when
/// all are whole, so a job that fails leaves earlier results as they were.
class OutputFolder {
 public:
  /// Throws InputError if the folder cannot be written, or another job is using it.
  explicit OutputFolder(std::filesystem::path folder);
  ~OutputFolder();
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;

  /// The staging folder of `folder`. Any rank may write there.
  [[nodiscard]] static std::filesystem::path staging(const std::filesystem::path& folder);

  /// The file whose lock a job holds while it uses `folder`.
  [[nodiscard]] static std::filesystem::path lock_file(const std::filesystem::path& folder);

  /// Moves the staged files into place, and returns their names. `make_way` is called just before,
  /// when they are whole and on the disk.
  std::vector<std::string> commit(const std::function<void()>& make_way = [] {});

 private:
  std::filesystem::path folder_;
  bool created_ = false;
  int lock_ = -1;
};

}  // namespace fluxloop
