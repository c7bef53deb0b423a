#pragma once

#include <graze/core/ids.hpp>
#include <graze/math/pose.hpp>

namespace GRAZE_NAMESPACE {

/// A body has gone through a portal, or over the seam of a wrapped world.
template <int N, Scalar T>
struct BodyCrossing {
    ColliderId body{};       ///< Its first collider.
    Pose<N, T> transform{};  ///< From where it would be without that to where it is.
};

GRAZE_ALIASES(BodyCrossing);

}  // namespace GRAZE_NAMESPACE
