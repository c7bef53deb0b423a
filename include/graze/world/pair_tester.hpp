#pragma once

#include <atomic>
#include <graze/core/executor.hpp>
#include <graze/core/prefetch.hpp>
#include <graze/world/candidates.hpp>
#include <graze/world/pair_test.hpp>
#include <graze/world/touch_table.hpp>

namespace graze::detail {

/// What a worker leaves for the serial part of an update.
template <Scalar T>
struct Finding {
    enum class Kind : std::uint8_t {
        Refreshed,  ///< The touch has been brought up to date in place, and is with a static collider.
        Touches,    ///< Its manifolds are in the spare list.
        NoRoom,     ///< The test must be run again.
    };

    std::uint32_t candidate = 0;
    std::uint32_t owner = 0;
    std::uint32_t first_manifold = 0;
    std::uint32_t manifold_count = 0;
    T time_of_impact{1};
    Kind kind = Kind::Touches;
};

/// Runs the narrowphase over the candidates, on any number of threads, with the same results. Workers allocate nothing.
template <int N, Scalar T>
class PairTester {
public:
    explicit PairTester(std::pmr::memory_resource* memory)
        : findings_(memory), finding_counts_(memory), spare_(memory) {}

    struct Work {
        const ColliderTable<N, T>& colliders;
        Candidates<N, T>& candidates;
        TouchTable<N, T>& touches;
        std::uint32_t update;
        std::atomic<std::size_t> spare_used = 0;
    };

    /// Then calls `apply(finding, manifolds)`, in the order of the candidates, for each pair that needs more done.
    void run(Work& work, ExecutorRef executor, const auto& apply) {
        const std::size_t batch_count = (work.colliders.edited().size() + batch_size - 1) / batch_size;
        findings_.resize_for_overwrite(work.candidates.size());
        finding_counts_.resize_for_overwrite(batch_count);
        spare_.resize_for_overwrite(spare_.capacity());
        executor.parallel_for(batch_count, 1, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
            for (std::size_t batch = begin; batch < end; ++batch) test_batch(work, batch);
        });

        const std::size_t wanted = work.spare_used;
        for (std::size_t batch = 0; batch < batch_count; ++batch) {
            for (Finding<T> finding : std::span(findings_of(work, batch), finding_counts_[batch])) {
                if (finding.kind == Finding<T>::Kind::NoRoom) test_again(work, finding, apply);
                else
                    apply(finding, std::span<const Manifold<N, T>>(spare_.data() + finding.first_manifold,
                                                                   finding.manifold_count));
            }
        }
        findings_.clear();
        finding_counts_.clear();
        spare_.clear();
        spare_.reserve_more(wanted > spare_.capacity() ? wanted + wanted / 2 : 0);
    }

private:
    static constexpr std::size_t batch_size = 32;

    using Kind = typename Finding<T>::Kind;

    /// A batch has room for one finding for each of its candidates.
    Finding<T>* findings_of(Work& work, std::size_t batch) {
        return findings_.data() + work.candidates.start_of(batch * batch_size);
    }

    /// For an owner that has no cache, its touches say where they are and give their normals.
    static void recall_touches(Work& work, std::uint32_t owner, std::span<Candidate<N, T>> pairs) {
        work.touches.for_each_of(owner, [&](std::uint32_t slot) {
            const Touch<T>& touch = work.touches[slot];
            const std::uint32_t partner = touch.partner_of(owner);
            const auto pair =
                std::partition_point(pairs.begin(), pairs.end(), [&](const auto& p) { return p.partner < partner; });
            if (pair == pairs.end() || pair->partner != partner) return;
            pair->touch = slot;
            if (touch.manifold_count > 0) pair->axis = work.touches.manifolds_of(touch)->normal;
        });
    }

    void test_batch(Work& work, std::size_t batch) {
        const std::span<const std::uint32_t> owners = work.colliders.edited();
        const auto first = static_cast<std::uint32_t>(batch * batch_size);
        const auto last = static_cast<std::uint32_t>(std::min(owners.size(), (batch + 1) * batch_size));
        for (std::uint32_t rank = first; rank < last; ++rank) {
            const std::uint32_t owner = owners[rank];
            if (!work.candidates.prepare(rank, owner, work.colliders[owner].last_active + 1 == work.update)) {
                recall_touches(work, owner, work.candidates.bucket(rank));
            }
            for (const Candidate<N, T>& pair : work.candidates.bucket(rank))
                prefetch_item(&work.colliders[pair.partner], 0);
        }
        Finding<T>* const findings = findings_of(work, batch);
        Finding<T>* next = findings;
        for (std::uint32_t rank = first; rank < last; ++rank)
            test_bucket(work, owners[rank], work.candidates.bucket(rank), next);
        finding_counts_[batch] = static_cast<std::uint32_t>(next - findings);
    }

    GRAZE_INLINE static bool is_plain(const Collider<N, T>& collider, ConvexForm<N, T>& form) {
        return !collider.sensor && !collider.continuous && collider.try_convex_form(form);
    }

    GRAZE_INLINE void test_bucket(Work& work, std::uint32_t owner, std::span<Candidate<N, T>> pairs,
                                  Finding<T>*& findings) {
        if (pairs.empty()) return;
        // Indexing, rather than branching on which of the two is `a`.
        std::array<ConvexForm<N, T>, 2> forms;
        std::array<const Collider<N, T>*, 2> colliders{&work.colliders[owner], nullptr};
        const bool owner_is_plain = is_plain(*colliders[0], forms[0]);
        for (Candidate<N, T>& pair : pairs) {
            colliders[1] = &work.colliders[pair.partner];
            if (!colliders[0]->may_pair_with(*colliders[1])) {
                pair.touch = no_index;
                continue;
            }
            Finding<T> finding{.candidate = static_cast<std::uint32_t>(work.candidates.index_of(pair)), .owner = owner};
            const std::size_t a = owner < pair.partner ? 0 : 1;
            const bool needs_more =
                owner_is_plain && is_plain(*colliders[1], forms[1])
                    ? test_convex(work, pair, *colliders[a], forms[a], *colliders[1 - a], forms[1 - a], finding)
                    : test_any(work, pair, finding);
            if (needs_more) *findings++ = finding;
        }
    }

    /// Room for manifolds in the spare list; null, with the finding marked, if there is none.
    Manifold<N, T>* claim(Work& work, std::size_t count, Finding<T>& finding) {
        const std::size_t first = work.spare_used.fetch_add(count, std::memory_order_relaxed);
        if (first + count > spare_.size()) {
            finding.kind = Kind::NoRoom;
            return nullptr;
        }
        finding.first_manifold = static_cast<std::uint32_t>(first);
        finding.manifold_count = static_cast<std::uint32_t>(count);
        return spare_.data() + first;
    }

    GRAZE_INLINE bool test_convex(Work& work, Candidate<N, T>& pair, const Collider<N, T>& a,
                                  const ConvexForm<N, T>& form_a, const Collider<N, T>& b,
                                  const ConvexForm<N, T>& form_b, Finding<T>& finding) {
        Touch<T>* const touch = pair.touch != no_index ? &work.touches[pair.touch] : nullptr;
        const bool in_place = touch != nullptr && touch->manifold_count == 1 && touch->time_of_impact == T(1);
        Manifold<N, T> fresh;
        Manifold<N, T>& manifold = in_place ? *work.touches.manifolds_of(*touch) : fresh;
        PairCache<N, T> cache{pair.axis};
        manifold.points.clear();
        convex_manifold(form_a, form_b, QueryOptions<N, T>{math::max(a.margin, b.margin), &cache}, manifold);
        if (manifold.empty()) {
            pair = {.partner = pair.partner, .axis = cache.axis};
            return false;
        }
        set_parts(manifold, {.material = a.material}, {.material = b.material});
        if (in_place) {
            touch->confirmed = work.update;
            touch->sifted = false;
            finding.kind = Kind::Refreshed;
        } else {
            Manifold<N, T>* room = claim(work, 1, finding);
            if (room == nullptr) return true;
            ::new (static_cast<void*>(room)) Manifold<N, T>(fresh);
        }
        pair.axis = cache.axis;
        return !in_place || a.is_static || b.is_static;
    }

    static PairVerdict<T> test_generally(Work& work, const Candidate<N, T>& pair, std::uint32_t owner,
                                         PairCache<N, T>& cache, FunctionRef<void(const Manifold<N, T>&)> add) {
        return test_pair(work.colliders, work.touches, std::min(owner, pair.partner), std::max(owner, pair.partner),
                         cache, add);
    }

    GRAZE_NOINLINE bool test_any(Work& work, Candidate<N, T>& pair, Finding<T>& finding) {
        InlineVector<Manifold<N, T>, 32> manifolds;
        bool overflowed = false;
        PairCache<N, T> cache{pair.axis};
        const PairVerdict<T> verdict =
            test_generally(work, pair, finding.owner, cache, [&](const Manifold<N, T>& manifold) {
                if (manifolds.full()) overflowed = true;
                else manifolds.push_back(manifold);
            });
        finding.time_of_impact = verdict.time_of_impact;
        if (overflowed) finding.kind = Kind::NoRoom;
        else if (!manifolds.empty()) {
            if (Manifold<N, T>* room = claim(work, manifolds.size(), finding))
                std::uninitialized_copy(manifolds.begin(), manifolds.end(), room);
        }
        // A test that is run again must start from the same cache.
        if (finding.kind != Kind::NoRoom) pair.axis = cache.axis;
        if (!verdict.touches) pair.touch = no_index;
        return verdict.touches;
    }

    GRAZE_NOINLINE void test_again(Work& work, Finding<T>& finding, const auto& apply) {
        Candidate<N, T>& pair = work.candidates[finding.candidate];
        PairCache<N, T> cache{pair.axis};
        many_.clear();
        finding.kind = Kind::Touches;
        const PairVerdict<T> verdict = test_generally(
            work, pair, finding.owner, cache, [&](const Manifold<N, T>& manifold) { many_.push_back(manifold); });
        finding.time_of_impact = verdict.time_of_impact;
        pair.axis = cache.axis;
        if (verdict.touches) apply(finding, std::span<const Manifold<N, T>>(many_));
        else pair.touch = no_index;
        many_.clear();
    }

    Array<Finding<T>> findings_;
    Array<std::uint32_t> finding_counts_;
    Array<Manifold<N, T>> spare_;
    Array<Manifold<N, T>> many_{spare_.memory()};
};

}  // namespace graze::detail
