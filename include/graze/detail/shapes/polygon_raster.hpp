#pragma once

// Speeds up the point-in-polygon test with a grid.
//
// The boundary is rasterized once. A point in a cell that no edge touches is answered by one lookup. Any other point
// casts a ray to the right, but only as far as the next untouched cell, whose state is known.
//
//     . . # # # . .      #: touched by the boundary
//     . # # i # # .      i: inside
//     . # i i p-#>.      p: a point in a touched cell, and its ray

#include <bit>
#include <cstddef>
#include <cstdint>
#include <graze/detail/builders/polygon_boundary.hpp>
#include <graze/detail/core/array.hpp>
#include <graze/math/aabb.hpp>
#include <graze/math/tolerance.hpp>
#include <utility>

namespace GRAZE_NAMESPACE::detail {

/// Cuts an interval into about equal cells. Each includes its lower line and not its upper one.
template <Scalar T>
class RasterAxis {
public:
    explicit RasterAxis(std::pmr::memory_resource* memory) : lines_(memory) {}

    RasterAxis(T low, T high, std::size_t wanted_cells, std::pmr::memory_resource* memory) : lines_(memory) {
        // Lines that are closer than rounding would not ascend.
        const T min_step = tolerance::placement(high - low, math::max(math::abs(low), math::abs(high)));
        const T step = (high - low) / T(wanted_cells) + min_step;
        cells_per_length_ = T(1) / step;
        lines_.reserve(wanted_cells + 2);
        lines_.push_back(low);
        while (lines_.back() <= high) lines_.push_back(low + step * T(lines_.size()));
    }

    [[nodiscard]] std::size_t cell_count() const { return lines_.size() - 1; }
    [[nodiscard]] T line(std::size_t index) const { return lines_[index]; }

    /// Exact, for a value in the interval: arithmetic only supplies the first guess.
    [[nodiscard]] GRAZE_INLINE std::size_t cell_of(T value) const {
        auto cell = static_cast<std::size_t>(static_cast<std::int32_t>((value - lines_[0]) * cells_per_length_));
        if (cell >= cell_count()) cell = cell_count() - 1;
        while (value < lines_[cell]) --cell;
        while (value >= lines_[cell + 1]) ++cell;
        return cell;
    }

private:
    template <class>
    friend struct Stored;

    Array<T> lines_;
    T cells_per_length_{};
};

/// A grid over a polygon that knows which cells are wholly inside it or wholly outside.
template <Scalar T>
class PolygonRaster {
public:
    /// The first point, at or to the right of a given one, that is in a cell which the boundary does not touch.
    struct KnownPoint {
        T x{};
        bool inside = false;
    };

    explicit PolygonRaster(std::pmr::memory_resource* memory) : columns_(memory), rows_(memory), cells_(memory) {}

    PolygonRaster(const PolygonBoundary<T>& boundary, const Aabb<2, T>& bounds)
        : PolygonRaster(boundary, bounds, resolution(boundary, bounds), boundary.vertices.memory()) {}

    /// `point` must be within the polygon's bounds.
    [[nodiscard]] GRAZE_INLINE KnownPoint next_known_point(const Vec<2, T>& point) const {
        const std::uint8_t* row = &cells_[rows_.cell_of(point.y) * stride()];
        std::size_t column = columns_.cell_of(point.x);
        if ((row[column] & touched) == 0) return {.x = point.x, .inside = row[column] == odd};
        while ((row[column] & touched) != 0) ++column;
        return {.x = columns_.line(column), .inside = row[column] == odd};
    }

private:
    template <class>
    friend struct Stored;

    static constexpr std::uint8_t odd = 1;      ///< The cell's lower line is crossed an odd number of times.
    static constexpr std::uint8_t touched = 2;  ///< The boundary may pass through the cell.

    PolygonRaster(const PolygonBoundary<T>& boundary, const Aabb<2, T>& bounds, std::size_t side,
                  std::pmr::memory_resource* memory)
        : columns_(bounds.min.x, bounds.max.x, side, memory),
          rows_(bounds.min.y, bounds.max.y, side, memory),
          cells_(stride() * rows_.cell_count(), 0, memory) {
        for (std::size_t edge = 0; edge < boundary.edges.size(); ++edge) {
            rasterize(boundary.vertices[edge], boundary.end_of(edge));
        }
        // Each row is crossed an even number of times, so one running count serves them all.
        std::uint8_t crossings = 0;
        for (std::uint8_t& cell : cells_) {
            crossings ^= cell & odd;
            cell = static_cast<std::uint8_t>((cell & touched) | crossings);
        }
    }

    /// Cells along each side: 8 to 32 in all for each edge, and fewer if drawing long edges would not be linear.
    static std::size_t resolution(const PolygonBoundary<T>& boundary, const Aabb<2, T>& bounds) {
        const std::size_t edge_count = boundary.edges.size();
        T crossings_of_bounds(0);
        for (std::size_t edge = 0; edge < edge_count; ++edge) {
            const Vec<2, T> fraction =
                math::abs(boundary.end_of(edge) - boundary.vertices[edge]) / (bounds.max - bounds.min);
            crossings_of_bounds += fraction.x + fraction.y;
        }
        constexpr std::size_t cells_drawn_per_edge = 16;
        const std::size_t affordable =
            cells_drawn_per_edge * edge_count / (static_cast<std::size_t>(crossings_of_bounds) + 1);
        // About 4 times the square root of the number of edges.
        const std::size_t wanted = std::size_t{4} << (static_cast<unsigned>(std::bit_width(edge_count)) / 2);
        return wanted < affordable ? wanted : affordable;
    }

    /// Each row ends in one more cell, which is outside.
    [[nodiscard]] std::size_t stride() const { return columns_.cell_count() + 1; }

    /// Follows an edge upwards through the cells, with exact tests.
    void rasterize(Vec<2, T> low, Vec<2, T> high) {
        if (high.y < low.y) std::swap(low, high);
        const std::size_t last_row = rows_.cell_of(high.y);
        const std::size_t last_column = columns_.cell_of(high.x);
        std::size_t column = columns_.cell_of(low.x);
        for (std::size_t row = rows_.cell_of(low.y);; ++row) {
            const auto leaves_before = [&](std::size_t line) {
                return orientation(low, high, Vec<2, T>(columns_.line(line), rows_.line(row + 1))) < 0;
            };
            std::uint8_t* cells = &cells_[row * stride()];
            cells[column] |= touched;
            while (column < last_column && (row == last_row || !leaves_before(column + 1))) cells[++column] |= touched;
            while (column > last_column && (row == last_row || leaves_before(column))) cells[--column] |= touched;
            if (row == last_row) return;
            // The edge crosses the lower line of the next row in this column.
            cells[stride() + column] ^= odd;
        }
    }

    RasterAxis<T> columns_;
    RasterAxis<T> rows_;
    Array<std::uint8_t> cells_;
};

}  // namespace GRAZE_NAMESPACE::detail
