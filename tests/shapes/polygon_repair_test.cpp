#include <algorithm>
#include <cmath>
#include <graze/shapes/polygon.hpp>
#include <limits>
#include <string>

#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/rings.hpp"
#include "support/spaces.hpp"

namespace {

using namespace graze;
using test::boundary_rings;
using test::polygon_of;
using test::rectangle_ring;
using test::Ring;
using test::Rings;

bool is_filled(const Rings& rings, FillRule rule, const glm::dvec2& point) {
    const auto encloses = [&](const Ring& ring) {
        const int winding = test::winding_around(ring, point);
        return rule == FillRule::NonZero ? winding != 0 : winding % 2 != 0;
    };
    return encloses(rings[0]) && std::none_of(rings.begin() + 1, rings.end(), encloses);
}

/// Compares at points further than `margin` from the rings, most of them near a vertex. Returns how many those were.
template <Scalar T>
int check_filling(const Polygon<2, T>& polygon, const Rings& rings, FillRule rule, double margin, int samples,
                  test::Random& random) {
    const Rings result = boundary_rings(polygon);
    REQUIRE_FALSE(test::any_edges_cross(result));
    const auto vertex = [&] {
        const Ring& ring = rings[random.below(rings.size())];
        return ring[random.below(ring.size())];
    };
    int compared = 0;
    for (int i = 0; i < samples; ++i) {
        const glm::dvec2 a = vertex();
        const double reach = (1 + glm::distance(a, vertex())) * std::pow(10.0, random.uniform(-2, 0));
        const Vec<2, T> point(a + random.vector<2, double>(-1, 1) * reach);
        const glm::dvec2 p(point);
        if (test::distance_to_rings(rings, p) <= margin) continue;
        const bool expected = is_filled(rings, rule, p);
        if (test::winding_around(result, p) != int{expected} ||
            detail::Internals::of(polygon).contains(point) != expected)
            FAIL("at " << p.x << ", " << p.y);
        ++compared;
    }
    return compared;
}

/// The gap between values of `T` just above 1.
template <Scalar T>
constexpr double step_at_one = std::same_as<T, float>    ? 0x1p-23
                               : std::same_as<T, double> ? 0x1p-52
                                                         : 0x1p-32;

}  // namespace

TEMPLATE_TEST_CASE("small faults of an outline are repaired", "[polygon]", ALL_SCALARS) {
    const auto area = [](const Rings& rings) {
        return test::signed_area(boundary_rings(*polygon_of<TestType>(rings)));
    };
    const Ring square = rectangle_ring(0, 0, 100, 100);
    // A twist, a twist through a vertex, and a curl that covers a unit square twice.
    CHECK(area({{{0, 0}, {1000, 0}, {1000, 1001}, {1001, 1000}, {0, 1000}}}) == 1000000.5);
    CHECK(area({{{0, 0}, {100, 0}, {100, 100}, {100, 101}, {101, 100}, {100, 100}, {0, 100}}}) == 10000.5);
    CHECK(area({{{0, 0}, {100, 0}, {100, 100}, {99, 100}, {99, 99}, {100, 99}, {100, 100}, {0, 100}}}) == 10000);
    // Holes that poke out, lie outside, overlap and twist.
    CHECK(area({square, rectangle_ring(90, 10, 101, 20)}) == 9900);
    CHECK(area({square, rectangle_ring(101, 10, 102, 11)}) == 10000);
    CHECK(area({square, rectangle_ring(10, 10, 21, 20), rectangle_ring(20, 15, 30, 25)}) == 9795);
    CHECK(area({square, {{10, 10}, {20, 10}, {20, 21}, {21, 20}, {10, 20}}}) == 9899.5);
    // Spikes without width, which cross the solid or each other, leave its area as it is.
    CHECK(area({{{0, 0}, {100, 0}, {100, 100}, {50, -20}, {100, 100}, {0, 100}}}) == Approx(10000).epsilon(1e-7));
}

TEMPLATE_TEST_CASE("a repair stops at a hundredth of the area", "[polygon]", ALL_SCALARS) {
    const auto twisted = [](double lobe) {
        return Rings{{{0, 0}, {100, 0}, {100, 100 + lobe}, {100 + lobe, 100}, {0, 100}}};
    };
    CHECK(polygon_of<TestType>(twisted(14)));
    CHECK(polygon_of<TestType>(twisted(14.5)).error().message() == "edge 1 crosses edge 3");
    CHECK(polygon_of<TestType>(twisted(14.5), {.fill_rule = FillRule::EvenOdd}));

    // The reversed loop of one hole does not hide another hole that it covers.
    const Ring bow_tie{{10, 10}, {10, 90}, {90, 30}, {90, 70}};
    CHECK_FALSE(polygon_of<TestType>({rectangle_ring(0, 0, 100, 100), bow_tie, {{64, 50}, {90, 30}, {90, 70}}}));

    // Faults add up, and those of opposite sign do not cancel.
    Rings rings{rectangle_ring(0, 0, 100, 100), rectangle_ring(99, 10, 107, 20)};
    CHECK(polygon_of<TestType>(rings));
    rings[0] = twisted(8)[0];
    CHECK(polygon_of<TestType>(rings).error().code() == ErrorCode::SelfIntersection);
}

TEMPLATE_TEST_CASE("a repair keeps the other points and the numbers of the edges", "[polygon]", ALL_SCALARS) {
    using V = Vec<2, TestType>;
    test::Random random(1);
    for (int round = 0; round < 50; ++round) {
        Rings rings{test::star_ring(random, 200, 0.99, 1), test::star_ring(random, 9, 1e-3, 1e-2)};
        const std::size_t swapped = random.below(199);
        std::swap(rings[0][swapped], rings[0][swapped + 1]);
        for (Ring& ring : rings) {
            for (glm::dvec2& point : ring) point = glm::dvec2(V(point));
        }
        const auto polygon = *polygon_of<TestType>(rings);
        const auto& data = detail::Internals::of(polygon);
        for (std::size_t i = 0; i < data.input.points.size(); ++i) {
            // The swapped points may lie within the solid.
            if (i != swapped && i != swapped + 1)
                REQUIRE(std::ranges::count(data.boundary.vertices, data.input.points[i]) == 1);
        }
        for (std::size_t edge = 0; edge < data.boundary.edges.size(); ++edge) {
            const std::size_t part = data.boundary.edges[edge].part;
            const Ring& ring = rings[part / 200];
            const glm::dvec2 middle =
                (glm::dvec2(data.boundary.vertices[edge]) + glm::dvec2(data.boundary.end_of(edge))) / 2.0;
            REQUIRE(test::distance_to_segment(middle, ring[part % 200], ring[(part % 200 + 1) % ring.size()]) <
                    4 * step_at_one<TestType>);
        }

        // Winding, start and repeats make no difference here either.
        std::ranges::reverse(rings[0]);
        std::ranges::rotate(rings[0], rings[0].begin() + 7);
        rings[0].push_back(rings[0].front());
        REQUIRE(boundary_rings(*polygon_of<TestType>(rings)) == boundary_rings(polygon));
    }
}

TEMPLATE_TEST_CASE("a fill rule gives what the winding numbers say", "[polygon]", ALL_SCALARS) {
    const double step = step_at_one<TestType>;
    int compared = 0;
    for (std::uint64_t seed = 0; seed < 900; ++seed) {
        CAPTURE(seed);
        test::Random random(seed);
        Rings rings(1 + random.below(4));
        for (Ring& ring : rings) {
            ring.resize(3 + random.below(&ring == rings.data() ? 14 : 4));
            for (glm::dvec2& point : ring) {
                // Points anywhere, on a coarse grid, or a few roundings off it, where edges nearly coincide.
                const glm::dvec2 coarse = glm::dvec2(random.below(4), random.below(4)) / 3.0;
                const glm::dvec2 noise = random.vector<2, double>(-1, 1);
                point = seed % 3 == 0 ? noise : coarse + noise * (seed % 3 == 1 ? 0 : 3 * step);
            }
        }
        const FillRule rule = seed % 2 == 0 ? FillRule::NonZero : FillRule::EvenOdd;
        const auto polygon = polygon_of<TestType>(rings, {.fill_rule = rule});
        if (polygon) {
            compared += check_filling(*polygon, rings, rule, 8 * step, 60, random);
            continue;
        }
        REQUIRE(polygon.error().code() == ErrorCode::EmptyInput);
        for (int i = 0; i < 60; ++i) REQUIRE_FALSE(is_filled(rings, rule, random.vector<2, double>(-1, 1)));
    }
    CHECK(compared > 40000);
}

TEMPLATE_TEST_CASE("a fill rule takes a scribble that is a few roundings wide", "[polygon]", ALL_SCALARS) {
    int built = 0;
    for (std::uint64_t seed = 0; seed < 300; ++seed) {
        CAPTURE(seed);
        test::Random random(seed);
        // One point is far away, so that the others lie between the lines of the grid.
        Rings rings{{{1, 1}}};
        for (int i = 0; i < 20; ++i) rings[0].push_back(random.vector<2, double>(-9, 9) * step_at_one<TestType>);
        const auto polygon = polygon_of<TestType>(rings, {.fill_rule = FillRule::EvenOdd});
        REQUIRE((polygon || polygon.error().code() == ErrorCode::EmptyInput));
        if (polygon) REQUIRE_FALSE(test::any_edges_cross(boundary_rings(*polygon)));
        built += polygon ? 1 : 0;
    }
    CHECK(built > 280);
}

TEST_CASE("a large scribble is refused with its cause", "[polygon]") {
    test::Random random(1);
    Rings rings(1);
    for (int i = 0; i < 20000; ++i) rings[0].push_back(random.vector<2, double>(-1, 1));
    CHECK(polygon_of<float>(rings).error().code() == ErrorCode::SelfIntersection);
}

TEST_CASE("a repair works in the given memory", "[polygon]") {
    std::pmr::monotonic_buffer_resource arena(std::pmr::new_delete_resource());
    const Rings rings{rectangle_ring(0, 0, 9, 9), {{1, 1}, {3, 3}, {3, 1}, {1, 3}}, rectangle_ring(8, 1, 12, 2)};
    std::pmr::memory_resource* usual = std::pmr::set_default_resource(std::pmr::null_memory_resource());
    CHECK_NOTHROW(*polygon_of<float>(rings, {.fill_rule = FillRule::NonZero, .memory = &arena}));
    std::pmr::set_default_resource(usual);
}

TEMPLATE_TEST_CASE("map data that crosses itself is repaired", "[polygon][data]", ALL_SCALARS) {
    test::Random random(1);
    for (const std::string name : {"hourglass", "water2", "water3", "rain"}) {
        CAPTURE(name);
        auto file = test::open_data("polygons/" + name + ".txt");
        if (!file) return;
        std::size_t count = 0;
        *file >> count;
        Rings rings(count);
        for (Ring& ring : rings) {
            *file >> count;
            ring.resize(count);
            for (glm::dvec2& point : ring) *file >> point.x >> point.y;
        }
        CHECK(check_filling(*polygon_of<TestType>(rings), rings, FillRule::NonZero, 0.01, 500, random) > 400);

        // Noise of a pixel makes whatever touched cross.
        if (name == "hourglass") continue;
        for (Ring& ring : rings) {
            for (glm::dvec2& point : ring) point += random.vector<2, double>(-1, 1);
        }
        CHECK(check_filling(*polygon_of<TestType>(rings), rings, FillRule::NonZero, 0.01, 500, random) > 400);
    }
}
