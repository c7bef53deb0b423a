#pragma once

#include <algorithm>
#include <graze/detail/core/ascending.hpp>
#include <graze/detail/core/scratch.hpp>
#include <graze/detail/world/collide_pair.hpp>
#include <graze/detail/world/footholds.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Takes out the ghost contacts that a collider has with the internal edges between separate static ones, by colliding
/// it with all those that it touches as one shape.
template <int N, Scalar T>
class StaticGhostFilter {
public:
    explicit StaticGhostFilter(std::pmr::memory_resource* memory)
        : movers_(memory),
          slots_(memory),
          found_(memory),
          order_(memory),
          manifolds_(memory),
          sightings_(memory),
          frames_(memory) {}

    /// Notes a contact pair that has been found, changed or lost.
    GRAZE_INLINE void note(ColliderTable<N, T>& colliders, const ContactPair<T>& contact_pair) {
        const bool first_is_static = colliders[contact_pair.ends[0]].is_static;
        if (first_is_static != colliders[contact_pair.ends[1]].is_static)
            note_mover(colliders, contact_pair.ends[first_is_static ? 1 : 0]);
    }

    GRAZE_INLINE void note_mover(ColliderTable<N, T>& colliders, std::uint32_t mover) {
        if (colliders[mover].needs_ghost_filter) return;
        Collider<N, T>& collider = colliders.writable(mover);
        movers_.push_back(mover);
        collider.needs_ghost_filter = true;
    }

    void filter(ColliderTable<N, T>& colliders, ContactGraph<N, T>& graph, const Gluing<N, T>& gluing) {
        for (const std::uint32_t mover : movers_) {
            colliders.writable(mover).needs_ghost_filter = false;
            slots_.clear();
            if (gather(colliders, graph, mover)) filter_one(colliders, graph, gluing, mover);
        }
        movers_.clear();
    }

private:
    template <class>
    friend struct Stored;

    struct Found {
        Manifold<N, T> manifold;
        Pose<N, T> frame{};
    };

    /// Lists the mover's contacts with static colliders. False if they are all their own, and agree on one normal.
    bool gather(const ColliderTable<N, T>& colliders, ContactGraph<N, T>& graph, std::uint32_t mover) {
        bool any_filtered = false;
        bool all_agree = true;
        bool is_glued = false;
        Vec<N, T> first{};
        graph.for_each_of(mover, [&](std::uint32_t slot) {
            const ContactPair<T>& contact_pair = graph[slot];
            const Collider<N, T>& partner = colliders[contact_pair.partner_of(mover)];
            // A seam or a portal cuts any floor in two, and a body must pass that edge too.
            const bool is_ground = partner.is_static || (contact_pair.is_glued && colliders[mover].look_ahead > T(0) &&
                                                         partner.look_ahead == T(0));
            if (!is_ground || partner.sensor || colliders[mover].sensor || !contact_pair.allowed ||
                contact_pair.time_of_impact < T(1))
                return;
            slots_.push_back(slot);
            any_filtered = any_filtered || contact_pair.filtered;
            is_glued = is_glued || contact_pair.is_glued;
            for (std::uint32_t i = 0; i < contact_pair.manifold_count; ++i) {
                Vec<N, T> normal = graph.manifolds_of(contact_pair)[i].normal;
                if (contact_pair.ends[0] != mover)
                    normal =
                        contact_pair.is_glued ? graph.frame_of(contact_pair, i).rotation.unrotate(-normal) : -normal;
                if (first == Vec<N, T>{}) first = normal;
                all_agree = all_agree && math::max_abs(normal - first) <= same_normal_error<T>();
            }
        });
        return any_filtered || ((slots_.size() > 1 || is_glued) && !all_agree);
    }

    /// Whether the pair has the same manifolds already. Keeping those keeps the ids of their points.
    [[nodiscard]] bool is_unchanged(const ContactPair<T>& contact_pair, const Manifold<N, T>* present) const {
        if (contact_pair.filtered || contact_pair.manifold_count != manifolds_.size()) return false;
        return std::all_of(manifolds_.begin(), manifolds_.end(), [&](const Manifold<N, T>& fresh) {
            return math::dot(fresh.normal, (present++)->normal) > T(1) - tolerance::length(T(4));
        });
    }

    /// Leaves the list empty unless some contact is through a seam or a portal.
    void list_sightings(const ColliderTable<N, T>& colliders, const ContactGraph<N, T>& graph,
                        const Gluing<N, T>& gluing, std::uint32_t mover) {
        sightings_.clear();
        const auto is_glued = [&](std::uint32_t slot) { return graph[slot].is_glued; };
        if (!gluing || std::none_of(slots_.begin(), slots_.end(), is_glued)) return;
        for (const std::uint32_t slot : slots_) {
            const std::uint32_t partner = graph[slot].partner_of(mover);
            if (!is_glued(slot)) sightings_.push_back({partner});
            else
                for_each_sighting_of(gluing, colliders, mover, partner,
                                     [&](const Sighting<N, T>& sighting) { sightings_.push_back(sighting); });
        }
    }

    /// `contact` is from the mover to one of its neighbors.
    void keep(const ColliderTable<N, T>& colliders, const ContactGraph<N, T>& graph, std::uint32_t mover,
              const PartContact<N, T>& contact) {
        const std::uint32_t owner = contact.separation.label_b.owner;
        const Sighting<N, T>* const sighting = sightings_.empty() ? nullptr : &sightings_[owner];
        const std::uint32_t slot = sighting == nullptr ? owner : graph.find(mover, sighting->index);
        const Collider<N, T>& partner = colliders[graph[slot].partner_of(mover)];
        if (!contact.separation.is_within(colliders[mover].reach_to(partner))) return;
        order_.push_back(std::uint64_t{slot} << 32U | found_.size());
        Found& found = found_.push_back({contact.manifold});
        fill_materials(found.manifold, colliders[mover].material, partner.material);
        const bool is_mover_a = graph[slot].ends[0] == mover;
        if (!is_mover_a) swap_sides(found.manifold);
        if (sighting == nullptr) return;
        found.frame = is_mover_a ? sighting->frame : sighting->frame.inverse();
        if (!is_mover_a) found.manifold = carried(found.frame, found.manifold);
    }

    void filter_one(const ColliderTable<N, T>& colliders, ContactGraph<N, T>& graph, const Gluing<N, T>& gluing,
                    std::uint32_t mover) {
        found_.clear();
        order_.clear();
        T margin = colliders[mover].margin;
        Footholds<N, T> footholds;
        for (const std::uint32_t slot : slots_) {
            const Collider<N, T>& partner = colliders[graph[slot].partner_of(mover)];
            margin = math::max(margin, colliders[mover].reach_to(partner));
            if (partner.may_be_one_way) add_footholds(colliders, graph, mover, slot, footholds);
        }
        list_sightings(colliders, graph, gluing, mover);
        const StaticNeighbors<N, T> neighbors{
            colliders, graph, mover, std::span(slots_).first(sightings_.empty() ? slots_.size() : 0), sightings_};
        ShapeProxy<N, T> shape = colliders[mover].proxy();
        shape.footholds = &footholds;
        for_each_part_contact(shape, neighbors.proxy(), margin, Merging::Parallel,
                              [&](const PartContact<N, T>& contact) {
                                  keep(colliders, graph, mover, contact);
                                  return true;
                              });

        std::sort(slots_.begin(), slots_.end(), Ascending{});
        std::sort(order_.begin(), order_.end(), Ascending{});
        const std::uint64_t* next = order_.begin();
        for (const std::uint32_t slot : slots_) {
            manifolds_.clear();
            frames_.clear();
            for (; next != order_.end() && *next >> 32U == slot; ++next) {
                manifolds_.push_back(found_[*next & UINT32_MAX].manifold);
                if (graph[slot].is_glued) frames_.push_back(found_[*next & UINT32_MAX].frame);
            }
            ContactPair<T>& contact_pair = graph[slot];
            if (!is_unchanged(contact_pair, graph.manifolds_of(contact_pair))) {
                const bool is_glued = contact_pair.is_glued;
                graph.set_manifolds(contact_pair, manifolds_, T(1));
                if (is_glued) graph.set_frames(contact_pair, frames_);
                contact_pair.filtered = true;
            }
        }
    }

    Array<std::uint32_t> movers_;
    Scratch<std::uint32_t> slots_;
    Scratch<Found> found_;
    Scratch<std::uint64_t> order_;  // Each one's slot in the high half, and its place in the low.
    Scratch<Manifold<N, T>> manifolds_;
    Scratch<Sighting<N, T>> sightings_;
    Scratch<Pose<N, T>> frames_;
};

}  // namespace GRAZE_NAMESPACE::detail
