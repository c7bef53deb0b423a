#pragma once

// What a curved world is told, and what it reports.

#include <graze/spaces/curved/shapes.hpp>
#include <graze/world/collider.hpp>
#include <graze/world/reports.hpp>
#include <variant>

namespace GRAZE_NAMESPACE {

template <Curvature K, Scalar T>
using CurvedAnyShape = std::variant<CurvedDisc<K, T>, CurvedCapsule<K, T>, CurvedPolygon<K, T>>;

/// The members mean what they do in `ColliderOptions`.
template <Curvature K, Scalar T>
struct CurvedColliderOptions {
    CurvedPose<K, T> pose{};
    Motion motion = Motion::Moving;
    bool sensor = false;
    std::uint64_t user = 0;
    std::uint64_t layers = 1;
    std::uint64_t mask = all_layers;
    std::uint32_t body = 0;
    T margin{};
    bool enabled = true;
};

GRAZE_CURVED_ALIASES(AnyShape);
GRAZE_CURVED_ALIASES(ColliderOptions);

/// Two colliders of a curved world that touch. `a` is the one with the lower index, and the normal points from it.
template <Scalar T>
struct CurvedContact : Contact<3, T> {
    ColliderId a{};
    ColliderId b{};
    std::uint64_t user_a = 0;
    std::uint64_t user_b = 0;
};

}  // namespace GRAZE_NAMESPACE
