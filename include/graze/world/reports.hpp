#pragma once

// What a world reports.

#include <cstdint>
#include <graze/core/ids.hpp>
#include <graze/queries/results.hpp>
#include <span>

namespace GRAZE_NAMESPACE {

/// Two colliders that touch. `a` is the one with the lower index.
template <int N, Scalar T>
struct WorldContact {
    ColliderId a{};
    ColliderId b{};
    std::uint64_t user_a = 0;
    std::uint64_t user_b = 0;

    /// Valid until the next update. Empty where all that touches is an internal edge between static colliders.
    std::span<const Manifold<N, T>> manifolds{};

    /// When the manifolds hold, from 0 at the poses of the update before to 1 at the present ones.
    /// It is below 1 only where a continuous collider has run into something.
    T time_of_impact{1};
};

enum class EventKind : std::uint8_t { Begin, End };

struct ContactEvent {
    EventKind kind = EventKind::Begin;
    bool sensor = false;  ///< One of the two is a sensor, or both are.
    ColliderId a{};       ///< In an `End`, either id may be stale.
    ColliderId b{};
    std::uint64_t user_a = 0;
    std::uint64_t user_b = 0;

    friend bool operator==(const ContactEvent&, const ContactEvent&) = default;
};

template <int N, Scalar T>
struct WorldHit : Hit<N, T> {
    ColliderId collider{};
    std::uint64_t user = 0;
};

/// A collider near a point.
template <int N, Scalar T>
struct Neighbor {
    ColliderId collider{};
    std::uint64_t user = 0;
    T distance{};
    Vec<N, T> point{};  ///< The collider's closest point.
};

GRAZE_ALIASES(WorldContact);
GRAZE_ALIASES(WorldHit);
GRAZE_ALIASES(Neighbor);

}  // namespace GRAZE_NAMESPACE
