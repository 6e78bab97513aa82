// The file is HDF5, followed by its checksum. So damage shows before any of it is used, even in a
// part that a model reads only later.
#include "parameter_sweeps/checkpoint.h"

#include <algorithm>
#include <fstream>

#include "core/checksum.h"
#include "core/error.h"
#include "parallel/packet.h"
#include "parameter_sweeps/fingerprint.h"
#include "parameter_sweeps/raw_file.h"

namespace fluxloop {
namespace {

namespace fs = std::filesystem;

constexpr const char* format = "fluxloop checkpoint";
constexpr int format_version = 1;
constexpr std::size_t block_bytes = 1 << 18;

/// The checksum of a file's next bytes, as it is stored.
std::string seal_of(std::ifstream& file, std::size_t bytes) {
  std::string block(block_bytes, '\0');
  std::uint32_t checksum = 0;
  while (bytes > 0) {
    const std::size_t size = std::min(bytes, block_bytes);
    file.read(block.data(), static_cast<std::streamsize>(size));
    checksum = checksum_of({block.data(), size}, checksum);
    bytes -= size;
  }
  return packed(checksum);
}

void seal(const fs::path& path) {
  const std::size_t size = fs::file_size(path);
  RawFile file(path, RawFile::Mode::existing);
  file.start_sync();
  std::ifstream content(path, std::ios::binary);
  const std::string checksum = seal_of(content, size);
  file.write(size, checksum);
  file.sync();
  file.close();
}

bool is_sealed(const fs::path& path) {
  std::string stored(sizeof(std::uint32_t), '\0');
  std::ifstream file(path, std::ios::binary);
  const std::string found =
      seal_of(file, std::max(fs::file_size(path), stored.size()) - stored.size());
  return file.read(stored.data(), std::ssize(stored)) && stored == found;
}

}  // namespace

Checkpoint::Checkpoint(const fs::path& out, const std::string& name, std::string key)
    : key_(std::move(key)),
      path_(out / "unfinished/training" /
            fmt::format("{}-{:016x}.checkpoint", name, digest(key_))) {}

void Checkpoint::keep(const Exchange& exchange) const {
  try {
    fs::create_directories(path_.parent_path());
    {
      const auto file = hdf5::Object::create(draft(), format, format_version);
      file.write_bytes("key", key_);
      TrainerState state(file.add_group("state"), false);
      exchange(state);
      file.flush();
    }
    seal(draft());
    fs::rename(draft(), path_);
  } catch (const std::runtime_error& error) {
    // HDF5 holds on to a file that it could not close, and so to its room on the disk.
    std::error_code ignored;
    fs::resize_file(draft(), 0, ignored);
    fs::remove(draft(), ignored);
    throw RunError("{}", error.what());
  }
}

bool Checkpoint::restore(const Exchange& exchange) const {
  if (std::error_code ignored; !fs::is_regular_file(path_, ignored)) return false;
  if (!is_sealed(path_)) throw InputError("{}: it is cut off or damaged.", path_.string());
  const auto file = hdf5::Object::open(path_, format, format_version);
  if (file.read_bytes("key") != key_)
    throw InputError("{}: it is of another training.", path_.string());
  TrainerState state(file.child("state"), true);
  exchange(state);
  return true;
}

void Checkpoint::discard() const {
  std::error_code ignored;
  const fs::path folder = path_.parent_path();
  for (const fs::path& path : {path_, draft(), folder, folder.parent_path()}) {
    if (!fs::is_symlink(path, ignored)) fs::remove(path, ignored);
  }
}

}  // namespace fluxloop
