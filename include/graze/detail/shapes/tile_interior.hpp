#pragma once

// The way out of the solid tiles of a grid that has a palette. A line is followed from the point along each axis, cell
// by cell, to where the solid ends. Where that is on a slope, the way square to the slope is shorter, and counts if
// it leads into the open.
//
//            q   e
//             \ /|
//              x |        The line from p ends at e. The way out is through x, if q is in no solid tile.
//             / \|
//            /   p

#include <graze/detail/shapes/tile_cells.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Whether a solid tile holds a point, which is given from the low corner of its cell and lies within that.
template <int N, Scalar T>
[[nodiscard]] bool tile_holds(const TileCells<N, T>& cells, const VecArg<N, int>& cell, const VecArg<N, T>& local,
                              T slack) {
    const std::uint16_t value = cells.get(cell);
    const PaletteEntry<N, T>* const entry = cells.shape_of(value);
    if (entry == nullptr) return value != 0;
    for (std::size_t face = 0; face < entry->hull.face_count; ++face) {
        if (math::dot(entry->hull.normal(face), local) > entry->hull.offsets[face] + slack) return false;
    }
    return entry->is_solid();
}

template <int N, Scalar T>
[[nodiscard]] bool is_in_solid_tile(const TileCells<N, T>& cells, const VecArg<N, T>& point) {
    if (!math::is_finite(point)) return false;
    const Aabb<N, T> around = cells.bounds_of(Vec<N, int>(-1), cells.size() + 1);
    const Vec<N, int> cell = cells.cell_at(math::clamp(point, around.min, around.max));
    const Vec<N, T> local = math::clamp(point - cells.bounds_of(cell, cell).min, Vec<N, T>(T(0)), cells.cell_size());
    return tile_holds(cells, cell, local, tolerance::length(math::max_component(cells.cell_size())));
}

template <int N, Scalar T>
class TileInterior {
public:
    TileInterior(const TileCells<N, T>& cells, const Vec<N, T>& point)
        : cells_(cells), point_(point), start_(cells.cell_at(point)) {}

    /// Nothing, unless the point is in a solid tile.
    [[nodiscard]] std::optional<Part<N, T>> find() {
        if (cells_.get(start_) == 0) return {};
        const Vec<N, T>& size = cells_.cell_size();
        local_ = math::clamp(point_ - cells_.bounds_of(start_, start_).min, Vec<N, T>(T(0)), size);
        slack_ = tolerance::length(math::max_component(size));
        if (!tile_holds(cells_, start_, local_, slack_)) return {};

        // All lines advance together, so the cost follows the nearest end. Each ends at the edge of the grid at last.
        unsigned open = (1U << unsigned{2 * N}) - 1;
        for (int steps = 0; open != 0 && T(steps - 1) * math::min_component(size) <= nearest_; ++steps) {
            for (int side = 0; side < 2 * N; ++side) {
                const unsigned bit = 1U << static_cast<unsigned>(side);
                if ((open & bit) != 0 && ends_in_cell(side / 2, side % 2 == 0 ? 1 : -1, steps)) open &= ~bit;
            }
        }
        return Part<N, T>::interior_behind(point_ + normal_ * nearest_, normal_,
                                           {cells_.index_of(last_), cells_.get(last_), 1});
    }

private:
    using Cell = Vec<N, int>;

    /// Follows one line through the cell that is `steps` from the start. True if the solid ends there.
    bool ends_in_cell(int axis, int sign, int steps) {
        Cell step(0);
        at(step, axis) = sign;
        const Cell cell = start_ + step * steps;
        const T width = at(cells_.cell_size(), axis);
        Vec<N, T> entrance = local_;  // Of the line, into any cell.
        at(entrance, axis) = sign > 0 ? T(0) : width;

        const Vec<N, T> direction(step);
        Vec<N, T> normal = direction;
        T length = width;
        const PaletteEntry<N, T>* const entry = cells_.shape_of(cells_.get(cell));
        for (std::size_t face = 0; entry != nullptr && face < entry->hull.face_count; ++face) {
            const T rate = math::dot(entry->hull.normal(face), direction);
            const T gap = entry->hull.offsets[face] - math::dot(entry->hull.normal(face), entrance);
            // The line runs along a face that it nears by no more than rounding in a whole cell.
            if (rate * width <= slack_ || gap >= length * rate) continue;
            length = math::max(gap, T(0)) / rate;
            normal = entry->hull.normal(face);
        }
        if (length >= width - slack_ && tile_holds(cells_, cell + step, entrance, slack_)) return false;
        const T distance = T(steps) * width + length - math::dot(local_ - entrance, direction);
        offer(cell, direction, normal, math::max(distance, T(0)));
        return true;
    }

    /// The line along `direction` leaves after `distance`, through a face with that normal.
    void offer(const Cell& cell, const Vec<N, T>& direction, const Vec<N, T>& normal, T distance) {
        const T square = distance * math::dot(normal, direction);
        if (!(square < nearest_)) return;
        const bool takes_face = normal == direction || is_open(point_ + normal * square, normal);
        if (!takes_face && !(distance < nearest_)) return;
        nearest_ = takes_face ? square : distance;
        normal_ = takes_face ? normal : direction;
        last_ = cell;
    }

    [[nodiscard]] bool is_open(const Vec<N, T>& point, const Vec<N, T>& normal) const {
        // This many roundings take a point that was computed to lie on a face clear of it.
        constexpr T clearance = T(4);
        const T rounding = slack_ + tolerance::placement(math::max_abs(point - cells_.origin()), math::max_abs(point));
        return !is_in_solid_tile(cells_, point + normal * (rounding * clearance));
    }

    const TileCells<N, T>& cells_;
    Vec<N, T> point_;
    Cell start_;
    Vec<N, T> local_{};  ///< The point, from the low corner of its cell.
    T slack_{};

    T nearest_ = unbounded<T>;
    Vec<N, T> normal_{};
    Cell last_{};
};

}  // namespace GRAZE_NAMESPACE::detail
