#pragma once

#include <graze/shapes/shape.hpp>

namespace GRAZE_NAMESPACE {

/// Every point within `radius` of the segment from `a` to `b`. The ends may coincide.
template <int N, Scalar T>
struct Capsule {
    Vec<N, T> a{};
    Vec<N, T> b{};
    T radius{};
};

GRAZE_ALIASES(Capsule);

template <int N, Scalar T>
struct detail::ShapeTraits<Capsule<N, T>> : Space<N, T> {
    static constexpr CoreKind kind = CoreKind::Segment;

    GRAZE_INLINE static ConvexProxy<N, T> proxy(const Capsule<N, T>& capsule) {
        return ConvexProxy<N, T>::segment(capsule.a, capsule.b, capsule.radius);
    }

    GRAZE_INLINE static ConvexProxy<N, T> proxy_at(const Capsule<N, T>& capsule, const Pose<N, T>& pose) {
        ConvexProxy<N, T> proxy(CoreKind::Segment, pose.to_world(capsule.a));
        proxy.radius = capsule.radius;
        proxy.axes[0] = pose.rotation * (capsule.b - capsule.a);
        return proxy;
    }
};

}  // namespace GRAZE_NAMESPACE
