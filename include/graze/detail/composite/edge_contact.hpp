#pragma once

// A convex edge of a surface is often made of many short ones. A shape that lies across it can leave each of those
// along the edge, past an end that is no real corner. So the edge is taken as a whole line, and the manifold is then
// cut to the piece that belongs to this part.

#include <graze/detail/composite/part_face.hpp>
#include <graze/detail/composite/part_manifold.hpp>
#include <graze/detail/convex/manifold/manifold.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The manifold of two convex proxies, from the first to the second, added to `result`.
template <int N, Scalar T>
void add_convex_manifold(const ConvexProxy<N, T>& a, const ConvexProxy<N, T>& b, const Separation<N, T>& contact,
                         T margin, std::uint32_t key, PartManifold<N, T>& result) {
    Manifold<N, T> manifold;
    build_manifold(a, b, contact, margin, manifold);
    for (const ManifoldPoint<N, T>& point : manifold.points) result.add({point.point_b, point.depth, point.id + key});
}

/// An edge of a face, in the world. In 2D it is a point.
template <int N, Scalar T>
struct FaceEdge {
    Vec<N, T> start;
    Vec<N, T> direction;
    T length;
    T radius;

    [[nodiscard]] static FaceEdge of(const ConvexProxy<N, T>& part, const PartFace<N, T>& face, std::size_t edge) {
        const Vec<N, T> line = face.end_of(edge).position - face.corners[edge].position;
        return {part.origin + face.corners[edge].position, math::normalize(line), math::length(line), part.radius};
    }

    [[nodiscard]] T along(const Vec<N, T>& point) const { return math::dot(point - start, direction); }

    [[nodiscard]] ConvexProxy<N, T> between(T from, T to) const {
        if constexpr (N == 2) return as_part(ConvexProxy<N, T>::point(start, radius));
        else return as_part(ConvexProxy<N, T>::segment(start + direction * from, start + direction * to, radius));
    }

    /// A piece of the line whose ends are so far beyond `other` that neither is a shorter way out.
    [[nodiscard]] ConvexProxy<N, T> line_past(const ConvexProxy<N, T>& other) const {
        const Aabb<N, T> box = bounds_of(other);
        const T reach = math::length(box.half_extents()) * T(3) + radius;
        return between(along(box.center()) - reach, along(box.center()) + reach);
    }

    /// Adds what lies on this edge of the manifold with its whole line, which has one point or two.
    void add_own_points(const PartManifold<N, T>& of_line, PartManifold<N, T>& result) const {
        ClipPoint<N, T> low = of_line.points[0];
        ClipPoint<N, T> high = low;
        for (const ClipPoint<N, T>& point : of_line.points) {
            if (along(point.position) < along(low.position)) low = point;
            if (along(point.position) > along(high.position)) high = point;
        }
        const T from = along(low.position);
        const T to = along(high.position);
        const T slack = tolerance::placement(length, math::max_abs(start)) + result.tolerance;
        if (to < -slack || from > length + slack) return;
        const auto at = [&](T place, std::uint32_t id) {
            const T t = to > from ? math::clamp((place - from) / (to - from), T(0), T(1)) : T(0);
            return ClipPoint<N, T>{math::lerp(low.position, high.position, t), low.depth + (high.depth - low.depth) * t,
                                   id};
        };
        result.add(at(T(0), low.id));
        result.add(at(length, high.id));
    }
};

/// The contact of the rider with an edge of `face` whose normal leads out of the whole, if there is one that is no
/// deeper than `max_depth`. It has no points if they all belong to neighbors.
template <int N, Scalar T>
[[nodiscard]] GRAZE_NOINLINE std::optional<PartManifold<N, T>> find_edge_contact(const ShapeProxy<N, T>& whole,
                                                                                 const Part<N, T>& part,
                                                                                 const PartFace<N, T>& face,
                                                                                 const Rider<N, T>& rider, T margin,
                                                                                 T max_depth, std::uint32_t key) {
    const ConvexProxy<N, T>& other = rider.proxy;
    std::optional<std::pair<FaceEdge<N, T>, Separation<N, T>>> best;
    for (std::size_t index = 0; index < face.corners.size(); ++index) {
        if (!face.may_be_convex(index)) continue;
        const auto edge = FaceEdge<N, T>::of(part.proxy, face, index);
        if (Vec<N, T> axis{}; !intersects(edge.between(T(0), edge.length), other, margin, axis)) continue;
        Separation<N, T> contact = closest_features(edge.line_past(other), other, margin);
        contact.tolerance = math::max(contact.tolerance, tolerance::placement(edge.length, math::max_abs(edge.start)));
        const T rise = math::dot(contact.normal, face.normal);
        if (!contact.is_within(margin) || rise > cos_parallel<T> || -contact.distance >= max_depth ||
            (face.is_only_side && rise < -min_lean<T>))
            continue;
        // At its very end, the edge may meet a wall.
        const T inset = edge.length / T(16);
        const T place = math::clamp(edge.along(contact.point_a), inset, edge.length - inset);
        const Vec<N, T> point = edge.start + (edge.direction * place + contact.normal * edge.radius);
        if (is_behind(part.proxy, point, contact.normal, contact.tolerance * T(2)) &&
            exposure_of(whole, part, point, contact.normal, contact.tolerance, &rider) == Exposure::Exposed) {
            best = {edge, contact};
            max_depth = -contact.distance;
        }
    }
    if (!best) return {};
    const auto& [edge, contact] = *best;
    PartManifold<N, T> of_line(contact.normal, contact.tolerance);
    PartManifold<N, T> result = of_line;
    add_convex_manifold(edge.line_past(other), other, contact, margin, key, of_line);
    edge.add_own_points(of_line, result);
    return result;
}

}  // namespace GRAZE_NAMESPACE::detail
