#pragma once

// The second half of an update: the narrowphase runs over the candidate pairs. Workers refresh lasting contacts in
// place. Whatever changes the contact graph is applied afterwards, on the calling thread and in a fixed order.

#include <algorithm>
#include <graze/core/executor.hpp>
#include <graze/detail/world/narrowphase_worker.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Runs the narrowphase over the candidates, in any order and on any number of threads, with the same results.
template <int N, Scalar T>
class NarrowphasePass {
public:
    explicit NarrowphasePass(std::pmr::memory_resource* memory) : results_(memory), spare_(memory), retried_(memory) {}

    /// Then calls `apply(result, manifolds)` for each pair that needs more done. Those that were not in contact come
    /// last, in the order of their indices, which is all that fixes the order of contacts and events.
    void run(NarrowphaseJob<N, T>& work, ExecutorRef executor, const auto& apply) {
        results_.resize_for_overwrite(work.candidates.size());
        spare_.resize_for_overwrite(spare_.capacity());
        work.results = results_;
        work.spare = spare_;
        executor.parallel_for(work.candidates.size(), 64, [&](std::size_t begin, std::size_t end, std::size_t) {
            // The next update's hash table is built by whichever worker gets the first range, alongside the others.
            if (begin == 0 && end > 0) work.candidates.index_pairs();
            NarrowphaseWorker<N, T>(work).test(begin, end);
        });

        results_.truncate(work.results_used);
        const auto newcomers = std::partition(results_.begin(), results_.end(),
                                              [](const PairResult<N, T>& f) { return f.pair->slot != no_index; });
        std::sort(newcomers, results_.end(), [](const PairResult<N, T>& x, const PairResult<N, T>& y) {
            return (std::uint64_t{x.pair->a} << 32U | x.pair->b) < (std::uint64_t{y.pair->a} << 32U | y.pair->b);
        });
        for (PairResult<N, T>& result : results_) {
            if (result.kind != Kind::Overflowed)
                apply(result, work.spare.subspan(result.first_manifold, result.manifold_count));
            else if (test_again(work, result)) apply(result, retried_);
        }

        const std::size_t wanted = work.spare_used;
        results_.clear();
        spare_.clear();
        retried_.clear();
        spare_.reserve_more(wanted > spare_.capacity() ? wanted + wanted / 2 : 0);
    }

private:
    using Kind = typename PairResult<N, T>::Kind;

    /// Takes the same path as the worker did, so that the bits are the same.
    GRAZE_NOINLINE bool test_again(const NarrowphaseJob<N, T>& work, PairResult<N, T>& result) {
        Candidate<N, T>& pair = *result.pair;
        const Collider<N, T>& a = work.colliders[pair.a];
        const Collider<N, T>& b = work.colliders[pair.b];
        PairCache<N, T> cache{pair.axis};
        PairVerdict<T> verdict{.touches = true};
        retried_.clear();
        if (std::max(a.shape_class, b.shape_class) == ShapeClass::General) {
            verdict = collide_pair(work.colliders, work.graph, pair.a, pair.b, cache,
                                   [&](const Manifold<N, T>& manifold) { retried_.push_back(manifold); });
        } else {
            SimdBatch<N, T> batch;
            batch.load(work.colliders, {&result.pair, 1});
            static_cast<void>(batch.collide(0, cache, retried_.push_back({})));
            set_parts(retried_[0], {.material = a.material}, {.material = b.material});
        }
        pair.axis = cache.axis;
        result.kind = Kind::Touches;
        result.time_of_impact = verdict.time_of_impact;
        if (!verdict.touches) {
            pair.slot = no_index;
            pair.clearance = T(0);
        }
        return verdict.touches;
    }

    Array<PairResult<N, T>> results_;
    Array<Manifold<N, T>> spare_;
    Array<Manifold<N, T>> retried_;
};

}  // namespace GRAZE_NAMESPACE::detail
