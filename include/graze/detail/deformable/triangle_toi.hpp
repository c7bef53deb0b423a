#pragma once

// When a triangle whose corners move separately first touches a convex shape.
//
// As in impact_search.hpp this is conservative advancement: time moves on only over spans in which a plane is proven to
// keep every corner off the shape. The narrowphase proposes the plane, and the shape's support function places it. So
// a poor normal costs iterations or makes the time early, but never loses an impact.

#include <graze/detail/convex/dispatch.hpp>
#include <graze/detail/deformable/triangle_path.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Both are in the shape's frame, and must outlive it.
template <Scalar T>
class TriangleToi {
public:
    using V = Vec<3, T>;

    struct Snapshot {
        T time{};
        TriangleCorners<T> corners{};
        Separation<3, T> nearest{};  ///< From the triangle to the shape.
        V anchor{};                  ///< The point of the shape that is furthest against the normal.
        T gap{};                     ///< From the nearest corner to the plane through the anchor.
        T rounding{};

        [[nodiscard]] T gap_of(const V& point) const { return math::dot(anchor - point, nearest.normal); }
    };

    struct Outcome {
        Snapshot last;
        bool touches = false;
        bool converged = true;
    };

    TriangleToi(const TrianglePath<T>& path, const ConvexProxy<3, T>& shape) : path_(path), shape_(shape) {}

    [[nodiscard]] Outcome run(T start, T end) const {
        Snapshot now = snapshot_at(start, {});
        T trial_step = (end - start) * step_shrinkage;
        for (int step = 0; step < max_steps; ++step) {
            if (!(now.gap > now.rounding * impact_gap)) return {now, true};
            const T safe = safe_span(now, end - now.time);
            if (now.time + safe >= end || safe == end - now.time) return {now};
            // A fixed plane makes slow progress on a triangle that tilts, so try a longer step with one that rotates.
            if (step >= fixed_plane_steps) {
                const T span = math::max(trial_step, safe * step_growth);
                const Snapshot later = snapshot_at(math::min(now.time + span, end), now.nearest.normal);
                const bool is_clear = is_separated_between(now, later);
                if (is_clear && later.time == end) return {later};
                trial_step = (later.time - now.time) * (is_clear ? step_growth : step_shrinkage);
                if (is_clear) {
                    now = later;
                    continue;
                }
            }
            // Time is rounded too, so the gap cannot be closed further.
            if (now.time + safe == now.time) return {now, true};
            now = snapshot_at(now.time + safe, now.nearest.normal);
        }
        return {now, true, false};
    }

private:
    /// Most pairs are decided within this many steps, so only the rest pay for trial steps.
    static constexpr int fixed_plane_steps = 3;
    /// Only a triangle that stays within a few roundings of the shape while either rotates needs more.
    static constexpr int max_steps = 512;
    /// The trial step adapts. It shrinks faster than it grows, since a failed trial is wasted work.
    static constexpr T step_growth = T(2);
    static constexpr T step_shrinkage = constant<T>(0.25);
    /// In roundings. A step ends with one left, so that it cannot pass the impact, and this many are an impact.
    static constexpr T impact_gap = T(3);

    [[nodiscard]] Snapshot snapshot_at(T time, const V& hint) const {
        Snapshot now{time, path_.at(time)};
        now.nearest = closest_features(proxy_of_corners<T>(now.corners), shape_, unbounded<T>, hint);
        const V& normal = now.nearest.normal;
        now.anchor =
            shape_.kind == CoreKind::HalfSpace ? shape_.origin - normal * shape_.radius : support(shape_, -normal);
        now.gap =
            math::min(now.gap_of(now.corners[0]), math::min(now.gap_of(now.corners[1]), now.gap_of(now.corners[2])));
        now.rounding = now.nearest.tolerance + path_.rounding();
        return now;
    }

    /// How much of `span` passes before a corner can come within rounding of the plane.
    [[nodiscard]] T safe_span(const Snapshot& now, T span) const {
        const TriangleCorners<T> velocities = path_.velocities_at(now.time, now.corners);
        const T curvature = path_.curvature_along(now.nearest.normal);
        for (std::size_t i = 0; i < 3; ++i) {
            const T clearance = now.gap_of(now.corners[i]) - now.rounding;
            const T approach = math::dot(velocities[i], now.nearest.normal);
            if ((approach + curvature * span * half<T>)*span <= clearance) continue;
            // The positive root of a quadratic, in the form that does not cancel. No square is formed, for `Fixed`.
            const T root = math::length(Vec<2, T>(approach, math::sqrt(curvature) * math::sqrt(clearance * T(2))));
            span =
                math::min(span, approach > T(0) ? clearance * T(2) / (approach + root) : (root - approach) / curvature);
        }
        return span;
    }

    /// Whether a plane that rotates from one normal to the other keeps every corner off. A support function is convex,
    /// so the shape stays behind the blend of the two planes. A corner's gap to that is a quadratic in time, less what
    /// its path strays from a line, and stays above its three Bernstein coefficients.
    [[nodiscard]] bool is_separated_between(const Snapshot& a, const Snapshot& b) const {
        if (!(b.gap > b.rounding)) return false;
        const T span = b.time - a.time;
        const T curvature = math::max(path_.curvature_along(a.nearest.normal), path_.curvature_along(b.nearest.normal));
        // Both sides are twice the middle coefficient.
        const T least = a.rounding + b.rounding + curvature * span * span * half<T>;
        for (std::size_t i = 0; i < 3; ++i) {
            if (!(a.gap_of(b.corners[i]) + b.gap_of(a.corners[i]) > least)) return false;
        }
        return true;
    }

    const TrianglePath<T>& path_;
    const ConvexProxy<3, T>& shape_;
};

}  // namespace GRAZE_NAMESPACE::detail
