#include <graze/core/ids.hpp>
#include <graze/core/result.hpp>
#include <memory>

#include "support/catch.hpp"

using namespace graze;

TEST_CASE("a Result holds a value or an error", "[result]") {
    const Result<int> good = 3;
    REQUIRE(good);
    CHECK(*good == 3);
    CHECK(good.value_or(4) == 3);

    const Result<int> bad = Error(ErrorCode::EmptyInput, "nothing");
    REQUIRE_FALSE(bad);
    CHECK(bad.value_or(4) == 4);
    CHECK(bad.error().code() == ErrorCode::EmptyInput);
}

TEST_CASE("the value of a temporary Result outlives it", "[result]") {
    const std::unique_ptr<int>& value = *Result(std::make_unique<int>(5));
    CHECK(*value == 5);
}

TEST_CASE("an Error puts its indices into its message", "[result]") {
    const Error crossing(ErrorCode::SelfIntersection, "edge {} crosses edge {}", 0, 12);
    CHECK(crossing.message() == "edge 0 crosses edge 12");
    CHECK(crossing.index() == 0);

    const Error empty(ErrorCode::EmptyInput, "no points");
    CHECK(empty.message() == "no points");
    CHECK_FALSE(empty.index());
}

TEST_CASE("ids are null by default, and differ between generations", "[ids]") {
    const ColliderId first{.index = 0, .generation = 0};
    const ColliderId second{.index = 0, .generation = 1};
    CHECK_FALSE(ColliderId{});
    CHECK(first);
    CHECK(first != second);
    CHECK(first.bits() != second.bits());
}
