#pragma once

// Two cylinders, by the separating axis test of ../sat/cylinder_sat.hpp. The axes are the caps' normals, their cross
// product, each side against each rim, and the rims against each other. A side is its cylinder's axis grown by a
// radius, so it has the same normals in common with a rim as that line has.

#include <graze/detail/convex/sat/cylinder_sat.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A cylinder in the frame of another.
template <std::floating_point T>
struct LocalCylinder {
    LocalBox<T> box;

    [[nodiscard]] GRAZE_INLINE Projections<T> projections(const VecLanes<3, T>& along) const {
        const VecLanes<3, T> own = along.mapped(math::transpose(box.axes));
        return {dot(along, box.center),
                sqrt(own.x * own.x + own.y * own.y) * box.half_extents.x + abs(own.z) * box.half_extents.z};
    }
};

struct CylinderCylinder : RigidFrameTest {
    template <std::floating_point T>
    [[nodiscard]] GRAZE_INLINE static bool closest_features(const ConvexProxy<3, T>& a, const ConvexProxy<3, T>& b,
                                                            T margin, Separation<3, T>& result) {
        constexpr int max_rounds = 3;
        constexpr int steps_per_round = 3;
        const LocalCylinder<T> other{{a, b}};
        const T size = math::max_component(a.half_extents) + other.box.size();
        const T tolerance = tolerance::placement(size + a.radius + b.radius, math::max_abs(b.origin));
        const T beyond = margin + a.radius + b.radius + tolerance * T(2);

        CylinderAxes<T> axes(a);
        axes.measure(flat_axes(other.box), other);
        const MeasuredAxis<3, T> flat = axes.widest();
        MeasuredAxis<3, T> best = flat;
        std::optional<Vec<3, T>> point;
        if (best.gap <= beyond) {
            axes.measure(side_axes(a.half_extents, other.box), other);
            RimRimAxes<T> rims = rim_axes(a.half_extents, other.box, axes.widest());
            for (int round = 0; round < max_rounds && !point && best.gap <= beyond; ++round) {
                for (int step = 0; step < steps_per_round; ++step) rims.refine();
                axes.measure(rims.axes(), other);
                axes.measure(rims.links(), other);
                best = prefer_flat(flat, axes.widest(), size);
                point = find_contact_point(a.half_extents, other.box, best, witness_slack(size, best.gap));
            }
        }
        set_cylinder_contact(a, b, best, point.value_or(Vec<3, T>{}), tolerance, result);
        return best.gap > beyond ||
               (point && -best.gap <= math::min(a.half_extents.x, b.half_extents.x) * max_depth_per_radius<T>);
    }

private:
    /// Rims that are deep in each other have several common normals close together, and the search may settle on the
    /// wrong one. So deeper contacts than this go to EPA, which looks all round.
    template <std::floating_point T>
    static constexpr T max_depth_per_radius = constant<T>(0.125);

    /// The caps' normals and their cross product. For parallel cylinders that vanishes, and the direction from one axis
    /// to the other takes its place; or x, if they have the same axis.
    template <std::floating_point T>
    [[nodiscard]] GRAZE_INLINE static VecLanes<3, T> flat_axes(const LocalBox<T>& other) {
        const Vec<3, T>& axis = other.axes[2];
        const VecLanes<3, T> fixed(pattern<T, 0, 0, 0, 0, 1, 0, 0, 0>(), T(0), pattern<T, 1, 0, 0, 0, 0, 0, 0, 0>());
        return VecLanes<3, T>(axis) * pattern<T, 0, 1, 0, 0, 0, 0, 0, 0>() +
               VecLanes<3, T>(axis.y, -axis.x) * pattern<T, 0, 0, 1, 0, 0, 0, 0, 0>() +
               VecLanes<3, T>(other.center.x, other.center.y) * pattern<T, 0, 0, 0, 1, 0, 0, 0, 0>() + fixed;
    }

    /// The other's side against both rims in the low half, and its rims against the side in the high half.
    template <std::floating_point T>
    [[nodiscard]] GRAZE_INLINE static VecLanes<3, T> side_axes(const VecArg<3, T>& half_extents,
                                                               const LocalBox<T>& other) {
        const LaneMask<T> is_own_rim = mask_of<T>(0x0F);
        const VecLanes<3, T> own_axis(T(0), T(0), T(1));
        const VecLanes<3, T> other_axis(other.axes[2]);
        const VecLanes<3, T> caps = select(is_own_rim, own_axis, other_axis) * pattern<T, 1, -1, 1, -1, 1, -1, 1, -1>();
        const VecLanes<3, T> offset = VecLanes<3, T>(other.center) * pattern<T, 1, 1, 1, 1, -1, -1, -1, -1>() -
                                      caps * select(is_own_rim, Lanes<T>(half_extents.z), other.half_extents.z);
        std::array blocks{RimEdgeAxes<T>(select(is_own_rim, other_axis, own_axis), offset, caps,
                                         select(is_own_rim, Lanes<T>(half_extents.x), other.half_extents.x))};
        refine_all(blocks);
        return blocks[0].axes();
    }

    /// Each half has the four pairs of rims. One starts from the pose as it is, and one with the gap of `best` closed.
    template <std::floating_point T>
    [[nodiscard]] GRAZE_INLINE static RimRimAxes<T> rim_axes(const VecArg<3, T>& half_extents, const LocalBox<T>& other,
                                                             const MeasuredAxis<3, T>& best) {
        const Vec<3, T>& axis = other.axes[2];
        const Vec<3, T> hinge = math::normalize_or(Vec<3, T>(axis.y, -axis.x, T(0)), Vec<3, T>(T(1), T(0), T(0)));
        const VecLanes<3, T> own_caps(T(0), T(0), pattern<T, 1, -1, 1, -1, 1, -1, 1, -1>());
        const VecLanes<3, T> other_caps = VecLanes<3, T>(axis) * pattern<T, 1, 1, -1, -1, 1, 1, -1, -1>();
        const VecLanes<3, T> offset = other.center - (own_caps * half_extents.z + other_caps * other.half_extents.z);
        const VecLanes<3, T> guess =
            offset - VecLanes<3, T>(best.axis * best.gap) * pattern<T, 0, 0, 0, 0, 1, 1, 1, 1>();
        return {own_caps, half_extents.x, other_caps, other.half_extents.x, hinge, offset, guess};
    }

    /// The segments by which a cylinder may touch another along `normal`: the line of its side in lane 0, and in the
    /// rest a line on its cap, from that line's end to as near the other's `cap_center` as it gets.
    template <std::floating_point T>
    [[nodiscard]] GRAZE_INLINE static EdgeLanes<T> touching_lines(const VecArg<3, T>& half_extents,
                                                                  const VecArg<3, T>& normal,
                                                                  const VecArg<3, T>& cap_center) {
        const Vec<3, T> rim = cylinder_support(half_extents, normal);
        const auto [spoke, reach] = Polar<2, T>::of(Vec<2, T>(cap_center));
        const Vec<2, T> chord = spoke * math::min(reach, half_extents.x) - Vec<2, T>(rim);
        const Lanes<T> on_cap = pattern<T, 0, 1, 1, 1, 1, 1, 1, 1>();
        // Along the axis there is no telling where the side is, and `rim` is the center of the cap.
        return {rim, {on_cap * chord.x, on_cap * chord.y, pattern<T, -2, 0, 0, 0, 0, 0, 0, 0>() * rim.z}};
    }

    /// A point that the cylinders share once the gap is closed.
    template <std::floating_point T>
    [[nodiscard]] GRAZE_INLINE static std::optional<Vec<3, T>> find_contact_point(const VecArg<3, T>& half_extents,
                                                                                  const LocalBox<T>& other,
                                                                                  const MeasuredAxis<3, T>& best,
                                                                                  T slack) {
        const Vec<3, T> center = other.center - best.axis * best.gap;
        const Mat<3, T> to_other = math::transpose(other.axes);
        const Vec<3, T> normal = math::multiply(to_other, -best.axis);

        const Vec<3, T> other_cap = center + other.axes[2] * math::copysign(other.half_extents.z, normal.z);
        const EdgeLanes<T> own = touching_lines<T>(half_extents, best.axis, other_cap);
        EdgeLanes<T> lines{(own.start - center).mapped(to_other), own.edge.mapped(to_other)};
        LaneMask<T> reaches = enter_cylinder(other.half_extents, slack, lines);
        if (const auto point = first_of(reaches, lines.start)) return center + math::multiply(other.axes, *point);

        const Vec<3, T> own_cap(T(0), T(0), math::copysign(half_extents.z, best.axis.z));
        lines = touching_lines<T>(other.half_extents, normal, math::multiply(to_other, own_cap - center));
        lines = {lines.start.mapped(other.axes) + center, lines.edge.mapped(other.axes)};
        reaches = enter_cylinder(half_extents, slack, lines);
        return first_of(reaches, lines.start);
    }
};

}  // namespace GRAZE_NAMESPACE::detail
