// Things come to rest: across the seams of the ground, under a load, and on top of each other.

#include <algorithm>
#include <graze/shapes/cylinder.hpp>
#include <vector>

#include "response/yard.hpp"
#include "support/catch.hpp"
#include "support/near.hpp"
#include "support/random.hpp"
#include "support/spaces.hpp"

using namespace graze;
using test::Yard;

namespace {

template <class S>
void add_paving(Yard<S>& yard) {
    for (int i = 0; i < 16; ++i) {
        const auto corner = yard.vec(i % 4 - 2, -0.1, std::floor(i / 4.0) - 2);
        *yard.world.add(Aabb<3, typename S::Scalar>{corner, corner + yard.vec(1, 0.1, 1)}, {.motion = Motion::Static});
    }
}

}  // namespace

TEMPLATE_TEST_CASE("a plank on its edge sleeps where four paving stones meet", "[solver]", SOLID_SPACES) {
    using T = typename TestType::Scalar;
    test::Random random(1);
    for (int round = 0; round < 12; ++round) {
        Yard<TestType> yard;
        add_paving(yard);
        // It cuts a corner off one stone, so its outline there has five points.
        const Rotation<3, T> rotation(random.uniform<T>(0.2, 1.3), yard.vec(0, 1));
        const auto place = yard.vec(0, 0.11) + rotation * yard.vec(0.4, 0, random.uniform(-0.015, 0.015));
        const ColliderId plank =
            yard.add(Obb<3, T>{.half_extents = yard.vec(0.6, 0.1, 0.02)}, {.pose = {place, rotation}},
                     {.angular_velocity = rotation * yard.vec(0.3, 0)});
        yard.run(120);
        CAPTURE(round);
        CHECK(yard.solver.is_sleeping(plank));
        CHECK_NEAR(yard.height(plank), 0.1, 1e-3);
    }
}

TEMPLATE_TEST_CASE("a twist that friction has borne does not roll a can along", "[solver]", SOLID_SPACES) {
    using T = typename TestType::Scalar;
    Yard<TestType> yard;
    const ColliderId floor = yard.add_floor();
    const ColliderId can = yard.add(Cylinder<3, T>{yard.vec(-0.06, 0), yard.vec(0.06, 0), T(0.033)},
                                    {.pose = {yard.vec(0, 0.033)}}, {.angular_damping = T(5)});
    // The floor tilts along the can and back, while friction holds that against a torque. Then both stop.
    for (int frame = 0; frame < 40; ++frame) {
        yard.world.set_pose(floor, {.rotation = yard.about_z(0.1 * std::sin(frame * math::pi<double> / 39))});
        yard.solver.apply_torque(can, yard.vec(0, frame < 20 ? 0.1 : 0));
        yard.run(1);
    }
    yard.run(300);
    CHECK(yard.solver.is_sleeping(can));
}

TEMPLATE_TEST_CASE("a thin plate sleeps with a load on its very end", "[solver]", ALL_SPACES) {
    using T = typename TestType::Scalar;
    for (const double mass : {2.0, 4.0, 6.0}) {
        Yard<TestType> yard;
        yard.add_floor();
        const ColliderId plate = yard.add(yard.box(0.3, 0.005), {.pose = {yard.vec(0, 0.005)}});
        yard.add(yard.box(0.01, 0.01), {.pose = {yard.vec(0.29, 0.02)}}, {.mass = T(mass), .fixed_rotation = true});
        yard.run(240);
        CAPTURE(mass);
        CHECK(yard.solver.is_sleeping(plate));
        CHECK_NEAR(yard.height(plate), 0.005, 1e-3);
    }
}

TEMPLATE_TEST_CASE("thin things that have sunk into each other on the ground come apart", "[solver]", ALL_SPACES) {
    Yard<TestType> yard;
    yard.add_floor();
    std::vector<ColliderId> plates;
    plates.reserve(4);
    for (int i = 0; i < 4; ++i)
        plates.push_back(yard.add(yard.box(0.3, 0.005), {.pose = {yard.vec(0.03 * i, 0.005 + 0.002 * i)}}));
    for (int frame = 0; frame < 180; ++frame) {
        yard.run(1);
        REQUIRE(yard.height(plates[0]) > 0.0025);  // The springs give at first, but by less than a quarter of it.
    }
    for (std::size_t i = 0; i < plates.size(); ++i) {
        CHECK(yard.solver.is_sleeping(plates[i]));
        CHECK_NEAR(yard.height(plates[i]), 0.005 + 0.01 * static_cast<double>(i), 1e-3);
    }
}

TEMPLATE_TEST_CASE("a continuous shot does not pass through a plate that lies on the ground", "[solver]", ALL_SPACES) {
    using T = typename TestType::Scalar;
    for (const double height : {0.3, 0.37, 0.45, 0.52}) {
        Yard<TestType> yard;
        yard.add_floor();
        const ColliderId plate = yard.add(yard.box(0.3, 0.005), {.pose = {yard.vec(0, 0.005)}});
        yard.run(height < 0.4 ? 5 : 60);
        const ColliderId shot = yard.add(yard.sphere(0.004), {.pose = {yard.vec(0, height)}, .continuous = true},
                                         {.mass = T(0.5), .velocity = yard.vec(0, -15)});
        for (int frame = 0; frame < 30; ++frame) {
            yard.run(1);
            CAPTURE(height, frame);
            REQUIRE(yard.height(shot) > yard.height(plate) + 0.005);
        }
    }
}

TEMPLATE_TEST_CASE("a sleeping crate follows a floor that is lowered a little", "[solver]", ALL_SPACES) {
    using S = TestType;
    for (const double drop : {0.003, 0.008, 0.015, 0.021, 0.04}) {
        for (const bool is_reshaped : {false, true}) {
            Yard<S> yard;
            const ColliderId floor = yard.add_floor();
            const ColliderId crate = yard.add(yard.box(0.5, 0.5), {.pose = {S::vec(0, 0.5)}});
            yard.run(90);
            REQUIRE(yard.solver.is_sleeping(crate));
            if (is_reshaped)
                yard.world.set_shape(floor,
                                     Aabb<S::dimension, typename S::Scalar>{S::vec(-9, -1, -9), S::vec(9, -drop, 9)});
            else yard.world.teleport(floor, {S::vec(0, -drop)});
            yard.run(90);
            CAPTURE(drop, is_reshaped);
            CHECK_NEAR(yard.height(crate), 0.5 - drop, 1e-3);
        }
    }
}

TEMPLATE_TEST_CASE("crates without restitution hardly bounce on each other", "[solver]", ALL_SPACES) {
    using S = TestType;
    for (const double drop : {0.3, 0.33, 1.0, 1.04}) {
        for (int falling = 1; falling <= 3; ++falling) {
            Yard<S> yard;
            yard.add_floor();
            ColliderId top;
            for (int i = 0; i < 3; ++i)
                top = yard.add(yard.box(0.5, 0.5), {.pose = {S::vec(0, 0.5 + i + (i + falling >= 3 ? drop : 0))}});
            bool has_landed = false;
            double highest = 0;
            for (int frame = 0; frame < 60; ++frame) {
                yard.run(1);
                has_landed = has_landed || static_cast<double>(yard.velocity(top).y) > 0;
                if (has_landed) highest = std::max(highest, yard.height(top));
            }
            CAPTURE(drop, falling);
            CHECK(highest - 2.5 < drop * 0.04);  // A restitution of 0.2 would give as much.
        }
    }
}

TEST_CASE("a hundred barrels in a heap fall asleep within 15 seconds", "[solver]") {
    using S = test::Space3f;
    test::Random random(1);
    for (int heap = 0; heap < 8; ++heap) {
        Yard<S> yard;
        yard.add_floor();
        for (const Vec3f& side : {Vec3f(1, 0, 0), Vec3f(-1, 0, 0), Vec3f(0, 0, 1), Vec3f(0, 0, -1)})
            *yard.world.add(yard.box(3, 20), {.pose = {side * 6.0F}, .motion = Motion::Static});
        std::vector<ColliderId> barrels;
        for (int i = 0; i < 100; ++i) {
            const Vec3f place = Vec3f(i % 4, i / 16, i / 4 % 4) * 1.15F + Vec3f(-1.7F, 0.7F, -1.7F);
            barrels.push_back(yard.add(Cylinder3f{{0, -0.45F, 0}, {0, 0.45F, 0}, 0.3F},
                                       {.pose = {place, random.rotation<3, float>()}}, {.mass = 20}));
        }
        yard.run(900);
        CHECK(std::all_of(barrels.begin(), barrels.end(), [&](ColliderId id) { return yard.solver.is_sleeping(id); }));
        float deepest = 0;
        for (const WorldContact3f& contact : yard.world.contacts())
            deepest = std::max(deepest, contact.manifolds[0].deepest().depth);
        CHECK(deepest < 0.01F);
    }
}

TEMPLATE_TEST_CASE("a ball that creeps over level ground comes to rest, and others roll freely", "[solver]",
                   ALL_SPACES) {
    using T = typename TestType::Scalar;
    const auto speed_after = [](double seconds, double speed, double slope) {
        Yard<TestType> yard;
        yard.add_floor(-slope);
        BodyOptions<TestType::dimension, T> rolling{.velocity = yard.vec(speed, 0)};
        if constexpr (TestType::dimension == 2) rolling.angular_velocity = T(-2 * speed);
        else rolling.angular_velocity.z = T(-2 * speed);
        const ColliderId ball = yard.add(yard.sphere(0.5), {.pose = {yard.vec(0, 0.5 / std::cos(slope))}}, rolling);
        yard.run(static_cast<int>(seconds * 60));
        return static_cast<double>(yard.velocity(ball).x);
    };
    CHECK(speed_after(4, 0.05, 0) == 0);
    CHECK_NEAR(speed_after(4, 0.15, 0), 0.15, 1e-3);
    const double slope = 0.01;
    CHECK_NEAR(speed_after(1, 0, slope), 10 * slope / (TestType::dimension == 2 ? 1.5 : 1.4), 1e-3);
}

TEST_CASE("a barrel that creeps along the edge between two tiles comes to rest", "[solver]") {
    Yard<test::Space3f> yard;
    for (const float z : {-3.0F, 3.0F})
        *yard.world.add(yard.box(3, 1), {.pose = {{0, -1, z}}, .motion = Motion::Static});
    const ColliderId barrel = yard.add(Cylinder3f{{0, 0, -0.45F}, {0, 0, 0.45F}, 0.3F}, {.pose = {{0, 0.3F, 0.1F}}},
                                       {.velocity = {0.048F, 0, 0}, .angular_velocity = {0, 0, -0.16F}});
    yard.run(180);
    CHECK(yard.solver.is_sleeping(barrel));
}

TEST_CASE("what stops a creeping ball leaves a wheel, a driven ball and a leaning capsule alone", "[solver]") {
    Yard<test::Space3f> yard;
    yard.add_floor();
    const ColliderId wheel = yard.add(Cylinder3f{{0, 0, -0.025F}, {0, 0, 0.025F}, 0.5F}, {.pose = {{0, 0.5F, 5}}},
                                      {.velocity = {1, 0, 0}, .angular_velocity = {0, 0, -2}});
    const ColliderId ball = yard.add(yard.sphere(0.5), {.pose = {{0, 0.5F, 0}}});
    const ColliderId capsule =
        yard.add(Capsule3f{{0, -0.6F, 0}, {0, 0.6F, 0}, 0.3F}, {.pose = {{0, 0.9F, -5}, yard.about_z(0.01)}});
    for (int frame = 0; frame < 300; ++frame) {
        yard.solver.apply_torque(ball, {0, 0, -0.015F});
        yard.run(1);
    }
    CHECK_NEAR(yard.velocity(wheel).x, 1.0F, 0.01);
    CHECK_NEAR(yard.velocity(ball).x, 0.015F / 0.5F / 1.4F * 5, 0.002);
    CHECK_NEAR(yard.height(capsule), 0.3, 0.01);
}

TEMPLATE_TEST_CASE("a collider that has lost its body ends its contacts at once", "[solver]", ALL_SPACES) {
    using S = TestType;
    for (const bool moves_itself : {true, false}) {
        Yard<S> yard;
        const ColliderId arrow = yard.add(yard.box(0.5, 0.5), {}, {.velocity = S::vec(60, 0)});
        yard.run(2);
        yard.solver.remove(arrow);
        const auto place = yard.position(arrow);
        const ColliderId other = *yard.world.add(yard.box(0.5, 0.5), {.pose = {place + S::vec(0, 0.99)}});
        yard.run(2);
        REQUIRE(yard.world.contacts().size() == 1);
        for (const double gap : {-0.005, 0.005}) {
            if (moves_itself) yard.world.set_pose(arrow, {place - S::vec(0, 0.01 + gap)});
            else yard.world.set_pose(other, {place + S::vec(0, 1 + gap)});
            yard.run(1);
        }
        CHECK(yard.world.contacts().empty());
    }
}
