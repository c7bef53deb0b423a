#pragma once

#include <graze/shapes/shape.hpp>

namespace GRAZE_NAMESPACE {

/// A solid cylinder whose flat ends are centered on `a` and `b`. If they coincide it is a disc, facing along y.
template <int N, Scalar T>
    requires(N == 3)
struct Cylinder {
    Vec<3, T> a{};
    Vec<3, T> b{};
    T radius{};
};

GRAZE_ALIASES_IN(3, Cylinder);

template <Scalar T>
struct detail::ShapeTraits<Cylinder<3, T>> : Space<3, T> {
    static constexpr CoreKind kind = CoreKind::Cylinder;

    GRAZE_INLINE static ConvexProxy<3, T> proxy(const Cylinder<3, T>& cylinder) {
        const Vec<3, T> edge = cylinder.b - cylinder.a;
        const Vec<3, T> axis = math::normalize_or(edge, math::unit_axis<Vec<3, T>>(1));
        const Vec<3, T> spoke = math::normalize(math::perpendicular(axis));
        ConvexProxy<3, T> proxy(kind, cylinder.a + edge * half<T>, Mat<3, T>(spoke, math::cross(axis, spoke), axis));
        proxy.half_extents = {cylinder.radius, cylinder.radius, math::abs(math::dot(edge, axis)) * half<T>};
        return proxy;
    }
};

}  // namespace GRAZE_NAMESPACE
