#pragma once

#include <graze/detail/solver/angular.hpp>
#include <graze/shapes/mass_properties.hpp>

namespace GRAZE_NAMESPACE {

/// What an impulse acts on, all in world space. By default it is a wall: at rest, and not to be moved or rotated.
template <int N, Scalar T>
struct BodyState {
    Vec<N, T> position{};  ///< Of the center of mass.
    Vec<N, T> velocity{};
    T inverse_mass{};
    Angular<N, T> angular_velocity{};  ///< Radians per unit of time.
    Inertia<N, T> inverse_inertia{T(0)};

    /// Of the body's point that is now at `point`.
    [[nodiscard]] Vec<N, T> velocity_at(const Vec<N, T>& point) const {
        return velocity + detail::angular::velocity_at(angular_velocity, point - position);
    }

    /// False for a NaN, a negative mass or inertia, and a position or velocity beyond `max_coordinate`.
    [[nodiscard]] GRAZE_OWN_COPY bool is_valid() const {
        return math::is_within(position, max_coordinate<T>) && math::is_within(velocity, max_coordinate<T>) &&
               math::is_within(angular_velocity, max_coordinate<T>) && detail::angular::is_inertia(inverse_mass) &&
               detail::angular::is_inertia(inverse_inertia);
    }

    friend bool operator==(const BodyState&, const BodyState&) = default;
};

GRAZE_ALIASES(BodyState);

}  // namespace GRAZE_NAMESPACE
