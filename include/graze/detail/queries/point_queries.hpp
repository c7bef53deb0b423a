#pragma once

#include <graze/detail/core/entry_points.hpp>
#include <graze/detail/queries/distance.hpp>
#include <graze/detail/queries/overlaps.hpp>
#include <graze/shapes/sphere.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
[[nodiscard]] bool proxy_contains(const ShapeProxy<N, T>& proxy, const VecArg<N, T>& point) {
    if (encloses(proxy, point)) return true;
    if (!proxy.is_convex() && proxy.composite.ops->encloses_exactly && proxy.composite.radius == T(0)) return false;
    return proxies_overlap(proxy, ShapeProxy<N, T>(ConvexProxy<N, T>::point(point)), {});
}
GRAZE_ENTRY_POINT(proxy_contains);

}  // namespace GRAZE_NAMESPACE::detail
