#pragma once

#include <graze/shapes/forms/parts.hpp>
#include <graze/world/touch_table.hpp>

namespace graze::detail {

/// Some of the colliders that one touches, as a single shape. A part's `owner` is the slot of its touch.
template <int N, Scalar T>
struct Ground {
    const ColliderTable<N, T>& colliders;
    const TouchTable<N, T>& touches;
    std::uint32_t mover;
    std::span<const std::uint32_t> slots;

    [[nodiscard]] Form<N, T> form() const { return CompositeForm<N, T>{.shape = this, .ops = &ops, .solid = true}; }

    static void search(const void* shape, const PartSearch<N, T>& question, PartVisitor<N, T> visit) {
        const Ground& ground = *static_cast<const Ground*>(shape);
        PartSearch<N, T> remaining = question;
        for (const std::uint32_t slot : ground.slots) {
            if (remaining.limit < T(0)) return;
            search_parts(ground.colliders[ground.touches[slot].partner_of(ground.mover)].form(), remaining,
                         [&](Part<N, T> part) {
                             part.label.owner = slot;
                             return remaining.limit = visit(part);
                         });
        }
    }

    static constexpr CompositeOps<N, T> ops{.bounds = [](const void* /*shape*/) { return Aabb<N, T>::everything(); },
                                            .search = search};
};

}  // namespace graze::detail
