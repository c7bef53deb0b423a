#include <cmath>
#include <graze/shapes/cone.hpp>
#include <graze/shapes/polygon.hpp>
#include <tuple>
#include <vector>

#include "response/mechanics.hpp"
#include "response/yard.hpp"
#include "support/catch.hpp"
#include "support/near.hpp"
#include "support/random.hpp"
#include "support/spaces.hpp"

using namespace graze;
using test::Yard;

TEMPLATE_TEST_CASE("bodies that collide in space keep their momentum and gain no energy", "[solver]", ALL_SPACES) {
    using T = typename TestType::Scalar;
    constexpr int n = TestType::dimension;
    Yard<TestType> yard({T(0.7), T(0.6), T(0.4)});
    yard.solver.set_gravity({});
    test::Random random(3);
    std::vector<ColliderId> ids;
    for (int i = 0; i < 6; ++i) {
        const auto place = yard.vec(2 * std::cos(i), 2 * std::sin(i), random.uniform(-0.3, 0.3));
        ids.push_back(yard.add(yard.box(0.5, 0.3), {.pose = {place, random.rotation<n, T>()}},
                               {.mass = random.uniform<T>(1, 5), .velocity = yard.vec(0.5, 0) - place}));
    }
    const auto sum = [&] {
        test::Totals all;
        for (const ColliderId id : ids) all = all + test::totals(yard.solver.body(id).state());
        return all;
    };
    const test::Totals first = sum();
    std::size_t impacts = 0;
    for (int frame = 0; frame < 90; ++frame) {
        const test::Totals before = sum();
        yard.run(1);
        impacts += yard.solver.impacts().size();
        CHECK(sum().energy <= before.energy * (1 + 1e-4));
    }
    CHECK(impacts >= 5);
    CHECK_NEAR(sum().momentum, first.momentum, test::rounding<T>(1e-3));
    // Pushing bodies out of each other shifts them, and so their angular momentum: 0.5% of what one body can have.
    CHECK_NEAR(sum().angular_momentum, first.angular_momentum, 0.1);
}

TEMPLATE_TEST_CASE("a bounce reaches the square of the restitution of its height", "[solver]", ALL_SPACES) {
    using T = typename TestType::Scalar;
    for (const auto& [e, drop, margin] :
         {std::array{0.3, 2.0, 0.0}, {0.5, 1.93, 0.0}, {0.8, 1.0, 0.0}, {1.0, 1.37, 0.0}, {0.8, 1.1, 0.2}}) {
        CAPTURE(e, drop, margin);
        Yard<TestType> yard({.restitution = T(e)});
        yard.add_floor();
        const ColliderOptions<TestType::dimension, T> start{.pose = {yard.vec(0, drop + 0.25)}, .margin = T(margin)};
        const ColliderId id = e == 0.5 ? yard.add(yard.box(0.25, 0.25), start) : yard.add(yard.sphere(0.25), start);
        for (int frame = 0; frame < 60 && yard.velocity(id).y <= T(0); ++frame) yard.run(1);
        double peak = 0;
        for (; yard.velocity(id).y > T(0); yard.run(1)) peak = yard.height(id) - 0.25;
        CHECK_NEAR(peak, e * e * drop, 0.005 * drop);
    }
}

TEMPLATE_TEST_CASE("a block holds below the angle of static friction, and slides by kinetic above", "[solver]",
                   ALL_SPACES) {
    using T = typename TestType::Scalar;
    for (const double beyond : {-0.01, 0.01, 0.3}) {
        CAPTURE(beyond);
        const double angle = std::atan(0.6) + beyond;
        Yard<TestType> yard({T(0), T(0.6), T(0.4)});
        yard.add_floor(angle);
        const auto rotation = yard.about_z(angle);
        const auto start = rotation * yard.vec(0, 0.25);
        const ColliderId block = yard.add(yard.box(0.5, 0.25), {.pose = {start, rotation}}, {.mass = T(3)});
        yard.run(60);
        const double speed = beyond < 0 ? 0 : yard.gravity * (std::sin(angle) - 0.4 * std::cos(angle));
        CHECK_NEAR(yard.velocity(block), rotation * yard.vec(-speed, 0), 0.002 * speed);
        if (beyond > 0) continue;
        CHECK(yard.solver.is_sleeping(block));
        CHECK_NEAR(yard.position(block), start, 1e-3);
    }
}

TEMPLATE_TEST_CASE("a stack of ten boxes stands for 1000 frames and falls asleep", "[solver]", ALL_SPACES) {
    using T = typename TestType::Scalar;
    for (const double untidiness : {0.0, 0.05}) {
        CAPTURE(untidiness);
        Yard<TestType> yard;
        yard.add_floor();
        test::Random random(5);
        std::vector<std::pair<ColliderId, typename TestType::Vec>> boxes;
        for (int i = 0; i < 10; ++i) {
            const auto place =
                yard.vec(random.uniform(-1, 1) * untidiness, i + 0.5, random.uniform(-1, 1) * untidiness);
            boxes.emplace_back(yard.add(yard.box(0.5, 0.5), {.pose = {place + yard.vec(0, i * untidiness)}}), place);
        }
        yard.run(1000);
        for (const auto& [id, place] : boxes) {
            CHECK_NEAR(yard.position(id), place, 0.01 + untidiness);
            CHECK(yard.solver.is_sleeping(id));
            CHECK(yard.world.is_sleeping(id));
            CHECK(yard.solver.body(id).velocity.y == T(0));
        }
    }
}

TEST_CASE("a stack of polygons falls asleep where it was put", "[solver]") {
    Yard<test::Space2f> yard;
    yard.add_floor();
    const auto arch = *Polygon2f::from_outline({{-1, 0}, {1, 0}, {1, 0.4F}, {0.8F, 0.5F}, {1, 0.6F}, {1, 1}, {-1, 1}});
    std::vector<ColliderId> stack;
    for (const double x : {0.0, 0.3, 0.1, 0.4})
        stack.push_back(yard.add(arch, {.pose = {yard.vec(x, 1.02 * static_cast<double>(stack.size()))}}));
    yard.run(300);
    CHECK_NEAR(yard.position(stack.back()), yard.vec(0.4, 3), 0.02);
    CHECK(yard.solver.is_sleeping(stack.back()));
}

TEST_CASE("a stack of ten that may not sleep stands too, on the weight of all", "[solver]") {
    using T = float;
    Yard<test::Space3f> yard;
    auto options = yard.solver.options();
    options.time_to_sleep = unbounded<T>;
    yard.solver = decltype(yard.solver)(options);
    const ColliderId floor = yard.add_floor();
    ColliderId top;
    for (int i = 0; i < 10; ++i) top = yard.add(yard.box(0.5, 0.5), {.pose = {yard.vec(0, i + 0.5)}});
    yard.run(1000);
    CHECK_FALSE(yard.solver.is_sleeping(top));
    CHECK_NEAR(yard.position(top), yard.vec(0, 9.5), 0.01);
    REQUIRE(yard.solver.impacts().size() == 10);
    int on_floor = 0;
    for (const auto& impact : yard.solver.impacts()) {
        if (impact.a != floor) continue;
        ++on_floor;
        CHECK_NEAR(impact.force(T(1.0 / 60)), yard.vec(0, 10 * yard.gravity), 0.1);
    }
    CHECK(on_floor == 1);
}

TEMPLATE_TEST_CASE("bodies spawned inside each other separate gently", "[solver]", ALL_SPACES) {
    using T = typename TestType::Scalar;
    Yard<TestType> yard({.restitution = T(1)});
    yard.solver.set_gravity({});
    const std::array ids{yard.add(yard.box(0.5, 0.5), {}), yard.add(yard.box(0.5, 0.5), {}),
                         yard.add(yard.sphere(0.5), {.pose = {yard.vec(0.2, 0.1, 0.1)}})};
    for (int frame = 0; frame < 120; ++frame) {
        const std::array before{yard.position(ids[0]), yard.position(ids[1]), yard.position(ids[2])};
        yard.run(1);
        for (std::size_t i = 0; i < ids.size(); ++i) {
            REQUIRE(test::error(yard.position(ids[i]), before[i]) <= 2.001 / 60);
            REQUIRE(yard.velocity(ids[i]) == yard.vec(0, 0));
        }
    }
    // Bodies that the world never paired would have stayed inside each other, with no contact to check.
    CHECK(yard.world.contacts().size() >= 2);
    for (const auto& pair : yard.world.contacts()) CHECK(pair.manifolds[0].deepest().depth < T(0.0051));
    CHECK_NEAR(yard.position(ids[0]) + yard.position(ids[1]) + yard.position(ids[2]), yard.vec(0.2, 0.1, 0.1),
               test::rounding<T>(1e-4));
}

TEMPLATE_TEST_CASE("a light box holds up a heavy one", "[solver]", ALL_SPACES) {
    using T = typename TestType::Scalar;
    for (const auto& [ratio, drop] : {std::pair{100, 0.0}, {100, 0.5}, {1000, 0.0}}) {
        CAPTURE(ratio, drop);
        Yard<TestType> yard;
        yard.add_floor();
        const ColliderId light = yard.add(yard.box(0.5, 0.5), {.pose = {yard.vec(0, 0.5)}});
        const ColliderId heavy =
            yard.add(yard.box(0.5, 0.5), {.pose = {yard.vec(0.1, 1.5 + drop, 0.05)}}, {.mass = T(ratio)});
        yard.run(240);
        CHECK_NEAR(yard.position(light), yard.vec(0, 0.5), 0.02);
        CHECK_NEAR(yard.position(heavy), yard.vec(0.1, 1.5, 0.05), 0.02);
        CHECK(yard.solver.is_sleeping(heavy));
    }
}

TEMPLATE_TEST_CASE("the solver works untuned from the smallest bodies to the largest", "[solver]", ALL_SPACES) {
    using T = typename TestType::Scalar;
    // The corners of the range that the manual gives for `Fixed`.
    for (const auto& [side, mass] : {std::pair{0.01, 1e-3}, {0.01, 1e5}, {100.0, 1e-3}, {100.0, 1e3}, {1.0, 1e5}}) {
        CAPTURE(side, mass);
        Yard<TestType> yard({T(0.5), T(0.6), T(0.5)}, side);
        yard.add_floor();
        const ColliderId low = yard.add(yard.box(0.5, 0.5), {.pose = {yard.vec(0, 0.5)}}, {.mass = T(mass)});
        const ColliderId high = yard.add(yard.box(0.5, 0.5), {.pose = {yard.vec(0.1, 1.7)}}, {.mass = T(mass)});
        const ColliderId slid =
            yard.add(yard.box(0.5, 0.5), {.pose = {yard.vec(2, 0.5)}}, {.mass = T(mass), .velocity = yard.vec(3, 0)});
        yard.run(120);
        CHECK_NEAR(yard.position(low), TestType::vec(0, 0.5), 0.02);
        CHECK_NEAR(yard.position(high), TestType::vec(0.1, 1.5), 0.02);
        CHECK_NEAR(yard.position(slid), TestType::vec(2 + 9.0 / 10, 0.5), 0.01);
        CHECK(yard.solver.is_sleeping(high));
    }
}

TEMPLATE_TEST_CASE("at the default options, the documented mass ratios and stacks hold", "[solver]", test::Space2f,
                   test::Space3f) {
    using T = float;
    for (const auto& [count, ratio, aside, drop] : {std::tuple{2, 1000, 0.1, 0.0},
                                                    {2, 300, 0.1, 0.5},
                                                    {2, 300, 0.0, 0.5},
                                                    {2, 1000, 0.0, 0.5},
                                                    {13, 1, 0.1, 0.0},
                                                    {20, 1, 0.1, 0.0},
                                                    {50, 1, 0.0, 0.0},
                                                    {50, 1, 0.1, 0.0}}) {
        CAPTURE(count, ratio, drop);
        Yard<TestType> yard;
        yard.add_floor();
        for (int i = 0; i + 1 < count; ++i) yard.add(yard.box(0.5, 0.5), {.pose = {yard.vec(0, i + 0.5)}});
        const ColliderId top = yard.add(yard.box(0.5, 0.5), {.pose = {yard.vec(aside, count - 0.5 + drop, aside / 2)}},
                                        {.mass = T(ratio)});
        yard.run(1000);
        CHECK_NEAR(yard.position(top), yard.vec(aside, count - 0.5, aside / 2), 0.05);
        CHECK(yard.solver.is_sleeping(top));
    }
}

TEMPLATE_TEST_CASE("a heavy cube that has sunk into a light one rises, and does not squeeze it out", "[solver]",
                   ALL_SPACES) {
    using T = typename TestType::Scalar;
    for (const bool is_heavy_first : {false, true}) {
        Yard<TestType> yard;
        yard.add_floor();
        std::array<std::pair<double, int>, 3> layers{{{0.5, 10}, {1.48, 1}, {2.44, 200}}};
        if (is_heavy_first) std::swap(layers[0], layers[2]);
        std::array<ColliderId, 3> ids;
        for (std::size_t i = 0; i < ids.size(); ++i)
            ids[i] = yard.add(yard.box(0.5, 0.5), {.pose = {yard.vec(20, layers[i].first, -7)}},
                              {.mass = T(layers[i].second)});
        yard.run(300);
        for (std::size_t i = 0; i < ids.size(); ++i) {
            CHECK_NEAR(yard.position(ids[i]), yard.vec(20, std::floor(layers[i].first) + 0.5, -7), 0.02);
            CHECK(yard.solver.is_sleeping(ids[i]));
        }
    }
}

TEMPLATE_TEST_CASE("a heavy cube that is wedged in a light cage does not lift it", "[solver]", ALL_SPACES) {
    using T = typename TestType::Scalar;
    Yard<TestType> yard;
    yard.add_floor();
    const std::array cage{*yard.world.add(yard.box(0.7, 0.1), {.pose = {yard.vec(0, 0.1)}, .body = 1}),
                          *yard.world.add(yard.box(0.7, 0.1), {.pose = {yard.vec(0, 1.27)}, .body = 1})};
    REQUIRE(yard.solver.add(yard.world, cage, {}));
    const ColliderId cube = yard.add(yard.box(0.5, 0.5), {.pose = {yard.vec(0, 0.685)}}, {.mass = T(20)});
    yard.run(300);
    CHECK_NEAR(yard.position(cage[0]), yard.vec(0, 0.1), 0.02);
    CHECK(yard.solver.is_sleeping(cube));
}

TEMPLATE_TEST_CASE("a ball rolls down a slope as its inertia says, less its rolling resistance", "[solver]",
                   ALL_SPACES) {
    using T = typename TestType::Scalar;
    const double inertia = TestType::dimension == 2 ? 0.5 : 0.4;
    for (const double resistance : {0.0, 0.1, 0.3}) {
        CAPTURE(resistance);
        Yard<TestType> yard({T(0), T(0.6), T(0.5), T(resistance)});
        yard.add_floor(0.2);
        const ColliderId ball = yard.add(yard.sphere(0.25), {.pose = {yard.about_z(0.2) * yard.vec(0, 0.25)}});
        yard.run(60);
        const double speed = std::max(yard.gravity * (std::sin(0.2) - resistance * std::cos(0.2)) / (1 + inertia), 0.0);
        CHECK_NEAR(yard.velocity(ball), yard.about_z(0.2) * yard.vec(-speed, 0), 0.005);
        CHECK(yard.solver.is_sleeping(ball) == (speed == 0));
    }
}

TEMPLATE_TEST_CASE("a fast top stays up and gains no energy", "[solver]", SOLID_SPACES) {
    using T = typename TestType::Scalar;
    Yard<TestType> yard({T(0), T(0.3), T(0.3)});
    yard.add_floor();
    const Pose<3, T> pose{yard.vec(0, 0), yard.about_z(0.15)};
    const ColliderId top = yard.add(Cone<3, T>{yard.vec(0, 0.3), yard.vec(0, 0), T(0.3)}, {.pose = pose},
                                    {.angular_velocity = pose.rotation * yard.vec(0, 100)});
    const auto energy = [&] {
        return test::totals(yard.solver.body(top).state()).energy +
               yard.gravity * static_cast<double>(yard.solver.body(top).center().y);
    };
    const double first = energy();
    for (int frame = 0; frame < 180; ++frame) {
        yard.run(1);
        REQUIRE(energy() <= first * 1.001);
    }
    CHECK((yard.world.pose(top).rotation * yard.vec(0, 1)).y > T(0.95));
}

TEMPLATE_TEST_CASE("a body passes close by a corner without being braked or raising an event", "[solver]", ALL_SPACES) {
    using T = typename TestType::Scalar;
    for (const double speed : {3.0, 12.0, 40.0}) {
        for (const bool is_round : {false, true}) {
            CAPTURE(speed, is_round);
            Yard<TestType> yard;
            yard.solver.set_gravity({});
            *yard.world.add(yard.box(0.5, 0.5), {.pose = {yard.vec(3.07, -1.003)}, .motion = Motion::Static});
            yard.add(yard.box(0.5, 0.5), {.pose = {yard.vec(5.03, 1.003)}});
            const auto shape = is_round ? AnyShape<TestType::dimension, T>(yard.sphere(0.5)) : yard.box(0.5, 0.5);
            const ColliderId id = yard.add(shape, {}, {.velocity = yard.vec(speed, 0)});
            while (yard.position(id).x < T(7)) {
                yard.run(1);
                REQUIRE(yard.velocity(id) == yard.vec(speed, 0));
                REQUIRE(yard.world.events().empty());
            }
        }
    }
}
