#include <algorithm>
#include <cmath>
#include <graze/shapes/polygon.hpp>
#include <map>
#include <ranges>
#include <sstream>
#include <vector>

#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/random.hpp"
#include "support/spaces.hpp"

namespace {

using namespace graze;
using detail::Internals;

using Ring = std::vector<glm::dvec2>;
using Rings = std::vector<Ring>;

template <Scalar T>
Result<Polygon<2, T>> build(const Rings& rings) {
    return Polygon<2, T>::from_outline(rings[0], std::span(rings).subspan(1));
}

template <Scalar T>
Rings rings_of(const Polygon<2, T>& polygon) {
    Rings rings;
    for (std::size_t i = 0; i < polygon.ring_count(); ++i) {
        rings.emplace_back(polygon.ring(i).begin(), polygon.ring(i).end());
    }
    return rings;
}

template <Scalar T>
double area_of(const Polygon<2, T>& polygon) {
    return static_cast<double>(Internals::of(polygon).moments.volume);
}

Ring rectangle(double left, double bottom, double right, double top) {
    return {{left, bottom}, {right, bottom}, {right, top}, {left, top}};
}

template <graze::detail::Vector2 V>
bool is_on_edge(const V& p, const V& a, const V& b) {
    return detail::orientation(a, b, p) == 0 && math::clamp(p, math::min(a, b), math::max(a, b)) == p;
}

/// Counts the crossings of a ray with every edge; nothing on the boundary.
template <graze::detail::Vector2 V>
std::optional<int> winding_number(const Ring& ring, const V& p) {
    int winding = 0;
    for (std::size_t i = 0; i < ring.size(); ++i) {
        const V a(ring[i]);
        const V b(ring[(i + 1) % ring.size()]);
        if (is_on_edge(p, a, b)) return std::nullopt;
        if ((a.y > p.y) != (b.y > p.y) && (detail::orientation(a, b, p) > 0) == (b.y > p.y))
            winding += b.y > p.y ? 1 : -1;
    }
    return winding;
}

template <graze::detail::Vector2 V>
bool brute_force_contains(const Rings& rings, const V& p) {
    bool inside = false;
    for (const Ring& ring : rings) {
        const std::optional<int> winding = winding_number(ring, p);
        if (!winding) return true;
        inside = inside != (*winding != 0);
    }
    return inside;
}

/// Asks at vertices, at midpoints of edges, level with vertices, and anywhere.
template <Scalar T>
void check_contains(const Polygon<2, T>& polygon, const Rings& rings, test::Random& random) {
    const auto vertex = [&](const Ring& ring, std::size_t i) { return ring[i % ring.size()]; };
    for (int i = 0; i < 100; ++i) {
        const Ring& ring = rings[random.below(rings.size())];
        const std::size_t at = random.below(ring.size());
        const glm::dvec2 a = vertex(ring, at);
        const glm::dvec2 other = vertex(rings[0], random.next());
        const glm::dvec2 anywhere = a + (other - a) * random.vector<2, double>(-0.2, 1.2);
        for (const glm::dvec2& p : {a, (a + vertex(ring, at + 1)) / 2.0, {other.x, a.y}, {anywhere.x, a.y}, anywhere}) {
            const Vec<2, T> point(p);
            if (Internals::of(polygon).contains(point) != brute_force_contains(rings, point))
                FAIL("at " << p.x << ", " << p.y);
        }
    }
    SUCCEED();
}

Ring star(test::Random& random, std::size_t count, double inner, double outer) {
    Ring ring;
    for (std::size_t i = 0; i < count; ++i) {
        const double angle = 2 * math::pi<double> * static_cast<double>(i) / static_cast<double>(count);
        ring.push_back(random.uniform(inner, outer) * glm::dvec2(std::cos(angle), std::sin(angle)));
    }
    return ring;
}

bool has_crossing(const Rings& rings) {
    std::vector<std::array<glm::dvec2, 2>> edges;
    for (const Ring& ring : rings) {
        for (std::size_t i = 0; i < ring.size(); ++i) edges.push_back({ring[i], ring[(i + 1) % ring.size()]});
    }
    // On the grid of these tests, a crossing that is also a vertex counts as touching.
    const auto cross_between_vertices = [&](const auto& e, const auto& f) {
        const auto straddles = [](const auto& u, const auto& v) {
            return math::cross(u[1] - u[0], v[0] - u[0]) * math::cross(u[1] - u[0], v[1] - u[0]) < 0;
        };
        const auto on_both = [&](const auto& g) {
            return is_on_edge(g[0], e[0], e[1]) && is_on_edge(g[0], f[0], f[1]);
        };
        return straddles(e, f) && straddles(f, e) && std::ranges::none_of(edges, on_both);
    };
    return std::ranges::any_of(edges, [&](const auto& e) {
        return std::ranges::any_of(edges, [&](const auto& f) { return cross_between_vertices(e, f); });
    });
}

/// Samples the area, within 3 of the origin on each axis, that is not simply inside or outside the outline and its
/// holes.
double area_in_doubt(const Rings& rings) {
    constexpr int side = 60;
    int count = 0;
    for (int row = 0; row < side; ++row) {
        for (int column = 0; column < side; ++column) {
            const glm::dvec2 point = glm::dvec2(column + 0.413, row + 0.571) * (3.0 / side);
            const auto turns = [&](const Ring& ring) { return std::abs(winding_number(ring, point).value_or(0)); };
            int left = turns(rings[0]);
            for (const Ring& hole : std::span(rings).subspan(1)) left -= turns(hole);
            count += turns(rings[0]) > 1 || left < 0 ? 1 : 0;
        }
    }
    return count * 9.0 / (side * side);
}

Rings read_rings(std::istream& file, std::size_t ring_count) {
    Rings rings(ring_count);
    for (Ring& ring : rings) {
        std::size_t count = 0;
        file >> count;
        ring.resize(count);
        for (glm::dvec2& point : ring) file >> point.x >> point.y;
    }
    REQUIRE(file.good());
    return rings;
}

}  // namespace

TEMPLATE_TEST_CASE("a polygon contains what brute force says", "[polygon]", ALL_SCALARS) {
    for (std::uint64_t seed = 0; seed < 60; ++seed) {
        CAPTURE(seed);
        test::Random random(seed);
        Rings rings{star(random, 8 + random.below(300), 0.5, seed % 2 == 0 ? 0.55 : 3), star(random, 12, 0.1, 0.4)};
        const double scale = std::pow(10.0, random.uniform(-3, 3));
        const glm::dvec2 shift = random.vector<2, double>(-100, 100) * static_cast<double>(seed % 3);
        for (Ring& ring : rings) {
            for (glm::dvec2& point : ring) point = (point + shift) * scale;
        }
        check_contains(*build<TestType>(rings), rings, random);
    }
}

TEMPLATE_TEST_CASE("rings on a coarse grid are refused or understood", "[polygon]", ALL_SCALARS) {
    int built = 0;
    int crossed = 0;
    for (std::uint64_t seed = 0; seed < 6000; ++seed) {
        CAPTURE(seed);
        test::Random random(seed);
        Rings rings(1 + random.below(3));
        for (Ring& ring : rings) {
            ring.resize(3 + random.below(rings.size() == 1 ? 5 : 2));
            for (glm::dvec2& point : ring) point = {random.below(4), random.below(4)};
        }
        if (rings.size() > 1 && seed % 2 == 0) rings[0] = rectangle(0, 0, 3, 3);
        const auto polygon = build<TestType>(rings);
        if (has_crossing(rings) && polygon) {
            REQUIRE(area_in_doubt(rings) < 0.01 * area_of(*polygon));
        } else if (has_crossing(rings)) {
            REQUIRE(polygon.error().code() == ErrorCode::SelfIntersection);
            ++crossed;
        }
        if (!polygon) continue;

        ++built;
        const Rings cleaned = rings_of(*polygon);
        for (int i = 0; i < 8; ++i) {
            const glm::dvec2 point = random.vector<2, double>(0, 3);
            int winding = 0;
            for (const Ring& ring : cleaned) winding += winding_number(ring, point).value_or(2);
            const auto encloses = [&](const Ring& ring) { return winding_number(ring, point) != 0; };
            REQUIRE(winding == int{encloses(rings[0]) && std::none_of(rings.begin() + 1, rings.end(), encloses)});
        }
        if (seed % 16 == 0) check_contains(*polygon, cleaned, random);
    }
    CHECK(built > 1000);
    CHECK(crossed >= 2500);
}

TEMPLATE_TEST_CASE("winding, start and repeated points make no difference", "[polygon]", ALL_SCALARS) {
    test::Random random(1);
    Rings rings{star(random, 40, 1, 2), star(random, 9, 0.2, 0.8)};
    const Rings expected = rings_of(*build<TestType>(rings));
    REQUIRE(expected.size() == 2);
    for (Ring& ring : rings) {
        std::ranges::reverse(ring);
        std::ranges::rotate(ring, ring.begin() + 5);
        ring.insert(ring.begin() + 3, 2, ring[3]);
        ring.push_back(ring.front());
        CHECK(rings_of(*build<TestType>(rings)) == expected);
    }
}

TEMPLATE_TEST_CASE("what has no width is not boundary", "[polygon]", ALL_SCALARS) {
    const auto cleaned = [](const Rings& rings) { return rings_of(*build<TestType>(rings)); };
    const Ring square = rectangle(0, 0, 4, 4);
    const Ring spiked{{0, 0}, {4, 0}, {9, -3}, {4, 0}, {4, 4}, {0, 4}};
    CHECK(cleaned({spiked, {}, {{1, 1}, {2, 2}}}) == Rings{square});

    const Ring keyhole{{0, 0}, {1, 1}, {1, 2}, {2, 2}, {2, 1}, {1, 1}, {0, 0}, {4, 0}, {4, 4}, {0, 4}};
    CHECK(cleaned({keyhole}) == cleaned({square, rectangle(1, 1, 2, 2)}));

    const Ring notched{{0, 0}, {1, 0}, {1, 2}, {3, 2}, {3, 0}, {4, 0}, {4, 4}, {0, 4}};
    CHECK(cleaned({square, rectangle(1, 0, 3, 2)}) == Rings{notched});
    CHECK(cleaned({square, rectangle(1, 0, 2, 4)}) == Rings{rectangle(0, 0, 1, 4), rectangle(2, 0, 4, 4)});
    CHECK(cleaned({square, rectangle(1, 1, 2, 3), rectangle(2, 1, 3, 3)})[1].size() == 6);
}

TEMPLATE_TEST_CASE("a search gives each edge with its neighbors and the caller's index", "[polygon]", ALL_SCALARS) {
    using V = Vec<2, TestType>;
    // The outline is clockwise and repeats a point. The hole touches its edge 4 from inside.
    const auto polygon = *build<TestType>({{{0, 0}, {0, 4}, {0, 4}, {4, 4}, {4, 0}}, {{2, 0}, {3, 1}, {1, 1}}});
    const auto& data = Internals::of(polygon);
    std::multimap<std::uint32_t, Ring> edges;
    const auto record = [&](const V& before, const V& a, const V& b, const V& after, std::uint32_t part) {
        edges.insert({part, {glm::dvec2(before), glm::dvec2(a), glm::dvec2(b), glm::dvec2(after)}});
        return TestType(0);
    };
    data.search({.box = data.bounds}, record);
    const std::multimap<std::uint32_t, Ring> expected{
        {0, {{4, 4}, {0, 4}, {0, 0}, {2, 0}}}, {2, {{4, 0}, {4, 4}, {0, 4}, {0, 0}}},
        {3, {{2, 0}, {4, 0}, {4, 4}, {0, 4}}}, {4, {{0, 4}, {0, 0}, {2, 0}, {1, 1}}},
        {4, {{3, 1}, {2, 0}, {4, 0}, {4, 4}}}, {5, {{1, 1}, {3, 1}, {2, 0}, {4, 0}}},
        {6, {{2, 0}, {1, 1}, {3, 1}, {2, 0}}}, {7, {{0, 0}, {2, 0}, {1, 1}, {3, 1}}}};
    CHECK(std::ranges::is_permutation(edges, expected));
}

TEMPLATE_TEST_CASE("a polygon has the moments of the closed form", "[polygon]", ALL_SCALARS) {
    const auto frame = *build<TestType>({rectangle(7, 18, 13, 22), rectangle(9, 19, 11, 21)});
    const auto& moments = Internals::of(frame).moments;
    CHECK(area_of(frame) == Approx(20));
    CHECK(glm::distance(glm::dvec2(moments.center), {10, 20}) < 1e-6);
    CHECK(static_cast<double>(moments.covariance[0].x) == Approx((24 * 36 - 4 * 4) / (12.0 * 20)));
    CHECK(static_cast<double>(moments.covariance[1].y) == Approx((24 * 16 - 4 * 4) / (12.0 * 20)));
    CHECK(static_cast<double>(moments.covariance[0].y) == Approx(0).margin(1e-6));
}

TEMPLATE_TEST_CASE("a bad polygon is refused with its cause and index", "[polygon]", ALL_SCALARS) {
    const auto message = [](const Rings& rings) { return build<TestType>(rings).error().message(); };
    const Ring square = rectangle(0, 0, 9, 9);
    CHECK(message({{{0, 0}, {1, 1}, {1, 0}, {0, 1}}}) == "edge 0 crosses edge 2");
    CHECK(message({square, {{1, 1}, {14, 2}, {1, 3}}}) == "edge 1 crosses edge 4");
    CHECK(message({square, rectangle(10, 0, 11, 1)}) == "a hole is outside the outline beside edge 4");
    CHECK(message({square, rectangle(1, 1, 8, 8), rectangle(2, 2, 3, 3)}) == "two holes overlap beside edge 8");
    CHECK(message({{{0, 0}, {2, 2}, {3, 3}, {3, 1}, {2, 2}, {0, 4}}}) ==
          "the outline crosses itself at a vertex on edge 3");
    CHECK(message({square, {{1, 1}, {2, 1e31}, {1, 3}}}) == "point 5 has a coordinate beyond max_coordinate");
    CHECK(build<TestType>({square, {{1, 1}, {2, std::nan("")}, {1, 3}}}).error().index() == 5);
    CHECK(message({{}}) == "an outline needs at least three points");
    CHECK(message({{{0, 0}, {1, 1}, {2, 2}}}) == "the polygon encloses no area");
    CHECK(message({square, square}) == "the polygon encloses no area");
    CHECK(message(Rings(20, square)) == "too many edges lie on edge 0");
}

TEST_CASE("a polygon is built from any ranges, in the given memory", "[polygon]") {
    CHECK(Polygon2f::from_outline({{0, 0}, {1, 0}, {0, 1}})->ring(0).size() == 3);
    CHECK(Polygon2f::from_outline({{0, 0}, {9, 0}, {0, 9}}, {{{1, 1}, {2, 1}, {1, 2}}})->ring_count() == 2);
    const auto parabola = std::views::transform([](std::size_t i) { return glm::vec2(i, i * i); });
    const auto too_many = std::views::iota(std::size_t{0}, Polygon2f::max_points + 1) | parabola;
    CHECK(Polygon2f::from_outline(too_many).error().code() == ErrorCode::TooLarge);

    std::pmr::monotonic_buffer_resource arena(std::pmr::new_delete_resource());
    std::pmr::memory_resource* usual = std::pmr::set_default_resource(std::pmr::null_memory_resource());
    CHECK_NOTHROW(static_cast<void>(Polygon2f::from_outline(std::views::iota(0U, 99U) | parabola, &arena)));
    std::pmr::set_default_resource(usual);
}

TEMPLATE_TEST_CASE("the polygons of earcut's tests match their area or are refused", "[polygon][data]", ALL_SCALARS) {
    auto index = test::open_data("polygons/index.txt");
    if (!index) return;
    std::string name, kind;
    std::size_t ring_count = 0, point_count = 0;
    double area = 0;
    int matched = 0;
    test::Random random(1);
    while (*index >> name >> kind >> ring_count >> point_count >> area) {
        CAPTURE(name);
        auto file = test::open_data("polygons/" + name + ".txt");
        REQUIRE((file && *file >> ring_count));
        const Rings rings = read_rings(*file, ring_count);
        const auto polygon = build<TestType>(rings);
        if (kind == "invalid" && !polygon) {
            CHECK(polygon.error().index().value_or(point_count) < point_count);
            continue;
        }
        REQUIRE(polygon);
        CHECK(area_of(*polygon) == Approx(area).epsilon(std::same_as<TestType, float> ? 1e-6 : 1e-10));
        check_contains(*polygon, kind == "invalid" ? rings_of(*polygon) : rings, random);
        ++matched;
    }
    CHECK(matched >= 14);
}

TEMPLATE_TEST_CASE("a polygon decides the hard cases of containment", "[polygon][data]", float, double) {
    auto file = test::open_data("cases/polygons.txt");
    if (!file) return;
    int case_count = 0;
    for (std::string family, dimension, query; *file >> family >> dimension >> query; ++case_count) {
        CAPTURE(family, case_count);
        const Ring ring = read_rings(*file, 1)[0];
        glm::vec2 point;
        bool inside = false;
        *file >> point.x >> point.y >> inside;
        const auto polygon = Polygon<2, TestType>::from_outline(std::vector<glm::vec2>(ring.begin(), ring.end()));
        REQUIRE(polygon);
        CHECK(Internals::of(*polygon).contains(point) == inside);
    }
    CHECK(case_count == 210);
}
