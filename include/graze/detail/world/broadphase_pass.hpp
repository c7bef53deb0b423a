#pragma once

// The first half of an update: edited colliders get new bounds in the broadphase, which then gives the candidate pairs.

#include <graze/broadphase/broadphase.hpp>
#include <graze/broadphase/dynamic_bvh.hpp>
#include <graze/broadphase/orthant_tree.hpp>
#include <graze/broadphase/uniform_grid.hpp>
#include <graze/detail/world/candidate_search.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A world's broadphase, kept in step with all its colliders but the scenery.
///
/// Nothing is asked of a broadphase whose memory resource has thrown. Queries do without it, and the next update
/// replaces it with a new one.
template <int N, Scalar T, class Phase>
class BroadphasePass {
public:
    explicit BroadphasePass(std::pmr::memory_resource* memory) : BroadphasePass(make_broadphase(memory), memory) {}

    BroadphasePass(Phase broadphase, std::pmr::memory_resource* memory)
        : blank_(broadphase),
          broadphase_(std::move(broadphase)),
          movers_(memory),
          search_(memory),
          travelled_(memory),
          bounds_(memory),
          moved_(memory) {}

    [[nodiscard]] static Phase make_broadphase(std::pmr::memory_resource* memory) {
        if constexpr (std::constructible_from<Phase, std::pmr::memory_resource*>) return Phase(memory);
        else return Phase();
    }

    [[nodiscard]] const Phase& broadphase() const { return broadphase_; }

    /// After a move. A broadphase that cannot be made afresh stays as the move left it.
    void reset(std::pmr::memory_resource* memory) {
        travelled_.clear();
        movers_ = MoverTable<N, T>(memory);
        if constexpr (std::default_initializable<Phase>) {
            blank_ = make_broadphase(memory);
            broadphase_ = make_broadphase(memory);
        }
    }

    /// Hands the edits to the broadphase, and collects the candidates. It may be run again until the update is
    /// finished.
    void update(ColliderTable<N, T>& colliders, Candidates<N, T>& candidates, ExecutorRef executor) {
        if (colliders.index().is_broadphase_broken()) refill(colliders);
        end_paths(colliders);
        colliders.settle();
        colliders.prepare_update();
        colliders.index().tidy();

        colliders.index().begin_broadphase_update();
        hand_over_edits(colliders, executor);
        if constexpr (requires { broadphase_.update(executor); }) broadphase_.update(executor);
        else broadphase_.update();
        end_broadphase_update(colliders);

        search_.run({colliders, movers_, broadphase_, moved_}, candidates, executor);
        moved_.clear();
    }

    /// Gives spare memory back, at about the cost of adding every mover again. No result changes.
    void shrink_to_fit(ColliderTable<N, T>& colliders) {
        refill(colliders);
        search_ = CandidateSearch<N, T, Phase>(colliders.memory());
        travelled_.shrink_to_fit();
        bounds_.shrink_to_fit();
        moved_.shrink_to_fit();
    }

private:
    template <class>
    friend struct Stored;

    struct NewBounds {
        Aabb<N, T> box;
        ProxyId proxy;  ///< Null unless all that is to be done is to move it.
    };

    [[nodiscard]] GRAZE_INLINE static bool is_mover(const Collider<N, T>& collider) {
        return collider.is_present() && !collider.is_scenery();
    }

    /// Bounds and contacts that were of a path must become those of its end, even if the collider has stopped.
    void end_paths(ColliderTable<N, T>& colliders) {
        for (const ColliderId id : travelled_) {
            if (!colliders.has(id)) continue;
            if (colliders[id.index].is_scenery()) colliders.invalidate(id.index);
            else colliders.retest(id.index);
        }
        travelled_.clear();
    }

    void hand_over_edits(ColliderTable<N, T>& colliders, ExecutorRef executor) {
        const bool has_scenery = !colliders.index().scenery().empty();
        moved_.clear();
        // Workers find the bounds a chunk at a time, so that the buffer stays small and in the cache.
        const std::size_t chunk = executor.worker_count() > 1 ? 2048 * executor.worker_count() : 64;
        for (std::span<const std::uint32_t> rest = colliders.edited(); !rest.empty();
             rest = rest.subspan(bounds_.size())) {
            bounds_.resize_for_overwrite(std::min(rest.size(), chunk));
            executor.parallel_for(bounds_.size(), 128, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
                for (std::size_t i = begin; i < end; ++i) find_bounds(colliders, rest[i], bounds_[i]);
            });
            for (std::size_t i = 0; i < bounds_.size(); ++i) {
                const NewBounds& bounds = bounds_[i];
                if (bounds.proxy) broadphase_.move(bounds.proxy, bounds.box);
                else if (!update_one(colliders, rest[i], bounds.box)) continue;
                if (!has_scenery) continue;
                // In place: copying a record that was just put together stalls the processor.
                moved_.resize_for_overwrite(moved_.size() + 1);
                moved_[moved_.size() - 1] = {planes_of(bounds.box), rest[i], 0};
            }
        }
        bounds_.clear();
    }

    GRAZE_INLINE void find_bounds(const ColliderTable<N, T>& colliders, std::uint32_t index, NewBounds& result) const {
        const Collider<N, T>& collider = colliders[index];
        if (!is_mover(collider)) {
            result = {Aabb<N, T>::nothing(), {}};
            return;
        }
        // Any edit but a move makes the drift as large as it can be.
        if (colliders.drift(index) < max_separation<T> && !colliders.has_continuous()) {
            result.proxy = movers_.proxy_of(index);
            result.box = collider.bounds_at(collider.pose, colliders.rest_tolerance());
        } else {
            result = {proxy_bounds(colliders, index), {}};
        }
    }

    /// The box is invalid unless the collider belongs in the broadphase. True if it is there afterwards.
    bool update_one(ColliderTable<N, T>& colliders, std::uint32_t index, const Aabb<N, T>& box) {
        const Collider<N, T>& collider = colliders[index];
        if (colliders.has_continuous() && collider.is_present() && colliders.start_pose(index) != collider.pose) {
            travelled_.push_back(colliders.id_of(index));
            if (collider.is_scenery()) colliders.index().widen_scenery(index, proxy_bounds(colliders, index));
        }
        ProxyId proxy = movers_.proxy_of(index);
        if (!box.is_valid()) {
            if (!proxy) return false;
            broadphase_.remove(std::exchange(proxy, {}));
        } else if (proxy) {
            broadphase_.move(proxy, box);
        } else {
            proxy = broadphase_.insert(box, index);
        }
        record(colliders, index, proxy, box);
        return static_cast<bool>(proxy);
    }

    void record(ColliderTable<N, T>& colliders, std::uint32_t index, ProxyId proxy, const Aabb<N, T>& box) {
        colliders.index().set_in_broadphase(index, static_cast<bool>(proxy));
        if (proxy || movers_.proxy_of(index)) movers_.set(index, proxy, colliders[index], box);
    }

    /// Replaces the broadphase with a new one that holds the movers as they are now.
    GRAZE_NOINLINE void refill(ColliderTable<N, T>& colliders) {
        colliders.settle();
        colliders.index().begin_broadphase_update();
        broadphase_ = Phase(blank_);
        movers_ = MoverTable<N, T>(colliders.memory());
        for (std::uint32_t index = 0; index < colliders.slot_count(); ++index) {
            const Aabb<N, T> box = is_mover(colliders[index]) ? colliders.resting_bounds(index) : Aabb<N, T>::nothing();
            record(colliders, index, box.is_valid() ? broadphase_.insert(box, index) : ProxyId{}, box);
        }
        broadphase_.update();
        end_broadphase_update(colliders);
    }

    void end_broadphase_update(ColliderTable<N, T>& colliders) const {
        // A ray that has grown by a quarter of a side meets about twice the boxes. A user's broadphase may have no way
        // to search along such a ray.
        const T max_slack = BuiltInBroadphase<Phase> ? movers_.typical_side() / T(4) : T(0);
        colliders.index().end_broadphase_update(movers_.size(), max_slack);
    }

    Phase blank_;  // It has the user's settings, and stays empty.
    Phase broadphase_;
    MoverTable<N, T> movers_;
    CandidateSearch<N, T, Phase> search_;
    Array<ColliderId> travelled_;
    Array<NewBounds> bounds_;      // Empty between updates.
    Array<BoxEntry<N, T>> moved_;  // Likewise.
};

/// The first half of a world's update.
template <int N, Scalar T, class Phase>
void update_broadphase_pass(BroadphasePass<N, T, Phase>& pass, ColliderTable<N, T>& colliders,
                            Candidates<N, T>& candidates, ExecutorRef executor) {
    if (const auto twin = avx2_twin<update_broadphase_pass<N, T, Phase>>())
        return twin(pass, colliders, candidates, executor);
    pass.update(colliders, candidates, executor);
}
GRAZE_ENTRY_POINT_WITH(update_broadphase_pass, DynamicBvh);
GRAZE_ENTRY_POINT_WITH(update_broadphase_pass, UniformGrid);
GRAZE_ENTRY_POINT_WITH(update_broadphase_pass, OrthantTree);

/// Gives back the spare memory of the colliders, the broadphase and the candidates.
template <int N, Scalar T, class Phase>
void shrink_broadphase_pass(BroadphasePass<N, T, Phase>& pass, ColliderTable<N, T>& colliders,
                            Candidates<N, T>& candidates) {
    pass.shrink_to_fit(colliders);
    colliders.shrink_to_fit();
    candidates.shrink_to_fit();
}
GRAZE_ENTRY_POINT_WITH(shrink_broadphase_pass, DynamicBvh);
GRAZE_ENTRY_POINT_WITH(shrink_broadphase_pass, UniformGrid);
GRAZE_ENTRY_POINT_WITH(shrink_broadphase_pass, OrthantTree);

}  // namespace GRAZE_NAMESPACE::detail
