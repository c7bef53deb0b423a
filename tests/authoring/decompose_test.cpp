#include <graze/authoring/decompose.hpp>
#include <limits>
#include <vector>

#include "authoring/models.hpp"
#include "authoring/solids.hpp"
#include "core/counting_resource.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/random.hpp"
#include "support/spaces.hpp"

using namespace graze;
using test::HullSet;
using test::Model;

namespace {

/// How many of the corners, and of one random point on each triangle, no hull covers.
int bare_points(const Model& model, const HullSet& hulls, double slack) {
    test::Random random(1);
    int bare = 0;
    for (const Vec3d& vertex : model.vertices) bare += hulls.covers(vertex, slack) ? 0 : 1;
    for (std::size_t i = 0; i < model.indices.size(); i += 3) {
        const auto corner = [&](std::size_t j) { return model.vertices[model.indices[i + j]]; };
        const Vec3d point =
            glm::mix(glm::mix(corner(0), corner(1), random.uniform(0, 1)), corner(2), random.uniform(0, 1));
        bare += hulls.covers(point, slack) ? 0 : 1;
    }
    return bare;
}

/// Of volume 2 * (5 * 1.3 + 1.1 * 2.7).
Model bracket() { return Model().add_prism({{0, 0}, {5, 0}, {5, 1.3}, {1.1, 1.3}, {1.1, 4}, {0, 4}}, 0, 2); }

template <class T>
std::vector<Vec<3, T>> all_vertices(const Compound<3, T>& compound) {
    std::vector<Vec<3, T>> all;
    for (const auto& child : compound.children()) {
        const auto vertices = child.shape.template get_if<ConvexHull<3, T>>()->vertices();
        all.insert(all.end(), vertices.begin(), vertices.end());
    }
    return all;
}

}  // namespace

TEMPLATE_TEST_CASE("a bracket comes apart into two boxes at any angle and size", "[decompose]", ALL_SCALARS) {
    test::Random random(2);
    for (const double scale : {0.01, 1.0, 1e5}) {
        CAPTURE(scale);
        Model model = bracket();
        const Pose3d pose = random.pose<3, double>(1);
        for (Vec3d& vertex : model.vertices) vertex = pose.to_world(vertex) * scale;
        const auto parts = *decompose(model.mesh<TestType>(), {.max_hulls = 6});
        const HullSet hulls(parts);
        CHECK(parts.children().size() == 2);
        CHECK(hulls.volume() / (scale * scale * scale) == Approx(18.94).epsilon(1e-3));
        CHECK(bare_points(model, hulls, 1e-5 * scale) == 0);
    }
}

TEMPLATE_TEST_CASE("a torus with holes is covered and filled, and stays a ring", "[decompose]", ALL_SCALARS) {
    Model model = Model::torus(24, 8);
    const double volume = model.volume();
    for (const int gap : {900, 600, 30})
        model.indices.erase(model.indices.begin() + gap, model.indices.begin() + gap + 6);
    const auto parts = *decompose(model.mesh<TestType>(), {.max_hulls = 8});
    const HullSet hulls(parts);
    CHECK(parts.children().size() <= 8);
    CHECK(bare_points(model, hulls, 1e-5) == 0);
    CHECK_FALSE(hulls.covers({0, 0, 0}, 0));
    // Eight equal wedges would have 5% to spare.
    CHECK(hulls.volume() < 1.15 * volume);
    for (int step = 0; step < 63; ++step)
        CHECK(hulls.covers({3 * std::cos(step / 10.0), 3 * std::sin(step / 10.0), 0}, 1e-5));
}

TEST_CASE("a convex mesh, or a budget of one, gives one hull", "[decompose]") {
    const auto box = *decompose(Model().add_box({0, 0, 0}, {1, 2, 3}).mesh<float>());
    CHECK(all_vertices(box).size() == 8);
    CHECK(HullSet(box).volume() == Approx(6));
    CHECK(all_vertices(*decompose(bracket().mesh<float>(), {.max_hulls = 1})).size() == 10);
    CHECK(all_vertices(*decompose(*Mesh3f::from_triangles({{0, 0, 0}, {1, 0, 0}, {0, 1, 1}}, {0, 1, 2}))).size() == 3);
}

TEST_CASE("shells that overlap are one solid, and those apart share the budget", "[decompose]") {
    const Model cross = Model().add_box({-3, -1, -1}, {3, 1, 1}).add_box({-1, -3, -1}, {1, 3, 1});
    const HullSet hulls(*decompose(cross.mesh<float>(), {.max_hulls = 4}));
    CHECK(hulls.covers({0, 0, 0}, 0));
    CHECK(hulls.volume() == Approx(40).epsilon(0.01));

    Model islands;
    for (int i = 0; i < 12; ++i) islands.add_box({3 * i, i % 3 * 4, 0}, {3 * i + 1, i % 3 * 4 + 1, 1});
    CHECK(HullSet(*decompose(islands.mesh<float>(), {.max_hulls = 12})).volume() == Approx(12).epsilon(0.01));
    const auto few = *decompose(islands.mesh<float>(), {.max_hulls = 2});
    CHECK(few.children().size() == 2);
    CHECK(bare_points(islands, HullSet(few), 1e-4) == 0);
}

TEMPLATE_TEST_CASE("blocks that share faces are one solid", "[decompose]", ALL_SCALARS) {
    Model stairs;
    for (int x = 0; x < 4; ++x) {
        for (int y = 0; y <= x; ++y) stairs.add_box({x, y, 0}, {x + 1, y + 1, 1});
    }
    const HullSet hulls(*decompose(stairs.mesh<TestType>(), {.max_hulls = 8}));
    CHECK(hulls.volume() == Approx(10).epsilon(0.01));
    for (int x = 0; x < 4; ++x) {
        for (int y = 0; y < 4; ++y) CHECK(hulls.covers({x + 0.3, y + 0.6, 0.4}, 1e-5) == (y <= x));
    }
}

TEST_CASE("a hollow room keeps its space", "[decompose]") {
    const Model room = Model().add_box({0, 0, 0}, {6, 3, 5});
    const HullSet hulls(*decompose(room.mesh<float>(), {.max_hulls = 8, .hollow = true}));
    CHECK(bare_points(room, hulls, 1e-5) == 0);
    CHECK(hulls.volume() < 0.05 * 90);
}

TEMPLATE_TEST_CASE("an untidy mesh decomposes as the clean one does", "[decompose]", ALL_SCALARS) {
    const Model clean = Model::torus(8, 4);
    Model untidy;
    test::Random random(3);
    for (std::size_t i = clean.indices.size(); i > 0; i -= 3) {
        const std::size_t first = untidy.vertices.size();
        for (std::size_t j = 1; j <= 3; ++j) untidy.vertices.push_back(clean.vertices[clean.indices[i - j]]);
        untidy.add_triangle(first + 1, first + 2, first);
        if (random.chance(0.3)) untidy.add_triangle(first + 2, first + 1, first);
        if (random.chance(0.3)) untidy.add_triangle(first, first, 0);
    }
    CHECK(all_vertices(*decompose(untidy.mesh<TestType>(), {.max_hulls = 2})) ==
          all_vertices(*decompose(clean.mesh<TestType>(), {.max_hulls = 2})));
}

TEST_CASE("progress rises to its total, and can cancel at any step without a leak", "[decompose]") {
    const Mesh3f mesh = bracket().mesh<float>();
    std::vector<double> fractions;
    REQUIRE(decompose(mesh, {},
                      [&](std::size_t done, std::size_t total) { fractions.push_back(double(done) / double(total)); }));
    CHECK(fractions.size() > 2);
    CHECK(std::ranges::is_sorted(fractions));
    CHECK(fractions.back() == 1);

    for (std::size_t last = 1; last <= fractions.size(); ++last) {
        test::CountingResource memory;
        std::size_t calls = 0;
        const auto result =
            decompose(mesh, {.memory = &memory}, [&](std::size_t, std::size_t) { return ++calls < last; });
        REQUIRE_FALSE(result);
        CHECK(result.error().message() == "the progress callback cancelled the decomposition");
        CHECK(calls == last);
        CHECK(memory.bytes_in_use == 0);
    }
}

TEST_CASE("decomposing allocates from the given resource alone", "[decompose]") {
    const Mesh3f mesh = bracket().mesh<float>();
    test::CountingResource given;
    test::CountingResource other;
    std::pmr::memory_resource* usual = std::pmr::set_default_resource(&other);
    CHECK(decompose(mesh, {.memory = &given}));
    std::pmr::set_default_resource(usual);
    CHECK(other.allocations == 0);
}

TEST_CASE("decompose refuses bad input", "[decompose]") {
    const Mesh3f mesh = bracket().mesh<float>();
    CHECK(decompose(mesh, {.max_hulls = 0}).error().message() == "max_hulls must be at least 1");
    CHECK(decompose(mesh, {.max_hulls = SIZE_MAX}).error().code() == ErrorCode::TooLarge);
    CHECK(decompose(mesh, {.allowed_excess = -1}).error().code() == ErrorCode::BadArgument);
    CHECK(decompose(mesh, {.allowed_excess = std::numeric_limits<float>::quiet_NaN()}).error().code() ==
          ErrorCode::NotFinite);
    CHECK(decompose(mesh, {.max_vertices = 7}).error().code() == ErrorCode::BadArgument);
    const Mesh3f line = *Mesh3f::from_triangles({{0, 0, 0}, {1, 1, 1}, {2, 2, 2}}, {0, 1, 2});
    CHECK(decompose(line).error().code() == ErrorCode::EmptyInput);
}

TEMPLATE_TEST_CASE("32 hulls cover a scan with holes, with little to spare", "[decompose][data]", ALL_SCALARS) {
    auto file = test::open_data("meshes/object.obj");
    if (!file) return;
    const Model model = Model::read(*file);
    const auto parts = *decompose(model.mesh<TestType>());
    const HullSet hulls(parts);
    CHECK(parts.children().size() <= 32);
    CHECK(test::most_vertices(parts) <= 64);
    CHECK(bare_points(model, hulls, 1e-5) == 0);
    const Model whole = model.closed();
    CHECK(hulls.volume() < 1.08 * whole.volume());

    const Mesh3f solid = whole.mesh<float>();
    test::Random random(4);
    int inside = 0;
    int bare = 0;
    while (inside < 10000) {
        const Vec3f point = random.vector<3, float>(-5, 5);
        if (!detail::Internals::of(solid).encloses(point)) continue;
        ++inside;
        bare += hulls.covers(Vec3d(point), 1e-5) ? 0 : 1;
    }
    CHECK(bare == 0);
}

TEMPLATE_TEST_CASE("houses and plates keep their openings at any angle and size", "[decompose]", ALL_SCALARS) {
    test::Random random(5);
    for (const double scale : {1.0, 0.01, 700.0}) {
        const Pose3d pose = scale == 1 ? Pose3d{} : random.pose<3, double>(10);
        for (const bool is_house : {true, false}) {
            CAPTURE(scale, is_house);
            const test::Solid solid = (is_house ? test::house(random) : test::plate(random)).placed(pose, scale);
            const auto [parts, error] = *decompose_measured(solid.model.mesh<TestType>());
            const HullSet hulls(parts);
            CHECK(parts.children().size() <= 11);
            CHECK(test::blocked_passages(solid, hulls) == 0);
            CHECK(double(error) < 0.01 * scale);
            CHECK(test::sampled_error(solid.model, parts, 30) < 0.01 * scale);
            const test::Coverage found = test::coverage(solid.model, hulls, 400, 1e-4 * scale);
            CHECK(found.inside > 100);
            CHECK(found.bare == 0);
        }
    }
}

TEMPLATE_TEST_CASE("a house that is built of separate blocks keeps its openings", "[decompose]", ALL_SCALARS) {
    test::Random random(6);
    // The walls stand on the floor, or sink into it and into each other.
    for (const double sunk : {0.0, 0.05}) {
        CAPTURE(sunk);
        test::Solid solid;
        const double low = 0.2 - sunk;
        const double high = 3 + sunk;
        solid.model.add_box({-0.5, 0, -0.5}, {6.5, 0.2, 5.5}).add_box({-0.3, 3, -0.3}, {6.3, 3.2, 5.3});
        solid.model.add_box({0, low, 0}, {0.2, high, 5}).add_box({5.8, low, 0}, {6, high, 5});
        solid.model.add_box({0.2 - sunk, low, 4.8}, {5.8 + sunk, high, 5})
            .add_box({2 - sunk, 2.2, 0}, {3 + sunk, high, 0.2});
        solid.model.add_box({0.2 - sunk, low, 0}, {2, high, 0.2}).add_box({3, low, 0}, {5.8 + sunk, high, 0.2});
        solid.add_passages({{2, 0.2, 0}, {3, 2.2, 4.8}}, 2);
        solid = solid.placed(random.pose<3, double>(1), 1);
        const auto parts = *decompose(solid.model.mesh<TestType>());
        const HullSet hulls(parts);
        CHECK(parts.children().size() <= 10);
        CHECK(test::blocked_passages(solid, hulls) == 0);
        const test::Coverage found = test::coverage(solid.model, hulls, 1000, 1e-4);
        CHECK(found.inside > 100);
        CHECK(found.bare == 0);
    }
}

TEMPLATE_TEST_CASE("rings, pipes, arches and cups stay open, and are covered", "[decompose]", ALL_SCALARS) {
    test::Random random(7);
    int index = 0;
    for (const test::Solid& upright : {test::ring(), test::pipe(), test::arch(), test::cup()}) {
        CAPTURE(index++);
        const test::Solid solid = upright.placed(random.pose<3, double>(3), 1);
        const auto [parts, error] = *decompose_measured(solid.model.mesh<TestType>(), {.max_hulls = 16});
        const HullSet hulls(parts);
        CHECK(test::blocked_passages(solid, hulls) == 0);
        CHECK(test::sampled_error(solid.model, parts, 50) <= double(error) * 1.05);
        const test::Coverage found = test::coverage(solid.model, hulls, 400, 1e-4);
        CHECK(found.inside > 100);
        CHECK(found.bare == 0);
    }
}

TEMPLATE_TEST_CASE("no size of hole leaves a void in a plate", "[decompose]", ALL_SCALARS) {
    for (int size = 10; size <= 30; ++size) {
        CAPTURE(size);
        const Vec3d half(size / 100.0, 0.15, size / 100.0);
        const Vec3d left(-2, 0.15, 0);
        const Vec3d right(2, 0.15, 0);
        const Model model =
            test::carved({{-4, 0, -2}, {4, 0.3, 2}}, {{left - half, left + half}, {right - half, right + half}});
        const auto parts = *decompose(model.mesh<TestType>(), {.allowed_excess = TestType(0)});
        // Cuts along the plate give five boxes, and cuts across it seven.
        CHECK(parts.children().size() <= 7);
        CHECK(test::coverage(model, HullSet(parts), 300, 1e-4).bare == 0);
    }
}

TEST_CASE("a sheet keeps its hole", "[decompose]") {
    test::Random random(8);
    test::Solid washer{test::lathed({{1, 0}, {3, 0}}, 4), test::bore(0.6, -1, 1)};
    washer = washer.placed(random.pose<3, double>(1), 1);
    const auto [parts, error] = *decompose_measured(washer.model.mesh<float>(), {.hollow = true});
    CHECK(parts.children().size() <= 6);
    CHECK(error < 0.01F);
    CHECK(test::sampled_error(washer.model, parts, 200) < 0.01);
}

TEMPLATE_TEST_CASE("a capped hull contains the whole one", "[decompose]", ALL_SCALARS) {
    test::Random random(9);
    std::vector<glm::dvec2> ball;
    std::vector<glm::dvec2> lens;
    for (int i = 0; i <= 16; ++i) {
        const double angle = std::numbers::pi * i / 16;
        ball.emplace_back(i % 16 == 0 ? 0 : std::sin(angle), -std::cos(angle));
        lens.emplace_back(ball.back().x, ball.back().y / 50);
    }
    const std::vector<glm::dvec2> rod{{0, 0}, {0.1, 0}, {0.1, 2}, {0, 2}};
    const std::vector<glm::dvec2> disc{{0, 0}, {1, 0}};
    for (const auto& profile : {ball, lens, rod, disc}) {
        const Model model = test::Solid{test::lathed(profile, 70), {}}.placed(random.pose<3, double>(1), 1).model;
        for (const std::size_t cap : {8U, 21U, 64U}) {
            CAPTURE(profile[1].x, profile[1].y, cap);
            const auto [parts, error] =
                *decompose_measured(model.mesh<TestType>(), {.max_hulls = 1, .max_vertices = cap});
            CHECK(test::most_vertices(parts) <= cap);
            CHECK(bare_points(model, HullSet(parts), 1e-5) == 0);
            // The corner of a cube stands 0.73 from its ball.
            CHECK(double(error) < (cap == 64 ? 0.08 : 0.74));
            CHECK(test::sampled_error(model, parts, 40) <= double(error) * 1.05 + 1e-5);
        }
    }
}

TEMPLATE_TEST_CASE("the error is the distance from the hull to the solid", "[decompose]", ALL_SCALARS) {
    const auto error_of = [](const Model& model, bool hollow) {
        return double(decompose_measured(model.mesh<TestType>(), {.max_hulls = 1, .hollow = hollow})->error);
    };
    // The point of the hull's slanted side that is equally far from both arms.
    CHECK(error_of(bracket(), false) == Approx(3.9 * 2.7 / (3.9 + 2.7)).epsilon(0.02));
    CHECK(error_of(Model().add_box({0, 0, 0}, {600, 300, 500}), true) == Approx(150).epsilon(0.02));
    CHECK(error_of(Model().add_box({0, 0, 0}, {6, 3, 5}), false) == Approx(0).margin(1e-5));
    // Above the center of the torus, level with its top.
    CHECK(error_of(Model::torus(48, 16), false) == Approx(std::sqrt(10.0) - 1).epsilon(0.04));
}

TEST_CASE("a larger allowance gives fewer hulls", "[decompose]") {
    const Mesh3f mesh = Model::torus(24, 8).mesh<float>();
    const auto [parts, error] = *decompose_measured(mesh, {.allowed_excess = 0.3F});
    CHECK(parts.children().size() <= 12);
    CHECK(error <= 0.03F * 8 * 1.05F);
}

TEST_CASE("capped hulls cover a game level", "[decompose][data]") {
    auto file = test::open_data("meshes/level.obj");
    if (!file) return;
    const Model model = Model::read(*file);
    const auto parts = *decompose(model.mesh<float>(), {.hollow = true, .max_vertices = 24});
    CHECK(test::most_vertices(parts) <= 24);
    CHECK(bare_points(model, HullSet(parts), 1e-3) == 0);
}

TEST_CASE("a valley is a sheet, and is not filled", "[decompose]") {
    const Model valley{{{-2, 0, 2}, {-2, 5, 2}, {0, 0, 0}, {0, 5, 0}, {2, 0, 2}, {2, 5, 2}},
                       {0, 1, 2, 1, 3, 2, 2, 3, 4, 3, 5, 4}};
    const auto parts = *decompose(valley.mesh<float>());
    CHECK(parts.children().size() == 2);
    CHECK(HullSet(parts).volume() == Approx(0).margin(1e-4));
}
