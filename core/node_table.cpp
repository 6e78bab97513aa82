#include "core/node_table.h"

#include <algorithm>

namespace fluxloop {
namespace {

/// A page is a cube of nodes with this many along each edge.
constexpr std::size_t edge = 3;
constexpr std::size_t page_rows = edge * edge * edge;

}  // namespace

NodeTable::NodeTable(const std::array<std::size_t, 3>& nodes, std::size_t width)
    : nodes_(nodes), width_(width) {
  // A plain list is folded, so that each page holds a run of it.
  if (nodes[1] == 1) nodes_ = {edge, edge, (nodes[0] + edge * edge - 1) / (edge * edge)};
  for (std::size_t axis = 0; axis < 3; ++axis)
    pages_along_[axis] = (nodes_[axis] + edge - 1) / edge;
  pages_.resize(pages_along_[0] * pages_along_[1] * pages_along_[2]);
}

NodeTable::NodeTable(const std::array<std::size_t, 3>& nodes, std::size_t width, hdf5::Object array)
    : NodeTable(nodes, width) {
  if (array.shape() != hdf5::Shape{pages_.size(), page_rows, width_}) array.fail();
  stored_ = std::move(array);
  read_ = std::vector<std::once_flag>(pages_.size());
}

void NodeTable::save(const hdf5::Object& group, const std::string& path) const {
  const hdf5::Object array =
      group.add_sparse_array(path, {pages_.size(), page_rows, width_}, hdf5::Type::float32);
  for (std::size_t index = 0; index < pages_.size(); ++index) {
    array.write_row(index, std::vector<double>(page(index).begin(), page(index).end()));
  }
}

std::pair<std::size_t, std::size_t> NodeTable::locate(std::size_t node) const {
  const std::size_t x = node % nodes_[0];
  const std::size_t y = node / nodes_[0] % nodes_[1];
  const std::size_t z = node / nodes_[0] / nodes_[1];
  return {x / edge + pages_along_[0] * (y / edge + pages_along_[1] * (z / edge)),
          x % edge + edge * (y % edge + edge * (z % edge))};
}

const std::vector<float>& NodeTable::page(std::size_t index) const {
  if (stored_) {
    std::call_once(read_[index], [&] {
      const std::vector<double> values = stored_->read_row(index);
      if (std::ranges::any_of(values, [](double value) { return value != 0; }))
        pages_[index].assign(values.begin(), values.end());
    });
  }
  return pages_[index];
}

std::span<const float> NodeTable::row(std::size_t node) const {
  const auto [index, place] = locate(node);
  const std::span<const float> values = page(index);
  return values.empty() ? values : values.subspan(place * width_, width_);
}

std::span<float> NodeTable::writable_row(std::size_t node) {
  const auto [index, place] = locate(node);
  pages_[index].resize(page_rows * width_);
  return std::span(pages_[index]).subspan(place * width_, width_);
}

}  // namespace fluxloop
