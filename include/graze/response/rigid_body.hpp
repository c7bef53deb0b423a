#pragma once

#include <graze/core/result.hpp>
#include <graze/detail/proxy/validation.hpp>
#include <graze/response/body_state.hpp>

namespace GRAZE_NAMESPACE {

template <int N, Scalar T>
struct BodyOptions {
    T mass{1};  ///< With 0 it is kinematic: it keeps its velocity, whatever pulls at it or is in its way.
    Vec<N, T> velocity{};
    Angular<N, T> angular_velocity{};
    T linear_damping{};  ///< A rate of decay: with 1, about 37% of its speed is left after a unit of time.
    T angular_damping{};
    T gravity_scale{1};
    bool fixed_rotation = false;                            ///< Nothing that it meets rotates it.
    std::optional<MassProperties<N, T>> mass_properties{};  ///< A center and inertia in place of the shape's.
};

template <int N, Scalar T>
struct RigidBody;

namespace detail {

template <int N, Scalar T>
Result<RigidBody<N, T>> rigid_body_of(const MassProperties<N, T>& spread, const Pose<N, T>& at,
                                      const BodyOptions<N, T>& options) {
    if (!math::is_finite(options.mass)) return Error(ErrorCode::NotFinite, "the mass is NaN or infinite");
    if (options.mass < T(0)) return Error(ErrorCode::BadArgument, "the mass is negative");
    if (!angular::is_inertia(spread.inertia))
        return Error(ErrorCode::BadArgument, "the inertia is negative, NaN or infinite");

    RigidBody<N, T> body{.pose = at,
                         .velocity = options.velocity,
                         .angular_velocity = options.angular_velocity,
                         .local_center = spread.center,
                         .linear_damping = options.linear_damping,
                         .angular_damping = options.angular_damping,
                         .gravity_scale = options.gravity_scale};
    if (options.mass > T(0)) {
        body.inverse_mass = T(1) / options.mass;
        const bool turns = !options.fixed_rotation && spread.inertia != Inertia<N, T>(T(0));
        if (turns)
            body.local_inverse_inertia = angular::inverse(angular::with_least_moment(spread.inertia)) / options.mass;
        // The inverses must be neither rounded to nearly nothing nor close to overflow.
        const auto fits = [](T value) {
            return value >= tolerance::resolution<T> * T(4) && value <= unbounded<T> / T(2);
        };
        if (!fits(body.inverse_mass) || (turns && !fits(angular::trace(body.local_inverse_inertia))))
            return Error(ErrorCode::OutOfRange, "the mass or the inertia is too large or small for the scalar");
    }
    if (!body.is_valid())
        return Error(ErrorCode::BadArgument, "a pose, velocity, damping or gravity scale is NaN or out of range");
    return body;
}

}  // namespace detail

/// A body that keeps its pose, and its inertia in its own frame.
template <int N, Scalar T>
struct RigidBody {
    Pose<N, T> pose{};     ///< Of its shape.
    Vec<N, T> velocity{};  ///< Of its center of mass.
    T inverse_mass{};
    Angular<N, T> angular_velocity{};
    Inertia<N, T> local_inverse_inertia{T(0)};
    Vec<N, T> local_center{};
    Vec<N, T> force{};  ///< Acts through the next step, which clears it and the torque.
    Angular<N, T> torque{};
    T linear_damping{};
    T angular_damping{};
    T gravity_scale{1};

    /// Of even density. A shape without volume has no inertia, and gets a fixed rotation.
    template <ShapeIn<N, T> S>
    static Result<RigidBody> from_shape(const S& shape, const Pose<N, T>& at, const BodyOptions<N, T>& options = {}) {
        if (detail::find_shape_error(detail::ShapeProxy<N, T>(detail::proxy_of(shape))))
            return Error(ErrorCode::BadArgument, "the shape has a NaN, a negative size or too large a one");
        return detail::rigid_body_of(options.mass_properties ? *options.mass_properties : mass_properties(shape), at,
                                     options);
    }

    /// The center of mass, in the world.
    [[nodiscard]] Vec<N, T> center() const { return pose.to_world(local_center); }

    /// For `resolve` and `depenetrate`; `set_state` takes their result back.
    [[nodiscard]] BodyState<N, T> state() const {
        return {center(), velocity, inverse_mass, angular_velocity,
                detail::angular::to_world(local_inverse_inertia, pose.rotation)};
    }

    /// Takes the position and the velocities.
    void set_state(const BodyState<N, T>& state) {
        pose.position += state.position - center();
        velocity = state.velocity;
        angular_velocity = state.angular_velocity;
    }

    /// Both take a vector and a point in the world.
    void apply_force(const Vec<N, T>& added, const Vec<N, T>& point) {
        force += added;
        torque += math::cross(point - center(), added);
    }

    GRAZE_OWN_COPY void apply_impulse(const Vec<N, T>& impulse, const Vec<N, T>& point) {
        velocity += impulse * inverse_mass;
        angular_velocity += detail::angular::multiply(state().inverse_inertia, math::cross(point - center(), impulse));
    }

    /// False for a NaN, a negative mass, inertia or damping, and a pose or velocity beyond `max_coordinate`.
    [[nodiscard]] GRAZE_OWN_COPY bool is_valid() const {
        const auto is_sane = [](const auto& value) { return math::is_within(value, max_coordinate<T>); };
        const auto is_bounded = [](const auto& value) { return math::is_within(value, unbounded<T> / T(2)); };
        return BodyState<N, T>{local_center, velocity, inverse_mass, angular_velocity, local_inverse_inertia}
                   .is_valid() &&
               detail::is_usable(pose) && is_bounded(force) && is_bounded(torque) && is_sane(force * inverse_mass) &&
               is_sane(detail::angular::multiply(local_inverse_inertia, torque)) && is_sane(gravity_scale) &&
               is_sane(linear_damping) && is_sane(angular_damping) && linear_damping >= T(0) && angular_damping >= T(0);
    }

    friend bool operator==(const RigidBody&, const RigidBody&) = default;
};

GRAZE_ALIASES(BodyOptions);
GRAZE_ALIASES(RigidBody);

namespace detail {
GRAZE_ENTRY_POINT(rigid_body_of);
}  // namespace detail

}  // namespace GRAZE_NAMESPACE
