// One-way platforms, vehicles and doors, and what a move reports of them.

#include <graze/graze.hpp>
#include <string_view>
#include <vector>

#include "response/course.hpp"
#include "support/catch.hpp"
#include "support/near.hpp"
#include "support/spaces.hpp"

using namespace graze;
using namespace test::course;

namespace {

/// A wall without thickness in the plane of `x`.
template <class S>
AnyShape<S::dimension, typename S::Scalar> sheet_at(double x) {
    using T = typename S::Scalar;
    if constexpr (S::dimension == 2) return *Chain<2, T>::from_points({S::vec(x, -1), S::vec(x, 1), S::vec(x, 3)});
    else
        return *Mesh<3, T>::from_triangles(
            std::vector{S::vec(x, -1, -3), S::vec(x, 3, -3), S::vec(x, 3, 3), S::vec(x, -1, 3)},
            std::vector<std::uint32_t>{0, 1, 2, 0, 2, 3});
}

}  // namespace

TEMPLATE_TEST_CASE("a character walks under one ledge of a grid while it stands on another", "[character]",
                   ALL_SPACES) {
    using C = Course<TestType>;
    for (auto c : C::all_shapes()) {
        CAPTURE(c.shape_name);
        c.add(*TileGrid<C::n, typename C::T>::from_cells({1, 1, 1, 1, 0, 0, 1, 1}, Vec<C::n, int>(glm::ivec3(4, 2, 1)),
                                                         {.origin = TestType::vec(-0.5, -1, -0.5)}),
              2);
        c.put(0, 0.1);
        c.move(0, -0.2);
        for (int i = 1; i <= 30; ++i) {
            c.move(0.1, -0.05);
            CHECK_NEAR(c.at(), TestType::vec(0.1 * i, skin), c.allowed(2e-3));
        }
        c.move(0, 1.1);
        c.move(0, -2);
        CHECK_NEAR(c.y(), 1 + skin, c.allowed(1e-3));
    }
}

TEMPLATE_TEST_CASE("a character crosses slopes and half tiles at full speed", "[character]", ALL_SPACES) {
    using C = Course<TestType>;
    using Tile = TileShape<C::n, typename C::T>;
    using T = typename C::T;
    const std::array shapes{Tile::slope(2, T(0), T(0.5)), Tile::half(3), Tile::slope(4, T(0.5), T(1)),
                            Tile::slope(5).flipped(0), Tile::box(6).one_way()};
    for (auto c : C::all_shapes()) {
        CAPTURE(c.shape_name);
        c.options.step_height = T(0);
        c.add(*TileGrid<C::n, T>::from_cells({1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 2, 3, 4, 1, 6, 1, 5, 0},
                                             Vec<C::n, int>(glm::ivec3(9, 2, 1)),
                                             {.origin = TestType::vec(-0.5, -1, -0.5), .shapes = shapes}));
        c.move(0, -0.1);
        for (int i = 1; i <= 160; ++i) {
            c.move(i <= 80 ? 0.1 : -0.1, -0.003);
            CAPTURE(i);
            REQUIRE((c.step.grounded && !c.step.on_wall));
            CHECK_NEAR(c.x(), 8 - 0.1 * std::abs(80 - i), 0.01);
        }
    }
}

TEMPLATE_TEST_CASE("a character jumps up through a one-way tile, drops through it, and is held by a gate",
                   "[character]", ALL_SPACES) {
    using C = Course<TestType>;
    using Tile = TileShape<C::n, typename C::T>;
    const std::array shapes{Tile::box(2).one_way(), Tile::box(3).one_way().swapped(0, 1)};
    for (auto c : C::all_shapes()) {
        CAPTURE(c.shape_name);
        c.add(*TileGrid<C::n, typename C::T>::from_cells({1, 1, 1, 0, 3, 0, 2, 0, 0},
                                                         Vec<C::n, int>(glm::ivec3(3, 3, 1)),
                                                         {.origin = TestType::vec(-0.5, -1, -0.5), .shapes = shapes}));
        c.move(0, -0.1);
        for (int i = 1; i <= 22; ++i) {
            c.move(0, 0.1);
            CHECK_NEAR(c.y(), skin + 0.1 * i, c.allowed(2e-3));
        }
        c.move(0, -0.1, 5);
        CHECK_NEAR(c.y(), 2 + skin, c.allowed(1e-3));
        c.options.drops_through = true;
        c.move(0, -0.1);
        c.options.drops_through = false;
        c.move(0, -0.1, 25);
        CHECK_NEAR(c.y(), skin, c.allowed(1e-3));

        c.move(0.1, -0.1, 20);
        CHECK_NEAR(c.x(), 2, c.allowed(2e-3));
        c.move(-0.1, -0.1, 20);
        CHECK_NEAR(c.x(), 1.8 + skin, c.allowed(2e-3));
    }
}

TEMPLATE_TEST_CASE("a one-way lift that rises out of the floor picks a character up", "[character]", ALL_SPACES) {
    for (const auto& fresh : Course<TestType>::all_shapes()) {
        for (const double speed : {0.002, 0.05, 3.0}) {
            CAPTURE(fresh.shape_name, speed);
            auto c = fresh;
            c.floor();
            const ColliderId lift = c.block(-1, -0.3, 1, -0.02, 2);
            c.move(0, -0.1);
            for (int i = 1; i <= 30; ++i) {
                c.shift(lift, 0, speed * i);
                c.move(0, -0.003);
                CHECK(c.step.grounded);
            }
            CHECK_NEAR(c.y(), 30 * speed - 0.02 + skin, c.allowed(2e-3));
        }
    }
}

TEMPLATE_TEST_CASE("a vehicle keeps its passenger at any speed", "[character]", ALL_SPACES) {
    using C = Course<TestType>;
    using S = TestType;
    enum class Build : std::uint8_t { Compound, Colliders, Sheets };
    const Build build = GENERATE(Build::Compound, Build::Colliders, Build::Sheets);
    const double speed = GENERATE(0.05, 0.4, -5.0, 30.0);
    const bool jumps = GENERATE(false, true);
    for (auto c : C::variants()) {
        CAPTURE(build, speed, jumps, c.shape_name);
        const std::vector<Aabb<C::n, typename C::T>> boxes{{S::vec(-3, -0.2, -3), S::vec(3, 0, 3)},
                                                           {S::vec(-2.1, 0, -3), S::vec(-2, 3, 3)},
                                                           {S::vec(2, 0, -3), S::vec(2.1, 3, 3)}};
        std::vector<ColliderId> parts;
        if (build == Build::Compound) parts = {c.add(*Compound<C::n, typename C::T>::from_children(boxes))};
        else if (build == Build::Colliders) parts = {c.add(boxes[0]), c.add(boxes[1]), c.add(boxes[2])};
        else parts = {c.add(boxes[0]), c.add(sheet_at<S>(-2)), c.add(sheet_at<S>(2))};
        c.move(0, -0.1);
        const double walk = speed > 0 ? -0.1 : 0.1;
        for (int i = 1; i <= 30; ++i) {
            for (const ColliderId part : parts) c.shift(part, speed * i, 0);
            c.world.update();
            c.move(walk, jumps && i % 10 < 4 ? 0.1 : -0.1);
            REQUIRE(std::abs(c.x() - speed * i) < 1.71);
            REQUIRE((c.y() > 0 && !c.step.stuck));
        }
        CHECK_NEAR(c.x() - speed * 30, std::copysign(1.7, walk), 0.03);
    }
}

TEMPLATE_TEST_CASE("a wall pushes a character ahead of it at any speed", "[character]", ALL_SPACES) {
    const bool is_thin = GENERATE(false, true);
    const double speed = GENERATE(0.02, 0.13, 0.31, 1.5);
    const double walk = GENERATE(0.0, -0.2);
    for (auto c : Course<TestType>::all_shapes()) {
        CAPTURE(is_thin, speed, walk, c.shape_name);
        c.floor();
        const ColliderId wall = is_thin ? c.add(sheet_at<TestType>(-0.4)) : c.block(-0.45, -1, -0.4, 3);
        c.move(0, -0.1);
        for (int i = 1; i <= 12; ++i) {
            c.shift(wall, speed * i, 0);
            c.move(walk, -0.01);
            REQUIRE(c.x() > speed * i - 0.1 - c.allowed(1e-3));
        }
        CHECK(c.x() < speed * 12 - 0.1 + 0.03);
        CHECK((c.step.grounded && !c.step.stuck));
    }
}

TEMPLATE_TEST_CASE("nothing pushes a character through the level or the vehicle that it stands in", "[character]",
                   ALL_SPACES) {
    using C = Course<TestType>;
    using S = TestType;
    const double speed = GENERATE(0.1, 0.2, 0.7);
    const double drift = GENERATE(0.0, 0.05);
    const bool is_from_above = GENERATE(false, true);
    for (auto c : C::variants()) {
        CAPTURE(speed, drift, is_from_above, c.shape_name);
        const ColliderId room = c.add(*Compound<C::n, typename C::T>::from_children(
            {{Aabb<C::n, typename C::T>{S::vec(-9, -0.05, -3), S::vec(9, 0, 3)}}, {sheet_at<S>(1)}}));
        const ColliderId press = is_from_above ? c.block(-5, 2, 5, 9) : c.block(-9, -5, -1, 9);
        c.move(0, -0.1);
        for (int i = 1; i <= 25; ++i) {
            const double travel = std::min(speed * i, 1.9);
            c.shift(room, drift * i, 0);
            c.shift(press, drift * i + (is_from_above ? 0 : travel), is_from_above ? -travel : 0);
            c.move(0, -0.01);
            REQUIRE((c.x() - drift * i < 0.95 && c.y() > -0.8));
        }
        CHECK((c.step.stuck && c.x() - drift * 25 < 0.71 && c.y() > -0.01));
    }
}

TEMPLATE_TEST_CASE("a character between two walls that close fast is stuck between them", "[character]", ALL_SPACES) {
    for (auto c : Course<TestType>::variants()) {
        c.floor();
        const std::array walls{c.add(sheet_at<TestType>(-1)), c.add(sheet_at<TestType>(1))};
        c.move(0, -0.1);
        c.shift(walls[0], 0.9, 0);
        c.shift(walls[1], -0.9, 0);
        c.move(0, -0.01);
        CHECK((c.step.stuck && std::abs(c.x()) < 0.1));
    }
}

TEMPLATE_TEST_CASE("a door that swings never passes through a character", "[character]", SOLID_SPACES) {
    using T = typename TestType::Scalar;
    const double turn = GENERATE(1.0, 10.0, 30.0) * degree;
    for (auto c : Course<TestType>::all_shapes()) {
        if (c.frame != Pose<3, T>{}) continue;
        CAPTURE(turn, c.shape_name);
        c.floor();
        const ColliderId door = c.add(placed(sheet_at<TestType>(0), {TestType::vec(0, 0, 3)}));
        c.step = {.position = TestType::vec(0.6, 0, 1.5)};
        c.move(0, -0.1);
        for (int i = 1; i * turn < 121 * degree; ++i) {
            const Pose<3, T> pose{.rotation = {T(i * turn), TestType::vec(0, 1)}};
            c.world.set_pose(door, pose);
            c.move(0, -0.01);
            REQUIRE(pose.to_local(c.step.position).x > T(0.29));
        }
        CHECK_FALSE(c.step.stuck);
    }
}

TEMPLATE_TEST_CASE("the default snap keeps a runner on any slope that it can walk", "[character]", ALL_SPACES) {
    for (const auto& fresh : Course<TestType>::all_shapes()) {
        for (const double speed : {0.1, 0.25, 0.8}) {
            CAPTURE(fresh.shape_name, speed);
            auto c = fresh;
            c.options.step_height = {};
            c.block(-3, -1, 0, 0);
            c.block(0, -1, 20, 0, 1, -44 * degree);
            c.put(-1, 0);
            c.move(0, -0.1);
            for (int i = 0; i < static_cast<int>(5 / speed); ++i) {
                c.move(speed, -0.003);
                REQUIRE(c.step.grounded);
            }
            CHECK(c.x() > 3.7);
        }
    }
}

TEMPLATE_TEST_CASE("a move reports walls and ceilings, and clips a velocity to them", "[character]", ALL_SPACES) {
    for (auto c : Course<TestType>::variants()) {
        const auto vec = [&](double x, double y) { return c.frame.rotation * TestType::vec(x, y); };
        c.floor();
        c.block(1, -1, 2, 9);
        c.block(-9, 2.2, 9, 3);
        c.move(0.1, -0.1);
        CHECK((!c.step.on_wall && !c.step.at_ceiling));
        CHECK_NEAR(c.step.clip(vec(3, -2)), vec(3, 0), c.allowed(0.01));
        CHECK_NEAR(c.step.clip(vec(3, 2)), vec(3, 2), c.allowed(0.01));
        c.move(0.1, 1);
        CHECK((!c.step.on_wall && c.step.at_ceiling));
        CHECK_NEAR(c.step.clip(vec(3, 2)), vec(3, 0), c.allowed(0.01));
        c.move(1, -0.1);
        CHECK((c.step.on_wall && !c.step.at_ceiling));
        CHECK_NEAR(c.step.wall_normal, vec(-1, 0), c.allowed(0.01));
        CHECK_NEAR(c.step.clip(vec(3, -2)), vec(0, -2), c.allowed(0.01));
    }
}

TEMPLATE_TEST_CASE("a move reports the ground's velocity and every material underfoot", "[character]", ALL_SPACES) {
    using C = Course<TestType>;
    using S = TestType;
    auto c = C::variants()[1];
    c.options.time_step = typename C::T(0.25);
    const ColliderId raft = c.add(*TileGrid<C::n, typename C::T>::from_cells(
        {4, 4, 7, 9}, Vec<C::n, int>(glm::ivec3(4, 1, 1)), {.origin = S::vec(-1, -1, -0.5)}));
    const auto materials = [&] {
        std::vector<std::uint32_t> found(c.step.materials.begin(), c.step.materials.end());
        std::ranges::sort(found);
        return found;
    };
    c.move(0, -0.1);
    CHECK((materials() == std::vector<std::uint32_t>{4} && c.step.ground_velocity == S::vec(0, 0)));
    c.shift(raft, 0.5, 0.25);
    c.move(1, -0.1);
    CHECK(materials() == std::vector<std::uint32_t>{4, 7});
    CHECK_NEAR(c.step.ground_velocity, S::vec(2, 1), c.allowed(1e-4));
    c.move(0, 0.5);
    CHECK((materials().empty() && c.step.ground_velocity == S::vec(0, 0)));
}

// The lines in the loop are those of docs/characters.md.
TEST_CASE("the manual's loop leaves a ceiling at once", "[character]") {
    World3f world;
    REQUIRE(world.add(Aabb3f{{-9, -1, -9}, {9, 0, 9}}));
    REQUIRE(world.add(Aabb3f{{-9, 2, -9}, {9, 3, 9}}));
    const Capsule3f capsule{{0, 0.3F, 0}, {0, 1.5F, 0}, 0.3F};
    constexpr float time_step = 1.0F / 60;
    CharacterStep3f step;
    Vec3f velocity(0);
    int at_ceiling = 0;
    int in_the_air = 0;
    for (int frame = 0; frame < 60; ++frame) {
        const bool jump = frame == 5;
        velocity.y = step.grounded && jump ? 5.0F : velocity.y - 9.8F * time_step;
        step = move_character(world, capsule, step.position, velocity * time_step,
                              {.step_height = 0.3F, .state = step.state});
        velocity = step.clip(velocity);
        at_ceiling += step.at_ceiling ? 1 : 0;
        in_the_air += step.grounded ? 0 : 1;
    }
    CHECK(at_ceiling == 1);
    CHECK(in_the_air == 3 + 10);  // 0.19 m up at 5 m/s take three frames, and it lands in the eleventh of its fall.
}

TEST_CASE("a refused move names its cause", "[character]") {
    const World2f world;
    const auto cause = [&](const AnyShape2f& shape, Vec2f displacement, const CharacterOptions2f& options) {
        const CharacterStep2f step = move_character(world, shape, {}, displacement, options);
        CHECK(step.refused == (step.refusal != nullptr));
        return std::string_view(step.refused ? step.refusal : "");
    };
    const Circle2f ball{.radius = 1};
    CHECK(cause(ball, {1, 0}, {}).empty());
    CHECK(cause(ball, {std::nanf(""), 0}, {}).starts_with("the displacement"));
    CHECK(cause(*TileGrid2f::from_size({1, 1}), {}, {}).starts_with("the shape is not convex"));
    CHECK(cause(ball, {}, {.up = {0, 0}}).starts_with("up"));
    CHECK(cause(ball, {}, {.max_slope = 45}).starts_with("max_slope"));
    CHECK(cause(ball, {}, {.skin = -1}).starts_with("skin"));
    CHECK(cause(ball, {}, {.corner_correction = -1}).starts_with("corner_correction"));
}

TEMPLATE_TEST_CASE("a shift of the origin does not throw a character off a platform that moves", "[character]",
                   ALL_SPACES) {
    using C = Course<TestType>;
    for (const bool is_shift_first : {false, true}) {
        C c = C::variants()[0];
        const ColliderId platform =
            *c.world.add(Aabb<C::n, typename C::T>{TestType::vec(-2, -1, -2), TestType::vec(2, 0, 2)});
        double origin = 0;
        const auto shift_origin = [&] {
            REQUIRE(c.world.shift_origin(TestType::vec(3, 0)));
            origin += 3;
            c.put(c.x() - 3, c.y());
        };
        for (int frame = 1; frame <= 20; ++frame) {
            CAPTURE(is_shift_first, frame);
            if (frame == 10 && is_shift_first) shift_origin();
            c.shift(platform, 0.01 * frame - origin, 0);
            if (frame == 10 && !is_shift_first) shift_origin();
            c.move(0, -0.1);
            c.world.update();
            // With a fresh state it misses one frame of the ride.
            CHECK_NEAR(c.x() + origin, 0.01 * frame, 0.025);
        }
    }
}
