// The timing loop for short, independent queries. Shared by pairs3d and pairs2d.
#pragma once

#include <numeric>
#include <vector>

#include "harness.hpp"

namespace compare {

/// Makes the compiler produce all of its arguments, though the check reads only a part of an answer.
void keep(const auto& value, const auto&... rest) {
    asm volatile("" : : "m"(value));
    if constexpr (sizeof...(rest) > 0) keep(rest...);
}

/// Times `pass(order)`, which goes through `count` items and returns the check.
/// Every pass takes another order: a branch predictor learns thousands of outcomes that repeat in the same one.
void measure_shuffled(const std::string& workload, std::size_t count, auto pass) {
    Rng rng{count};
    std::vector<std::vector<std::uint16_t>> orders(64, std::vector<std::uint16_t>(count));
    for (auto& order : orders) {
        std::iota(order.begin(), order.end(), 0);
        for (std::size_t i = order.size(); i > 1; --i) std::swap(order[i - 1], order[rng.next() % i]);
    }
    std::size_t done = 0;
    measure(workload, double(count), [&] { return pass(orders[done++ % orders.size()]); });
}

/// Times `query` over `items`; the check is the sum of its results.
template <class Item, class Query>
void measure_each(const std::string& workload, const std::vector<Item>& items, Query query) {
    measure_shuffled(workload, items.size(), [&](const std::vector<std::uint16_t>& order) {
        double sum = 0;
        for (const auto index : order) sum += query(items[index]);
        return sum;
    });
}

}  // namespace compare
