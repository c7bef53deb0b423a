#pragma once

// Which of two triangles a ray should report where it meets both at one point.
//
//              \ ray
//               v
//       --------o--------  floor       The wall is wholly behind the floor's plane, and the floor reaches in front of
//               |                      the wall's, so the floor hides the wall. At a ridge each is behind the other,
//               | wall                 and in a valley neither is.

#include <graze/detail/geometry/ray_triangle.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The least and greatest of -1, 0 and 1 for the corners that are behind, in and in front of a plane.
template <Scalar T>
[[nodiscard]] std::array<int, 2> sides_of_plane(const TriangleCorners<T>& corners, const Vec<3, T>& point,
                                                const Vec<3, T>& normal, T slack) {
    // The plane may be that of a much smaller triangle, whose rounding tilts it. This is a twentieth of a degree.
    constexpr T max_tilt = constant<T>(0x1p-10);
    std::array<int, 2> range{1, -1};
    for (const Vec<3, T>& corner : corners) {
        const T height = math::dot(corner - point, normal);
        const T allowed = slack + math::max_abs(corner - point) * max_tilt;
        const int side = int{height > allowed} - int{height < -allowed};
        range = {side < range[0] ? side : range[0], side > range[1] ? side : range[1]};
    }
    return range;
}

/// Whether `cover` hides `triangle` from a ray that meets both at `point`, to within `slack`.
template <Scalar T>
[[nodiscard]] bool hides(const TriangleCorners<T>& cover, const TriangleCorners<T>& triangle, const Ray<3, T>& ray,
                         const Vec<3, T>& point, T slack) {
    const auto normal = [&](const TriangleCorners<T>& corners) { return triangle_hit(ray, corners, T(0)).normal; };
    const Vec<3, T> cover_normal = normal(cover);
    // A triangle without area, or one that the ray runs along, covers nothing.
    if (triangle_normal(cover[1] - cover[0], cover[2] - cover[0]) == Vec<3, T>{} ||
        !(math::dot(cover_normal, math::rescaled(ray.direction)) < T(0)))
        return false;
    const auto [lowest, highest] = sides_of_plane(triangle, point, cover_normal, slack);
    if (lowest >= 0 || highest > 0) return false;
    const Vec<3, T> hidden_normal = normal(triangle);
    const bool is_edge_on = !(math::dot(hidden_normal, math::rescaled(ray.direction)) < T(0));
    return is_edge_on || sides_of_plane(cover, point, hidden_normal, slack)[1] > 0;
}

}  // namespace GRAZE_NAMESPACE::detail
