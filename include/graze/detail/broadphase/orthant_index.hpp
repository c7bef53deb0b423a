#pragma once

// The spatial index of `OrthantTree`: a loose quadtree in 2D and a loose octree in 3D. An orthant is a quadrant or an
// octant. See Ulrich, "Loose Octrees", Game Programming Gems (2000).
//
// In a strict octree a small box that straddles a dividing plane is stuck near the root. In a loose one a box belongs
// to the cell that holds its center and may stick out of it, so its size alone decides how deep it goes.
//
//     +-------+-------+
//     |     +-|-+     |     The box belongs to the right-hand cell, which holds its center c.
//     |     | |c|     |     Queries test the bounds of what a cell holds, not the cell.
//     |     +-|-+     |
//     +-------+-------+

#include <array>
#include <cstddef>
#include <cstdint>
#include <graze/detail/broadphase/box_index.hpp>
#include <graze/detail/bvh/bvh_split.hpp>
#include <graze/detail/bvh/bvh_walk.hpp>
#include <graze/detail/core/array.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A `BoxIndex` of loose quadtrees or octrees. A cubic cell is halved on every axis while it holds many boxes. A box
/// goes down with its center for as long as it is no larger than the cell. Cells with only one occupied orthant are
/// skipped, and each orthant records the bounds of what it really holds.
template <int N, Scalar T>
class OrthantIndex {
public:
    using Entry = BoxEntry<N, T>;

    struct Layout {
        Positions positions;
        std::uint32_t root = 0;
        std::uint32_t end_node = 0;
    };

    explicit OrthantIndex(std::pmr::memory_resource* memory) : nodes_(memory) {}

    void reserve(std::size_t count) { nodes_.reserve(count * 4 / (3 * bucket_size) + 32); }

    Layout arrange(std::span<Entry> entries, std::uint32_t first) {
        Layout layout{.positions = {first, first}, .root = static_cast<std::uint32_t>(nodes_.size())};
        build(entries, first, around(half_centers(entries)), 0);
        layout.end_node = static_cast<std::uint32_t>(nodes_.size());
        for (Entry& entry : entries) entry.note = layout.positions.end++;
        return layout;
    }

    void drop(const Layout& layout) { nodes_.truncate(layout.root); }

    bool overlap(const Layout& layout, const BoxBlock<N, T>* /*blocks*/, const Aabb<N, T>& box,
                 std::predicate<std::uint32_t, unsigned> auto&& visit) const {
        return for_each_bucket(layout.root, OverlapProbe<N, T>(box), 0, [&](const Node& node, std::size_t orthant) {
            return for_each_block(node.range(orthant), visit);
        });
    }

    T rank(const Layout& layout, const BoxBlock<N, T>* /*blocks*/, const Search<N, T>& search,
           const SearchProbe<N, T>& probe, RankedBlockVisitor<T> visit) const {
        return rank_under(nodes_[layout.root], probe, search.limit, visit);
    }

    /// A task is one bucket, against itself and all later ones.
    [[nodiscard]] std::size_t task_count(const Layout& layout) const {
        return (layout.end_node - layout.root) * (orthant_count + 1);
    }

    void find_pairs(const Layout& layout, std::size_t begin, std::size_t end, PairBatch<N, T>& batch) const {
        for (std::size_t task = begin; task < end && !batch.stopped(); ++task) {
            const Node& node = nodes_[layout.root + task / (orthant_count + 1)];
            const std::size_t orthant = task % (orthant_count + 1);
            const Positions bucket = node.range(orthant);
            if (bucket.size() == 0 || (orthant != own && node.children.items[orthant] != leaf)) continue;

            pair_each(bucket, Aabb<N, T>::everything(), batch,
                      [&](std::uint32_t position) { return Positions{position + 1, bucket.end}; });
            for_each_bucket(layout.root, OverlapProbe<N, T>(node.bounds(orthant)), bucket.end,
                            [&](const Node& other, std::size_t other_orthant) {
                                pair_each(bucket, other.bounds(other_orthant), batch,
                                          [&](std::uint32_t) { return other.range(other_orthant); });
                                return true;
                            });
        }
    }

    void pair_with(const Layout& layout, Positions positions, PairBatch<N, T>& batch) const {
        batch.for_each_box(positions, [&](std::uint32_t position, const Aabb<N, T>& box) {
            const OverlapProbe<N, T> probe(box);
            for_each_bucket(layout.root, probe, 0, [&](const Node& node, std::size_t orthant) {
                batch.test_range(position, probe, node.range(orthant));
                return true;
            });
        });
    }

    [[nodiscard]] bool for_each_cell(const Layout& layout, const BoxBlock<N, T>* /*blocks*/,
                                     CellVisitor<N, T> visit) const {
        return visit_cells(nodes_[layout.root], 0, visit);
    }

private:
    static constexpr std::size_t orthant_count = std::size_t{1} << unsigned{N};
    static constexpr std::size_t own = orthant_count;  ///< The bucket of boxes that are too large for an orthant.
    /// The most boxes in a leaf. SIMD tests a few blocks faster than the tree could be descended.
    static constexpr std::size_t bucket_size = N == 2 ? 32 : 64;
    /// Bounds the recursion where centers cluster at ever finer scales.
    static constexpr std::size_t max_depth = 64;
    static constexpr std::uint32_t leaf = vacant - 1;

    /// A cell, at the scale of `half_center`.
    struct Cube {
        Vec<N, T> center;
        T radius;

        /// Bit `axis` of an orthant's index tells that it is the upper half on that axis.
        [[nodiscard]] Cube orthant(std::size_t index) const {
            const T step = radius * half<T>;
            const auto on = [&](int axis) {
                return at(center, axis) + ((index >> unsigned(axis) & 1U) != 0 ? step : -step);
            };
            return {generate<Vec<N, T>>(on), step};
        }

        /// At full scale.
        [[nodiscard]] Aabb<N, T> bounds() const {
            // Just under one, so that doubling the clamped corners cannot overflow.
            constexpr T safety_factor = constant<T>(0.999);
            const Vec<N, T> limit(unbounded<T> * half<T> * safety_factor);
            return {.min = math::clamp(center - radius, -limit, limit) * T(2),
                    .max = math::clamp(center + radius, -limit, limit) * T(2)};
        }

        [[nodiscard]] std::size_t orthant_of(const Vec<N, T>& point) const {
            std::size_t index = 0;
            for (std::size_t axis = 0; axis < N; ++axis)
                index |= std::size_t{at(point, axis) >= at(center, axis)} << axis;
            return index;
        }
    };

    /// The boxes of its orthants are stored in order, and then its own boxes.
    struct Node {
        BoxBlock<N, T> children = BoxBlock<N, T>::empty();  ///< Each item is a node, `leaf` or `vacant`.
        BoxPlanes<N, T> own_bounds{};
        std::array<std::uint32_t, orthant_count + 2> starts{};
        Cube cube{};  ///< Without a radius unless it was divided.

        [[nodiscard]] Positions range(std::size_t orthant) const { return {starts[orthant], starts[orthant + 1]}; }

        [[nodiscard]] Aabb<N, T> bounds(std::size_t orthant) const {
            return orthant == own ? box_from<N, T>([&](std::size_t plane) { return own_bounds[plane]; })
                                  : children.box(orthant);
        }
    };

    static Aabb<N, T> half_centers(std::span<const Entry> entries) {
        auto centers = Aabb<N, T>::nothing();
        for (const Entry& entry : entries) centers = centers.merged(entry.half_center());
        return centers;
    }

    static BoxPlanes<N, T> bounds_of(std::span<const Entry> entries) {
        BoxAccumulator<N, T> bounds;
        for (const Entry& entry : entries) bounds.add(entry.planes);
        return bounds.planes();
    }

    static Cube around(const Aabb<N, T>& centers) {
        return {centers.center(), math::max_component(centers.half_extents())};
    }

    /// The smallest cell within `cube` that holds all the centers. Where rounding has lost them, a new one around them.
    static Cube narrowed(Cube cube, const Aabb<N, T>& centers) {
        // A center on the cell's boundary may be outside it by rounding. Any further out, and the cell has lost it.
        constexpr T rounding_allowance = constant<T>(1.01);
        for (std::size_t step = 0; step < max_depth; ++step) {
            const T extent =
                math::max(math::max_abs(centers.min - cube.center), math::max_abs(centers.max - cube.center));
            if (extent > cube.radius * rounding_allowance) break;
            const std::size_t orthant = cube.orthant_of(centers.min);
            if (orthant != cube.orthant_of(centers.max)) return cube;
            cube = cube.orthant(orthant);
        }
        return around(centers);
    }

    /// Appends a node and all under it, and returns their bounds.
    BoxPlanes<N, T> build(std::span<Entry> entries, std::uint32_t first, Cube cube, std::size_t depth) {
        const std::size_t index = nodes_.size();
        nodes_.push_back({});
        std::array<std::size_t, orthant_count + 1> starts{};
        if (entries.size() > bucket_size && depth < max_depth) {
            cube = narrowed(cube, half_centers(entries));
            // If all centers coincide, no division can separate them, and the node keeps them as its own.
            if (cube.radius > T(0)) starts = divide(entries, cube);
            nodes_[index].cube = cube;
        }

        BoxAccumulator<N, T> bounds;
        for (std::size_t orthant = 0; orthant < orthant_count; ++orthant) {
            const std::span<Entry> held = entries.subspan(starts[orthant], starts[orthant + 1] - starts[orthant]);
            const auto start = static_cast<std::uint32_t>(first + starts[orthant]);
            nodes_[index].starts[orthant] = start;
            if (held.empty()) continue;
            const std::uint32_t link = held.size() > bucket_size ? static_cast<std::uint32_t>(nodes_.size()) : leaf;
            const BoxPlanes<N, T> planes =
                link == leaf ? bounds_of(held) : build(held, start, cube.orthant(orthant), depth + 1);
            nodes_[index].children.set(orthant, planes, link);
            bounds.add(planes);
        }
        Node& node = nodes_[index];
        node.starts[own] = static_cast<std::uint32_t>(first + starts[own]);
        node.starts[own + 1] = static_cast<std::uint32_t>(first + entries.size());
        node.own_bounds = bounds_of(entries.subspan(starts[own]));
        bounds.add(node.own_bounds);
        return bounds.planes();
    }

    /// Sorts the entries by orthant, and returns where each starts.
    static std::array<std::size_t, orthant_count + 1> divide(std::span<Entry> entries, const Cube& cube) {
        std::array<std::size_t, orthant_count + 1> starts{};
        starts[own] = partition_entries(entries, [radius = cube.radius](const Entry& entry) {
            return math::max_component(entry.box().half_extents()) <= radius;
        });
        // One partition in place for each axis, the highest bit of the orthant first.
        for (std::size_t axis = N; axis-- > 0;) {
            const std::size_t stride = std::size_t{1} << axis;
            const auto is_below = [axis, plane = at(cube.center, axis)](const Entry& entry) {
                return entry.half_center(axis) < plane;
            };
            for (std::size_t orthant = 0; orthant < orthant_count; orthant += 2 * stride) {
                const std::span<Entry> both =
                    entries.subspan(starts[orthant], starts[orthant + 2 * stride] - starts[orthant]);
                starts[orthant + stride] = starts[orthant] + partition_entries(both, is_below);
            }
        }
        return starts;
    }

    /// Calls `visit(node, orthant)` for the leaves that `probe` touches, and for the own boxes of their ancestors, if
    /// they lie at or after the position `from`. It stops, and returns false, when `visit` does.
    bool for_each_bucket(std::uint32_t index, const OverlapProbe<N, T>& probe, std::uint32_t from,
                         const std::predicate<Node, std::size_t> auto& visit) const {
        const Node& node = nodes_[index];
        for (unsigned hits = probe(node.children); hits != 0;) {
            const unsigned orthant = pop_lane(hits);
            const std::uint32_t link = node.children.items[orthant];
            if (link == vacant || node.range(orthant).end <= from) continue;
            if (!(link == leaf ? visit(node, orthant) : for_each_bucket(link, probe, from, visit))) return false;
        }
        return node.range(own).size() == 0 || node.range(own).end <= from || visit(node, own);
    }

    [[nodiscard]] bool visit_cells(const Node& node, int depth, CellVisitor<N, T> visit) const {
        if (!visit(node.cube.radius > T(0) ? node.cube.bounds() : node.bounds(own), depth)) return false;
        for (std::size_t orthant = 0; orthant < orthant_count; ++orthant) {
            const std::uint32_t link = node.children.items[orthant];
            if (link == vacant) continue;
            if (!(link == leaf ? visit(node.cube.orthant(orthant).bounds(), depth + 1)
                               : visit_cells(nodes_[link], depth + 1, visit)))
                return false;
        }
        return true;
    }

    T rank_under(const Node& node, const SearchProbe<N, T>& probe, T limit, RankedBlockVisitor<T> visit) const {
        const auto visit_bucket = [&](std::size_t orthant) {
            for_each_block(node.range(orthant), [&](std::uint32_t block, unsigned lanes) {
                limit = visit(block, lanes, limit);
                return limit >= T(0);
            });
            return limit;
        };
        // The node's own boxes are the largest, and so the likeliest to lower the limit.
        visit_bucket(own);
        Lanes<T> keys;
        const unsigned hits = probe(node.children, limit, keys);
        return visit_by_rank(hits, keys, limit, [&](unsigned orthant) {
            const std::uint32_t link = node.children.items[orthant];
            if (link == vacant) return limit;
            return link == leaf ? visit_bucket(orthant) : limit = rank_under(nodes_[link], probe, limit, visit);
        });
    }

    /// Tests each box of `bucket` that touches `extent` against the positions `others(position)`.
    GRAZE_INLINE static void pair_each(Positions bucket, const Aabb<N, T>& extent, PairBatch<N, T>& batch,
                                       const std::invocable<std::uint32_t> auto& others) {
        const OverlapProbe<N, T> probe(extent);
        for_each_block(bucket, [&](std::uint32_t block, unsigned lanes) {
            for (unsigned hits = probe(batch.block(block)) & lanes; hits != 0;) {
                const unsigned lane = pop_lane(hits);
                const std::uint32_t position = block * 8 + lane;
                batch.test_range(position, OverlapProbe<N, T>(batch.block(block), lane), others(position));
            }
            return !batch.stopped();
        });
    }

    Array<Node> nodes_;
};

}  // namespace GRAZE_NAMESPACE::detail
