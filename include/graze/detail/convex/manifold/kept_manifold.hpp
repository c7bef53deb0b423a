#pragma once

// A pair at rest keeps its manifold, as in Box3D and Jolt. The normal and the features stay, and each point follows its
// two shapes along the normal. While the same features meet, the error in a depth is of the second order in the drift.
// A round shape must keep none: it would roll ahead of its points, which would then drive it on.

#include <graze/math/pose.hpp>
#include <graze/queries/results.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A manifold is found afresh once its shapes have drifted by this part of the smaller one's radius.
template <Scalar T>
inline constexpr T max_kept_drift = constant<T>(1.0 / 512);

/// No point within `radius` of the origin moves further than this between two poses.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE T travel_between(const Pose<N, T>& from, const Pose<N, T>& to, T radius) {
    // The difference of two rotations stretches nothing by more than its Frobenius norm over the root of 2.
    constexpr T inverse_root_2 = constant<T>(0.7072);  // Rounded up.
    const T swing = frobenius_norm(to.rotation.matrix() - from.rotation.matrix()) * inverse_root_2;
    return math::distance(from.position, to.position) + swing * radius;
}

/// A small move of a shape, in differences, which keep their digits far from the origin.
template <int N, Scalar T>
class SlightMove {
public:
    GRAZE_INLINE SlightMove(const Pose<N, T>& from, const Pose<N, T>& to)
        : from_(from), shift_(to.position - from.position), turn_(to.rotation.matrix() - from.rotation.matrix()) {}

    /// How far it takes each point along one direction.
    struct Along {
        Vec<N, T> origin;
        Vec<N, T> slope;
        T at_origin;

        [[nodiscard]] GRAZE_INLINE T at(const Vec<N, T>& point) const {
            return at_origin + math::dot(point - origin, slope);
        }
    };

    [[nodiscard]] GRAZE_INLINE Along along(const Vec<N, T>& direction) const {
        return {from_.position, from_.rotation * math::multiply_transposed(turn_, direction),
                math::dot(shift_, direction)};
    }

private:
    const Pose<N, T>& from_;
    Vec<N, T> shift_;
    Mat<N, T> turn_;
};

template <int N, Scalar T>
GRAZE_INLINE void follow_moves(Manifold<N, T>& manifold, const SlightMove<N, T>& a, const SlightMove<N, T>& b) {
    const Vec<N, T> normal = manifold.normal;
    const auto of_a = a.along(normal);
    const auto of_b = b.along(normal);
    for (ManifoldPoint<N, T>& point : manifold.points) {
        const T advance = of_a.at(point.point_a);
        point.depth += advance - of_b.at(point.point_b);
        point.point_a += normal * advance;
        point.point_b = point.point_a - normal * point.depth;
        point.point = math::midpoint(point.point_a, point.point_b);
    }
}

}  // namespace GRAZE_NAMESPACE::detail
