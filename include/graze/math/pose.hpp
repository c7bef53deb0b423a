#pragma once

#include <graze/math/rotation.hpp>

namespace GRAZE_NAMESPACE {

/// Where something is: it is rotated about its own origin, which then moves to `position`.
template <int N, Scalar T>
struct Pose {
    Vec<N, T> position{};
    Rotation<N, T> rotation{};

    [[nodiscard]] GRAZE_INLINE Vec<N, T> to_world(const Vec<N, T>& point) const { return position + rotation * point; }

    [[nodiscard]] GRAZE_INLINE Vec<N, T> to_local(const Vec<N, T>& point) const {
        return rotation.unrotate(point - position);
    }

    [[nodiscard]] Pose inverse() const {
        return {.position = -rotation.unrotate(position), .rotation = rotation.inverse()};
    }

    /// The world pose of `child`, which is given relative to `parent`.
    friend GRAZE_OWN_COPY Pose operator*(const Pose& parent, const Pose& child) {
        return {.position = parent.to_world(child.position), .rotation = parent.rotation * child.rotation};
    }

    friend GRAZE_OWN_COPY bool operator==(const Pose&, const Pose&) = default;
};

GRAZE_ALIASES(Pose);

}  // namespace GRAZE_NAMESPACE
