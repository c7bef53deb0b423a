#pragma once

// A merged manifold as the queries report it: from `a` to `b`, with no more points than a solver needs.

#include <graze/detail/composite/part_manifold.hpp>
#include <graze/detail/composite/part_pairs.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
struct PartContact {
    PartSeparation<N, T> separation;  ///< At the deepest point.
    Manifold<N, T> manifold;
    bool is_back_of_b = false;  ///< It is on the back of a facet of `b`.
};

/// Returns false to stop.
template <int N, Scalar T>
using PartContactVisitor = FunctionRef<bool(const PartContact<N, T>&)>;

template <int N, Scalar T>
[[nodiscard]] bool visit_points(const PartManifold<N, T>& found, std::span<const ClipPoint<N, T>> points,
                                bool is_a_surface, T margin, PartContactVisitor<N, T> visit) {
    PartContact<N, T> contact;
    PartSeparation<N, T>& deepest = contact.separation;
    deepest.distance = unbounded<T>;
    deepest.tolerance = found.tolerance;
    deepest.normal = contact.manifold.normal = is_a_surface ? found.normal : -found.normal;
    deepest.label_a = is_a_surface ? found.on_surface : found.on_body;
    deepest.label_b = is_a_surface ? found.on_body : found.on_surface;
    contact.is_back_of_b = is_a_surface ? found.is_body_back : found.is_back_face;
    set_parts(contact.manifold, deepest.label_a, deepest.label_b);
    for (const ClipPoint<N, T>& point : points) {
        const Vec<N, T> on_a = is_a_surface ? found.surface_point(point) : point.position;
        const Vec<N, T> on_b = is_a_surface ? point.position : found.surface_point(point);
        add_point(contact.manifold, on_a, on_b, math::max(point.depth, -margin), point.id);
        if (-point.depth >= deepest.distance) continue;
        deepest.distance = -point.depth;
        deepest.point_a = on_a;
        deepest.point_b = on_b;
    }
    return visit(contact);
}

/// Of the points that are at least `least_depth` deep, those that span most, starting from the one at `first`.
template <int N, Scalar T>
[[nodiscard]] auto spanning_points(const PartManifold<N, T>& found, std::size_t first, T least_depth = -unbounded<T>) {
    using Point = ClipPoint<N, T>;
    const auto furthest = [&](const auto& measure) {
        const Point* best = &found.points[first];
        T most = measure(*best);
        for (const Point& point : found.points) {
            if (const T candidate = measure(point); candidate > most + found.tolerance && point.depth >= least_depth) {
                best = &point;
                most = candidate;
            }
        }
        return best;
    };
    InlineVector<Point, Manifold<N, T>::max_points> kept;
    const auto keep = [&](const Point* point) {
        if (point != &found.points[first]) kept.push_back(*point);
    };
    kept.push_back(found.points[first]);
    const Vec<N, T> start = kept[0].position;
    keep(furthest([&](const Point& point) { return math::distance(point.position, start); }));
    if constexpr (N == 3) {
        const Vec<3, T> sideways = math::normalize(math::cross(found.normal, kept.back().position - start));
        for (const Vec<3, T>& side : {sideways, -sideways})
            keep(furthest([&](const Point& point) { return math::dot(point.position - start, side); }));
    }
    return kept;
}

/// On uneven ground the deepest point may lie amid the others. It then gets a manifold to itself, and costs no corner.
/// So do the bumps that bear a body whose corners are only within the margin.
template <int N, Scalar T>
[[nodiscard]] GRAZE_NOINLINE bool visit_manifold(const PartManifold<N, T>& found, bool is_a_surface, T margin,
                                                 PartContactVisitor<N, T> visit) {
    using Point = ClipPoint<N, T>;
    const auto visit_all = [&](const auto& points) {
        return visit_points<N, T>(found, {points.begin(), points.end()}, is_a_surface, margin, visit);
    };
    const auto& points = found.points;
    if (points.size() <= Manifold<N, T>::max_points) return points.empty() || visit_all(points);

    const Point* corner = std::max_element(points.begin(), points.end(), [&](const Point& p, const Point& q) {
        return length_key(p.position - points[0].position) < length_key(q.position - points[0].position);
    });
    const auto outer = spanning_points(found, static_cast<std::size_t>(corner - points.begin()));
    const T bearing = found.is_planar ? -unbounded<T> : found.bearing_depth();
    const auto bears = [&](const Point& point) { return point.depth >= bearing; };
    if (!std::all_of(outer.begin(), outer.end(), bears) &&
        std::count_if(points.begin(), points.end(), bears) > std::count_if(outer.begin(), outer.end(), bears)) {
        const auto inner = spanning_points(found, 0, bearing);
        InlineVector<Point, Manifold<N, T>::max_points> rest;
        for (const Point& point : outer) {
            if (std::none_of(inner.begin(), inner.end(),
                             [&](const Point& other) { return other.position == point.position; }))
                rest.push_back(point);
        }
        return visit_all(inner) && visit_all(rest);
    }
    const auto is_deepest = [&](const Point& point) { return point.depth >= found.depth() - found.tolerance; };
    if (std::any_of(outer.begin(), outer.end(), is_deepest)) return visit_all(outer);
    if (found.is_planar) return visit_all(spanning_points(found, 0));
    return visit_all(std::span(points.begin(), 1)) && visit_all(outer);
}

}  // namespace GRAZE_NAMESPACE::detail
