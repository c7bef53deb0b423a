#pragma once

#include <graze/detail/proxy/support.hpp>
#include <utility>

namespace GRAZE_NAMESPACE::detail {

/// How far a proxy reaches from its origin, against a unit axis and along it. Most need no support points for that.
/// Without `needs_both`, only the second is meant, which saves the others a support point.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE std::pair<T, T> reaches_along(const ConvexProxy<N, T>& proxy, const VecArg<N, T>& axis,
                                                         bool needs_both = true) {
    const auto between = [&](T least, T most)
                             GRAZE_INLINE_LAMBDA { return std::pair(proxy.radius - least, proxy.radius + most); };
    if (proxy.kind == CoreKind::Point) return between(T(0), T(0));
    if (proxy.kind == CoreKind::Segment) {
        const T end = math::dot(proxy.axes[0], axis);
        return between(math::min(end, T(0)), math::max(end, T(0)));
    }
    const Vec<N, T> own = math::multiply_transposed(proxy.axes, axis);
    if (proxy.kind == CoreKind::Triangle)
        return between(math::min(math::min(own.x, own.y), T(0)), math::max(math::max(own.x, own.y), T(0)));
    if (proxy.kind != CoreKind::Box && proxy.kind != CoreKind::Cylinder)
        return between(needs_both ? math::dot(core_support(proxy, -axis), axis) : T(0),
                       math::dot(core_support(proxy, axis), axis));
    const T reach = proxy.kind == CoreKind::Box ? math::dot(math::abs(own), proxy.half_extents)
                                                : math::length(Vec<2, T>(own)) * proxy.half_extents.x +
                                                      math::abs(at(own, N - 1)) * at(proxy.half_extents, N - 1);
    return between(-reach, reach);
}

}  // namespace GRAZE_NAMESPACE::detail
