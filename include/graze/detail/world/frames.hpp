#pragma once

// A frame is the rigid transform of a seam or a portal. These take things through one.

#include <graze/detail/bvh/search.hpp>
#include <graze/detail/proxy/placement.hpp>
#include <graze/math/pose.hpp>
#include <graze/queries/results.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool turns(const Pose<N, T>& frame) {
    return frame.rotation != Rotation<N, T>{};
}

/// `frame * pose`. A frame that only shifts leaves the bits of the rotation as they are.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Pose<N, T> carried(const Pose<N, T>& frame, const Pose<N, T>& pose) {
    return turns(frame) ? frame * pose : Pose<N, T>{pose.position + frame.position, pose.rotation};
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Aabb<N, T> carried(const Pose<N, T>& frame, const Aabb<N, T>& box) {
    return mapped_bounds(box, frame.rotation.matrix(), frame.position);
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Search<N, T> carried(const Pose<N, T>& frame, const Search<N, T>& search) {
    return {search.kind, carried(frame, search.box), frame.rotation * search.travel, search.limit};
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Manifold<N, T> carried(const Pose<N, T>& frame, Manifold<N, T> manifold) {
    manifold.normal = frame.rotation * manifold.normal;
    for (ManifoldPoint<N, T>& p : manifold.points)
        p = {frame.to_world(p.point), frame.to_world(p.point_a), frame.to_world(p.point_b), p.depth, p.id};
    return manifold;
}

}  // namespace GRAZE_NAMESPACE::detail
