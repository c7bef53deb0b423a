#pragma once

// The surface of any shape as triangles: each of its parts near a region is tessellated, as for debug drawing.

#include <graze/detail/queries/overlaps.hpp>
#include <graze/detail/tessellation/convex_surface.hpp>
#include <graze/shapes/triangle.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Takes a triangle, its part and its material, and returns false to stop.
template <int N, Scalar T>
using SurfaceVisitor = FunctionRef<bool(const Triangle<N, T>&, std::uint32_t, std::uint32_t)>;

/// A `SurfacePen` that passes on the triangles of one part that touch a region.
template <Scalar T>
struct TrianglePen {
    using V = Vec<3, T>;
    static constexpr int dimension = 3;

    const Aabb<3, T>& region;
    const PartLabel& label;
    SurfaceVisitor<3, T> visit;
    bool& goes_on;
    const ShapeProxy<3, T>& whole;

    [[nodiscard]] bool fills() const { return goes_on; }
    void line(const V& /*a*/, const V& /*b*/) const {}
    void point(const V& /*position*/) const {}

    void triangle(const V& a, const V& b, const V& c) const {
        if (goes_on && a != b && b != c && c != a && touches_region(a, b, c) && !is_between_tiles(a, b, c))
            goes_on = visit({a, b, c}, label.index, label.material);
    }

private:
    /// A tile is convex, so it hides all of a triangle of its neighbor's if it hides the corners.
    [[nodiscard]] bool is_between_tiles(const V& a, const V& b, const V& c) const {
        if (!has_shaped_tiles(whole)) return false;
        const T size = math::max(math::max_abs(b - a), math::max_abs(c - a));
        const T step = tolerance::placement(size, math::max_abs(a)) * clear_tolerances<T>;
        const V center = a + ((b - a) + (c - a)) / T(3);
        const V outward = math::normalize(triangle_normal(b - a, c - a)) * step;
        const auto is_hidden = [&](const V& corner) {
            // The corner itself may be on the side of the next cell, and the neighbor may slope away from it.
            constexpr T inset = constant<T>(1.0 / 64);
            return encloses(whole, math::lerp(corner, center, inset) + outward);
        };
        return is_hidden(a) && is_hidden(b) && is_hidden(c);
    }

    [[nodiscard]] bool touches_region(const V& a, const V& b, const V& c) const {
        const Aabb<3, T> bounds = Aabb<3, T>{a, a}.merged(b).merged(c);
        if (region.encloses(bounds)) return true;
        // The tolerance of the test grows with the box, so a vast region is cut down first.
        const Aabb<3, T> shared{math::max(region.min, bounds.min), math::min(region.max, bounds.max)};
        return region.intersects(bounds) &&
               proxies_overlap<3, T>(ConvexProxy<3, T>::box(shared), ConvexProxy<3, T>::triangle(a, b, c), {});
    }
};

/// A square of a half-space's plane that covers the region, as far as that is within `max_coordinate`.
template <Scalar T>
void draw_plane(const TrianglePen<T>& pen, const ConvexProxy<3, T>& proxy) {
    using V = Vec<3, T>;
    const V limit(max_coordinate<T>);
    const Aabb<3, T> region{math::clamp(pen.region.min, -limit, limit), math::clamp(pen.region.max, -limit, limit)};
    const V& normal = proxy.plane_normal();
    const V center = region.center() + normal * (math::dot(proxy.origin - region.center(), normal) + proxy.radius);
    const V u = math::normalize(math::perpendicular(normal)) * math::length(region.half_extents());
    const V v = math::cross(normal, u);
    pen.triangle(center - u - v, center + u - v, center + u + v);
    pen.triangle(center - u - v, center + u + v, center - u + v);
}

/// False if `visit` stopped it.
template <int N, Scalar T>
bool proxy_triangles(const ShapeProxy<N, T>& proxy, const Aabb<N, T>& region, SurfaceVisitor<N, T> visit) {
    // The chords of a circle then lie within half a percent of its radius.
    constexpr int circle_segments = 32;
    bool goes_on = true;
    search_parts(proxy, overlapping(region), [&](const Part<N, T>& part) {
        const TrianglePen<T> pen{region, part.label, visit, goes_on, proxy};
        if (part.proxy.kind == CoreKind::HalfSpace) draw_plane(pen, part.proxy);
        else if (with_tolerance(bounds_of(part.proxy)).intersects(region))
            draw_bounded(pen, part.proxy, circle_segments, part.adjacency);
        return goes_on ? T(0) : stop_search<T>;
    });
    return goes_on;
}
GRAZE_ENTRY_POINT_IN(3, proxy_triangles);

}  // namespace GRAZE_NAMESPACE::detail
