#include <cmath>
#include <graze/math/aabb.hpp>
#include <graze/math/tolerance.hpp>

#include "support/catch.hpp"
#include "support/random.hpp"
#include "support/spaces.hpp"

using namespace graze;

TEMPLATE_TEST_CASE("directions keep their accuracy at any length", "[vec]", ALL_SPACES) {
    constexpr int n = TestType::dimension;
    using T = typename TestType::Scalar;
    using Exact = Vec<n, double>;
    const auto slack = static_cast<double>(detail::tolerance::length(T(1)));
    test::Random random(1);
    for (int i = 0; i < 1000; ++i) {
        const Vec<n, T> axis(random.direction<n, double>() * std::pow(10.0, random.uniform(-7, 6)));
        const auto v = random.direction<n, T>();
        CAPTURE(axis, v);
        const Exact unit = glm::normalize(Exact(axis));
        REQUIRE(glm::distance(Exact(math::normalize(axis)), unit) <= slack);
        REQUIRE(glm::distance(Exact(math::reject(v, axis)), Exact(v) - unit * glm::dot(Exact(v), unit)) <= slack);
        REQUIRE(std::abs(glm::dot(glm::normalize(Exact(math::perpendicular(axis))), unit)) <= slack);
    }
    const auto zero = TestType::vec(0, 0);
    CHECK(math::normalize(zero) == zero);
    CHECK(math::normalize_or(zero, TestType::vec(0, 1)) == TestType::vec(0, 1));
}

TEMPLATE_TEST_CASE("boxes that touch intersect, and bad boxes are not valid", "[vec]", ALL_SPACES) {
    using Box = Aabb<TestType::dimension, typename TestType::Scalar>;
    const Box unit{.min = TestType::vec(0, 0, 0), .max = TestType::vec(1, 1, 1)};
    const Box corner{.min = unit.max, .max = TestType::vec(2, 2, 2)};
    CHECK(unit.intersects(corner));
    CHECK_FALSE(unit.intersects({.min = TestType::vec(0, 1.001, 0), .max = corner.max}));
    CHECK_FALSE(unit.encloses(corner));
    CHECK(unit.merged(corner).encloses(corner));
    CHECK(Box::nothing().merged(unit) == unit);
    CHECK(Box::everything().is_valid());
    CHECK(Box::everything().center() == unit.min);
    CHECK_FALSE(Box::nothing().is_valid());
    CHECK_FALSE(Box{.min = TestType::vec(0, std::nan("")), .max = unit.max}.is_valid());
}
