#pragma once

// Describes each curved shape as vertices and a radius, which is all that the queries need.

#include <array>
#include <graze/detail/spaces/curved/outline.hpp>
#include <span>

namespace GRAZE_NAMESPACE {

template <Curvature K, Scalar T>
struct CurvedDisc;

template <Curvature K, Scalar T>
struct CurvedCapsule;

template <Curvature K, Scalar T>
class CurvedPolygon;

namespace detail {

template <Curvature K, Scalar T>
using OutlineFor = CurvedOutline<K, CurvedWork<T>>;

/// A curved shape's curvature and scalar, its `vertices` and `radius`, and `map`, which moves its points.
template <class S>
struct CurvedTraits {};

template <Curvature K, Scalar T>
struct CurvedKind {
    static constexpr Curvature curvature = K;
    using Scalar = T;
};

template <Curvature K, Scalar T>
struct CurvedTraits<CurvedDisc<K, T>> : CurvedKind<K, T> {
    using Disc = CurvedDisc<K, T>;
    static std::array<Vec<3, T>, 1> vertices(const Disc& disc) { return {disc.center}; }
    static T radius(const Disc& disc) { return disc.radius; }
    static Disc map(const Disc& disc, const auto& move) { return {move(disc.center), disc.radius}; }
};

template <Curvature K, Scalar T>
struct CurvedTraits<CurvedCapsule<K, T>> : CurvedKind<K, T> {
    using Capsule = CurvedCapsule<K, T>;
    static std::array<Vec<3, T>, 2> vertices(const Capsule& capsule) { return {capsule.a, capsule.b}; }
    static T radius(const Capsule& capsule) { return capsule.radius; }
    static Capsule map(const Capsule& capsule, const auto& move) {
        return {move(capsule.a), move(capsule.b), capsule.radius};
    }
};

template <Curvature K, Scalar T>
struct CurvedTraits<CurvedPolygon<K, T>> : CurvedKind<K, T> {
    using Polygon = CurvedPolygon<K, T>;
    static std::span<const Vec<3, T>> vertices(const Polygon& polygon) { return polygon.vertices(); }
    static T radius(const Polygon& /*sharp*/) { return T(0); }
    static Polygon map(Polygon polygon, const auto& move) {
        for (Vec<3, T>& vertex : polygon.vertices_) vertex = move(vertex);
        return polygon;
    }
};

/// What keeps the queries from taking a shape of these points and this radius.
template <Curvature K, Scalar T>
[[nodiscard]] std::optional<Error> check_curved_shape(std::span<const Vec<3, T>> points, T radius) {
    for (std::size_t i = 0; i < points.size(); ++i) {
        if (const std::optional<Error> error = check_curved_point<K, T>(points[i], i)) return error;
    }
    if (!math::is_finite(radius)) return Error(ErrorCode::NotFinite, "the radius is NaN or infinite");
    if (radius < T(0)) return Error(ErrorCode::BadArgument, "the radius is negative");
    if (radius > CurvedSpace<K, T>::max_radius) return Error(ErrorCode::OutOfRange, "the radius is beyond max_radius");
    for (std::size_t i = 0; K == Curvature::Spherical && i < points.size(); ++i) {
        // Between points that are nearly opposite, the shortest path could be anywhere. This is about cos(3).
        constexpr T min_cosine = constant<T>(-0.99);
        const std::size_t next = (i + 1) % points.size();
        if (math::dot(points[i], points[next]) < min_cosine)
            return Error(ErrorCode::OutOfRange, "points {} and {} are more than 3 apart", i, next);
    }
    return {};
}

}  // namespace detail
}  // namespace GRAZE_NAMESPACE
