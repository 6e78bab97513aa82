#pragma once

#include <any>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>

namespace fluxloop {

/// The files that a study names. Each is read once, so every case sees the same content, and a
/// dataset can keep a copy that stands in for a file which has since changed or gone.
class InputFiles {
 public:
  using Contents = std::map<std::string, std::string>;

  InputFiles() = default;
  /// `contents` are by full path.
  explicit InputFiles(Contents contents) : contents_(std::move(contents)) {}

  [[nodiscard]] bool exists(const std::filesystem::path& path);
  [[nodiscard]] const std::string& full_path(const std::filesystem::path& path);
  /// These throw InputError if the file cannot be read so.
  [[nodiscard]] const std::string& bytes(const std::filesystem::path& path);
  [[nodiscard]] std::string_view text(const std::filesystem::path& path);
  /// A few words that tell one content from another.
  [[nodiscard]] std::string fingerprint(const std::filesystem::path& path);
  [[nodiscard]] const Contents& contents() const { return contents_; }

  /// Something derived from the files, made on first use of its key.
  template <typename T>
  std::shared_ptr<const T> get(const std::string& key, const std::function<T()>& make) {
    std::any& slot = derived_[key];
    if (!slot.has_value()) slot = std::make_shared<const T>(make());
    return std::any_cast<std::shared_ptr<const T>>(slot);
  }

 private:
  Contents contents_;
  std::map<std::string, std::string> full_paths_;
  std::map<std::string, std::any> derived_;
};

}  // namespace fluxloop
