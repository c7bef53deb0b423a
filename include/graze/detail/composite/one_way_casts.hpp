#pragma once

// Which hits on a one-way tile count: those that leave the shape where the tile has a contact with it.

#include <graze/detail/composite/exposure.hpp>
#include <graze/detail/composite/one_way_passage.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Whether `tile`, a one-way part of `whole`, holds a rider that meets it so. The hit's point and normal are the
/// tile's. A rider that reaches below the top, as a tilted plank does, is held only by an edge that no neighbor hides.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY GRAZE_NOINLINE bool holds_at(const ShapeProxy<N, T>& whole, const Part<N, T>& tile,
                                                          const Rider<N, T>& rider, const CastHit<N, T>& hit) {
    if (rider.proxy.kind == CoreKind::HalfSpace) return false;
    const auto top = OneWayTop<N, T>::of(tile, rider.proxy);
    const T max_depth = rider.max_depth(tile);
    if (hit.depth > max_depth || !top.admits(hit.normal, one_way_up(tile))) return false;
    if (top.depth <= max_depth) return true;
    if (!may_lean_on_edge(rider, tile, top)) return false;
    const T rise = math::dot(support(tile.proxy, hit.normal) - hit.point, hit.normal);
    return exposure_of(whole, tile, hit.point + hit.normal * rise, hit.normal, hit.tolerance) <= Exposure::Grazing;
}

/// A part and the shape that it belongs to, in one frame.
template <int N, Scalar T>
struct PartOf {
    const ShapeProxy<N, T>& whole;
    const Part<N, T>& part;
};

/// Whether a hit of `a` on `b` counts, where one of the two is one-way. `a` has moved by `shift` to get there, and the
/// hit's depth is that of the parts themselves, without a skin.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY GRAZE_NOINLINE bool is_one_way_hit(const PartOf<N, T>& a, const VecArg<N, T>& shift,
                                                                const PartOf<N, T>& b, CastHit<N, T> hit) {
    const bool is_on_b = is_one_way(b.part);
    const PartOf<N, T>& ground = is_on_b ? b : a;
    const PartOf<N, T>& body = is_on_b ? a : b;
    if (is_one_way(body.part) || body.part.interior) return false;
    ConvexProxy<N, T> rider = body.part.proxy;
    const Vec<N, T> offset = is_on_b ? shift : -shift;
    rider.origin += offset;
    if (!is_on_b) {
        hit.point -= shift + hit.normal * hit.depth;
        hit.normal = -hit.normal;
    }
    if (!holds_at(ground.whole, ground.part, {rider, body.whole}, hit)) return false;
    const Vec<N, T> top = OneWayTop<N, T>::of(ground.part, rider).normal;
    if (is_passing_through(body.whole, offset, ground.whole, ground.part, top)) return false;
    // A shape of parts that is halfway through does not hang by an inner face.
    const Vec<N, T> on_body = hit.point - offset - hit.normal * hit.depth;
    return exposure_of(body.whole, body.part, on_body, -hit.normal, hit.tolerance) != Exposure::Buried;
}

}  // namespace GRAZE_NAMESPACE::detail
