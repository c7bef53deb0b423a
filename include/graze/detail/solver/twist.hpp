#pragma once

#include <graze/detail/solver/angular.hpp>
#include <graze/math/pose.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A body's velocity, or its displacement.
template <int N, Scalar T>
struct Twist {
    Vec<N, T> linear{};
    Angular<N, T> angular{};

    /// Of the point at the end of `arm`.
    [[nodiscard]] GRAZE_INLINE Vec<N, T> at(const Vec<N, T>& arm) const {
        return linear + angular::velocity_at(angular, arm);
    }

    /// No point within `reach` of the center moves further than this.
    [[nodiscard]] GRAZE_INLINE T extent(T reach) const {
        return math::length(linear) + angular::length(angular) * reach;
    }

    friend GRAZE_INLINE Twist operator+(const Twist& a, const Twist& b) {
        return {a.linear + b.linear, a.angular + b.angular};
    }
    friend GRAZE_INLINE Twist operator-(const Twist& a, const Twist& b) {
        return {a.linear - b.linear, a.angular - b.angular};
    }
    friend GRAZE_INLINE Twist operator*(const Twist& a, T factor) { return {a.linear * factor, a.angular * factor}; }
    friend bool operator==(const Twist&, const Twist&) = default;
};

/// `pose` with another rotation, about its point `local_center`, which also moves by `shift`.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE Pose<N, T> displaced(const Pose<N, T>& pose, const VecArg<N, T>& local_center,
                                                const VecArg<N, T>& shift, const Rotation<N, T>& rotation) {
    return {pose.position + (shift + (pose.rotation * local_center - rotation * local_center)), rotation};
}

template <int N, Scalar T>
[[nodiscard]] Pose<N, T> displaced(const Pose<N, T>& pose, const VecArg<N, T>& local_center, const Twist<N, T>& move) {
    const bool turns = move.angular != Angular<N, T>{};
    return displaced(pose, local_center, move.linear,
                     turns ? Rotation<N, T>::from_angular(move.angular) * pose.rotation : pose.rotation);
}

/// A slender body that is turned out of an overlap takes its spin along. Else some of a rod's spin about itself, which
/// holds little energy, would become tumbling, which holds much.
template <int N, Scalar T>
void carry_spin(const Angular<N, T>& turn, Twist<N, T>& path, Twist<N, T>& velocity) {
    if constexpr (N == 3) {
        const auto rotation = Rotation<N, T>::from_angular(turn);
        path.angular = rotation * path.angular;
        velocity.angular = rotation * velocity.angular;
    }
}

}  // namespace GRAZE_NAMESPACE::detail
