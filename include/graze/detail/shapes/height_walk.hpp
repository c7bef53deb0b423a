#pragma once

// The traversal of a height field, for rays, casts, overlaps and distance queries alike.
//
// It works on windows of up to 8 by 8 blocks of one level of the pyramid, with the probes of a BVH. One step finds the
// rows of the window that the query crosses, and one more for each of those finds the blocks. It then descends into
// them, the nearest first. The first window is the one around the query, at the lowest level that can hold it, so a
// short ray or a resting body goes straight to its few cells, whatever the size of the field.
//
//         . . . . . . . .
//         . . . . . o o >       Three rows are read, and seven blocks pass the test in x and z.
//         . . o o o o . .       Those that the path goes over or under then drop out.
//       --o o o . . . . .

#include <algorithm>
#include <bit>
#include <graze/detail/bvh/probes.hpp>
#include <graze/detail/proxy/placement.hpp>
#include <graze/detail/shapes/height_pyramid.hpp>
#include <graze/detail/shapes/mesh_probes.hpp>

namespace GRAZE_NAMESPACE::detail {

/// All of it is in the field's own frame.
template <Scalar T>
struct HeightTree {
    HeightGrid<T> grid;
    HeightPyramid<T> pyramid;
    Aabb<3, T> bounds{};
    T reach{};  ///< The largest coordinate in size.
    Aabb<3, T> envelope{};
    std::uint64_t checksum = 0;  ///< A sum over the samples, holes and materials.

    explicit HeightTree(std::pmr::memory_resource* memory) : grid(memory) {}

    /// The cell under `point`, or the nearest one.
    [[nodiscard]] GRAZE_INLINE GridPoint cell_at(const Vec<3, T>& point) const {
        const auto along = [](T position, T extent, T spacing, std::int32_t count) {
            return std::min(static_cast<std::int32_t>(branchless::clamp(position, T(0), extent) / spacing), count - 1);
        };
        return {along(point.x, bounds.max.x, grid.spacing.x, grid.cells.x),
                along(point.z, bounds.max.z, grid.spacing.y, grid.cells.z)};
    }
};

/// Up to four cells, as the eight triangles of a mesh's leaf. Lane `2 * i` is the first triangle of cell i.
template <Scalar T>
struct CellBatch {
    static constexpr std::size_t capacity = lane_count / 2;

    std::array<T, 9 * lane_count> coordinates;
    std::array<GridPoint, capacity> cells;
    std::size_t count = 0;
    const HeightPatch<T>* patch;  ///< It holds all the cells.

    GRAZE_INLINE explicit CellBatch(const HeightPatch<T>& source) : patch(&source) {
        // The unused lanes are computed with too. They get ones, since GCC would write zeros with a slow string
        // instruction.
        GRAZE_UNROLL
        for (std::size_t row = 0; row < 9; ++row) Lanes<T>(T(1)).store(&coordinates[row * lane_count]);
    }

    /// Two cells by two, which leave no lane unused.
    GRAZE_INLINE CellBatch(const HeightPatch<T>& source, GridPoint first) : patch(&source) {
        GRAZE_UNROLL
        for (std::int32_t i = 0; i < 4; ++i) add({first.x + i % 2, first.z + i / 2});
    }

    [[nodiscard]] GRAZE_INLINE TriangleRows<T> rows() const { return {coordinates.data(), 2 * count, lane_count}; }

    GRAZE_INLINE void add(GridPoint cell) {
        const auto set = [&](std::size_t corner, const Vec<3, T>& first, const Vec<3, T>& second) GRAZE_INLINE_LAMBDA {
            GRAZE_UNROLL
            for (std::size_t axis = 0; axis < 3; ++axis) {
                coordinates[(3 * corner + axis) * lane_count + 2 * count] = at(first, axis);
                coordinates[(3 * corner + axis) * lane_count + 2 * count + 1] = at(second, axis);
            }
        };
        const auto [a, b, c, d] = patch->corners(cell);
        set(0, a, a);
        set(1, b, c);
        set(2, c, d);
        cells[count++] = cell;
    }
};

/// A box that holds all that `search` can find within `bounds`, rounding included.
template <Scalar T>
[[nodiscard]] GRAZE_INLINE Aabb<3, T> searched_region(const Search<3, T>& search, const Aabb<3, T>& bounds, T reach) {
    const T size = math::max_component(math::max(-search.box.min, search.box.max));
    if (!(size <= max_bounded<T>)) return search.kind == SearchKind::Overlapping ? search.box : bounds;
    const T rounding = T(4) * tolerance::length(size + reach);
    if (search.kind == SearchKind::Overlapping) return search.box.padded(rounding);
    if (search.kind == SearchKind::Nearest)
        return search.box.padded(math::min(search.limit, T(2) * max_bounded<T>) + rounding);

    // A path is past the field once it has gone further than the two are wide and apart. One that is steep leaves the
    // range of heights sooner, so a ray without a limit that points down still crosses few cells.
    const auto time_for = [](T distance, T speed) {
        return speed < tolerance::resolution<T> ? unbounded<T> : distance / speed;
    };
    const T climb =
        branchless::if_less(search.travel.y, T(0), search.box.max.y - bounds.min.y, bounds.max.y - search.box.min.y);
    const T exit = math::min(math::min(search.limit, time_for(climb + rounding, math::abs(search.travel.y))),
                             time_for(size + reach + rounding, math::max_abs(search.travel)));
    const Vec<3, T> travel = search.travel * (branchless::max(exit, T(0)) + tolerance::resolution<T>);
    const Aabb<3, T> at_exit{search.box.min + travel, search.box.max + travel};
    return search.box.merged(at_exit).padded(rounding);
}

/// A rectangle of blocks at one level of the pyramid, and within one of its pages.
struct HeightWindow {
    int level;
    GridPoint first;
    GridPoint size;
};

/// The window around all that `search` can find, at the lowest level that can hold it. Empty if that is nothing.
template <Scalar T>
[[nodiscard]] GRAZE_INLINE HeightWindow window_around(const HeightTree<T>& tree, const Search<3, T>& search) {
    const Aabb<3, T> region = searched_region(search, tree.bounds, tree.reach);
    // In this order, a NaN in the region fails the test too.
    if (!tree.bounds.intersects(region)) return {};
    const GridPoint first = tree.cell_at(region.min);
    const GridPoint last = tree.cell_at(region.max);
    const auto window_at = [&](int level) GRAZE_INLINE_LAMBDA {
        const int shift = level * HeightPyramid<T>::side_bits;
        const GridPoint start{first.x >> shift, first.z >> shift};
        return HeightWindow{level, start, {(last.x >> shift) - start.x + 1, (last.z >> shift) - start.z + 1}};
    };
    const auto fits = [](const HeightWindow& window) GRAZE_INLINE_LAMBDA {
        const GridPoint end{window.first.x + window.size.x - 1, window.first.z + window.size.z - 1};
        return std::max(window.size.x, window.size.z) <= HeightPyramid<T>::side &&
               HeightPyramid<T>::share_page(window.level, window.first, end);
    };
    HeightWindow window = window_at(0);
    while (!fits(window)) window = window_at(window.level + 1);
    return window;
}

inline namespace GRAZE_ISA {

/// Calls `limit = visit(batch, limit)` for the cells that a probe passes, holes aside, roughly the nearest first.
template <Scalar T, class Probe, std::invocable<const CellBatch<T>&, T> Visit>
class HeightWalk {
public:
    GRAZE_INLINE HeightWalk(const HeightTree<T>& tree, const Probe& probe, const Visit& visit)
        : tree_(&tree), probe_(&probe), visit_(&visit) {}

    GRAZE_INLINE void run(const HeightWindow& window, T limit) const {
        if (window.size.x == 0) return;
        if (window.level == 0) search_cells(window, limit);
        else search_blocks(window, limit);
    }

private:
    static constexpr int side_bits = HeightPyramid<T>::side_bits;
    static constexpr std::int32_t side = HeightPyramid<T>::side;
    static constexpr bool is_ranked = RankingProbe<Probe, 3, T>;

    /// The blocks of a window that passed, and have yet to be visited.
    struct Candidates {
        std::uint64_t bits = 0;  ///< A byte for each row.
        std::array<T, lane_count * lane_count> keys;

        /// Takes the nearest. False if there is none within `limit`.
        GRAZE_INLINE bool pop(const HeightWindow& window, T limit, GridPoint& block) {
            if (bits == 0 || limit < T(0)) return false;
            std::uint64_t rest = bits;
            unsigned nearest = pop_lane(rest);
            if constexpr (is_ranked) {
                while (rest != 0) {
                    const unsigned next = pop_lane(rest);
                    nearest = keys[next] < keys[nearest] ? next : nearest;
                }
                if (keys[nearest] > limit) return false;
            }
            bits ^= std::uint64_t{1} << nearest;
            block = {window.first.x + static_cast<std::int32_t>(nearest % lane_count),
                     window.first.z + static_cast<std::int32_t>(nearest / lane_count)};
            return true;
        }
    };

    /// Where each of eight blocks starts along an axis. These are the very coordinates of the samples there.
    [[nodiscard]] GRAZE_INLINE static Lanes<T> block_starts(std::int32_t first, int level, T spacing) {
        std::array<T, lane_count> samples;
        for (std::size_t lane = 0; lane < lane_count; ++lane)
            samples[lane] = T((first + static_cast<std::int32_t>(lane)) << (level * side_bits));
        return Lanes<T>::load(samples.data()) * spacing;
    }

    [[nodiscard]] GRAZE_INLINE unsigned test(const BoxBlock<3, T>& boxes, T limit, Lanes<T>& keys) const {
        if constexpr (is_ranked) return (*probe_)(boxes, limit, keys);
        else return (*probe_)(boxes);
    }

    /// Returns `test_row(row, keys)`, for one of `rows` whose heights have been put in `blocks`.
    [[nodiscard]] GRAZE_INLINE auto row_test(const BoxBlock<3, T>& rows, BoxBlock<3, T>& blocks, T limit) const {
        if constexpr (requires { probe_->entry(rows, 0); }) {
            // All rows have the same columns, so a ray's times along the level axes are found once.
            const Lanes<T> last = probe_->in_own_unit(limit);
            return [this, &blocks, last, x_entry = max(probe_->entry(blocks, 0), T(0)),
                    x_exit = min(probe_->exit(blocks, 0), last), z_entry = probe_->entry(rows, 2),
                    z_exit = probe_->exit(rows, 2)](unsigned row, Lanes<T>& keys) GRAZE_INLINE_LAMBDA {
                const Lanes<T> entry = max(max(x_entry, lane_of(z_entry, row)), probe_->entry(blocks, 1));
                keys = probe_->key_of(entry, last);
                return (entry <= min(min(x_exit, lane_of(z_exit, row)), probe_->exit(blocks, 1))).bits();
            };
        } else {
            return [this, &rows, &blocks, limit](unsigned row, Lanes<T>& keys) GRAZE_INLINE_LAMBDA {
                Lanes<T>(rows.planes[2][row]).store(blocks.planes[2].data());
                Lanes<T>(rows.planes[5][row]).store(blocks.planes[5].data());
                return test(blocks, limit, keys);
            };
        }
    }

    /// `page` is the one that holds the window.
    GRAZE_INLINE void find(const HeightWindow& window, int level, const HeightRanges<T> auto& page, T limit,
                           Candidates& found) const {
        const Vec<2, T> spacing = tree_->grid.spacing;
        const Lanes<T> left = block_starts(window.first.x, level, spacing.x);
        const Lanes<T> right = block_starts(window.first.x + 1, level, spacing.x);
        Lanes<T> keys = T(0);

        alignas(32) BoxBlock<3, T> rows;
        Lanes<T>(left.first()).store(rows.planes[0].data());
        Lanes<T>(tree_->bounds.min.y).store(rows.planes[1].data());
        block_starts(window.first.z, level, spacing.y).store(rows.planes[2].data());
        Lanes<T>(lane_of(right, lane_count - 1)).store(rows.planes[3].data());
        Lanes<T>(tree_->bounds.max.y).store(rows.planes[4].data());
        block_starts(window.first.z + 1, level, spacing.y).store(rows.planes[5].data());

        alignas(32) BoxBlock<3, T> blocks;
        left.store(blocks.planes[0].data());
        right.store(blocks.planes[3].data());
        const auto test_row = row_test(rows, blocks, limit);
        const unsigned columns = (1U << window.size.x) - 1;
        for (unsigned crossed = test(rows, limit, keys) & ((1U << window.size.z) - 1); crossed != 0;) {
            const unsigned row = pop_lane(crossed);
            const auto [low, high] = page.row({window.first.x, window.first.z + static_cast<std::int32_t>(row)});
            low.store(blocks.planes[1].data());
            high.store(blocks.planes[4].data());
            found.bits |= std::uint64_t{test_row(row, keys) & columns} << (row * lane_count);
            if constexpr (is_ranked) keys.store(&found.keys[row * lane_count]);
        }
    }

    // NOLINTNEXTLINE(misc-no-recursion): each call goes down one of at most ten levels
    GRAZE_KERNEL T search_blocks(const HeightWindow& window, T limit) const {
        Candidates blocks;
        find(window, window.level, tree_->pyramid.patch_at(window.level, window.first), limit, blocks);
        const GridPoint end = tree_->pyramid.size(window.level - 1);
        for (GridPoint block{}; blocks.pop(window, limit, block);) {
            const GridPoint first{block.x * side, block.z * side};
            const HeightWindow children{
                window.level - 1, first, {std::min(side, end.x - first.x), std::min(side, end.z - first.z)}};
            limit = children.level == 0 ? search_cells(children, limit) : search_blocks(children, limit);
        }
        return limit;
    }

    GRAZE_KERNEL T search_cells(const HeightWindow& window, T limit) const {
        Candidates cells;
        const HeightPatch<T> patch = tree_->grid.patch_at(window.first);
        find(window, 0, patch, limit, cells);
        while (cells.bits != 0) {
            CellBatch<T> batch(patch);
            for (GridPoint cell{}; batch.count < batch.capacity && cells.pop(window, limit, cell);) {
                if (!patch.is_hole(cell)) batch.add(cell);
            }
            if (batch.count == 0) break;
            limit = (*visit_)(batch, limit);
        }
        return limit;
    }

    const HeightTree<T>* tree_;
    const Probe* probe_;
    const Visit* visit_;
};

template <Scalar T, class Probe, std::invocable<const CellBatch<T>&, T> Visit>
GRAZE_INLINE void walk_cells(const HeightTree<T>& tree, const Search<3, T>& search, const Probe& probe,
                             const Visit& visit) {
    HeightWalk<T, Probe, Visit>(tree, probe, visit).run(window_around(tree, search), search.limit);
}

}  // namespace GRAZE_ISA
}  // namespace GRAZE_NAMESPACE::detail
