#pragma once

// The BVH of a deformable mesh. Its triangles never change, and neighbors stay near each other, so the tree is refitted
// at each step, and rebuilt only when it has become loose.

#include <graze/detail/bvh/bvh_build.hpp>
#include <graze/detail/bvh/bvh_refit.hpp>
#include <graze/detail/bvh/bvh_walk.hpp>

namespace GRAZE_NAMESPACE::detail {

/// An eight-wide BVH over a fixed set of items whose boxes change. `box_of(item)` gives an item's present box.
template <int N, Scalar T>
class MovingTree {
public:
    /// There must be at least one item.
    MovingTree(std::span<const std::uint32_t> item_sum, std::pmr::memory_resource* memory)
        : entries_(memory),
          // Each node has two children or more, so this capacity holds any tree, and a rebuild allocates nothing.
          nodes_(padded_to_lanes(item_sum.size()) / lane_count, BoxBlock<N, T>::empty(), memory),
          leaves_(nodes_) {
        entries_.reserve(item_sum.size());
        for (const std::uint32_t item : item_sum) entries_.push_back({{}, item, 0});
    }

    void rebuild(std::invocable<std::uint32_t> auto&& box_of) {
        for (BoxEntry<N, T>& entry : entries_) entry.planes = planes_of(box_of(entry.item));
        nodes_.clear();
        root_ = BvhBuilder<N, T>::build(entries_, nodes_);
        node_count_ = nodes_.size();
        nodes_.resize(leaves_.size(), BoxBlock<N, T>::empty());
        built_cost_ = refit_boxes(box_of);
    }

    /// Keeps the tree's structure. False if that has become so loose that a rebuild would pay.
    [[nodiscard]] bool refit(std::invocable<std::uint32_t> auto&& box_of) {
        // Queries slow down roughly as the cost grows, and a rebuild takes as long as several refits.
        constexpr T max_cost_growth = constant<T>(1.4);
        return refit_boxes(box_of) <= built_cost_ * max_cost_growth;
    }

    [[nodiscard]] Aabb<N, T> bounds() const {
        return box_from<N, T>([&](std::size_t plane) { return root_.bounds[plane]; });
    }

    /// Calls `visit(item)` for the boxes that touch `box`, until it returns false. False if it did.
    bool for_each_touching(const Aabb<N, T>& box, std::predicate<std::uint32_t> auto&& visit) const {
        const OverlapProbe<N, T> probe(box);
        return walk_overlapping(view(), probe, [&](BvhLeaf leaf) {
            const BoxBlock<N, T>& block = leaves_[leaf.block()];
            return visit_lanes(block, probe(block), visit);
        });
    }

    /// Likewise `visit(item, other's item)` for the boxes that touch. With `is_self`, `other` must be this tree, and
    /// each pair of two items comes once.
    bool for_each_pair(const MovingTree& other, bool is_self,
                       std::predicate<std::uint32_t, std::uint32_t> auto&& visit) const {
        for (std::size_t index = 0; index < leaves_.size(); ++index) {
            const BoxBlock<N, T>& own = leaves_[index];
            const BoxPlanes<N, T> planes = own.bounds();
            const OverlapProbe<N, T> probe(box_from<N, T>([&](std::size_t plane) { return planes[plane]; }));
            const bool keep_going = walk_overlapping(other.view(), probe, [&](BvhLeaf leaf) {
                // That leaf has already been tested against this one.
                if (is_self && leaf.block() < index) return true;
                const BoxBlock<N, T>& block = other.leaves_[leaf.block()];
                for (unsigned lanes = probe(block); lanes != 0;) {
                    const unsigned lane = pop_lane(lanes);
                    // Within one leaf, only the lower lanes, so that each pair comes once.
                    const unsigned wanted = &block == &own && is_self ? (1U << lane) - 1 : ~0U;
                    const auto pair = [&](std::uint32_t item) { return visit(item, block.items[lane]); };
                    if (!visit_lanes(own, OverlapProbe<N, T>(block, lane)(own) & wanted, pair)) return false;
                }
                return true;
            });
            if (!keep_going) return false;
        }
        return true;
    }

private:
    [[nodiscard]] BvhView<N, T> view() const { return {nodes_.data(), root_.link, leaves_.data()}; }

    static T perimeter(const BoxPlanes<N, T>& planes) {
        T sum(0);
        for (std::size_t axis = 0; axis < N; ++axis) sum += planes[N + axis] - planes[axis];
        return sum;
    }

    [[nodiscard]] BoxPlanes<N, T> bounds_of(std::uint32_t link) const {
        return (is_node(link) ? nodes_[link] : leaves_[BvhLeaf::of(link).block()]).bounds();
    }

    /// Returns the perimeter of the tree's boxes over that of the items', which moving the whole hardly changes.
    T refit_boxes(std::invocable<std::uint32_t> auto& box_of) {
        T item_sum(0);
        for (std::size_t i = 0; i < entries_.size(); ++i) {
            const BoxPlanes<N, T> planes = planes_of(box_of(entries_[i].item));
            leaves_[i / lane_count].set(i % lane_count, planes, entries_[i].item);
            item_sum += perimeter(planes);
        }
        T node_sum(0);
        const auto add_perimeters = [&](std::size_t index, std::size_t count) GRAZE_INLINE_LAMBDA {
            for (std::size_t lane = 0; lane < count; ++lane) node_sum += perimeter(planes_of(nodes_[index].box(lane)));
        };
        refit_nodes<LeafPrefetch::Off>(nodes_.data(), 0, node_count_, leaves_.data(), add_perimeters);
        root_.bounds = bounds_of(root_.link);
        return node_sum / math::max(item_sum, tolerance::resolution<T>);
    }

    Array<BoxEntry<N, T>> entries_;
    Array<BoxBlock<N, T>> nodes_;
    Array<BoxBlock<N, T>> leaves_;
    std::size_t node_count_ = 0;
    Subtree<N, T> root_;
    T built_cost_{};
};

}  // namespace GRAZE_NAMESPACE::detail
