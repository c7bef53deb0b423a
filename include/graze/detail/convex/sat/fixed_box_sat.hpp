#pragma once

// The axis of box_sat.hpp in `Fixed`. No instruction set has lanes for that, so this takes one axis at a time, faces
// first, and stops at one that shows the shapes apart.

#include <graze/detail/convex/sat/box_sat.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The least and the greatest projection of a shape on an axis.
struct FixedSpan {
    Fixed low;
    Fixed high;
};

template <std::same_as<Fixed> T>
[[nodiscard]] GRAZE_INLINE FixedSpan span_along(const LocalBox<T>& box, const Vec3x& axis) {
    const T center = math::dot(axis, box.center);
    const T radius = math::dot(math::abs(math::multiply_transposed(box.axes, axis)), box.half_extents);
    return {center - radius, center + radius};
}

template <std::same_as<Fixed> T>
[[nodiscard]] GRAZE_INLINE FixedSpan span_along(const LocalTriangle<T>& triangle, const Vec3x& axis) {
    const T origin = math::dot(axis, triangle.origin);
    const Vec3x reaches(T(0), math::dot(axis, triangle.u), math::dot(axis, triangle.v));
    return {origin + math::min_component(reaches), origin + math::max_component(reaches)};
}

/// The directions of the edges, and the unit normals.
template <std::same_as<Fixed> T>
[[nodiscard]] GRAZE_INLINE auto edges_and_normals(const LocalBox<T>& box) {
    const std::array axes{box.axes[0], box.axes[1], box.axes[2]};
    return std::pair(axes, axes);
}

template <std::same_as<Fixed> T>
[[nodiscard]] GRAZE_INLINE auto edges_and_normals(const LocalTriangle<T>& triangle) {
    return std::pair(std::array{triangle.u, triangle.v, triangle.v - triangle.u},
                     std::array{math::normalize(triangle_normal(triangle.u, triangle.v))});
}

/// Takes a unit axis, or zero, in place of `best` if its gap is wider by more than `slack`.
template <LocalShape Other>
GRAZE_KERNEL void improve_axis(const Vec3x& half_extents, const Other& other, const Vec3x& axis, std::size_t lane,
                               Fixed slack, BoxAxis<Fixed>& best) {
    const auto [low, high] = span_along(other, axis);
    const Fixed gap = math::max(low, -high) - math::dot(math::abs(axis), half_extents);
    if (gap - slack > best.gap && axis != Vec3x{}) best = {low >= -high ? axis : -axis, gap, lane};
}

/// As `find_axis` in floating point, whose lane numbers it gives.
template <std::same_as<Fixed> T, LocalShape Other>
[[nodiscard]] bool find_axis(const VecArg<3, T>& half_extents, const Other& other, T limit, T slack, BoxAxis<T>& best) {
    const auto separates = [&](const Vec3x& axis, std::size_t lane, T handicap) {
        improve_axis(half_extents, other, axis, lane, handicap, best);
        return best.gap > limit;
    };
    best = {math::unit_axis<Vec3x>(0), -unbounded<T>, 3};
    for (std::size_t i = 0; i < 3; ++i) {
        if (separates(math::unit_axis<Vec3x>(static_cast<int>(i)), 4 * i + 3, T(0))) return true;
    }
    const auto [edges, normals] = edges_and_normals(other);
    for (std::size_t j = 0; j < normals.size(); ++j) {
        if (separates(normals[j], 12 + j, T(0))) return true;
    }
    for (std::size_t j = 0; j < 3; ++j) {
        const Vec3x& e = edges[j];
        const std::array across{Vec3x(T(0), -e.z, e.y), Vec3x(e.z, T(0), -e.x), Vec3x(-e.y, e.x, T(0))};
        for (std::size_t i = 0; i < 3; ++i) {
            const bool is_face = best.is_of_box() || best.is_of_other();
            if (separates(math::normalize(across[i]), 4 * i + j, is_face ? slack : T(0))) return true;
        }
    }
    return false;
}

}  // namespace GRAZE_NAMESPACE::detail
