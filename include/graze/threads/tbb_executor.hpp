#pragma once

#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max

#include <graze/core/config.hpp>
GRAZE_PUSH_WARNINGS

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <cstddef>
#include <graze/core/executor.hpp>

namespace GRAZE_NAMESPACE {

/// Runs on oneTBB, in the task arena of the calling thread.
struct TbbExecutor {
    [[nodiscard]] static std::size_t worker_count() {
        return static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
    }

    static void parallel_for(std::size_t count, std::size_t grain, RangeTask task) {
        using Range = tbb::blocked_range<std::size_t>;
        tbb::parallel_for(Range(0, count, grain > 0 ? grain : 1), [&](const Range& range) {
            task(range.begin(), range.end(), static_cast<std::size_t>(tbb::this_task_arena::current_thread_index()));
        });
    }
};

}  // namespace GRAZE_NAMESPACE

GRAZE_POP_WARNINGS
#pragma pop_macro("max")
#pragma pop_macro("min")
