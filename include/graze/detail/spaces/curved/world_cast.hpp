#pragma once

// Finds the colliders along a geodesic. No one box fits a long arc, so it is covered piece by piece, from its start.

#include <graze/detail/spaces/curved/collider_table.hpp>

namespace GRAZE_NAMESPACE::detail {

/// `cast(index)` tries a collider, and returns the `t` of the earliest hit so far, or `max_t` if there is none. It may
/// be asked about one several times. The path must start in the space.
template <Curvature K, Scalar T>
void search_geodesic(const CurvedColliders<K, T>& colliders, const CurvedRay<K, T>& path, T radius,
                     const std::invocable<std::uint32_t> auto& cast) {
    using Space = CurvedSpace<K, T>;
    // The box of such an arc is still slim, and 26 of them go round the sphere.
    constexpr T piece_length = constant<T>(0.25);
    constexpr T longest = K == Curvature::Spherical ? math::pi<T> * T(2) : Space::max_distance * T(2) + T(1);
    const T speed = Space::length(path.origin, path.direction);
    const CurvedRay<K, T> unit{path.origin, speed > T(0) ? path.direction / speed : Vec<3, T>{}};
    T limit = path.max_t;
    const auto try_box = [&](const auto& box) {
        colliders.for_each_near(box, [&](std::uint32_t index) { limit = cast(index); });
    };
    Vec<3, T> start = path.origin;
    for (T covered(0); covered < longest; covered += piece_length) {
        const bool is_last =
            speed == T(0) || limit <= (covered + piece_length) / math::max(speed, tolerance::resolution<T>);
        const Vec<3, T> end = unit.at(is_last ? math::max(limit * speed, covered) : covered + piece_length);
        // What lies beyond the range of points is within a radius of that, and so of where the path leaves it.
        if (!Space::contains(end)) return try_box(bounds(CurvedDisc<K, T>{start, radius}, Space::max_radius + T(2)));
        try_box(bounds(CurvedCapsule<K, T>{start, end, radius}, tolerance::length(math::max_abs(end)) * T(8)));
        if (is_last) return;
        start = end;
    }
}

}  // namespace GRAZE_NAMESPACE::detail
