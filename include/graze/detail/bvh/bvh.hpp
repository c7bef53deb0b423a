#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <graze/detail/bvh/bvh_build.hpp>
#include <graze/detail/bvh/bvh_walk.hpp>
#include <graze/detail/bvh/search.hpp>
#include <graze/detail/core/array.hpp>
#include <graze/detail/core/entry_points.hpp>
#include <memory_resource>
#include <span>

namespace GRAZE_NAMESPACE::detail {

/// A static eight-wide bounding volume hierarchy (BVH). See Ericson, "Real-Time Collision Detection", chapter 6.
template <int N, Scalar T>
class Bvh {
public:
    GRAZE_OWN_COPY explicit Bvh(std::pmr::memory_resource* memory) : nodes_(memory), leaves_(memory) {}

    /// The boxes must be valid, and at most `max_bvh_items`.
    GRAZE_OWN_COPY Bvh(std::span<const Aabb<N, T>> boxes, std::pmr::memory_resource* memory) : Bvh(memory) {
        Array<BoxEntry<N, T>> entries(memory);
        entries.reserve(boxes.size());
        for (std::uint32_t item = 0; item < boxes.size(); ++item) entries.push_back({planes_of(boxes[item]), item, 0});
        root_ = BvhBuilder<N, T>::build(entries, nodes_);
        nodes_.shrink_to_fit();

        // The builder has put the entries in leaf order and filled every leaf but the last, so block i is leaf i.
        leaves_.resize(padded_to_lanes(boxes.size()) / lane_count, BoxBlock<N, T>::empty());
        for (std::size_t i = 0; i < entries.size(); ++i) {
            leaves_[i / lane_count].set(i % lane_count, entries[i].planes, entries[i].item);
        }
    }

    /// `Aabb::nothing()` for an empty tree.
    [[nodiscard]] Aabb<N, T> bounds() const {
        return box_from<N, T>([&](std::size_t plane) { return root_.bounds[plane]; });
    }

    /// For a traversal of the caller's own. The root is `vacant` in an empty tree.
    [[nodiscard]] GRAZE_INLINE std::uint32_t root() const { return root_.link; }
    [[nodiscard]] GRAZE_INLINE const BoxBlock<N, T>& block(std::uint32_t link) const {
        return is_node(link) ? nodes_[link] : leaves_[BvhLeaf::of(link).block()];
    }

    /// Calls `limit = visitor(item)`, where `item` is an index into the boxes that the tree was built from.
    void search(const Search<N, T>& search, std::invocable<std::uint32_t> auto&& visitor,
                const TightBounds<N, T>& tight = {}) const {
        const BvhView<N, T> tree{nodes_.data(), root_.link, leaves_.data()};
        if (search.kind == SearchKind::Overlapping) {
            const RoundedProbe<N, T> probe(search.box, tight);
            walk_overlapping(tree, probe, [&](BvhLeaf leaf) {
                const BoxBlock<N, T>& block = leaves_[leaf.block()];
                return visit_lanes(block, probe(block), [&](std::uint32_t item) { return visitor(item) >= T(0); });
            });
        } else {
            const SearchProbe<N, T> probe(search);
            walk_ranked(tree, probe, search.limit, [&](BvhLeaf leaf, T limit) {
                return visit_ranked(leaves_[leaf.block()], ~0U, probe, limit, visitor);
            });
        }
    }

private:
    template <class>
    friend struct Stored;

    template <int, Scalar>
    friend class BvhEditor;

    Array<BoxBlock<N, T>> nodes_;
    Array<BoxBlock<N, T>> leaves_;
    Subtree<N, T> root_;
};

template <int N, Scalar T>
[[nodiscard]] Bvh<N, T> build_bvh(std::span<const Aabb<N, T>> boxes, std::pmr::memory_resource* memory) {
    return Bvh<N, T>(boxes, memory);
}
GRAZE_ENTRY_POINT(build_bvh);

}  // namespace GRAZE_NAMESPACE::detail
