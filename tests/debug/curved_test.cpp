#include <cmath>
#include <graze/debug/debug.hpp>
#include <numbers>

#include "printing.hpp"
#include "recorder.hpp"
#include "support/catch.hpp"

using namespace graze;

TEST_CASE("a disc of a curved space is drawn at its radius, all the way round", "[debug]") {
    test::Recorder cap;
    REQUIRE_FALSE(draw(cap, SphericalDisc2f{.center = {0, 0, -1}, .radius = 1}, {.circle_segments = 128}));
    for (const glm::dvec3& corner : cap.corners) CHECK(corner.z == Approx(-std::cos(1.0)).margin(1e-5));
    CHECK(cap.length() == Approx(2 * std::numbers::pi * std::sin(1.0)).epsilon(0.001));

    test::Recorder bowl;
    REQUIRE_FALSE(draw(bowl, HyperbolicDisc2x{.radius = 2_fx}, {.circle_segments = 128}));
    for (const glm::dvec3& corner : bowl.corners) CHECK(corner.z == Approx(std::cosh(2.0)).margin(1e-5));
    CHECK(bowl.length() == Approx(2 * std::numbers::pi * std::sinh(2.0)).epsilon(0.001));
}

TEST_CASE("capsules and polygons of the sphere are drawn as closed outlines of the right length", "[debug]") {
    constexpr double pi = std::numbers::pi;
    test::Recorder band;
    draw(band, SphericalCapsule2f{.a = {1, 0, 0}, .b = {0, 1, 0}, .radius = 0.5F}, {.circle_segments = 128});
    CHECK(band.length() == Approx(pi * std::cos(0.5) + 2 * pi * std::sin(0.5)).epsilon(0.001));
    CHECK(band.reach({0, 0, 1}) == Approx(std::sin(0.5)));
    CHECK(band.reach({-1, 0, 0}) == Approx(std::sin(0.5)));
    CHECK(glm::distance(band.corners.front(), band.corners.back()) < 1e-5);

    test::Recorder octant;
    draw(octant, *SphericalPolygon2f::from_outline({{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}));
    CHECK(octant.length() == Approx(1.5 * pi).epsilon(0.001));
    for (const glm::dvec3& corner : octant.corners) CHECK(std::abs(corner.x * corner.y * corner.z) < 1e-6);

    test::Recorder nothing;
    CHECK(draw(nothing, SphericalDisc2f{.radius = -1})->message() == "the radius is negative");
    CHECK(nothing.corners.empty());
}

TEST_CASE("curved shapes and rays print as their own source", "[debug]") {
    CHECK_PRINTS_ITSELF(SphericalDisc2f{.center = {0.6f, 0.0f, 0.8f}, .radius = 0.1f});
    CHECK_PRINTS_ITSELF(HyperbolicCapsule2d{.a = {0.0, 0.0, 1.0}, .b = {0.75, 0.0, 1.25}, .radius = 0.1});
    CHECK_PRINTS_ITSELF(*SphericalPolygon2d::from_outline({{1.0, 0.0, 0.0}, {0.0, 1.0, 0.0}, {0.0, 0.0, 1.0}}));
    CHECK_PRINTS_ITSELF(SphericalRay2f{.origin = {0.0f, 0.0f, 1.0f}, .direction = {1.0f, 0.0f, 0.0f}, .max_t = 2.0f});
}
