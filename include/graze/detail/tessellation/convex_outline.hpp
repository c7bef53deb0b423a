#pragma once

// The outline of a bounded convex proxy in 2D, as a convex polygon whose corners lie on it.
//
// Corners and straight sides are taken as they are. Each chord across a curve is split at the support point along its
// normal, which is the point furthest from it, until that is within a tolerance. This needs no trigonometry, and serves
// circles, rounded shapes and a user's support function alike.

#include <cstddef>
#include <graze/detail/builders/point_order.hpp>
#include <graze/detail/math/predicates.hpp>
#include <graze/detail/proxy/support.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Keeps the corners of the points' convex hull, counterclockwise. This is Andrew's monotone chain, with exact tests.
template <Scalar T>
void keep_hull_corners(Array<Vec<2, T>>& points) {
    sort_distinct(points);
    if (points.size() < 3) return;
    Array<Vec<2, T>> hull(points.memory());
    const auto extend = [&](const Vec<2, T>& point, std::size_t start) {
        while (hull.size() >= start + 2 && orientation(hull[hull.size() - 2], hull.back(), point) <= 0) hull.pop_back();
        hull.push_back(point);
    };
    for (const Vec<2, T>& point : points) extend(point, 0);
    const std::size_t upper_start = hull.size() - 1;
    for (std::size_t i = points.size() - 1; i-- > 0;) extend(points[i], upper_start);
    hull.pop_back();
    points.swap(hull);
}

/// The corners of the core, counterclockwise and relative to the proxy's origin. None if it is curved.
template <Scalar T>
[[nodiscard]] Array<Vec<2, T>> core_corners(const ConvexProxy<2, T>& proxy, std::pmr::memory_resource* memory) {
    using V = Vec<2, T>;
    Array<V> corners(memory);
    const V& half = proxy.half_extents;
    switch (proxy.kind) {
        case CoreKind::Point: corners.push_back(V(T(0))); break;
        case CoreKind::Segment: corners.append(std::array{V(T(0)), proxy.axes[0]}); break;
        case CoreKind::Triangle: corners.append(std::array{V(T(0)), proxy.axes[0], proxy.axes[1]}); break;
        case CoreKind::Box:
            for (const V& corner : {half, -half, V(half.x, -half.y), V(-half.x, half.y)})
                corners.push_back(math::multiply(proxy.axes, corner));
            break;
        case CoreKind::Hull:
            for (const V& corner : proxy.hull().vertices) corners.push_back(math::multiply(proxy.axes, corner));
            break;
        default: break;
    }
    keep_hull_corners(corners);
    return corners;
}

/// Adds points of the curve between `a` and `b`, which are relative to the proxy's origin, at most `depth` deep.
template <Scalar T>
void split_chord(const ConvexProxy<2, T>& proxy, const Vec<2, T>& a, const Vec<2, T>& b, T tolerance, int depth,
                 Array<Vec<2, T>>& points) {
    if (depth == 0 || a == b) return;
    const Vec<2, T> normal = math::normalize(math::perpendicular(a - b));
    const Vec<2, T> furthest = core_support(proxy, normal) + normal * proxy.radius;
    if (!(math::dot(furthest - a, normal) > tolerance)) return;
    points.push_back(furthest);
    split_chord(proxy, a, furthest, tolerance, depth - 1, points);
    split_chord(proxy, furthest, b, tolerance, depth - 1, points);
}

/// Counterclockwise, and at most `max_error` inside the shape. A shape without area has fewer than three corners.
template <Scalar T>
[[nodiscard]] Array<Vec<2, T>> convex_outline(const ConvexProxy<2, T>& proxy, T max_error,
                                              std::pmr::memory_resource* memory) {
    using V = Vec<2, T>;
    // This gives a circle up to 4,096 sides, which are within 3e-7 of its radius.
    constexpr int max_depth = 10;
    Array<V> points = core_corners(proxy, memory);
    if (proxy.radius > T(0) || is_curved(proxy.kind)) {
        Array<V> seeds(memory);
        for (const V& axis : {V(T(1), T(0)), V(T(0), T(1)), V(T(-1), T(0)), V(T(0), T(-1))})
            seeds.push_back(core_support(proxy, axis) + axis * proxy.radius);
        for (std::size_t i = 0; points.size() > 1 && i < points.size(); ++i) {
            const V& next = points[(i + 1) % points.size()];
            const V offset = math::normalize(math::perpendicular(points[i] - next)) * proxy.radius;
            seeds.append(std::array{points[i] + offset, next + offset});
        }
        keep_hull_corners(seeds);
        points = seeds;
        T size(0);
        for (const V& seed : seeds) size = math::max(size, math::max_abs(seed));
        const T limit = math::max(max_error, tolerance::length(size));
        for (std::size_t i = 0; i < seeds.size(); ++i)
            split_chord(proxy, seeds[i], seeds[(i + 1) % seeds.size()], limit, max_depth, points);
    }
    for (V& point : points) point += proxy.origin;
    keep_hull_corners(points);
    return points;
}

}  // namespace GRAZE_NAMESPACE::detail
