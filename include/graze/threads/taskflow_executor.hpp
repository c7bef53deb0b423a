#pragma once

#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max

#include <graze/core/config.hpp>
GRAZE_PUSH_WARNINGS

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <graze/core/executor.hpp>
#include <taskflow/taskflow.hpp>

namespace GRAZE_NAMESPACE {

/// Runs on a Taskflow executor, which it borrows. It may be used from within one of that executor's tasks.
class TaskflowExecutor {
public:
    explicit TaskflowExecutor(tf::Executor& executor) : executor_(&executor) {}

    [[nodiscard]] std::size_t worker_count() const { return executor_->num_workers(); }

    void parallel_for(std::size_t count, std::size_t grain, RangeTask task) const {
        // Many ranges a worker even out uneven work, and few keep the shared counter cheap.
        constexpr std::size_t ranges_per_worker = 32;
        const std::size_t step = std::max({grain, count / (worker_count() * ranges_per_worker), std::size_t{1}});
        std::atomic<std::size_t> next = 0;
        tf::Taskflow flow;
        for (std::size_t worker = 0; worker < worker_count(); ++worker) {
            flow.emplace([&, worker] {
                for (std::size_t begin = next.fetch_add(step); begin < count; begin = next.fetch_add(step)) {
                    task(begin, std::min(begin + step, count), worker);
                }
            });
        }
        // A worker that merely waited could be the one that the tasks are waiting for.
        if (executor_->this_worker_id() >= 0) executor_->corun(flow);
        else executor_->run(flow).wait();
    }

private:
    tf::Executor* executor_;
};

}  // namespace GRAZE_NAMESPACE

GRAZE_POP_WARNINGS
#pragma pop_macro("max")
#pragma pop_macro("min")
