#pragma once

// The least and greatest height in each block of a height field: a BVH whose boxes need only their y stored.
//
// A block of level 1 is 8 by 8 cells, a block of level 2 is 8 by 8 of those, and so on, until a level fits in 8 by 8.
// Level 0 is the cells themselves, whose ranges come from the samples. All levels together take one number for every
// 31 samples. Each level is cut into pages of 32 by 32 blocks, which copies share.

#include <algorithm>
#include <graze/detail/shapes/height_grid.hpp>
#include <graze/detail/simd/lane_tools.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A borrowed page of blocks. Each of its rows holds the least heights, and then the greatest.
template <Scalar T>
struct BlockPatch {
    const T* ranges;
    GridPoint first;
    std::ptrdiff_t width;

    [[nodiscard]] GRAZE_INLINE std::ptrdiff_t index_of(GridPoint block) const {
        return 2 * width * (block.z - first.z) + (block.x - first.x);
    }

    [[nodiscard]] GRAZE_INLINE RangeLanes<T> row(GridPoint block) const {
        return {Lanes<T>::load(ranges + index_of(block)), Lanes<T>::load(ranges + index_of(block) + width)};
    }
};

template <Scalar T>
class HeightPyramid {
public:
    static constexpr int side_bits = 3;
    static constexpr std::int32_t side = 1 << side_bits;
    static_assert(side == lane_count, "a row of blocks is tested in one step");

    HeightPyramid() = default;

    explicit HeightPyramid(const HeightGrid<T>& grid) {
        lay_out(grid);
        unshare(grid, grid.all_cells());
        refit(grid, grid.all_cells());
    }

    /// The least and greatest of all heights.
    [[nodiscard]] GRAZE_INLINE const std::array<T, 2>& whole_range() const { return whole_; }

    /// How many blocks a level has along each axis.
    [[nodiscard]] GRAZE_INLINE GridPoint size(int level) const { return levels_[static_cast<std::size_t>(level)].size; }

    [[nodiscard]] GRAZE_INLINE static bool share_page(int level, GridPoint a, GridPoint b) {
        return ((a.x ^ b.x) | (a.z ^ b.z)) >> (level == 0 ? HeightGrid<T>::page_bits : page_bits) == 0;
    }

    /// The page that holds a block of a level above 0.
    [[nodiscard]] GRAZE_INLINE BlockPatch<T> patch_at(int level, GridPoint block) const {
        const GridPoint first{block.x & -page_side, block.z & -page_side};
        return {pages_[page_of(level, block)].data(), first, std::min(page_side, size(level).x - first.x)};
    }

    /// Takes all the memory that a `refit` of these cells needs.
    void unshare(const HeightGrid<T>& grid, const GridRange& cells) {
        for_each_page(cells, [&](std::size_t index, std::size_t size) {
            SharedArray<T>& ranges = pages_.unshared(index);
            if (ranges.unshared() == nullptr) ranges = SharedArray<T>(size, T(0), grid.memory);
        });
    }

    /// After the heights of these cells have changed.
    void refit(const HeightGrid<T>& grid, const GridRange& cells) {
        for (int level = 1; level <= top_; ++level) {
            cells.coarser(level * side_bits).for_each([&](GridPoint block) {
                const auto [low, high] = range_of_children(grid, level, block);
                T* const ranges = pages_.unshared(page_of(level, block)).unshared();
                const BlockPatch<T> patch = patch_at(level, block);
                ranges[patch.index_of(block)] = low;
                ranges[patch.index_of(block) + patch.width] = high;
            });
        }
        whole_ = range_of_children(grid, top_ + 1, {0, 0});
    }

private:
    template <class>
    friend struct Stored;

    /// A row has fewer than 2^28 cells, which is 8 to the power of 9 and a third.
    static constexpr std::size_t max_levels = 10;
    static constexpr int page_bits = 5;
    static constexpr std::int32_t page_side = 1 << page_bits;

    struct Level {
        GridPoint size;
        std::int32_t first_page;
    };

    void lay_out(const HeightGrid<T>& grid) {
        levels_[0].size = grid.cells;
        std::int32_t count = 0;
        for (; std::max(size(top_).x, size(top_).z) > side; ++top_) {
            const GridPoint blocks{(size(top_).x + side - 1) / side, (size(top_).z + side - 1) / side};
            levels_[static_cast<std::size_t>(top_) + 1] = {blocks, count};
            count += pages_for(blocks.x) * pages_for(blocks.z);
        }
        if (count > 0) pages_ = SharedTable<SharedArray<T>>(static_cast<std::size_t>(count), grid.memory);
    }

    /// Calls `visit(index, size)` for the pages above these cells.
    void for_each_page(const GridRange& cells, const std::invocable<std::size_t, std::size_t> auto& visit) const {
        for (int level = 1; level <= top_; ++level) {
            cells.coarser(level * side_bits).coarser(page_bits).for_each([&](GridPoint page) {
                const GridPoint first{page.x * page_side, page.z * page_side};
                const std::int32_t count =
                    2 * std::min(page_side, size(level).x - first.x) * std::min(page_side, size(level).z - first.z);
                visit(page_of(level, first), static_cast<std::size_t>(count) + lane_count);
            });
        }
    }

    [[nodiscard]] GRAZE_INLINE static std::int32_t pages_for(std::int32_t blocks) {
        return ((blocks - 1) >> page_bits) + 1;
    }

    [[nodiscard]] GRAZE_INLINE std::size_t page_of(int level, GridPoint block) const {
        const Level& own = levels_[static_cast<std::size_t>(level)];
        const std::int32_t index =
            own.first_page + (block.z >> page_bits) * pages_for(own.size.x) + (block.x >> page_bits);
        return static_cast<std::size_t>(index);
    }

    [[nodiscard]] std::array<T, 2> range_of_children(const HeightGrid<T>& grid, int level, GridPoint block) const {
        const GridPoint first{block.x * side, block.z * side};
        return level == 1 ? range_in(grid.patch_at(first), first, size(0))
                          : range_in(patch_at(level - 1, first), first, size(level - 1));
    }

    /// Of up to 8 by 8 blocks, in a level that ends at `end`.
    [[nodiscard]] static std::array<T, 2> range_in(const HeightRanges<T> auto& page, GridPoint first, GridPoint end) {
        RangeLanes<T> merged{unbounded<T>, -unbounded<T>};
        for (std::int32_t z = first.z; z < std::min(first.z + side, end.z); ++z) {
            const RangeLanes<T> next = page.row({first.x, z});
            merged = {min(merged.low, next.low), max(merged.high, next.high)};
        }
        const auto in_row = pattern<T, 0, 1, 2, 3, 4, 5, 6, 7>() < T(end.x - first.x);
        return {horizontal_min(select(in_row, merged.low, unbounded<T>)).first(),
                horizontal_max(select(in_row, merged.high, -unbounded<T>)).first()};
    }

    SharedTable<SharedArray<T>> pages_;  ///< Level by level, and row by row. Each ends in `lane_count` zeros.
    std::array<Level, max_levels> levels_{};
    std::array<T, 2> whole_{};
    int top_ = 0;
};

}  // namespace GRAZE_NAMESPACE::detail
