#pragma once

#include <graze/math/vec.hpp>
#include <limits>

namespace test {

/// How far apart two numbers or vectors are, in double.
template <class A, class B>
double error(const A& actual, const B& expected) {
    if constexpr (graze::Vector<A>) {
        using Wide = glm::vec<graze::detail::vector_size<A>, double>;
        return glm::distance(Wide(actual), Wide(expected));
    } else {
        return std::abs(static_cast<double>(actual) - static_cast<double>(expected));
    }
}

}  // namespace test

#define CHECK_NEAR(actual, expected, allowed)                          \
    do {                                                               \
        const auto actual_value = (actual);                            \
        const auto expected_value = (expected);                        \
        CAPTURE(actual_value, expected_value);                         \
        CHECK(test::error(actual_value, expected_value) <= (allowed)); \
    } while (false)
