#pragma once

#include <concepts>
#include <cstddef>
#include <graze/core/function_ref.hpp>

namespace GRAZE_NAMESPACE {

/// Works on the items from `begin` up to `end`. No two calls that run at once share a `worker`.
using RangeTask = FunctionRef<void(std::size_t begin, std::size_t end, std::size_t worker)>;

/// The caller's threads. `parallel_for(count, grain, task)` covers [0, count) once, in ranges of about `grain` items or
/// more, in any order, with workers numbered below `worker_count()`, and returns when all are done.
template <class E>
concept Executor = requires(E& executor, std::size_t count, RangeTask task) {
    { executor.worker_count() } -> std::convertible_to<std::size_t>;
    executor.parallel_for(count, count, task);
};

/// Runs everything on the calling thread.
struct SerialExecutor {
    [[nodiscard]] static constexpr std::size_t worker_count() { return 1; }

    static void parallel_for(std::size_t count, std::size_t /*grain*/, RangeTask task) {
        if (count > 0) task(0, count, 0);
    }
};

namespace detail {

/// Borrows any executor, so that parallel code is compiled once. Serial by default.
class ExecutorRef {
public:
    ExecutorRef() = default;

    template <Executor E>
        requires(!std::same_as<std::remove_const_t<E>, ExecutorRef>)
    explicit ExecutorRef(E& executor)
        : executor_(&executor),
          worker_count_(static_cast<std::size_t>(executor.worker_count())),
          run_([](const void* erased, std::size_t count, std::size_t grain, RangeTask task) {
              // The pointer was made from an `E&`, so this restores no more than the caller gave.
              const_cast<E*>(static_cast<const E*>(erased))->parallel_for(count, grain, task);
          }) {}

    [[nodiscard]] std::size_t worker_count() const { return worker_count_ > 1 ? worker_count_ : 1; }

    void parallel_for(std::size_t count, std::size_t grain, RangeTask task) const {
        // Work that makes only one range is not worth waking a thread for.
        if (worker_count_ > 1 && count > grain) run_(executor_, count, grain, task);
        else SerialExecutor::parallel_for(count, grain, task);
    }

private:
    const void* executor_ = nullptr;
    std::size_t worker_count_ = 1;
    void (*run_)(const void*, std::size_t, std::size_t, RangeTask) = nullptr;
};

}  // namespace detail
}  // namespace GRAZE_NAMESPACE
