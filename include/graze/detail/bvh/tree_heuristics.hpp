#pragma once

// The choices that shape a `BoxTree`: where a box goes, how a node splits, and how nodes are regrouped. None of them
// affects what a query finds. They measure boxes by the sum of their sides, which stays in range for any scalar.

#include <graze/detail/bvh/bvh_build.hpp>
#include <graze/detail/bvh/tree_nodes.hpp>

namespace GRAZE_NAMESPACE::detail {
inline namespace GRAZE_ISA {

/// Scaling each plane by this keeps the sums below finite, even for unbounded boxes.
template <Scalar T>
inline constexpr T side_scale = constant<T>(1.0 / 16);

/// Scaled so that eight of these can be added up.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE T side_sum(const BoxPlanes<N, T>& box) {
    constexpr T scale = side_scale<T> / T(8);
    T sum(0);
    for (std::size_t axis = 0; axis < N; ++axis) sum += box[N + axis] * scale - box[axis] * scale;
    return sum;
}

/// Whether the box around a full node is no larger than its eight boxes laid corner to corner.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool lie_together(const BoxBlock<N, T>& block) {
    T sum(0);
    for (std::size_t lane = 0; lane < lane_count; ++lane) sum += side_sum<N, T>(planes_of(block.box(lane)));
    return side_sum<N, T>(block.bounds()) <= sum;
}

/// The lane that `box` should join: the one that it enlarges least. Some lane must not be among `vacancies`.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE std::size_t cheapest_lane(const BoxBlock<N, T>& block, unsigned vacancies,
                                                     const BoxPlanes<N, T>& box) {
    // Among lanes that need not grow, the nearest center wins. Any more weight on it lets lanes spread over each other
    // as boxes come and go.
    constexpr T center_weight = constant<T>(1.0 / 128);
    Lanes<T> cost = T(0);
    GRAZE_UNROLL
    for (std::size_t axis = 0; axis < N; ++axis) {
        const Lanes<T> below = block.lower(axis) * side_scale<T> - box[axis] * side_scale<T>;
        const Lanes<T> above = box[N + axis] * side_scale<T> - block.upper(axis) * side_scale<T>;
        cost = cost + (max(below, T(0)) + max(above, T(0)) + abs(below - above) * center_weight);
    }
    // A vacant lane is inverted, which makes it cost more than any other, unless that is as distant as can be.
    const unsigned cheapest = (cost == horizontal_min(cost).first()).bits() & ~vacancies;
    return static_cast<std::size_t>(std::countr_zero(cheapest != 0 ? cheapest : ~vacancies));
}

/// The half of the lanes of a full node whose centers are highest on an axis.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE unsigned upper_lanes(const BoxBlock<N, T>& block, std::size_t axis) {
    const Lanes<T> all = block.lower(axis) * side_scale<T> + block.upper(axis) * side_scale<T>;
    std::array<T, lane_count> centers;
    all.store(centers.data());
    unsigned upper = 0;
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        // Equal centers rank by lane.
        const unsigned before = (all < centers[lane]).bits() | ((all == centers[lane]).bits() & ((1U << lane) - 1));
        upper |= (2 * std::popcount(before) >= int{lane_count} ? 1U : 0U) << lane;
    }
    return upper;
}

/// The upper half of the lanes of a full node, along the axis that gives the smallest halves.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE unsigned lanes_to_split_off(const BoxBlock<N, T>& block) {
    unsigned best = 0;
    T least_cost = unbounded<T>;
    for (std::size_t axis = 0; axis < N; ++axis) {
        const unsigned upper = upper_lanes(block, axis);
        std::array<BoxAccumulator<N, T>, 2> halves;
        for (unsigned lane = 0; lane < lane_count; ++lane) halves[upper >> lane & 1U].add(planes_of(block.box(lane)));
        const T cost = side_sum<N, T>(halves[0].planes()) + side_sum<N, T>(halves[1].planes());
        if (cost < least_cost) best = upper;
        least_cost = math::min(cost, least_cost);
    }
    return best;
}

/// A new way to divide the grandchildren of one node among its children.
template <int N, Scalar T>
class Regrouping {
public:
    Regrouping(const TreeNodes<N, T>& nodes, std::uint32_t node) : node_(node) {
        const BoxBlock<N, T>& block = nodes[node];
        for (unsigned lane = 0; lane < lane_count; ++lane) {
            if (!is_node(block.items[lane])) continue;
            child_lanes_ |= 1U << lane;
            old_cost_ += side_sum<N, T>(planes_of(block.box(lane)));
            const BoxBlock<N, T>& child = nodes[block.items[lane]];
            for (unsigned rest = ~TreeNodes<N, T>::vacant_lanes(child) & 0xFFU; rest != 0;) {
                const unsigned below = pop_lane(rest);
                entries_[count_++] = {planes_of(child.box(below)), child.items[below], 0};
            }
        }
    }

    /// False if the present way is as good. `scratch` is left empty.
    [[nodiscard]] bool find_better(Array<BoxBlock<N, T>>& scratch) {
        if (count_ == 0 || std::has_single_bit(child_lanes_)) return false;
        // The builder leaves the entries in the order of its leaves, and fills all of those but the last.
        static_cast<void>(BvhBuilder<N, T>::build(std::span(entries_).first(count_), scratch));
        scratch.clear();
        T cost(0);
        for (std::size_t group = 0; group < group_count(); ++group) {
            BoxAccumulator<N, T> bounds;
            for (const BoxEntry<N, T>& entry : entries_of(group)) bounds.add(entry.planes);
            bounds_[group] = bounds.planes();
            cost += side_sum<N, T>(bounds_[group]);
        }
        // Each node that is saved is worth the average size of one, for its memory and the step through it.
        const int old_count = std::popcount(child_lanes_);
        return cost < old_cost_ + old_cost_ / T(old_count) * T(old_count - static_cast<int>(group_count()));
    }

    /// It changes nothing if the memory resource throws.
    void apply(TreeNodes<N, T>& nodes) const {
        BoxBlock<N, T>& block = nodes.writable(node_);
        for (unsigned rest = child_lanes_; rest != 0;) {
            const std::uint32_t child = block.items[pop_lane(rest)];
            nodes.writable(child);
            nodes.claim(child);
        }
        for (const BoxEntry<N, T>& entry : std::span(entries_).first(count_)) nodes.claim(entry.item);

        std::size_t group = 0;
        for (unsigned rest = child_lanes_; rest != 0; ++group) {
            const unsigned lane = pop_lane(rest);
            const std::uint32_t child = block.items[lane];
            nodes.writable(child) = BoxBlock<N, T>::empty();
            if (group >= group_count()) {
                block.vacate(lane);
                nodes.free_node(child);
                continue;
            }
            std::size_t filled = 0;
            for (const BoxEntry<N, T>& entry : entries_of(group)) nodes.set(child, filled++, entry.planes, entry.item);
            block.set(lane, bounds_[group], child);
        }
    }

private:
    [[nodiscard]] std::size_t group_count() const { return padded_to_lanes(count_) / lane_count; }

    [[nodiscard]] std::span<const BoxEntry<N, T>> entries_of(std::size_t group) const {
        const std::size_t first = group * lane_count;
        return {entries_.data() + first, std::min<std::size_t>(lane_count, count_ - first)};
    }

    std::array<BoxEntry<N, T>, std::size_t{lane_count} * lane_count> entries_;
    std::array<BoxPlanes<N, T>, lane_count> bounds_;
    std::size_t count_ = 0;
    std::uint32_t node_;
    unsigned child_lanes_ = 0;  // Those of the node that hold other nodes.
    T old_cost_{};
};

}  // namespace GRAZE_ISA
}  // namespace GRAZE_NAMESPACE::detail
