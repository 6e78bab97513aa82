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
  std::iota(order_.begin(), order_.end(), 0);
  for (std::size_t index = 0; index < nodes_.size() && !items.empty(); ++index) {
    Node node = nodes_[index];
    node.box = items[order_[node.begin]];
    for (std::size_t i = node.begin; i < node.end; ++i)
      node.box = node.box.joined(items[order_[i]]);
    if (node.end - node.begin > leaf_size) {
      const std::size_t axis = node.box.axes_by_size()[2];
      const std::size_t middle = (node.begin + node.end) / 2;
      std::nth_element(&order_[node.begin], &order_[middle], order_.data() + node.end,
                       [&](std::size_t a, std::size_t b) {
                         return items[a].centre()[axis] < items[b].centre()[axis];
                       });
      node.children = nodes_.size();
      nodes_.push_back({.begin = node.begin, .end = middle});
      nodes_.push_back({.begin = middle, .end = node.end});
    }
    nodes_[index] = node;
  }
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
