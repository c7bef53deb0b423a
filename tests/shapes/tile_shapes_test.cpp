#include <algorithm>
#include <graze/authoring/merge_tiles.hpp>
#include <limits>

#include "queries/scene.hpp"
#include "support/random.hpp"
#include "tile_palettes.hpp"

namespace {

using namespace graze;

/// A grid of random solid tiles, and the same tiles as separate hulls.
template <class Space>
struct Jumble {
    static constexpr int n = Space::dimension;
    using T = typename Space::Scalar;
    using V = typename Space::Vec;
    using Shape = TileShape<n, T>;

    explicit Jumble(test::Random& random) {
        std::vector shapes{
            Shape::slope(1), Shape::slope(2).flipped(1),   Shape::slope(3, T(0.25), T(0.75)).swapped(0, n - 1),
            Shape::half(4),  Shape::half(5).swapped(0, 1), Shape{.value = 6}};
        for (int i = 0; i < 7; ++i) shapes.back().corners.push_back(random.vector<n, T>(0, 1));
        const V size = Space::vec(1, 0.75, 1.5);
        const V origin = Space::vec(-2, -1.5, -3);
        const auto empty =
            *TileGrid<n, T>::from_size(Vec<n, int>(4), {.cell_size = size, .origin = origin, .shapes = shapes});
        TileGrid<n, T> tiles = empty;
        for (std::uint32_t part = 0; part < (n == 2 ? 16U : 64U); ++part) {
            if (random.chance(0.4)) continue;
            const auto value = static_cast<std::uint16_t>(1 + random.below(8));
            tiles.set(tiles.cell_of(part), value);
            const Shape shape = value <= shapes.size() ? shapes[value - 1U] : Shape::box(value);
            std::vector<V> corners;
            for (const V& corner : shape.corners) corners.push_back(origin + (V(tiles.cell_of(part)) + corner) * size);
            hulls.emplace_back(*ConvexHull<n, T>::from_points(corners));
        }
        const Pose<n, T> pose = random.pose<n, T>(1);
        const std::uint32_t kind = random.below(3);
        const auto wrapped = [&](const auto& shape) {
            if (kind == 0) return AnyShape<n, T>(shape);
            if (kind == 1) return AnyShape<n, T>(placed(shape, pose));
            return AnyShape<n, T>(scaled(shape, Space::vec(-1.25, 0.75, 1)));
        };
        grid = wrapped(tiles);
        for (AnyShape<n, T>& hull : hulls) hull = wrapped(*hull.template get_if<ConvexHull<n, T>>());
    }

    [[nodiscard]] double distance_to(const auto& shape) const {
        double least = 1e9;
        for (const auto& hull : hulls) least = std::min(least, static_cast<double>(distance(hull, shape).value));
        return least;
    }

    /// Of the hits that `cast(hull)` gives.
    [[nodiscard]] std::optional<Hit<n, T>> first_hit(const auto& cast) const {
        std::optional<Hit<n, T>> first;
        for (const auto& hull : hulls) {
            if (const auto hit = cast(hull); hit && (!first || hit->t < first->t)) first = hit;
        }
        return first;
    }

    AnyShape<n, T> grid;
    std::vector<AnyShape<n, T>> hulls;
};

template <int N, class T>
AnyShape<N, T> random_body(test::Random& random) {
    const Pose<N, T> pose = random.pose<N, T>(3);
    const T size = random.uniform<T>(0.05, 0.4);
    switch (random.below(3)) {
        case 0: return Sphere<N, T>{pose.position, size};
        case 1: return Capsule<N, T>{pose.position, pose.position + random.vector<N, T>(-0.5, 0.5), size};
        default: return Obb<N, T>{pose.position, random.vector<N, T>(0.05, 0.4), pose.rotation};
    }
}

/// A box, a ball and a capsule that lie on the plane through `foot` with the normal `up`, `depth` deep.
template <class Space>
auto bodies_on(glm::dvec3 foot, glm::dvec3 up, double depth) {
    constexpr int n = Space::dimension;
    using T = typename Space::Scalar;
    using V = typename Space::Vec;
    const glm::dvec3 along(up.y, -up.x, 0);
    const glm::dvec3 center = foot + up * (0.25 - depth);
    const Mat<n, T> axes(glm::dmat3(along, up, glm::dvec3(0, 0, 1)));
    return std::vector<AnyShape<n, T>>{Obb<n, T>{V(center), V(T(0.25)), Rotation<n, T>::from_matrix(axes)},
                                       Sphere<n, T>{V(center), T(0.25)},
                                       Capsule<n, T>{V(center - along * 0.2), V(center + along * 0.2), T(0.25)}};
}

/// Slides each body over the straight ground between two points, and checks its manifolds and a sweep along it.
template <class Space>
void check_slide(const typename test::Scene<Space>::Any& ground, glm::dvec2 from, glm::dvec2 to) {
    using T = typename Space::Scalar;
    using V = typename Space::Vec;
    const glm::dvec3 along(glm::normalize(to - from), 0);
    const glm::dvec3 up(-along.y, along.x, 0);
    const double length = glm::distance(from, to);
    for (const double depth : {-0.01, 0.0, 0.01}) {
        for (int step = 0; 0.5 + step * 0.0625 <= length - 0.5; ++step) {
            const double place = 0.5 + step * 0.0625 + (step % 2 == 0 ? 0 : 0.004);
            const glm::dvec3 foot = glm::dvec3(from, step % 3 * 0.124) + along * place;
            int kind = 0;
            for (const auto& body : bodies_on<Space>(foot, up, depth)) {
                CAPTURE(from, depth, place, kind++);
                const auto found = test::Scene<Space>::manifolds(ground, body, 0.02);
                REQUIRE_FALSE(found.empty());
                for (const auto& manifold : found) REQUIRE(test::error(manifold.normal, up) <= test::rounding<T>(1e-4));
                REQUIRE(test::error(found[0].deepest().depth, depth) <= test::rounding<T>(1e-5));
                if (depth > 0 && up.y != 1) continue;  // A rounded direction may truly lead into the slope.
                REQUIRE_FALSE(sweep(body, V(along * (length - 0.5 - place)), ground, {.allow_escape = true}));
            }
        }
    }
}

}  // namespace

TEMPLATE_TEST_CASE("a bad palette is refused with its cause", "[tile_shapes]", ALL_SPACES) {
    constexpr int n = TestType::dimension;
    using T = typename TestType::Scalar;
    using Shape = TileShape<n, T>;
    const auto refusal = [](const Shape& second) {
        const std::vector shapes{Shape::half(7), second};
        const auto grid = TileGrid<n, T>::from_size(Vec<n, int>(2), {.shapes = shapes});
        REQUIRE_FALSE(grid);
        CHECK(grid.error().index() == 1);
        return grid.error().message();
    };
    CHECK(refusal(Shape::slope(0)) == "tile shape 1 has the value 0, which is empty");
    CHECK(refusal(Shape::box(7)) == "tile shape 1 has the same value as tile shape 0");
    CHECK(refusal({.value = 1}) == "tile shape 1 has no corners");
    CHECK(refusal(Shape::slope(1, T(0), T(16))) == "tile shape 1 has corner 3 outside the cell, from 0 to 1");
    CHECK(refusal(Shape::slope(1, T(0), T(0))) == (n == 2 ? "tile shape 1 has no area" : "tile shape 1 has no volume"));
    Shape odd = Shape::box(1);
    odd.one_way_up = TestType::vec(1, 1);
    CHECK(refusal(odd) == "the one_way_up of tile shape 1 is not along an axis");
    odd.corners.resize(257);
    CHECK(refusal(odd) == "tile shape 1 has more than 256 corners");
    if constexpr (std::floating_point<T>) {
        CHECK(refusal(Shape::slope(1, std::numeric_limits<T>::quiet_NaN())) ==
              "tile shape 1 has a NaN or an infinity in corner 2");
    }
}

TEMPLATE_TEST_CASE("shaped tiles answer as their hulls do one by one", "[tile_shapes]", ALL_SPACES) {
    constexpr int n = TestType::dimension;
    using T = typename TestType::Scalar;
    const double allowed = test::rounding<T>(2e-4);
    test::Random random(1);
    int casts = 0;
    for (int round = 0; round < 12; ++round) {
        const Jumble<TestType> jumble(random);
        double volume = 0;
        for (const auto& hull : jumble.hulls) volume += static_cast<double>(mass_properties(hull).volume);
        CHECK_NEAR(mass_properties(jumble.grid).volume, volume, allowed);
        for (int i = 0; i < 40; ++i) {
            CAPTURE(round, i);
            const auto body = random_body<n, T>(random);
            const double gap = jumble.distance_to(body);
            CHECK_NEAR(distance(jumble.grid, body).value, gap, allowed);
            CHECK(overlaps(jumble.grid, body) == (gap == 0));
            CHECK(contact(jumble.grid, body).has_value() == (gap == 0));

            const Ray<n, T> ray{random.vector<n, T>(-3, 3), random.direction<n, T>(), T(9)};
            CHECK(contains(jumble.grid, ray.origin) == (jumble.distance_to(Sphere<n, T>{ray.origin}) == 0));
            const auto seen = raycast(ray, jumble.grid);
            const auto nearest = jumble.first_hit([&](const auto& hull) { return raycast(ray, hull); });
            REQUIRE(seen.has_value() == nearest.has_value());
            if (seen) CHECK_NEAR(seen->t, nearest->t, allowed);
            if (seen && !seen->started_inside) CHECK_NEAR(seen->normal, nearest->normal, allowed);

            const auto hit = sweep(body, ray.direction * T(4), jumble.grid);
            const auto first =
                jumble.first_hit([&](const auto& hull) { return sweep(body, ray.direction * T(4), hull); });
            REQUIRE(hit.has_value() == first.has_value());
            if (hit) CHECK_NEAR(hit->t, first->t, allowed);
            casts += int{hit && hit->t > T(0)} + int{seen && seen->t > T(0)};
        }
    }
    CHECK(casts > 100);
}

TEMPLATE_TEST_CASE("the way out of shaped tiles ends in the open", "[tile_shapes]", ALL_SPACES) {
    constexpr int n = TestType::dimension;
    using T = typename TestType::Scalar;
    test::Random random(2);
    int buried = 0;
    for (int round = 0; round < 12; ++round) {
        const Jumble<TestType> jumble(random);
        for (int i = 0; i < 100; ++i) {
            CAPTURE(round, i);
            const Ray<n, T> ray{random.vector<n, T>(-2, 2), random.direction<n, T>(), T(0)};
            const auto hit = raycast(ray, jumble.grid);
            if (!hit) continue;
            ++buried;
            const auto at = [&](double beyond) {
                return Sphere<n, T>{ray.origin + hit->normal * (hit->depth + T(beyond))};
            };
            if (jumble.grid.template get_if<Scaled<TileGrid<n, T>>>() != nullptr) continue;  // A stretch turns the way.
            CHECK(jumble.distance_to(at(1e-4)) > 0);
        }
    }
    CHECK(buried > 200);

    const auto hill = test::Tiles<TestType>::draw({"   /####", "  /#####", " /######", "########", "########"});
    const auto deep = contact(hill, Sphere<n, T>{TestType::vec(3.1, 2.9), T(0.05)});
    CHECK_NEAR(deep->normal, TestType::vec(-std::sqrt(0.5), std::sqrt(0.5)), test::rounding<T>(1e-5));
    CHECK_NEAR(deep->depth, 1.2 * std::sqrt(0.5) + 0.05, test::rounding<T>(1e-5));
}

TEMPLATE_TEST_CASE("a shape that slides over shaped tiles meets only the ground's normal", "[tile_shapes]",
                   ALL_SPACES) {
    using Tiles = test::Tiles<TestType>;
    using V = typename TestType::Vec;
    const auto peak = Tiles::draw({"  /\\  ", " /##\\ ", "/####\\"});
    check_slide<TestType>(peak, {0, 0}, {3, 3});
    check_slide<TestType>(peak, {3, 3}, {6, 0});
    const auto gentle = Tiles::draw({"  ab##cd  ", "ab######cd"});
    check_slide<TestType>(gentle, {0, 0}, {4, 2});
    check_slide<TestType>(gentle, {4, 2}, {6, 2});
    check_slide<TestType>(gentle, {6, 2}, {10, 0});
    check_slide<TestType>(Tiles::draw({"a___d"}), {1, 0.5}, {4, 0.5});
    check_slide<TestType>(Tiles::draw({"##==#--=-#"}), {0, 1}, {10, 1});
    check_slide<TestType>(Tiles::draw({"   /", "  r ", " r  ", "/   "}), {0, 0}, {4, 4});
    // Ceilings, whose flat sides are the ground once they are turned over.
    auto hanging = Tiles::palette();
    for (auto& shape : hanging) shape = shape.flipped(1);
    check_slide<TestType>(Tiles::draw({"#/\\_a#d__b"}, hanging), {0, 1}, {10, 1});
    check_slide<TestType>(scaled(Tiles::draw({"#=-=#"}, hanging), TestType::vec(-2, -1, 1)), {-10, 0}, {0, 0});
    check_slide<TestType>(scaled(gentle, V(TestType::vec(-1, 2, 1))), {-4, 4}, {0, 0});
}

TEMPLATE_TEST_CASE("a ball meets the true surface where shaped tiles fold", "[tile_shapes]", ALL_SPACES) {
    using T = typename TestType::Scalar;
    const test::Scene<TestType> s;
    const auto ground = test::Tiles<TestType>::draw({"  /#\\/c_d a_b-=#", "############   #"});
    const std::vector<glm::dvec2> profile{{0, 1},   {2, 1}, {3, 2},  {4, 2},    {5, 1},    {6, 2},  {7, 1.5},
                                          {8, 1.5}, {9, 1}, {10, 1}, {11, 1.5}, {12, 1.5}, {13, 2}, {16, 2}};
    const auto surface = s.surface(profile);
    for (int step = 0; step < 700; ++step) {
        const double x = 0.5 + step * 0.0213;
        CAPTURE(x);
        const auto drop = sweep(s.sphere(x, 4, 0, 0.3), s.vec(0, -4), surface);
        const auto ball = s.sphere(x, 3.995 - 4 * static_cast<double>(drop->t), 0, 0.3);
        const auto expected = s.manifolds(surface, ball);
        const auto found = s.manifolds(ground, ball);
        REQUIRE_FALSE(found.empty());
        CHECK_NEAR(found[0].deepest().depth, expected[0].deepest().depth, test::rounding<T>(1e-5));
        for (const auto& manifold : found) {
            CHECK(std::any_of(expected.begin(), expected.end(), [&](const auto& real) {
                return test::error(manifold.normal, real.normal) <= test::rounding<T>(1e-4);
            }));
        }
    }
}

TEMPLATE_TEST_CASE("a one-way tile stops only what comes down on its top", "[tile_shapes]", ALL_SPACES) {
    constexpr int n = TestType::dimension;
    using T = typename TestType::Scalar;
    using Any = AnyShape<n, T>;
    using Tiles = test::Tiles<TestType>;
    const test::Scene<TestType> s;
    const auto row = Tiles::draw({"===="});
    auto hanging = Tiles::palette();
    for (auto& shape : hanging) shape = shape.flipped(1);
    const auto upside_down = Tiles::draw({"===="}, hanging);
    const std::vector<Any> grounds{
        row, placed(scaled(row, s.vec(-2, 1, 1)), {.position = s.vec(4, 0)}),
        placed(scaled(upside_down, s.vec(1, -1, 1)), {.position = s.vec(0, 1)}),
        *Compound<n, T>::from_children(
            {{Any(Tiles::draw({"=="}))}, {Any(Tiles::draw({"=="})), {.position = s.vec(2, 0)}}})};
    int kind = 0;
    for (const Any& ground : grounds) {
        CAPTURE(kind++);
        for (const double x : {1.0, 1.5, 2.0}) {
            CAPTURE(x);
            CHECK_NEAR(raycast(Ray<n, T>{s.vec(x - 3, 2), s.vec(3, -1)}, ground).value().normal, s.vec(0, 1),
                       s.allowed());
            CHECK(raycast(Ray<n, T>{s.vec(x, 1), s.vec(0, -1)}, ground).value().t == T(0));
            CHECK_FALSE(raycast(Ray<n, T>{s.vec(x, 1), s.vec(0, 1)}, ground));
            CHECK_FALSE(raycast(Ray<n, T>{s.vec(x, -1), s.vec(0, 1)}, ground));
            CHECK_FALSE(raycast(Ray<n, T>{s.vec(x, 0.5), s.vec(1, -1)}, ground));
            CHECK_FALSE(raycast(Ray<n, T>{s.vec(-9, 0.9), s.vec(1, 0)}, ground));
            CHECK(contains(ground, s.vec(x, 0.5)));
            for (const Any& body : bodies_on<TestType>({x, 3, 0}, {0, 1, 0}, 0)) {
                const auto at = [&](double bottom) { return placed(body, {.position = s.vec(0, bottom - 3)}); };
                CHECK_NEAR(sweep(body, s.vec(0, -4), ground).value().t, 0.5, s.allowed());
                CHECK_NEAR(contact(ground, at(0.98)).value().depth, 0.02, s.allowed());
                CHECK_FALSE(sweep(at(-1), s.vec(0.5, 4), ground));
                for (const double bottom : {0.85, 0.75, 0.25, -0.49}) {
                    CAPTURE(bottom);
                    CHECK(overlaps(ground, at(bottom)));
                    CHECK_FALSE(contact(ground, at(bottom)));
                    CHECK_FALSE(sweep(at(bottom), s.vec(9, -0.1), ground));
                    CHECK_FALSE(sweep(placed(at(bottom), {.position = s.vec(9, 0)}), s.vec(-20, 0), ground));
                    CHECK_FALSE(sweep(ground, s.vec(0, 4), at(bottom)));
                }
                CHECK_NEAR(sweep(ground, s.vec(0, 4), body).value().t, 0.5, s.allowed());
            }
        }
    }
}

TEMPLATE_TEST_CASE("a one-way tile hides no wall from what passes through it", "[tile_shapes]", ALL_SPACES) {
    const test::Scene<TestType> s;
    const auto ground = test::Tiles<TestType>::draw({"==#", "###"});
    const auto found = s.manifolds(ground, s.cube({1.76, 1.24, 0}, 0.25));
    REQUIRE(found.size() == 2);
    for (const auto& manifold : found) CHECK_NEAR(manifold.deepest().depth, 0.01, s.allowed());
    CHECK_NEAR(found[0].normal + found[1].normal, s.vec(-1, 1), s.allowed());
    CHECK_NEAR(sweep(s.sphere(0.5, 1.5, 0, 0.25), s.vec(2, 0), ground).value().t, 0.625, s.allowed());
    CHECK_NEAR(contact(ground, s.sphere(2.1, 1.5, 0, 0.05)).value().normal, s.vec(-1, 0), s.allowed());
}

TEMPLATE_TEST_CASE("the faces between shaped tiles are no surfaces", "[tile_shapes]", ALL_SPACES) {
    constexpr int n = TestType::dimension;
    using T = typename TestType::Scalar;
    const auto ground = test::Tiles<TestType>::draw({"/#c_d a_"});
    World<n, T> world;
    *world.add(ground, {.motion = Motion::Static});
    std::vector<T> times;
    world.raycast_all({TestType::vec(-1, 0.25, 0.5), TestType::vec(1, 0)},
                      [&](const auto& hit) { times.push_back(hit.t); }, {.every_part = true});
    REQUIRE(times.size() == 2);
    CHECK_NEAR(times[0], 1.25, test::rounding<T>(1e-5));
    CHECK_NEAR(times[1], 7.5, test::rounding<T>(1e-5));

    if constexpr (n == 3) {
        double area = 0;
        for_each_triangle(test::Tiles<TestType>::draw({"/#c_d"}), Aabb<3, T>::everything(),
                          [&](const Triangle<3, T>& face, std::uint32_t, std::uint32_t) {
                              area +=
                                  glm::length(glm::cross(glm::dvec3(face.b - face.a), glm::dvec3(face.c - face.a))) / 2;
                          });
        CHECK_NEAR(area, 2 * 3 + 6 * (5 + std::sqrt(2) + 2 + std::sqrt(5)), test::rounding<T>(1e-4));
    }
}

TEMPLATE_TEST_CASE("a grid's checksum covers its palette, and merging leaves its shapes out", "[tile_shapes]",
                   ALL_SPACES) {
    constexpr int n = TestType::dimension;
    using T = typename TestType::Scalar;
    using Shape = TileShape<n, T>;
    using Tiles = test::Tiles<TestType>;
    const auto checksum = [](const std::vector<Shape>& shapes) {
        World<n, T> world;
        *world.add(Tiles::draw({"ab"}, shapes), {});
        return world.checksum();
    };
    const std::uint64_t usual = checksum({Shape::slope('a'), Shape::half('b')});
    CHECK(usual == checksum({Shape::half('b'), Shape::slope('a')}));
    CHECK(usual != checksum({Shape::slope('b'), Shape::half('a')}));
    CHECK(usual != checksum({Shape::slope('a').flipped(0), Shape::half('b')}));
    CHECK(usual != checksum({Shape::slope('a'), Shape::half('b').one_way()}));
    CHECK(checksum({}) == checksum({Shape::box('a')}));

    const auto boxes = merge_tiles(Tiles::draw({"/##__=="}));
    REQUIRE(boxes.size() == 1);
    CHECK(boxes[0].box.min == TestType::vec(1, 0, -3));
    CHECK(boxes[0].box.max == TestType::vec(3, 1, 3));
}
