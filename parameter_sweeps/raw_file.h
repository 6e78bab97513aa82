#pragma once

#include <filesystem>
#include <span>
#include <string_view>

namespace fluxloop {

/// A file that is written at given offsets, without a buffer. So what is written survives the death
/// of the process. Failures are RunErrors.
class RawFile {
 public:
  enum class Mode { create, existing };

  RawFile(std::filesystem::path path, Mode mode);
  ~RawFile();
  RawFile(const RawFile&) = delete;
  RawFile& operator=(const RawFile&) = delete;

  /// Writes the pieces, at most 1024, one after another.
  void write(std::size_t offset, std::span<const std::string_view> pieces) const;
  void write(std::size_t offset, std::string_view bytes) const {
    write(offset, std::span(&bytes, 1));
  }
  void truncate(std::size_t size) const;
  /// Has the disk start on what is written so far, and does not wait.
  void start_sync() const;
  /// Waits until that is on the disk.
  void sync() const;
  /// After `sync`, makes this machine's next reader fetch the content from the disk.
  void drop_from_cache() const;
  /// NFS may tell of a full disk only here.
  void close();

 private:
  void check(bool succeeded) const;

  std::filesystem::path path_;
  int descriptor_;
};

}  // namespace fluxloop
