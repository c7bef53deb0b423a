#pragma once

// How a BVH node refers to a child. A link is 32 bits: the index of another node, a leaf, or `vacant`.
//
//     node     0 | index of the node (31 bits)
//     leaf     1 | first item (28 bits) | count - 1 (3 bits)
//     vacant   all ones

#include <cstddef>
#include <cstdint>
#include <graze/detail/bvh/box_block.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The most items that one tree holds. It stops short of 2^28, so that no leaf's link equals `vacant`.
inline constexpr std::size_t max_bvh_items = (std::size_t{1} << 28U) - 2 * lane_count;

/// No path from the root has more nodes than this, which bounds the traversal stacks.
inline constexpr std::size_t max_bvh_depth = 72;

inline constexpr unsigned all_lanes = (1U << lane_count) - 1;

/// Up to eight consecutive items, in the tree's order.
struct BvhLeaf {
    static constexpr std::uint32_t flag = 1U << 31U;

    std::uint32_t first = 0;
    std::uint32_t count = 0;

    [[nodiscard]] static constexpr BvhLeaf of(std::uint32_t link) { return {(link & ~flag) >> 3U, (link & 7U) + 1}; }
    [[nodiscard]] constexpr std::uint32_t link() const { return flag | first << 3U | (count - 1); }

    /// The index of its block, in a tree whose leaves are full.
    [[nodiscard]] constexpr std::uint32_t block() const { return first / lane_count; }
};

[[nodiscard]] constexpr bool is_node(std::uint32_t link) { return link < BvhLeaf::flag; }

}  // namespace GRAZE_NAMESPACE::detail
