#pragma once

#include <cstdint>
#include <graze/detail/core/memory.hpp>
#include <graze/detail/tessellation/surface_pen.hpp>
#include <graze/math/aabb.hpp>
#include <graze/math/aliases.hpp>
#include <utility>
#include <vector>

namespace GRAZE_NAMESPACE {

/// The convex shape that the cells with one value have in a `TileGrid`. It is given in the unit cell, from 0 to 1 along
/// each axis. The ready-made ones take +y as up; `flipped` and `swapped` turn them any other way.
template <int N, Scalar T>
struct TileShape {
    std::uint16_t value = 0;
    detail::ResourceVector<Vec<N, T>> corners{};  ///< The shape is their convex hull.

    /// Zero for a solid tile. Otherwise it points along an axis, and the tile only holds what comes from that side.
    Vec<N, T> one_way_up{};

    /// By default, the whole cell.
    [[nodiscard]] static TileShape box(std::uint16_t value, const Vec<N, T>& min = Vec<N, T>(T(0)),
                                       const Vec<N, T>& max = Vec<N, T>(T(1))) {
        TileShape shape{.value = value};
        for (unsigned bits = 0; bits < 1U << unsigned{N}; ++bits)
            shape.corners.push_back(detail::corner_of(Aabb<N, T>{min, max}, bits));
        return shape;
    }

    /// Ground whose height runs from `from` at the cell's low x to `to` at its high x.
    [[nodiscard]] static TileShape slope(std::uint16_t value, T from = T(0), T to = T(1)) {
        TileShape shape = box(value);
        for (Vec<N, T>& corner : shape.corners) {
            if (corner.y > T(0)) corner.y = corner.x > T(0) ? to : from;
        }
        return shape;
    }

    /// The lower half of the cell.
    [[nodiscard]] static TileShape half(std::uint16_t value) { return slope(value, T(1) / T(2), T(1) / T(2)); }

    /// The same shape as a one-way tile, which holds what comes down on it from +y.
    [[nodiscard]] TileShape one_way() const {
        TileShape shape = *this;
        shape.one_way_up = Vec<N, T>(T(0));
        shape.one_way_up.y = T(1);
        return shape;
    }

    /// Mirrored within its cell, along axis 0, 1 or 2. `flipped(1)` suits a game whose y points down.
    [[nodiscard]] TileShape flipped(int axis) const {
        GRAZE_ASSERT(axis >= 0 && axis < N, "the tile has no such axis");
        TileShape shape = *this;
        for (Vec<N, T>& corner : shape.corners) corner[axis] = T(1) - corner[axis];
        shape.one_way_up[axis] = T(0) - shape.one_way_up[axis];
        return shape;
    }

    /// With two axes exchanged. `swapped(0, 2)` makes a slope run along z.
    [[nodiscard]] TileShape swapped(int first, int second) const {
        GRAZE_ASSERT(first >= 0 && first < N && second >= 0 && second < N, "the tile has no such axis");
        TileShape shape = *this;
        for (Vec<N, T>& corner : shape.corners) std::swap(corner[first], corner[second]);
        std::swap(shape.one_way_up[first], shape.one_way_up[second]);
        return shape;
    }
};

GRAZE_ALIASES(TileShape);

}  // namespace GRAZE_NAMESPACE
