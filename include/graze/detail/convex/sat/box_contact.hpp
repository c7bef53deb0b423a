#pragma once

// The contact point of a box and a box or triangle, once the SAT has found their axis.
//
// An axis alone only bounds the distance from below. So this looks for a point of each shape, such that the two lie
// just the axis's gap apart along it; that proves the axis the best one. If rounding or a tie between features keeps it
// from finding them, the pair goes to GJK.

#include <graze/detail/convex/sat/box_sat.hpp>
#include <graze/detail/convex/sat/fixed_box_sat.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A contact point takes several more operations than a gap, so it may be off by this many times a gap's slack. In
/// `Fixed` the slack is already 16 steps or more.
template <Scalar T>
inline constexpr T witness_slacks = T(std::same_as<T, Fixed> ? 1 : 8);

/// The center of the corner, edge or face of a box that reaches furthest along `direction`, in the box's own frame.
template <Scalar T>
[[nodiscard]] GRAZE_INLINE Vec<3, T> leading_feature(const VecArg<3, T>& half_extents, const VecArg<3, T>& direction,
                                                     T slack) {
    const auto coordinate = [&](T extent, T component) GRAZE_INLINE_LAMBDA {
        return branchless::if_less(slack, math::abs(component) * extent, math::copysign(extent, component), T(0));
    };
    return {coordinate(half_extents.x, direction.x), coordinate(half_extents.y, direction.y),
            coordinate(half_extents.z, direction.z)};
}

template <Scalar T>
[[nodiscard]] GRAZE_INLINE Vec<3, T> clamped_to_box(const VecArg<3, T>& point, const VecArg<3, T>& half_extents) {
    return {branchless::clamp(point.x, -half_extents.x, half_extents.x),
            branchless::clamp(point.y, -half_extents.y, half_extents.y),
            branchless::clamp(point.z, -half_extents.z, half_extents.z)};
}

/// The multiple of `edge` that takes `start` across the box's edge that gave the axis.
template <Scalar T>
[[nodiscard]] GRAZE_INLINE T crossing_parameter(const VecArg<3, T>& half_extents, const BoxAxis<T>& axis,
                                                const VecArg<3, T>& start, const VecArg<3, T>& edge) {
    // Three entries from `2 - i` on are ones with a zero at i, which leaves out the component along the box's edge.
    static constexpr std::array<T, 5> others{T(1), T(1), T(0), T(1), T(1)};
    const std::size_t i = axis.box_edge();
    const Vec<3, T> across = edge * Vec<3, T>(others[2 - i], others[3 - i], others[4 - i]);
    return math::dot(math::copysign(half_extents, axis.normal) - start, across) / math::dot(across, across);
}

/// Sets the point of the first box where the two meet, and returns how far that is from being so.
template <Scalar T>
[[nodiscard]] GRAZE_INLINE T find_contact_point(const VecArg<3, T>& half_extents, const LocalBox<T>& other,
                                                const BoxAxis<T>& axis, T slack, VecArg<3, T>& on_box) {
    const Vec<3, T> across = axis.normal * axis.gap;
    const auto to_other = [&](const Vec<3, T>& point) GRAZE_INLINE_LAMBDA {
        return math::multiply_transposed(other.axes, point + (across - other.center));
    };
    // On a face axis the point comes from the leading feature of the other shape, and on an edge axis from the
    // crossing.
    if (axis.is_of_other()) {
        const Vec<3, T> guess = to_other(leading_feature(half_extents, axis.normal, slack));
        on_box = math::multiply(other.axes, clamped_to_box<T>(guess, other.half_extents)) + (other.center - across);
        return math::max_component(math::abs(on_box) - half_extents);
    }
    const Vec<3, T> feature =
        leading_feature(other.half_extents, -math::multiply_transposed(other.axes, axis.normal), slack);
    Vec<3, T> on_other = other.center + math::multiply(other.axes, feature);
    if (!axis.is_of_box()) {
        const Vec<3, T>& edge = at(other.axes, axis.other_edge());
        on_other += edge * crossing_parameter(half_extents, axis, on_other, edge);
    }
    on_box = clamped_to_box<T>(on_other - across, half_extents);
    return math::max_component(math::abs(to_other(on_box)) - other.half_extents);
}

/// Between boxes that are apart, a corner may be nearest to a corner or an edge, which none of the axes shows. A step
/// to the nearest point of each box in turn, from near there, usually finds the pair. Sets the axis and the point.
template <Scalar T>
[[nodiscard]] GRAZE_INLINE bool find_corner_gap(const VecArg<3, T>& half_extents, const LocalBox<T>& other, T slack,
                                                BoxAxis<T>& axis, VecArg<3, T>& on_box) {
    const Vec<3, T> local =
        math::multiply_transposed(other.axes, clamped_to_box<T>(on_box, half_extents) - other.center);
    const Vec<3, T> on_other = other.center + math::multiply(other.axes, clamped_to_box<T>(local, other.half_extents));
    on_box = clamped_to_box<T>(on_other, half_extents);
    const auto [normal, length] = Polar<3, T>::of(on_other - on_box);
    const T reach = math::dot(math::abs(math::multiply_transposed(other.axes, normal)), other.half_extents);
    axis.normal = copy_of(normal);
    axis.gap = length;
    return math::dot(on_other - other.center, normal) + reach <= slack * witness_slacks<T> && length > slack;
}

/// A point of the triangle with the edges `u` and `v` from the origin: the one under `point`, if there is one.
template <Vector3 V>
[[nodiscard]] GRAZE_INLINE V within_triangle(const V& u, const V& v, const V& point) {
    using T = typename V::value_type;
    const V upright = math::reject(v, u);
    const T along_v = clamped_ratio(math::dot(math::reject(point, u), upright), math::dot(upright, upright));
    const T along_u = clamped_ratio(math::dot(point - v * along_v, u), math::dot(u, u));
    return u * branchless::min(along_u, T(1) - along_v) + v * along_v;
}

template <Scalar T>
[[nodiscard]] GRAZE_INLINE T find_contact_point(const VecArg<3, T>& half_extents, const LocalTriangle<T>& other,
                                                const BoxAxis<T>& axis, T slack, VecArg<3, T>& on_box) {
    const Vec<3, T> origin = other.origin - axis.normal * axis.gap;
    const auto miss = [&](const Vec<3, T>& point)
                          GRAZE_INLINE_LAMBDA { return math::max_component(math::abs(point) - half_extents); };
    const auto under = [&](const Vec<3, T>& point)
                           GRAZE_INLINE_LAMBDA { return origin + within_triangle(other.u, other.v, point - origin); };
    if (axis.is_of_other()) {
        on_box = under(leading_feature(half_extents, axis.normal, slack));
    } else if (axis.is_of_box()) {
        const T of_u = math::dot(other.u, axis.normal);
        const T of_v = math::dot(other.v, axis.normal);
        on_box = origin + other.u * branchless::if_less(of_u, branchless::min(of_v, T(0)), T(1), T(0)) +
                 other.v * branchless::if_less(of_u, of_v, T(0), branchless::if_less(of_v, T(0), T(1), T(0)));
    } else {
        const std::array starts{origin, origin, origin + other.u};
        const std::array edges{other.u, other.v, other.v - other.u};
        const std::size_t j = axis.other_edge();
        const T fraction = crossing_parameter(half_extents, axis, starts[j], edges[j]);
        on_box = starts[j] + edges[j] * branchless::clamp(fraction, T(0), T(1));
    }
    // A box that lies flat on a triangle meets it in many points, and the first guess may be beside them all.
    for (int round = 0; round < 2 && miss(on_box) > slack; ++round) {
        const Vec<3, T> guess = round == 0 ? leading_feature(half_extents, axis.normal, slack) : on_box;
        on_box = under(clamped_to_box<T>(guess, half_extents));
    }
    return miss(on_box);
}

/// For a box and a box or triangle. On failure `result.normal` is still a good hint.
template <LocalShape Other, Scalar T>
[[nodiscard]] GRAZE_INLINE bool box_sat_contact(const ConvexProxy<3, T>& box, const ConvexProxy<3, T>& b, T margin,
                                                Separation<3, T>& result) {
    const Other other(box, b);
    const T slack = box_slack(box, other);
    const T radius = box.radius + b.radius;
    const T tolerance = box_tolerance(box, b, other);
    BoxAxis<T> axis;
    if (find_axis(box.half_extents, other, margin + radius + tolerance * T(2), slack, axis)) {
        result = {axis.gap - radius, tolerance, math::multiply(box.axes, axis.normal)};
        return true;
    }

    Vec<3, T> on_box;
    bool found = find_contact_point(box.half_extents, other, axis, slack, on_box) <= slack * witness_slacks<T>;
    if constexpr (std::same_as<Other, LocalBox<T>>) {
        if (!found && axis.gap > tolerance) found = find_corner_gap(box.half_extents, other, slack, axis, on_box);
    }
    result = separation_of_cores(box, b, axis.gap, math::multiply(box.axes, axis.normal),
                                 box.origin + math::multiply(box.axes, on_box), tolerance);
    return found;
}

}  // namespace GRAZE_NAMESPACE::detail
