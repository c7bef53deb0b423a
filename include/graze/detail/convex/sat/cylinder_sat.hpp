#pragma once

// SAT, the separating axis test, for a cylinder: what its pairs have in common.
//
// The signed distance of two convex shapes is the widest gap between their projections on any axis. A cylinder has no
// end of normals, but each of its features (cap, side, rim) has only a few in common with a feature of the other shape.
// The pairs list those, and each is measured against the whole shapes, so a depth is never too small. The answer stands
// only if the shapes share a point once the gap is closed; otherwise GJK and EPA take over.
//
// All is in the frame of the cylinder, whose axis is z.

#include <graze/detail/convex/fast_path.hpp>
#include <graze/detail/convex/gjk/gjk.hpp>
#include <graze/detail/convex/sat/box_sat.hpp>
#include <graze/detail/convex/sat/rim_axes.hpp>
#include <optional>

namespace GRAZE_NAMESPACE::detail {

/// Eight line segments.
template <std::floating_point T>
struct EdgeLanes {
    VecLanes<3, T> start;
    VecLanes<3, T> edge;
};

template <std::floating_point T>
[[nodiscard]] GRAZE_INLINE Vec<3, T> lane_of(const VecLanes<3, T>& lanes, std::size_t index) {
    return {lane_of(lanes.x, index), lane_of(lanes.y, index), lane_of(lanes.z, index)};
}

/// The vector of the first lane that is set, if any is.
template <std::floating_point T>
[[nodiscard]] GRAZE_INLINE std::optional<Vec<3, T>> first_of(const LaneMask<T>& mask, const VecLanes<3, T>& lanes) {
    if (mask.bits() == 0) return {};
    return lane_of(lanes, first_lane(mask));
}

/// The widest gap so far between a cylinder and a shape in its frame, in each lane.
template <std::floating_point T>
class CylinderAxes {
public:
    GRAZE_INLINE explicit CylinderAxes(const ConvexProxy<3, T>& cylinder)
        : radius_(cylinder.half_extents.x), half_height_(cylinder.half_extents.z) {}

    /// The axes may have any length, and point either way.
    GRAZE_INLINE void measure(const VecLanes<3, T>& axes, const auto& other) {
        const VecLanes<3, T> unit = unit_lanes(axes);
        const Projections<T> projections = other.projections(unit);
        const Lanes<T> reach = sqrt(unit.x * unit.x + unit.y * unit.y) * radius_ + abs(unit.z) * half_height_;
        const Lanes<T> gaps = abs(projections.center) - (projections.radius + reach);
        const LaneMask<T> is_wider = (gaps > gaps_) & (dot(axes, axes) > least_axis_square<T>);
        gaps_ = select(is_wider, gaps, gaps_);
        axes_ = select(is_wider, unit * copysign(Lanes<T>(T(1)), projections.center), axes_);
    }

    /// The best axis, from the cylinder to the other shape.
    [[nodiscard]] GRAZE_INLINE MeasuredAxis<3, T> widest() const {
        const Lanes<T> gap = horizontal_max(gaps_);
        return {lane_of(axes_, first_lane(gaps_ == gap)), gap.first()};
    }

private:
    T radius_;
    T half_height_;
    Lanes<T> gaps_ = -unbounded<T>;
    VecLanes<3, T> axes_ = Vec<3, T>(T(0), T(0), T(1));
};

/// How far a point of contact may be off either shape, for cores of `size` together that are `gap` apart.
template <std::floating_point T>
[[nodiscard]] GRAZE_INLINE T witness_slack(T size, T gap) {
    return tolerance::length(size + math::abs(gap));
}

/// The axis of a flat feature is exact, and is what a shape at rest should get. So it wins unless `curved` is better by
/// more than rounding.
template <std::floating_point T>
[[nodiscard]] GRAZE_INLINE MeasuredAxis<3, T> prefer_flat(const MeasuredAxis<3, T>& flat,
                                                          const MeasuredAxis<3, T>& curved, T size) {
    return curved.gap > flat.gap + witness_slack(size, flat.gap) / T(4) ? curved : flat;
}

/// Moves each `edges.start` to the point of its segment that is nearest the axis of a cylinder, of those between its
/// caps. Returns the lanes where that is within `slack` of the cylinder.
template <std::floating_point T>
[[nodiscard]] GRAZE_INLINE LaneMask<T> enter_cylinder(const VecArg<3, T>& half_extents, T slack, EdgeLanes<T>& edges) {
    auto& [point, edge] = edges;
    const Lanes<T> rise = abs(edge.z);
    const Lanes<T> height = point.z * copysign(Lanes<T>(T(1)), edge.z);
    const T cap = half_extents.z + slack * half<T>;
    const Lanes<T> enters = clamped_ratio(-height - cap, rise);
    const Lanes<T> leaves = T(1) - clamped_ratio(height + rise - cap, rise);
    const Lanes<T> nearest = clamped_ratio(-(point.x * edge.x + point.y * edge.y), edge.x * edge.x + edge.y * edge.y);
    point = point + edge * min(max(nearest, enters), leaves);
    const T side = half_extents.x + slack;
    return (abs(point.z) <= half_extents.z + slack) & (point.x * point.x + point.y * point.y <= side * side);
}

/// Sets all of `result` from an axis and the cylinder's point of contact, which are in the cylinder's frame.
template <std::floating_point T>
GRAZE_INLINE void set_cylinder_contact(const ConvexProxy<3, T>& cylinder, const ConvexProxy<3, T>& other,
                                       const MeasuredAxis<3, T>& best, const VecArg<3, T>& point, T tolerance,
                                       Separation<3, T>& result) {
    result = separation_of_cores(cylinder, other, best.gap, math::multiply(cylinder.axes, best.axis),
                                 cylinder.origin + math::multiply(cylinder.axes, point), tolerance);
}

}  // namespace GRAZE_NAMESPACE::detail
