#pragma once

#include <cstddef>
#include <graze/world/collider.hpp>

namespace GRAZE_NAMESPACE {

struct PortalRayOptions {
    std::size_t max_crossings = 8;  ///< Up to 64.
};

template <Scalar T>
struct PortalSweepOptions {
    T skin{};  ///< These two are as in `SweepOptions`.
    bool allow_escape = false;
    std::size_t max_crossings = 8;  ///< Up to 64.
};

/// Of the collider that a `PortalWorld` makes for a portal. They are as in `ColliderOptions`. Give it the material and
/// the layers of the wall, which it stands for.
struct RimOptions {
    std::uint64_t user = 0;
    std::uint64_t layers = all_layers;
    std::uint64_t mask = all_layers;
    std::uint32_t material = 0;
};

}  // namespace GRAZE_NAMESPACE
