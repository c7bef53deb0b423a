#include <algorithm>
#include <cmath>
#include <glm/gtc/quaternion.hpp>
#include <numbers>
#include <sstream>

#include "demo/obj_file.hpp"
#include "examples/model_files.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

namespace {

using Outline = std::vector<glm::dvec2>;

double shoelace_area(const Outline& outline) {
    double area = 0;
    for (std::size_t i = 0; i < outline.size(); ++i) {
        const glm::dvec2 next = outline[(i + 1) % outline.size()];
        area += (outline[i].x * next.y - outline[i].y * next.x) / 2;
    }
    return area;
}

std::string face_text(const Outline& outline, const glm::dquat& rotation) {
    std::ostringstream text;
    text.precision(9);
    for (const glm::dvec2& corner : outline) {
        const glm::dvec3 point = rotation * glm::dvec3(corner, 7);
        text << "v " << point.x << ' ' << point.y << ' ' << point.z << '\n';
    }
    text << 'f';
    for (std::size_t i = 1; i <= outline.size(); ++i) text << ' ' << i;
    return text.str();
}

/// Checks the area and the winding in the plane of the outline, and in a random one.
void check_face(const Outline& outline, test::Random& random) {
    const glm::dquat tilt = glm::normalize(glm::dquat(random.uniform(-1, 1), random.vector<3, double>(-1, 1)));
    for (const glm::dquat& rotation : {glm::dquat(1, 0, 0, 0), tilt}) {
        const std::string text = face_text(outline, rotation);
        CAPTURE(text);
        const demo::Level level = demo::parse_obj(text);
        const double area = shoelace_area(outline);
        REQUIRE(test::total_area(level) == Approx(std::abs(area)).epsilon(1e-4));
        REQUIRE(glm::dot(test::vector_area(level), rotation * glm::dvec3(0, 0, 1)) == Approx(area).epsilon(1e-4));
    }
}

}  // namespace

TEST_CASE("a wall with a door has its area of 13", "[models]") {
    const demo::Level wall = demo::parse_obj(
        "v 10 0 7\nv 12 0 7\nv 12 2 7\nv 13 2 7\nv 13 0 7\nv 15 0 7\nv 15 3 7\nv 10 3 7\nf 1 2 3 4 5 6 7 8\n");
    CHECK(test::total_area(wall) == 13);
    CHECK(test::vector_area(wall) == glm::dvec3(0, 0, 13));
}

TEST_CASE("concave faces keep their area and winding in any plane, from any first corner", "[models]") {
    const std::vector<Outline> outlines{
        {{0, 0}, {2, 1}, {4, 0}, {2, 9}},                                                  // A dart.
        {{0, 0}, {1, 0}, {2, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 2}, {0, 2}, {0, 1}, {0, 0}},  // Repeats.
        {{0, 0}, {5, 0}, {5, 5}, {0, 5}, {0, 0}, {1, 1}, {1, 3}, {3, 3}, {3, 1}, {1, 1}},  // A window.
        {{0, 0}, {2, 0}, {2, 1}, {5, 1}, {2, 1}, {2, 2}, {0, 2}},                          // A spike.
        {{0, 0}, {1, 0}, {1, 1}, {2, 1}, {2, 2}, {1, 2}, {1, 1}, {0, 1}}};                 // A pinch.
    test::Random random(1);
    for (Outline outline : outlines) {
        for (std::size_t round = 0; round < 8 * outline.size(); ++round) {
            std::ranges::rotate(outline, outline.begin() + 1);
            if (round % outline.size() == 0) std::ranges::reverse(outline);
            check_face(outline, random);
        }
    }
}

TEST_CASE("random stars and skylines keep their area, also with more than 255 corners", "[models]") {
    test::Random random(2);
    for (std::uint32_t round = 0; round < 200; ++round) {
        const std::uint32_t count = round == 0 ? 600 : 4 + random.below(20);
        Outline star;
        Outline skyline{{count, 0}, {0, 0}};
        for (std::uint32_t i = 0; i < count; ++i) {
            const double angle = 2 * std::numbers::pi * i / count;
            star.push_back(glm::dvec2(std::cos(angle), std::sin(angle)) * random.uniform(1, 9));
            const std::uint32_t height = 1 + random.below(4);
            skyline.insert(skyline.end(), {{i, height}, {i + 1, height}});
        }
        check_face(star, random);
        check_face(skyline, random);
    }
}

TEST_CASE("a wall keeps its area with a row of windows, each reached along a doubled edge", "[models]") {
    test::Random random(3);
    for (int round = 0; round < 200; ++round) {
        Outline wall{{20, 0}, {20, 6}, {0, 6}, {0, 0}};
        for (int x = 1; x < 18; x += 3) {
            const std::uint32_t sill = 1 + random.below(2);
            const std::uint32_t top = sill + 1 + random.below(3);
            wall.insert(wall.end(), {{x, 0}, {x, sill}, {x, top}, {x + 2, top}, {x + 2, sill}, {x, sill}, {x, 0}});
        }
        std::ranges::rotate(wall, wall.begin() + random.below(wall.size()));
        check_face(wall, random);
    }
}

TEST_CASE("a face that crosses itself and a free-form surface are refused", "[models]") {
    const std::string pentagram = face_text({{0, 3}, {2, -3}, {-3, 1}, {3, 1}, {-2, -3}}, {1, 0, 0, 0});
    CHECK_THROWS_WITH(demo::parse_obj(pentagram), "line 6: the face crosses itself");
    CHECK_THROWS_WITH(demo::parse_obj("surf 0 1 0 1 1 2 3 4"),
                      "line 1: free-form surfaces ('surf') cannot be read; export them as polygons");
}

TEST_CASE("OBJ materials are numbered by first use, without their library", "[models]") {
    const demo::Level level = demo::parse_obj(
        "mtllib absent.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3\nusemtl unused\nusemtl Material #2\nf 1 2 3 4\n"
        "usemtl Material #3\nf 1 2 3\n usemtl  Material #2  # again\nf 1 2 3\n");
    CHECK(level.materials == std::vector<std::uint32_t>{0, 1, 1, 2, 1});
    CHECK(level.material_names == std::vector<std::string>{"(none)", "Material #2", "Material #3"});
}
