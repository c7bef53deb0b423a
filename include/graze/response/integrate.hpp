#pragma once

#include <graze/detail/solver/integration.hpp>
#include <graze/response/rigid_body.hpp>

namespace GRAZE_NAMESPACE {

/// Advances a body that touches nothing: gravity, its force and its torque change its velocities, and those its pose.
/// Under a steady force its path is exact. False, with nothing changed, for a body that is not valid or would not be
/// after the step, a NaN, or a time step outside 1e-6 to 1e6.
template <int N, Scalar T>
bool integrate(RigidBody<N, T>& body, const VecArg<N, T>& gravity, std::type_identity_t<T> time_step) {
    if (!body.is_valid() || !math::is_within(gravity, max_coordinate<T>) || !detail::is_time_step(time_step))
        return false;
    RigidBody<N, T> moved = body;
    detail::integrate_free_flight(moved, gravity, time_step);
    if (!moved.is_valid()) return false;
    body = moved;
    return true;
}

}  // namespace GRAZE_NAMESPACE
