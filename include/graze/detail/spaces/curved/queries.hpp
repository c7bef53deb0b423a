#pragma once

// What the public queries on curved shapes share: lowering both shapes to outlines, and the rules for a cast that
// starts in contact.

#include <graze/detail/spaces/curved/cast.hpp>
#include <graze/detail/spaces/curved/separation.hpp>
#include <graze/queries/results.hpp>
#include <graze/spaces/curved/shapes.hpp>

namespace GRAZE_NAMESPACE::detail {

template <CurvedShape S>
using CurvedDiscOf = CurvedDisc<curvature_of<S>, CurvedScalarOf<S>>;

template <CurvedShape A, CurvedShape B>
[[nodiscard]] std::optional<CurvedGap<CurvedWork<CurvedScalarOf<A>>>> gap_of_curved(const A& a, const B& b) {
    static_assert(std::same_as<CurvedDiscOf<A>, CurvedDiscOf<B>>, "graze: the shapes differ in curvature or scalar");
    OutlineFor<curvature_of<A>, CurvedScalarOf<A>> first;
    OutlineFor<curvature_of<B>, CurvedScalarOf<B>> second;
    if (!lower_curved(a, first) || !lower_curved(b, second)) return {};
    if constexpr (std::same_as<CurvedDiscOf<A>, CurvedDiscOf<B>>) return curved_gap(first, second);
    else return {};
}

template <Scalar T>
[[nodiscard]] bool is_gap_within(const std::optional<CurvedGap<CurvedWork<T>>>& gap, T margin) {
    GRAZE_ASSERT(margin >= T(0), "a margin must not be negative");
    return gap && gap->distance - gap->tolerance <= static_cast<CurvedWork<T>>(margin);
}

template <Scalar T>
[[nodiscard]] Distance<3, T> distance_of_gap(const std::optional<CurvedGap<CurvedWork<T>>>& gap, bool is_signed) {
    if (!gap) return {{}, unbounded<T>};
    const auto value = static_cast<T>(gap->distance);
    const T floor = is_signed ? math::min(value, T(0)) : T(0);
    return {{}, is_gap_within(gap, T(0)) ? floor : value, Vec<3, T>(gap->a.point), Vec<3, T>(gap->b.point)};
}

/// A disc that sets off along a target, or away from it, may yet be curved into it or come round to it. It stops at one
/// depth whatever it starts at, so that sweep after sweep cannot take it deeper.
template <Curvature K, Scalar T>
[[nodiscard]] std::optional<CurvedEntry<T>> cast_from_contact(const Heading<T>& path, T radius,
                                                              const CurvedGap<T>& cores,
                                                              const CurvedOutline<K, T>& target) {
    // In tolerances. Rounding alone must not stop a disc that slides along the target.
    constexpr T allowed_sinking = T(2);
    const auto sinking_below = [&](T level) {
        const T lower = level - cores.tolerance * allowed_sinking;
        return lower > T(0) ? CurvedCast<K, T>(path, lower, cores.tolerance).run(target) : std::nullopt;
    };
    const std::optional<CurvedEntry<T>> stop = sinking_below(radius);
    if (cores.distance >= radius - cores.tolerance) return stop;
    const std::optional<CurvedEntry<T>> deeper = sinking_below(cores.distance);
    if (!deeper) return {};
    return stop && stop->length <= deeper->length ? stop : CurvedEntry<T>{T(0), cores.a};
}

/// A disc along a geodesic. One that starts touching hits at once if it `is_ray`, and else only by going deeper.
template <Curvature K, Scalar T>
[[nodiscard]] std::optional<Hit<3, T>> cast_curved(const OutlineFor<K, T>& disc, const VecArg<3, T>& direction, T max_t,
                                                   const OutlineFor<K, T>& target, bool is_ray) {
    using W = CurvedWork<T>;
    using M = Metric<K, W>;
    using V = Vec<3, T>;
    if (!math::is_within(direction, max_coordinate<T>)) return {};
    const Vec<3, W> origin = disc.vertices[0];
    const Heading<W> path{origin, M::unit(origin, Vec<3, W>(direction))};
    const W speed = M::length(origin, M::tangent(origin, Vec<3, W>(direction)));

    const CurvedGap<W> cores = CurvedGapSearch<K, W>(target, disc).run();
    const W radius = disc.radius + target.radius;
    const W depth = radius - cores.distance;
    const bool touches = depth >= -cores.tolerance;
    // In tolerances. A sweep stops at half this depth, so that the next one from there starts touching and not inside.
    constexpr W inside_depth = W(4);
    const bool is_inside = is_ray ? touches : depth > cores.tolerance * inside_depth;
    if (is_inside || (touches && speed > W(0) && M::dot(origin, path.along, cores.b.along) < -cores.tolerance)) {
        const Heading<W> surface = is_ray ? cores.b : M::advance(cores.a, target.radius);
        const T start_depth = is_inside ? static_cast<T>(math::max(depth, W(0))) : T(0);
        return Hit<3, T>{{}, T(0), V(surface.point), V(surface.along), start_depth, is_inside};
    }
    if (speed == W(0)) return {};
    const std::optional<CurvedEntry<W>> entry = touches ? cast_from_contact(path, radius, cores, target)
                                                        : CurvedCast<K, W>(path, radius, cores.tolerance).run(target);
    if (!entry || entry->length / speed > static_cast<W>(max_t)) return {};
    const Heading<W> surface = M::advance(entry->surface, target.radius);
    return Hit<3, T>{{}, static_cast<T>(entry->length / speed), V(surface.point), V(surface.along)};
}

}  // namespace GRAZE_NAMESPACE::detail
