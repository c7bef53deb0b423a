#pragma once

#include <algorithm>
#include <graze/world/pair_test.hpp>

namespace graze::detail {

/// Takes out the ghost contacts that a collider has with the seams between separate static ones, by colliding it with
/// all those that it touches as one shape.
template <int N, Scalar T>
class SeamSieve {
public:
    explicit SeamSieve(std::pmr::memory_resource* memory)
        : movers_(memory), slots_(memory), found_(memory), order_(memory), manifolds_(memory) {}

    /// Notes a touch that has been found, changed or lost.
    GRAZE_INLINE void note(ColliderTable<N, T>& colliders, const Touch<T>& touch) {
        const bool first_is_static = colliders[touch.ends[0]].is_static;
        if (first_is_static == colliders[touch.ends[1]].is_static) return;
        const std::uint32_t mover = touch.ends[first_is_static ? 1 : 0];
        if (!colliders[mover].has_seams_to_sift) movers_.push_back(mover);
        colliders[mover].has_seams_to_sift = true;
    }

    void sift(ColliderTable<N, T>& colliders, TouchTable<N, T>& touches) {
        for (const std::uint32_t mover : movers_) {
            colliders[mover].has_seams_to_sift = false;
            if (gather(colliders, touches, mover)) sift_one(colliders, touches, mover);
            slots_.clear();
        }
        movers_.clear();
    }

private:
    /// Lists the mover's contacts with static colliders. False if they are all their own, and agree on one normal.
    bool gather(const ColliderTable<N, T>& colliders, TouchTable<N, T>& touches, std::uint32_t mover) {
        bool any_sifted = false;
        bool all_agree = true;
        Vec<N, T> first{};
        touches.for_each_of(mover, [&](std::uint32_t slot) {
            const Touch<T>& touch = touches[slot];
            if (!colliders[touch.partner_of(mover)].is_static || touch.contact == no_index ||
                touch.time_of_impact < T(1))
                return;
            slots_.push_back(slot);
            any_sifted = any_sifted || touch.sifted;
            for (const Manifold<N, T>& manifold : std::span(touches.manifolds_of(touch), touch.manifold_count)) {
                const Vec<N, T> normal = touch.ends[0] == mover ? manifold.normal : -manifold.normal;
                if (first == Vec<N, T>{}) first = normal;
                all_agree = all_agree && math::max_abs(normal - first) <= tolerance::length(T(8));
            }
        });
        return any_sifted || (slots_.size() > 1 && !all_agree);
    }

    /// Whether the touch has the same patches already. Keeping those keeps the ids of their points.
    [[nodiscard]] bool is_unchanged(const Touch<T>& touch, const Manifold<N, T>* present) const {
        if (touch.sifted || touch.manifold_count != manifolds_.size()) return false;
        return std::all_of(manifolds_.begin(), manifolds_.end(), [&](const Manifold<N, T>& fresh) {
            return math::dot(fresh.normal, (present++)->normal) > T(1) - tolerance::length(T(4));
        });
    }

    void sift_one(const ColliderTable<N, T>& colliders, TouchTable<N, T>& touches, std::uint32_t mover) {
        T margin = colliders[mover].margin;
        for (const std::uint32_t slot : slots_)
            margin = math::max(margin, colliders[touches[slot].partner_of(mover)].margin);
        const Ground<N, T> ground{colliders, touches, mover, slots_};
        for_each_part_contact(colliders[mover].form(), ground.form(), margin, [&](const PartContact<N, T>& contact) {
            const std::uint32_t slot = contact.separation.label_b.owner;
            const Collider<N, T>& partner = colliders[touches[slot].partner_of(mover)];
            if (!contact.separation.is_within(math::max(colliders[mover].margin, partner.margin))) return true;
            order_.push_back(std::uint64_t{slot} << 32U | found_.size());
            Manifold<N, T>& manifold = found_.push_back(contact.manifold);
            fill_materials(manifold, colliders[mover].material, partner.material);
            if (touches[slot].ends[0] != mover) swap_sides(manifold);
            return true;
        });

        std::sort(slots_.begin(), slots_.end());
        std::sort(order_.begin(), order_.end());
        const std::uint64_t* next = order_.begin();
        for (const std::uint32_t slot : slots_) {
            for (; next != order_.end() && *next >> 32U == slot; ++next)
                manifolds_.push_back(found_[*next & UINT32_MAX]);
            Touch<T>& touch = touches[slot];
            if (!is_unchanged(touch, touches.manifolds_of(touch))) {
                touches.set_manifolds(touch, manifolds_, T(1));
                touch.sifted = true;
            }
            manifolds_.clear();
        }
        found_.clear();
        order_.clear();
    }

    static void swap_sides(Manifold<N, T>& manifold) {
        manifold.normal = -manifold.normal;
        for (ManifoldPoint<N, T>& point : manifold.points) std::swap(point.point_a, point.point_b);
        set_parts(manifold, {manifold.part_b, manifold.material_b}, {manifold.part_a, manifold.material_a});
    }

    Array<std::uint32_t> movers_;
    Array<std::uint32_t> slots_;
    Array<Manifold<N, T>> found_;
    Array<std::uint64_t> order_;  // Each one's slot in the high half, and its place in the low.
    Array<Manifold<N, T>> manifolds_;
};

}  // namespace graze::detail
