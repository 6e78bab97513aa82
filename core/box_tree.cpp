#include "core/box_tree.h"

#include <numeric>

namespace fluxloop {

namespace {

std::vector<Box> boxes_at(std::span<const Point> points) {
  std::vector<Box> boxes;
  for (const Point& point : points) boxes.push_back({point, point});
  return boxes;
}

}  // namespace

BoxTree::BoxTree(std::span<const Point> items, std::size_t leaf_size)
    : BoxTree(boxes_at(items), leaf_size) {}

BoxTree::BoxTree(std::span<const Box> items, std::size_t leaf_size)
    : nodes_{{.end = items.size()}}, order_(items.size()) {
  // The boxes move with their numbers, so that each pass reads memory in turn.
  using Item = std::pair<Box, std::size_t>;
  std::vector<Item> sorted;
  sorted.reserve(items.size());
  for (const Box& box : items) sorted.emplace_back(box, sorted.size());
  for (std::size_t index = 0; index < nodes_.size() && !items.empty(); ++index) {
    Node node = nodes_[index];
    const auto own = std::span(sorted).subspan(node.begin, node.end - node.begin);
    node.box = own.front().first;
    for (const Item& item : own) node.box = node.box.joined(item.first);
    if (own.size() > leaf_size) {
      const std::size_t axis = node.box.axes_by_size()[2];
      const std::size_t middle = (node.begin + node.end) / 2;
      std::ranges::nth_element(
          own, own.begin() + std::ssize(own) / 2, {},
          [axis](const Item& item) { return item.first.low[axis] + item.first.high[axis]; });
      node.children = nodes_.size();
      nodes_.push_back({.begin = node.begin, .end = middle});
      nodes_.push_back({.begin = middle, .end = node.end});
    }
    nodes_[index] = node;
  }
  std::ranges::transform(sorted, order_.begin(), &Item::second);
}

std::vector<std::size_t> BoxTree::places() const {
  std::vector<std::size_t> result(order_.size());
  for (std::size_t place = 0; place < order_.size(); ++place) result[order_[place]] = place;
  return result;
}

BoxTree BoxTree::pruned(std::span<const std::size_t> places) const {
  BoxTree result;
  const auto place_of = [&](std::size_t item) { return places[item]; };
  result.order_.resize(places.size());
  std::iota(result.order_.begin(), result.order_.end(), 0);
  std::ranges::sort(result.order_, {}, place_of);
  result.nodes_ = {nodes_.front()};
  for (std::size_t index = 0; index < result.nodes_.size(); ++index) {
    Node& node = result.nodes_[index];
    for (std::size_t* bound : {&node.begin, &node.end})
      *bound =
          std::ranges::lower_bound(result.order_, *bound, {}, place_of) - result.order_.begin();
    const std::size_t children = node.begin < node.end ? node.children : 0;
    node.children = children == 0 ? 0 : result.nodes_.size();
    if (children != 0)
      result.nodes_.insert(result.nodes_.end(), {nodes_[children], nodes_[children + 1]});
  }
  return result;
}

}  // namespace fluxloop
