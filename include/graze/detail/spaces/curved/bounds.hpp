#pragma once

// The AABB of a curved shape. A geodesic edge bulges beyond its ends, so each edge is searched for its extremes too.

#include <graze/detail/spaces/curved/outline.hpp>

namespace GRAZE_NAMESPACE::detail {

/// On each axis a shape reaches furthest from its point that is nearest to that pole.
template <Scalar T>
[[nodiscard]] Aabb<3, T> curved_bounds(const CurvedOutline<Curvature::Spherical, T>& outline, T radius) {
    using V = Vec<3, T>;
    const math::SinCos<T> offset = math::sin_cos(math::min(radius, math::pi<T>));
    const auto furthest = [&](const V& pole) {
        if (outline.surrounds(pole)) return T(1);
        T result(-1);
        const auto consider = [&](const V& point) {
            const T cosine = math::dot(point, pole);
            const T sine = math::length(point - pole * cosine);
            // The cosine of the angle to the pole less the radius, unless the radius is the larger.
            const bool covers_pole = sine * offset.cos < cosine * offset.sin;
            result = math::max(result, covers_pole ? T(1) : cosine * offset.cos + sine * offset.sin);
        };
        for (const V& vertex : outline.vertices) consider(vertex);
        for (const auto& edge : outline.edges) consider(edge.nearest(edge.local(pole)));
        return result;
    };
    return {.min = generate<V>([&](int axis) { return -furthest(-math::unit_axis<V>(axis)); }),
            .max = generate<V>([&](int axis) { return furthest(math::unit_axis<V>(axis)); })};
}

/// In the Poincare disc, where the disc around (x, y, z) reaches from (x - sinh r) / (z + cosh r) to the same with +.
template <Scalar T>
[[nodiscard]] Aabb<2, T> curved_bounds(const CurvedOutline<Curvature::Hyperbolic, T>& outline, T radius) {
    using M = Metric<Curvature::Hyperbolic, T>;
    const math::SinCos<T> offset = M::sin_cos(radius);
    Aabb<2, T> box = Aabb<2, T>::nothing();
    const auto cover = [&](const Vec<3, T>& point) {
        const T scale = point.z + offset.cos;
        box = box.merged(Aabb<2, T>::around(Vec<2, T>(point) / scale, Vec<2, T>(offset.sin / scale)));
    };
    for (const Vec<3, T>& vertex : outline.vertices) cover(vertex);
    for (const auto& edge : outline.edges) {
        const T limit = arc_sinh(edge.half_length.sin);
        for (int side = 0; side < 4; ++side) {
            // Where the derivative of that ratio along the edge falls through 0.
            const T sign(side < 2 ? 1 : -1);
            const T center = at(edge.center, side % 2) * sign;
            const T along = at(edge.along, side % 2) * sign;
            const std::optional<T> peak = M::descent(along * offset.cos - edge.along.z * offset.sin,
                                                     center * offset.cos - edge.center.z * offset.sin,
                                                     center * edge.along.z - along * edge.center.z);
            if (peak && math::abs(*peak) < limit) cover(M::advance({edge.center, edge.along}, *peak).point);
        }
    }
    return box;
}

}  // namespace GRAZE_NAMESPACE::detail
