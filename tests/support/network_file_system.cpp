// Preloaded, this makes each process a client of a network file system. The environment steers it:
//   NFS_ROOT     the folder that is mounted. As with Linux's NFS client, a write there is widened
//   to
//                the whole pages that the process has cached since it opened the file
//   NFS_SPOILS   a byte of dataset.h5, as a share of its size, that is wrong once the file is
//   synced FLOCK_ERRNO  the error with which every flock fails
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string>

namespace {

constexpr off_t page_bytes = 4096;

struct Client {
  std::mutex mutex;
  std::map<int, std::map<off_t, std::string>> pages;  ///< By descriptor and start.
};

// It outlives the program's own static objects, which may close files.
Client& client() {
  static auto* only = new Client;
  return *only;
}

/// Empty if the file is not on the mount.
std::string path_of(int descriptor) {
  std::array<char, 4096> path{};
  const char* root = std::getenv("NFS_ROOT");
  const std::string link = "/proc/self/fd/" + std::to_string(descriptor);
  if (root == nullptr || readlink(link.c_str(), path.data(), path.size() - 1) < 0) return "";
  return std::string_view(path.data()).starts_with(root) ? path.data() : "";
}

/// Shorter than a page at the file's end.
std::string fetch_page(const std::string& path, off_t start) {
  std::string page(page_bytes, '\0');
  const int reader = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  page.resize(std::max<ssize_t>(pread(reader, page.data(), page.size(), start), 0));
  syscall(SYS_close, reader);
  return page;
}

void forget(int descriptor) {
  const std::scoped_lock lock(client().mutex);
  client().pages.erase(descriptor);
}

}  // namespace

// These take the place of the C library's functions, whose names the linker knows them by.
ssize_t client_pwrite(int descriptor, const void* data, size_t size, off_t offset) asm("pwrite");
ssize_t client_pwrite64(int descriptor, const void* data, size_t size,
                        off_t offset) asm("pwrite64");
ssize_t client_pwritev(int descriptor, const iovec* pieces, int count, off_t offset) asm("pwritev");
int client_ftruncate(int descriptor, off_t size) asm("ftruncate");
int client_close(int descriptor) asm("close");
int client_fdatasync(int descriptor) asm("fdatasync");
int client_flock(int descriptor, int operation) asm("flock");

ssize_t client_pwrite(int descriptor, const void* data, size_t size, off_t offset) {
  const std::string path = path_of(descriptor);
  if (path.empty()) return syscall(SYS_pwrite64, descriptor, data, size, offset);
  const std::scoped_lock lock(client().mutex);
  for (std::string_view left(static_cast<const char*>(data), size); !left.empty();) {
    const off_t start = offset / page_bytes * page_bytes;
    const auto [cached, is_new] = client().pages[descriptor].try_emplace(start);
    std::string& page = cached->second;
    if (is_new) page = fetch_page(path, start);
    const std::size_t at = offset - start;
    const std::size_t count = std::min<std::size_t>(left.size(), page_bytes - at);
    page.resize(std::max(page.size(), at + count));
    page.replace(at, count, left.substr(0, count));
    if (syscall(SYS_pwrite64, descriptor, page.data(), page.size(), start) < 0) return -1;
    left.remove_prefix(count);
    offset += static_cast<off_t>(count);
  }
  return static_cast<ssize_t>(size);
}

ssize_t client_pwrite64(int descriptor, const void* data, size_t size, off_t offset) {
  return client_pwrite(descriptor, data, size, offset);
}

ssize_t client_pwritev(int descriptor, const iovec* pieces, int count, off_t offset) {
  std::string bytes;
  for (int i = 0; i < count; ++i)
    bytes.append(static_cast<const char*>(pieces[i].iov_base), pieces[i].iov_len);
  return client_pwrite(descriptor, bytes.data(), bytes.size(), offset);
}

int client_ftruncate(int descriptor, off_t size) {
  forget(descriptor);
  return static_cast<int>(syscall(SYS_ftruncate, descriptor, size));
}

int client_close(int descriptor) {
  forget(descriptor);
  return static_cast<int>(syscall(SYS_close, descriptor));
}

int client_fdatasync(int descriptor) {
  const char* share = std::getenv("NFS_SPOILS");
  const std::string path = path_of(descriptor);
  struct stat file {};
  if (share != nullptr && path.ends_with("/dataset.h5") && fstat(descriptor, &file) == 0) {
    const auto at = static_cast<off_t>(std::atof(share) * static_cast<double>(file.st_size));
    const auto byte = static_cast<char>(~fetch_page(path, at).front());
    syscall(SYS_pwrite64, descriptor, &byte, 1, at);
  }
  return static_cast<int>(syscall(SYS_fdatasync, descriptor));
}

int client_flock(int descriptor, int operation) {
  const char* fault = std::getenv("FLOCK_ERRNO");
  if (fault == nullptr) return static_cast<int>(syscall(SYS_flock, descriptor, operation));
  errno = std::atoi(fault);
  return -1;
}
