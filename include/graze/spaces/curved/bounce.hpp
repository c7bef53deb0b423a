#pragma once

#include <graze/core/result.hpp>
#include <graze/queries/results.hpp>
#include <graze/spaces/curved/space.hpp>

namespace GRAZE_NAMESPACE {

/// A mass that slides on a curved surface without spin. By default it cannot be moved.
template <Curvature K, Scalar T>
struct CurvedBody {
    Vec<3, T> position = CurvedSpace<K, T>::origin();
    Vec<3, T> velocity{};  ///< A tangent at `position`.
    T inverse_mass{};

    /// Where it is after coasting along its geodesic.
    [[nodiscard]] CurvedBody advanced(T time) const {
        const CurvedRay<K, T> path{position, velocity};
        return {path.at(time), path.direction_at(time), inverse_mass};
    }
};

GRAZE_CURVED_ALIASES(Body);

template <Scalar T>
struct BounceOptions {
    T restitution{};  ///< From 0 to 1.
    T friction{};     ///< Coulomb's coefficient, from 0 to 1000. It brakes their sliding, and gives no spin.
};

/// Changes the velocities of two bodies that meet at a contact, and returns the size of the impulse along the normal.
/// That is 0 if they are parting. The normal acts on each body as it is after parallel transport to its position.
/// On bad input nothing is changed.
template <Curvature K, Scalar T>
Result<T> bounce(CurvedBody<K, T>& a, CurvedBody<K, T>& b, const Contact<3, T>& contact,
                 const BounceOptions<T>& options = {}) {
    using Space = CurvedSpace<K, T>;
    const auto is_up_to = [](T value, T limit) { return math::is_within(value, limit) && value >= T(0); };
    std::size_t index = 0;
    for (const CurvedBody<K, T>* body : {&a, &b}) {
        if (!Space::contains(body->position))
            return Error(ErrorCode::OutOfRange, "the position of body {} is not a point of the space", index);
        if (!math::is_within(body->velocity, max_coordinate<T>))
            return Error(ErrorCode::OutOfRange, "the velocity of body {} is NaN or beyond max_coordinate", index);
        if (!is_up_to(body->inverse_mass, max_coordinate<T>))
            return Error(ErrorCode::BadArgument, "the inverse mass of body {} is not from 0 to max_coordinate", index);
        ++index;
    }
    if (!is_up_to(options.restitution, T(1)))
        return Error(ErrorCode::BadArgument, "the restitution is not between 0 and 1");
    if (!is_up_to(options.friction, T(1000)))
        return Error(ErrorCode::BadArgument, "the friction is not from 0 to 1000");
    // Far above rounding: this only catches a normal that belongs to another point, or was never normalized.
    constexpr T max_length_error = detail::constant<T>(0.01);
    if (!math::is_within(contact.point, max_coordinate<T>) || !math::is_within(contact.normal, max_coordinate<T>) ||
        !math::is_within(Space::length(contact.point, contact.normal) - T(1), max_length_error))
        return Error(ErrorCode::BadArgument, "the normal is not a unit tangent at the contact's point");

    // Tangents at different points cannot be compared, so the normal is carried to each body.
    const Vec<3, T> at_a = Space::transport(contact.normal, contact.point, a.position);
    const Vec<3, T> at_b = Space::transport(contact.normal, contact.point, b.position);
    const T approach = Space::dot(a.position, a.velocity, at_a) - Space::dot(b.position, b.velocity, at_b);
    const T inverse_mass_sum = a.inverse_mass + b.inverse_mass;
    if (approach <= T(0) || inverse_mass_sum == T(0)) return T(0);
    const T change = approach * (T(1) + options.restitution);
    const Vec<3, T> across_a = Space::perpendicular(a.position, at_a);
    const Vec<3, T> across_b = Space::perpendicular(b.position, at_b);
    const T slip = Space::dot(a.position, a.velocity, across_a) - Space::dot(b.position, b.velocity, across_b);
    // Dividing keeps the product of a great friction and a great speed in range.
    const bool sticks = options.friction > T(1) ? math::abs(slip) / options.friction <= change
                                                : math::abs(slip) <= options.friction * change;
    const T braking = sticks ? slip : math::copysign(options.friction * change, slip);
    a.velocity -= (at_a * change + across_a * braking) * (a.inverse_mass / inverse_mass_sum);
    b.velocity += (at_b * change + across_b * braking) * (b.inverse_mass / inverse_mass_sum);
    return change / inverse_mass_sum;
}

}  // namespace GRAZE_NAMESPACE
