#pragma once

// The storage of a `BoxTree`: nodes in copy-on-write pages, and the links that lead back up from items and nodes.

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstdint>
#include <graze/detail/bvh/bvh_links.hpp>
#include <graze/detail/core/paged_array.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A lane of a node, as the node's index times eight plus the lane.
using TreePosition = std::uint32_t;

/// Which lists of work a node is in.
struct NodeMarks {
    bool is_untidy = false;
    bool has_lost_items = false;
};

/// Any lane of any node holds another node, one item, or nothing. Only `add_node` and the calls that say so allocate,
/// provided that all that the others write has been claimed since the last copy.
template <int N, Scalar T>
class TreeNodes {
public:
    using Block = BoxBlock<N, T>;
    using Blocks = PagedArray<Block>;

    explicit TreeNodes(std::pmr::memory_resource* memory) : blocks_(memory), parents_(memory), positions_(memory) {}

    [[nodiscard]] static constexpr std::uint32_t link_to_item(std::uint32_t item) { return BvhLeaf{item, 1}.link(); }

    [[nodiscard]] GRAZE_INLINE static unsigned vacant_lanes(const Block& block) {
        return (block.lower(0) > block.upper(0)).bits();
    }

    [[nodiscard]] std::pmr::memory_resource* memory() const { return blocks_.memory(); }
    [[nodiscard]] const Blocks& blocks() const { return blocks_; }

    /// Free nodes count too. All their lanes are vacant.
    [[nodiscard]] std::uint32_t slot_count() const { return slot_count_; }

    [[nodiscard]] GRAZE_INLINE const Block& operator[](std::uint32_t node) const { return blocks_[node]; }

    /// It may allocate.
    GRAZE_INLINE Block& writable(std::uint32_t node) { return blocks_.writable(node); }

    /// Where a node other than the root hangs.
    [[nodiscard]] GRAZE_INLINE TreePosition position_of_node(std::uint32_t node) const {
        return parents_[node].position;
    }

    /// `vacant` for an item that is not in the tree.
    [[nodiscard]] GRAZE_INLINE TreePosition position_of_item(std::uint32_t item) const {
        // A position counts only if it points back to the item, so none ever needs erasing.
        const TreePosition position = positions_.get(item);
        const std::uint32_t node = position / lane_count;
        return node < slot_count_ && blocks_[node].items[position % lane_count] == link_to_item(item) ? position
                                                                                                      : vacant;
    }

    /// Whether a node hangs in another. The root does not, nor does a free node.
    [[nodiscard]] bool has_parent(std::uint32_t node) const {
        const TreePosition position = position_of_node(node);
        return position / lane_count < slot_count_ &&
               blocks_[position / lane_count].items[position % lane_count] == node;
    }

    /// For the use of the tree. They outlast the freeing of a node. It may allocate.
    NodeMarks& marks(std::uint32_t node) { return parents_.writable(node).marks; }

    [[nodiscard]] GRAZE_INLINE static Aabb<N, T> box_with(const BoxPlanes<N, T>& planes) {
        return box_from<N, T>([&](std::size_t plane) { return planes[plane]; });
    }

    [[nodiscard]] GRAZE_INLINE Aabb<N, T> bounds_in_parent(std::uint32_t node) const {
        const TreePosition position = position_of_node(node);
        return blocks_[position / lane_count].box(position % lane_count);
    }

    [[nodiscard]] GRAZE_INLINE std::size_t first_vacancy(std::uint32_t node) const {
        return static_cast<std::size_t>(std::countr_zero(vacant_lanes(blocks_[node])));
    }

    /// Whether a node holds other nodes, and no item.
    [[nodiscard]] GRAZE_INLINE bool is_branch(std::uint32_t node) const {
        bool has_nodes = false;
        bool has_items = false;
        for (const std::uint32_t link : blocks_[node].items) {
            has_nodes |= is_node(link);
            has_items |= !is_node(link) & (link != vacant);
        }
        return has_nodes && !has_items;
    }

    /// Gives each item under a node the box `box_for(item)`, if that is valid, and returns the bounds of them all.
    Aabb<N, T> refit_under(std::uint32_t node, const std::invocable<std::uint32_t> auto& box_for) {
        Block& block = writable(node);
        for (std::size_t lane = 0; lane < lane_count; ++lane) {
            const std::uint32_t link = block.items[lane];
            if (link == vacant) continue;
            const Aabb<N, T> box = is_node(link) ? refit_under(link, box_for) : box_for(BvhLeaf::of(link).first);
            if (box.is_valid()) block.set(lane, planes_of(box), link);
        }
        return box_with(block.bounds());
    }

    /// Calls `visit(box, depth)` for a node and those under it, until it returns false. False if it did.
    bool visit_nodes(std::uint32_t link, int depth, const std::predicate<const Aabb<N, T>&, int> auto& visit) const {
        if (!is_node(link)) return true;
        const Aabb<N, T> bounds = box_with(blocks_[link].bounds());
        if (bounds.is_valid() && !visit(bounds, depth)) return false;
        return std::all_of(blocks_[link].items.begin(), blocks_[link].items.end(),
                           [&](std::uint32_t child) { return visit_nodes(child, depth + 1, visit); });
    }

    /// Prepares for setting a link into a lane. It may allocate.
    GRAZE_INLINE void claim(std::uint32_t link) { static_cast<void>(position_of(link)); }

    GRAZE_INLINE void set(std::uint32_t node, std::size_t lane, const BoxPlanes<N, T>& box, std::uint32_t link) {
        TreePosition& position = position_of(link);
        writable(node).set(lane, box, link);
        position = static_cast<TreePosition>(node * lane_count + lane);
    }

    /// An empty node, claimed for writing and for linking.
    [[nodiscard]] GRAZE_OWN_COPY std::uint32_t add_node() {
        const std::uint32_t node = first_free_ != vacant ? first_free_ : slot_count_;
        Parent& parent = parents_.writable(node);
        writable(node) = Block::empty();
        if (node == first_free_) {
            first_free_ = parent.position;
        } else {
            parent.marks = {};
            ++slot_count_;
        }
        return node;
    }

    /// The node must be empty, and claimed for linking.
    void free_node(std::uint32_t node) { parents_.writable(node).position = std::exchange(first_free_, node); }

    /// Takes constant time, and keeps the memory.
    void clear() {
        slot_count_ = 0;
        first_free_ = vacant;
    }

private:
    struct Parent {
        TreePosition position = vacant;  ///< For a free node, the next free one.
        NodeMarks marks{};
    };

    GRAZE_INLINE TreePosition& position_of(std::uint32_t link) {
        return is_node(link) ? parents_.writable(link).position : positions_.writable(BvhLeaf::of(link).first);
    }

    Blocks blocks_;
    PagedArray<Parent> parents_;
    PagedArray<TreePosition, vacant> positions_;  // By item.
    std::uint32_t slot_count_ = 0;
    std::uint32_t first_free_ = vacant;
};

}  // namespace GRAZE_NAMESPACE::detail
