#include <algorithm>
#include <graze/deformable/particle_grid.hpp>
#include <limits>
#include <vector>

#include "core/counting_resource.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"
#include "support/spaces.hpp"

using namespace graze;

namespace {

using Pairs = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

/// Whole numbers, so that every scalar is exact, and many pairs are at just the radius. Some lie far away.
std::vector<Vec3d> swarm(test::Random& random, int dimension, double width) {
    std::vector<Vec3d> points(1 + random.below(350));
    for (Vec3d& point : points) {
        point = glm::round(random.vector<3, double>(-width, width)) + (random.chance(0.1) ? -9e5 : 0.0);
        if (dimension == 2) point.z = 0;
    }
    return points;
}

/// `pairs` should be each pair once, and `neighbors` each both ways and each particle with itself.
void check_pairs(const std::vector<Vec3d>& points, double radius, Pairs pairs, Pairs neighbors) {
    Pairs expected;
    for (std::uint32_t i = 0; i < points.size(); ++i) {
        for (std::uint32_t j = 0; j < points.size(); ++j) {
            if (glm::dot(points[i] - points[j], points[i] - points[j]) <= radius * radius) expected.emplace_back(i, j);
        }
    }
    std::ranges::sort(pairs);
    std::ranges::sort(neighbors);
    CHECK(bool(neighbors == expected));
    std::erase_if(expected, [](const auto& pair) { return pair.first >= pair.second; });
    CHECK(bool(pairs == expected));
}

}  // namespace

TEMPLATE_TEST_CASE("neighbors are those that brute force finds", "[particles]", ALL_SPACES) {
    using T = typename TestType::Scalar;
    test::Random random(1);
    ParticleGrid<TestType::dimension, T> grid;
    for (int round = 0; round < 24; ++round) {
        CAPTURE(round);
        const double radius = 1 + random.below(7);
        const auto points =
            swarm(random, TestType::dimension, std::array{1.0, 12.0, 40.0, 150.0}[std::size_t(round % 4)]);
        CHECK(*grid.build(std::vector<typename TestType::Vec>(points.begin(), points.end()), T(radius)) ==
              points.size());
        Pairs pairs;
        Pairs neighbors;
        grid.for_each_pair([&](std::uint32_t a, std::uint32_t b) { pairs.emplace_back(a, b); });
        for (std::uint32_t i = 0; i < points.size(); ++i) {
            grid.for_each_neighbor(typename TestType::Vec(points[i]),
                                   [&](std::uint32_t j) { neighbors.emplace_back(i, j); });
        }
        check_pairs(points, radius, pairs, neighbors);
    }
}

TEST_CASE("a particle grid refuses bad input, stops when told, and reuses its memory", "[particles]") {
    const float nan = std::numeric_limits<float>::quiet_NaN();
    test::CountingResource memory;
    ParticleGrid3f grid(&memory);
    int calls = 0;
    const auto count = [&](auto...) { return ++calls < 2; };
    grid.for_each_pair(count);
    grid.for_each_neighbor({0, 0, 0}, count);
    REQUIRE(grid.build({{0, 0, 0}, {0, 0, 0}, {0, 1, 0}}, 1));
    const std::size_t allocations = memory.allocations;

    CHECK(grid.build({{0, 0, 0}}, 0).error().message() == "the radius must be positive");
    CHECK(grid.build({{0, 0, 0}}, nan).error().code() == ErrorCode::NotFinite);
    CHECK(grid.build({{0, 0, 0}, {nan, 0, 0}}, 1).error().message() == "point 1 is NaN or infinite");
    CHECK(grid.build({{1e8, 0, 0}}, 1e-9F).error().message() == "point 0 is more than 2^40 radii from the origin");
    grid.for_each_neighbor({nan, 0, 0}, count);
    grid.for_each_neighbor({1e30, 0, 0}, count);
    CHECK(calls == 0);
    grid.for_each_pair(count);
    CHECK(calls == 2);

    CHECK(*grid.build({}, 1) == 0);
    CHECK(*grid.build({{1, 0, 0}, {0, 0, 5}, {0, 1, 0}}, 2) == 3);
    CHECK(memory.allocations == allocations);
}
