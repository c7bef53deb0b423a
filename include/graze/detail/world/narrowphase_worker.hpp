#pragma once

#include <atomic>
#include <graze/detail/world/collide_pair.hpp>
#include <graze/detail/world/kept_pairs.hpp>
#include <graze/detail/world/simd_batch.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The widest gap at which two colliders that have manifolds stay in contact. It is some way beyond the margin for a
/// solver's body, which rests with hardly any overlap, and would begin and end its contacts by turns.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE T widest_gap(const Collider<N, T>& a, const Collider<N, T>& b) {
    const T margin = math::max(a.margin, b.margin);
    const T look_ahead = a.look_ahead + b.look_ahead;
    return look_ahead > margin ? margin + (look_ahead - margin) / T(4) : unbounded<T>;
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool is_touching(const Collider<N, T>& a, const Collider<N, T>& b,
                                            std::span<const Manifold<N, T>> manifolds, bool was_touching) {
    const T margin = math::max(a.margin, b.margin);
    if (a.look_ahead + b.look_ahead <= margin || manifolds.empty()) return true;
    // Without branches: in a heap, neither the number of points nor the answer can be predicted.
    T depth = -unbounded<T>;
    for (const Manifold<N, T>& found : manifolds) {
        GRAZE_UNROLL
        for (std::size_t i = 0; i < Manifold<N, T>::max_points; ++i)
            depth = branchless::max(depth, found.points[std::min(i, found.points.size() - 1)].depth);
    }
    return -depth <= std::array{margin, widest_gap(a, b)}[was_touching ? 1 : 0];
}

/// What a worker leaves for the serial part of an update.
template <int N, Scalar T>
struct PairResult {
    enum class Kind : std::uint8_t {
        Refreshed,   ///< The contact has been brought up to date in place. It is with a static collider, has several
                     ///< manifolds, or has begun or ended.
        Touches,     ///< Its manifolds are in the spare buffer.
        Overflowed,  ///< The test must be run again.
    };

    Candidate<N, T>* pair = nullptr;
    std::uint32_t first_manifold = 0;
    std::uint32_t manifold_count = 0;
    T time_of_impact{1};
    Kind kind = Kind::Touches;
};

/// What the workers of one update share.
template <int N, Scalar T>
struct NarrowphaseJob {
    const ColliderTable<N, T>& colliders;
    Candidates<N, T>& candidates;
    ContactGraph<N, T>& graph;
    std::uint32_t update;
    std::span<PairResult<N, T>> results{};  ///< One for each candidate at most.
    std::span<Manifold<N, T>> spare{};
    std::atomic<std::size_t> results_used = 0;
    std::atomic<std::size_t> spare_used = 0;
};

/// Runs the narrowphase over some of the candidates, and allocates nothing. A contact that lasts is refreshed in
/// place; whatever would change the tables is left as a finding.
template <int N, Scalar T>
class NarrowphaseWorker {
public:
    explicit NarrowphaseWorker(NarrowphaseJob<N, T>& work) : work_(&work) {}

    void test(std::size_t begin, std::size_t end) {
        while (begin < end) {
            begin = test_convex_pairs(begin, end);
            for (Candidate<N, T>* pair : general_) test_any(*pair);
            general_.clear();
        }
        hand_in();
    }

private:
    static constexpr std::size_t chunk = Candidates<N, T>::chunk;
    static constexpr auto convex_classes = static_cast<std::size_t>(ShapeClass::General);

    using Kind = typename PairResult<N, T>::Kind;
    using Bin = InlineVector<Candidate<N, T>*, lane_count>;

    /// The pairs of each two kinds wait in a bin, until there are enough to fill the lanes.
    struct Bins {
        std::array<Bin, convex_classes * convex_classes> by_kinds;
        SimdBatch<N, T> batch;
        Manifold<N, T> fresh;
    };

    /// Lists the other pairs, which need much stack, for when the bins are off it. Returns how far it has come.
    GRAZE_NOINLINE std::size_t test_convex_pairs(std::size_t begin, std::size_t end) {
        Bins bins;
        for (; begin < end && general_.size() + chunk <= general_.capacity(); begin += chunk)
            test_chunk(begin, std::min(begin + chunk, end), bins);
        for (Bin& bin : bins.by_kinds) {
            if (!bin.empty()) test_bin(bin, bins);
        }
        return begin;
    }

    /// Each loop is short and has no branch that is hard to predict, so that its cache misses overlap.
    void test_chunk(std::size_t begin, std::size_t end, Bins& bins) {
        const ColliderTable<N, T>& colliders = work_->colliders;

        std::array<Candidate<N, T>*, chunk> due;
        std::size_t count = 0;
        std::array<std::uint8_t, chunk> resting;
        std::size_t resting_count = 0;
        const std::span<Candidate<N, T>> pairs = work_->candidates.recall(begin, end);
        for (std::size_t i = 0; i < pairs.size(); ++i) {
            Candidate<N, T>& pair = pairs[i];
            constexpr T decay = constant<T>(1 - 0x1p-16);  // It outweighs the rounding of the subtraction.
            pair.clearance = pair.clearance * decay - (colliders.drift(pair.a) + colliders.drift(pair.b));
            const bool is_due = pair.clearance <= T(0);
            due[count] = &pair;
            count += is_due ? 1U : 0U;
            resting[resting_count] = static_cast<std::uint8_t>(i);
            resting_count += branchless::all(!is_due, pair.slot != no_index) ? 1U : 0U;
        }
        for (const std::uint8_t i : std::span(resting).first(resting_count)) {
            if (!try_keep(pairs[i])) due[count++] = &pairs[i];
        }
        for (const Candidate<N, T>* pair : std::span(due).first(count)) {
            prefetch_item(&colliders[pair->a], 0);
            prefetch_item(&colliders[pair->b], 0);
            work_->graph.prefetch(pair->slot);
        }
        for (Candidate<N, T>* pair : std::span(due).first(count)) add_to_bin(*pair, bins);
    }

    [[nodiscard]] GRAZE_KERNEL bool try_keep(Candidate<N, T>& pair) {
        ContactPair<T>& contact_pair = work_->graph[pair.slot];
        if (!try_keep_manifolds(work_->colliders, work_->graph, contact_pair)) return false;
        confirm(pair, contact_pair, work_->graph.manifolds_in(contact_pair));
        return true;
    }

    /// For a contact that has been brought up to date in place.
    GRAZE_INLINE void confirm(Candidate<N, T>& pair, ContactPair<T>& contact_pair,
                              std::span<const Manifold<N, T>> manifolds) {
        const Collider<N, T>& a = work_->colliders[pair.a];
        const Collider<N, T>& b = work_->colliders[pair.b];
        contact_pair.confirmed = work_->update;
        if (a.is_static || b.is_static || manifolds.size() > 1 ||
            is_touching(a, b, manifolds, contact_pair.touches) != contact_pair.touches)
            note({.pair = &pair, .kind = Kind::Refreshed});
    }

    GRAZE_INLINE void add_to_bin(Candidate<N, T>& pair, Bins& bins) {
        const Collider<N, T>& a = work_->colliders[pair.a];
        const Collider<N, T>& b = work_->colliders[pair.b];
        pair.clearance = drift_allowance(a, b);
        GRAZE_ASSERT(a.may_pair_with(b), "the search for candidates leaves out those that may not pair");
        const auto was_at_rest = [&](std::uint32_t index) {
            return work_->colliders.last_active(index) + 1 != work_->update;
        };
        // Only pairs with an edited collider are candidates, so these two were not one in the update before.
        if (branchless::all(was_at_rest(pair.a), was_at_rest(pair.b))) recall_contact_pair(pair);
        if (std::max(a.shape_class, b.shape_class) == ShapeClass::General) return general_.push_back(&pair);

        Bin& bin = bins.by_kinds[static_cast<std::size_t>(a.shape_class) * convex_classes +
                                 static_cast<std::size_t>(b.shape_class)];
        bin.push_back(&pair);
        if (bin.full()) test_bin(bin, bins);
    }

    /// A pair that has been at rest has no cache, but its contact gives the normal.
    GRAZE_NOINLINE void recall_contact_pair(Candidate<N, T>& pair) {
        pair.slot = work_->graph.find(pair.a, pair.b);
        if (pair.slot == no_index) return;
        const ContactPair<T>& contact_pair = work_->graph[pair.slot];
        if (contact_pair.manifold_count > 0) pair.axis = work_->graph.manifolds_of(contact_pair)->normal;
    }

    GRAZE_NOINLINE void test_bin(Bin& bin, Bins& bins) {
        for (const Candidate<N, T>* pair : bin) work_->graph.prefetch_manifolds(pair->slot);
        bins.batch.load(work_->colliders, bin);
        for (std::size_t i = 0; i < bin.size(); ++i) test_convex(*bin[i], i, bins);
        bin.clear();
    }

    GRAZE_INLINE void test_convex(Candidate<N, T>& pair, std::size_t place, Bins& bins) {
        ContactPair<T>* const contact_pair = pair.slot != no_index ? &work_->graph[pair.slot] : nullptr;
        const bool in_place =
            contact_pair != nullptr && contact_pair->manifold_count == 1 && contact_pair->time_of_impact == T(1);
        Manifold<N, T>& manifold = in_place ? *work_->graph.manifolds_of(*contact_pair) : bins.fresh;
        PairCache<N, T> cache{pair.axis};
        manifold.points.clear();
        const T clearance = bins.batch.collide(place, cache, manifold);
        if (manifold.empty()) {
            pair.slot = no_index;
            pair.clearance = clearance;
            pair.axis = copy_of(cache.axis);
            return;
        }
        const Collider<N, T>& a = work_->colliders[pair.a];
        const Collider<N, T>& b = work_->colliders[pair.b];
        set_parts(manifold, {.material = a.material}, {.material = b.material});
        if (!in_place) return report(pair, {&bins.fresh, 1}, T(1), cache);
        contact_pair->filtered = contact_pair->is_glued = false;
        pair.axis = copy_of(cache.axis);
        confirm(pair, *contact_pair, {&manifold, 1});
    }

    /// The manifolds of one pair. The first few are on the stack, and more go to pieces of the spare buffer that
    /// double.
    class FoundManifolds {
    public:
        explicit FoundManifolds(NarrowphaseJob<N, T>& work) : work_(&work) {}

        void add(const Manifold<N, T>& manifold) {
            if (!few_.full()) {
                few_.push_back(manifold);
            } else {
                if (std::has_single_bit(count_)) {
                    const std::span<const Manifold<N, T>> before = all();
                    many_ = claim(*work_, 2 * count_);
                    if (!many_.empty()) std::uninitialized_copy(before.begin(), before.end(), many_.data());
                }
                if (!many_.empty()) std::construct_at(&many_[count_], manifold);
            }
            ++count_;
        }

        [[nodiscard]] bool is_in_spare() const { return count_ > few_.size(); }

        /// Empty if the spare buffer has run out.
        [[nodiscard]] std::span<const Manifold<N, T>> all() const {
            if (!is_in_spare()) return few_;
            return many_.first(std::min(count_, many_.size()));
        }

    private:
        NarrowphaseJob<N, T>* work_;
        InlineVector<Manifold<N, T>, 4> few_;
        std::span<Manifold<N, T>> many_;
        std::size_t count_ = 0;
    };

    /// Empty if the buffer has run out. The next update will then have a larger one.
    [[nodiscard]] static std::span<Manifold<N, T>> claim(NarrowphaseJob<N, T>& work, std::size_t count) {
        const std::size_t first = work.spare_used.fetch_add(count, std::memory_order_relaxed);
        return first + count <= work.spare.size() ? work.spare.subspan(first, count) : std::span<Manifold<N, T>>{};
    }

    GRAZE_NOINLINE void test_any(Candidate<N, T>& pair) {
        FoundManifolds found(*work_);
        PairCache<N, T> cache{pair.axis};
        const PairVerdict<T> verdict = collide_pair(work_->colliders, work_->graph, pair.a, pair.b, cache,
                                                    [&](const Manifold<N, T>& manifold) { found.add(manifold); });
        if (!verdict.touches) {
            pair.slot = no_index;
            pair.clearance = T(0);
            pair.axis = cache.axis;
        } else if (found.is_in_spare()) {
            report_spare(pair, found.all(), verdict.time_of_impact, cache);
        } else {
            report(pair, found.all(), verdict.time_of_impact, cache);
        }
    }

    GRAZE_NOINLINE void report(Candidate<N, T>& pair, std::span<const Manifold<N, T>> manifolds, T time_of_impact,
                               const PairCache<N, T>& cache) {
        if (manifolds.empty()) {
            pair.axis = cache.axis;
            return note({.pair = &pair, .time_of_impact = time_of_impact});
        }
        const std::span<Manifold<N, T>> room = claim(*work_, manifolds.size());
        if (!room.empty()) std::uninitialized_copy(manifolds.begin(), manifolds.end(), room.data());
        report_spare(pair, room, time_of_impact, cache);
    }

    /// A pair that has found no room is collided again on the calling thread, where memory can be allocated. That must
    /// start from the same cache.
    void report_spare(Candidate<N, T>& pair, std::span<const Manifold<N, T>> manifolds, T time_of_impact,
                      const PairCache<N, T>& cache) {
        if (manifolds.empty()) return note({.pair = &pair, .kind = Kind::Overflowed});
        pair.axis = cache.axis;
        note({&pair, static_cast<std::uint32_t>(manifolds.data() - work_->spare.data()),
              static_cast<std::uint32_t>(manifolds.size()), time_of_impact});
    }

    void note(const PairResult<N, T>& result) {
        results_.push_back(result);
        if (results_.full()) hand_in();
    }

    void hand_in() {
        const std::size_t first = work_->results_used.fetch_add(results_.size(), std::memory_order_relaxed);
        std::uninitialized_copy(results_.begin(), results_.end(), work_->results.data() + first);
        results_.clear();
    }

    NarrowphaseJob<N, T>* work_;
    InlineVector<Candidate<N, T>*, chunk + chunk / 4> general_;
    InlineVector<PairResult<N, T>, 16> results_;
};

}  // namespace GRAZE_NAMESPACE::detail
