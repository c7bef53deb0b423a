#pragma once

// GJK's inner step: reduce the simplex to its feature that is closest to the origin. It finds the origin's Voronoi
// region by the signs of dot and cross products (Ericson, "Real-Time Collision Detection", 9.5.2), and not by Johnson's
// determinants, which cancel badly on thin simplices.
//
// A new vertex brings the simplex nearer the origin, so the closest feature holds that vertex, and only the cone of
// edges that leave it needs searching. Directions come from the feature, never from the closest point, whose direction
// is all rounding when the shapes nearly touch.

#include <graze/detail/convex/gjk/simplex.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The new vertex and up to two old ones.
template <int N, Scalar T>
struct Feature {
    Vec<N, T> toward_origin{};
    std::size_t others = 0;
    std::size_t first = 0;
    std::size_t second = 0;
};

template <Vector2 V>
[[nodiscard]] GRAZE_INLINE V across_edge(const V& edge, const V& to_origin) {
    return math::perpendicular(edge) * math::copysign(typename V::value_type(1), math::cross(edge, to_origin));
}

/// Ending on a cross product keeps the result square to the edge, however near the origin is to it.
template <Vector3 V>
[[nodiscard]] GRAZE_INLINE V across_edge(const V& edge, const V& to_origin) {
    V shortened = edge;  // In `Fixed` it comes rescaled.
    if constexpr (!FixedVector<V>) shortened *= typename V::value_type(1) / math::dot(edge, edge);
    return math::cross(math::rescaled(math::cross(edge, to_origin)), shortened);
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE Feature<N, T> edge_feature(const VecArg<N, T>& to_origin, const VecArg<N, T>& edge,
                                                      std::size_t end) {
    if (!(math::dot(edge, to_origin) > T(0))) return {.toward_origin = to_origin};
    return {.toward_origin = across_edge(edge, to_origin), .others = 1, .first = end};
}

/// The nearest feature of the wedge between the edges `u` and `v`, given which of them the origin lies outside.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE Feature<N, T> rim_feature(const VecArg<N, T>& to_origin, const VecArg<N, T>& u,
                                                     std::size_t u_end, bool outside_u, const VecArg<N, T>& v,
                                                     std::size_t v_end, bool outside_v) {
    // Outside both edges, the origin is closest to whichever it lies along, or else to their common vertex.
    const bool take_u = outside_u && (!outside_v || math::dot(u, to_origin) > T(0));
    return edge_feature<N, T>(to_origin, take_u ? u : v, take_u ? u_end : v_end);
}

/// `normal` is along `cross(u, v)`.
template <Scalar T>
[[nodiscard]] GRAZE_INLINE Feature<3, T> wedge_feature(const VecArg<3, T>& to_origin, const VecArg<3, T>& u,
                                                       std::size_t u_end, const VecArg<3, T>& v, std::size_t v_end,
                                                       const VecArg<3, T>& normal) {
    // The origin's direction, rotated a quarter about the normal. One cross product then serves the tests of both
    // edges.
    const Vec<3, T> swirl = math::cross(normal, to_origin);
    const bool outside_u = math::dot(u, swirl) >= T(0);
    const bool outside_v = math::dot(v, swirl) <= T(0);
    if (outside_u || outside_v) return rim_feature<3, T>(to_origin, u, u_end, outside_u, v, v_end, outside_v);
    // The order of the corners keeps the triangle counterclockwise as seen from the origin.
    if (math::dot(normal, to_origin) >= T(0))
        return {.toward_origin = normal, .others = 2, .first = u_end, .second = v_end};
    return {.toward_origin = -normal, .others = 2, .first = v_end, .second = u_end};
}

/// Finds the feature nearest the origin once `added` joins two or more vertices. False if they then hold the origin.
/// `apex` is `added` as seen from the origin.
template <Scalar T>
[[nodiscard]] GRAZE_INLINE bool cone_feature(const Simplex<2, T>& base, const VecArg<2, T>& added,
                                             const VecArg<2, T>& apex, Feature<2, T>& feature) {
    const Vec<2, T> u = math::rescaled(base.vertices[0].point - added);
    const Vec<2, T> v = math::rescaled(base.vertices[1].point - added);
    const T winding = math::copysign(T(1), math::cross(u, v));
    const bool outside_u = math::cross(u, apex) * winding > T(0);
    const bool outside_v = math::cross(apex, v) * winding > T(0);
    if (!outside_u && !outside_v) return false;
    feature = rim_feature<2, T>(-apex, u, 0, outside_u, v, 1, outside_v);
    return true;
}

template <Scalar T>
[[nodiscard]] GRAZE_INLINE bool cone_feature(const Simplex<3, T>& base, const VecArg<3, T>& added,
                                             const VecArg<3, T>& apex, Feature<3, T>& feature) {
    const auto edge = [&](std::size_t end) { return math::rescaled(base.vertices[end].point - added); };
    if (base.count == 2) {
        feature = wedge_feature<T>(-apex, edge(0), 0, edge(1), 1, triangle_normal(edge(0), edge(1)));
        return true;
    }
    const std::array<Vec<3, T>, 3> edges{edge(0), edge(1), edge(2)};
    const auto distance = [&](const Feature<3, T>& to) { return -math::dot(apex, math::normalize(to.toward_origin)); };
    bool found = false;
    GRAZE_UNROLL
    for (std::size_t i = 0; i < 3; ++i) {
        const std::size_t j = (i + 1) % 3;
        const Vec<3, T> normal = triangle_normal(edges[i], edges[j]);
        // The origin is behind this face. If it is behind all three, the tetrahedron holds it.
        if (math::dot(normal, apex) >= T(0)) continue;
        const Feature<3, T> candidate = wedge_feature<T>(-apex, edges[i], i, edges[j], j, normal);
        if (candidate.others == 2) {
            feature = candidate;
            return true;
        }
        // The origin may be in front of two faces and over neither, so their closest edges compete.
        if (!found || distance(candidate) < distance(feature)) feature = candidate;
        found = true;
    }
    return found;
}

/// Adds a vertex, keeps only the feature nearest the origin with that vertex first, and sets the rescaled direction
/// from there to the origin. False, with all vertices kept, if the simplex holds the origin. `apex` is the vertex as
/// seen from the origin, which need not be the point that the simplex is given from.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool add_and_reduce(Simplex<N, T>& simplex, const MinkowskiPoint<N, T>& added,
                                               const VecArg<N, T>& apex, VecArg<N, T>& direction) {
    Feature<N, T> feature{.toward_origin = -apex};
    if (simplex.count == 1) {
        feature = edge_feature<N, T>(-apex, math::rescaled(simplex.vertices[0].point - added.point), 0);
    } else if (simplex.count > 1 && !cone_feature(simplex, added.point, apex, feature)) {
        simplex.vertices[N] = added;
        simplex.count = N + 1;
        return false;
    }
    if (feature.others > 0) {
        const MinkowskiPoint<N, T> first = simplex.vertices[feature.first];
        if constexpr (N == 3) simplex.vertices[2] = simplex.vertices[feature.second];
        simplex.vertices[1] = first;
    }
    simplex.vertices[0] = added;
    simplex.count = feature.others + 1;
    direction = math::rescaled(feature.toward_origin);
    return true;
}

}  // namespace GRAZE_NAMESPACE::detail
