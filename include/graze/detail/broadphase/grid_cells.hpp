#pragma once

// How a uniform grid divides space into cells, and maps the cells to keys in a table.
//
// The grid is unbounded. Where the occupied cells are compact it is a dense array, and otherwise a spatial hash
// (Ericson, "Real-Time Collision Detection", section 7.1). The hash is linear in the cell's coordinates, so a row of
// cells is a run of keys either way, and its boxes are contiguous in memory.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <graze/detail/bvh/box_block.hpp>
#include <graze/detail/core/ascending.hpp>
#include <graze/math/tolerance.hpp>
#include <span>

namespace GRAZE_NAMESPACE::detail {

/// A cell's coordinates. In 2D, z is 0.
using Cell = std::array<std::int32_t, 3>;

/// The cells from `low` to `high`, both included. Empty by default.
struct CellRange {
    Cell low{1, 1, 1};
    Cell high{0, 0, 0};

    [[nodiscard]] bool empty() const { return low[0] > high[0] || low[1] > high[1] || low[2] > high[2]; }

    [[nodiscard]] std::uint32_t width(std::size_t axis) const {
        return static_cast<std::uint32_t>(high[axis] - low[axis] + 1);
    }

    [[nodiscard]] std::uint64_t row_count() const { return std::uint64_t{width(1)} * width(2); }

    [[nodiscard]] GRAZE_INLINE bool holds(const Cell& cell) const {
        const auto on = [&](std::size_t axis) { return int{low[axis] <= cell[axis]} & int{cell[axis] <= high[axis]}; };
        return (on(0) & on(1) & on(2)) != 0;
    }

    friend bool operator==(const CellRange&, const CellRange&) = default;
};

/// Maps coordinates to cells. It never reverses their order, which is all that exact answers need of it.
template <int N, Scalar T>
class CellScale {
public:
    /// Coordinates further out than this many cells all fall into the last one, so that cell arithmetic cannot
    /// overflow.
    static constexpr std::int32_t last_cell = 1 << 28;

    CellScale() = default;
    explicit CellScale(T size)
        : size_(math::clamp(size, tolerance::resolution<T>, max_coordinate<T>)), inverse_size_(T(1) / size_) {}

    [[nodiscard]] T size() const { return size_; }

    [[nodiscard]] GRAZE_INLINE std::int32_t operator()(T coordinate) const {
        return unclamped(math::clamp(coordinate * inverse_size_, T(-last_cell), T(last_cell)));
    }

    /// The home cell of a box, which is that of its lower corner. The box must be one that `fits`.
    [[nodiscard]] GRAZE_INLINE Cell home(const std::invocable<std::size_t> auto& plane) const {
        const auto on = [&](std::size_t axis) { return unclamped(plane(axis) * inverse_size_); };
        if constexpr (N == 2) return {on(0), on(1), 0};
        else return {on(0), on(1), on(2)};
    }

    /// Whether a box reaches no further than the next cell on each axis, and is not too far out.
    [[nodiscard]] GRAZE_INLINE bool fits(const BoxPlanes<N, T>& box) const {
        bool result = true;
        GRAZE_UNROLL
        for (std::size_t axis = 0; axis < N; ++axis) {
            const T low = box[axis] * inverse_size_;
            const T high = box[N + axis] * inverse_size_;
            if (!(low > T(-last_cell) && high < T(last_cell))) return false;
            result &= unclamped(high) - unclamped(low) <= 1;
        }
        return result;
    }

private:
    GRAZE_INLINE static std::int32_t unclamped(T cells) {
        // Cheaper than `floor`. It differs at negative whole numbers, which is harmless, since the order is kept.
        return static_cast<std::int32_t>(cells) - (cells < T(0) ? 1 : 0);
    }

    T size_ = T(1);
    T inverse_size_ = T(1);
};

/// Gives cells their keys, consecutive along x. Where the occupied range is compact, each cell has a key of its own.
/// Otherwise keys wrap around a table that fits the boxes: cells then share keys, but never within a block of 3 a side.
class CellKeys {
public:
    /// Large enough that the strides of the hash keep the cells of any block of 3 a side apart.
    static constexpr std::uint32_t min_table_size = 128;

    CellKeys() = default;

    CellKeys(const CellRange& occupied, int dimension, std::size_t box_count) {
        // A border of empty cells spares the neighbours of a box from being checked against the range.
        const std::uint64_t row = occupied.width(0) + 2;
        const std::uint64_t slice = row * (occupied.width(1) + 2);
        const std::uint64_t depth = dimension == 2 ? 1 : occupied.width(2) + 2;
        // Dense if that takes at most about two cells a box. Dividing by the depth avoids an overflow.
        if (slice <= (2 * box_count + min_table_size) / depth) {
            count_ = static_cast<std::uint32_t>(slice * depth);
            strides_ = {static_cast<std::uint32_t>(row), dimension == 2 ? 0 : static_cast<std::uint32_t>(slice)};
            offset_ = 0 - (*this)({occupied.low[0] - 1, occupied.low[1] - 1, occupied.low[2] - 1});
        } else {
            // These fractions, from the plastic number, spread rows evenly over the table (Roberts's R2 sequence).
            count_ = std::max(std::bit_ceil(static_cast<std::uint32_t>(box_count)), min_table_size);
            mask_ = count_ - 1;
            const auto fraction_of_table = [&](std::uint64_t fraction) {
                return static_cast<std::uint32_t>(fraction * count_ >> 32U);
            };
            strides_ = {fraction_of_table(0xC13FA9A9U), fraction_of_table(0x91E10DA5U)};
        }
    }

    [[nodiscard]] std::uint32_t count() const { return count_; }
    [[nodiscard]] bool is_hashed() const { return mask_ != UINT32_MAX; }

    [[nodiscard]] GRAZE_INLINE std::uint32_t operator()(const Cell& cell) const { return moved(offset_, step(cell)); }

    /// What `moved` adds to a key to go that many cells.
    [[nodiscard]] GRAZE_INLINE std::uint32_t step(const Cell& cells) const {
        const auto on = [&](std::size_t axis) { return static_cast<std::uint32_t>(cells[axis]); };
        return on(0) + on(1) * strides_[0] + on(2) * strides_[1];
    }

    [[nodiscard]] GRAZE_INLINE std::uint32_t moved(std::uint32_t key, std::uint32_t step) const {
        return (key + step) & mask_;
    }

private:
    std::array<std::uint32_t, 2> strides_{};
    std::uint32_t offset_ = 0;
    std::uint32_t mask_ = UINT32_MAX;
    std::uint32_t count_ = 0;
};

/// A cell size for these boxes, from a sample: most of them fit, and tiny ones do not leave nearly all cells empty.
template <int N, Scalar T>
[[nodiscard]] T choose_cell_size(std::span<const BoxEntry<N, T>> entries) {
    constexpr std::size_t sample_limit = 128;
    const std::size_t count = std::min(entries.size(), sample_limit);
    std::array<T, sample_limit> values{};
    // Cells fit nearly all boxes, but a few huge ones must not inflate them: those go to the overflow tree.
    constexpr std::size_t fitting_percent = 96;
    constexpr T max_size_over_median = T(4);
    // Enough for a median. Each costs a pass over the sample.
    constexpr std::size_t max_spacing_probes = 9;
    // Just over the full size of a box, so that rounding does not make it span three cells.
    constexpr T size_factor = constant<T>(2.05);
    // Where the boxes are tiny, a cell is 1.5 times the distance between neighbors, and so holds a box or two.
    constexpr T spacing_factor = T(3);
    const auto quantile = [&](std::size_t among, std::size_t percent) {
        T* const nth = values.data() + among * percent / 100;
        std::nth_element(values.data(), nth, values.data() + among, Ascending{});
        return math::min(*nth, max_coordinate<T>);
    };

    std::array<Vec<N, T>, sample_limit> half_centers;
    for (std::size_t i = 0; i < count; ++i) {
        const std::size_t stride = entries.size() / count;
        // The quadratic offset keeps the sample from falling in step with a regular pattern in the input.
        const Aabb<N, T> box = entries[i * entries.size() / count + i * i % stride].box();
        values[i] = math::max_component(box.half_extents());
        half_centers[i] = box.center() * half<T>;
    }
    const T half_size = math::min(quantile(count, fitting_percent), max_size_over_median * quantile(count, 50));

    const std::size_t probe_count = std::min<std::size_t>(count - 1, max_spacing_probes);
    if (probe_count == 0) return T(2) * half_size;
    for (std::size_t probe = 0; probe < probe_count; ++probe) {
        const std::size_t from = probe * count / probe_count;
        values[probe] = unbounded<T>;
        for (std::size_t i = 0; i < count; ++i) {
            if (i != from)
                values[probe] = math::min(values[probe], math::max_abs(half_centers[i] - half_centers[from]));
        }
    }
    T half_spacing = quantile(probe_count, 50);
    // All the boxes lie closer together than the sample: half as far for every 2^N times as many.
    for (std::size_t sample_ratio = entries.size() / count; sample_ratio > 2; sample_ratio >>= unsigned{N})
        half_spacing *= half<T>;
    return math::max(size_factor * half_size, spacing_factor * half_spacing);
}

}  // namespace GRAZE_NAMESPACE::detail
