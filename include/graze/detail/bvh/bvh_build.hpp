#pragma once

// The fast BVH builder, for trees that are rebuilt at run time.
//
// It works from the top down (Ericson, "Real-Time Collision Detection", section 6.2.1). A node starts with all of its
// boxes in one child, and splits the child with the largest surface area until it has eight. The split planes come from
// the binned surface area heuristic (SAH) of bvh_split.hpp. bvh_collapse.hpp builds better trees, more slowly.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <graze/detail/bvh/bvh_links.hpp>
#include <graze/detail/bvh/bvh_split.hpp>
#include <graze/detail/core/array.hpp>
#include <span>

namespace GRAZE_NAMESPACE::detail {

/// The root of a tree or subtree.
template <int N, Scalar T>
struct Subtree {
    std::uint32_t link = vacant;
    BoxPlanes<N, T> bounds = planes_of(Aabb<N, T>::nothing());
};

inline namespace GRAZE_ISA {

/// Builds an eight-wide tree. Each node comes before its children, and the leaves are in the order in which the entries
/// end up. Every leaf but the last is full, so they can be stored as blocks.
template <int N, Scalar T>
class BvhBuilder {
public:
    using Entries = std::span<BoxEntry<N, T>>;

    /// Reorders `entries`, and appends to `nodes`. `first`, a multiple of eight, is the index of the first entry in the
    /// tree's order of items.
    static Subtree<N, T> build(Entries entries, Array<BoxBlock<N, T>>& nodes, std::uint32_t first = 0) {
        GRAZE_ASSERT(first + entries.size() <= max_bvh_items, "too many items for one tree");
        if (entries.empty()) return {};
        return BvhBuilder(entries, nodes, first).subtree(entries, 0);
    }

private:
    /// Below this depth the entries are split in half in their present order, which reaches the leaves within
    /// `max_bvh_depth` however lopsided the SAH splits were.
    static constexpr std::size_t max_sah_depth = 20;
    /// The SAH sees at most this many boxes, so that choosing a plane takes constant time.
    static constexpr std::size_t sample_limit = 64;

    struct Child {
        Entries entries;
        T area{};  ///< The surface area, as a fraction of the parent's.
    };

    BvhBuilder(Entries entries, Array<BoxBlock<N, T>>& nodes, std::uint32_t first)
        : entries_(entries), nodes_(&nodes), first_(first) {}

    Subtree<N, T> subtree(Entries entries, std::size_t depth) {
        if (entries.size() <= lane_count) return leaf(entries);

        // To save nodes, a child that fits in one node of leaves is not split: its pieces would need a node each.
        constexpr std::size_t items_per_bottom_node = lane_count * lane_count;
        const std::size_t max_unsplit_size =
            entries.size() > items_per_bottom_node ? items_per_bottom_node : lane_count;
        std::array<Child, lane_count> children{Child{entries, T(1)}};
        std::size_t count = 1;
        for (; count < lane_count; ++count) {
            Child* largest = nullptr;
            for (Child& child : std::span(children).first(count)) {
                if (child.entries.size() > max_unsplit_size && (!largest || child.area > largest->area))
                    largest = &child;
            }
            if (!largest) break;
            children[count] = split_off(*largest, depth);
        }

        const auto index = static_cast<std::uint32_t>(nodes_->size());
        nodes_->push_back(BoxBlock<N, T>::empty());
        BoxAccumulator<N, T> bounds;
        for (std::size_t lane = 0; lane < count; ++lane) {
            const Subtree<N, T> child = subtree(children[lane].entries, depth + 1);
            // The recursion may have reallocated the nodes, so no reference to this one is kept.
            (*nodes_)[index].set(lane, child.bounds, child.link);
            bounds.add(child.bounds);
        }
        return {index, bounds.planes()};
    }

    [[nodiscard]] Subtree<N, T> leaf(Entries entries) const {
        BoxAccumulator<N, T> bounds;
        for (const BoxEntry<N, T>& entry : entries) bounds.add(entry.planes);
        const BvhLeaf range{.first = first_ + static_cast<std::uint32_t>(entries.data() - entries_.data()),
                            .count = static_cast<std::uint32_t>(entries.size())};
        return {range.link(), bounds.planes()};
    }

    /// Leaves the lower side in `child`, and returns the upper.
    Child split_off(Child& child, std::size_t depth) const {
        const Entries entries = child.entries;
        std::optional<SplitPlane<T>> plane;
        if (depth < max_sah_depth) plane = find_split(entries, sample_limit);
        std::size_t split_index = plane ? partition(entries, *plane) : 0;
        // No plane separates the centers, or the tree is too deep. Any order will do, as long as both sides shrink.
        if (split_index == 0 || split_index == entries.size()) {
            split_index = padded_to_lanes(entries.size() / 2);
            plane.emplace();
        }
        const Child upper{entries.subspan(split_index), child.area * plane->upper_area_fraction};
        child = {entries.first(split_index), child.area * plane->lower_area_fraction};
        return upper;
    }

    /// Partitions the entries at about `plane`, and returns how many are below it: a multiple of eight.
    [[nodiscard]] static std::size_t partition(Entries entries, SplitPlane<T> plane) {
        const std::size_t below = partition_entries(entries, plane);
        // Leaves must be full, so the count is rounded to whole leaves, and the entries nearest the plane change sides.
        const std::size_t split_index = std::clamp((below + lane_count / 2) / lane_count * lane_count, lane_count,
                                                   padded_to_lanes(entries.size()) - lane_count);
        if (split_index > below) {
            select_smallest(entries.subspan(below, split_index - below), entries.subspan(split_index), plane.axis,
                            T(1));
        } else if (split_index < below) {
            select_smallest(entries.subspan(split_index, below - split_index), entries.first(split_index), plane.axis,
                            T(-1));
        }
        return split_index;
    }

    Entries entries_;
    Array<BoxBlock<N, T>>* nodes_;
    std::uint32_t first_;
};

}  // namespace GRAZE_ISA
}  // namespace GRAZE_NAMESPACE::detail
