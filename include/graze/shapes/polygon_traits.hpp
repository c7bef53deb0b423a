#pragma once

// A polygon's parts are the edges of its outline, so no normal or depth can come from an edge inside it.

#include <graze/shapes/polygon.hpp>
#include <graze/shapes/shape.hpp>

namespace graze {
namespace detail {

/// An edge from `a` to `b` with the solid on its left, between its neighbours.
template <Scalar T>
struct OutlineEdge {
    Vec<2, T> before{};
    Vec<2, T> a{};
    Vec<2, T> b{};
    Vec<2, T> after{};

    [[nodiscard]] Vec<2, T> outward() const { return math::normalize(math::perpendicular(a - b)); }

    /// Whether a unit vector is the edge's own normal, or one of those round a convex corner at its ends.
    [[nodiscard]] bool admits(const Vec<2, T>& normal) const {
        constexpr T slack = constant<T>(1e-4);
        const Vec<2, T> forward = math::normalize(b - a);
        const T lean = math::dot(normal, forward);
        if (math::abs(lean) <= slack) return math::cross(normal, forward) > T(0);
        const Vec<2, T> onward = math::normalize(lean > T(0) ? after - b : before - a);
        return math::cross(forward, onward) > T(0) && math::dot(normal, onward) <= slack;
    }

    [[nodiscard]] Vec<2, T> offset_from(const Vec<2, T>& point) const {
        const Vec<2, T> forward = math::rescaled(b - a);
        if (math::dot(point - a, forward) <= T(0)) return a - point;
        if (math::dot(point - b, forward) >= T(0)) return b - point;
        const Vec<2, T> normal = outward();
        return normal * math::dot(a - point, normal);
    }
};

}  // namespace detail

template <Scalar T>
struct detail::ShapeTraits<Polygon<2, T>> : Space<2, T> {
    static Form<2, T> form(const Polygon<2, T>& polygon) {
        return CompositeForm<2, T>{.shape = &Internals::of(polygon), .ops = &ops, .solid = true};
    }

    GRAZE_INLINE static bool contains(const Polygon<2, T>& polygon, const Vec<2, T>& point) {
        return Internals::of(polygon).contains(point);
    }

private:
    using V = Vec<2, T>;

    static const PolygonData<T>& data(const void* shape) { return *static_cast<const PolygonData<T>*>(shape); }

    static Part<2, T> interior_at(const PolygonData<T>& polygon, const V& point) {
        Part<2, T> interior{.interior = true};
        T nearest = unbounded<T>;
        polygon.search({.kind = SearchKind::Nearest, .box = {point, point}, .limit = nearest},
                       [&](const V& before, const V& a, const V& b, const V& after, std::uint32_t part) {
                           const OutlineEdge<T> edge{before, a, b, after};
                           const V offset = edge.offset_from(point);
                           const T distance = math::length(offset);
                           if (distance < nearest || (distance == nearest && part < interior.label.index)) {
                               nearest = distance;
                               const bool on_edge = distance <= tolerance::length(math::max_abs(b - a));
                               interior.form = ConvexForm<2, T>::half_space(
                                   point + offset, on_edge ? edge.outward() : math::normalize(offset));
                               interior.label.index = part;
                           }
                           return nearest;
                       });
        return interior;
    }

    static void search(const void* shape, PartSearch<2, T> search, PartVisitor<2, T> visit) {
        const PolygonData<T>& polygon = data(shape);
        if (search.probe && polygon.contains(*search.probe)) {
            search.limit = visit(interior_at(polygon, *search.probe));
            if (search.limit < T(0)) return;
        }
        polygon.search(search, [&](const V& before, const V& a, const V& b, const V& after, std::uint32_t part) {
            const OutlineEdge<T> edge{before, a, b, after};
            const auto admits = [&](const V& normal) { return edge.admits(normal); };
            return visit({.form = ConvexForm<2, T>::segment(a, b),
                          .label = {part},
                          .admits = admits,
                          .outward = edge.outward()});
        });
    }

    static constexpr CompositeOps<2, T> ops{
        .bounds = [](const void* shape) { return data(shape).bounds; },
        .search = [](const void* shape, const PartSearch<2, T>& question,
                     PartVisitor<2, T> visit) { search(shape, question, visit); },
        .moments = [](const void* shape) { return data(shape).moments; },
        .encloses = [](const void* shape, const V& point) { return data(shape).contains(point); },
        .encloses_exactly = true};
};

}  // namespace graze
