#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <graze/core/executor.hpp>
#include <graze/detail/broadphase/box_index.hpp>
#include <span>

namespace GRAZE_NAMESPACE::detail {

/// A `PairSink` that learns which worker calls it. Once it has stopped, other workers may call it a little longer.
using WorkerSink = FunctionRef<bool(std::span<const PositionPair>, std::size_t worker)>;

/// Distributes the search for pairs among workers. Its calls return false if the sink stopped them.
template <int N, Scalar T, BoxIndex<N, T> Index>
class LayoutPairs {
public:
    using Layout = typename Index::Layout;

    LayoutPairs(const Index& index, const BoxBlock<N, T>* blocks, ExecutorRef executor, WorkerSink sink)
        : index_(&index), blocks_(blocks), executor_(executor), sink_(sink) {}

    [[nodiscard]] bool within(const Layout& layout) const {
        return run_tasks(index_->task_count(layout), [&](std::size_t begin, std::size_t end, PairBatch<N, T>& batch) {
            index_->find_pairs(layout, begin, end, batch);
        });
    }

    /// Each box of the smaller layout is a query on the larger.
    [[nodiscard]] bool between(const Layout& a, const Layout& b) const {
        const bool a_is_smaller = a.positions.size() < b.positions.size();
        const Positions few = a_is_smaller ? a.positions : b.positions;
        const Layout& many = a_is_smaller ? b : a;
        return run_tasks(few.size(), [&](std::size_t begin, std::size_t end, PairBatch<N, T>& batch) {
            index_->pair_with(many, few.part(begin, end), batch);
        });
    }

private:
    [[nodiscard]] bool run_tasks(std::size_t task_count,
                                 FunctionRef<void(std::size_t, std::size_t, PairBatch<N, T>&)> work) const {
        // A task is as little as one box, so a worker takes many at a time, and fills its batch of pairs.
        constexpr std::size_t grain = 64;
        std::atomic<bool> stopped = false;
        executor_.parallel_for(task_count, grain, [&](std::size_t begin, std::size_t end, std::size_t worker) {
            if (stopped.load(std::memory_order_relaxed)) return;
            const auto on_worker = [&](std::span<const PositionPair> pairs) { return sink_(pairs, worker); };
            PairBatch<N, T> batch(blocks_, on_worker);
            work(begin, end, batch);
            batch.flush();
            if (batch.stopped()) stopped.store(true, std::memory_order_relaxed);
        });
        return !stopped;
    }

    const Index* index_;
    const BoxBlock<N, T>* blocks_;
    ExecutorRef executor_;
    WorkerSink sink_;
};

}  // namespace GRAZE_NAMESPACE::detail
