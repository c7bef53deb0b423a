#pragma once

#include <compare>
#include <cstdint>
#include <graze/core/config.hpp>

namespace GRAZE_NAMESPACE {

/// A generational handle: the index of a slot, and the generation of its occupant. Once that is removed, the id never
/// acts on a later occupant. Null by default.
template <class Tag>
struct Id {
    static constexpr std::uint32_t null_index = UINT32_MAX;

    std::uint32_t index = null_index;
    std::uint32_t generation = 0;

    /// False for a null id. A stale one is not null.
    constexpr explicit operator bool() const { return index != null_index; }

    /// The whole id as one number, for hashing and logging.
    [[nodiscard]] constexpr std::uint64_t bits() const { return std::uint64_t{generation} << 32U | index; }

    friend constexpr auto operator<=>(const Id&, const Id&) = default;
};

using ProxyId = Id<struct ProxyTag>;        ///< A box in a broadphase.
using ColliderId = Id<struct ColliderTag>;  ///< A collider in a world.

}  // namespace GRAZE_NAMESPACE
