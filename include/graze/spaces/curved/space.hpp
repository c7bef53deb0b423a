#pragma once

#include <graze/core/error.hpp>
#include <graze/detail/spaces/curved/metric.hpp>
#include <graze/math/aabb.hpp>
#include <graze/math/tolerance.hpp>
#include <graze/spaces/curved/curvature.hpp>

// Declares the short names of `CurvedName`: `SphericalName2f`, `HyperbolicName2x` and so on.
#define GRAZE_CURVED_ALIASES_IN(K, Name)                    \
    using K##Name##2f = Curved##Name<Curvature::K, float>;  \
    using K##Name##2d = Curved##Name<Curvature::K, double>; \
    using K##Name##2x = Curved##Name<Curvature::K, ::graze::Fixed>

#define GRAZE_CURVED_ALIASES(Name)            \
    GRAZE_CURVED_ALIASES_IN(Spherical, Name); \
    GRAZE_CURVED_ALIASES_IN(Hyperbolic, Name)

namespace GRAZE_NAMESPACE {
namespace detail {

/// Floats are worked out in double and rounded once.
template <Scalar T>
using CurvedWork = TrigonometryScalar<T>;

template <Curvature K, Scalar T>
[[nodiscard]] Vec<3, CurvedWork<T>> work_point(const VecArg<3, T>& point) {
    return Metric<K, CurvedWork<T>>::point(Vec<3, CurvedWork<T>>(point));
}

/// What keeps `point`, which is the caller's number `index`, from being used.
template <Curvature K, Scalar T>
[[nodiscard]] std::optional<Error> check_curved_point(const VecArg<3, T>& point, std::size_t index) {
    // The hyperbolic cosine of `max_distance`, rounded up.
    constexpr T highest = constant<T>(std::same_as<T, float> ? 548.4 : std::same_as<T, double> ? 11014 : 74.22);
    if (!math::is_finite(point)) return Error(ErrorCode::NotFinite, "point {} is NaN or infinite", index);
    if (K == Curvature::Hyperbolic && !math::is_within(point, highest))
        return Error(ErrorCode::OutOfRange, "point {} is further from the origin than max_distance", index);
    // Loose enough for a point that has drifted over many steps. `work_point` puts it back on the surface.
    constexpr int error_divisor = 1024;
    const T expected = K == Curvature::Spherical ? T(1) : point.z;
    const T height = K == Curvature::Spherical ? point.z : T(1);
    if (!math::is_within(point, highest) ||
        math::abs(math::length(Vec<3, T>(point.x, point.y, height)) - expected) > expected / T(error_divisor))
        return Error(ErrorCode::BadArgument, "point {} is not on the surface", index);
    return {};
}

}  // namespace detail

/// The geometry of a curved surface, with its radius of curvature as the unit of length.
///
/// A point is a 3D vector: of unit length on the sphere, and with z^2 - x^2 - y^2 = 1 and z > 0 in the hyperbolic
/// plane. A direction or a velocity is a 3D tangent, and belongs to one point. Like `math::`, these check nothing.
template <Curvature K, Scalar T>
class CurvedSpace {
    using V = Vec<3, T>;
    using Work = detail::CurvedWork<T>;
    using Wide = Vec<3, Work>;
    using Metric = detail::Metric<K, Work>;

public:
    /// What `bounds` gives: a box around the sphere's shapes in 3D, or one in the Poincare disc.
    using Bounds = Aabb<K == Curvature::Spherical ? 3 : 2, T>;

    /// How far from the origin the points of a shape may be. That is anywhere on the sphere.
    static constexpr T max_distance =
        K == Curvature::Spherical ? math::pi<T> : T(std::same_as<T, float> ? 7 : (std::same_as<T, double> ? 10 : 5));
    static constexpr T max_radius = max_distance * detail::half<T>;

    /// Its tangents are (x, y, 0).
    [[nodiscard]] static V origin() { return {T(0), T(0), T(1)}; }

    /// Whether shapes may use the point: it is within a thousandth of the surface, and within `max_distance`.
    [[nodiscard]] static bool contains(const V& point) { return !detail::check_curved_point<K, T>(point, 0); }

    /// The map that keeps angles and circles: the Poincare disc, or the sphere as seen from (0, 0, -1).
    [[nodiscard]] static Vec<2, T> to_stereographic(const V& point) { return Vec<2, T>(point) / (T(1) + point.z); }

    [[nodiscard]] static V from_stereographic(const Vec<2, T>& position) {
        const Vec<2, Work> at(position);
        const Work scale = Work(2) / (Work(1) + Metric::sign * math::dot(at, at));
        return V(Wide(at * scale, scale - Work(1)));
    }

    [[nodiscard]] static T distance(const V& from, const V& to) {
        return static_cast<T>(Metric::distance(wide(from), wide(to)));
    }

    /// The step at `from` that leads to `to` by the shortest path.
    [[nodiscard]] static V difference(const V& from, const V& to) {
        const detail::Geodesic<Work> geodesic = Metric::geodesic(wide(from), wide(to));
        return V(geodesic.at_start * geodesic.length);
    }

    /// Where the geodesic that starts along `step` is after the length of `step`.
    [[nodiscard]] static V advance(const V& from, const V& step) { return V(walk(from, step).second.point); }

    /// Parallel transport of a tangent by the shortest path.
    [[nodiscard]] static V transport(const V& tangent, const V& from, const V& to) {
        const detail::Geodesic<Work> geodesic = Metric::geodesic(wide(from), wide(to));
        return V(Metric::carry(Wide(tangent), {wide(from), geodesic.at_start}, {wide(to), geodesic.at_end}));
    }

    /// Parallel transport to `advance(from, step)`, along that step however long it is.
    [[nodiscard]] static V transport_along(const V& tangent, const V& from, const V& step) {
        const auto [start, end] = walk(from, step);
        return V(Metric::carry(Wide(tangent), start, end));
    }

    /// These take tangents at the point `at`.
    [[nodiscard]] static T dot(const V& at, const V& a, const V& b) {
        return static_cast<T>(Metric::dot(wide(at), wide(at, a), wide(at, b)));
    }

    [[nodiscard]] static T length(const V& at, const V& tangent) {
        return static_cast<T>(Metric::length(wide(at), wide(at, tangent)));
    }

    /// Rotated 90 degrees counterclockwise, as seen from outside the sphere or in the Poincare disc.
    [[nodiscard]] static V perpendicular(const V& at, const V& tangent) {
        return V(Metric::left(wide(at), wide(at, tangent)));
    }

    /// With its component along `normal` reversed.
    [[nodiscard]] static V reflect(const V& at, const V& tangent, const V& normal) {
        const Wide axis = Metric::unit(wide(at), Wide(normal));
        return V(wide(at, tangent) - axis * (Work(2) * Metric::dot(wide(at), Wide(tangent), axis)));
    }

private:
    static Wide wide(const V& point) { return detail::work_point<K, T>(point); }
    static Wide wide(const V& at, const V& tangent) { return Metric::tangent(wide(at), Wide(tangent)); }

    static std::pair<detail::Heading<Work>, detail::Heading<Work>> walk(const V& from, const V& step) {
        const Wide point = wide(from);
        const detail::Heading<Work> start{point, Metric::unit(point, Wide(step))};
        return {start, Metric::advance(start, Metric::length(point, Metric::tangent(point, Wide(step))))};
    }
};

/// The geodesic that leaves `origin` with the velocity `direction`, for t from 0 to `max_t`.
template <Curvature K, Scalar T>
struct CurvedRay {
    Vec<3, T> origin = CurvedSpace<K, T>::origin();
    Vec<3, T> direction{};
    T max_t = unbounded<T>;

    [[nodiscard]] Vec<3, T> at(T t) const { return CurvedSpace<K, T>::advance(origin, direction * t); }

    [[nodiscard]] Vec<3, T> direction_at(T t) const {
        return CurvedSpace<K, T>::transport_along(direction, origin, direction * t);
    }
};

/// Where something is: its own origin lies at `position`, and its x axis runs along the tangent `heading`.
template <Curvature K, Scalar T>
struct CurvedPose {
    Vec<3, T> position = CurvedSpace<K, T>::origin();
    Vec<3, T> heading{T(1), T(0), T(0)};  ///< Of any length. Without one, some direction is taken.

    /// Both take a point or a tangent.
    [[nodiscard]] Vec<3, T> to_world(const Vec<3, T>& local) const {
        const auto [x, y, z] = axes();
        const Wide weights(local);
        return Vec<3, T>(x * weights.x + y * weights.y + z * weights.z);
    }

    [[nodiscard]] Vec<3, T> to_local(const Vec<3, T>& world) const {
        const auto [x, y, z] = axes();
        const Wide v(world);
        return Vec<3, T>(Wide(Metric::inner(v, x), Metric::inner(v, y), Metric::sign * Metric::inner(v, z)));
    }

    /// Moved along a geodesic without rotating.
    [[nodiscard]] CurvedPose advanced(const Vec<3, T>& step) const {
        return {CurvedSpace<K, T>::advance(position, step),
                CurvedSpace<K, T>::transport_along(heading, position, step)};
    }

    /// Counterclockwise, on the spot.
    [[nodiscard]] CurvedPose turned(T radians) const {
        const math::SinCos<T> turn = math::sin_cos(radians);
        return {position, to_world({turn.cos, turn.sin, T(0)})};
    }

private:
    using Wide = Vec<3, detail::CurvedWork<T>>;
    using Metric = detail::Metric<K, detail::CurvedWork<T>>;

    [[nodiscard]] std::array<Wide, 3> axes() const {
        const Wide point = detail::work_point<K, T>(position);
        const Wide along = Metric::unit(point, Wide(heading));
        return {along, Metric::left(point, along), point};
    }
};

GRAZE_CURVED_ALIASES(Space);
GRAZE_CURVED_ALIASES(Ray);
GRAZE_CURVED_ALIASES(Pose);

}  // namespace GRAZE_NAMESPACE
