#pragma once

// SAT, the separating axis test, for a box against a box or a triangle in 3D (Gottschalk, Lin and Manocha, "OBBTree",
// 1996; Akenine-Moller, "Fast 3D Triangle-Box Overlap Testing", 2001).
//
// Two polytopes are apart exactly if their projections are apart on a face normal of either, or on the cross product of
// an edge of each. If they overlap on all, the axis of least overlap is the contact normal. Two boxes have 15 such
// axes, which fit in two blocks of lanes.
//
// All is in the frame of the first box, where the cross products are exact, and each axis is measured against the whole
// shapes, so nearly parallel edges need no special care.

#include <graze/detail/convex/separation.hpp>
#include <graze/detail/geometry/triangle_normal.hpp>
#include <graze/detail/simd/lane_tools.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Where a shape lies along each of eight axes.
template <Scalar T>
struct Projections {
    Lanes<T> center;
    Lanes<T> radius;
};

/// Three vectors, twice over, with the fourth lane of each half zero.
template <Scalar T>
[[nodiscard]] GRAZE_INLINE VecLanes<3, T> in_both_halves(const VecArg<3, T>& u, const VecArg<3, T>& v,
                                                         const VecArg<3, T>& w) {
    return VecLanes<3, T>(u) * pattern<T, 1, 0, 0, 0, 1, 0, 0, 0>() +
           VecLanes<3, T>(v) * pattern<T, 0, 1, 0, 0, 0, 1, 0, 0>() +
           VecLanes<3, T>(w) * pattern<T, 0, 0, 1, 0, 0, 0, 1, 0>();
}

/// A box in the frame of another.
template <Scalar T>
struct LocalBox {
    GRAZE_INLINE LocalBox(const ConvexProxy<3, T>& frame, const ConvexProxy<3, T>& box)
        : center(math::multiply_transposed(frame.axes, box.origin - frame.origin)),
          axes(math::multiply(math::transpose(frame.axes), box.axes)),
          half_extents(box.half_extents) {}

    Vec<3, T> center;
    Mat<3, T> axes;
    Vec<3, T> half_extents;

    [[nodiscard]] GRAZE_INLINE T size() const { return math::max_component(half_extents); }
    [[nodiscard]] GRAZE_INLINE VecLanes<3, T> edges() const { return in_both_halves<T>(axes[0], axes[1], axes[2]); }
    [[nodiscard]] GRAZE_INLINE VecLanes<3, T> normals() const { return edges(); }

    [[nodiscard]] GRAZE_INLINE Projections<T> projections(const VecLanes<3, T>& along) const {
        return {dot(along, center), abs(dot(along, axes[0])) * half_extents.x +
                                        abs(dot(along, axes[1])) * half_extents.y +
                                        abs(dot(along, axes[2])) * half_extents.z};
    }
};

/// A triangle in the frame of a box.
template <Scalar T>
struct LocalTriangle {
    GRAZE_INLINE LocalTriangle(const ConvexProxy<3, T>& frame, const ConvexProxy<3, T>& triangle)
        : origin(math::multiply_transposed(frame.axes, triangle.origin - frame.origin)),
          u(math::multiply_transposed(frame.axes, triangle.axes[0])),
          v(math::multiply_transposed(frame.axes, triangle.axes[1])) {}

    Vec<3, T> origin;
    Vec<3, T> u;
    Vec<3, T> v;

    [[nodiscard]] GRAZE_INLINE T size() const { return triangle_size(u, v); }
    [[nodiscard]] GRAZE_INLINE VecLanes<3, T> edges() const { return in_both_halves<T>(u, v, v - u); }
    [[nodiscard]] GRAZE_INLINE VecLanes<3, T> normals() const { return triangle_normal(u, v); }

    [[nodiscard]] GRAZE_INLINE Projections<T> projections(const VecLanes<3, T>& along) const {
        const Lanes<T> of_u = dot(along, u);
        const Lanes<T> of_v = dot(along, v);
        const Lanes<T> low = min(min(of_u, of_v), T(0));
        const Lanes<T> radius = (max(max(of_u, of_v), T(0)) - low) * half<T>;
        return {dot(along, origin) + (low + radius), radius};
    }
};

template <class S>
concept LocalShape = requires(const S& shape) { shape.projections(shape.edges()); };

/// Eight axes of any length, and what was measured along them in multiples of that length.
template <std::floating_point T>
struct AxisBlock {
    GRAZE_INLINE AxisBlock(const VecLanes<3, T>& along, const Vec<3, T>& half_extents, const LocalShape auto& other)
        : axes(along) {
        const Projections<T> projections = other.projections(along);
        centers = projections.center;
        gaps = abs(centers) - projections.radius -
               dot(VecLanes<3, T>(abs(along.x), abs(along.y), abs(along.z)), half_extents);
    }

    VecLanes<3, T> axes;
    Lanes<T> centers;
    Lanes<T> gaps;

    /// Lanes whose gap is more than `limit`, as far as that shows without a root.
    [[nodiscard]] GRAZE_INLINE LaneMask<T> beyond(T limit) const {
        // The sum of the components is at least the length, so this errs on the side of "not beyond".
        const Lanes<T> lengths = abs(axes.x) + abs(axes.y) + abs(axes.z);
        return (gaps > lengths * limit) & (lengths > tolerance::resolution<T>);
    }

    /// Makes the axes unit and point at the other shape. Those without a direction get the worst gap.
    GRAZE_INLINE void normalize() {
        // Below this, the square of an axis has lost digits to underflow.
        constexpr T least = std::numeric_limits<T>::min() / tolerance::epsilon<T>;
        const Lanes<T> squares = dot(axes, axes);
        const Lanes<T> scales = Lanes<T>(T(1)) / sqrt(max(squares, least));
        axes = axes * copysign(scales, centers);
        gaps = select(squares > least, gaps * scales, -unbounded<T>);
    }
};

/// Lane 4i + j, for i and j under 3, is the box's axis i across the other's edge j. Lane 4i + 3 is the box's axis i.
/// Lanes from 12 are the other's normals.
template <std::floating_point T, LocalShape Other>
[[nodiscard]] GRAZE_INLINE std::array<AxisBlock<T>, 2> measure_axes(const VecArg<3, T>& half_extents,
                                                                    const Other& other) {
    const VecLanes<3, T> edges = other.edges();
    const VecLanes<3, T> normals = other.normals();
    const Lanes<T> low = pattern<T, 1, 1, 1, 0, 0, 0, 0, 0>();
    const Lanes<T> high = pattern<T, 0, 0, 0, 0, 1, 1, 1, 0>();
    const Lanes<T> fourth = pattern<T, 0, 0, 0, 1, 0, 0, 0, 0>();
    // The cross product of an edge with a coordinate axis only swaps and negates components.
    const VecLanes<3, T> first(fourth + high * edges.z, pattern<T, 0, 0, 0, 0, 0, 0, 0, 1>() - low * edges.z,
                               low * edges.y - high * edges.x);
    const VecLanes<3, T> second(high * normals.x - low * edges.y, high * normals.y + low * edges.x,
                                fourth + high * normals.z);
    return {AxisBlock<T>(first, half_extents, other), AxisBlock<T>(second, half_extents, other)};
}

/// A unit axis, in the box's frame and pointing away from it.
template <Scalar T>
struct BoxAxis {
    Vec<3, T> normal{};
    T gap{};
    std::size_t lane = 0;

    [[nodiscard]] bool is_of_other() const { return lane >= 12; }
    [[nodiscard]] bool is_of_box() const { return lane % 4 == 3; }
    [[nodiscard]] std::size_t box_edge() const { return lane / 4; }
    [[nodiscard]] std::size_t other_edge() const { return lane % 4; }
};

/// Some axis with a gap of more than `limit`, if there is a clear one.
template <std::floating_point T>
[[nodiscard]] GRAZE_INLINE bool find_clear_axis(const std::array<AxisBlock<T>, 2>& blocks, T limit, BoxAxis<T>& axis) {
    const auto& [first, second] = blocks;
    const LaneMask<T> in_first = first.beyond(limit);
    const LaneMask<T> clear = in_first | second.beyond(limit);
    if (clear.bits() == 0) return false;
    const std::size_t lane = first_lane(clear);
    const auto pick = [&](const Lanes<T>& x, const Lanes<T>& y)
                          GRAZE_INLINE_LAMBDA { return lane_of(select(in_first, x, y), lane); };
    const Vec<3, T> along(pick(first.axes.x, second.axes.x), pick(first.axes.y, second.axes.y),
                          pick(first.axes.z, second.axes.z));
    const T scale = T(1) / branchless::sqrt(math::dot(along, along));
    axis.normal = along * math::copysign(scale, pick(first.centers, second.centers));
    axis.gap = pick(first.gaps, second.gaps) * scale;
    return true;
}

/// Edges must beat faces by `slack`, so that rounding does not tilt the normal of a resting box.
template <std::floating_point T>
[[nodiscard]] GRAZE_INLINE BoxAxis<T> widest_axis(AxisBlock<T> first, AxisBlock<T> second, T slack) {
    first.normalize();
    second.normalize();
    const Lanes<T> first_scores = first.gaps + pattern<T, 0, 0, 0, 1, 0, 0, 0, 1>() * slack;
    const Lanes<T> second_scores = second.gaps + pattern<T, 0, 0, 0, 1, 1, 1, 1, 0>() * slack;
    const Lanes<T> best = horizontal_max(max(first_scores, second_scores));
    const std::size_t lane = first_lane(first_scores == best, second_scores == best);

    std::array<VecBlock<3, T>, 2> axes;
    std::array<T, 2 * lane_count> gaps;
    first.axes.store(axes[0]);
    second.axes.store(axes[1]);
    first.gaps.store(gaps.data());
    second.gaps.store(gaps.data() + lane_count);
    return {axes[lane / lane_count].get(lane % lane_count), gaps[lane], lane};
}

/// The widest axis, or any whose gap is more than `limit`. True in the second case.
template <std::floating_point T, LocalShape Other>
[[nodiscard]] GRAZE_INLINE bool find_axis(const VecArg<3, T>& half_extents, const Other& other, T limit, T slack,
                                          BoxAxis<T>& axis) {
    std::array<AxisBlock<T>, 2> blocks = measure_axes<T>(half_extents, other);
    // Most pairs that a broadphase hands over are apart, and that shows before any axis is normalized.
    if (find_clear_axis(blocks, math::min(limit, max_coordinate<T>), axis) && axis.gap > limit) return true;
    axis = widest_axis(blocks[0], blocks[1], slack);
    return axis.gap > limit;
}

/// The tolerance of a box and a shape in its frame.
template <Scalar T, LocalShape Other>
[[nodiscard]] GRAZE_INLINE T box_tolerance(const ConvexProxy<3, T>& box, const ConvexProxy<3, T>& b,
                                           const Other& other) {
    return tolerance::placement(math::max_component(box.half_extents) + other.size() + box.radius + b.radius,
                                math::max_abs(b.origin));
}

/// A difference between two gaps that is only rounding.
template <Scalar T, LocalShape Other>
[[nodiscard]] GRAZE_INLINE T box_slack(const ConvexProxy<3, T>& box, const Other& other) {
    constexpr T one_rounding = constant<T>(0.125);  // `tolerance::length` allows eight.
    return tolerance::length((math::max_component(box.half_extents) + other.size()) * one_rounding);
}

}  // namespace GRAZE_NAMESPACE::detail
