#pragma once

#include <graze/narrowphase/composite/ghosts.hpp>
#include <graze/world/touch_table.hpp>

namespace graze::detail {

/// Hides the ghost contacts that a collider has with the seams between separate static ones.
template <int N, Scalar T>
class SeamSieve {
public:
    explicit SeamSieve(std::pmr::memory_resource* memory) : movers_(memory), entries_(memory) {}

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
            sift_one(colliders, touches, mover);
        }
        movers_.clear();
    }

private:
    struct Entry {
        Manifold<N, T> from_mover;  // With the mover as `a`.
        std::uint32_t touch = 0;
        std::uint32_t place = 0;
        T depth{};
        T size{};
        bool hidden = false;
    };

    static T size_of(const Collider<N, T>& collider) {
        const Aabb<N, T> box = bounds_of(form_of(collider.shape));
        return is_bounded(box) ? math::max_component(box.half_extents()) : T(0);
    }

    void gather(const ColliderTable<N, T>& colliders, TouchTable<N, T>& touches, std::uint32_t mover) {
        touches.for_each_of(mover, [&](std::uint32_t slot) {
            Touch<T>& touch = touches[slot];
            if (!colliders[touch.partner_of(mover)].is_static) return;
            touches.show(touch, touch.manifold_count);
            for (std::uint32_t place = 0; touch.begun && touch.time_of_impact == T(1) && place < touch.manifold_count;
                 ++place) {
                Entry& entry = entries_.push_back(
                    {.from_mover = touches.manifolds_of(touch)[place], .touch = slot, .place = place});
                entry.depth = entry.from_mover.deepest().depth;
                if (touch.ends[0] == mover) continue;
                entry.from_mover.normal = -entry.from_mover.normal;
                for (ManifoldPoint<N, T>& point : entry.from_mover.points) std::swap(point.point_a, point.point_b);
            }
        });
    }

    [[nodiscard]] static bool hides(const Entry& real, const Entry& ghost, T mover_size) {
        const T reach = math::max_abs(real.from_mover.points[0].point);
        const GhostTolerance<T> tolerance{tolerance::placement(mover_size + math::max(real.size, ghost.size), reach),
                                          mover_size};
        return real.touch != ghost.touch && !face_alike(real.from_mover, ghost.from_mover, tolerance) &&
               covers(real.from_mover, ghost.from_mover, tolerance);
    }

    void sift_one(const ColliderTable<N, T>& colliders, TouchTable<N, T>& touches, std::uint32_t mover) {
        gather(colliders, touches, mover);
        if (!entries_.empty() && entries_[0].touch != entries_.back().touch) {
            const T mover_size = size_of(colliders[mover]);
            for (Entry& entry : entries_) entry.size = size_of(colliders[touches[entry.touch].partner_of(mover)]);
            // Only what is still shown may hide, so the last of two that hide each other stays.
            for (Entry& ghost : entries_) {
                for (const Entry& real : entries_) {
                    if (real.hidden || !hides(real, ghost, mover_size)) continue;
                    ghost.hidden = ghost.depth <= real.depth || !hides(ghost, real, mover_size);
                    if (ghost.hidden) break;
                }
            }
            for (std::size_t i = entries_.size(); i-- > 0;) {
                if (!entries_[i].hidden) continue;
                Touch<T>& touch = touches[entries_[i].touch];
                std::swap(touches.manifolds_of(touch)[entries_[i].place],
                          touches.manifolds_of(touch)[touch.shown_count - 1]);
                touches.show(touch, touch.shown_count - 1);
            }
        }
        entries_.clear();
    }

    Array<std::uint32_t> movers_;
    Array<Entry> entries_;
};

}  // namespace graze::detail
