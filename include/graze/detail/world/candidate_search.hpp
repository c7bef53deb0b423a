#pragma once

// Finds the candidates of an update: the pairs whose bounds overlap, that may pair, and that have an edited collider.
//
// Pairs of movers come from the broadphase, and a mover and scenery from searching for whichever was edited among the
// others. Pairs that may not pair are dropped as they come. Once far more have been dropped than there are colliders,
// the search is given up for a `CrowdSearch`, which never meets most of them.

#include <graze/broadphase/broadphase.hpp>
#include <graze/core/executor.hpp>
#include <graze/detail/world/candidates.hpp>
#include <graze/detail/world/collide_pair.hpp>
#include <graze/detail/world/crowd_search.hpp>
#include <graze/detail/world/mover_table.hpp>

namespace GRAZE_NAMESPACE::detail {

/// What a search reads. The broadphase and the scenery must be up to date.
template <int N, Scalar T, class Phase>
struct CandidateSources {
    const ColliderTable<N, T>& colliders;
    const MoverTable<N, T>& movers;
    const Phase& broadphase;
    std::span<const BoxEntry<N, T>> moved;  ///< The edited movers, if there is any scenery.
};

template <int N, Scalar T, class Phase>
class CandidateSearch {
public:
    using Sources = CandidateSources<N, T, Phase>;

    explicit CandidateSearch(std::pmr::memory_resource* memory) : tallies_(memory), crowd_(memory) {}

    void run(const Sources& sources, Candidates<N, T>& candidates, ExecutorRef executor) {
        if (sources.colliders.edited().empty()) crowded_updates_ = 0;
        if (crowded_updates_ == 0 && try_usual_search(sources, candidates, executor)) return;
        candidates.collect([&](const auto& add) {
            find_in_crowd(sources, [&](std::uint32_t a, std::uint32_t b) { add(a, b, 0); });
            if (!crowd_has_scenery_) find_with_scenery(sources, {}, UINT64_MAX, add);
        });
        --crowded_updates_;
    }

private:
    using WorkerVisitor = FunctionRef<void(std::uint64_t, std::uint64_t, std::size_t)>;

    /// Only such a broadphase is known to bear calls from several threads.
    static constexpr bool is_parallel =
        requires(const Phase& phase, ExecutorRef executor) { phase.for_each_moved_pair(executor, WorkerVisitor{}); };

    /// The pairs that one worker has dropped.
    struct Tally {
        std::uint64_t among_movers = 0;
        std::uint64_t with_scenery = 0;
        std::array<std::byte, 48> padding{};  ///< Gives each worker a cache line of its own.
    };

    /// Dropping this many pairs takes about as long as a `CrowdSearch` of so many colliders.
    [[nodiscard]] static std::uint64_t budget_for(std::uint64_t collider_count) { return 24 * collider_count + 1024; }

    [[nodiscard]] std::uint64_t total(std::uint64_t Tally::* count) const {
        std::uint64_t sum = 0;
        for (const Tally& tally : tallies_) sum += tally.*count;
        return sum;
    }

    /// False if it was given up.
    bool try_usual_search(const Sources& sources, Candidates<N, T>& candidates, ExecutorRef executor) {
        if constexpr (is_parallel) {
            if (executor.worker_count() > 1)
                candidates.collect(executor.worker_count(), [&](const auto& add) { find(sources, executor, add); });
        }
        if (!is_parallel || executor.worker_count() == 1)
            candidates.collect([&](const auto& add) { find(sources, {}, add); });

        // A worker stops only once its own tally is over the budget, so the sums tell the same on any number of them.
        crowd_has_scenery_ = total(&Tally::with_scenery) > budget_for(sources.colliders.size());
        if (!crowd_has_scenery_ && total(&Tally::among_movers) <= budget_for(sources.movers.size())) return true;
        // A crowd tends to last, so the usual search is not tried again at once.
        constexpr std::uint32_t updates_between_tries = 8;
        crowded_updates_ = updates_between_tries;
        return false;
    }

    void find(const Sources& sources, ExecutorRef executor, const auto& add) {
        tallies_.clear();
        tallies_.resize(executor.worker_count());
        const ColliderTable<N, T>& colliders = sources.colliders;
        const bool all_may_pair = sources.movers.all_may_pair();
        const std::uint64_t budget = budget_for(sources.movers.size());
        for_each_moved_pair(sources, executor, [&](std::uint64_t user_a, std::uint64_t user_b, std::size_t worker) {
            const auto a = static_cast<std::uint32_t>(user_a);
            const auto b = static_cast<std::uint32_t>(user_b);
            if (!all_may_pair && !colliders[a].may_pair_with(colliders[b]))
                return ++tallies_[worker].among_movers <= budget;
            add(a, b, worker);
            return true;
        });
        find_with_scenery(sources, executor, budget_for(colliders.size()), add);
    }

    /// By the best call that the broadphase has.
    static void for_each_moved_pair(const Sources& sources, ExecutorRef executor, const auto& visit) {
        if constexpr (is_parallel) {
            if (executor.worker_count() > 1) return sources.broadphase.for_each_moved_pair(executor, visit);
        }
        const auto on_caller = [&](std::uint64_t a, std::uint64_t b) { return visit(a, b, 0); };
        if constexpr (requires { sources.broadphase.for_each_moved_pair(AnyUserVisitor{}); }) {
            sources.broadphase.for_each_moved_pair(on_caller);
        } else {
            sources.broadphase.for_each_pair([&](std::uint64_t a, std::uint64_t b) {
                const bool has_moved = sources.colliders.is_edited(static_cast<std::size_t>(a)) ||
                                       sources.colliders.is_edited(static_cast<std::size_t>(b));
                return !has_moved || on_caller(a, b);
            });
        }
    }

    void find_with_scenery(const Sources& sources, ExecutorRef executor, std::uint64_t budget, const auto& add) {
        constexpr std::size_t grain = 64;
        const ColliderTable<N, T>& colliders = sources.colliders;
        const BoxTree<N, T>& scenery = colliders.index().scenery();
        const auto offer = [&](std::uint32_t a, std::uint32_t b, std::size_t worker) {
            if (!colliders[a].may_pair_with(colliders[b])) return ++tallies_[worker].with_scenery <= budget;
            add(a, b, worker);
            return true;
        };
        executor.parallel_for(sources.moved.size(), grain, [&](std::size_t begin, std::size_t end, std::size_t worker) {
            for (const BoxEntry<N, T>& mover : sources.moved.subspan(begin, end - begin)) {
                if (!scenery.overlap(mover.box(),
                                     [&](std::uint32_t other) { return offer(mover.item, other, worker); }))
                    return;
            }
        });

        // Edited scenery has yet to meet the movers that rest, if there are any of either.
        const std::span<const std::uint32_t> edited = colliders.edited();
        if (scenery.empty() || sources.moved.size() == std::min(sources.movers.size(), edited.size())) return;
        executor.parallel_for(edited.size(), grain, [&](std::size_t begin, std::size_t end, std::size_t worker) {
            for (const std::uint32_t index : edited.subspan(begin, end - begin)) {
                if (tallies_[worker].with_scenery > budget) return;
                if (!scenery.contains(index)) continue;
                sources.broadphase.query(scenery.box_of(index), [&](std::uint64_t user) {
                    const auto mover = static_cast<std::uint32_t>(user);
                    return colliders.is_edited(mover) || offer(index, mover, worker);
                });
            }
        });
    }

    GRAZE_NOINLINE void find_in_crowd(const Sources& sources, typename CrowdSearch<N, T>::PairVisitor visit) {
        const ColliderTable<N, T>& colliders = sources.colliders;
        crowd_.clear();
        sources.movers.for_each([&](std::uint32_t index) {
            crowd_.add(index,
                       colliders.is_edited(index) ? proxy_bounds(colliders, index) : colliders.resting_bounds(index));
        });
        if (crowd_has_scenery_)
            colliders.index().scenery().for_each(
                [&](std::uint32_t index, const Aabb<N, T>& box) { crowd_.add(index, box); });
        crowd_.find_pairs(colliders, visit);
    }

    Array<Tally> tallies_;
    CrowdSearch<N, T> crowd_;
    std::uint32_t crowded_updates_ = 0;  // How many more go straight to the crowd search.
    bool crowd_has_scenery_ = false;
};

}  // namespace GRAZE_NAMESPACE::detail
