#pragma once

#include <graze/detail/proxy/validation.hpp>
#include <graze/detail/queries/triangles.hpp>

namespace GRAZE_NAMESPACE {

/// Calls `visit(triangle, part, material)` for each triangle of a 3D shape's surface that touches `region`, for decals
/// and navigation meshes. It may return false to stop. Triangles come whole, in world space and within rounding, and
/// face outwards or keep the winding of their mesh. Curves are approximated, and a half-space gives a square that
/// covers the region. A region that is NaN, infinite or inverted finds nothing; `Aabb::everything()` finds all.
template <Shape S, int N = dimension_of<S>, Scalar T = ScalarOf<S>>
void for_each_triangle(const S& shape, const std::type_identity_t<Aabb<N, T>>& region,
                       std::invocable<const Triangle<N, T>&, std::uint32_t, std::uint32_t> auto&& visit) {
    static_assert(N == 3, "graze: for_each_triangle is 3D");
    const detail::ShapeProxy<N, T> proxy = detail::proxy_of(shape);
    if (!region.is_valid() || !detail::is_finite(proxy)) return;
    detail::proxy_triangles<N, T>(proxy, region,
                                  [&](const auto&... found) { return detail::visit_and_continue(visit, found...); });
}

}  // namespace GRAZE_NAMESPACE
