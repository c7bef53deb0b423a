#include <algorithm>
#include <bit>
#include <cstdlib>
#include <graze/debug/debug.hpp>
#include <graze/graze.hpp>
#include <sstream>

#include "comma_locale.hpp"
#include "printing.hpp"
#include "queries/specimens.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

using namespace graze;

TEST_CASE("numbers come back with the same bits", "[debug]") {
    test::Random random(1);
    int finite = 0;
    for (int i = 0; i < 3000; ++i) {
        const std::uint64_t bits = random.next() >> (i % 8 == 0 ? random.below(64) : 0);
        const auto narrow = static_cast<std::uint32_t>(bits);
        if (const auto value = std::bit_cast<float>(narrow); std::isfinite(value)) {
            ++finite;
            REQUIRE(std::bit_cast<std::uint32_t>(std::strtof(to_code(value).c_str(), nullptr)) == narrow);
        }
        if (const auto value = std::bit_cast<double>(bits); std::isfinite(value)) {
            ++finite;
            REQUIRE(std::bit_cast<std::uint64_t>(std::strtod(to_code(value).c_str(), nullptr)) == bits);
        }
    }
    CHECK(finite >= 5900);
}

TEST_CASE("numbers print as short literals, in any locale", "[debug]") {
    const test::CommaLocale locale;
    CHECK_PRINTS_ITSELF(Vec3f{0.1f, -0.0f, 12345.0f});
    CHECK_PRINTS_ITSELF(Vec3f{1e-20f, 1.0000001f, -unbounded<float>});
    CHECK_PRINTS_ITSELF(Vec3d{0.30000000000000004, 1e+100, -2.0});
    CHECK_PRINTS_ITSELF(Vec3x{-0.0000000002_fx, 1234.5_fx, unbounded<Fixed>});
    CHECK_PRINTS_ITSELF(Vec2f{std::bit_cast<float>(2143289345U), std::bit_cast<float>(4286578688U)});
    CHECK(to_code(std::bit_cast<double>(0x7FF8000000000000ULL)) ==
          "std::bit_cast<double>(9221120237041090560ULL /* NaN */)");
    CHECK(to_code(std::bit_cast<float>(0x7F800000U)) == "std::bit_cast<float>(2139095040U /* infinity */)");
}

TEST_CASE("plain shapes print as their own source", "[debug]") {
    CHECK_PRINTS_ITSELF(Aabb3f{.min = {1.0f, 2.0f, 3.0f}, .max = {4.0f, 5.0f, 6.5f}});
    CHECK_PRINTS_ITSELF(
        Obb3f{.center = {1.0f, 2.0f, 3.0f},
              .half_extents = {4.0f, 5.0f, 6.0f},
              .rotation = Rotation3f::from_matrix({{0.6f, 0.8f, 0.0f}, {-0.8f, 0.6f, 0.0f}, {0.0f, 0.0f, 1.0f}})});
    CHECK_PRINTS_ITSELF(Obb2x{.center = {1_fx, 2_fx},
                              .half_extents = {3_fx, 4_fx},
                              .rotation = Rotation2x::from_matrix({{0.6_fx, 0.8_fx}, {-0.8_fx, 0.6_fx}})});
    CHECK_PRINTS_ITSELF(Sphere2x{.center = {0_fx, -2.5_fx}, .radius = 0.1_fx});
    CHECK_PRINTS_ITSELF(Capsule3f{.a = {1.0f, 2.0f, 3.0f}, .b = {4.0f, 5.0f, 6.0f}, .radius = 0.33333334f});
    CHECK_PRINTS_ITSELF(Segment2d{.a = {1.0, 2.0}, .b = {3.0, 0.1}});
    CHECK_PRINTS_ITSELF(Triangle2d{.a = {1.0, 2.0}, .b = {3.0, 4.0}, .c = {5.0, 7.0}});
    CHECK_PRINTS_ITSELF(HalfSpace3f{.normal = {1.0f, 2.0f, 3.0f}, .offset = -4.0f});
    CHECK_PRINTS_ITSELF(Cylinder3f{.a = {1.0f, 2.0f, 3.0f}, .b = {4.0f, 5.0f, 6.0f}, .radius = 7.0f});
    CHECK_PRINTS_ITSELF(Cone3f{.base = {1.0f, 2.0f, 3.0f}, .apex = {4.0f, 5.0f, 6.0f}, .radius = 7.0f});
}

TEST_CASE("built shapes print as their own source", "[debug]") {
    CHECK_PRINTS_ITSELF(*ConvexHull2x::from_points({{0_fx, 0_fx}, {2_fx, 0.5_fx}, {1_fx, 3_fx}}));
    CHECK_PRINTS_ITSELF(*ConvexHull3f::from_points({{1.0f, 2.0f, 3.0f}}));
    CHECK_PRINTS_ITSELF(*ConvexHull3f::from_points(
        {{0.0f, 0.0f, 1.0f}, {0.1f, 0.1f, 0.1f}, {1.0f, 0.0f, 0.0f}, {0.0f, 0.0f, 0.0f}, {0.0f, 1.0f, 0.0f}}));
    // Clockwise, with a repeated point, and split in two by its hole.
    CHECK_PRINTS_ITSELF(*Polygon2d::from_outline(
        {{0.0, 4.0}, {4.0, 4.0}, {4.0, 4.0}, {4.0, 0.0}, {0.0, 0.0}},
        std::vector<std::vector<Vec2d>>{std::vector<Vec2d>{{2.0, 0.0}, {3.0, 2.0}, {2.0, 4.0}}}));
    CHECK_PRINTS_ITSELF(*Polygon2x::from_outline({{0_fx, 0_fx}, {2_fx, 0.5_fx}, {1_fx, 3_fx}}));
    CHECK_PRINTS_ITSELF(
        *Polygon2d::from_outline({{0.0, 0.0}, {1.0, 1.0}, {1.0, 0.0}, {0.0, 1.0}}, {.fill_rule = FillRule::NonZero}));
    CHECK_PRINTS_ITSELF(*Polygon2d::from_outline({{0.0, 3.0}, {2.0, -3.0}, {-3.0, 1.0}, {3.0, 1.0}, {-2.0, -3.0}},
                                                 {.fill_rule = FillRule::EvenOdd}));
    CHECK_PRINTS_ITSELF(*Chain2d::from_points({{0.0, 1.0}, {2.0, 3.0}}));
    CHECK_PRINTS_ITSELF(*Chain2d::from_points({{0.0, 1.0}, {2.0, 3.0}, {0.0, 1.0}},
                                              {.materials = std::vector<std::uint32_t>{7, 4000000000U}}));
    CHECK_PRINTS_ITSELF(
        *Mesh3f::from_triangles({{0.0f, 0.0f, 0.0f}, {1.0f, 0.0f, 0.0f}, {0.0f, 1.0f, 0.0f}, {0.1f, 0.2f, 0.3f}},
                                {0, 1, 2, 3, 2, 1, 3, 3, 3}, {.materials = std::vector<std::uint32_t>{5, 6, 7}}));
    CHECK_PRINTS_ITSELF(*HeightField3f::from_heights({1.0f, 2.0f, 3.0f, 4.0f, 5.0f, 6.0f}, 3, 2,
                                                     {.spacing = {0.5f, 2.0f},
                                                      .holes = std::vector<std::uint32_t>{1},
                                                      .materials = std::vector<std::uint32_t>{8, 9}}));
    CHECK_PRINTS_ITSELF(
        *HeightField3f::from_heights({1.0f, 2.5f, 3.0f, 4.0f}, 2, 2, {.spacing = {1.0f, 1.0f}, .height_step = 0.5f}));
    CHECK_PRINTS_ITSELF(*Mesh3f::from_triangles({{0.0f, 0.0f, 0.0f}, {1.0f, 0.0f, 0.0f}, {0.0f, 1.0f, 0.0f}},
                                                {0, 1, 2, 2, 1, 0}, {.one_sided = true, .compact = true}));
    CHECK_PRINTS_ITSELF([] {
        auto grid = *TileGrid2x::from_size({30000, 2}, {.cell_size = {0.5_fx, 2_fx}, .origin = {-1_fx, 3_fx}});
        grid.set({1, 0}, 7);
        grid.set({29999, 1}, 65535);
        return grid;
    }());
}

TEST_CASE("a hull of very many points prints only its vertices", "[debug]") {
    test::Random random(2);
    std::vector<Vec3f> points(20);
    for (Vec3f& point : points) point = random.direction<3, float>();
    std::vector<Vec3f> cloud = points;
    cloud.resize(1025, (points[0] + points[1] + points[2] + points[3]) / 4.0F);
    const std::string code = to_code(*ConvexHull3f::from_points(cloud));
    for (const Vec3f& point : points) CHECK(code.find(to_code(point).substr(5)) != std::string::npos);
    CHECK(std::ranges::count(code, '{') == 21);
}

TEST_CASE("printing looks through wrappers, compounds and AnyShape", "[debug]") {
    CHECK_PRINTS_ITSELF(AnyShape2d(
        placed(scaled(rounded(AnyShape2d(Segment2d{.a = {1.0, 2.0}, .b = {3.0, 4.0}}), 0.5), Vec2d{-1.0, 2.0}),
               Pose2d{.position = {5.0, 6.0}, .rotation = Rotation2d::from_matrix({{0.0, 1.0}, {-1.0, 0.0}})})));
    CHECK_PRINTS_ITSELF(*Compound2d::from_children(
        {{AnyShape2d(*Compound2d::from_children(
              {{AnyShape2d(Sphere2d{.center = {1.0, 2.0}, .radius = 3.0}), Pose2d{.position = {4.0, 5.0}}, 6}})),
          Pose2d{.position = {7.0, 8.0}}, 0}}));

    const test::Ellipsoid<2, double> own_shape_0{{1, 2}};
    const test::Ellipsoid<2, double> own_shape_1{{3, 4}};
    CHECK_PRINTS_ITSELF(
        *Compound2d::from_children({{AnyShape2d(own_shape_0), Pose2d{.position = {1.0, 2.0}}, 0},
                                    {AnyShape2d(rounded(own_shape_1, 1.0)), Pose2d{.position = {3.0, 4.0}}, 0}}));

    const Sphere2d sphere{.radius = 2};
    CHECK(to_code(rounded(std::cref(sphere), 1.0)) == to_code(rounded(sphere, 1.0)));
}

TEST_CASE("rays and results print as their own source", "[debug]") {
    CHECK_PRINTS_ITSELF(Ray2d{.origin = {1.0, 2.0}, .direction = {3.0, 4.0}});
    CHECK_PRINTS_ITSELF(Ray2d{.origin = {1.0, 2.0}, .direction = {3.0, 4.0}, .max_t = 5.0});
    CHECK_PRINTS_ITSELF(Distance2d{PartInfo{}, 1.0, {2.0, 3.0}, {4.0, 5.0}});
    CHECK_PRINTS_ITSELF(
        Contact2d{PartInfo{.part = 0, .material = 1, .part_a = 2, .material_a = 3, .part_b = 4, .material_b = 5},
                  {1.0, 2.0},
                  {3.0, 4.0},
                  5.0,
                  {6.0, 7.0},
                  {8.0, 9.0}});
    CHECK_PRINTS_ITSELF([] {
        auto result = Manifold2d{PartInfo{}, {0.0, 1.0}, {}};
        result.points.push_back(
            ManifoldPoint2d{.point = {1.0, 2.0}, .point_a = {3.0, 4.0}, .point_b = {5.0, 6.0}, .depth = 7.0, .id = 8});
        return result;
    }());
    CHECK_PRINTS_ITSELF(Hit2d{PartInfo{}, 1.0, {2.0, 3.0}, {4.0, 5.0}, 6.0, true, false, false});
    CHECK_PRINTS_ITSELF(WorldHit2d{Hit2d{PartInfo{}, 1.0, {2.0, 3.0}, {4.0, 5.0}, 6.0, false, true, false},
                                   ColliderId{.index = 7, .generation = 8}, 18446744073709551615U});
    CHECK_PRINTS_ITSELF(Neighbor2d{
        .collider = ColliderId{.index = 1, .generation = 2}, .user = 3, .distance = 4.0, .point = {5.0, 6.0}});
    CHECK_PRINTS_ITSELF(ContactEvent{.kind = EventKind::End,
                                     .sensor = true,
                                     .a = ColliderId{.index = 1, .generation = 2},
                                     .b = ColliderId{.index = 3, .generation = 4},
                                     .user_a = 5,
                                     .user_b = 6});
    CHECK_PRINTS_ITSELF(MassProperties3d{
        .volume = 1.0, .center = {2.0, 3.0, 4.0}, .inertia = {{1.0, 2.0, 3.0}, {4.0, 5.0, 6.0}, {7.0, 8.0, 9.0}}});
    CHECK_PRINTS_ITSELF(ColliderOptions2d{.pose = Pose2d{.position = {1.0, 2.0}},
                                          .motion = Motion::Static,
                                          .sensor = true,
                                          .user = 3,
                                          .layers = 4,
                                          .mask = 5,
                                          .body = 6,
                                          .margin = 7.0,
                                          .material = 8,
                                          .continuous = true,
                                          .enabled = false});
    CHECK(to_code(std::optional<Hit2d>()) == "std::nullopt");
    CHECK(to_code(std::optional(Hit2d{})) == to_code(Hit2d{}));
}

TEST_CASE("a stream takes shapes and results as their code", "[debug]") {
    std::ostringstream out;
    out << Sphere2d{.radius = 0.1} << ' ' << 1.5_fx << ' ' << std::optional<Hit2d>();
    CHECK(out.str() == "Sphere2d{.center = {0.0, 0.0}, .radius = 0.1} 1.5 std::nullopt");
}
