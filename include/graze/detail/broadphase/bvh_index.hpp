#pragma once

// The spatial index of `DynamicBvh`.
//
// Moving boxes are followed by refitting, which keeps the tree's topology, until the nodes have grown so much that a
// rebuild pays. Pairs come from testing the tree against itself by simultaneous descent (Ericson, "Real-Time Collision
// Detection", section 6.3): two boxes overlap only if their ancestors do, up to the node at which their paths part.

#include <cstddef>
#include <cstdint>
#include <graze/detail/broadphase/box_index.hpp>
#include <graze/detail/bvh/bvh_build.hpp>
#include <graze/detail/bvh/bvh_refit.hpp>
#include <graze/detail/bvh/bvh_walk.hpp>
#include <graze/detail/core/array.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A `BoxIndex` of eight-wide trees whose leaves are whole blocks.
template <int N, Scalar T>
class BvhIndex {
public:
    struct Layout {
        Positions positions;
        std::uint32_t root = vacant;
        std::uint32_t first_node = 0;
        std::uint32_t end_node = 0;
    };

    explicit BvhIndex(std::pmr::memory_resource* memory) : nodes_(memory), built_sizes_(memory) {}

    GRAZE_OWN_COPY void reserve(std::size_t count) {
        // A tree of full nodes has one for every 56 boxes. This allows for nodes that are little more than half full.
        const std::size_t node_count = count / 32 + 16;
        nodes_.reserve(node_count);
        built_sizes_.reserve(node_count);
    }

    Layout arrange(std::span<BoxEntry<N, T>> entries, std::uint32_t first) {
        Layout layout{.positions = {first, first}, .first_node = static_cast<std::uint32_t>(nodes_.size())};
        layout.root = BvhBuilder<N, T>::build(entries, nodes_, first).link;
        layout.end_node = static_cast<std::uint32_t>(nodes_.size());
        for (BoxEntry<N, T>& entry : entries) entry.note = layout.positions.end++;
        built_sizes_.resize(nodes_.size());
        for (std::size_t node = layout.first_node; node < layout.end_node; ++node) {
            sizes_in(nodes_[node]).store(built_sizes_[node].data());
        }
        return layout;
    }

    void drop(const Layout& layout) {
        nodes_.truncate(layout.first_node);
        built_sizes_.truncate(layout.first_node);
    }

    /// Each subtree is judged against its own size when built, so that a huge one cannot hide the growth of the rest.
    bool refit(const Layout& layout, const BoxBlock<N, T>* blocks) {
        T excess(0);
        const auto add_growth = [&](std::size_t index, std::size_t count) GRAZE_INLINE_LAMBDA {
            std::array<T, lane_count> growth;
            min(sizes_in(nodes_[index]) / Lanes<T>::load(built_sizes_[index].data()), max_growth).store(growth.data());
            for (const T factor : std::span(growth).first(count)) excess += factor * factor - max_mean_squared_growth;
        };
        refit_nodes<LeafPrefetch::On>(nodes_.data(), layout.first_node, layout.end_node, blocks, add_growth);
        return excess <= T(0);
    }

    GRAZE_INLINE bool overlap(const Layout& layout, const BoxBlock<N, T>* blocks, const Aabb<N, T>& box,
                              std::predicate<std::uint32_t, unsigned> auto&& visit) const {
        return walk_overlapping(BvhView<N, T>{nodes_.data(), layout.root, blocks}, OverlapProbe<N, T>(box),
                                [&](BvhLeaf leaf) { return visit(leaf.block(), 0xFFU); });
    }

    GRAZE_INLINE T rank(const Layout& layout, const BoxBlock<N, T>* blocks, const Search<N, T>& search,
                        const SearchProbe<N, T>& probe, std::invocable<std::uint32_t, unsigned, T> auto&& visit) const {
        return walk_ranked(BvhView<N, T>{nodes_.data(), layout.root, blocks}, probe, search.limit,
                           [&](BvhLeaf leaf, T limit)
                               GRAZE_INLINE_LAMBDA { return visit(leaf.block(), 0xFFU, limit); });
    }

    /// A task tests one child of a node against its later siblings. Parents come after their children, which are then
    /// still in the cache.
    [[nodiscard]] std::size_t task_count(const Layout& layout) const {
        if (!is_node(layout.root)) return layout.root == vacant ? 0 : 1;
        return std::size_t{layout.end_node - layout.first_node} * lane_count;
    }

    void find_pairs(const Layout& layout, std::size_t begin, std::size_t end, PairBatch<N, T>& batch) const {
        const BvhView<N, T> tree{nodes_.data(), layout.root, &batch.block(0)};
        for (std::size_t task = begin; task < end && !batch.stopped(); ++task) {
            if (!is_node(layout.root)) return collide_leaves(layout.root, layout.root, batch);
            const std::size_t index = layout.end_node - 1 - task / lane_count;
            const BoxBlock<N, T>& node = nodes_[index];
            const std::size_t lane = task % lane_count;
            if (index > 1) tree.prefetch(nodes_[index - 2].items[lane]);
            if (node.items[lane] == vacant) continue;
            if (!is_node(node.items[lane])) collide_leaves(node.items[lane], node.items[lane], batch);
            // Only the siblings after this lane, so that each pair is found once.
            const unsigned later = OverlapProbe<N, T>(node, lane)(node) & 0xFEU << lane;
            collide_children(node, node, std::uint64_t{later} << (lane * lane_count), batch);
        }
    }

    void pair_with(const Layout& layout, Positions positions, PairBatch<N, T>& batch) const {
        batch.for_each_box(positions, [&](std::uint32_t position, const Aabb<N, T>& box) {
            const OverlapProbe<N, T> probe(box);
            overlap(layout, &batch.block(0), box, [&](std::uint32_t block, unsigned lanes) {
                batch.test_lanes(position, probe, block, lanes);
                return true;
            });
        });
    }

    [[nodiscard]] bool for_each_cell(const Layout& layout, const BoxBlock<N, T>* blocks,
                                     CellVisitor<N, T> visit) const {
        return visit_cells(layout.root, 0, blocks, visit);
    }

private:
    /// The tree is rebuilt once the squared size of a subtree has grown by this factor on average. The square stands
    /// for the surface area, and so for how often a query enters the subtree.
    static constexpr T max_mean_squared_growth = constant<T>(1.6);

    /// Caps the growth of one subtree, so that its square fits `Fixed`, and a subtree that was a point when built does
    /// not count without bound.
    static constexpr T max_growth = T(100);

    /// For each child, a measure of its perimeter that is never zero.
    [[nodiscard]] GRAZE_INLINE static Lanes<T> sizes_in(const BoxBlock<N, T>& node) {
        // Scaling first keeps the sum finite for unbounded boxes.
        constexpr T eighth = constant<T>(0.125);
        Lanes<T> sum = T(0);
        for (std::size_t axis = 0; axis < N; ++axis)
            sum = sum + (node.upper(axis) * eighth - node.lower(axis) * eighth);
        return max(sum, tolerance::resolution<T>);
    }

    bool visit_cells(std::uint32_t link, int depth, const BoxBlock<N, T>* blocks, CellVisitor<N, T> visit) const {
        if (link == vacant) return true;
        const BoxBlock<N, T>& block = is_node(link) ? nodes_[link] : blocks[BvhLeaf::of(link).block()];
        const BoxPlanes<N, T> planes = block.bounds();
        const Aabb<N, T> cell = box_from<N, T>([&](std::size_t plane) { return planes[plane]; });
        if (!cell.is_valid()) return true;  // All its boxes have left.
        if (!visit(cell, depth)) return false;
        for (std::size_t lane = 0; is_node(link) && lane < lane_count; ++lane) {
            if (!visit_cells(block.items[lane], depth + 1, blocks, visit)) return false;
        }
        return true;
    }

    GRAZE_INLINE static void collide_leaves(std::uint32_t a, std::uint32_t b, PairBatch<N, T>& batch) {
        batch.test_blocks(BvhLeaf::of(a).block(), BvhLeaf::of(b).block());
    }

    /// `matrix` names the pairs of children, as `overlap_matrix` does.
    void collide_children(const BoxBlock<N, T>& a, const BoxBlock<N, T>& b, std::uint64_t matrix,
                          PairBatch<N, T>& batch) const {
        while (matrix != 0) {
            const unsigned bit = pop_lane(matrix);
            const std::uint32_t in_a = a.items[bit / lane_count];
            const std::uint32_t in_b = b.items[bit % lane_count];
            if (in_a == vacant || in_b == vacant) continue;
            // The top bit marks a leaf: the AND has it if both are leaves, and the OR lacks it if both are nodes.
            if (!is_node(in_a & in_b)) {
                collide_leaves(in_a, in_b, batch);
            } else if (is_node(in_a | in_b)) {
                if (batch.stopped()) return;
                collide_children(nodes_[in_a], nodes_[in_b], overlap_matrix(nodes_[in_a], nodes_[in_b]), batch);
            } else if (is_node(in_a)) {
                collide_leaf_with(in_a, b, bit % lane_count, batch);
            } else {
                collide_leaf_with(in_b, a, bit / lane_count, batch);
            }
        }
    }

    /// The leaf in a lane of `parent`, against all under `node`.
    GRAZE_NOINLINE void collide_leaf_with(std::uint32_t node, const BoxBlock<N, T>& parent, std::size_t lane,
                                          PairBatch<N, T>& batch) const {
        walk_overlapping(BvhView<N, T>{nodes_.data(), node, &batch.block(0)}, OverlapProbe<N, T>(parent, lane),
                         [&](BvhLeaf other) {
                             batch.test_blocks(BvhLeaf::of(parent.items[lane]).block(), other.block());
                             return true;
                         });
    }

    Array<BoxBlock<N, T>> nodes_;
    Array<std::array<T, lane_count>> built_sizes_;  ///< Of each node's children.
};

}  // namespace GRAZE_NAMESPACE::detail
