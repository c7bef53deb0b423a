#include <graze/core/executor.hpp>
#include <vector>

#include "support/catch.hpp"

namespace {

using namespace graze;

/// Hands out one item at a time, from the last.
struct BackwardExecutor {
    [[nodiscard]] static std::size_t worker_count() { return 3; }

    static void parallel_for(std::size_t count, std::size_t /*grain*/, RangeTask task) {
        for (std::size_t item = count; item-- > 0;) task(item, item + 1, item % 3);
    }
};

std::vector<std::size_t> order_of_items(const detail::ExecutorRef& executor, std::size_t count, std::size_t grain) {
    std::vector<std::size_t> order;
    executor.parallel_for(count, grain, [&](std::size_t begin, std::size_t end, std::size_t worker) {
        CHECK(worker < executor.worker_count());
        for (std::size_t item = begin; item < end; ++item) order.push_back(item);
    });
    return order;
}

}  // namespace

TEST_CASE("work goes to the caller's executor only if there is more than one grain", "[executor]") {
    BackwardExecutor backward;
    const detail::ExecutorRef executor(backward);
    CHECK(order_of_items(executor, 3, 1) == std::vector<std::size_t>{2, 1, 0});
    CHECK(order_of_items(executor, 3, 3) == std::vector<std::size_t>{0, 1, 2});
    CHECK(order_of_items({}, 3, 1) == std::vector<std::size_t>{0, 1, 2});
    CHECK(order_of_items(executor, 0, 1).empty());
}

TEST_CASE("a FunctionRef calls what it borrows", "[function_ref]") {
    int total = 0;
    const auto add = [&](int amount) { return total += amount; };
    const FunctionRef<int(int)> borrowed = add;
    CHECK(borrowed(2) == 2);
    CHECK(total == 2);
    CHECK_FALSE(FunctionRef<void()>());
}

TEST_CASE("a visitor stops a search only by returning false", "[function_ref]") {
    const auto silent = [](int /*item*/) {};
    const auto picky = [](int item) { return item > 0; };
    CHECK(detail::visit_and_continue(silent, 0));
    CHECK(detail::visit_and_continue(picky, 1));
    CHECK_FALSE(detail::visit_and_continue(picky, 0));
}
