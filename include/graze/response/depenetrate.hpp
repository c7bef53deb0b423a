#pragma once

#include <graze/response/resolve.hpp>

namespace GRAZE_NAMESPACE {

template <Scalar T>
struct DepenetrationOptions {
    T slop{};                       ///< The overlap to leave, so that a resting contact lasts.
    T fraction{1};                  ///< How much of the rest to take out, from 0 to 1.
    T max_distance = unbounded<T>;  ///< The most to take out in one call.
};

/// Moves two bodies apart along the normal, the lighter one further, so that their common center of mass stays where
/// it is. Velocities are not touched, so it adds no kinetic energy. Returns how much depth it took out: 0, with
/// nothing changed, if neither can move, for a negative option, and for what `resolve` refuses.
template <int N, Scalar T>
T depenetrate(BodyState<N, T>& a, BodyState<N, T>& b, const Manifold<N, T>& manifold,
              const DepenetrationOptions<T>& options = {}) {
    const auto is_up_to = [](T value, T limit) { return math::is_within(value, limit) && value >= T(0); };
    if (detail::find_refusal(a, b, manifold, {}) != nullptr || manifold.empty() ||
        !is_up_to(options.slop, unbounded<T>) || !is_up_to(options.fraction, T(1)) ||
        !is_up_to(options.max_distance, unbounded<T>))
        return T(0);
    const T both = a.inverse_mass + b.inverse_mass;
    const T distance = math::min((manifold.deepest().depth - options.slop) * options.fraction, options.max_distance);
    if (both == T(0) || distance <= T(0)) return T(0);
    a.position -= manifold.normal * (distance * (a.inverse_mass / both));
    b.position += manifold.normal * (distance * (b.inverse_mass / both));
    return distance;
}

template <int N, Scalar T>
T depenetrate(BodyState<N, T>& a, BodyState<N, T>& b, const Contact<N, T>& contact,
              const DepenetrationOptions<T>& options = {}) {
    return depenetrate(a, b, detail::manifold_at<N, T>(contact.point, contact.normal, contact.depth), options);
}

}  // namespace GRAZE_NAMESPACE
