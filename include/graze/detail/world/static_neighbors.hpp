#pragma once

#include <graze/detail/world/contact_graph.hpp>
#include <graze/detail/world/sighted_shape.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Some of the colliders that one touches, as a single shape. A part's `owner` is the slot of its contact pair,
/// or its place among the sightings if there are any.
template <int N, Scalar T>
struct StaticNeighbors {
    const ColliderTable<N, T>& colliders;
    const ContactGraph<N, T>& graph;
    std::uint32_t mover;
    std::span<const std::uint32_t> indices;       ///< Of the contact pairs.
    std::span<const Sighting<N, T>> sightings{};  ///< In place of the indices, at a seam or a portal.

    [[nodiscard]] ShapeProxy<N, T> proxy() const {
        return CompositeProxy<N, T>{.shape = this, .ops = &ops, .solid = true};
    }

    static void search(const void* shape, const PartSearch<N, T>& question, PartVisitor<N, T> visit) {
        const StaticNeighbors& neighbors = *static_cast<const StaticNeighbors*>(shape);
        PartSearch<N, T> remaining = question;
        const auto search_one = [&](const ShapeProxy<N, T>& neighbor, std::uint32_t owner) {
            if (remaining.limit < T(0)) return;
            search_parts(neighbor, remaining, [&](Part<N, T> part) {
                part.label.owner = owner;
                part.adjacency.clear_faces = 0;  // They know nothing of the other colliders.
                return remaining.limit = visit(part);
            });
        };
        for (const std::uint32_t slot : neighbors.indices)
            search_one(neighbors.colliders[neighbors.graph[slot].partner_of(neighbors.mover)].proxy(), slot);
        for (std::uint32_t place = 0; place < neighbors.sightings.size(); ++place) {
            const Collider<N, T>& collider = neighbors.colliders[neighbors.sightings[place].index];
            search_one(SightedShape<N, T>(neighbors.sightings[place], collider.shape, collider.pose).proxy(), place);
        }
    }

    static constexpr CompositeOps<N, T> ops{.bounds = [](const void* /*shape*/) { return Aabb<N, T>::everything(); },
                                            .search = search};
};

}  // namespace GRAZE_NAMESPACE::detail
