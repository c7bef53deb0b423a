#pragma once

// Whether a normal leads out of a whole shape, and not just out of one part and into the next. A part's flags settle
// that where it is welded to its neighbors. Elsewhere (abutting blocks, T junctions, separate colliders) the shape is
// asked for its other parts at that point, so nothing is stored and their number has no limit.
//
//            n1    n2
//            ^    /           Q holds p and lies behind the plane of n1, so n1 is exposed.
//      ------p-------         Q rises above the plane of n2, and n3 points into it.
//        P   |--> n3  Q

#include <graze/detail/composite/faces_at.hpp>
#include <graze/detail/composite/one_way_top.hpp>
#include <graze/detail/convex/cast/ray_cast.hpp>
#include <graze/detail/convex/dispatch.hpp>
#include <graze/detail/proxy/parts.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Normals within about 3 degrees push a body the same way, and may share a manifold.
template <Scalar T>
inline constexpr T cos_parallel = constant<T>(0.9986);

/// Normals within about 37 degrees can both bear the same weight. Further apart, they are alternatives.
template <Scalar T>
inline constexpr T cos_similar = constant<T>(0.8);

/// A smaller component of a unit normal is the rounding of a normal at right angles.
template <Scalar T>
inline constexpr T min_lean = constant<T>(1e-4);

/// How far a normal is from those that lead out of a shape at a point.
enum class Exposure : std::uint8_t {
    Exposed,
    Grazing,  ///< It is parallel to one, by `cos_parallel`.
    Leaning,  ///< It is similar to one, by `cos_similar`.
    Buried,
};

/// The unit normal of a facet's front; zero if it has no area.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE Vec<N, T> facet_normal(const ConvexProxy<N, T>& facet) {
    if constexpr (N == 2) return math::normalize(front_normal(facet));
    else return math::normalize(triangle_normal(facet.axes[0], facet.axes[1]));
}

/// Twice the height of the middle of a proxy over a plane, so that its sign says which way out is shorter.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY T middle_height(const ConvexProxy<N, T>& proxy, const VecArg<N, T>& point,
                                             const VecArg<N, T>& normal) {
    const Vec<N, T> offset = (proxy.origin - point) * T(2);
    if (proxy.kind == CoreKind::Point || proxy.kind == CoreKind::Box) return math::dot(offset, normal);
    return math::dot(offset + core_support(proxy, normal) + core_support(proxy, -normal), normal);
}

/// Whether `part` is a one-sided facet that has `other` behind it, and so lets that pass.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool lets_pass(const Part<N, T>& part, const ConvexProxy<N, T>& other) {
    return part.adjacency.sides == Sides::Front && other.kind != CoreKind::HalfSpace &&
           middle_height(other, part.proxy.origin, facet_normal(part.proxy)) < T(0);
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool lets_pass(const Part<N, T>& a, const Part<N, T>& b) {
    return lets_pass(a, b.proxy) || lets_pass(b, a.proxy);
}

/// False if the flags of a tile, or of an edge of an outline, show that a unit normal leads into its solid.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY bool may_lead_out(const Part<N, T>& part, const VecArg<N, T>& normal) {
    const ConvexProxy<N, T>& proxy = part.proxy;
    if (part.adjacency.sides == Sides::Outline) {
        const T along = math::dot(normal, math::normalize(proxy.axes[0]));
        if (math::abs(along) <= min_lean<T>) return math::dot(normal, facet_normal(proxy)) > T(0);
        return part.adjacency.edge(along > T(0) ? 1 : 0) == EdgeKind::ConvexFold &&
               math::dot(normal, facet_normal(proxy)) >= -min_lean<T>;
    }
    if (proxy.kind != CoreKind::Box || part.adjacency.bits == 0) return true;
    const Vec<N, T> local = math::normalize(math::multiply_transposed(proxy.axes, normal));
    for (int axis = 0; axis < N; ++axis) {
        const T lean = at(local, axis);
        if (math::abs(lean) > min_lean<T> && part.adjacency.is_covered(axis, lean > T(0))) return false;
    }
    return true;
}

/// Whether a unit normal is parallel to that of a face of a box which its flags show to be clear.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool faces_clear_side(const Part<N, T>& part, const VecArg<N, T>& normal) {
    if (part.adjacency.clear_faces == 0 || !part.proxy.rigid) return false;
    const Vec<N, T> local = math::multiply_transposed(part.proxy.axes, normal);
    const int axis = math::largest_axis(math::abs(local));
    const unsigned face = 2 * static_cast<unsigned>(axis) + unsigned{at(local, axis) > T(0)};
    return math::abs(at(local, axis)) > cos_parallel<T> && (unsigned{part.adjacency.clear_faces} >> face & 1U) != 0;
}

template <Scalar T>
[[nodiscard]] Exposure exposure_by_cosine(T cosine) {
    return cosine > cos_parallel<T>  ? Exposure::Grazing
           : cosine > cos_similar<T> ? Exposure::Leaning
                                     : Exposure::Buried;
}

/// For a triangle in 3D that rises above the point. A pair test would have to search, since the two touch.
template <Scalar T>
[[nodiscard]] Exposure exposure_beside_triangle(const ConvexProxy<3, T>& triangle, const VecArg<3, T>& front,
                                                const VecArg<3, T>& point, const VecArg<3, T>& normal, T tolerance) {
    const Vec<3, T> first = triangle.origin - point;
    const std::array corners{first, first + triangle.axes[0], first + triangle.axes[1]};
    if (math::abs(math::dot(first, front)) > tolerance) return Exposure::Exposed;
    // It rises fastest straight up its slope, unless that leaves it at once; and else towards a corner.
    const Vec<3, T> uphill = math::reject(normal, front);
    bool holds_uphill = true;
    T sine(0);
    for (std::size_t i = 0; i < 3; ++i) {
        const Vec<3, T> outward = math::cross(math::rescaled(corners[(i + 1) % 3] - corners[i]), front);
        const T excess = -math::dot(corners[i], outward);
        const T slack = tolerance * math::max_abs(outward) * T(2);
        if (excess > slack) return Exposure::Exposed;
        holds_uphill = holds_uphill && (excess < -slack || math::dot(uphill, outward) <= T(0));
        if (math::max_abs(corners[i]) > tolerance * clear_tolerances<T>)
            sine = math::max(sine, math::dot(math::normalize(corners[i]), normal));
    }
    return exposure_by_cosine(
        math::sqrt(math::max(T(1) - (holds_uphill ? math::dot(uphill, uphill) : sine * sine), T(0))));
}

/// What one convex part does to a normal at a point that it may hold.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Exposure exposure_beside(ConvexProxy<N, T> part, const VecArg<N, T>& point,
                                                      const VecArg<N, T>& normal, T tolerance) {
    if constexpr (N == 3) {
        const Vec<3, T> front = is_facet(part) && part.radius == T(0) ? facet_normal(part) : Vec<3, T>{};
        if (front != Vec<3, T>{}) return exposure_beside_triangle<T>(part, front, point, normal, tolerance);
    }
    // From the point, a short step is not rounded away.
    part.origin -= point;
    if (Vec<N, T> axis{}; !intersects(part, ConvexProxy<N, T>::point({}), tolerance, axis)) return Exposure::Exposed;

    // From a step along the normal, the direction to the part is the nearest of its own normals there. This many
    // tolerances resolve half a degree.
    const T step = tolerance * T(128);
    const Separation<N, T> nearest = closest_features(part, ConvexProxy<N, T>::point(normal * step), unbounded<T>);
    const T cosine = nearest.distance > step * half<T> ? math::dot(nearest.normal, normal) : T(0);
    if (part.kind == CoreKind::HalfSpace && cosine > cos_same_plane<T> && nearest.distance >= step - tolerance)
        return Exposure::Exposed;
    return exposure_by_cosine(cosine);
}

/// Whether the bounds of a composite that has no placement lie behind a plane. The top of most floors passes.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY bool has_bounds_behind(const CompositeProxy<N, T>& composite, const VecArg<N, T>& point,
                                                    const VecArg<N, T>& normal, T tolerance) {
    const Aabb<N, T> box = composite.ops->bounds(composite.shape);
    if (!is_bounded(box)) return false;
    const T top = math::dot(box.center() - point, normal) + math::dot(box.half_extents(), math::abs(normal));
    return top + composite.radius <= tolerance;
}

/// Asks the parts of `whole`, but for the one named, and of those that are one-way only where `counts` says so.
/// Sideways, the point is known only to `slack`.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Exposure exposure_among(
    const ShapeProxy<N, T>& whole, const PartLabel& own, const VecArg<N, T>& point, const VecArg<N, T>& normal,
    T tolerance, T slack, std::type_identity_t<FunctionRef<bool(const Part<N, T>&)>> counts) {
    if (!whole.composite.placement && has_bounds_behind(whole.composite, point, normal, tolerance))
        return Exposure::Exposed;
    PartSearch<N, T> search = overlapping(Aabb<N, T>{point, point}.padded(slack));
    if (whole.composite.solid) search.probe = point + normal * (slack * clear_tolerances<T>);
    Exposure worst = Exposure::Exposed;
    search_parts(whole, search, [&](const Part<N, T>& other) {
        if (other.interior) worst = Exposure::Buried;
        else if (!other.label.is_same_part(own) && !is_behind(other.proxy, point, normal, tolerance) &&
                 (!is_one_way(other) || counts(other)))
            worst = std::max(worst, exposure_beside(other.proxy, point, normal, slack));
        return worst == Exposure::Buried ? stop_search<T> : T(0);
    });
    return worst;
}

/// The exposure of a unit normal at a point on the surface of `part`, which belongs to `whole` and lies behind it.
/// A one-way tile hides the side of a solid part only from a `rider` that is on top of it.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY GRAZE_NOINLINE Exposure exposure_of(const ShapeProxy<N, T>& whole, const Part<N, T>& part,
                                                                 const VecArg<N, T>& point, const VecArg<N, T>& normal,
                                                                 T tolerance, const Rider<N, T>* rider = nullptr) {
    if (whole.is_convex() || part.proxy.kind == CoreKind::HalfSpace) return Exposure::Exposed;
    if (whole.composite.ops->flags_every_face && may_lead_out(part, normal)) return Exposure::Exposed;
    // Both the point and the neighbor have been rounded.
    tolerance *= T(2);
    // The point is only as exact as its largest coordinate, whichever way the normal looks.
    const T slack = math::max(tolerance, tolerance::placement(T(0), math::max_abs(point)));
    const std::optional<Placement<N, T>>& placement = whole.composite.placement;
    const bool asks_locally = placement && placement->is_rigid();
    const auto counts = [&](const Part<N, T>& tile) {
        if (is_one_way(part) || rider == nullptr) return is_one_way(part);
        if (!asks_locally) return is_above(*rider, tile);
        return is_above(*rider, Part<N, T>(tile, placement->to_world(tile.proxy.origin),
                                           math::multiply(placement->linear, tile.proxy.axes)));
    };
    if (!asks_locally) return exposure_among(whole, part.label, point, normal, tolerance, slack, counts);
    // Moving the question is cheaper than moving the parts. In their frame it is rounded once more.
    CompositeProxy<N, T> unplaced = whole.composite;
    unplaced.placement.reset();
    const Vec<N, T> local = placement->to_local(point);
    const T rounding = tolerance::placement(T(0), math::max_abs(local));
    return exposure_among<N, T>(unplaced, part.label, local, math::multiply(placement->inverse, normal),
                                tolerance + rounding, slack + rounding, counts);
}

}  // namespace GRAZE_NAMESPACE::detail
