#pragma once

// Queries on a uniform grid (Ericson, "Real-Time Collision Detection", section 7.1).
//
// A box is stored under its home cell, that of its lower corner, and reaches at most one cell further on each axis. So
// two boxes can overlap only if their homes are neighbors. To find each pair once, a box looks at half of those:
//
//     +---+---+---+
//     | x | x | x |     B: the box's home cell, of which it tests the boxes stored after it
//     +---+---+---+     x: cells that it tests whole
//     |   | B | x |
//     +---+---+---+     In 3D it also tests all nine cells of the next slice.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <graze/detail/broadphase/box_index.hpp>
#include <graze/detail/broadphase/grid_cells.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Boxes sorted by the key of their home cell. Each is stored once, and reaches at most one cell further on each axis.
template <int N, Scalar T>
struct GridLayout {
    Positions positions;
    CellScale<N, T> scale{};
    CellRange occupied{};  ///< All home cells lie in here.
    CellKeys keys{};
    Aabb<N, T> bounds{};
    std::uint32_t first_start = 0;  ///< Where its part of the index's table of starts begins.
};

/// Answers questions about one `GridLayout`.
template <int N, Scalar T>
class GRAZE_OWN_COPY GridReader {
public:
    /// `starts` has the first position of each key, and then the end of the last.
    GridReader(const GridLayout<N, T>& grid, const std::uint32_t* starts, const BoxBlock<N, T>* blocks)
        : grid_(&grid), starts_(starts), blocks_(blocks) {}

    GRAZE_INLINE bool overlap(const Aabb<N, T>& box, std::predicate<std::uint32_t, unsigned> auto&& visit) const {
        const CellRange range = homes_near(box);
        if (range.empty()) return true;
        if (!can_read_rows_directly(range))
            return scan_overlapping(range, box,
                                    [&](std::uint32_t block, unsigned lanes) { return visit(block, lanes); });
        return for_each_row(range,
                            [&](const CellRange& /*row*/, Positions found) { return for_each_block(found, visit); });
    }

    /// A cast or a distance query. It covers ever further ranges of cells, each without the one before, until the limit
    /// is reached. Once that has cost as much as testing every box, it tests all the rest.
    T rank(const Search<N, T>& search, const SearchProbe<N, T>& probe, RankedBlockVisitor<T> visit) const {
        T limit = search.limit;
        Lanes<T> keys;
        // Testing the grid's bounds first also tells where a distant query enters them, and skips the empty cells.
        BoxBlock<N, T> whole = BoxBlock<N, T>::empty();
        whole.set(0, planes_of(grid_->bounds), 0);
        if (grid_->occupied.empty() || (probe(whole, limit, keys) & 1U) == 0) return limit;

        const auto touched = [&](std::uint32_t block) { return probe(blocks_[block], limit, keys); };
        const auto visit_block = [&](std::uint32_t block, unsigned lanes) {
            return (limit = visit(block, lanes, limit)) >= T(0);
        };
        Frontier frontier(search, keys.first(), grid_->scale.size(), grid_->bounds);
        CellRange done;
        // Reading a row costs about as much as testing a block. Even a small grid gets this many rows.
        constexpr std::uint64_t min_row_budget = 64;
        for (std::uint64_t cost = 0; cost <= block_count() + min_row_budget;) {
            const CellRange range = homes_near(frontier.advance(limit));
            if (!scan(range, done, touched, visit_block) || frontier.has_covered(limit) || range == grid_->occupied)
                return limit;
            cost += range.empty() ? 1 : range.row_count();
            done = range;
        }
        scan(homes_near(frontier.remainder()), done, touched, visit_block);
        return limit;
    }

    /// Tests each box against those after it in its own row of cells, and against the neighbouring rows that follow.
    GRAZE_NOINLINE void find_pairs(Positions positions, PairBatch<N, T>& batch) const {
        // The first cell of each row in the drawing at the top of the file, relative to the home cell.
        constexpr std::array<Cell, 5> rows{{{0, 0, 0}, {-1, 1, 0}, {-1, -1, 1}, {-1, 0, 1}, {-1, 1, 1}}};
        // Local copies, which the stores into `batch` cannot alias, stay in registers.
        const std::uint32_t* const starts = starts_;
        const CellKeys keys = grid_->keys;
        const CellScale<N, T> scale = grid_->scale;
        std::array<std::uint32_t, N == 2 ? 2 : 5> steps{};
        for (std::size_t row = 0; row < steps.size(); ++row) steps[row] = keys.step(rows[row]);

        for (std::uint32_t position = positions.begin; position < positions.end && !batch.stopped(); ++position) {
            const BoxBlock<N, T>& block = blocks_[position / lane_count];
            const std::size_t lane = position % lane_count;
            if (block.items[lane] == vacant) continue;
            const OverlapProbe<N, T> probe(block, lane);
            const std::uint32_t home = keys(scale.home([&](std::size_t axis) { return block.planes[axis][lane]; }));
            GRAZE_UNROLL
            for (std::size_t row = 0; row < steps.size(); ++row) {
                const std::uint32_t key = keys.moved(home, steps[row]);
                const std::uint32_t end_key = key + (row == 0 ? 2 : 3);
                const std::uint32_t from = row == 0 ? position + 1 : starts[key];
                if (end_key <= keys.count()) [[likely]]
                    batch.test_range(position, probe, {from, starts[end_key]});
                else test_wrapped(position, from, end_key - keys.count(), batch);
            }
        }
    }

    /// Tests boxes that are not in the grid against it.
    GRAZE_NOINLINE void pair_with(Positions positions, PairBatch<N, T>& batch) const {
        batch.for_each_box(positions, [&](std::uint32_t position, const Aabb<N, T>& box) {
            const CellRange range = homes_near(box);
            if (range.empty()) return;
            const OverlapProbe<N, T> probe(box);
            if (can_read_rows_directly(range)) {
                for_each_row(range, [&](const CellRange& /*row*/, Positions found) {
                    batch.test_range(position, probe, found);
                    return true;
                });
            } else {
                scan_overlapping(range, box, [&](std::uint32_t block, unsigned lanes) {
                    batch.test_lanes(position, OverlapProbe<N, T>(box), block, lanes);
                    return true;
                });
            }
        });
    }

private:
    /// The part of space that a ranked search looks at next. On each axis it only grows, or only moves in one
    /// direction, so a cell that it has left never comes back.
    class Frontier {
    public:
        Frontier(const Search<N, T>& search, T start, T cell_size, const Aabb<N, T>& bounds)
            : search_(&search), bounds_(bounds), reached_(start), step_(cell_size) {
            const auto max_abs_of = [](const Aabb<N, T>& box) {
                return math::max(math::max_abs(box.min), math::max_abs(box.max));
            };
            // Covers the rounding of `box_at`, so that no cell on the path is skipped.
            padding_ = tolerance::length(max_abs_of(search.box)) * T(2) + tolerance::length(max_abs_of(bounds)) * T(2);
            if (search.kind != SearchKind::Along) return;
            // Longer steps take fewer scans, but a diagonal one covers more cells that the path misses.
            constexpr T cells_per_step = T(3);
            const T speed = math::max_abs(search.travel);
            step_ = speed > T(0) ? math::min(cells_per_step * cell_size / speed, unbounded<T>) : unbounded<T>;
        }

        Aabb<N, T> advance(T limit) {
            const T from = reached_;
            reached_ = step_ < limit - from ? from + step_ : limit;
            if (search_->kind == SearchKind::Along) return box_at(from).merged(box_at(reached_));
            // A distance query doubles its step, so it reaches any distance in a logarithmic number of scans.
            step_ = math::min(step_ * T(2), unbounded<T>);
            return search_->box.padded(padding_).padded(reached_);
        }

        [[nodiscard]] bool has_covered(T limit) const { return reached_ >= limit || !remainder().intersects(bounds_); }

        /// All that is still to come.
        [[nodiscard]] Aabb<N, T> remainder() const {
            if (search_->kind != SearchKind::Along) return Aabb<N, T>::everything();
            Aabb<N, T> ahead = box_at(reached_);
            for (int axis = 0; axis < N; ++axis) {
                if (at(search_->travel, axis) < T(0)) at(ahead.min, axis) = -unbounded<T>;
                if (at(search_->travel, axis) > T(0)) at(ahead.max, axis) = unbounded<T>;
            }
            return ahead;
        }

    private:
        [[nodiscard]] Aabb<N, T> box_at(T t) const {
            const Vec<N, T> shift = math::clamp(search_->travel * t, Vec<N, T>(-unbounded<T>), Vec<N, T>(unbounded<T>));
            return Aabb<N, T>{search_->box.min + shift, search_->box.max + shift}.padded(padding_);
        }

        const Search<N, T>* search_;
        Aabb<N, T> bounds_;
        T reached_;  ///< A time or a distance.
        T step_;
        T padding_{};
    };

    [[nodiscard]] std::uint64_t block_count() const { return padded_to_lanes(grid_->positions.size()) / lane_count; }

    /// Whether a range is best read row by row, unchecked. Where keys are shared, a large one could meet a key twice.
    [[nodiscard]] GRAZE_INLINE bool can_read_rows_directly(const CellRange& range) const {
        if (grid_->keys.is_hashed()) return std::max({range.width(0), range.width(1), range.width(2)}) <= 3;
        return range.row_count() <= block_count();
    }

    bool scan_overlapping(const CellRange& range, const Aabb<N, T>& box,
                          FunctionRef<bool(std::uint32_t, unsigned)> visit) const {
        const OverlapProbe<N, T> probe(box);
        return scan(range, {}, [&](std::uint32_t block) { return probe(blocks_[block]); }, visit);
    }

    /// The home cells of whatever may touch `box`.
    [[nodiscard]] GRAZE_INLINE CellRange homes_near(const Aabb<N, T>& box) const {
        CellRange range = grid_->occupied;
        GRAZE_UNROLL
        for (std::size_t axis = 0; axis < N; ++axis) {
            // A box whose home is one cell lower may still reach into `box`.
            range.low[axis] = std::max(range.low[axis], grid_->scale(at(box.min, axis)) - 1);
            range.high[axis] = std::min(range.high[axis], grid_->scale(at(box.max, axis)));
        }
        return range;
    }

    /// Calls `visit(row, positions)` with the boxes under the keys of each row. A row must be shorter than the table.
    GRAZE_INLINE bool for_each_row(const CellRange& range, std::predicate<CellRange, Positions> auto&& visit) const {
        const std::uint32_t key_count = grid_->keys.count();
        for (std::int32_t z = range.low[2]; z <= range.high[2]; ++z) {
            for (std::int32_t y = range.low[1]; y <= range.high[1]; ++y) {
                const CellRange row{{range.low[0], y, z}, {range.high[0], y, z}};
                std::uint32_t first = grid_->keys(row.low);
                // In a hashed table a row may wrap around the end, and is then two runs.
                for (std::uint32_t end = first + range.width(0);; first = 0, end -= key_count) {
                    if (!visit(row, Positions{starts_[first], starts_[std::min(end, key_count)]})) return false;
                    if (end <= key_count) break;
                }
            }
        }
        return true;
    }

    /// Visits the `touched` lanes whose home is in `range` and not in `done`: by rows, or all boxes if they are fewer.
    GRAZE_NOINLINE bool scan(const CellRange& range, const CellRange& done,
                             FunctionRef<unsigned(std::uint32_t)> touched,
                             FunctionRef<bool(std::uint32_t, unsigned)> visit) const {
        if (range.empty()) return true;
        const auto visit_homed = [&](const CellRange& homes, Positions positions) {
            return for_each_block(positions, [&](std::uint32_t index, unsigned lanes) {
                const BoxBlock<N, T>& block = blocks_[index];
                unsigned wanted = 0;
                for (unsigned hits = touched(index) & lanes; hits != 0;) {
                    const unsigned lane = pop_lane(hits);
                    if (block.items[lane] == vacant) continue;
                    // Other cells may share the key, so the box's true home decides. That reports no box twice.
                    const Cell home = grid_->scale.home([&](std::size_t axis) { return block.planes[axis][lane]; });
                    wanted |= (homes.holds(home) && !done.holds(home) ? 1U : 0U) << lane;
                }
                return wanted == 0 || visit(index, wanted);
            });
        };
        const bool by_rows =
            range.row_count() <= block_count() && range.row_count() * range.width(0) < grid_->keys.count();
        return by_rows ? for_each_row(range, visit_homed) : visit_homed(range, grid_->positions);
    }

    /// Tests a box against the positions from `from` to the table's end, and against its first `key_count` keys.
    GRAZE_NOINLINE void test_wrapped(std::uint32_t position, std::uint32_t from, std::uint32_t key_count,
                                     PairBatch<N, T>& batch) const {
        const OverlapProbe<N, T> probe(blocks_[position / lane_count], position % lane_count);
        batch.test_range(position, probe, {from, grid_->positions.end});
        batch.test_range(position, probe, {starts_[0], starts_[key_count]});
    }

    const GridLayout<N, T>* grid_;
    const std::uint32_t* starts_;
    const BoxBlock<N, T>* blocks_;
};

}  // namespace GRAZE_NAMESPACE::detail
