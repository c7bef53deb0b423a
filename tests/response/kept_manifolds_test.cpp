// The manifolds that a world keeps for bodies at rest, against fresh distances.

#include <graze/graze.hpp>
#include <vector>

#include "response/yard.hpp"
#include "support/catch.hpp"
#include "support/near.hpp"
#include "support/random.hpp"
#include "support/spaces.hpp"

using namespace graze;

namespace {

/// The most by which the depth of any contact is off.
template <int N, Scalar T>
double worst_error(const World<N, T>& world) {
    T worst(0);
    for (const WorldContact<N, T>& found : world.contacts()) {
        if (found.time_of_impact < T(1)) continue;
        const T gap = signed_distance(placed(world.shape(found.a), world.pose(found.a)),
                                      placed(world.shape(found.b), world.pose(found.b)))
                          .value;
        worst = math::max(worst, math::abs(found.manifolds[0].deepest().depth + gap));
    }
    return static_cast<double>(worst);
}

}  // namespace

TEMPLATE_TEST_CASE("the depths of a stack that creeps are true however it is stepped and moved", "[solver]",
                   ALL_SPACES) {
    using T = typename TestType::Scalar;
    test::Yard<TestType> yard;
    yard.add_floor();
    std::vector<ColliderId> crates;
    crates.reserve(3);
    for (int i = 0; i < 3; ++i)
        crates.push_back(yard.add(yard.box(0.5, 0.5), {.pose = {yard.vec(0.1 * i, 0.5 + i)}, .margin = T(0.005)}));
    test::Random random(1);
    for (int frame = 0; frame < 200; ++frame) {
        CAPTURE(frame);
        const ColliderId crate = crates[random.below(crates.size())];
        for (int steps = frame % 5 == 0 ? 2 : 1; steps > 0; --steps) {
            yard.solver.apply_impulse(crate, yard.vec(0, -0.05),
                                      yard.position(crate) + yard.vec(random.uniform(-0.5, 0.5), 0));
            yard.solver.step(yard.world, T(1.0 / 60));
        }
        if (frame % 7 == 0)
            yard.world.set_pose(crate, {yard.position(crate) + yard.vec(0, 1e-4), yard.world.pose(crate).rotation});
        if (frame % 31 == 0) yard.world.shift_origin(yard.vec(1e-4, 0));
        yard.world.update();
        REQUIRE(yard.world.contacts().size() == crates.size());
        REQUIRE(worst_error(yard.world) < 5e-6);
    }
}

TEMPLATE_TEST_CASE("boxes in 2D whose corners are nearest have their true gap", "[world]", float, double) {
    test::Random random(2);
    World<2, TestType> world;
    std::vector<ColliderId> ids;
    const TestType margin = 0.5;
    for (int i = 0; i < 200; ++i) {
        Obb<2, TestType> box{{}, random.vector<2, TestType>(0.05, 0.5)};
        Pose<2, TestType> pose{random.vector<2, TestType>(-8, 8)};
        if (i % 2 == 0) {
            box = {random.vector<2, TestType>(-1, 1), box.half_extents, random.rotation<2, TestType>()};
            pose.rotation = random.rotation<2, TestType>();
        }
        ids.push_back(*world.add(box, {.pose = pose, .margin = margin}));
    }
    world.update();
    CHECK(worst_error(world) < 1e-5);
    const auto at = [&](ColliderId id) { return placed(world.shape(id), world.pose(id)); };
    std::size_t count = 0;
    for (const ColliderId a : ids) {
        for (const ColliderId b : ids) count += a.index < b.index && distance(at(a), at(b)).value <= margin ? 1U : 0U;
    }
    CHECK(world.contacts().size() == count);
    for (const WorldContact<2, TestType>& found : world.contacts()) {
        for (const auto& point : found.manifolds[0].points) {
            CHECK_NEAR(closest_point(at(found.a), point.point_a), point.point_a, 1e-5);
            CHECK_NEAR(closest_point(at(found.b), point.point_b), point.point_b, 1e-5);
        }
    }
}

TEST_CASE("a crate that stops short of a wall shows the same contacts in a copy of the world", "[solver]") {
    const std::vector<Vec3f> corners{{-9, 0, -9}, {-9, 0, 9}, {0, 0, 9}, {0, 0, -9}, {0, 9, 9}, {0, 9, -9}};
    const std::vector<std::uint32_t> indices{0, 1, 2, 0, 2, 3, 3, 2, 4, 3, 4, 5};
    const Mesh3f room = *Mesh3f::from_triangles(corners, indices);
    for (int gap = 2; gap < 60; gap += 4) {
        CAPTURE(gap);
        test::Yard<test::Space3f> yard(ContactMaterial<float>{0, 0, 0});
        REQUIRE(yard.world.add(room, {.motion = Motion::Static}));
        const ColliderId crate = yard.add(yard.box(0.5, 0.5), {.pose = {yard.vec(-0.5 - gap * 1e-3, 0.5)}});
        yard.solver.set_velocity(crate, yard.vec(0, 0, 5));
        yard.run(20);
        yard.solver.set_velocity(crate, {});
        for (int frame = 0; frame < 5; ++frame) {
            yard.run(1);
            const World3f copy = yard.world;
            REQUIRE(copy.contacts()[0].manifolds.size() == yard.world.contacts()[0].manifolds.size());
            REQUIRE(copy.checksum() == yard.world.checksum());
        }
    }
}

TEMPLATE_TEST_CASE("a crate that stops beyond its margin above a floor has no contact with it", "[solver]",
                   ALL_SPACES) {
    using T = typename TestType::Scalar;
    test::Yard<TestType> yard;
    yard.solver = Solver<TestType::dimension, T>({.gravity = {}});
    REQUIRE(yard.world.add(yard.box(9, 1), {.pose = {yard.vec(0, -1)}, .motion = Motion::Static, .margin = T(0.05)}));
    const ColliderId crate = yard.add(yard.box(0.5, 0.5), {.pose = {yard.vec(0, 0.59)}, .margin = T(0.05)});
    yard.solver.set_velocity(crate, yard.vec(8, 0));
    for (int frame = 0; frame < 10; ++frame) {
        if (frame == 5) yard.solver.set_velocity(crate, {});
        yard.run(1);
        REQUIRE(yard.world.contacts().empty());
    }
}

TEMPLATE_TEST_CASE("what rolls slowly along a floor keeps its speed", "[solver]", SOLID_SPACES) {
    using S = TestType;
    using T = typename S::Scalar;
    const Cylinder<3, T> barrel{S::vec(0, 0, -0.4), S::vec(0, 0, 0.4), T(0.3)};
    const Capsule<3, T> log{barrel.a, barrel.b, T(0.3)};
    for (const AnyShape<3, T>& shape :
         {AnyShape<3, T>(barrel), AnyShape<3, T>(log), AnyShape<3, T>(*Compound<3, T>::from_children({{barrel}}))}) {
        test::Yard<S> yard;
        yard.solver = Solver<3, T>(
            {.gravity = S::vec(0, -10), .material = {T(0), T(0.6), T(0.5)}, .time_to_sleep = unbounded<T>});
        yard.add_floor();
        const ColliderId id = yard.add(shape, {.pose = {S::vec(0, 0.3)}},
                                       {.velocity = S::vec(0.0015, 0), .angular_velocity = S::vec(0, 0, -0.005)});
        yard.run(600);
        CHECK_NEAR(yard.velocity(id).x, 0.0015, 0.0003);
    }
}
