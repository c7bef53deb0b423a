#pragma once

// What a `WrappedWorld` reports.

#include <cstdint>
#include <graze/world/reports.hpp>
#include <span>

namespace GRAZE_NAMESPACE {

/// Its points are where `a` touches at its own pose.
template <int N, Scalar T>
struct WrappedManifold : Manifold<N, T> {
    Vec<N, T> offset_b{};  ///< Whole periods: what touches there is `b`, moved by this from its pose.
};

/// As `WorldContact`. Two colliders that touch on both sides, round the world, still make one contact.
template <int N, Scalar T>
struct WrappedContact {
    ColliderId a{};
    ColliderId b{};
    std::uint64_t user_a = 0;
    std::uint64_t user_b = 0;
    std::span<const WrappedManifold<N, T>> manifolds{};
    T time_of_impact{1};
};

GRAZE_ALIASES(WrappedManifold);
GRAZE_ALIASES(WrappedContact);

}  // namespace GRAZE_NAMESPACE
