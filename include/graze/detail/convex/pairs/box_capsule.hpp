#pragma once

// A box and a capsule: the point of the capsule's segment that is closest to the box, in the box's frame. A segment
// that enters the box has no such single point, and goes to EPA.

#include <graze/detail/convex/batch/segment_lanes.hpp>
#include <graze/detail/convex/fast_path.hpp>
#include <graze/detail/convex/manifold/box_clip.hpp>
#include <graze/detail/convex/sat/box_contact.hpp>
#include <graze/detail/convex/segments.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The squared distance to the box is convex along the segment, and its slope is linear between the places where the
/// segment crosses the box's six planes. Those and the two ends fill the lanes, and two of them bracket the least.
template <std::floating_point T>
[[nodiscard]] GRAZE_INLINE T closest_parameter_to_box(const VecArg<3, T>& half_extents, const VecArg<3, T>& start,
                                                      const VecArg<3, T>& edge) {
    const VecLanes<3, T> picks(pattern<T, 1, 1, 0, 0, 0, 0, 0, 0>(), pattern<T, 0, 0, 1, 1, 0, 0, 0, 0>(),
                               pattern<T, 0, 0, 0, 0, 1, 1, 0, 0>());
    const Lanes<T> speeds = dot(picks, edge) + pattern<T, 0, 0, 0, 0, 0, 0, 1, 1>();
    const Lanes<T> distances = dot(picks, half_extents) * pattern<T, -1, 1, -1, 1, -1, 1, 0, 0>() -
                               (dot(picks, start) - pattern<T, 0, 0, 0, 0, 0, 0, 0, 1>());
    const Lanes<T> fractions = clamped_ratio(distances * copysign(Lanes<T>(T(1)), speeds), abs(speeds));

    const auto slope_along = [&](T from, T step, T extent) GRAZE_INLINE_LAMBDA {
        const Lanes<T> position = fractions * step + from;
        return (position - min(max(position, -extent), extent)) * step;
    };
    const Lanes<T> slopes = slope_along(start.x, edge.x, half_extents.x) +
                            slope_along(start.y, edge.y, half_extents.y) + slope_along(start.z, edge.z, half_extents.z);
    const LaneMask<T> falls = slopes <= T(0);
    const T before = horizontal_max(select(falls, fractions, T(0))).first();
    const T after = horizontal_min(select(falls, T(1), fractions)).first();
    constexpr T steepest = unbounded<T> / T(4);
    const T descent = -horizontal_max(select(falls, slopes, -steepest)).first();
    const T ascent = horizontal_min(select(falls, steepest, slopes)).first();
    // The slope is linear between the two, so this is where it is zero.
    return before + (after - before) * (descent / (descent + ascent));
}

struct BoxCapsule : RigidFrameTest {
    template <std::floating_point T>
    [[nodiscard]] GRAZE_INLINE static bool closest_features(const ConvexProxy<3, T>& box, const ConvexProxy<3, T>& b,
                                                            T /*margin*/, Separation<3, T>& result) {
        const Vec<3, T> start = math::multiply_transposed(box.axes, b.origin - box.origin);
        const Vec<3, T> edge = math::multiply_transposed(box.axes, b.axes[0]);
        const T fraction = closest_parameter_to_box<T>(box.half_extents, start, edge);
        const Vec<3, T> on_segment = start + edge * fraction;
        const Vec<3, T> on_box = clamped_to_box<T>(on_segment, box.half_extents);
        const auto [normal, gap] = Polar<3, T>::of(on_segment - on_box);

        const T size = math::max_component(box.half_extents) + math::max_abs(edge) * half<T> + box.radius + b.radius;
        result = separation_of_cores(box, b, gap, math::multiply(box.axes, normal),
                                     box.origin + math::multiply(box.axes, on_box),
                                     tolerance::placement(size, math::max_abs(b.origin)));
        // The segment must be outside the box, and must not reach past its point towards it.
        return gap > tolerance::resolution<T> && overhang(edge, fraction, -normal) <= tolerance::length(size + gap);
    }

    template <std::floating_point T>
    [[nodiscard]] GRAZE_INLINE static bool clip(const ConvexProxy<3, T>& a, const ConvexProxy<3, T>& b,
                                                const Separation<3, T>& contact, T margin, Manifold<3, T>& manifold) {
        return clip_to_box(a, b, contact, margin, manifold);
    }

    template <int N, std::floating_point T>
    [[nodiscard]] GRAZE_INLINE static CoreLanes<N, T> batch(const ProxyBlock<CoreKind::Box, N, T>& a,
                                                            const ProxyBlock<CoreKind::Segment, N, T>& b) {
        return box_cores(a, b);
    }
};

}  // namespace GRAZE_NAMESPACE::detail
