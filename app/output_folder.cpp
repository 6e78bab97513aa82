#include "app/output_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "core/error.h"

namespace fluxloop {
namespace {

namespace fs = std::filesystem;

/// Waits until a file is on the disk, so that a crash cannot leave its name on a part of it.
void make_durable(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int fault = fsync(descriptor) == 0 ? 0 : errno;
  close(descriptor);
  // Some file systems cannot sync a folder.
  if (fault != 0 && fault != EINVAL) {
    throw RunError("{}: cannot write it: {}.", path.string(),
                   std::generic_category().message(fault));
  }
}

/// The descriptor of the folder's lock file, or -1 with `errno` set. It is a file open for writing
/// because NFS shows no other lock to other machines.
int take_lock(const fs::path& folder) {
  const fs::path path = OutputFolder::lock_file(folder);
  while (true) {
    const int descriptor = open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (descriptor < 0) return descriptor;
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0) {
      // Some cluster file systems have no locks; only a lock that is held counts.
      if (errno != EWOULDBLOCK) return descriptor;
      close(descriptor);
      throw InputError(
          "--out {}: another job is writing there. Wait for it, or give another folder.",
          folder.string());
    }
    // A job that has just ended may have removed the file that was opened here.
    struct stat held {};
    if (fstat(descriptor, &held) != 0 || held.st_nlink > 0) return descriptor;
    close(descriptor);
  }
}

}  // namespace

fs::path OutputFolder::lock_file(const fs::path& folder) {
  return folder / ".fluxloop-lock";
}

fs::path OutputFolder::staging(const fs::path& folder) {
  return folder / ".fluxloop-staging";
}

OutputFolder::OutputFolder(fs::path folder) : folder_(std::move(folder)) {
  std::error_code fault;
  created_ = fs::create_directories(folder_, fault);
  if (!fault) {
    lock_ = take_lock(folder_);
    if (lock_ < 0) fault.assign(errno, std::generic_category());
  }
  if (!fault) {
    fs::remove_all(staging(folder_), fault);
    fs::create_directory(staging(folder_), fault);
  }
  if (fault) {
    close(lock_);
    throw InputError("--out {}: cannot write there: {}. Give a folder that you can write to.",
                     folder_.string(), fault.message());
  }
}

OutputFolder::~OutputFolder() {
  std::error_code ignored;
  fs::remove_all(staging(folder_), ignored);
  fs::remove(lock_file(folder_), ignored);
  close(lock_);
  if (created_) fs::remove(folder_, ignored);  // It goes only if it is empty.
}

std::vector<std::string> OutputFolder::commit(const std::function<void()>& make_way) {
  std::vector<std::string> names;
  for (const auto& entry : fs::recursive_directory_iterator(staging(folder_))) {
    if (entry.is_directory()) continue;
    const fs::path name = entry.path().lexically_relative(staging(folder_));
    if (fs::is_directory(folder_ / name)) {
      throw RunError("{}: a folder is in the way of this result. Move it.",
                     (folder_ / name).string());
    }
    if (name.extension() == ".h5") make_durable(entry.path());
    names.push_back(name);
  }
  std::ranges::sort(names);
  make_way();
  for (const std::string& name : names) fs::create_directories((folder_ / name).parent_path());
  for (const std::string& name : names) fs::rename(staging(folder_) / name, folder_ / name);
  // The journals go next, so a dataset's new name must outlast a crash too.
  if (std::ranges::any_of(names, [](const std::string& name) { return name.ends_with(".h5"); }))
    make_durable(folder_);
  return names;
}

}  // namespace fluxloop
