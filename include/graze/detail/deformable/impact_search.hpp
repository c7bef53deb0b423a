#pragma once

// The time at which a triangle or parallelogram, whose corners move in straight lines, first reaches the origin.
//
// The usual method solves a cubic for the times at which four points are coplanar, and misses impacts when rounding
// loses a root. This is conservative advancement instead (Mirtich, 1996): time moves on only over spans in which a
// plane is proven to keep every corner off the origin. So a poor choice of plane costs iterations, but never an impact.
//
//         a---------b     The polygon at one time, and its velocities
//         |         |
//         v         v
//     ----------o----------     The separating plane. Time advances until the first corner reaches it.

#include <array>
#include <cstddef>
#include <graze/detail/builders/working_scale.hpp>
#include <graze/detail/geometry/triangle_normal.hpp>
#include <graze/math/aabb.hpp>
#include <graze/math/tolerance.hpp>
#include <optional>

namespace GRAZE_NAMESPACE::detail {

/// `W` is `double` or `Fixed`.
template <Scalar W, std::size_t Count>
class ImpactSearch {
public:
    using V = Vec<3, W>;
    using Corners = std::array<V, Count>;

    ImpactSearch(const Corners& from, const Corners& to) {
        W size(0);
        for (std::size_t i = 0; i < Count; ++i) {
            size = math::max(size, math::max(math::max_abs(from[i]), math::max_abs(to[i])));
        }
        const int exponent = size_bits - exponent_above(size);
        for (std::size_t i = 0; i < Count; ++i) {
            from_[i] = times_power_of_two(from[i], exponent);
            travel_[i] = times_power_of_two(to[i], exponent) - from_[i];
            speed_ = math::max(speed_, math::length(travel_[i]));
        }
        rounding_ = tolerance::epsilon<W> * math::max(times_power_of_two(size, exponent), W(1));
    }

    [[nodiscard]] std::optional<W> time_of_impact() const {
        Snapshot now = snapshot_at(W(0));
        W trial_step = first_trial_step;
        for (int step = 0; step < max_steps; ++step) {
            if (now.gap <= close_enough(step)) break;
            const std::optional<W> safe = time_to_plane(now);
            if (!safe) return std::nullopt;
            // A fixed plane makes slow progress on rotating features, so try a longer step with a plane that rotates.
            if (step >= fixed_plane_steps) {
                const Snapshot later =
                    snapshot_at(math::min(now.time + math::max(trial_step, (*safe - now.time) * step_growth), W(1)));
                const bool clear = is_separated_between(now, later);
                if (clear && later.time == W(1)) return std::nullopt;
                trial_step = (later.time - now.time) * (clear ? step_growth : step_shrinkage);
                if (clear) {
                    now = later;
                    continue;
                }
            }
            now = snapshot_at(*safe);
        }
        return now.time;
    }

private:
    /// The input is scaled to about 2^16, where `Fixed` has digits to spare and the range for a length times a
    /// direction.
    static constexpr int size_bits = 16;
    /// Most pairs are decided within this many steps, so only the rest pay for trial steps.
    static constexpr int fixed_plane_steps = 4;
    /// After this many steps the tolerance is loosened.
    static constexpr int fine_steps = 256;
    /// After `fine_steps`, each step takes more than 2^-21 of the time, so this is never reached.
    static constexpr int max_steps = fine_steps + (1 << 21);
    /// The loose tolerance, as a fraction of the fastest corner's path.
    static constexpr W coarse_fraction = constant<W>(0x1p-21);

    /// The trial step adapts. It shrinks faster than it grows, since a failed trial is wasted work.
    static constexpr W first_trial_step = constant<W>(0.25);
    static constexpr W step_growth = W(2);
    static constexpr W step_shrinkage = constant<W>(0.25);

    /// In units of `rounding_`. A step ends with this gap left, so rounding cannot carry it past the impact.
    static constexpr W target_gap = W(2);
    /// This gap is an impact. It is well above the target, so that every step makes progress.
    static constexpr W impact_gap = W(8);

    /// The polygon at one time, and the plane that keeps it furthest from the origin.
    struct Snapshot {
        W time{};
        Corners corners{};
        V normal{};
        W gap = -unbounded<W>;
    };

    /// Features that graze each other for long would take too many steps at the tolerance of rounding.
    [[nodiscard]] W close_enough(int step) const {
        return impact_gap * rounding_ + (step < fine_steps ? W(0) : speed_ * coarse_fraction);
    }

    [[nodiscard]] Snapshot snapshot_at(W time) const {
        Snapshot now{.time = time};
        for (std::size_t i = 0; i < Count; ++i) now.corners[i] = from_[i] + travel_[i] * time;
        const auto measure = [&now](const V& direction) {
            const V normal = math::normalize(direction);
            W gap = unbounded<W>;
            for (const V& corner : now.corners) gap = math::min(gap, math::dot(corner, normal));
            if (!(gap > now.gap)) return;
            now.gap = gap;
            now.normal = normal;
        };
        // Directions come from the features, since the nearest point is all rounding close to contact.
        const V face = triangle_normal(now.corners[1] - now.corners[0], now.corners[2] - now.corners[1]);
        measure(math::dot(face, now.corners[0]) < W(0) ? -face : face);
        for (std::size_t i = 0; i < Count; ++i) {
            const V edge = now.corners[(i + 1) % Count] - now.corners[i];
            // Rejecting twice removes what rounding left along the edge the first time.
            measure(math::reject(math::rescaled(math::reject(now.corners[i], edge)), edge));
            measure(now.corners[i]);
        }
        return now;
    }

    /// When the first corner comes within rounding of the plane; none if that is after the end.
    [[nodiscard]] std::optional<W> time_to_plane(const Snapshot& now) const {
        std::optional<W> end;
        for (std::size_t i = 0; i < Count; ++i) {
            const W clearance = math::dot(now.corners[i], now.normal) - target_gap * rounding_;
            const W approach = -math::dot(travel_[i], now.normal);
            if (approach * (end.value_or(W(1)) - now.time) > clearance)
                end = math::min(now.time + clearance / approach, W(1));
        }
        return end;
    }

    /// Whether a plane that rotates from one normal to the other keeps every corner off. A corner's height over it is
    /// quadratic in time, and stays above its three Bernstein coefficients. Features that rotate together pass this
    /// test for far longer than any fixed plane lasts.
    [[nodiscard]] bool is_separated_between(const Snapshot& a, const Snapshot& b) const {
        if (!(b.gap > target_gap * rounding_)) return false;
        // The sum below is twice the middle coefficient. The outer two are the gaps of `a` and `b`.
        constexpr W min_sum = target_gap * W(2);
        for (std::size_t i = 0; i < Count; ++i) {
            if (!(math::dot(a.corners[i], b.normal) + math::dot(b.corners[i], a.normal) > min_sum * rounding_))
                return false;
        }
        return true;
    }

    Corners from_;
    Corners travel_;
    W speed_{};     ///< Of the fastest corner.
    W rounding_{};  ///< The most by which a computed height is wrong.
};

}  // namespace GRAZE_NAMESPACE::detail
