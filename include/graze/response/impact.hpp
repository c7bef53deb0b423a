#pragma once

#include <graze/core/ids.hpp>
#include <graze/queries/results.hpp>

namespace GRAZE_NAMESPACE {

/// What happened at one contact manifold, in world space.
template <int N, Scalar T>
struct Impact {
    Vec<N, T> impulse{};            ///< On `b`, friction included; `a` got the opposite.
    T normal_impulse{};             ///< The part of it along the normal; never negative.
    T approach_speed{};             ///< Along the normal, beforehand, at the fastest point; 0 if they were parting.
    Vec<N, T> slip{};               ///< The velocity of `b`'s surface over `a`'s at `point`, beforehand.
    Vec<N, T> point{};              ///< The center of pressure.
    Vec<N, T> normal{};             ///< From `a` to `b`.
    bool sliding = false;           ///< Friction did not stop the slip.
    bool refused = false;           ///< The input made no sense, and nothing was changed.
    const char* refusal = nullptr;  ///< If it was refused, why.

    /// The steady force on `b` that gives the same impulse in `time_step`; zero unless that is positive.
    [[nodiscard]] Vec<N, T> force(T time_step) const { return time_step > T(0) ? impulse / time_step : Vec<N, T>{}; }
};

/// An impact between two colliders, with the parts and materials of its manifold.
template <int N, Scalar T>
struct WorldImpact : Impact<N, T>, PartInfo {
    ColliderId a{};
    ColliderId b{};
    std::uint64_t user_a = 0;
    std::uint64_t user_b = 0;
};

GRAZE_ALIASES(Impact);
GRAZE_ALIASES(WorldImpact);

}  // namespace GRAZE_NAMESPACE
