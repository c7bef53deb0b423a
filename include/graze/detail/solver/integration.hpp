#pragma once

#include <graze/detail/core/entry_points.hpp>
#include <graze/detail/solver/tumbler.hpp>
#include <graze/response/rigid_body.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The wobble of a free body goes with the square of its angle in a step, and below this is lost in rounding.
template <Scalar T>
inline constexpr T least_free_angle = constant<T>(1e-5);

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE Vec<N, T> acceleration_of(const RigidBody<N, T>& body, const VecArg<N, T>& gravity) {
    return body.inverse_mass > T(0) ? gravity * body.gravity_scale + body.force * body.inverse_mass : Vec<N, T>{};
}

/// After a step in which it meets nothing. Damping is implicit, so that no amount of it is unstable.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE Twist<N, T> free_velocity(const RigidBody<N, T>& body, const VecArg<N, T>& gravity,
                                                     T time_step) {
    Twist<N, T> result{body.velocity + acceleration_of(body, gravity) * time_step, body.angular_velocity};
    if (body.torque != Angular<N, T>{})
        result.angular +=
            angular::multiply(angular::to_world(body.local_inverse_inertia, body.pose.rotation), body.torque) *
            time_step;
    return {result.linear / (T(1) + body.linear_damping * time_step),
            result.angular / (T(1) + body.angular_damping * time_step)};
}

template <int N, Scalar T>
void integrate_free_flight(RigidBody<N, T>& body, const VecArg<N, T>& gravity, T time_step) {
    const Twist<N, T> velocity = free_velocity(body, gravity, time_step);
    const Turned<N, T> turned =
        Tumbler<N, T>(body.local_inverse_inertia)
            .turn(body.pose.rotation, velocity.angular * time_step, velocity.angular, least_free_angle<T>);
    body.pose = displaced(body.pose, body.local_center, math::midpoint(body.velocity, velocity.linear) * time_step,
                          turned.rotation);
    body.velocity = velocity.linear;
    body.angular_velocity = turned.spin;
    body.force = {};
    body.torque = {};
}
GRAZE_ENTRY_POINT(integrate_free_flight);

template <Scalar T>
[[nodiscard]] bool is_time_step(T time_step) {
    // Both a step and its inverse must stay well inside the range of `Fixed`.
    constexpr T min_step = constant<T>(1e-6);
    constexpr T max_step = T(1000000);
    return math::is_within(time_step, max_step) && time_step >= min_step;
}

}  // namespace GRAZE_NAMESPACE::detail
