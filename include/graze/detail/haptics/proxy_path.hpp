#pragma once

// Moves the haptic proxy towards the device, as far as the surfaces allow. This is the god object of Zilles and
// Salisbury (1995), with the radius and the friction cone of Ruspini, Kolarov and Khatib (1997).
//
//              p ---> p'          p: the haptic proxy, which slides to p'
//     =================|=====     the surface
//                      d          d: the device, inside the solid. The force pulls it towards p'.
//
// Each iteration finds the constraint planes around the proxy (constraint_planes.hpp), projects the desired motion onto
// those that it touches (slide.hpp), applies friction, and advances until it meets another plane.

#include <graze/detail/haptics/slide.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The proxy starts to slide only if the tangential pull is more than `static_coefficient` times the pull into the
/// surface, and then slides until it is `kinetic_coefficient` times that.
template <Scalar T>
struct FrictionCone {
    T static_coefficient{};
    T kinetic_coefficient{};
};

/// The path that the haptic proxy takes in one step.
template <int N, Scalar T>
struct ProxyPath {
    using V = Vec<N, T>;

    /// Bounds the time of a step. At the cap the proxy is short of its goal, but in a valid position.
    static constexpr int max_iterations = 48;

    V position{};
    T radius{};
    T skin{};
    std::optional<WorldHit<N, T>> touched{};  ///< What holds it back in the end.
    bool slid = false;
    V reaction{};       ///< If it touches: the unit direction in which the surfaces push it, without friction.
    T least_cosine{1};  ///< Between the normal of `touched` and those of the other planes that it touches.

    [[nodiscard]] bool is_clear(ShapeSource<N, T> scene) const {
        return ConstraintPlanes<N, T>(scene, position, radius, slack(), skin * half<T>).planes.empty();
    }

    /// Gets as near to `goal` as the surfaces let it, in at most `max_slides` straight slides along them. `stride` is a
    /// guess at how far that is, for speed alone.
    void approach(ShapeSource<N, T> scene, const V& goal, const FrictionCone<T>& friction, T stride,
                  int max_slides = max_iterations) {
        for (int iteration = 0; iteration < max_iterations; ++iteration) {
            const V desired = goal - position;
            const ConstraintPlanes<N, T> nearby(scene, position, radius + skin, slack(),
                                                math::min(stride, math::length(desired)) + skin);
            // A shorter motion is none, which keeps a proxy at rest perfectly still.
            const T min_motion = math::max(math::max(nearby.rounding, tolerance::length(math::max_abs(desired))),
                                           skin / min_motions_per_skin);
            const V motion = motion_within(nearby, desired, friction, min_motion);
            const T length = math::length(motion);
            if (touched && length <= min_motion) return;

            const T fraction = free_fraction(nearby, motion, length);
            position = fraction == T(1) && !touched ? goal : position + motion * fraction;
            if (fraction == T(0) || fraction == T(1) || (touched && --max_slides == 0)) return;
            // Most of the searched range was free, so the guess was too short: search the whole length next time.
            if (length > nearby.reach && length * fraction * T(2) > nearby.reach) stride = length;
        }
    }

private:
    /// A plane within `slack()` of the skin is touched. The rest of the skin is a reserve against tunnelling.
    static constexpr T slacks_per_skin = T(16);

    /// A motion far below the slack changes no contact.
    static constexpr T min_motions_per_skin = T(256);

    /// How many slacks the proxy may sink behind a plane that it touches, so that rounding does not stop a slide.
    static constexpr T max_sinking = T(3);

    [[nodiscard]] T slack() const { return skin / slacks_per_skin; }

    /// Only the planes that it touches constrain the direction. The other planes may stand for parts that it would pass
    /// by.
    V motion_within(const ConstraintPlanes<N, T>& nearby, const V& desired, const FrictionCone<T>& friction,
                    T rounding) {
        decltype(nearby.planes) touching;
        for (const ConstraintPlane<N, T>& plane : nearby.planes) {
            if (plane.gap <= slack()) touching.push_back(plane);
        }
        const T slop = math::min(rounding + math::max_abs(desired) * Slide<N, T>::min_sine * T(2), slack() * half<T>);
        std::optional<Slide<N, T>> slide = Slide<N, T>::nearest_to(desired, touching, slop);
        if (!slide) {
            // It is squeezed, and only keeps from going deeper.
            for (ConstraintPlane<N, T>& plane : touching) plane.gap = math::max(plane.gap, T(0));
            slide = Slide<N, T>::nearest_to(desired, touching, slop)
                        .value_or(Slide<N, T>{.active_plane = touching.begin()});
        }
        const ConstraintPlane<N, T>* const active = slide->active_plane;
        touched = active != nullptr ? std::optional(active->surface) : std::nullopt;
        if (!touched) return desired;
        reaction = math::normalize_or(slide->motion() - desired, touched->normal);
        least_cosine = T(1);
        for (const ConstraintPlane<N, T>& plane : touching)
            least_cosine = math::min(least_cosine, math::dot(plane.surface.normal, touched->normal));

        // Held or not, it comes to lie on that surface. Any mix of two allowed motions is allowed.
        const V onto_surface = Slide<N, T>::nearest_to(active->surface.normal * -active->gap, touching, slop)
                                   .value_or(Slide<N, T>{})
                                   .motion();
        const T tangential = math::distance(onto_surface, slide->motion());
        const T normal_depth = math::distance(slide->motion(), desired);
        if (tangential <= normal_depth * (slid ? friction.kinetic_coefficient : friction.static_coefficient) + rounding)
            return onto_surface;
        slid = true;
        // Stop on the edge of the friction cone.
        return math::lerp(slide->motion(), onto_surface, normal_depth * friction.kinetic_coefficient / tangential);
    }

    /// The fraction of a motion that the planes prove to be free.
    [[nodiscard]] T free_fraction(const ConstraintPlanes<N, T>& nearby, const V& motion, T length) const {
        const auto fraction_before = [&](const V& normal, T clearance) {
            const T closing = -math::dot(motion, normal);
            return clearance < T(0) ? T(0) : closing > clearance ? clearance / closing : T(1);
        };
        T fraction = length > nearby.reach ? nearby.reach / length : T(1);
        for (const ConstraintPlane<N, T>& plane : nearby.planes) {
            const T clearance = plane.gap > slack() ? plane.gap : math::max(plane.gap + slack() * max_sinking, T(0));
            const T face_clearance = plane.face_gap + slack() * half<T>;
            // The part is behind both of its planes, so whichever allows more decides.
            fraction = math::min(fraction, math::max(fraction_before(plane.surface.normal, clearance),
                                                     fraction_before(plane.face_normal, face_clearance)));
        }
        return fraction;
    }
};

}  // namespace GRAZE_NAMESPACE::detail
