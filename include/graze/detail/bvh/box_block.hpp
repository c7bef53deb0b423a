#pragma once

// The storage of every BVH and broadphase: eight AABBs as a structure of arrays, so that one SIMD comparison tests the
// same plane of all eight.
//
//     lane      0    1    2   ...   7
//     min.x  [    |    |    |     |    ]    planes[0]
//     min.y  [    |    |    |     |    ]    planes[1]
//      ...
//     max.z  [    |    |    |     |    ]    planes[2 * N - 1]
//     item   [    |    |    |     |    ]    items

#include <array>
#include <cstddef>
#include <cstdint>
#include <graze/detail/simd/lanes.hpp>
#include <graze/math/aabb.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The item of a lane that holds nothing.
inline constexpr std::uint32_t vacant = UINT32_MAX;

/// A box as its planes: the lower one of each axis, then the upper ones.
template <int N, Scalar T>
using BoxPlanes = std::array<T, std::size_t{2} * N>;

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE BoxPlanes<N, T> planes_of(const Aabb<N, T>& box) {
    if constexpr (N == 2) return {box.min.x, box.min.y, box.max.x, box.max.y};
    else return {box.min.x, box.min.y, box.min.z, box.max.x, box.max.y, box.max.z};
}

/// The box whose planes are `plane(0)`, `plane(1)` and so on.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE Aabb<N, T> box_from(const std::invocable<std::size_t> auto& plane) {
    if constexpr (N == 2) return {.min = {plane(0U), plane(1U)}, .max = {plane(2U), plane(3U)}};
    else return {.min = {plane(0U), plane(1U), plane(2U)}, .max = {plane(3U), plane(4U), plane(5U)}};
}

/// Eight boxes, one plane after the other, and an item for each. It serves as a BVH's node and as its leaf.
///
/// A vacant lane holds `Aabb::nothing()`. An unbounded query overlaps even that, so check the item too.
template <int N, Scalar T>
struct alignas(16) BoxBlock {
    static constexpr std::size_t preferred_alignment = 32;
    static constexpr std::size_t axis_count = N;

    std::array<std::array<T, lane_count>, 2 * axis_count> planes;
    std::array<std::uint32_t, lane_count> items;

    [[nodiscard]] static BoxBlock empty() {
        BoxBlock block;
        for (std::size_t axis = 0; axis < axis_count; ++axis) {
            // An inverted box fails the overlap test and drops out of `bounds()`, so neither needs a mask of lanes.
            block.planes[axis].fill(unbounded<T>);
            block.planes[axis_count + axis].fill(-unbounded<T>);
        }
        block.items.fill(vacant);
        return block;
    }

    [[nodiscard]] GRAZE_INLINE Lanes<T> row(std::size_t plane) const { return Lanes<T>::load(planes[plane].data()); }
    [[nodiscard]] GRAZE_INLINE Lanes<T> lower(std::size_t axis) const { return row(axis); }
    [[nodiscard]] GRAZE_INLINE Lanes<T> upper(std::size_t axis) const { return row(axis_count + axis); }

    [[nodiscard]] GRAZE_INLINE Aabb<N, T> box(std::size_t lane) const {
        return box_from<N, T>([&](std::size_t plane) { return planes[plane][lane]; });
    }

    GRAZE_INLINE void set(std::size_t lane, const BoxPlanes<N, T>& box, std::uint32_t item) {
        GRAZE_UNROLL
        for (std::size_t plane = 0; plane < box.size(); ++plane) planes[plane][lane] = box[plane];
        items[lane] = item;
    }

    void vacate(std::size_t lane) { set(lane, planes_of(Aabb<N, T>::nothing()), vacant); }

    /// The box around all eight.
    [[nodiscard]] GRAZE_INLINE BoxPlanes<N, T> bounds() const {
        BoxPlanes<N, T> result;
        GRAZE_UNROLL
        for (std::size_t axis = 0; axis < axis_count; ++axis) {
            result[axis] = horizontal_min(lower(axis)).first();
            result[axis_count + axis] = horizontal_max(upper(axis)).first();
        }
        return result;
    }
};

/// A box that is to be added to a BVH or another index.
template <int N, Scalar T>
struct BoxEntry {
    BoxPlanes<N, T> planes;
    std::uint32_t item;
    std::uint32_t note;  ///< Free for the use of whoever holds the entry. The broadphase keeps a position here.

    [[nodiscard]] GRAZE_INLINE Aabb<N, T> box() const {
        return box_from<N, T>([&](std::size_t plane) { return planes[plane]; });
    }

    /// Half of the center's coordinate. The difference of two of these is finite for any boxes, even unbounded ones.
    [[nodiscard]] GRAZE_INLINE T half_center(std::size_t axis) const {
        constexpr T quarter = constant<T>(0.25);
        return planes[axis] * quarter + planes[N + axis] * quarter;
    }

    [[nodiscard]] GRAZE_INLINE Vec<N, T> half_center() const {
        return generate<Vec<N, T>>([&](int axis) { return half_center(static_cast<std::size_t>(axis)); });
    }
};

}  // namespace GRAZE_NAMESPACE::detail
