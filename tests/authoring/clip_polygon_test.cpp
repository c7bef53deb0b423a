#include <algorithm>
#include <cmath>
#include <graze/authoring/clip_polygon.hpp>
#include <graze/shapes/capsule.hpp>
#include <graze/shapes/convex_hull.hpp>
#include <graze/shapes/half_space.hpp>
#include <graze/shapes/placed.hpp>
#include <graze/shapes/rounded.hpp>
#include <graze/shapes/scaled.hpp>
#include <graze/shapes/segment.hpp>
#include <graze/shapes/support_shape.hpp>
#include <graze/shapes/tile_grid.hpp>
#include <vector>

#include "support/catch.hpp"
#include "support/rings.hpp"
#include "support/spaces.hpp"

namespace {

using namespace graze;
using detail::Internals;
using test::boundary_rings;
using test::polygon_of;
using test::rectangle_ring;
using test::Ring;
using test::Rings;

template <Scalar T>
using Islands = std::vector<Polygon<2, T>>;

template <Scalar T>
Rings all_rings(const Islands<T>& islands) {
    Rings rings;
    for (const Polygon<2, T>& island : islands) {
        for (const Ring& ring : boundary_rings(island)) rings.push_back(ring);
    }
    return rings;
}

template <Scalar T>
std::size_t vertex_count(const Islands<T>& islands) {
    std::size_t count = 0;
    for (const Ring& ring : all_rings(islands)) count += ring.size();
    return count;
}

/// Each island has one outline, needs no repair, and is what the builder makes of its rings.
template <Scalar T>
void check_valid(const Islands<T>& islands) {
    for (const Polygon<2, T>& island : islands) {
        const auto& data = Internals::of(island);
        const auto rebuilt =
            detail::find_boundary<T>(data.input.points, data.input.ring_ends, data.input.points.memory());
        REQUIRE(rebuilt);
        REQUIRE(detail::is_one_island(*rebuilt));
        REQUIRE(std::ranges::equal(rebuilt->vertices, data.boundary.vertices));
        REQUIRE(std::ranges::equal(rebuilt->ring_starts, data.boundary.ring_starts));
    }
}

template <Scalar T>
Sphere<2, T> circle(const glm::dvec2& center, double radius) {
    return {.center = Vec<2, T>(center), .radius = T(radius)};
}

template <Scalar T>
Aabb<2, T> box(double left, double bottom, double right, double top) {
    return {.min = {T(left), T(bottom)}, .max = {T(right), T(top)}};
}

template <Scalar T>
void blast(Islands<T>& land, const Shape auto& cutter) {
    Islands<T> left;
    for (const Polygon<2, T>& island : land) {
        for (const Polygon<2, T>& piece : *subtract(island, cutter)) left.push_back(piece);
    }
    land = left;
}

/// `shape` lies within 10 of the origin, and has an area of `area`, of which curves may lose `loss`.
template <Shape S>
void check_area(const S& shape, double area, double loss = 0) {
    using T = ScalarOf<S>;
    const auto cut = *subtract(*polygon_of<T>({rectangle_ring(-10, -10, 10, 10)}), shape);
    const auto joined = *unite(*polygon_of<T>({rectangle_ring(11, 0, 12, 1)}), shape);
    check_valid(cut);
    check_valid(joined);
    for (const double found : {400 - test::signed_area(all_rings(cut)), test::signed_area(all_rings(joined)) - 1}) {
        CHECK(found <= area + 1e-5);
        CHECK(found >= area - loss - 1e-5);
    }
}

template <Scalar T>
struct Diamond {
    [[nodiscard]] Vec<2, T> support(const Vec<2, T>& direction) const {
        if (math::abs(direction.x) > math::abs(direction.y)) return {math::copysign(T(2), direction.x), T(0)};
        return {T(0), math::copysign(T(2), direction.y)};
    }
};

constexpr double pi = math::pi<double>;

}  // namespace

TEMPLATE_TEST_CASE("every kind of shape cuts and adds its own area", "[clip]", ALL_SCALARS) {
    using T = TestType;
    using V = Vec<2, T>;
    const Pose<2, T> pose{.position = V(1, 2), .rotation = Rotation<2, T>(T(0.7))};
    const auto frame = *polygon_of<T>({rectangle_ring(0, 0, 3, 3), rectangle_ring(1, 1, 2, 2)});
    // A curve may lose its length times the tolerance, which is a hundredth of its radius.
    const double arc_loss = 2 * pi * 0.01;
    check_area(circle<T>({1, 1}, 1), pi, arc_loss);
    check_area(Capsule<2, T>{V(-3, 1), V(0, 5), T(1)}, 10 + pi, arc_loss);
    check_area(box<T>(0, 0, 2, 3), 6);
    check_area(Obb<2, T>{.half_extents = V(1, 2), .rotation = pose.rotation}, 8);
    check_area(Triangle<2, T>{V(0, 0), V(0, 2), V(3, 0)}, 3);
    check_area(placed(*ConvexHull<2, T>::from_points({V(0, 0), V(2, 0), V(3, 1), V(0, 1)}), pose), 2.5);
    check_area(frame, 8);
    check_area(placed(scaled(frame, V(-1, 0.5)), pose), 4);
    check_area(rounded(box<T>(0, 0, 2, 3), T(1)), 16 + pi, arc_loss);
    check_area(rounded(frame, T(1)), 21 + pi, arc_loss);
    check_area(scaled(circle<T>({0, 0}, 1), V(3, 1)), 3 * pi, 3 * arc_loss);
    check_area(Diamond<T>{}, 8);
    check_area(AnyShape<2, T>(frame), 8);
    check_area(*TileGrid<2, T>::from_cells({1, 1, 1, 1, 1, 1, 1, 1, 0}, {3, 3}), 8);
    const auto parts = *Compound<2, T>::from_children({{frame}, {frame, {.position = V(2, 0)}}, {box<T>(1, 1, 2, 2)}});
    check_area(placed(parts, pose), 14);
    check_area(Segment<2, T>{V(0, 0), V(1, 1)}, 0);
    check_area(circle<T>({0, 0}, 0), 0);
}

TEMPLATE_TEST_CASE("a cut leaves holes and islands where it should", "[clip]", ALL_SCALARS) {
    using T = TestType;
    const auto rings_of = [](const Rings& rings) { return boundary_rings(*polygon_of<T>(rings)); };
    const Ring left_hole = rectangle_ring(1, 1, 2, 2);
    const Ring right_hole = rectangle_ring(7, 1, 8, 2);
    const auto land = *polygon_of<T>({rectangle_ring(0, 0, 9, 3), left_hole, right_hole});

    const auto halves = *subtract(land, box<T>(4, -1, 5, 4));
    REQUIRE(halves.size() == 2);
    CHECK(boundary_rings(halves[0]) == rings_of({rectangle_ring(0, 0, 4, 3), left_hole}));
    CHECK(boundary_rings(halves[1]) == rings_of({rectangle_ring(5, 0, 9, 3), right_hole}));
    CHECK(all_rings(*unite(unite(halves[0], box<T>(4, 0, 5, 3))->at(0), halves[1])) == boundary_rings(land));
    CHECK(all_rings(*unite(land, box<T>(1, 1, 2, 2))) == rings_of({rectangle_ring(0, 0, 9, 3), right_hole}));

    CHECK(subtract(land, circle<T>({4.5, 1.5}, 1))->at(0).ring_count() == 4);
    CHECK(subtract(land, circle<T>({4.5, 1.5}, 1.5))->size() == 2);
    CHECK(subtract(land, circle<T>({4.5, 1.5}, 9))->empty());
    CHECK(subtract(land, land)->empty());
    CHECK(all_rings(*unite(land, land)) == boundary_rings(land));
    CHECK(unite(land, box<T>(9, 3, 10, 4))->size() == 2);
    CHECK(subtract(land, circle<T>({1.5, 1.5}, 0.25))->at(0).ring(0).data() == land.ring(0).data());

    // A moat leaves an island in a hole, and a polygon that was in two pieces comes apart wherever the cutter is.
    const auto moat = *polygon_of<T>({rectangle_ring(0.25, 0.25, 2.75, 2.75), rectangle_ring(0.5, 0.5, 2.5, 2.5)});
    CHECK(boundary_rings(subtract(land, moat)->at(1)) == rings_of({rectangle_ring(0.5, 0.5, 2.5, 2.5), left_hole}));
    const auto parted = *polygon_of<T>({rectangle_ring(0, 0, 3, 3), rectangle_ring(1, 0, 2, 3)});
    CHECK(subtract(parted, circle<T>({50, 0}, 1))->size() == 2);
}

TEMPLATE_TEST_CASE("a cut keeps other vertices, and a level floor stays level", "[clip]", ALL_SCALARS) {
    using T = TestType;
    const auto land = *polygon_of<T>({{{-1e5, -50.3}, {1e-4, -60.7}, {1e5, -50.3}, {1e5, 0.1}, {-1e5, 0.1}}});
    const auto cut = subtract(land, circle<T>({70.3, 0.1}, 0.25))->at(0);
    for (const Vec<2, T>& point : land.ring(0)) CHECK(std::ranges::count(cut.ring(0), point) == 1);
    CHECK(std::ranges::count_if(cut.ring(0), [](const Vec<2, T>& point) { return point.y >= T(0.1); }) == 4);
    CHECK(std::ranges::count_if(cut.ring(0), [](const Vec<2, T>& point) { return point.y == T(0.1); }) == 4);
    CHECK(cut.ring(0).size() == 5 + 17);
}

TEMPLATE_TEST_CASE("subtract and unite agree with the winding numbers", "[clip]", ALL_SCALARS) {
    using T = TestType;
    const double step = std::same_as<T, float> ? 0x1p-23 : std::same_as<T, double> ? 0x1p-52 : 0x1p-32;
    int compared = 0;
    for (std::uint64_t seed = 0; seed < 1500; ++seed) {
        CAPTURE(seed);
        test::Random random(seed);
        const auto scribble = [&] {
            // Points anywhere, on a coarse grid, or a few roundings off it, where edges nearly coincide.
            Ring ring(3 + random.below(9));
            for (glm::dvec2& point : ring) {
                const glm::dvec2 coarse = glm::dvec2(random.below(5), random.below(5)) / 5.0;
                point = seed % 3 == 0 ? random.vector<2, double>(0, 0.8) : coarse;
                if (seed % 3 == 1) point += random.vector<2, double>(-3, 3) * step;
            }
            return polygon_of<T>({ring}, {.fill_rule = FillRule::EvenOdd});
        };
        const auto land = scribble();
        const auto tool = scribble();
        if (!land || !tool) continue;
        const bool subtracts = seed % 2 == 0;
        const Islands<T> islands = subtracts ? *subtract(*land, *tool) : *unite(*land, *tool);
        check_valid(islands);
        const Rings result = all_rings(islands);
        const Rings a = boundary_rings(*land);
        const Rings b = boundary_rings(*tool);
        REQUIRE_FALSE(test::any_edges_cross(result));
        for (int i = 0; i < 40; ++i) {
            const glm::dvec2 p = random.vector<2, double>(0, 0.8);
            if (std::min(test::distance_to_rings(a, p), test::distance_to_rings(b, p)) < 1e-5) continue;
            const bool expected = test::winding_around(b, p) == 1 ? !subtracts : test::winding_around(a, p) == 1;
            if (test::winding_around(result, p) != int{expected}) FAIL("at " << p.x << ", " << p.y);
            ++compared;
        }
    }
    CHECK(compared > 55000);
}

TEMPLATE_TEST_CASE("thousands of blasts in a row stay valid", "[clip]", ALL_SCALARS) {
    using T = TestType;
    test::Random random(1);
    Islands<T> land{*polygon_of<T>({rectangle_ring(1000, 0, 1100, 12)})};
    std::vector<Sphere<2, T>> craters;
    for (int i = 0; i < 2500; ++i) {
        // The front moves from left to right, so that most blasts bite into earlier ones.
        const glm::dvec2 center(1000 + i * 0.04 + random.uniform(0, 3), random.uniform(0, 12));
        const Sphere<2, T> crater = circle<T>(center, random.uniform(0.3, 1));
        craters.push_back(crater);
        blast(land, crater);
        if (i % 100 == 99) check_valid(land);
    }
    const Rings result = all_rings(land);
    CHECK_FALSE(test::any_edges_cross(result));
    double perimeter = 0;
    for (const Ring& ring : result) {
        for (std::size_t i = 0; i < ring.size(); ++i) perimeter += glm::distance(ring[i], ring[(i + 1) % ring.size()]);
    }
    // On average, edges are no shorter than the sides of the smallest crater.
    CHECK(perimeter / static_cast<double>(vertex_count(land)) > 2 * pi * 0.3 / 32);
    int compared = 0;
    for (int i = 0; i < 3000; ++i) {
        const glm::dvec2 p(random.uniform(1000, 1100), random.uniform(0, 12));
        double clearance = 1e9;
        for (const Sphere<2, T>& crater : craters)
            clearance = std::min(clearance, glm::distance(p, glm::dvec2(crater.center)) - double(crater.radius));
        if (std::abs(clearance) <= 0.01) continue;
        if (test::winding_around(result, p) != int{clearance > 0}) FAIL("at " << p.x << ", " << p.y);
        ++compared;
    }
    CHECK(compared > 2900);
}

TEMPLATE_TEST_CASE("the vertices of a cut depend on its shape, and not on how many blasts made it", "[clip]",
                   ALL_SCALARS) {
    using T = TestType;
    test::Random random(1);
    const Islands<T> whole{*polygon_of<T>({rectangle_ring(-9, -9, 9, 9)})};

    Islands<T> crater = whole;
    for (int i = 0; i < 1500; ++i)
        blast(crater, circle<T>(glm::dvec2(0, 9) + random.vector<2, double>(-0.01, 0.01), 1));
    CHECK(crater.size() == 1);
    CHECK(vertex_count(crater) < 64);

    // A drill creeps along a quarter of a circle, and its walls must not drift.
    Islands<T> tunnel = whole;
    for (int i = 0; i <= 2000; ++i)
        blast(tunnel, circle<T>(3.0 * glm::dvec2(std::cos(i * pi / 4000), std::sin(i * pi / 4000)), 1));
    check_valid(tunnel);
    CHECK(vertex_count(tunnel) < 300);
    const Ring wall = all_rings(tunnel).at(1);
    for (std::size_t i = 0; i < wall.size(); ++i) {
        const glm::dvec2 middle = (wall[i] + wall[(i + 1) % wall.size()]) / 2.0;
        if (middle.x > 0 && middle.y > 0) CHECK(std::abs(glm::length(middle) - 3) == Approx(1).margin(0.01));
    }

    Islands<T> shaft = whole;
    for (int i = 0; i < 300; ++i) blast(shaft, box<T>(0.1, 8.9 - i * 0.01, 0.7, 9.9 - i * 0.01));
    CHECK(vertex_count(shaft) == 8);

    // The walls of a slanted shaft are straight only up to rounding.
    Islands<T> slope = whole;
    for (int i = 0; i < 600; ++i) {
        const Vec<2, T> center(i * 0.01 * glm::dvec2(std::cos(0.6), std::sin(0.6)));
        blast(slope, Obb<2, T>{center, {T(1), T(0.5)}, Rotation<2, T>(T(0.6))});
    }
    CHECK(vertex_count(slope) < 32);
}

TEMPLATE_TEST_CASE("the tolerance sets how finely a curve is cut", "[clip]", ALL_SCALARS) {
    using T = TestType;
    const auto land = *polygon_of<T>({rectangle_ring(-9, -9, 9, 9)});
    for (const double tolerance : {0.5, 0.05, 0.001}) {
        const Ring hole = all_rings(*subtract(land, circle<T>({0, 0}, 4), {.tolerance = T(tolerance)})).at(1);
        CHECK(test::distance_to_rings({hole}, {0, 0}) >= 4 - tolerance);
        CHECK(test::distance_to_rings({hole}, {0, 0}) <= 4 - tolerance / 16);
    }
    CHECK(subtract(land, circle<T>({0, 0}, 4), {.tolerance = max_coordinate<T>})->size() <= 1);
}

TEST_CASE("cuts in Fixed have the same bits everywhere", "[clip]") {
    test::Random random(1);
    const auto any = [&](std::uint32_t limit) {
        return Fixed::from_raw(std::int64_t{random.below(limit << 20U)} << 12U);
    };
    Islands<Fixed> land{*polygon_of<Fixed>({rectangle_ring(0, 0, 40, 40)})};
    for (int i = 0; i < 200; ++i) {
        const Vec2x center{any(40), any(40)};
        const Vec2x offset{any(3), any(3)};
        blast(land, Capsule2x{center, center + offset, any(2)});
    }
    std::uint64_t hash = 0;
    for (const Polygon2x& island : land) hash = hash * 31 + Internals::of(island).checksum;
    CHECK(hash == 0xFB8486D67FCB4150U);
}

TEST_CASE("a bad cutter is refused with its cause", "[clip]") {
    const auto land = *polygon_of<float>({rectangle_ring(0, 0, 9, 9)});
    const float nan = std::nanf("");
    CHECK(subtract(land, Circle2f{.radius = nan}).error().code() == ErrorCode::NotFinite);
    CHECK(subtract(land, Circle2f{.radius = -1}).error().message() == "the shape has a negative size");
    CHECK(subtract(land, box<float>(2, 2, 1, 1)).error().message() == "the shape has a negative size");
    CHECK(unite(land, Circle2f{.radius = 1e20F}).error().code() == ErrorCode::OutOfRange);
    CHECK(subtract(land, HalfSpace2f{}).error().message() == "the shape is not bounded");
    CHECK(subtract(land, Circle2f{}, {.tolerance = -1}).error().message() == "the tolerance is negative");
    CHECK(subtract(land, Circle2f{}, {.tolerance = nan}).error().code() == ErrorCode::NotFinite);
    CHECK(subtract(land, scaled(rounded(land, 1.0F), Vec2f(1, 2))).error().code() == ErrorCode::BadArgument);
}

TEST_CASE("a cut works in the given memory", "[clip]") {
    const auto land = *polygon_of<float>({rectangle_ring(0, 0, 9, 9)});
    std::pmr::monotonic_buffer_resource arena(std::pmr::new_delete_resource());
    std::pmr::memory_resource* usual = std::pmr::set_default_resource(std::pmr::null_memory_resource());
    CHECK_NOTHROW(*subtract(land, rounded(land, 1.0F), {.memory = &arena}));
    CHECK_NOTHROW(*unite(land, Circle2f{.radius = 1}, {.memory = &arena}));
    std::pmr::set_default_resource(usual);
}
