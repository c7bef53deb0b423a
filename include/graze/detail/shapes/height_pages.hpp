#pragma once

// How a height field is cut into pages, which its copies share until one of them is edited.
//
// A page is 128 by 128 cells, or fewer at the far sides of the field. It holds all four corners of each, so the samples
// on a border are stored in both pages, and a query that stays within one page looks that up once.
//
//     (x, z + 1) 1---2        A cell is named after its corner 0. Its first triangle is 0, 1, 2,
//                | / |        and its second 0, 2, 3. Both face up.
//         (x, z) 0---3

#include <array>
#include <cstddef>
#include <cstdint>
#include <graze/detail/core/prefetch.hpp>
#include <graze/detail/core/shared_array.hpp>
#include <graze/detail/simd/lanes.hpp>
#include <graze/math/vec.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A column and a row: of a sample, a cell or a block of cells.
struct GridPoint {
    std::int32_t x;
    std::int32_t z;
};

/// The columns and rows from `first` to `last`, both included.
struct GridRange {
    GridPoint first;
    GridPoint last;

    /// The blocks of `2^bits` on a side that hold these.
    [[nodiscard]] GRAZE_INLINE GridRange coarser(int bits) const {
        return {{first.x >> bits, first.z >> bits}, {last.x >> bits, last.z >> bits}};
    }

    GRAZE_INLINE void for_each(std::invocable<GridPoint> auto&& visit) const {
        for (std::int32_t z = first.z; z <= last.z; ++z) {
            for (std::int32_t x = first.x; x <= last.x; ++x) visit(GridPoint{x, z});
        }
    }
};

/// The least and greatest heights of eight cells or blocks in a row.
template <Scalar T>
struct RangeLanes {
    Lanes<T> low;
    Lanes<T> high;
};

/// A page of cells or of blocks. In `row(first)`, the lanes past the side of the page hold other finite numbers.
template <class Page, class T>
concept HeightRanges = requires(const Page& page, GridPoint first) {
    { page.row(first) } -> std::same_as<RangeLanes<T>>;
};

/// All three are by sample, row by row.
template <Scalar T>
struct HeightPage {
    /// One of these two is empty. The other ends in `lane_count` zeros, so that lanes can be loaded from any sample.
    SharedArray<T> heights{};
    SharedArray<std::uint16_t> steps{};  ///< The low bits of the number of height steps.

    SharedArray<std::uint8_t> holes{};  ///< A bit for the cell of each; empty until the page has had a hole.
};

/// A borrowed page. Samples and cells have their numbers in the whole field.
template <Scalar T>
struct HeightPatch {
    const T* heights;
    const std::uint16_t* steps;
    const std::uint8_t* holes;
    GridPoint first;
    GridPoint end;  ///< Its last sample, which is one past its last cell.
    Vec<2, T> spacing;
    T height_step;
    std::int32_t least_steps;  ///< No height is lower, or 2^16 steps higher. That gives the high bits of each.

    [[nodiscard]] GRAZE_INLINE std::ptrdiff_t stride() const { return end.x - first.x + 1; }

    [[nodiscard]] GRAZE_INLINE std::ptrdiff_t index_of(GridPoint sample) const {
        return (std::ptrdiff_t{sample.z} - first.z) * stride() + (std::ptrdiff_t{sample.x} - first.x);
    }

    [[nodiscard]] GRAZE_INLINE bool is_hole(GridPoint cell) const {
        if (holes == nullptr) return false;
        const auto index = static_cast<std::size_t>(index_of(cell));
        return (unsigned{holes[index / 8]} >> index % 8 & 1U) != 0;
    }

    [[nodiscard]] GRAZE_INLINE T height(GridPoint sample) const { return height_at(index_of(sample)); }

    [[nodiscard]] GRAZE_INLINE T height_at(std::ptrdiff_t index) const {
        return steps == nullptr ? heights[index] : unfused(step_count(index) * height_step);
    }

    [[nodiscard]] GRAZE_INLINE RangeLanes<T> row(GridPoint cell) const {
        const std::ptrdiff_t index = index_of(cell);
        const Lanes<T> a = height_lanes(index);
        const Lanes<T> b = height_lanes(index + 1);
        const Lanes<T> c = height_lanes(index + stride());
        const Lanes<T> d = height_lanes(index + stride() + 1);
        return {min(min(a, b), min(c, d)), max(max(a, b), max(c, d))};
    }

    /// Starts loading the 4 by 4 samples around a cell, which need not all exist.
    GRAZE_INLINE void prefetch(GridPoint cell) const {
        const std::uintptr_t start = address_of(heights) | address_of(steps);
        const std::size_t size = steps == nullptr ? sizeof(T) : sizeof(std::uint16_t);
        const std::size_t pitch = static_cast<std::size_t>(stride()) * size;
        const std::uintptr_t own = start + static_cast<std::size_t>(index_of(cell)) * size;
        GRAZE_UNROLL
        for (const std::uintptr_t address : {own, own + pitch, own - pitch, own + 2 * pitch}) {
            // Each row meets the end of a cache line at another column.
            prefetch_bytes<1>(address - size);
            prefetch_bytes<1>(address + 2 * size);
        }
    }

    /// In the order of the drawing.
    [[nodiscard]] GRAZE_INLINE std::array<Vec<3, T>, 4> corners(GridPoint cell) const {
        const T left = unfused(T(cell.x) * spacing.x);
        const T right = unfused(T(cell.x + 1) * spacing.x);
        const T front = unfused(T(cell.z) * spacing.y);
        const T back = unfused(T(cell.z + 1) * spacing.y);
        const std::ptrdiff_t near_row = index_of(cell);
        const std::ptrdiff_t far_row = near_row + stride();
        return {{{left, height_at(near_row), front},
                 {left, height_at(far_row), back},
                 {right, height_at(far_row + 1), back},
                 {right, height_at(near_row + 1), front}}};
    }

private:
    [[nodiscard]] GRAZE_INLINE T step_count(std::ptrdiff_t index) const {
        return T(least_steps + static_cast<std::uint16_t>(steps[index] - least_steps));
    }

    /// Of eight samples in a row.
    [[nodiscard]] GRAZE_INLINE Lanes<T> height_lanes(std::ptrdiff_t index) const {
        if (steps == nullptr) return Lanes<T>::load(heights + index);
        std::array<T, lane_count> counts;
        for (std::size_t lane = 0; lane < lane_count; ++lane)
            counts[lane] = step_count(index + static_cast<std::ptrdiff_t>(lane));
        return Lanes<T>::load(counts.data()) * height_step;
    }

    /// This changes no value. It keeps the compiler from fusing a product with a later sum in some places and not in
    /// others, which would give two cells different corners.
    [[nodiscard]] GRAZE_INLINE static T unfused(T product) { return math::max(product, -unbounded<T>); }
};

}  // namespace GRAZE_NAMESPACE::detail
