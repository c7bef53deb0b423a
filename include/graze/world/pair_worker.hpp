#pragma once

#include <atomic>
#include <graze/world/pair_group.hpp>
#include <graze/world/pair_test.hpp>

namespace graze::detail {

/// What a worker leaves for the serial part of an update.
template <int N, Scalar T>
struct Finding {
    enum class Kind : std::uint8_t {
        Refreshed,  ///< The touch has been brought up to date in place, and is with a static collider.
        Touches,    ///< Its manifolds are in the spare room.
        NoRoom,     ///< The test must be run again.
    };

    Candidate<N, T>* pair = nullptr;
    std::uint32_t first_manifold = 0;
    std::uint32_t manifold_count = 0;
    T time_of_impact{1};
    Kind kind = Kind::Touches;
};

/// What the workers of one update share.
template <int N, Scalar T>
struct PairWork {
    const ColliderTable<N, T>& colliders;
    Candidates<N, T>& candidates;
    TouchTable<N, T>& touches;
    std::uint32_t update;
    std::span<Finding<N, T>> findings{};  ///< Room for one for each candidate.
    std::span<Manifold<N, T>> spare{};
    std::atomic<std::size_t> findings_used = 0;
    std::atomic<std::size_t> spare_used = 0;
};

/// Runs the narrowphase over some of the candidates, and allocates nothing. A contact that lasts is refreshed in
/// place; whatever would change the tables is left as a finding.
template <int N, Scalar T>
class PairWorker {
public:
    explicit PairWorker(PairWork<N, T>& work) : work_(&work) {}

    void test(std::size_t begin, std::size_t end) {
        for (std::size_t first = begin; first < end; first += chunk) test_chunk(first, std::min(first + chunk, end));
        for (Bin& bin : bins_) {
            if (!bin.empty()) test_bin(bin);
        }
        hand_in();
    }

private:
    static constexpr std::size_t chunk = Candidates<N, T>::chunk;
    static constexpr auto convex_classes = static_cast<std::size_t>(ShapeClass::General);

    using Kind = typename Finding<N, T>::Kind;
    using Bin = InlineVector<Candidate<N, T>*, lane_count>;

    /// Each loop is short and has no branch that is hard to predict, so that its cache misses overlap.
    void test_chunk(std::size_t begin, std::size_t end) {
        const ColliderTable<N, T>& colliders = work_->colliders;

        std::array<Candidate<N, T>*, chunk> due;
        std::size_t count = 0;
        for (Candidate<N, T>& pair : work_->candidates.recall(begin, end)) {
            // The factor outweighs the rounding of the subtraction.
            pair.clearance =
                pair.clearance * constant<T>(1 - 0x1p-16) - (colliders.drift(pair.a) + colliders.drift(pair.b));
            due[count] = &pair;
            count += pair.clearance <= T(0) ? 1U : 0U;
        }
        for (const Candidate<N, T>* pair : std::span(due).first(count)) {
            prefetch_item(&colliders[pair->a], 0);
            prefetch_item(&colliders[pair->b], 0);
            work_->touches.prefetch(pair->touch);
        }
        for (Candidate<N, T>* pair : std::span(due).first(count)) sort_in(*pair);
    }

    GRAZE_INLINE void sort_in(Candidate<N, T>& pair) {
        const Collider<N, T>& a = work_->colliders[pair.a];
        const Collider<N, T>& b = work_->colliders[pair.b];
        pair.clearance = T(0);
        if (!a.may_pair_with(b)) {
            pair.touch = no_index;
            return;
        }
        const auto was_at_rest = [&](std::uint32_t index) {
            return work_->colliders.last_active(index) + 1 != work_->update;
        };
        if (branchless::all(was_at_rest(pair.a), was_at_rest(pair.b))) recall_touch(pair);
        if (std::max(a.shape_class, b.shape_class) == ShapeClass::General) return test_any(pair);

        Bin& bin =
            bins_[static_cast<std::size_t>(a.shape_class) * convex_classes + static_cast<std::size_t>(b.shape_class)];
        bin.push_back(&pair);
        if (bin.full()) test_bin(bin);
    }

    /// A pair that has been at rest has no cache, but its touch gives the normal.
    GRAZE_NOINLINE void recall_touch(Candidate<N, T>& pair) {
        pair.touch = work_->touches.find(pair.a, pair.b);
        if (pair.touch == no_index) return;
        const Touch<T>& touch = work_->touches[pair.touch];
        if (touch.manifold_count > 0) pair.axis = work_->touches.manifolds_of(touch)->normal;
    }

    GRAZE_NOINLINE void test_bin(Bin& bin) {
        for (const Candidate<N, T>* pair : bin) work_->touches.prefetch_manifolds(pair->touch);
        group_.load(work_->colliders, bin);
        for (std::size_t i = 0; i < bin.size(); ++i) test_convex(*bin[i], i);
        bin.clear();
    }

    GRAZE_INLINE void test_convex(Candidate<N, T>& pair, std::size_t place) {
        Touch<T>* const touch = pair.touch != no_index ? &work_->touches[pair.touch] : nullptr;
        const bool in_place = touch != nullptr && touch->manifold_count == 1 && touch->time_of_impact == T(1);
        Manifold<N, T>& manifold = in_place ? *work_->touches.manifolds_of(*touch) : fresh_;
        PairCache<N, T> cache{pair.axis};
        manifold.points.clear();
        const T clearance = group_.collide(place, cache, manifold);
        if (manifold.empty()) {
            pair.touch = no_index;
            pair.clearance = clearance;
            pair.axis = copy_of(cache.axis);
            return;
        }
        const Collider<N, T>& a = work_->colliders[pair.a];
        const Collider<N, T>& b = work_->colliders[pair.b];
        set_parts(manifold, {.material = a.material}, {.material = b.material});
        if (!in_place) return report(pair, {&fresh_, 1}, T(1), cache);
        touch->confirmed = work_->update;
        touch->sifted = false;
        pair.axis = copy_of(cache.axis);
        if (a.is_static || b.is_static) note({.pair = &pair, .kind = Kind::Refreshed});
    }

    GRAZE_NOINLINE void test_any(Candidate<N, T>& pair) {
        InlineVector<Manifold<N, T>, 32> manifolds;
        bool overflowed = false;
        PairCache<N, T> cache{pair.axis};
        const PairVerdict<T> verdict =
            test_pair(work_->colliders, work_->touches, pair.a, pair.b, cache, [&](const Manifold<N, T>& manifold) {
                if (manifolds.full()) overflowed = true;
                else manifolds.push_back(manifold);
            });
        if (overflowed) return note({.pair = &pair, .kind = Kind::NoRoom});
        if (verdict.touches) return report(pair, manifolds, verdict.time_of_impact, cache);
        pair.touch = no_index;
        pair.axis = cache.axis;
    }

    GRAZE_NOINLINE void report(Candidate<N, T>& pair, std::span<const Manifold<N, T>> manifolds, T time_of_impact,
                               const PairCache<N, T>& cache) {
        const std::size_t first =
            manifolds.empty() ? 0 : work_->spare_used.fetch_add(manifolds.size(), std::memory_order_relaxed);
        // A test that is run again must start from the same cache.
        if (first + manifolds.size() > work_->spare.size()) return note({.pair = &pair, .kind = Kind::NoRoom});
        std::uninitialized_copy(manifolds.begin(), manifolds.end(), work_->spare.data() + first);
        pair.axis = cache.axis;
        note({&pair, static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(manifolds.size()), time_of_impact});
    }

    void note(const Finding<N, T>& finding) {
        findings_.push_back(finding);
        if (findings_.full()) hand_in();
    }

    void hand_in() {
        const std::size_t first = work_->findings_used.fetch_add(findings_.size(), std::memory_order_relaxed);
        std::uninitialized_copy(findings_.begin(), findings_.end(), work_->findings.data() + first);
        findings_.clear();
    }

    PairWork<N, T>* work_;
    std::array<Bin, convex_classes * convex_classes> bins_;
    PairGroup<N, T> group_;
    Manifold<N, T> fresh_;
    InlineVector<Finding<N, T>, 32> findings_;
};

}  // namespace graze::detail
