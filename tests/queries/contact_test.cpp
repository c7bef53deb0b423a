#include <cmath>
#include <numbers>

#include "scene.hpp"
#include "support/random.hpp"

namespace {

using namespace graze;

/// Checks a contact and its manifold in both orders, and returns the manifold. A zero `normal` allows any.
template <class Space, class Any = typename test::Scene<Space>::Any>
auto check_contact(const test::Scene<Space>& s, const std::type_identity_t<Any>& a, const std::type_identity_t<Any>& b,
                   double depth, const typename Space::Vec& normal) {
    for (const bool swapped : {false, true}) {
        CAPTURE(swapped);
        const auto k = swapped ? contact(b, a) : contact(a, b);
        REQUIRE(k);
        CHECK(overlaps(swapped ? b : a, swapped ? a : b));
        CHECK_NEAR(k->depth, depth, s.allowed());
        CHECK_NEAR(math::length(k->normal), 1, 1e-6);
        CHECK_NEAR(k->point_a - k->point_b, k->normal * k->depth, s.allowed());
        if (normal != s.vec(0, 0)) CHECK_NEAR(k->normal, swapped ? -normal : normal, s.allowed());
    }
    CHECK(distance(a, b).value == typename Space::Scalar(0));
    auto found = manifold(a, b);
    REQUIRE_FALSE(found.empty());
    CHECK_NEAR(found.deepest().depth, depth, s.allowed());
    return found;
}

}  // namespace

TEMPLATE_TEST_CASE("boxes that touch overlap at depth 0, however they are represented", "[contact]", ALL_SPACES) {
    EACH_PLACE(s);
    for (const auto& a : s.representations(s.cube({0, 0, 0}, 0.5))) {
        for (const auto& b : s.representations(s.cube({1, 0, 0}, 0.5))) {
            CHECK(check_contact(s, a, b, 0, s.vec(1, 0)).points.size() == (n == 2 ? 2 : 4));
            CHECK_FALSE(penetrates(a, b));
        }
    }
    CHECK_FALSE(overlaps(s.cube({0, 0, 0}, 0.5), s.cube({1.001, 0, 0}, 0.5)));
}

TEMPLATE_TEST_CASE("symmetric and collapsed shapes have contacts like any other", "[contact]", ALL_SPACES) {
    EACH_PLACE(s);
    const glm::dvec3 above = n == 3 ? glm::dvec3(0, 0, 1.9) : glm::dvec3(0, 1.9, 0);
    for (const auto& b : s.representations(s.cube(above, 1)))
        check_contact(s, s.cube({0, 0, 0}, 1), b, 0.1, s.vec(0, n == 2, 1));

    CHECK(check_contact(s, s.sphere(0, 0, 0, 1), s.sphere(0, 0, 0, 1), 2, {}).normal == s.vec(0, 1));
    for (const auto& box : s.representations(s.cube({0, 0, 0}, 1))) check_contact(s, s.sphere(1, 1, 0, 1), box, 1, {});
    for (const auto& box : s.representations(s.cube({0, 0, 0}, 10)))
        check_contact(s, box, s.sphere(9, 0, 0, 0.5), 1.5, s.vec(1, 0));
    check_contact(s, Capsule<n, T>{s.at(0, 0), s.at(0, 0), T(1)}, s.sphere(1.5, 0, 0, 1), 0.5, s.vec(1, 0));
    CHECK_NEAR(distance(Triangle<n, T>{s.at(0, 0), s.at(2, 0), s.at(2, 0)}, s.sphere(1, 1, 0, 0)).value, 1,
               s.allowed());
}

TEMPLATE_TEST_CASE("capsules meet across and along each other", "[contact]", ALL_SPACES) {
    EACH_PLACE(s);
    const auto capsule = [&](double x0, double y0, double x1, double y1) {
        return Capsule<n, T>{s.at(x0, y0), s.at(x1, y1), T(0.5)};
    };
    const auto crossed = check_contact(s, capsule(-1, 0, 1, 0), capsule(0, -1, 0, 1), n == 3 ? 1 : 2, {});
    if constexpr (n == 3) CHECK_NEAR(math::abs(crossed.normal), s.vec(0, 0, 1), s.allowed());

    const auto along = check_contact(s, capsule(0, 0, 2, 0), capsule(1, 0.9, 3, 0.9), 0.1, s.vec(0, 1));
    REQUIRE(along.points.size() == 2);
    CHECK_NEAR(math::min(along.points[0].point, along.points[1].point), s.at(1, 0.45), s.allowed());
    CHECK_NEAR(math::max(along.points[0].point, along.points[1].point), s.at(2, 0.45), s.allowed());
}

TEMPLATE_TEST_CASE("contact points lie where the shapes overlap", "[contact]", ALL_SPACES) {
    EACH_PLACE(s);
    const auto cube = s.cube({30, 0.09, 40}, 0.1);
    for (const auto& slab : s.representations(s.box({-500, -2, -500}, {500, 0, 500}))) {
        const auto found = manifold(slab, cube);
        CHECK(found.points.size() == (n == 2 ? 2 : 4));
        for (const auto& p : found.points) {
            CHECK_NEAR(p.depth, 0.01, s.allowed());
            CHECK(contains(cube.padded(T(1e-4)), p.point));
        }
    }
    const auto corner = manifold(s.box({0, 0, 0}, {4, 4, 4}), s.box({3.9, 3.8, 0}, {8, 8, 4}));
    REQUIRE_FALSE(corner.empty());
    for (const auto& p : corner.points)
        CHECK(contains(s.box({3.9, 3.8, 0}, {4, 4, 4}).padded(T(s.allowed())), p.point));
}

TEMPLATE_TEST_CASE("a sphere in the corner of one surface has two normals", "[contact]", ALL_SPACES) {
    EACH_PLACE(s);
    const auto found = s.manifolds(s.surface({{0, 3}, {0, 0}, {3, 0}}), s.sphere(0.9, 0.9, 0, 1));
    REQUIRE(found.size() == 2);
    CHECK_NEAR(found[0].normal + found[1].normal, s.vec(1, 1), s.allowed());
    for (const auto& each : found) CHECK_NEAR(each.deepest().depth, 0.1, s.allowed());
}

TEMPLATE_TEST_CASE("a sliding box keeps the ids of its points", "[contact]", ALL_SPACES) {
    EACH_PLACE(s);
    // On a wide floor, over its edge, and on a box of its own width.
    for (const double half : {5.0, 0.7, 0.5}) {
        for (const auto& floor : s.representations(s.box({-half, -1, -half}, {half, 0, half}))) {
            std::vector<std::uint32_t> first;
            for (int frame = 0; frame < 100; ++frame) {
                std::vector<std::uint32_t> ids;
                for (const auto& p : manifold(floor, s.cube({0.3 + 0.001 * frame, 0.49, 0}, 0.5)).points)
                    ids.push_back(p.id);
                std::ranges::sort(ids);
                if (frame == 0) first = ids;
                REQUIRE(ids == first);
            }
            CHECK(first.size() == (n == 2 ? 2 : 4));
        }
    }
}

TEMPLATE_TEST_CASE("margins report gaps as negative depths", "[contact]", ALL_SPACES) {
    EACH_PLACE(s);
    const auto floor = s.box({-2, -1, -2}, {2, 0, 2});
    const auto box = s.cube({0, 0.75, 0}, 0.5);
    CHECK_FALSE(contact(floor, box, {.margin = T(0.2)}));
    CHECK_NEAR(contact(floor, box, {.margin = T(0.3)})->depth, -0.25, s.allowed());
    CHECK(manifold(floor, box, {.margin = T(0.3)}).points.size() == (n == 2 ? 2 : 4));
}

TEMPLATE_TEST_CASE("a cylinder and a cone stand on several points, and lie on two", "[contact]", SOLID_SPACES) {
    EACH_PLACE(s);
    const HalfSpace<3, T> ground{.offset = T(s.shift)};
    CHECK(
        check_contact(s, ground, Cylinder<3, T>{s.at(0, -0.01), s.at(0, 1), T(0.5)}, 0.01, s.vec(0, 1)).points.size() ==
        4);
    CHECK(check_contact(s, s.cube({0, -2, 0}, 2), Cone<3, T>{s.at(0, -0.01), s.at(0, 1), T(0.5)}, 0.01, s.vec(0, 1))
              .points.size() == 4);
    CHECK(
        check_contact(s, s.cube({0, -2, 0}, 2), Cylinder<3, T>{s.at(0, 0.49), s.at(1, 0.49), T(0.5)}, 0.01, s.vec(0, 1))
            .points.size() == 2);
}

TEMPLATE_TEST_CASE("a polygon's contacts refer to its outline", "[contact]", PLANAR_SPACES) {
    EACH_PLACE(s);
    const auto ell =
        *Polygon<2, T>::from_outline({s.at(0, 0), s.at(8, 0), s.at(8, 4), s.at(4, 4), s.at(4, 8), s.at(0, 8)});
    CHECK(check_contact(s, ell, s.sphere(6, 1, 0, 0.25), 1.25, s.vec(0, -1)).part == 0);
    CHECK(check_contact(s, ell, s.cube({6, 3.875, 0}, 0.5), 0.625, s.vec(0, 1)).part == 2);
    check_contact(s, ell, s.sphere(6, 4, 0, 0.5), 0.5, s.vec(0, 1));
    check_contact(s, ell, *Polygon<2, T>::from_outline({s.at(5, 3.875), s.at(7, 3.875), s.at(6, 5)}), 0.125,
                  s.vec(0, 1));
    CHECK(s.manifolds(ell, s.sphere(4.5, 4.5, 0, 0.75)).size() == 2);
    CHECK(overlaps(*Polygon<2, T>::from_outline({s.at(1, 1), s.at(2, 1), s.at(1, 2)}), ell));
    CHECK(overlaps(s.cube({4, 4, 0}, 20), ell));
}

TEMPLATE_TEST_CASE("half-spaces overlap unless they face each other", "[contact]", ALL_SPACES) {
    EACH_PLACE(s);
    const HalfSpace<n, T> ground{.offset = T(1)};
    CHECK(overlaps(ground, HalfSpace<n, T>{s.vec(1, -1), T(-50)}));
    CHECK(overlaps(ground, HalfSpace<n, T>{s.vec(0, 1), T(-50)}));
    CHECK_NEAR(distance(ground, HalfSpace<n, T>{s.vec(0, -2), T(-6)}).value, 2, s.allowed());
}

TEMPLATE_TEST_CASE("the algorithms answer by name", "[contact]", ALL_SPACES) {
    EACH_PLACE(s);
    const auto a = s.cube({0, 0, 0}, 1);
    const Triangle<n, T> b{s.at(0.75, 0, 0), s.at(3, 1, 1), s.at(3, -1, 0)};
    CHECK(sat::overlaps(a, b));
    CHECK(gjk::overlaps(a, b));
    CHECK_NEAR(sat::contact(a, b)->depth, 0.25, s.allowed());
    CHECK_NEAR(epa::contact(a, b)->point_b, s.at(0.75, 0), s.allowed());
    CHECK_FALSE(sat::overlaps(s.cube({-1, 0, 0}, 1), b));
    CHECK_NEAR(gjk::distance(s.cube({-1, 0, 0}, 1), b).value, 0.75, s.allowed());
}

TEMPLATE_TEST_CASE("EPA finds the shallowest of hundreds of sides that are nearly as deep", "[contact]",
                   PLANAR_SPACES) {
    using T = typename TestType::Scalar;
    const test::Scene<TestType> s;
    constexpr int sides = 400;
    constexpr double step = 2 * std::numbers::pi / sides;
    constexpr double shift = 0x1p-13;
    std::vector<Vec<2, T>> corners(sides);
    for (std::size_t i = 0; i < corners.size(); ++i) {
        const double angle = static_cast<double>(i) * step;
        corners[i] = s.vec(std::cos(angle), std::sin(angle));
    }
    const auto disc = *ConvexHull<2, T>::from_points(corners);
    for (int side = 0; side < sides; side += 37) {
        const double angle = (side + 0.5) * step;
        const auto moved = placed(disc, {.position = s.vec(shift * std::cos(angle), shift * std::sin(angle))});
        CHECK_NEAR(epa::contact(disc, moved)->depth, 2 * std::cos(step / 2) - shift, s.allowed());
    }
}

TEMPLATE_TEST_CASE("EPA finds the shallowest of thousands of faces that are nearly as deep", "[contact]",
                   SOLID_SPACES) {
    using T = typename TestType::Scalar;
    const test::Scene<TestType> s;
    constexpr int count = 1500;
    std::vector<Vec<3, T>> corners;
    std::vector<Vec<3, T>> opposite;
    for (int i = 0; i < count; ++i) {
        const double height = 1 - (2 * i + 1.0) / count;
        const double angle = i * std::numbers::pi * (3 - std::sqrt(5));
        const double radius = std::sqrt(1 - height * height);
        corners.push_back(s.vec(radius * std::cos(angle), height, radius * std::sin(angle)));
        opposite.push_back(-corners.back());
    }
    // The Minkowski difference of a hull and its opposite is that hull, twice as large.
    const auto ball = *ConvexHull<3, T>::from_points(corners);
    const auto other = *ConvexHull<3, T>::from_points(opposite);
    for (const auto& shift : {s.vec(0.002, 0, 0), s.vec(0, 0.0005, 0.002), s.vec(-0.001, -0.001, 0.001)}) {
        double depth = 2;
        for (std::size_t face = 0; face < ball.face_count(); ++face) {
            const glm::dvec3 corner(ball.vertices()[ball.face_corners(face)[0]]);
            depth = std::min(depth, glm::dot(corner * 2.0 - glm::dvec3(shift), glm::dvec3(ball.face_normal(face))));
        }
        CHECK_NEAR(contact(ball, placed(other, {.position = shift}))->depth, depth, s.allowed());
    }
}

TEST_CASE("EPA finds the one flat of a polygon with thousands of sides", "[contact]") {
    constexpr std::size_t sides = 2000;
    constexpr double step = 2 * std::numbers::pi / sides;
    for (std::size_t flat = 0; flat < sides / 2; flat += 137) {
        std::vector<glm::dvec2> corners;
        for (std::size_t i = 0; i < sides; ++i) {
            const double angle = static_cast<double>(i) * step;
            if (i % (sides / 2) != flat) corners.emplace_back(std::cos(angle), std::sin(angle));
        }
        const auto disc = *ConvexHull<2, double>::from_points(corners);
        CHECK_NEAR(epa::contact(disc, disc)->depth, 2 * std::cos(step), 1e-12);
    }
}

TEMPLATE_TEST_CASE("lengths far past the range of their squares stay right", "[contact]", ALL_SPACES) {
    const test::Scene<TestType> s;
    CHECK_NEAR(distance(s.sphere(0, 0, 0, 1), s.sphere(30000, 40000, 0, 1)).value, 49998, s.allowed() * 2000);
    CHECK_NEAR(distance(s.cube({0, 0, 0}, 1), s.cube({50000, 0, 0}, 1)).value, 49998, s.allowed() * 2000);
}

TEST_CASE("a stretched shape holds another whose center is all but its own", "[contact]") {
    for (const float scale : {1.0F, 0.1F, 0.001F}) {
        const auto outer = scaled(Sphere3f{.radius = 1}, Vec3f(1, 0.5F, 0.7F) * scale);
        for (int power = -80; power < -20; ++power) {
            for (const float side : {-1.0F, 1.0F}) {
                CAPTURE(scale, power, side);
                const Sphere3f inner{{std::ldexp(side, power), 0, 0}, scale / 10};
                CHECK((overlaps(outer, inner) && contact(outer, inner)));
            }
        }
    }
}

TEST_CASE("capsules of any size are as far apart as the same ones at a unit's size", "[contact]") {
    test::Random random(4);
    for (int round = 0; round < 300; ++round) {
        const auto make = [&] { return Capsule3f{random.vector<3, float>(-1, 1), random.vector<3, float>(-1, 1), 0}; };
        const Capsule3f a = make();
        const Capsule3f b = make();
        for (const int power : {-30, -16, -14, 14, 16, 28}) {
            CAPTURE(round, power);
            const float factor = std::ldexp(1.0F, power);
            const auto found =
                distance(Capsule3f{a.a * factor, a.b * factor, 0}, Capsule3f{b.a * factor, b.b * factor, 0});
            CHECK_NEAR(found.value / factor, distance(a, b).value, 1e-5);
        }
    }
}

TEMPLATE_TEST_CASE("a rounded box that meets a huge one corner to corner has its point on its surface", "[contact]",
                   double, Fixed) {
    using T = TestType;
    using V = Vec<2, T>;
    for (int round = 0; round < 400; ++round) {
        CAPTURE(round);
        const Rotation<2, T> turn(T(round >> 2) / T(20));
        const V side(T((round & 1) != 0 ? 1 : -1), T((round & 2) != 0 ? 1 : -1));
        const Obb<2, T> core{{}, {T(0.5), T(1)}, turn};
        const Obb<2, T> huge{turn * (side * V(T(400.5), T(701))), {T(400), T(700)}, turn};
        const auto found = contact(rounded(core, T(0.25)), huge);
        REQUIRE(found);
        const V excess = math::abs(turn.unrotate(found->point_a)) - core.half_extents;
        CHECK_NEAR(math::length(math::max(excess, V(T(0)))), 0.25, 1e-5);
        CHECK_NEAR(found->depth, 0.25, 1e-5);
    }
}

TEMPLATE_TEST_CASE("hulls that are one and the same point have a unit normal", "[contact]", ALL_SPACES) {
    using T = typename TestType::Scalar;
    constexpr int n = TestType::dimension;
    const Vec<n, T> point = TestType::vec(0.3, 0.4, 0.7);
    const auto hull = *ConvexHull<n, T>::from_points({point});
    test::Random random(9);
    for (int round = 0; round < 200; ++round) {
        const Rotation<n, T> turn = random.rotation<n, T>();
        const auto found = contact(hull, placed(hull, {point - turn * point, turn}), {.margin = T(0.001)});
        REQUIRE(found);
        CHECK_NEAR(math::length(found->normal), 1, 1e-6);
    }
}

TEMPLATE_TEST_CASE("a hull that is squashed to a needle or a sheet has the depth of that", "[contact]", SOLID_SPACES) {
    using T = typename TestType::Scalar;
    std::array<Vec<3, T>, 8> corners;
    for (std::size_t i = 0; i < corners.size(); ++i)
        corners[i] = TestType::vec((i & 1U) != 0 ? 1 : -1, (i & 2U) != 0 ? 1 : -1, (i & 4U) != 0 ? 1 : -1);
    const auto cube = *ConvexHull<3, T>::from_points(corners);
    const Obb<3, T> box{{}, TestType::vec(0.4, 0.3, 0.5)};
    test::Random random(10);
    for (const Vec<3, T>& scale :
         {TestType::vec(0.7, 0, 0), TestType::vec(0.7, 1e-7, 1e-6), TestType::vec(0.7, 0.5, 0)}) {
        for (int round = 0; round < 100; ++round) {
            const Pose<3, T> pose{TestType::vec(0.3, 0.1, 0.2), random.rotation<3, T>()};
            const auto expected = contact(Obb<3, T>{pose.position, scale, pose.rotation}, box);
            const auto found = manifold(placed(scaled(cube, scale), pose), box);
            REQUIRE((expected && !found.empty()));
            CHECK_NEAR(found.deepest().depth, expected->depth, 1e-5);
        }
    }
}
