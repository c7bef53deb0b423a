#pragma once

#include <graze/core/result.hpp>
#include <graze/detail/builders/point_input.hpp>
#include <graze/detail/spaces/curved/shape_traits.hpp>
#include <initializer_list>

namespace GRAZE_NAMESPACE {

/// Every point within `radius` of `center`.
template <Curvature K, Scalar T>
struct CurvedDisc {
    Vec<3, T> center = CurvedSpace<K, T>::origin();
    T radius{};
};

/// Every point within `radius` of the shortest path from `a` to `b`. The ends may coincide; on the sphere they may be
/// up to 3 apart.
template <Curvature K, Scalar T>
struct CurvedCapsule {
    Vec<3, T> a = CurvedSpace<K, T>::origin();
    Vec<3, T> b = CurvedSpace<K, T>::origin();
    T radius{};
};

/// A solid convex polygon with geodesic edges. It holds its vertices in place, and never allocates.
template <Curvature K, Scalar T>
class CurvedPolygon {
public:
    static constexpr std::size_t max_vertices = detail::max_curved_vertices;

    /// In either winding; on the sphere the inside is the smaller side. Fails unless there are 3 to `max_vertices`
    /// distinct points of the space, which enclose a convex area.
    template <PointRange<3> Points>
    static Result<CurvedPolygon> from_outline(Points&& outline) {
        CurvedPolygon polygon;
        const auto take = [&](const Vec<3, T>& point) -> std::optional<Error> {
            if (polygon.vertices_.full())
                return Error(ErrorCode::TooLarge, "point {} is past the limit of max_vertices", max_vertices);
            polygon.vertices_.push_back(point);
            return {};
        };
        if (const std::optional<Error> error = detail::for_each_point<3, T>(outline, take)) return *error;
        if (const std::optional<Error> error = polygon.orient()) return *error;
        return polygon;
    }

    static Result<CurvedPolygon> from_outline(std::initializer_list<Vec<3, T>> outline) {
        return from_outline(std::span(outline.begin(), outline.size()));
    }

    /// Counterclockwise.
    [[nodiscard]] std::span<const Vec<3, T>> vertices() const { return {vertices_.data(), vertices_.size()}; }

private:
    friend struct detail::CurvedTraits<CurvedPolygon>;

    using Work = detail::CurvedWork<T>;
    using Metric = detail::Metric<K, Work>;

    CurvedPolygon() = default;

    std::optional<Error> orient() {
        const std::size_t count = vertices_.size();
        if (count < 3) return Error(ErrorCode::EmptyInput, "a polygon needs at least three points");
        if (const std::optional<Error> error = detail::check_curved_shape<K, T>(vertices(), T(0))) return error;
        detail::OutlineFor<K, T> outline;
        outline.assign(vertices(), T(0));
        // Well above the length at which an outline drops an edge, so that every edge is there for the test below.
        constexpr int slack_in_tolerances = 4;
        const Work slack = outline.tolerance * Work(slack_in_tolerances);
        for (std::size_t i = 0; i < count; ++i) {
            for (std::size_t j = 0; j < i; ++j) {
                if (Metric::chord(outline.vertices[i], outline.vertices[j]) <= slack)
                    return Error(ErrorCode::BadArgument, "point {} repeats point {}", i, j);
            }
        }

        // The polygon is convex if every vertex is on the same side of every edge.
        Work winding(0);
        for (std::size_t edge = 0; edge < count; ++edge) {
            for (std::size_t i = 0; i < count; ++i) {
                const Vec<3, Work> at = outline.edges[edge].local(outline.vertices[i]);
                if (math::abs(at.y) <= slack) continue;
                if (winding == Work(0)) winding = at.y;
                if ((winding > Work(0)) != (at.y > Work(0)))
                    return Error(ErrorCode::BadArgument, "point {} is outside edge {}: the outline is not convex", i,
                                 edge);
            }
        }
        if (winding == Work(0)) return Error(ErrorCode::BadArgument, "the points lie on one geodesic");
        if (winding > Work(0)) std::reverse(vertices_.begin(), vertices_.end());
        return {};
    }

    InlineVector<Vec<3, T>, max_vertices> vertices_;
};

GRAZE_CURVED_ALIASES(Disc);
GRAZE_CURVED_ALIASES(Capsule);
GRAZE_CURVED_ALIASES(Polygon);

/// A disc, capsule or polygon of a curved space.
template <class S>
concept CurvedShape = requires { detail::CurvedTraits<S>::curvature; };

template <CurvedShape S>
inline constexpr Curvature curvature_of = detail::CurvedTraits<S>::curvature;

template <CurvedShape S>
using CurvedScalarOf = typename detail::CurvedTraits<S>::Scalar;

/// The shape, or the reason why the queries would pass it over.
template <CurvedShape S>
[[nodiscard]] Result<S> validated(const S& shape) {
    using Traits = detail::CurvedTraits<S>;
    const std::optional<Error> error =
        detail::check_curved_shape<curvature_of<S>, CurvedScalarOf<S>>(Traits::vertices(shape), Traits::radius(shape));
    return error ? Result<S>(*error) : Result<S>(shape);
}

/// A shape that was given around the origin, at a pose. It is not valid if the shape or the pose was not.
template <CurvedShape S>
[[nodiscard]] S placed(const S& shape, const CurvedPose<curvature_of<S>, CurvedScalarOf<S>>& pose) {
    using Space = CurvedSpace<curvature_of<S>, CurvedScalarOf<S>>;
    using V = Vec<3, CurvedScalarOf<S>>;
    const bool is_usable = Space::contains(pose.position) && math::is_finite(pose.heading);
    return detail::CurvedTraits<S>::map(
        shape, [&](const V& point) { return is_usable && Space::contains(point) ? pose.to_world(point) : V{}; });
}

namespace detail {

/// False for a shape that is not valid.
template <CurvedShape S, Curvature K = curvature_of<S>, Scalar T = CurvedScalarOf<S>>
[[nodiscard]] bool lower_curved(const S& shape, OutlineFor<curvature_of<S>, CurvedScalarOf<S>>& outline) {
    const auto vertices = CurvedTraits<S>::vertices(shape);
    const T radius = CurvedTraits<S>::radius(shape);
    if (check_curved_shape<K, T>(vertices, radius)) return false;
    outline.template assign<T>(vertices, radius);
    return true;
}

}  // namespace detail

}  // namespace GRAZE_NAMESPACE
