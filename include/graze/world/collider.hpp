#pragma once

// What a world is told.

#include <cstdint>
#include <graze/core/ids.hpp>
#include <graze/detail/core/memory.hpp>
#include <graze/shapes/any_shape.hpp>

namespace GRAZE_NAMESPACE {

enum class Motion : std::uint8_t {
    Moving,
    Static,  ///< Never pairs with another static collider, and its internal edges with those make no ghost contacts.
};

inline constexpr std::uint64_t all_layers = UINT64_MAX;

template <int N, Scalar T>
struct ColliderOptions {
    Pose<N, T> pose{};
    Motion motion = Motion::Moving;
    bool sensor = false;              ///< Raises events, but makes no contacts.
    std::uint64_t user = 0;           ///< Handed back in contacts, events and hits.
    std::uint64_t layers = 1;         ///< The layers that it is in.
    std::uint64_t mask = all_layers;  ///< Two colliders pair only if each is in a layer of the other's mask.
    std::uint32_t body = 0;           ///< Colliders that share a body other than 0 never pair.
    T margin{};                       ///< Gaps up to the larger margin of a pair count as contact.
    std::uint32_t material = 0;       ///< For the parts that have no material of their own.
    bool continuous = false;          ///< Meets what lies on its path from one update's pose to the next.
    bool enabled = true;              ///< If not, it is in no pair and no query.
};

/// One collider of a batch.
template <int N, Scalar T>
struct ColliderDefinition {
    AnyShape<N, T> shape{};
    ColliderOptions<N, T> options{};
};

GRAZE_ALIASES(ColliderOptions);
GRAZE_ALIASES(ColliderDefinition);

template <Scalar T>
struct WorldOptions {
    std::pmr::memory_resource* memory = detail::default_memory();
    std::uint32_t updates_to_sleep = 30;  ///< Without an edit, or the touch of something edited.

    /// A collider that has strayed no further than this keeps its contacts as they are, and may fall asleep.
    T rest_tolerance{};
};

/// Which colliders a query sees.
struct QueryFilter {
    std::uint64_t mask = all_layers;  ///< Those in one of these layers.
    bool sensors = false;
    ColliderId ignore{};
    std::uint32_t ignore_body = 0;
    bool back_faces = true;   ///< If not, each triangle, and each segment in 2D, counts as one-sided.
    bool every_part = false;  ///< `raycast_all` gives every surface that the ray crosses.
};

/// A `QueryFilter`, or a predicate that chooses among the colliders that are no sensors. It may be asked about one
/// several times, and in any order.
template <class F>
concept ColliderFilter =
    std::same_as<std::remove_cvref_t<F>, QueryFilter> || std::is_invocable_r_v<bool, F&, ColliderId>;

/// A `ColliderFilter`, or a predicate on `(id, part, material)` that chooses among the parts of those colliders. The
/// part of a convex collider is `no_part`.
template <class F>
concept PartFilter = ColliderFilter<F> || std::is_invocable_r_v<bool, F&, ColliderId, std::uint32_t, std::uint32_t>;

/// Whether two colliders that touch are to be reported.
template <class F>
concept PairPredicate = std::is_invocable_r_v<bool, F&, ColliderId, ColliderId>;

}  // namespace GRAZE_NAMESPACE
