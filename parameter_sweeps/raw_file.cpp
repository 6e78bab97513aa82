#include "parameter_sweeps/raw_file.h"

#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>
#include <vector>

#include "core/error.h"

namespace fluxloop {

RawFile::RawFile(std::filesystem::path path, Mode mode)
    : path_(std::move(path)),
      descriptor_(open(path_.c_str(),
                       O_WRONLY | O_CLOEXEC | (mode == Mode::create ? O_CREAT | O_EXCL : 0),
                       0666)) {
  check(descriptor_ >= 0);
}

RawFile::~RawFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void RawFile::check(bool succeeded) const {
  if (succeeded) return;
  throw RunError(
      "{}: cannot write it: {}. Every rank must see the output folder, and have room there.",
      path_.string(), std::generic_category().message(errno));
}

void RawFile::write(std::size_t offset, std::span<const std::string_view> pieces) const {
  std::vector<iovec> vectors;
  for (const std::string_view piece : pieces) {
    if (!piece.empty()) vectors.push_back({const_cast<char*>(piece.data()), piece.size()});
  }
  for (std::span left(vectors); !left.empty();) {
    const ssize_t result = pwritev(descriptor_, left.data(), static_cast<int>(left.size()),
                                   static_cast<off_t>(offset));
    check(result >= 0 || errno == EINTR);
    std::size_t written = std::max<ssize_t>(result, 0);
    offset += written;
    for (; !left.empty() && written >= left.front().iov_len; left = left.subspan(1))
      written -= left.front().iov_len;
    if (!left.empty())
      left.front() = {static_cast<char*>(left[0].iov_base) + written, left[0].iov_len - written};
  }
}

void RawFile::truncate(std::size_t size) const {
  check(ftruncate(descriptor_, static_cast<off_t>(size)) == 0);
}

// It is only a hint, so any fault is left for `sync` to find.
void RawFile::start_sync() const {
  sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE);
}

void RawFile::sync() const {
  check(fdatasync(descriptor_) == 0);
}

void RawFile::drop_from_cache() const {
  posix_fadvise(descriptor_, 0, 0, POSIX_FADV_DONTNEED);
}

void RawFile::close() {
  check(::close(std::exchange(descriptor_, -1)) == 0);
}

}  // namespace fluxloop
