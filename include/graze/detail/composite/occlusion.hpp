#pragma once

// A body that has sunk through a face may meet others beneath it: the inner walls of abutting blocks, or the underside
// of a slab. Their normals lead out of their own parts, but only to where the first face lies overhead.
//
//            +------+
//     -------|---+--|-------
//            +---|--+ -->
//                |

#include <graze/detail/composite/own_bounds.hpp>
#include <graze/detail/composite/part_manifold.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The points of a whole shape that lie furthest against and along a unit direction. It visits every part.
template <int N, Scalar T>
[[nodiscard]] GRAZE_NOINLINE std::pair<Vec<N, T>, Vec<N, T>> extreme_points(const ShapeProxy<N, T>& shape,
                                                                            const VecArg<N, T>& direction) {
    std::optional<std::pair<Vec<N, T>, Vec<N, T>>> found;
    search_parts(shape, overlapping(Aabb<N, T>::everything()), [&](const Part<N, T>& part) {
        const std::pair own{support(part.proxy, -direction), support(part.proxy, direction)};
        if (!found) found = own;
        if (math::dot(own.first - found->first, direction) < T(0)) found->first = own.first;
        if (math::dot(own.second - found->second, direction) > T(0)) found->second = own.second;
        return T(0);
    });
    return found.value_or(std::pair<Vec<N, T>, Vec<N, T>>{});
}

/// Whether some part of a shape is within `slack` of a point.
template <int N, Scalar T>
[[nodiscard]] GRAZE_NOINLINE bool has_part_at(const ShapeProxy<N, T>& shape, const VecArg<N, T>& point, T slack) {
    bool found = false;
    search_parts(shape, overlapping(Aabb<N, T>{point, point}.padded(slack)), [&](const Part<N, T>& part) {
        Vec<N, T> axis{};
        found = found || intersects(part.proxy, ConvexProxy<N, T>::point(point), slack, axis);
        return found ? stop_search<T> : T(0);
    });
    return found;
}

template <int N, Scalar T>
[[nodiscard]] T common_tolerance(const PartManifold<N, T>& a, const PartManifold<N, T>& b) {
    return math::max(math::max(a.tolerance, b.tolerance) * T(2), tolerance::placement(T(0), math::max_abs(b.anchor())));
}

/// Whether the face of `ghost` lies beneath that of `real`, which the body has gone through.
template <int N, Scalar T>
[[nodiscard]] bool lies_beneath(const PartManifold<N, T>& ghost, const PartManifold<N, T>& real,
                                const ShapeProxy<N, T>& body) {
    if (math::dot(real.normal, ghost.normal) > cos_similar<T> || !real.is_face || real.is_outline_on_body) return false;
    const T tolerance = common_tolerance(real, ghost);
    const auto is_above = [&](const Vec<N, T>& point) { return real.height_of(point) > tolerance; };
    if (std::any_of(ghost.points.begin(), ghost.points.end(),
                    [&](const ClipPoint<N, T>& point) { return is_above(ghost.surface_point(point)); }) ||
        (!ghost.is_outline_on_body && !ghost.has_outline_behind(real.anchor(), real.normal, tolerance)))
        return false;
    // One part of a body may rest on a shelf while another reaches under it.
    return real.on_body.is_same_part(ghost.on_body) || real.is_pierced ||
           real.depth() * T(8) > math::min_component(own_extents(body));
}

/// Whether the body reaches `ghost` only through the face of `real`.
template <int N, Scalar T>
[[nodiscard]] bool occludes(const PartManifold<N, T>& real, const PartManifold<N, T>& ghost,
                            const ShapeProxy<N, T>& surface, const ShapeProxy<N, T>& body) {
    if (!lies_beneath(ghost, real, body)) return false;
    const T tolerance = common_tolerance(real, ghost);
    const Vec<N, T> pushed = ghost.anchor() + ghost.normal * (tolerance * clear_tolerances<T>);
    if (!has_part_at(surface, pushed - real.normal * real.height_of(pushed), tolerance)) return false;
    // The body belongs on the side of the face, or of the middle of a slab, that most of it is on.
    const auto [low, high] = extreme_points(body, real.normal);
    const bool is_slab = math::dot(real.normal, ghost.normal) < -cos_similar<T>;
    return real.height_of(low) + real.height_of(high) >= (is_slab ? real.height_of(ghost.anchor()) : T(0)) - tolerance;
}

/// Whether the whole body gets clear of both faces sooner through that of `real`.
template <int N, Scalar T>
[[nodiscard]] bool is_shortcut(const PartManifold<N, T>& real, const PartManifold<N, T>& ghost,
                               const ShapeProxy<N, T>& body) {
    return real.depth() <= ghost.depth() && lies_beneath(ghost, real, body) &&
           -real.height_of(extreme_points(body, real.normal).first) <= ghost.depth();
}

}  // namespace GRAZE_NAMESPACE::detail
