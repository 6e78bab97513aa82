#include "core/hdf5.h"

#include <fcntl.h>
#include <hdf5.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <functional>
#include <numeric>
#include <system_error>

#include "core/error.h"
#include "core/files.h"
#include "core/installation.h"

namespace fluxloop::hdf5 {
namespace {

constexpr std::size_t max_whole_array = 500'000'000;

/// Silences the library's own error stack, and its clean-up at exit, which crashes on a file that
/// could not be closed.
void start_library() {
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

/// The properties with which every file is opened.
class FileAccess {
 public:
  FileAccess() {
    start_library();
    id_ = H5Pcreate(H5P_FILE_ACCESS);
    // The library's own flock fails on file systems without locks. It is not needed, since a file
    // gets its final name only when it is whole, and is never written again.
    H5Pset_file_locking(id_, false, true);
  }
  ~FileAccess() { H5Pclose(id_); }
  FileAccess(const FileAccess&) = delete;
  FileAccess& operator=(const FileAccess&) = delete;

  [[nodiscard]] hid_t id() const { return id_; }
  /// From the 1.10 layout on, all metadata carry checksums, the index of the chunks among them.
  [[nodiscard]] hid_t for_writing() const {
    H5Pset_libver_bounds(id_, H5F_LIBVER_V110, H5F_LIBVER_V110);
    return id_;
  }

 private:
  hid_t id_;
};

/// Other programs that write HDF5, such as h5py, hold an exclusive flock meanwhile.
void require_no_writer(const std::filesystem::path& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const bool held = flock(descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  close(descriptor);
  if (held)
    throw InputError("{}: another program has it open for writing. Close it there.", path.string());
}

std::size_t element_count(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies<>());
}

hid_t stored_type(Type type) {
  if (type == Type::byte) return H5T_STD_U8LE;
  if (type == Type::int32) return H5T_STD_I32LE;
  return type == Type::float32 ? H5T_IEEE_F32LE : H5T_IEEE_F64LE;
}

hid_t native_type(Type type) {
  if (type == Type::byte) return H5T_NATIVE_UCHAR;
  if (type == Type::int32) return H5T_NATIVE_INT32;
  return type == Type::float32 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
}

bool fills(hid_t space, Type type, std::size_t bytes) {
  return H5Sget_simple_extent_npoints(space) * H5Tget_size(native_type(type)) == bytes;
}

}  // namespace

struct Object::File {
  std::string path;
  std::string format;
  bool writing;
};

Object::Object(std::shared_ptr<const File> file, std::int64_t id)
    : file_(std::move(file)), id_(own(id)) {}

void Object::fail() const {
  if (file_->writing) {
    throw RunError("{}: cannot write it: {}.", file_->path, std::generic_category().message(errno));
  }
  throw InputError("{}: the file is cut off, damaged or not a {}. Copy it again, or make it anew.",
                   file_->path, file_->format);
}

void Object::check(std::int64_t status) const {
  if (status < 0) fail();
}

Object::Handle Object::own(std::int64_t id) const {
  check(id);
  return {new std::int64_t(id), [](const std::int64_t* owned) {
            H5Idec_ref(*owned);
            delete owned;
          }};
}

Object Object::create(const std::filesystem::path& path, const std::string& format, int version) {
  const FileAccess access;
  Object file(std::make_shared<File>(File{path.string(), format, true}),
              H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access.for_writing()));
  file.set("format", format);
  file.set("format_version", version);
  file.set("written_by", fmt::format("fluxloop {}", fluxloop::version()));
  return file;
}

Object Object::amend(const std::filesystem::path& path) {
  const FileAccess access;
  return {std::make_shared<File>(File{path.string(), "", true}),
          H5Fopen(path.c_str(), H5F_ACC_RDWR, access.for_writing())};
}

Object Object::open(const std::filesystem::path& path, const std::string& format, int version) {
  require_readable(path);
  require_no_writer(path);
  const FileAccess access;
  Object file(std::make_shared<File>(File{path.string(), format, false}),
              H5Fopen(path.c_str(), H5F_ACC_RDONLY, access.id()));
  if (const std::string found = file.text("format"); found != format) {
    throw InputError("{}: this is a {}, not a {}.", path.string(), found, format);
  }
  if (const int found = file.integer("format_version"); found > version) {
    throw InputError(
        "{}: its format version is {}, and this fluxloop reads up to {}. Use a newer "
        "fluxloop.",
        path.string(), found, version);
  }
  return file;
}

// It has the earliest layout, since the library spoils the checksum in an image of a later one.
Object Object::in_memory(std::string_view image) {
  // The library tells such files apart by their names, which no file on a disk may have.
  static std::atomic<std::size_t> count = 0;
  const std::string name = fmt::format("/dev/null/{}", ++count);
  const FileAccess access;
  H5Pset_fapl_core(access.id(), std::size_t{1} << 22, false);
  if (!image.empty()) H5Pset_file_image(access.id(), const_cast<char*>(image.data()), image.size());
  return {std::make_shared<File>(File{"a file in memory", "model", image.empty()}),
          image.empty() ? H5Fcreate(name.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access.id())
                        : H5Fopen(name.c_str(), H5F_ACC_RDONLY, access.id())};
}

std::string Object::image() const {
  flush();
  const ssize_t size = H5Fget_file_image(*id_, nullptr, 0);
  check(size);
  std::string bytes(size, '\0');
  check(H5Fget_file_image(*id_, bytes.data(), bytes.size()));
  return bytes;
}

bool Object::has(const std::string& path) const {
  const htri_t exists = H5Lexists(*id_, path.c_str(), H5P_DEFAULT);
  check(exists);
  return exists > 0;
}

Object Object::child(const std::string& path) const {
  return {file_, H5Oopen(*id_, path.c_str(), H5P_DEFAULT)};
}

Object Object::add_group(const std::string& path) const {
  return {file_, H5Gcreate2(*id_, path.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)};
}

Object Object::make_array(const std::string& path, const Shape& shape, std::int64_t type,
                          std::size_t checksummed_rows) const {
  std::vector<hsize_t> extent(shape.begin(), shape.end());
  const int rank = static_cast<int>(extent.size());
  const Handle space = own(H5Screate_simple(rank, extent.data(), nullptr));
  const Handle links = own(H5Pcreate(H5P_LINK_CREATE));
  check(H5Pset_create_intermediate_group(*links, 1));
  const Handle layout = own(H5Pcreate(H5P_DATASET_CREATE));
  if (checksummed_rows > 0 && element_count(shape) > 0) {
    extent[0] = checksummed_rows;
    check(H5Pset_chunk(*layout, rank, extent.data()));
    check(H5Pset_fletcher32(*layout));
  } else if (element_count(shape) > 0) {
    check(H5Pset_alloc_time(*layout, H5D_ALLOC_TIME_EARLY));
  }
  return {file_, H5Dcreate2(*id_, path.c_str(), type, *space, *links, *layout, H5P_DEFAULT)};
}

Object Object::add_array(const std::string& path, const Shape& shape, Type type) const {
  return make_array(path, shape, stored_type(type), 0);
}

Object Object::add_sparse_array(const std::string& path, const Shape& shape, Type type) const {
  return make_array(path, shape, stored_type(type), 1);
}

void Object::write(const std::string& path, std::span<const double> values, const Shape& shape,
                   Type type) const {
  const Object array = make_array(path, shape, stored_type(type), shape.front());
  if (values.empty()) return;
  check(H5Dwrite(*array.id_, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
}

void Object::write(const std::string& path, std::span<const double> values) const {
  write(path, values, {values.size()});
}

// Texts have a fixed length, because the heap that holds the others has no checksum.
Object::Handle Object::text_type(std::size_t length) const {
  Handle type = own(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(*type, std::max<std::size_t>(length, 1)));
  check(H5Tset_strpad(*type, H5T_STR_NULLPAD));
  check(H5Tset_cset(*type, H5T_CSET_UTF8));
  return type;
}

void Object::write(const std::string& path, std::span<const std::string> texts) const {
  std::size_t length = 1;
  for (const std::string& text : texts) length = std::max(length, text.size());
  std::string packed;
  for (const std::string& text : texts) packed.append(text).append(length - text.size(), '\0');
  const Handle type = text_type(length);
  const Object array = make_array(path, {texts.size()}, *type, texts.size());
  check(H5Dwrite(*array.id_, *type, H5S_ALL, H5S_ALL, H5P_DEFAULT, packed.data()));
}

// The 1.8 layout has no checksum on the index of the chunks, and a chunk that is lost from it
// would be read as zeros.
Object Object::whole_array(const std::string& path) const {
  Object array = child(path);
  if (H5Pget_layout(*own(H5Dget_create_plist(*array.id_))) != H5D_CHUNKED) return array;
  const std::array<hsize_t, H5S_MAX_RANK> origin{};
  hsize_t bytes = 0;
  check(H5Dget_chunk_storage_size(*array.id_, origin.data(), &bytes));
  if (bytes == 0) fail();
  return array;
}

std::vector<double> Object::read(const std::string& path) const {
  const Object array = whole_array(path);
  const std::size_t count = element_count(array.shape());
  if (count > max_whole_array) fail();
  std::vector<double> values(count);
  if (count == 0) return values;
  check(H5Dread(*array.id_, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  return values;
}

std::vector<double> Object::read(const std::string& path, std::size_t count) const {
  std::vector<double> values = read(path);
  if (values.size() != count) fail();
  return values;
}

void Object::write_bytes(const std::string& path, std::string_view bytes) const {
  const Object array = make_array(path, {bytes.size()}, H5T_STD_U8LE, bytes.size());
  check(H5Dwrite(*array.id_, H5T_NATIVE_UCHAR, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data()));
}

std::string Object::read_bytes(const std::string& path) const {
  const Object array = whole_array(path);
  const std::size_t count = element_count(array.shape());
  if (count > sizeof(double) * max_whole_array) fail();
  std::string bytes(count, '\0');
  check(H5Dread(*array.id_, H5T_NATIVE_UCHAR, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data()));
  return bytes;
}

void Object::write_box(const std::string& path, const Box& box) const {
  write(path, std::array{box.low[0], box.low[1], box.low[2], box.high[0], box.high[1], box.high[2]},
        {2, 3});
}

Box Object::read_box(const std::string& path) const {
  const std::vector<double> corners = read(path, 6);
  return {{corners[0], corners[1], corners[2]}, {corners[3], corners[4], corners[5]}};
}

std::vector<std::string> Object::read_texts(const std::string& path) const {
  const Object array = whole_array(path);
  const std::size_t count = element_count(array.shape());
  const std::size_t length = H5Tget_size(*own(H5Dget_type(*array.id_)));
  if (count > max_whole_array / std::max<std::size_t>(length, 1)) fail();
  std::string packed(count * length, '\0');
  check(H5Dread(*array.id_, *text_type(length), H5S_ALL, H5S_ALL, H5P_DEFAULT, packed.data()));
  std::vector<std::string> texts;
  for (std::size_t i = 0; i < count; ++i) {
    texts.emplace_back(&packed[i * length], strnlen(&packed[i * length], length));
  }
  return texts;
}

Shape Object::shape() const {
  std::vector<hsize_t> extent(H5S_MAX_RANK);
  const int rank = H5Sget_simple_extent_dims(*own(H5Dget_space(*id_)), extent.data(), nullptr);
  check(rank);
  return {extent.begin(), extent.begin() + rank};
}

std::size_t Object::offset_in_file() const {
  if (element_count(shape()) == 0) return 0;
  const haddr_t offset = H5Dget_offset(*id_);
  if (offset == HADDR_UNDEF) fail();
  return offset;
}

std::pair<Object::Handle, Object::Handle> Object::select_rows(std::size_t first,
                                                              std::size_t count) const {
  const Shape whole = shape();
  if (whole.empty() || first + count > whole[0]) fail();
  std::vector<hsize_t> extent(whole.begin(), whole.end());
  std::vector<hsize_t> start(whole.size());
  extent[0] = count;
  start[0] = first;
  const Handle in_file = own(H5Dget_space(*id_));
  check(
      H5Sselect_hyperslab(*in_file, H5S_SELECT_SET, start.data(), nullptr, extent.data(), nullptr));
  return {own(H5Screate_simple(static_cast<int>(extent.size()), extent.data(), nullptr)), in_file};
}

void Object::write_row(std::size_t row, Type type, std::string_view bytes) const {
  if (bytes.empty()) return;
  const auto [in_memory, in_file] = select_rows(row, 1);
  if (!fills(*in_memory, type, bytes.size()))
    throw RunError("{}: a row does not fit its array.", file_->path);
  check(H5Dwrite(*id_, native_type(type), *in_memory, *in_file, H5P_DEFAULT, bytes.data()));
}

void Object::write_row(std::size_t row, std::span<const double> values) const {
  write_row(row, Type::float64,
            {reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

void Object::read_rows(std::size_t first, std::size_t count, Type type,
                       std::span<char> bytes) const {
  if (bytes.empty()) return;
  const auto [in_memory, in_file] = select_rows(first, count);
  if (!fills(*in_memory, type, bytes.size())) fail();
  check(H5Dread(*id_, native_type(type), *in_memory, *in_file, H5P_DEFAULT, bytes.data()));
}

std::vector<double> Object::read_row(std::size_t row) const {
  const Shape whole = shape();
  if (whole.empty()) fail();
  std::vector<double> values(element_count(whole) / std::max<std::size_t>(whole[0], 1));
  read_rows(row, 1, Type::float64,
            {reinterpret_cast<char*>(values.data()), sizeof(double) * values.size()});
  return values;
}

void Object::set(const std::string& attribute, const std::string& text) const {
  const Handle type = text_type(text.size());
  const Handle made = own(H5Acreate2(*id_, attribute.c_str(), *type, *own(H5Screate(H5S_SCALAR)),
                                     H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(*made, *type, text.c_str()));
}

void Object::set(const std::string& attribute, int number) const {
  const Handle made = own(H5Acreate2(*id_, attribute.c_str(), H5T_STD_I32LE,
                                     *own(H5Screate(H5S_SCALAR)), H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(*made, H5T_NATIVE_INT, &number));
}

bool Object::has_attribute(const std::string& attribute) const {
  const htri_t exists = H5Aexists(*id_, attribute.c_str());
  check(exists);
  return exists > 0;
}

std::string Object::text(const std::string& attribute) const {
  const Handle stored = own(H5Aopen(*id_, attribute.c_str(), H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(*own(H5Aget_space(*stored))) != 1) fail();
  std::string result(H5Tget_size(*own(H5Aget_type(*stored))), '\0');
  check(H5Aread(*stored, *text_type(result.size()), result.data()));
  result.resize(std::strlen(result.c_str()));
  return result;
}

int Object::integer(const std::string& attribute) const {
  const Handle stored = own(H5Aopen(*id_, attribute.c_str(), H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(*own(H5Aget_space(*stored))) != 1) fail();
  int result = 0;
  check(H5Aread(*stored, H5T_NATIVE_INT, &result));
  return result;
}

void Object::flush() const {
  check(H5Fflush(*id_, H5F_SCOPE_GLOBAL));
}

}  // namespace fluxloop::hdf5
