#pragma once

// The manifolds of eight pairs of boxes in 2D, with a pair in each lane. The method and the ids of the points are those
// of polygon_sat.hpp and polygon_clip.hpp, which take one pair with a side in each lane.

#include <graze/detail/convex/batch/proxy_block.hpp>
#include <graze/detail/convex/manifold/reduction.hpp>
#include <graze/detail/simd/fields.hpp>
#include <graze/shapes/box.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
struct ManifoldLanes {
    static constexpr std::size_t max_points = Manifold<N, T>::max_points;

    VecBlock<N, T> normals;
    std::array<VecBlock<N, T>, max_points> points_a;
    std::array<std::array<T, lane_count>, max_points> depths;
    std::array<std::array<T, lane_count>, max_points> corners;  ///< Twice the corner, plus 1 if that is of `b`.
    std::array<T, lane_count> counts;
    std::array<T, lane_count> margins;
    std::array<T, lane_count> clearances;
    unsigned touching;  ///< The lanes that may be in contact.
    unsigned sure;      ///< The lanes whose manifold is the one here.

    GRAZE_INLINE void fill(std::size_t lane, Manifold<N, T>& manifold) const {
        const Vec<N, T> normal = normals.get(lane);
        manifold.normal = copy_of(normal);
        // Adding all and dropping some is cheaper than a branch.
        GRAZE_UNROLL
        for (std::size_t i = 0; i < max_points; ++i) {
            const Vec<N, T> on_a = points_a[i].get(lane);
            const auto corner = static_cast<std::uint32_t>(static_cast<int>(corners[i][lane]));
            add_point(manifold, on_a, on_a - normal * depths[i][lane], branchless::max(depths[i][lane], -margins[lane]),
                      corner_label(corner / 2, corner % 2));
        }
        manifold.points.truncate(static_cast<std::size_t>(static_cast<int>(counts[lane])));
    }
};

template <std::floating_point T>
class RectangleBatch {
    using Boxes = ProxyBlock<CoreKind::Box, 2, T>;
    using L = Lanes<T>;
    using V = VecLanes<2, T>;

public:
    [[nodiscard]] GRAZE_INLINE static Boxes place(const std::array<const Obb<2, T>*, lane_count>& boxes,
                                                  const std::array<const Pose<2, T>*, lane_count>& poses) {
        static_assert(sizeof(Obb<2, T>) == 8 * sizeof(T) && sizeof(Pose<2, T>) == 6 * sizeof(T));
        const auto load = [](const auto& records, std::size_t first) GRAZE_INLINE_LAMBDA {
            const auto four = load_rows<4>(each_of<lane_count>([&](std::size_t lane) GRAZE_INLINE_LAMBDA {
                return reinterpret_cast<const T*>(records[lane]) + first;
            }));
            return std::array{V(four[0], four[1]), V(four[2], four[3])};
        };
        const std::array<V, 2> turn = load(poses, 2);
        const auto turned = [&](const V& v) GRAZE_INLINE_LAMBDA { return turn[0] * v.x + turn[1] * v.y; };
        const std::array<V, 2> center_and_extents = load(boxes, 0);
        const std::array<V, 2> axes = load(boxes, 4);
        Boxes result;
        (load(poses, 0)[0] + turned(center_and_extents[0])).store(result.origins);
        center_and_extents[1].store(result.half_extents);
        turned(axes[0]).store(result.axes[0]);
        turned(axes[1]).store(result.axes[1]);
        return result;
    }

    GRAZE_INLINE static void collide(const Boxes& a, const Boxes& b, const L& margin, ManifoldLanes<2, T>& result) {
        const V offset = b.origin() - a.origin();
        const L size_a = max_component(V(a.half_extents));
        const L size_b = max_component(V(b.half_extents));
        constexpr T position_weight = constant<T>(0.25);  // As in `tolerance::placement`.
        const L tolerance =
            (size_a + size_b + max_component(abs_of(b.origin())) * position_weight) * tolerance::length(T(1));
        const Axis of_a = widest_gap(a, b, offset);
        const Axis of_b = widest_gap(b, a, offset * T(-1));
        const LaneMask<T> is_of_b = of_b.gap > of_a.gap;
        const L gap = max(of_a.gap, of_b.gap);
        result.touching = (gap - tolerance <= margin).bits();
        (gap - tolerance * T(4) - margin).store(result.clearances.data());
        const L sign = select(is_of_b, L(T(-1)), T(1));
        const V normal = select(is_of_b, of_b.normal, of_a.normal);
        (normal * sign).store(result.normals);

        const Box reference = pick(is_of_b, b, a);
        const Box incident = pick(is_of_b, a, b);
        const auto [first, last, aside] = clip(reference, incident, normal, offset * sign, tolerance);
        const L precision = (size_a + size_b + max_component(abs_of(offset))) * (tolerance::length(T(1)) * half<T>);
        const LaneMask<T> is_fine =
            tolerance <= min(size_a, size_b) * (tolerance::length(T(1)) * max_tolerance_ratio<T>);
        result.sure = ((aside <= tolerance) & is_fine & (min(first.height, last.height) <= gap + precision)).bits();

        const LaneMask<T> has_both =
            (max(first.height, last.height) <= margin + tolerance) &
            (max(abs(first.along - last.along), abs(first.height - last.height)) > tolerance * T(2));
        const LaneMask<T> keeps_first = has_both | (first.height <= last.height);
        const auto store = [&](std::size_t i, const End& end) GRAZE_INLINE_LAMBDA {
            const L lift = extent_along(reference, normal) + select(is_of_b, end.height, T(0));
            (reference.center + (normal * lift + V(-normal.y, normal.x) * end.along)).store(result.points_a[i]);
            (-end.height).store(result.depths[i].data());
            (end.corner * T(2) + select(is_of_b, end.is_cut, T(1) - end.is_cut)).store(result.corners[i].data());
        };
        store(0, {select(keeps_first, first.along, last.along), select(keeps_first, first.height, last.height),
                  select(keeps_first, first.corner, last.corner), select(keeps_first, first.is_cut, last.is_cut)});
        store(1, last);
        select(has_both, L(T(2)), T(1)).store(result.counts.data());
        margin.store(result.margins.data());

        const unsigned open = result.touching & ~result.sure & is_fine.bits();
        if (open == 0) return;
        const Corners corners = nearest_corners(reference, incident, normal, first.along);
        const LaneMask<T> is_far = corners.distance - tolerance > margin;
        const LaneMask<T> is_single = mask_of<T>(open) & (corners.error <= precision) & (corners.distance > tolerance) &
                                      (is_far | (aside > tolerance));
        const auto replace = [&](std::array<T, lane_count>& column, const L& value) GRAZE_INLINE_LAMBDA {
            select(is_single, value, L::load(column.data())).store(column.data());
        };
        select(is_single, corners.normal * sign, V(result.normals)).store(result.normals);
        select(is_single, select(is_of_b, corners.on_incident, corners.on_reference), V(result.points_a[0]))
            .store(result.points_a[0]);
        replace(result.depths[0], -corners.distance);
        replace(result.corners[0], corners.corner * T(2) + select(is_of_b, L(T(0)), T(1)));
        replace(result.counts, T(1));
        replace(result.clearances, corners.distance - tolerance * T(4) - margin);
        result.sure |= is_single.bits();
        result.touching &= ~(is_single & is_far).bits();
    }

private:
    struct Axis {
        V normal;
        L gap;
    };

    struct Box {
        V center;
        V x_axis;
        V y_axis;
        V half_extents;
    };

    /// An end of the clipped incident side, from the middle of the reference side.
    struct End {
        L along;
        L height;
        L corner;
        L is_cut;  ///< 1 at a corner of the reference, and 0 at one of the incident side.
    };

    struct Clip {
        End first;
        End last;
        L aside;  ///< The gap between the two sides, along them.
    };

    struct Corners {
        V on_reference;
        V on_incident;
        V normal;
        L distance;
        L error;   ///< How far the boxes reach past the two, along the normal.
        L corner;  ///< Of the incident box.
    };

    GRAZE_INLINE static Box pick(const LaneMask<T>& mask, const Boxes& a, const Boxes& b) {
        return {select(mask, a.origin(), b.origin()), select(mask, a.axis(0), b.axis(0)),
                select(mask, a.axis(1), b.axis(1)), select(mask, V(a.half_extents), V(b.half_extents))};
    }

    /// `direction` is along one of its axes.
    GRAZE_INLINE static L extent_along(const Box& box, const V& direction) {
        return select(abs(dot(direction, box.x_axis)) > half<T>, box.half_extents.x, box.half_extents.y);
    }

    /// A bit for each axis on whose positive side it lies.
    GRAZE_INLINE static L corner_towards(const Box& box, const V& direction) {
        return select(dot(direction, box.x_axis) > T(0), L(T(1)), T(0)) +
               select(dot(direction, box.y_axis) > T(0), L(T(2)), T(0));
    }

    /// From its center.
    GRAZE_INLINE static V support(const Box& box, const V& direction) {
        return box.x_axis * copysign(box.half_extents.x, dot(direction, box.x_axis)) +
               box.y_axis * copysign(box.half_extents.y, dot(direction, box.y_axis));
    }

    /// For boxes whose deepest corner lies beyond the reference side, at the end that `along` points to.
    GRAZE_INLINE static Corners nearest_corners(const Box& reference, const Box& incident, const V& normal,
                                                const L& along) {
        const V outward = V(-normal.y, normal.x) * copysign(L(T(1)), along);
        constexpr T lean = constant<T>(0x1p-10);  // It picks the nearer end of a parallel side.
        const V back = (normal + outward * lean) * T(-1);
        const V own = support(reference, normal + outward);
        const V other = support(incident, back);
        const V across = (incident.center - reference.center) + (other - own);
        const L distance = sqrt(dot(across, across));
        const V direction = across * (T(1) / max(distance, tolerance::resolution<T>));
        const L error = dot(support(reference, direction) - own + support(incident, direction) + other, direction);
        return {reference.center + own,        incident.center + other, direction, distance, error,
                corner_towards(incident, back)};
    }

    /// Among the sides of `own`.
    GRAZE_INLINE static Axis widest_gap(const Boxes& own, const Boxes& other, const V& offset) {
        const V center = own.to_local(offset);
        const V extents(other.half_extents);
        const V reach =
            abs_of(own.to_local(other.axis(0))) * extents.x + abs_of(own.to_local(other.axis(1))) * extents.y;
        const V gaps = abs_of(center) - V(own.half_extents) - reach;
        const LaneMask<T> is_x = gaps.x > gaps.y;
        return {select(is_x, own.axis(0), own.axis(1)) * copysign(L(T(1)), select(is_x, center.x, center.y)),
                max(gaps.x, gaps.y)};
    }

    GRAZE_INLINE static Clip clip(const Box& reference, const Box& incident, const V& normal, const V& offset,
                                  const L& tolerance) {
        const V tangent(-normal.y, normal.x);
        const LaneMask<T> faces_x = abs(dot(incident.x_axis, normal)) > abs(dot(incident.y_axis, normal));
        const V axis = select(faces_x, incident.x_axis, incident.y_axis);
        const V outward = axis * copysign(L(T(1)), -dot(axis, normal));
        const V forward(outward.y, -outward.x);  // It runs the same way as `tangent`.
        const V middle = offset + outward * select(faces_x, incident.half_extents.x, incident.half_extents.y);
        const V half_side = forward * select(faces_x, incident.half_extents.y, incident.half_extents.x);
        const L run = dot(half_side, tangent);
        const L rise = dot(half_side, normal);
        const L along = dot(middle, tangent);
        const L height = dot(middle, normal) - extent_along(reference, normal);
        const L limit = extent_along(reference, tangent);
        // Corners that stick out by no more than the tolerance stay, so that aligned sides keep their ids.
        const auto end = [&](T side) GRAZE_INLINE_LAMBDA {
            const L excess = along * side + run - limit;
            const LaneMask<T> is_cut = excess > tolerance;
            const L kept = (T(1) - select(is_cut, clamped_ratio(excess, run * T(2)) * T(2), T(0))) * side;
            return End{along + run * kept, height + rise * kept,
                       select(is_cut, corner_towards(reference, normal + tangent * side),
                              corner_towards(incident, outward + forward * side)),
                       select(is_cut, L(T(1)), T(0))};
        };
        return {end(T(1)), end(T(-1)), abs(along) - run - limit};
    }
};

}  // namespace GRAZE_NAMESPACE::detail
