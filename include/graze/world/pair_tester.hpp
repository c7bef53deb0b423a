#pragma once

#include <algorithm>
#include <graze/core/executor.hpp>
#include <graze/world/pair_worker.hpp>

namespace graze::detail {

/// Runs the narrowphase over the candidates, in any order and on any number of threads, with the same results.
template <int N, Scalar T>
class PairTester {
public:
    explicit PairTester(std::pmr::memory_resource* memory) : findings_(memory), spare_(memory), retried_(memory) {}

    /// Then calls `apply(finding, manifolds)` for each pair that needs more done. Those without a touch come last, in
    /// the order of their indices, which is all that fixes the order of contacts and events.
    void run(PairWork<N, T>& work, ExecutorRef executor, const auto& apply) {
        findings_.resize_for_overwrite(work.candidates.size());
        spare_.resize_for_overwrite(spare_.capacity());
        work.findings = findings_;
        work.spare = spare_;
        executor.parallel_for(work.candidates.size(), 64, [&](std::size_t begin, std::size_t end, std::size_t) {
            if (begin == 0 && end > 0) work.candidates.index_pairs();
            PairWorker<N, T>(work).test(begin, end);
        });

        findings_.truncate(work.findings_used);
        const auto newcomers = std::partition(findings_.begin(), findings_.end(),
                                              [](const Finding<N, T>& f) { return f.pair->touch != no_index; });
        std::sort(newcomers, findings_.end(), [](const Finding<N, T>& x, const Finding<N, T>& y) {
            return (std::uint64_t{x.pair->a} << 32U | x.pair->b) < (std::uint64_t{y.pair->a} << 32U | y.pair->b);
        });
        for (Finding<N, T>& finding : findings_) {
            if (finding.kind != Kind::NoRoom)
                apply(finding, work.spare.subspan(finding.first_manifold, finding.manifold_count));
            else if (test_again(work, finding)) apply(finding, retried_);
        }

        const std::size_t wanted = work.spare_used;
        findings_.clear();
        spare_.clear();
        retried_.clear();
        spare_.reserve_more(wanted > spare_.capacity() ? wanted + wanted / 2 : 0);
    }

private:
    using Kind = typename Finding<N, T>::Kind;

    /// Takes the same way as the worker did, so that the bits are the same.
    GRAZE_NOINLINE bool test_again(const PairWork<N, T>& work, Finding<N, T>& finding) {
        Candidate<N, T>& pair = *finding.pair;
        const Collider<N, T>& a = work.colliders[pair.a];
        const Collider<N, T>& b = work.colliders[pair.b];
        PairCache<N, T> cache{pair.axis};
        PairVerdict<T> verdict{.touches = true};
        retried_.clear();
        if (std::max(a.shape_class, b.shape_class) == ShapeClass::General) {
            verdict = test_pair(work.colliders, work.touches, pair.a, pair.b, cache,
                                [&](const Manifold<N, T>& manifold) { retried_.push_back(manifold); });
        } else {
            PairGroup<N, T> group;
            group.load(work.colliders, {&finding.pair, 1});
            static_cast<void>(group.collide(0, cache, retried_.push_back({})));
            set_parts(retried_[0], {.material = a.material}, {.material = b.material});
        }
        pair.axis = cache.axis;
        finding.kind = Kind::Touches;
        finding.time_of_impact = verdict.time_of_impact;
        if (!verdict.touches) pair.touch = no_index;
        return verdict.touches;
    }

    Array<Finding<N, T>> findings_;
    Array<Manifold<N, T>> spare_;
    Array<Manifold<N, T>> retried_;
};

}  // namespace graze::detail
