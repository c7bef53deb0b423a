#include <graze/threads/thread_pool.hpp>

#include "executor_checks.hpp"

using namespace graze;

TEST_CASE("the pool covers each range once, and gives a world the results of one thread", "[threads]") {
    ThreadPool pool(GENERATE(0U, 2U, 8U));
    test::check_coverage(pool);
    test::check_world<World2f>(pool);
    test::check_world<World<2, float, UniformGrid2f>>(pool);
    test::check_world<World<2, float, Quadtree2f>>(pool);
}

TEST_CASE("the pool gives a solver the results of one thread", "[threads]") {
    ThreadPool pool(4);
    CHECK(test::heap_checksum(pool) == test::heap_checksum(SerialExecutor{}));
}
