#pragma once

// Draws a shape proxy as lines and triangles. Every shape is a set of convex parts, which are tessellated one by one.

#include <graze/detail/builders/triangulation.hpp>
#include <graze/detail/core/memory.hpp>
#include <graze/detail/debug/pen.hpp>
#include <graze/detail/shapes/shape_view.hpp>
#include <graze/detail/tessellation/convex_surface.hpp>
#include <graze/shapes/compound.hpp>
#include <graze/shapes/polygon.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The point of the plane that is nearest to the center of the region, if that has one.
template <int N, Scalar T>
[[nodiscard]] Vec<N, T> center_of_plane(const Pen<N, T>& pen, const ConvexProxy<N, T>& proxy) {
    const Vec<N, T> focus = pen.focus().value_or(proxy.origin);
    return focus + proxy.plane_normal() * (math::dot(proxy.origin - focus, proxy.plane_normal()) + proxy.radius);
}

/// In 2D the boundary over a band of the solid; in 3D a ruled square of the boundary.
template <int N, Scalar T>
void draw_half_space(const Pen<N, T>& pen, const ConvexProxy<N, T>& proxy) {
    using V = Vec<N, T>;
    const V& normal = proxy.plane_normal();
    const V center = center_of_plane(pen, proxy);
    const V u = math::normalize(math::perpendicular(normal)) * pen.reach();
    if constexpr (N == 2) {
        const T submerged = pen.focus() ? math::max(math::dot(center - *pen.focus(), normal), T(0)) : T(0);
        const V down = normal * -(pen.reach() + submerged);
        const std::array<V, 4> corners{center - u, center + u, center + u + down, center - u + down};
        fill_corners(pen, 4, false, [&](std::size_t i) { return corners[i]; });
        pen.line(center - u, center + u);
    } else {
        const V v = math::cross(normal, u);
        const std::array<V, 4> corners{center - u - v, center + u - v, center + u + v, center - u + v};
        fill_corners(pen, 4, false, [&](std::size_t i) { return corners[i]; });
        constexpr int lines_per_side = 4;
        for (int i = -lines_per_side; i <= lines_per_side; ++i) {
            const T fraction = T(i) / T(lines_per_side);
            pen.line(center + u * fraction - v, center + u * fraction + v);
            pen.line(center + v * fraction - u, center + v * fraction + u);
        }
    }
    pen.normal(center, normal);
}

template <int N, Scalar T>
void draw_convex(const Pen<N, T>& pen, const ConvexProxy<N, T>& proxy) {
    if (proxy.kind == CoreKind::HalfSpace) return draw_half_space(pen, proxy);
    draw_bounded(pen, proxy, pen.options().circle_segments);
}

/// A polygon's parts are only its edges, so its inside has to be found through the shapes that wrap it.
template <Scalar T>
void fill_polygons(const Pen<2, T>& pen, const ShapeView& view, Placement<2, T> placement) {
    if (view.wrapper == Wrapper::Placing) placement = placement * Placement<2, T>::of(view.as<Pose<2, T>>());
    if (view.wrapper == Wrapper::Scaling) placement = placement * Placement<2, T>::scaling(view.as<Vec<2, T>>());
    if (view.wrapper != Wrapper::Bare) return fill_polygons(pen, view.inner(), placement);

    if (const auto* compound = view.get_if<Compound<2, T>>()) {
        for (const CompoundChild<2, T>& child : compound->children())
            fill_polygons(pen, view_of(child.shape), placement * Placement<2, T>::of(child.pose));
    } else if (const auto* polygon = view.get_if<Polygon<2, T>>()) {
        const PolygonData<T>& data = Internals::of(*polygon);
        if (!pen.sees(placement.to_world(data.bounds))) return;
        // The polygon's own memory may be an arena, which would grow with every frame.
        const Triangulation<T> area = Triangulator<T>::run(data.boundary, default_memory());
        for (std::size_t first = 0; first < area.corners.size(); first += 3) {
            fill_corners(pen, 3, placement.mirrored,
                         [&](std::size_t i) { return placement.to_world(area.vertices[area.corners[first + i]]); });
        }
    }
}

/// `proxy` is that of the shape that `view` shows, at `pose`.
template <int N, Scalar T>
void draw_proxy(const Pen<N, T>& pen, const ShapeProxy<N, T>& proxy, [[maybe_unused]] const ShapeView& view,
                [[maybe_unused]] const Pose<N, T>& pose) {
    const Aabb<N, T> box = bounds_of(proxy);
    if (!pen.sees(box)) return;
    if constexpr (N == 2) {
        if (proxy.composite.solid && pen.fills()) fill_polygons(pen, view, Placement<2, T>::of(pose));
    }
    search_parts(proxy, overlapping(pen.options().region), [&](const Part<N, T>& part) {
        draw_convex(pen, part.proxy);
        return T(0);
    });
    if (proxy.convex.kind == CoreKind::HalfSpace) pen.label(center_of_plane(pen, proxy.convex));
    else pen.label(is_bounded(box) ? box.center() : pen.focus().value_or(Vec<N, T>{}));
}

template <int N, Scalar T>
std::optional<Error> check_and_draw(const Pen<N, T>& pen, const ShapeProxy<N, T>& proxy, const ShapeView& view) {
    if (const std::optional<Error> error = pen.find_error()) return error;
    const std::optional<ShapeError> error = find_shape_error(proxy);
    if (error == ShapeError::NotFinite) return Error(ErrorCode::NotFinite, "the shape has a NaN or an infinity");
    if (error == ShapeError::Negative) return Error(ErrorCode::BadArgument, "the shape has a negative size");
    if (error) return Error(ErrorCode::OutOfRange, "the shape reaches beyond max_coordinate");
    draw_proxy(pen, proxy, view, {});
    return {};
}

}  // namespace GRAZE_NAMESPACE::detail
