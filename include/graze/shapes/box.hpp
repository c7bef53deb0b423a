#pragma once

#include <graze/shapes/shape.hpp>

namespace GRAZE_NAMESPACE {

/// A box that is rotated about its center.
template <int N, Scalar T>
struct Obb {
    Vec<N, T> center{};
    Vec<N, T> half_extents{};
    Rotation<N, T> rotation{};
};

GRAZE_ALIASES(Obb);

template <int N, Scalar T>
struct detail::ShapeTraits<Obb<N, T>> : Space<N, T> {
    static constexpr CoreKind kind = CoreKind::Box;

    GRAZE_INLINE static ConvexProxy<N, T> proxy(const Obb<N, T>& box) {
        return ConvexProxy<N, T>::box(box.center, box.rotation.matrix(), box.half_extents);
    }

    GRAZE_INLINE static ConvexProxy<N, T> proxy_at(const Obb<N, T>& box, const Pose<N, T>& pose) {
        return ConvexProxy<N, T>::box(pose.to_world(box.center),
                                      math::multiply(pose.rotation.matrix(), box.rotation.matrix()), box.half_extents);
    }
};

template <int N, Scalar T>
struct detail::ShapeTraits<Aabb<N, T>> : Space<N, T> {
    static constexpr CoreKind kind = CoreKind::Box;

    GRAZE_INLINE static ConvexProxy<N, T> proxy(const Aabb<N, T>& box) { return ConvexProxy<N, T>::box(box); }

    static bool contains(const Aabb<N, T>& box, const Vec<N, T>& point) { return box.encloses({point, point}); }
};

}  // namespace GRAZE_NAMESPACE
