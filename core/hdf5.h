#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/space.h"

namespace fluxloop::hdf5 {

using Shape = std::vector<std::size_t>;

/// How an array is stored. In memory a number is a double, unless a function takes its type.
enum class Type { float64, float32, int32, byte };

/// An open file, group or array. A failure to read is an InputError, one to write a RunError, and
/// both name the file. Paths may run through groups, which are made as needed.
class Object {
 public:
  /// Starts a file of ours, which names its `format` and that format's `version`.
  static Object create(const std::filesystem::path& path, const std::string& format, int version);
  /// Opens a file that this process has made and closed, to add to it.
  static Object amend(const std::filesystem::path& path);
  /// Opens a file of this format, in `version` or an earlier one, unless a program is writing it.
  static Object open(const std::filesystem::path& path, const std::string& format, int version);

  /// A file that lies in memory alone: a new one, or for reading the one that `image` gave.
  static Object in_memory(std::string_view image = {});
  /// The bytes of such a file.
  [[nodiscard]] std::string image() const;

  [[nodiscard]] bool has(const std::string& path) const;
  [[nodiscard]] Object child(const std::string& path) const;
  [[nodiscard]] Object add_group(const std::string& path) const;
  /// An array to be filled row by row. Its room in the file is set aside at once.
  [[nodiscard]] Object add_array(const std::string& path, const Shape& shape, Type type) const;

  /// Likewise, but each row has a checksum, and one that is never written takes no room and is
  /// zero.
  [[nodiscard]] Object add_sparse_array(const std::string& path, const Shape& shape,
                                        Type type) const;

  /// Whole arrays. These carry a checksum, so damage is noticed on reading.
  void write(const std::string& path, std::span<const double> values, const Shape& shape,
             Type type = Type::float64) const;
  void write(const std::string& path, std::span<const double> values) const;
  void write(const std::string& path, std::span<const std::string> texts) const;
  void write_bytes(const std::string& path, std::string_view bytes) const;
  [[nodiscard]] std::string read_bytes(const std::string& path) const;
  void write_box(const std::string& path, const Box& box) const;
  [[nodiscard]] Box read_box(const std::string& path) const;
  [[nodiscard]] std::vector<double> read(const std::string& path) const;
  /// As `read`, for an array that must have `count` numbers.
  [[nodiscard]] std::vector<double> read(const std::string& path, std::size_t count) const;
  [[nodiscard]] std::vector<std::string> read_texts(const std::string& path) const;

  /// Of an array. A row is all that has one value of the first index.
  [[nodiscard]] Shape shape() const;
  /// Where in the file the rows of an `add_array` start. They follow each other in little-endian
  /// order, so they can be filled without the library once the file is closed.
  [[nodiscard]] std::size_t offset_in_file() const;
  void write_row(std::size_t row, std::span<const double> values) const;
  [[nodiscard]] std::vector<double> read_row(std::size_t row) const;
  /// The same for rows that have this type in memory. The bytes must be those of the whole rows.
  void write_row(std::size_t row, Type type, std::string_view bytes) const;
  void read_rows(std::size_t first, std::size_t count, Type type, std::span<char> bytes) const;

  void set(const std::string& attribute, const std::string& text) const;
  void set(const std::string& attribute, int number) const;
  [[nodiscard]] bool has_attribute(const std::string& attribute) const;
  [[nodiscard]] std::string text(const std::string& attribute) const;
  [[nodiscard]] int integer(const std::string& attribute) const;

  /// Writes the file out, so that a full disk is an error here rather than on closing.
  void flush() const;
  /// Throws the error for a file that cannot be used.
  [[noreturn]] void fail() const;

 private:
  struct File;
  using Handle = std::shared_ptr<const std::int64_t>;

  Object(std::shared_ptr<const File> file, std::int64_t id);
  [[nodiscard]] Handle own(std::int64_t id) const;
  void check(std::int64_t status) const;
  [[nodiscard]] Object make_array(const std::string& path, const Shape& shape, std::int64_t type,
                                  std::size_t checksummed_rows) const;
  [[nodiscard]] Object whole_array(const std::string& path) const;
  [[nodiscard]] Handle text_type(std::size_t length) const;
  [[nodiscard]] std::pair<Handle, Handle> select_rows(std::size_t first, std::size_t count) const;

  std::shared_ptr<const File> file_;
  Handle id_;
};

}  // namespace fluxloop::hdf5
