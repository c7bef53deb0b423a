#pragma once

// The time of impact of two convex shapes that move and rotate, by conservative advancement (Mirtich, "Impulse-based
// Dynamic Simulation of Rigid Body Systems", 1996).
//
// The classic step divides the gap by a bound on speed, which crawls when a shape spins close to another. This bounds
// acceleration instead. Along a fixed axis, every point strays from the chord between two of its positions by no more
// than its curvature allows, so two measured gaps bound all those between them. That takes far longer steps, and lets
// a shape at rest lift off.

#include <graze/detail/convex/cast/shape_cast.hpp>

namespace GRAZE_NAMESPACE::detail {

/// From one pose to another: the origin moves in a line, and it rotates at a constant rate along the shorter arc.
template <int N, Scalar T>
struct Trajectory {
    GRAZE_OWN_COPY Trajectory(const Pose<N, T>& from, const Pose<N, T>& to)
        : start(from),
          velocity(to.position - from.position),
          angular_velocity(from.rotation == to.rotation ? Angular<N, T>{}
                                                        : (to.rotation * from.rotation.inverse()).angular()) {}

    Pose<N, T> start;
    Vec<N, T> velocity;
    Angular<N, T> angular_velocity;

    [[nodiscard]] GRAZE_OWN_COPY Pose<N, T> at(T t) const {
        const Mat<N, T> axes =
            math::multiply(Rotation<N, T>::from_angular(angular_velocity * t).matrix(), start.rotation.matrix());
        return {.position = start.position + velocity * t, .rotation = Rotation<N, T>::from_matrix(axes)};
    }

    [[nodiscard]] T rate() const {
        if constexpr (N == 2) return math::abs(angular_velocity);
        else return math::length(angular_velocity);
    }

    /// The most that a point at unit distance from the origin accelerates along a unit axis.
    [[nodiscard]] T curvature_along(const Vec<N, T>& axis) const {
        if constexpr (N == 2) return angular_velocity * angular_velocity;
        else return rate() * math::length(math::cross(angular_velocity, axis));
    }
};

/// Between two times, how far each point of a core reaches along `axis` stays under a parabola. This is the highest of
/// their middle control points. Unlike one bound for all points, it knows that those near the pivot hardly move.
/// The rotation between the times must be well under half a circle.
template <int N, Scalar T>
[[nodiscard]] T control_reach(const ConvexProxy<N, T>& proxy, const Trajectory<N, T>& path, const VecArg<N, T>& axis,
                              T from, T to) {
    const T angle = path.rate() * (to - from);
    Vec<N, T> across = axis;
    if constexpr (N == 3) across = math::reject(axis, math::normalize(path.angular_velocity));
    const Pose<N, T> start = path.at(from);
    const Pose<N, T> end = path.at(to);
    const Vec<N, T> chord = math::midpoint(start.rotation.unrotate(axis), end.rotation.unrotate(axis));
    const Vec<N, T> first = start.rotation.unrotate(across);
    const Vec<N, T> last = end.rotation.unrotate(across);

    // A point accelerates towards the pivot, from somewhere in the triangle that holds its arc.
    T reach = -unbounded<T>;
    for (const Vec<N, T>& corner : {first, last, (first + last) / (T(1) + math::cos(angle))}) {
        const Vec<N, T> direction = chord + corner * (angle * angle / T(4));
        reach = math::max(reach, math::dot(proxy.origin + core_support(proxy, direction), direction));
    }
    return reach + math::dot(math::midpoint(start.position, end.position), axis) + proxy.radius;
}

/// A bound like `curvature_along` for a solid of revolution; unbounded for any other core.
///
/// Each point of a rolling wheel falls and rises, but spin about its own axis does not change the space that it fills.
/// So its points may be taken to move with the rotation w less that spin s. One that is y from a point c of the axis
/// then accelerates by at most |w| |w x c| + 2 |w| |w - s| |y|, which is nothing for a wheel on its axle.
template <Scalar T>
[[nodiscard]] T axial_curvature(const ConvexProxy<3, T>& proxy, const Trajectory<3, T>& path) {
    const Vec<3, T> local_axis = axis_of_revolution(proxy);
    if (local_axis == Vec<3, T>{} || path.rate() == T(0)) return unbounded<T>;
    // A stretched one keeps its symmetry only as far as its sections stay circles about the axis.
    const Vec<3, T> spoke = math::normalize(math::perpendicular(local_axis));
    const Vec<3, T> axis = math::normalize(math::multiply(proxy.axes, local_axis));
    const Vec<3, T> u = math::multiply(proxy.axes, spoke);
    const Vec<3, T> v = math::multiply(proxy.axes, math::cross(local_axis, spoke));
    const Vec<3, T> turned = math::cross(axis, u);
    const T distortion =
        math::min(math::max_abs(turned - v), math::max_abs(turned + v)) + math::abs(math::dot(u, axis));
    if (!proxy.rigid && distortion > tolerance::length(math::max_abs(u))) return unbounded<T>;

    const Vec<3, T> rotation = path.start.rotation.unrotate(path.angular_velocity);
    const Aabb<3, T> box = core_bounds(proxy);
    const T reach = math::length(math::max(-box.min, box.max));
    return path.rate() * (math::length(math::cross(rotation, proxy.origin)) +
                          T(2) * math::length(math::cross(rotation, axis)) * reach);
}

/// The most that a point of `a`, `bounding_radius` from its origin, accelerates in the frame of `b`.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY T relative_curvature(const Trajectory<N, T>& a, const Trajectory<N, T>& b,
                                                  T bounding_radius) {
    const T rate = a.rate() + b.rate();
    const T speed = math::length(a.velocity - b.velocity);
    return rate * rate * bounding_radius +
           b.rate() * (b.rate() * (math::distance(a.start.position, b.start.position) + speed) + T(2) * speed);
}

/// The first time from 0 to 1 at which a gap may close that is `start` at 0, `end` at 1, and sags below its chord by
/// at most `sag * t * (1 - t)`; 1 if it cannot.
template <Scalar T>
[[nodiscard]] T safe_fraction(T start, T end, T sag) {
    const T scale = math::max(math::max(start, math::abs(end)), sag);
    if (!(start > T(0))) return T(0);
    // The lesser root of a quadratic, in the form that does not cancel. Scaling keeps the squares in range.
    const T height = start / scale;
    const T fall = (start - end + sag) / scale;
    const T discriminant = fall * fall - T(4) * height * (sag / scale);
    if (fall <= T(0) || discriminant < T(0)) return T(1);
    return math::min(T(2) * height / (fall + math::sqrt(discriminant)), T(1));
}

template <int N, Scalar T>
struct ToiHit {
    T t{};
    Separation<N, T> contact{};
    bool converged = true;
};

/// One cast of two convex proxies, each given in the frame that its trajectory moves.
template <int N, Scalar T>
class RotationalToi {
public:
    RotationalToi(const ConvexProxy<N, T>& a, const Trajectory<N, T>& path_a, const ConvexProxy<N, T>& b,
                  const Trajectory<N, T>& path_b)
        : a_(a),
          b_(b),
          path_a_(path_a),
          path_b_(path_b),
          bounding_radius_a_(bounding_radius_of(a)),
          bounding_radius_b_(bounding_radius_of(b)) {
        if constexpr (N == 3) {
            axial_curvature_a_ = axial_curvature(a, path_a);
            axial_curvature_b_ = axial_curvature(b, path_b);
        }
    }

    /// The first contact up to `limit`. Proxies that start in contact hit only once they go deeper.
    [[nodiscard]] std::optional<ToiHit<N, T>> run(T limit) const {
        constexpr int max_steps = 128;
        ToiHit<N, T> now{T(0), separation_at(T(0), {})};
        ToiHit<N, T> last_at_rest = now;
        const T tolerance = now.contact.tolerance;
        bool resting = now.contact.is_within(T(0));
        const T rest_gap = math::min(now.contact.distance, T(0));
        // Time is rounded too, so the gap cannot be closed more finely than this.
        const T speed = math::distance(path_a_.velocity, path_b_.velocity) + path_a_.rate() * bounding_radius_a_ +
                        path_b_.rate() * bounding_radius_b_;
        const T least_step = speed * (T(2) * tolerance::epsilon<T>);

        for (int step = 0; step < max_steps; ++step) {
            // Shapes that start in contact may sink by rounding, but no further.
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
    static T bounding_radius_of(const ConvexProxy<N, T>& proxy) {
        if (proxy.kind == CoreKind::HalfSpace) return T(0);
        const Aabb<N, T> box = core_bounds(proxy);
        return math::length(math::abs(proxy.origin + box.center()) + box.half_extents());
    }

    /// What the axis rotates with. A face keeps its gap along an axis that rotates with it, but not along a fixed one.
    enum class Carrier : std::uint8_t { Nothing, A, B };

    [[nodiscard]] Separation<N, T> separation_at(T t, const Vec<N, T>& hint) const {
        return closest_features(moved(a_, path_a_.at(t)), moved(b_, path_b_.at(t)), unbounded<T>, hint);
    }

    /// The gap after `span` along the present normal, as its carrier has rotated it. A half-space reaches no further
    /// than its origin, since only its own normal is ever asked about.
    [[nodiscard]] T gap_after(T span, const ToiHit<N, T>& now, Carrier carrier) const {
        Vec<N, T> axis = now.contact.normal;
        if (carrier != Carrier::Nothing)
            axis = Rotation<N, T>::from_angular((carrier == Carrier::A ? path_a_ : path_b_).angular_velocity * span) *
                   axis;
        const ConvexProxy<N, T> a = moved(a_, path_a_.at(now.t + span));
        const ConvexProxy<N, T> b = moved(b_, path_b_.at(now.t + span));
        return math::dot((b.origin - a.origin) + (core_support(b, -axis) - core_support(a, axis)), axis) -
               (a.radius + b.radius);
    }

    [[nodiscard]] T curvature_along(const Vec<N, T>& axis, Carrier carrier) const {
        if (carrier == Carrier::A) return relative_curvature(path_b_, path_a_, bounding_radius_b_);
        if (carrier == Carrier::B) return relative_curvature(path_a_, path_b_, bounding_radius_a_);
        return math::min(path_a_.curvature_along(axis) * bounding_radius_a_, axial_curvature_a_) +
               math::min(path_b_.curvature_along(axis) * bounding_radius_b_, axial_curvature_b_);
    }

    /// How much of the time `span` the gap is sure to stay above `floor`.
    [[nodiscard]] T safe_fraction_of(T span, const ToiHit<N, T>& now, T floor, Carrier carrier) const {
        const Vec<N, T>& axis = now.contact.normal;
        const T start = now.contact.distance - floor;
        const T end = gap_after(span, now, carrier) - floor;
        const T sag = curvature_along(axis, carrier) * span * span * half<T>;
        const T fraction = safe_fraction(start, end, sag);
        const bool is_short_rotation = math::max(path_a_.rate(), path_b_.rate()) * span <= T(1);
        if (fraction == T(1) || end <= T(0) || !is_short_rotation || carrier != Carrier::Nothing) return fraction;

        const T control = -control_reach(a_, path_a_, axis, now.t, now.t + span) -
                          control_reach(b_, path_b_, -axis, now.t, now.t + span) - floor;
        return safe_fraction(start, end, math::clamp(start + end - T(2) * control, T(0), sag));
    }

    [[nodiscard]] T safe_span(const ToiHit<N, T>& now, T floor, T span, Carrier carrier) const {
        constexpr int max_tries = 24;
        constexpr T good_fraction =
            constant<T>(0.4);  // The next span would be nearly as long as this one, and gain little.
        T best(0);
        for (int attempt = 0; attempt < max_tries && span > best; ++attempt) {
            const T fraction = safe_fraction_of(span, now, floor, carrier);
            best = math::max(best, span * fraction);
            if (fraction > good_fraction) break;
            // The sag falls with the square of the span, so a shorter span may prove more time safe than this one did.
            span = math::max(span * fraction * T(2), span / T(4));
        }
        return best;
    }

    /// The latest time found at which the gap is still above `floor`.
    [[nodiscard]] T next_time(const ToiHit<N, T>& now, T floor, T limit) const {
        const bool plane_a = a_.kind == CoreKind::HalfSpace;
        const bool plane_b = b_.kind == CoreKind::HalfSpace;
        const bool rotates_a = path_a_.rate() > T(0);
        const bool rotates_b = path_b_.rate() > T(0);
        const T rest = limit - now.t;
        T best(0);
        const auto consider = [&](bool applies, Carrier carrier) {
            if (applies && best < rest) best = math::max(best, safe_span(now, floor, rest, carrier));
        };
        consider(!(plane_a && rotates_a) && !(plane_b && rotates_b), Carrier::Nothing);
        consider(rotates_a && !plane_b && a_.kind != CoreKind::Point, Carrier::A);
        consider(rotates_b && !plane_a && b_.kind != CoreKind::Point, Carrier::B);
        return best < rest ? now.t + best : limit;
    }

    const ConvexProxy<N, T>& a_;
    const ConvexProxy<N, T>& b_;
    const Trajectory<N, T>& path_a_;
    const Trajectory<N, T>& path_b_;
    T bounding_radius_a_;
    T bounding_radius_b_;
    T axial_curvature_a_ = unbounded<T>;
    T axial_curvature_b_ = unbounded<T>;
};

}  // namespace GRAZE_NAMESPACE::detail
