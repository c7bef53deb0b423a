#pragma once

// The one representation of every curved shape: a convex core and a radius, like a shape proxy in flat space.

#include <algorithm>
#include <graze/core/inline_vector.hpp>
#include <graze/spaces/curved/space.hpp>
#include <span>

namespace GRAZE_NAMESPACE::detail {

/// A geodesic segment, with a frame at its center.
template <Curvature K, Scalar T>
struct CurvedEdge {
    using V = Vec<3, T>;
    using M = Metric<K, T>;

    V start{};
    V end{};
    V center{};
    V along{};
    V normal{};                     ///< To the right. It is a tangent at every point of the edge.
    math::SinCos<T> half_length{};  ///< Of half the length.

    [[nodiscard]] static CurvedEdge between(const V& start, const V& end) {
        const T sine = M::chord(start, end) * half<T>;
        const T cosine = M::is_sphere ? math::length(start + end) * half<T> : cosh_of_sinh(sine);
        const V center = M::point((start + end) / (T(2) * cosine));
        const V along = M::unit(center, end - start);
        return {start, end, center, along, -M::left(center, along), {sine, cosine}};
    }

    /// A point or a tangent in that frame. For a point, y is the sine of its height over the edge's line.
    [[nodiscard]] V local(const V& v) const {
        return {M::inner(v, along), M::inner(v, normal), M::sign * M::inner(v, center)};
    }

    /// The cosine of the height of a local point.
    [[nodiscard]] static T cos_height(const V& at) {
        return M::is_sphere ? math::length(Vec<2, T>(at.x, at.z)) : cosh_of_sinh(at.y);
    }

    /// Whether the perpendicular from a local point meets the edge.
    [[nodiscard]] bool spans(const V& at, T slack) const {
        return at.z > T(0) && math::abs(at.x) * half_length.cos - at.z * half_length.sin <= slack;
    }

    /// The nearest point of the edge to a local point.
    [[nodiscard]] V nearest(const V& at) const {
        if (!spans(at, T(0))) return at.x < T(0) ? start : end;
        return M::point((center * at.z + along * at.x) / cos_height(at));
    }

    /// The point between the ends whose distance from the center has the tangent `rise / run`, if there is one.
    [[nodiscard]] std::optional<V> at_slope(T rise, T run) const {
        if (math::abs(rise) * half_length.cos >= math::abs(run) * half_length.sin) return {};
        const T slope = rise / run;
        const T square = T(1) + M::sign * slope * slope;
        if (square <= T(0)) return {};
        return M::point((center + along * slope) / math::sqrt(square));
    }
};

inline constexpr std::size_t max_curved_vertices = 32;

/// A point, a segment or a counterclockwise convex polygon, grown by a radius. A segment has an edge on each side.
template <Curvature K, Scalar T>
struct CurvedOutline {
    using V = Vec<3, T>;

    InlineVector<V, max_curved_vertices> vertices;
    InlineVector<CurvedEdge<K, T>, max_curved_vertices> edges;
    T radius{};
    T tolerance{};  ///< How far rounding may have moved it.

    /// Takes points that have been checked. An edge that is all rounding is left out.
    template <Scalar Given>
    void assign(std::span<const Vec<3, Given>> points, Given grown_by) {
        T height(1);
        for (const Vec<3, Given>& point : points) {
            vertices.push_back(work_point<K, Given>(point));
            height = math::max(height, vertices.back().z);
        }
        radius = static_cast<T>(grown_by);
        // Far out on the hyperboloid coordinates grow with z, and the terms of an inner product with its square.
        tolerance = (static_cast<T>(tolerance::epsilon<Given>) + tolerance::epsilon<T> * height) * height;
        for (std::size_t i = 0; i < vertices.size() && vertices.size() > 1; ++i) {
            const auto edge = CurvedEdge<K, T>::between(vertices[i], vertices[(i + 1) % vertices.size()]);
            if (edge.half_length.sin > tolerance * half<T>) edges.push_back(edge);
        }
    }

    /// Whether the polygon, without the radius, holds the point.
    [[nodiscard]] bool surrounds(const V& point) const {
        // A tiny polygon that rounding has inverted must not hold what lies opposite.
        const auto is_on_this_side = [&](const V& vertex) { return math::dot(vertex, point) > T(0); };
        const auto is_behind = [&](const CurvedEdge<K, T>& edge) {
            return Metric<K, T>::inner(point, edge.normal) < T(0);
        };
        return edges.size() > 2 && std::all_of(edges.begin(), edges.end(), is_behind) &&
               (K == Curvature::Hyperbolic || std::any_of(vertices.begin(), vertices.end(), is_on_this_side));
    }
};

}  // namespace GRAZE_NAMESPACE::detail
