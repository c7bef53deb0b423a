#pragma once

// A hash of what a shape is. Built shapes keep theirs, so this never makes a pass over one.

#include <graze/detail/math/checksum.hpp>
#include <graze/detail/proxy/parts.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A core that is known only by its support function counts by its furthest points along the axes and diagonals.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY std::uint64_t convex_checksum(const ConvexProxy<N, T>& proxy) {
    Checksum sum;
    sum.add(static_cast<int>(proxy.kind), proxy.radius, proxy.origin, proxy.axes, proxy.half_extents);
    if (proxy.kind == CoreKind::Hull) sum.add(proxy.hull().checksum);
    if (proxy.kind != CoreKind::Curved) return sum.value();
    for (int i = 0; i < (N == 2 ? 9 : 27); ++i) {
        const Vec<N, T> direction(Vec<3, int>(i % 3, i / 3 % 3, i / 9) - 1);
        if (direction != Vec<N, T>{}) sum.add(proxy.ops->support(proxy.data, math::normalize(direction)));
    }
    return sum.value();
}

/// For a composite that keeps no checksum. The cap is for one that makes up its parts without end.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY std::uint64_t checksum_of_parts(const CompositeProxy<N, T>& composite) {
    constexpr std::uint32_t max_parts = 1U << 20U;
    const Aabb<N, T> bounds = composite.ops->bounds(composite.shape);
    std::uint64_t sum = Checksum::of(bounds);
    std::uint32_t count = 0;
    composite.ops->search(composite.shape, overlapping(bounds), [&](const Part<N, T>& part) {
        sum += Checksum::of(part.label.index, part.label.material, convex_checksum(part.proxy));
        return ++count < max_parts ? T(0) : stop_search<T>;
    });
    return sum;
}

template <int N, Scalar T>
[[nodiscard]] std::uint64_t proxy_checksum(const ShapeProxy<N, T>& proxy) {
    if (proxy.is_convex()) return convex_checksum(proxy.convex);
    const CompositeProxy<N, T>& composite = proxy.composite;
    const auto kept = composite.ops->checksum;
    const Placement<N, T> placement = composite.placement.value_or(Placement<N, T>{});
    return Checksum::of(kept != nullptr ? kept(composite.shape) : checksum_of_parts(composite), composite.radius,
                        placement.linear, placement.offset);
}
GRAZE_ENTRY_POINT(proxy_checksum);

}  // namespace GRAZE_NAMESPACE::detail
