#include <graze/threads/taskflow_executor.hpp>
#include <graze/threads/tbb_executor.hpp>

#include "threads/executor_checks.hpp"

TEST_CASE("a world runs on oneTBB", "[threads]") {
    tbb::task_arena(GENERATE(1, 2)).execute([] {
        graze::TbbExecutor executor;
        test::check_coverage(executor);
        test::check_world<graze::World2f>(executor);
    });
}

TEST_CASE("a world runs on Taskflow, also from within one of its tasks", "[threads]") {
    tf::Executor workers(GENERATE(1U, 4U));
    graze::TaskflowExecutor executor(workers);
    test::check_coverage(executor);
    workers.async([&] { test::check_world<graze::World2f>(executor); }).get();
}
