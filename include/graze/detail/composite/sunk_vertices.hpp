#pragma once

// A thin body that has gone in at a slant has its tip beneath a part that it does not touch, and which so gives no
// point. Such vertices are looked for afterwards, by a ray from above.
//
//           / /                 The plank crosses part P. Its depth is measured under Q.
//     ---o-/-/----
//     Q ^ / /  P
//       |/ /
//       v_/

#include <graze/detail/composite/face_contact.hpp>
#include <graze/detail/composite/part_raycast.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
void add_sunk_vertex(const ShapeProxy<N, T>& surface, const ConvexProxy<N, T>& body, const FaceCorner<N, T>& corner,
                     std::uint32_t key, std::span<const PartManifold<N, T>> all, PartManifold<N, T>& manifold) {
    const Vec<N, T> normal = manifold.normal;
    const Vec<N, T> vertex = body.origin + (corner.position - normal * body.radius);
    const T depth = math::dot(manifold.anchor() - vertex, normal);
    if (depth <= body.radius + manifold.tolerance * clear_tolerances<T>) return;
    // One that is just under the top of a step may be far behind its riser.
    if (std::any_of(all.begin(), all.end(),
                    [&](const PartManifold<N, T>& other) { return other.has_point_at(vertex); }))
        return;
    // The part over it has had its say, if the body touches that.
    if (Vec<N, T> axis{}; manifold.evidence != Evidence::Crossing &&
                          intersects(body, as_part(ConvexProxy<N, T>::point(vertex + normal * depth)), T(0), axis))
        return;

    // A surface that is more than half the depth off the plane is another one, such as the floor beside a kerb.
    const auto hit = raycast_proxy(Ray<N, T>{vertex + normal * (depth + depth * half<T>), -normal, depth}, surface);
    if (!hit || hit->started_inside || math::dot(hit->normal, normal) <= cos_parallel<T>) return;
    manifold.add({vertex, depth + depth * half<T> - hit->t, corner_label(corner.id, 1) + key});
}

/// `all` are the body's manifolds, with this one among them.
template <int N, Scalar T>
GRAZE_NOINLINE void add_sunk_vertices(const ShapeProxy<N, T>& surface, const ConvexProxy<N, T>& body,
                                      IncidentFace<N, T>& incident, std::uint32_t key,
                                      std::type_identity_t<std::span<const PartManifold<N, T>>> all,
                                      PartManifold<N, T>& manifold) {
    for (const FaceCorner<N, T>& corner : incident.against(body, manifold.normal).corners)
        add_sunk_vertex(surface, body, corner, key, all, manifold);
    if (body.kind == CoreKind::Point || body.kind > CoreKind::Box)
        add_sunk_vertex(surface, body, {core_support(body, -manifold.normal), UINT32_MAX}, key, all, manifold);
}

}  // namespace GRAZE_NAMESPACE::detail
