#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <graze/detail/builders/snap_grid.hpp>
#include <graze/detail/core/array.hpp>
#include <span>

namespace GRAZE_NAMESPACE::detail {

/// A binary tree of boxes on the snap grid, split at the median. Unlike `Bvh` it is searched with exact arithmetic, so
/// it culls as well along an edge of 2^60 pixels as along a short one.
class GridTree {
public:
    GridTree(std::span<const GridBox> boxes, std::pmr::memory_resource* memory) : items_(memory), nodes_(memory) {
        items_.reserve(boxes.size());
        for (std::uint32_t index = 0; index < boxes.size(); ++index) items_.push_back({boxes[index].padded(1), index});
        if (!items_.empty()) build(0, items_.size());
    }

    /// Visits the index of each box that comes within a pixel of the segment, and of some others, in no fixed order.
    void search(const IntVec2& a, const IntVec2& b, std::invocable<std::uint32_t> auto&& visit) const {
        const GridBox reach = GridBox::of(a, b);
        for (std::size_t index = 0; index < nodes_.size();) {
            const Node& node = nodes_[index];
            if (!node.box.intersects(reach) || !meets_line(node.box, a, b)) {
                index = node.after;
                continue;
            }
            ++index;
            if (node.after != index) continue;
            for (std::size_t item = node.begin; item < node.end; ++item) {
                if (items_[item].box.intersects(reach)) visit(items_[item].index);
            }
        }
    }

private:
    static constexpr std::size_t leaf_size = 8;

    struct Item {
        GridBox box;
        std::uint32_t index = 0;
    };

    /// Nodes are in depth-first order, so a leaf is one that the next node comes `after`.
    struct Node {
        GridBox box;
        std::size_t begin = 0;
        std::size_t end = 0;
        std::size_t after = 0;  ///< The first node that is not beneath this one.
    };

    static bool meets_line(const GridBox& box, const IntVec2& a, const IntVec2& b) {
        // These two corners lie furthest to either side of the line.
        const bool rises = (b.x > a.x) == (b.y > a.y);
        const IntVec2 left(box.low.x, rises ? box.high.y : box.low.y);
        const IntVec2 right(box.high.x, rises ? box.low.y : box.high.y);
        return orientation(a, b, left) * orientation(a, b, right) <= 0;
    }

    void build(std::size_t begin, std::size_t end) {
        GridBox box = items_[begin].box;
        for (std::size_t item = begin; item < end; ++item) box = box.merged(items_[item].box);
        const std::size_t node = nodes_.size();
        nodes_.push_back({.box = box, .begin = begin, .end = end});
        if (end - begin > leaf_size) {
            const int axis = box.high.y - box.low.y > box.high.x - box.low.x ? 1 : 0;
            const auto center = [&](const Item& item) { return at(item.box.low, axis) + at(item.box.high, axis); };
            const std::size_t middle = begin + (end - begin) / 2;
            std::nth_element(items_.data() + begin, items_.data() + middle, items_.data() + end,
                             [&](const Item& a, const Item& b) {
                                 return center(a) != center(b) ? center(a) < center(b) : a.index < b.index;
                             });
            build(begin, middle);
            build(middle, end);
        }
        nodes_[node].after = nodes_.size();
    }

    Array<Item> items_;
    Array<Node> nodes_;
};

}  // namespace GRAZE_NAMESPACE::detail
