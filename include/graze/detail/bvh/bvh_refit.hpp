#pragma once

// Refits a BVH after its boxes have moved: each node's boxes are recomputed from its children, bottom up, and the
// topology stays. That takes linear time and is far cheaper than a rebuild, but the tree gets looser as boxes that
// were neighbors drift apart. The caller measures that, and decides when to rebuild.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <graze/detail/bvh/bvh_links.hpp>
#include <graze/detail/bvh/bvh_walk.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Whether a refit should prefetch the leaves. That is wasted on leaves that were just written in the tree's order.
enum class LeafPrefetch : std::uint8_t { Off, On };

inline namespace GRAZE_ISA {

/// Refits the nodes from `begin` up to `end`, which `BvhBuilder` made, to the blocks in `leaves`. Calls
/// `on_node(index, child_count)` for each as soon as it is done, while it is still in the cache.
template <LeafPrefetch Prefetch, int N, Scalar T>
GRAZE_INLINE void refit_nodes(BoxBlock<N, T>* nodes, std::size_t begin, std::size_t end, const BoxBlock<N, T>* leaves,
                              std::invocable<std::size_t, std::size_t> auto&& on_node) {
    // Two nodes have up to sixteen children, which is enough work to cover a cache miss.
    constexpr std::size_t prefetch_distance = 2;
    const BvhView<N, T> tree{nodes, vacant, leaves};

    // Children come after their parents, so going backwards finishes them first.
    for (std::size_t index = end; index-- > begin;) {
        BoxBlock<N, T>& node = nodes[index];
        std::size_t count = 0;
        for (; count < lane_count && node.items[count] != vacant; ++count) {
            if (Prefetch == LeafPrefetch::On && index >= prefetch_distance) {
                tree.prefetch(nodes[index - prefetch_distance].items[count]);
            }
            const std::uint32_t link = node.items[count];
            node.set(count, (is_node(link) ? nodes[link] : leaves[BvhLeaf::of(link).block()]).bounds(), link);
        }
        on_node(index, count);
    }
}

}  // namespace GRAZE_ISA
}  // namespace GRAZE_NAMESPACE::detail
