#include "meshes/msh_file.h"

#include <charconv>
#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <unordered_map>

#include "core/error.h"
#include "core/text.h"

namespace fluxloop {
namespace {

constexpr std::size_t max_groups = 1000;

/// Takes words and numbers from a file, which holds the numbers as text or as raw bytes.
class Cursor {
 public:
  Cursor(std::string source, std::string_view bytes) : source_(std::move(source)), bytes_(bytes) {}

  void set_binary(bool binary) { binary_ = binary; }
  [[nodiscard]] bool binary() const { return binary_; }

  [[noreturn]] void fail(std::string_view message) const {
    const auto line = 1 + std::ranges::count(bytes_.substr(0, at_), '\n');
    throw InputError("{}{}: {}", source_, binary_ ? "" : fmt::format(":{}", line), message);
  }

  [[noreturn]] void damaged() const {
    fail("the mesh is cut off or damaged. Save it again from Gmsh.");
  }

  /// Empty at the end of the file.
  std::string_view word() {
    const auto is_blank = [](char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; };
    while (at_ < bytes_.size() && is_blank(bytes_[at_])) ++at_;
    const std::size_t start = at_;
    while (at_ < bytes_.size() && !is_blank(bytes_[at_])) ++at_;
    return bytes_.substr(start, at_ - start);
  }

  /// Moves past the next `mark`, and returns what lay before it.
  std::string_view until(std::string_view mark) {
    const std::size_t start = at_;
    const std::size_t end = bytes_.find(mark, start);
    if (end == std::string_view::npos) damaged();
    at_ = end + mark.size();
    return bytes_.substr(start, end - start);
  }

  template <typename T>
  T text() {
    const std::string_view digits = word();
    T value{};
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error != std::errc() || end != digits.data() + digits.size()) damaged();
    return value;
  }

  template <typename T>
  T number() {
    if (!binary_) return text<T>();
    if (bytes_.size() - at_ < sizeof(T)) damaged();
    T value{};
    std::memcpy(&value, &bytes_[at_], sizeof(T));
    at_ += sizeof(T);
    return value;
  }

  /// A count and that many integers.
  std::vector<int> list() {
    std::vector<int> values;
    for (auto count = number<std::uint64_t>(); count > 0; --count) values.push_back(number<int>());
    return values;
  }

 private:
  std::string source_;
  std::string_view bytes_;
  std::size_t at_ = 0;
  bool binary_ = false;
};

struct ElementType {
  std::size_t nodes;
  std::optional<Shape> shape;  ///< None for a point or a line.
};

class MshReader {
 public:
  MshReader(const std::string& source, std::string_view bytes)
      : in_(source, bytes), mesh_{source} {}

  Mesh read() {
    read_format();
    for (std::string_view word = in_.word(); !word.empty(); word = in_.word()) {
      if (!word.starts_with('$')) in_.damaged();
      const std::string end = fmt::format("$End{}", word.substr(1));
      in_.until("\n");
      if (!read_section(word)) {
        in_.until(end);
      } else if (in_.word() != end) {
        in_.damaged();
      }
    }
    return std::move(mesh_);
  }

 private:
  void read_format() {
    if (!in_.word().ends_with("$MeshFormat")) {
      in_.fail("this is no Gmsh mesh. Mesh the geometry with Gmsh, and give the .msh file.");
    }
    const std::string_view version = in_.word();
    modern_ = version == "4.1";
    if (!modern_ && !version.starts_with('2')) {
      in_.fail("this version of the MSH format is not read. Save the mesh as version 4.1 or 2.2.");
    }
    const bool binary = in_.text<int>() == 1;
    const int word_size = in_.text<int>();
    in_.until("\n");
    in_.set_binary(binary);
    if (binary && (in_.number<int>() != 1 || word_size != 8)) {
      in_.fail("this binary mesh is from another kind of machine. Save it as text.");
    }
    in_.until("$EndMeshFormat");
  }

  /// False for a section that does not matter here.
  bool read_section(std::string_view name) {
    if (name == "$PartitionedEntities") in_.fail("the mesh is partitioned. Save it whole.");
    if (name == "$PhysicalNames") {
      read_names();
    } else if (name == "$Entities") {
      read_entities();
    } else if (name == "$Nodes") {
      modern_ ? read_node_blocks() : read_node_list();
    } else if (name == "$Elements") {
      modern_ ? read_element_blocks() : read_element_list();
    } else {
      return false;
    }
    return true;
  }

  void read_names() {
    const auto count = in_.text<std::size_t>();
    if (count > max_groups)
      in_.fail(fmt::format("there are more groups than the limit of {}.", max_groups));
    for (std::size_t i = 0; i < count; ++i) {
      const int dimension = in_.text<int>();
      const int tag = in_.text<int>();
      in_.until("\"");
      names_[{dimension, tag}] = trim(in_.until("\""));
    }
  }

  void read_entities() {
    std::array<std::uint64_t, 4> counts{};
    for (auto& count : counts) count = in_.number<std::uint64_t>();
    for (int dimension = 0; dimension < 4; ++dimension) {
      for (auto count = counts[dimension]; count > 0; --count) {
        const int tag = in_.number<int>();
        for (int i = 0; i < (dimension == 0 ? 3 : 6); ++i) in_.number<double>();
        groups_[{dimension, tag}] = in_.list();
        if (dimension > 0) in_.list();
      }
    }
  }

  void read_node(std::uint64_t tag) {
    const Point point{in_.number<double>(), in_.number<double>(), in_.number<double>()};
    if (!std::isfinite(dot(point, point)) || index_of(tag)) in_.damaged();
    if (in_turn_ == mesh_.nodes.size() && tag == in_turn_ + 1) {
      ++in_turn_;
    } else {
      indices_.emplace(tag, mesh_.nodes.size());
    }
    mesh_.nodes.push_back(point);
  }

  [[nodiscard]] std::optional<std::size_t> index_of(std::uint64_t tag) const {
    if (tag > 0 && tag <= in_turn_) return tag - 1;
    const auto found = indices_.find(tag);
    return found != indices_.end() ? std::optional(found->second) : std::nullopt;
  }

  void read_node_list() {
    auto count = in_.text<std::size_t>();
    for (in_.until("\n"); count > 0; --count) read_node(in_.number<std::uint32_t>());
  }

  /// The number of blocks; the totals after it are of no use.
  std::uint64_t read_block_count() {
    const auto blocks = in_.number<std::uint64_t>();
    for (int i = 0; i < 3; ++i) in_.number<std::uint64_t>();
    return blocks;
  }

  void read_node_blocks() {
    for (auto blocks = read_block_count(); blocks > 0; --blocks) {
      const int dimension = in_.number<int>();
      in_.number<int>();
      const int parameters = in_.number<int>() != 0 ? dimension : 0;
      std::vector<std::uint64_t> tags;
      for (auto count = in_.number<std::uint64_t>(); count > 0; --count)
        tags.push_back(in_.number<std::uint64_t>());
      for (const std::uint64_t tag : tags) {
        read_node(tag);
        for (int i = 0; i < parameters; ++i) in_.number<double>();
      }
    }
  }

  [[nodiscard]] ElementType element_type(int code) const {
    static const std::map<int, ElementType> types{{15, {1, {}}},
                                                  {1, {2, {}}},
                                                  {8, {3, {}}},
                                                  {2, {3, Shape::triangle}},
                                                  {9, {6, Shape::triangle}},
                                                  {3, {4, Shape::quadrilateral}},
                                                  {16, {8, Shape::quadrilateral}},
                                                  {10, {9, Shape::quadrilateral}},
                                                  {4, {4, Shape::tetrahedron}},
                                                  {11, {10, Shape::tetrahedron}},
                                                  {5, {8, Shape::hexahedron}},
                                                  {17, {20, Shape::hexahedron}},
                                                  {12, {27, Shape::hexahedron}}};
    const auto found = types.find(code);
    if (found == types.end()) {
      in_.fail(
          fmt::format("Gmsh's element type {} is not supported. Mesh with tetrahedra or "
                      "hexahedra of first or second order, with no prisms or pyramids.",
                      code));
    }
    return found->second;
  }

  /// Reads an element's nodes, and adds it to each of its groups that has a name.
  void read_element(const ElementType& type, std::span<const int> groups) {
    nodes_.clear();
    for (std::size_t i = 0; i < type.nodes; ++i) {
      const auto found =
          index_of(modern_ ? in_.number<std::uint64_t>() : in_.number<std::uint32_t>());
      if (!found) in_.damaged();
      nodes_.push_back(*found);
    }
    if (!type.shape) return;
    bool named = false;
    for (const int group : groups) {
      const auto name =
          names_.find({static_cast<int>(info(*type.shape).dimension), std::llabs(group)});
      if (name == names_.end()) continue;
      builder_.add(name->second, *type.shape, nodes_);
      named = true;
    }
    if (!named) builder_.add("", *type.shape, nodes_);
  }

  void read_element_list() {
    auto left = in_.text<std::size_t>();
    in_.until("\n");
    while (left > 0) {
      // A text file starts each element with its number; a binary one has runs of one type.
      if (!in_.binary()) in_.number<std::uint32_t>();
      const ElementType type = element_type(in_.number<int>());
      const std::size_t run = in_.binary() ? in_.number<std::uint32_t>() : 1;
      const int tags = in_.number<int>();
      if (run > left) in_.damaged();
      for (std::size_t i = 0; i < run; ++i, --left) {
        if (in_.binary()) in_.number<std::uint32_t>();
        const int group = tags > 0 ? in_.number<int>() : 0;
        for (int tag = 1; tag < tags; ++tag) in_.number<int>();
        read_element(type, {&group, 1});
      }
    }
  }

  void read_element_blocks() {
    for (auto blocks = read_block_count(); blocks > 0; --blocks) {
      const int dimension = in_.number<int>();
      const std::vector<int>& groups = groups_[{dimension, in_.number<int>()}];
      const ElementType type = element_type(in_.number<int>());
      for (auto count = in_.number<std::uint64_t>(); count > 0; --count) {
        in_.number<std::uint64_t>();
        read_element(type, groups);
      }
    }
  }

  Cursor in_;
  Mesh mesh_;
  MeshBuilder builder_{mesh_};
  bool modern_ = false;
  std::map<std::pair<int, long long>, std::string> names_;  ///< By dimension and group.
  std::map<std::pair<int, int>, std::vector<int>> groups_;  ///< By dimension and entity.
  std::size_t in_turn_ = 0;  ///< The first so many nodes have the tags 1, 2, 3...
  std::unordered_map<std::uint64_t, std::size_t> indices_;  ///< Of the others, by tag.
  std::vector<std::size_t> nodes_;
};

}  // namespace

Mesh read_msh(const std::string& source, std::string_view bytes) {
  return MshReader(source, bytes).read();
}

}  // namespace fluxloop
