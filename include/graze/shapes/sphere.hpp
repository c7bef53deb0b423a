#pragma once

#include <graze/shapes/shape.hpp>

namespace GRAZE_NAMESPACE {

/// Every point within `radius` of `center`. With no radius it is a point.
template <int N, Scalar T>
struct Sphere {
    Vec<N, T> center{};
    T radius{};
};

GRAZE_ALIASES(Sphere);

template <Scalar T>
using Circle = Sphere<2, T>;
using Circle2f = Sphere2f;
using Circle2d = Sphere2d;
using Circle2x = Sphere2x;

template <int N, Scalar T>
struct detail::ShapeTraits<Sphere<N, T>> : Space<N, T> {
    static constexpr CoreKind kind = CoreKind::Point;

    GRAZE_INLINE static ConvexProxy<N, T> proxy(const Sphere<N, T>& sphere) {
        return ConvexProxy<N, T>::point(sphere.center, sphere.radius);
    }

    GRAZE_INLINE static ConvexProxy<N, T> proxy_at(const Sphere<N, T>& sphere, const Pose<N, T>& pose) {
        return ConvexProxy<N, T>::point(pose.to_world(sphere.center), sphere.radius);
    }
};

}  // namespace GRAZE_NAMESPACE
