#pragma once

// The edges and faces of a bounded convex proxy, as lines and triangles.

#include <graze/detail/geometry/adjacency.hpp>
#include <graze/detail/tessellation/round_surface.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A convex polygon, as a fan.
template <SurfacePen P>
void fill_corners(const P& pen, std::size_t count, bool is_reversed, const std::invocable<std::size_t> auto& corner) {
    for (std::size_t i = 2; pen.fills() && i < count; ++i)
        pen.triangle(corner(std::size_t{0}), corner(is_reversed ? i : i - 1), corner(is_reversed ? i - 1 : i));
}

/// Also of one or two corners.
template <SurfacePen P>
void outline_corners(const P& pen, std::size_t count, const std::invocable<std::size_t> auto& corner) {
    if (count == 1) return pen.point(corner(std::size_t{0}));
    for (std::size_t i = count == 2 ? 1 : 0; i < count; ++i) pen.line(corner(i), corner((i + 1) % count));
}

/// `corner(bits)` has one bit for each axis on whose upper side it lies.
template <SurfacePen P>
void outline_box(const P& pen, const std::invocable<unsigned> auto& corner) {
    constexpr unsigned count = 1U << unsigned{P::dimension};
    for (unsigned bits = 0; bits < count; ++bits) {
        for (unsigned axis = 1; axis < count; axis *= 2) {
            if ((bits & axis) == 0) pen.line(corner(bits), corner(bits | axis));
        }
    }
}

template <int N, Scalar T, SurfacePen P>
void draw_box(const P& pen, const ConvexProxy<N, T>& box, Adjacency neighbors) {
    constexpr std::array<std::array<unsigned, 4>, 6> faces{
        {{0, 1, 3, 2}, {4, 6, 7, 5}, {0, 4, 5, 1}, {2, 3, 7, 6}, {0, 2, 6, 4}, {1, 5, 7, 3}}};
    std::array<Vec<N, T>, std::size_t{1} << N> corners{};
    for (unsigned bits = 0; bits < corners.size(); ++bits)
        corners[bits] =
            box.origin + math::multiply(box.axes, corner_of(Aabb<N, T>{-box.half_extents, box.half_extents}, bits));
    // The first face is the whole of a 2D box, seen from above, and the underside of a 3D one.
    const bool is_reversed = is_mirrored(box) != (N == 3);
    for (std::size_t face = 0; face < (N == 2 ? 1 : faces.size()); ++face) {
        if (N == 3 && neighbors.is_covered(2 - static_cast<int>(face / 2), face % 2 != 0)) continue;
        fill_corners(pen, 4, is_reversed, [&](std::size_t i) { return corners[faces[face][i]]; });
    }
    outline_box(pen, [&](unsigned bits) { return corners[bits]; });
}

template <int N, Scalar T, SurfacePen P>
void draw_hull(const P& pen, const ConvexProxy<N, T>& proxy) {
    const Polytope<N, T>& hull = proxy.hull();
    const auto vertex = [&](std::size_t i) { return proxy.origin + math::multiply(proxy.axes, hull.vertices[i]); };
    const bool is_reversed = is_mirrored(proxy);
    if constexpr (N == 2) {
        fill_corners(pen, hull.vertices.size(), is_reversed, vertex);
    } else {
        for (std::size_t face = 0; face < hull.face_count; ++face) {
            const std::span<const std::uint32_t> corners = hull.corners(face);
            fill_corners(pen, corners.size(), is_reversed, [&](std::size_t i) { return vertex(corners[i]); });
        }
    }
    if (hull.edges.empty()) outline_corners(pen, hull.vertices.size(), vertex);
    for (const PolytopeEdge& edge : hull.edges) pen.line(vertex(edge.from), vertex(edge.to));
}

template <int N, Scalar T, SurfacePen P>
void draw_triangle(const P& pen, const ConvexProxy<N, T>& proxy) {
    const std::array<Vec<N, T>, 3> corners{proxy.origin, proxy.origin + proxy.axes[0], proxy.origin + proxy.axes[1]};
    const auto corner = [&](std::size_t i) { return corners[i]; };
    fill_corners(pen, 3, N == 2 && is_mirrored(proxy), corner);
    outline_corners(pen, 3, corner);
}

/// Not for half-spaces. The faces of a box that `neighbors` cover are not filled.
template <int N, Scalar T, SurfacePen P>
void draw_bounded(const P& pen, const ConvexProxy<N, T>& proxy, int circle_segments, Adjacency neighbors = {}) {
    const Aabb<N, T> core = core_bounds(proxy);
    if (proxy.radius == T(0) && core.min == core.max) return pen.point(proxy.origin + core.min);
    // A radius makes any core curved.
    switch (proxy.radius > T(0) ? CoreKind::Curved : proxy.kind) {
        case CoreKind::Segment: return pen.line(proxy.origin, proxy.origin + proxy.axes[0]);
        case CoreKind::Triangle: return draw_triangle(pen, proxy);
        case CoreKind::Box: return draw_box(pen, proxy, neighbors);
        case CoreKind::Hull: return draw_hull(pen, proxy);
        default: return RoundSurface<N, T, P>(pen, proxy, circle_segments).draw();
    }
}

}  // namespace GRAZE_NAMESPACE::detail
