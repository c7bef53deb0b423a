#pragma once

// What a solver's body stood on, as its contact pairs remember it. See detail/composite/one_way_top.hpp for the use.

#include <graze/detail/world/collider_table.hpp>
#include <graze/detail/world/contact_graph.hpp>

namespace GRAZE_NAMESPACE::detail {

/// `is_a` says which side of the manifold the body is.
template <int N, Scalar T>
GRAZE_INLINE void add_foothold(const Manifold<N, T>& manifold, bool is_a, T drift, Footholds<N, T>& footholds) {
    if (manifold.empty() || footholds.full()) return;
    const ManifoldPoint<N, T>& point = manifold.deepest();
    footholds.push_back({is_a ? point.point_b : point.point_a, is_a ? -manifold.normal : manifold.normal, drift});
}

template <int N, Scalar T>
void carry_footholds(Footholds<N, T>& footholds, const Pose<N, T>& frame) {
    for (Foothold<N, T>& each : footholds)
        each = {frame.to_world(each.point), frame.rotation * each.normal, each.drift};
}

/// Adds those of the pair in `slot`, which may be `no_index`. Only a body has any, and not once it is teleported.
template <int N, Scalar T>
GRAZE_NOINLINE void add_footholds(const ColliderTable<N, T>& colliders, const ContactGraph<N, T>& graph,
                                  std::uint32_t body, std::uint32_t slot, Footholds<N, T>& footholds) {
    if (slot == no_index || colliders[body].look_ahead == T(0)) return;
    if (const auto* const entry = colliders.journal().find(body); entry != nullptr && entry->has_jumped) return;
    const std::uint32_t ground = graph[slot].partner_of(body);
    const auto* const moved = colliders.journal().find(ground);
    const T drift = moved == nullptr ? T(0) : colliders[ground].travel(moved->start, colliders[ground].pose);
    const ContactPair<T>& pair = graph[slot];
    const bool is_a = pair.ends[0] == body;
    for (std::uint32_t i = 0; i < pair.manifold_count; ++i) {
        const Manifold<N, T>& manifold = graph.manifolds_in(pair)[i];
        if (is_a || !pair.is_glued) add_foothold(manifold, is_a, drift, footholds);
        else add_foothold(carried(graph.frame_of(pair, i).inverse(), manifold), false, drift, footholds);
    }
}

}  // namespace GRAZE_NAMESPACE::detail
