#pragma once

// Conservative advancement for forms that also turn. Along a fixed axis, every point strays from the chord between two
// of its places by no more than its curvature allows, so two measured gaps bound all those between them. That takes
// far longer steps than a bound on speed does, and lets a shape at rest lift off.

#include <graze/narrowphase/convex/cast.hpp>

namespace graze::detail {

/// From one pose to another: the origin moves in a line, and it turns at a constant rate along the shorter arc.
template <int N, Scalar T>
struct Trajectory {
    Trajectory(const Pose<N, T>& from, const Pose<N, T>& to)
        : start(from),
          velocity(to.position - from.position),
          turn(from.rotation == to.rotation ? Angular<N, T>{} : (to.rotation * from.rotation.inverse()).angular()) {}

    Pose<N, T> start;
    Vec<N, T> velocity;
    Angular<N, T> turn;

    [[nodiscard]] Pose<N, T> at(T t) const {
        const Mat<N, T> axes = math::multiply(Rotation<N, T>::from_angular(turn * t).matrix(), start.rotation.matrix());
        return {.position = start.position + velocity * t, .rotation = Rotation<N, T>::from_matrix(axes)};
    }

    [[nodiscard]] T rate() const {
        if constexpr (N == 2) return math::abs(turn);
        else return math::length(turn);
    }

    /// The most that a point at unit distance from the origin accelerates along a unit axis.
    [[nodiscard]] T curvature_along(const Vec<N, T>& axis) const {
        if constexpr (N == 2) return turn * turn;
        else return rate() * math::length(math::cross(turn, axis));
    }
};

/// The most that a point of `a`, `arm` from its origin, accelerates in the frame of `b`.
template <int N, Scalar T>
[[nodiscard]] T relative_curvature(const Trajectory<N, T>& a, const Trajectory<N, T>& b, T arm) {
    const T rate = a.rate() + b.rate();
    const T speed = math::length(a.velocity - b.velocity);
    return rate * rate * arm +
           b.rate() * (b.rate() * (math::distance(a.start.position, b.start.position) + speed) + T(2) * speed);
}

/// The first time from 0 to 1 at which a gap may close that is `start` at 0, `end` at 1, and sags below its chord by
/// at most `sag * t * (1 - t)`; 1 if it cannot.
template <Scalar T>
[[nodiscard]] T safe_share(T start, T end, T sag) {
    const T scale = math::max(math::max(start, math::abs(end)), sag);
    if (!(start > T(0))) return T(0);
    const T height = start / scale;
    const T fall = (start - end + sag) / scale;
    const T discriminant = fall * fall - T(4) * height * (sag / scale);
    if (fall <= T(0) || discriminant < T(0)) return T(1);
    return math::min(T(2) * height / (fall + math::sqrt(discriminant)), T(1));
}

template <int N, Scalar T>
struct TurningHit {
    T t{};
    Separation<N, T> contact{};
    bool converged = true;
};

/// One cast of two convex forms, each given in the frame that its trajectory moves.
template <int N, Scalar T>
class TurningCast {
public:
    TurningCast(const ConvexForm<N, T>& a, const Trajectory<N, T>& path_a, const ConvexForm<N, T>& b,
                const Trajectory<N, T>& path_b)
        : a_(a), b_(b), path_a_(path_a), path_b_(path_b), arm_a_(arm_of(a)), arm_b_(arm_of(b)) {}

    /// The first touch up to `limit`. Forms that start in contact hit only once they go deeper.
    [[nodiscard]] std::optional<TurningHit<N, T>> run(T limit) const {
        constexpr int max_steps = 128;
        TurningHit<N, T> now{T(0), separation_at(T(0), {})};
        TurningHit<N, T> last_at_rest = now;
        const T tolerance = now.contact.tolerance;
        bool resting = now.contact.is_within(T(0));
        const T rest_gap = math::min(now.contact.distance, T(0));
        // Time is rounded too, so the gap cannot be closed more finely than this.
        const T speed =
            math::distance(path_a_.velocity, path_b_.velocity) + path_a_.rate() * arm_a_ + path_b_.rate() * arm_b_;
        const T least_step = speed * (T(2) * tolerance::epsilon<T>);

        for (int step = 0; step < max_steps; ++step) {
            const T floor = resting ? rest_gap - tolerance * T(2) - least_step : T(0);
            const T before = now.t;
            now.t = next_time(now, floor, limit);
            now.contact = separation_at(now.t, now.contact.normal);
            const T gap = now.contact.distance;
            if (resting && gap <= floor + tolerance * half<T> + least_step) return last_at_rest;
            if (!resting && now.contact.is_within(least_step)) return now;
            if (now.t >= limit) return {};
            if (now.t == before) break;
            if (gap >= rest_gap - tolerance * half<T>) last_at_rest = now;
            resting = resting && gap <= now.contact.tolerance * T(2);
        }
        now.converged = false;
        return now;
    }

private:
    static T arm_of(const ConvexForm<N, T>& form) {
        if (form.kind == CoreKind::HalfSpace) return T(0);
        const Aabb<N, T> box = core_bounds(form);
        return math::length(math::abs(form.origin + box.center()) + box.half_extents());
    }

    [[nodiscard]] bool has_plane() const { return a_.kind == CoreKind::HalfSpace || b_.kind == CoreKind::HalfSpace; }

    [[nodiscard]] Separation<N, T> separation_at(T t, const Vec<N, T>& hint) const {
        return separate(moved(a_, path_a_.at(t)), moved(b_, path_b_.at(t)), unbounded<T>, hint);
    }

    /// A half-space brings its own axis, which turns with it.
    [[nodiscard]] T gap_at(T t, const Vec<N, T>& axis) const {
        if (has_plane()) return separation_at(t, axis).distance;
        const ConvexForm<N, T> a = moved(a_, path_a_.at(t));
        const ConvexForm<N, T> b = moved(b_, path_b_.at(t));
        return math::dot((b.origin - a.origin) + (core_support(b, -axis) - core_support(a, axis)), axis) -
               (a.radius + b.radius);
    }

    [[nodiscard]] T curvature_along(const Vec<N, T>& axis) const {
        if (b_.kind == CoreKind::HalfSpace && path_b_.rate() > T(0))
            return relative_curvature(path_a_, path_b_, arm_a_);
        if (a_.kind == CoreKind::HalfSpace && path_a_.rate() > T(0))
            return relative_curvature(path_b_, path_a_, arm_b_);
        return path_a_.curvature_along(axis) * arm_a_ + path_b_.curvature_along(axis) * arm_b_;
    }

    /// The latest time found at which the gap along the present normal is still above `floor`.
    [[nodiscard]] T next_time(const TurningHit<N, T>& now, T floor, T limit) const {
        constexpr int max_tries = 12;
        const Vec<N, T>& axis = now.contact.normal;
        const T curvature = curvature_along(axis);
        T span = limit - now.t;
        T best(0);
        for (int attempt = 0; attempt < max_tries && span > best; ++attempt) {
            const T share = safe_share(now.contact.distance - floor, gap_at(now.t + span, axis) - floor,
                                       curvature * span * span * half<T>);
            if (share == T(1) && attempt == 0) return limit;
            best = math::max(best, span * share);
            if (share > constant<T>(0.4)) break;
            span = math::max(span * share * T(2), span / T(4));
        }
        return now.t + best;
    }

    const ConvexForm<N, T>& a_;
    const ConvexForm<N, T>& b_;
    const Trajectory<N, T>& path_a_;
    const Trajectory<N, T>& path_b_;
    T arm_a_;
    T arm_b_;
};

}  // namespace graze::detail
