// Particles in a world that moves.

#include <array>
#include <graze/deformable/move_particles.hpp>
#include <graze/graze.hpp>
#include <graze/spaces/wrapped/wrapped_world.hpp>
#include <numbers>
#include <vector>

#include "deformable/vessels.hpp"
#include "shapes/tile_palettes.hpp"
#include "support/catch.hpp"
#include "support/near.hpp"
#include "support/random.hpp"
#include "support/spaces.hpp"

using namespace graze;

namespace {

constexpr double frame_time = 1.0 / 60;
constexpr double gravity = 9.8;

template <class S>
struct Swarm {
    using T = typename S::Scalar;
    using V = typename S::Vec;

    std::vector<V> positions;
    std::vector<V> velocities = std::vector<V>(positions.size(), V(T(0)));

    static Swarm scattered(std::size_t count, const V& center, double reach, std::uint64_t seed = 1) {
        test::Random random(seed);
        std::vector<V> points;
        points.reserve(count);
        for (std::size_t i = 0; i < count; ++i)
            points.push_back(center + random.vector<S::dimension, T>(-reach, reach));
        return {points};
    }

    std::size_t fall(const auto& world, ParticleOptions<S::dimension, T> options, int substeps = 1) {
        std::size_t met = 0;
        options.substep_count = substeps;
        for (options.substep = 0; options.substep < substeps; ++options.substep) {
            for (V& velocity : velocities) velocity.y -= T(gravity * frame_time / substeps);
            met += *move_particles(world, positions, velocities, T(frame_time / substeps), options);
        }
        return met;
    }
};

template <class S>
auto turn(double angle, const glm::dvec3& axis = {0, 0, 1}) {
    using T = typename S::Scalar;
    if constexpr (S::dimension == 2) return Rotation<2, T>(T(angle));
    else return Rotation<3, T>(T(angle), Vec<3, T>(glm::normalize(axis)));
}

template <class S>
auto slab(double x, double low, double high) {
    return Aabb<S::dimension, typename S::Scalar>{S::vec(-x, low, -x), S::vec(x, high, x)};
}

/// Runs the ranges from the last to the first, as threads might.
struct BackwardExecutor {
    static std::size_t worker_count() { return 3; }

    static void parallel_for(std::size_t count, std::size_t /*grain*/, RangeTask task) {
        for (std::size_t i = count; i-- > 0;) task(i, i + 1, i % 3);
    }
};

}  // namespace

TEMPLATE_TEST_CASE("a bowl that is lifted keeps its particles, in any number of substeps", "[particles]", ALL_SPACES) {
    using S = TestType;
    using T = typename S::Scalar;
    for (const auto& [speed, radius, substeps] : {std::tuple(1.0, 0.01, 1), {30.0, 0.0, 1}, {1.0, 0.002, 3}}) {
        CAPTURE(speed, radius, substeps);
        World<S::dimension, T> world;
        const ColliderId bowl = *world.add(test::bowl(S{}, 0.5, 5));
        auto swarm = Swarm<S>::scattered(4, S::vec(0, -0.35), 0.05);
        for (int frame = 1; frame <= 30; ++frame) {
            world.set_pose(bowl, {S::vec(0, speed * frame * frame_time)});
            world.update();
            swarm.fall(world, {.radius = T(radius), .friction = T(1)}, substeps);
        }
        CHECK(test::count_leaks(world.pose(bowl), 0.5, swarm.positions) == 0);
        for (const auto& velocity : swarm.velocities) CHECK_NEAR(velocity, S::vec(0, speed), 0.01 * speed);
    }
}

TEMPLATE_TEST_CASE("no particle leaks from a thin globe that is thrown about and spun", "[particles]", ALL_SPACES) {
    using S = TestType;
    using T = typename S::Scalar;
    test::Random random(3);
    for (const auto& [leap, angle, radius] : {std::tuple(0.05, 0.05, 0.01), {3.0, 0.0, 0.0}, {0.5, 1.0, 0.004}}) {
        CAPTURE(leap, angle, radius);
        World<S::dimension, T> world;
        const ColliderId globe = *world.add(test::bowl(S{}, 0.5, 4, std::numbers::pi));
        auto swarm = Swarm<S>::scattered(12, S::vec(0, -0.25), 0.1);
        std::size_t met = 0;
        int leaks = 0;
        for (int frame = 0; frame < 40; ++frame) {
            const auto pose = world.pose(globe);
            // It rests now and then, and must not make its last move again.
            if (frame % 5 != 4) {
                world.set_pose(globe, {random.vector<S::dimension, T>(-leap, leap),
                                       turn<S>(angle, random.direction<3, double>()) * pose.rotation});
            }
            world.update();
            met += swarm.fall(world, {.radius = T(radius), .restitution = T(0.5), .friction = T(0.2)});
            leaks += test::count_leaks(world.pose(globe), 0.5, swarm.positions);
        }
        CHECK(met > 20);
        CHECK(leaks == 0);
    }
}

TEMPLATE_TEST_CASE("a bat, a belt and a wheel move particles as the closed forms say", "[particles]", ALL_SPACES) {
    using S = TestType;
    using T = typename S::Scalar;
    World<S::dimension, T> world;
    const ColliderId id = *world.add(slab<S>(5, -1, 0));
    SECTION("a bat at 4 sends a ball at rest off at 6") {
        Swarm<S> swarm{{S::vec(0, 1.5)}};
        world.set_pose(id, {S::vec(0, 4)});
        world.update();
        std::vector<std::optional<WorldHit<S::dimension, T>>> hits(1);
        *move_particles(world, swarm.positions, swarm.velocities, T(1),
                        {.radius = T(0.5), .restitution = T(0.5), .hits = hits});
        CHECK_NEAR(swarm.velocities[0], S::vec(0, 6), test::rounding<T>(1e-4));
        CHECK_NEAR(swarm.positions[0], S::vec(0, 1.5 + 6 * 0.75), test::rounding<T>(1e-4));
        REQUIRE(hits[0]);
        CHECK_NEAR(hits[0]->t, 0.25, test::rounding<T>(1e-4));
    }
    SECTION("a belt drags by its friction, until the two move as one") {
        Swarm<S> swarm{{S::vec(0, 0.01)}};
        for (int frame = 1; frame <= 30; ++frame) {
            world.set_pose(id, {S::vec(frame * frame_time, 0)});
            world.update();
            swarm.fall(world, {.radius = T(0.01), .friction = T(0.25)});
            CHECK_NEAR(swarm.velocities[0], S::vec(std::min(0.25 * gravity * frame * frame_time, 1.0), 0), 1e-3);
        }
    }
    SECTION("a ball that spins on the spot drags with the speed of its surface") {
        world.set_shape(id, Sphere<S::dimension, T>{.radius = T(1)});
        world.update();
        Swarm<S> swarm{{S::vec(0, 1.01)}};
        world.set_pose(id, {.rotation = turn<S>(-0.002)});
        world.update();
        swarm.fall(world, {.radius = T(0.01), .friction = T(1)});
        CHECK_NEAR(swarm.velocities[0], S::vec(0.002 * 1.01 / frame_time, 0), 1e-3);
    }
    SECTION("a collider that is teleported strikes nothing on its way") {
        Swarm<S> swarm{{S::vec(0, 1.5)}};
        world.teleport(id, {S::vec(0, 4)});
        world.update();
        CHECK(swarm.fall(world, {.radius = T(0.1)}) == 0);
    }
}

TEMPLATE_TEST_CASE("a crushed particle stays above the floor and in its vessel", "[particles]", ALL_SPACES) {
    using S = TestType;
    using T = typename S::Scalar;
    for (const double rise : {0.0, 0.1}) {
        World<S::dimension, T> world;
        const ColliderId press = *world.add(slab<S>(0.3, 0, 0.1), {.pose = {S::vec(0, -0.2)}});
        const ColliderId bowl = *world.add(test::bowl(S{}, 0.5, 4));
        auto swarm = Swarm<S>::scattered(4, S::vec(0, -0.35), 0.05);
        int leaks = 0;
        for (int frame = 1; frame <= 15; ++frame) {
            world.set_pose(bowl, {S::vec(0, rise * frame)});
            world.set_pose(press, {S::vec(0, rise * frame - 0.2 - 0.04 * frame)});
            world.update();
            swarm.fall(world, {.radius = T(0.01), .friction = T(2)});
            leaks += test::count_leaks(world.pose(bowl), 0.5, swarm.positions);
        }
        CHECK(leaks == 0);
    }
}

TEMPLATE_TEST_CASE("particles slide over internal edges without a bump", "[particles]", ALL_SPACES) {
    using S = TestType;
    using T = typename S::Scalar;
    World<S::dimension, T> world;
    for (int i = 0; i < 40; ++i) *world.add(slab<S>(0.05, -1, 0), {.pose = {S::vec(0.1 * i, 0)}});
    Swarm<S> swarm{{S::vec(0, 0.02), S::vec(0, 0.02)}, {S::vec(3, 0), S::vec(0.37, 0)}};
    for (int frame = 0; frame < 60; ++frame) swarm.fall(world, {.radius = T(0.02)});
    CHECK_NEAR(swarm.velocities[0], S::vec(3, 0), 1e-3);
    CHECK_NEAR(swarm.positions[0], S::vec(3, 0.02), 1e-3);
    CHECK_NEAR(swarm.positions[1], S::vec(0.37, 0.02), 1e-3);
}

TEST_CASE("a particle runs freely along a sharp groove", "[particles]") {
    World3f world;
    *world.add(*Mesh3f::from_triangles({{0, 0, -9}, {0, 0, 9}, {-1, 4, 0}, {1, 4, 0}}, {0, 1, 2, 0, 1, 3}));
    Swarm<test::Space3f> swarm{{{0.01F, 0.1F, 0}}, {{0, 0, 1}}};
    for (int frame = 0; frame < 60; ++frame) swarm.fall(world, {.radius = 0.01F});
    CHECK_NEAR(swarm.positions[0], Vec3d(0, 0.01 * std::sqrt(17), 1), 1e-3);
}

TEMPLATE_TEST_CASE("tiles hold particles, and one-way tiles only from above", "[particles]", ALL_SPACES) {
    using S = TestType;
    using T = typename S::Scalar;
    World<S::dimension, T> world;
    *world.add(test::Tiles<S>::draw({"==== ", "     ", "#####", "#####"}));
    // One jumps up through the ledge, one slides along the floor, and one starts deep inside that.
    Swarm<S> swarm{{S::vec(1.5, 2.5), S::vec(0.5, 2.05), S::vec(2, 1.7)}, {S::vec(0, 6), S::vec(3, 0), S::vec(0, 0)}};
    for (int frame = 0; frame < 80; ++frame) swarm.fall(world, {.radius = T(0.05)});
    CHECK_NEAR(swarm.positions[0], S::vec(1.5, 4.05), 1e-3);
    CHECK_NEAR(swarm.positions[1], S::vec(4.5, 2.05), 1e-3);
    CHECK_NEAR(swarm.positions[2], S::vec(2, 2.05), 1e-3);
}

TEMPLATE_TEST_CASE("particles and the bodies that they strike conserve momentum", "[particles][solver]", ALL_SPACES) {
    using S = TestType;
    using T = typename S::Scalar;
    using Wide = Vec<S::dimension, double>;
    // The heavy stream is a thousand times as heavy as the crate.
    for (const auto& [mass, substeps] : {std::pair(0.05, 1), {50.0, 1}, {50.0, 4}}) {
        CAPTURE(mass, substeps);
        World<S::dimension, T> world;
        Solver<S::dimension, T> solver({.gravity = {}});
        const ColliderId crate = *world.add(slab<S>(0.5, -0.5, 0.5));
        *solver.add(world, crate, {.mass = T(1)});
        auto swarm = Swarm<S>::scattered(20, S::vec(-0.9, 0.1), 0.3);
        swarm.velocities.assign(20, S::vec(5, 0));
        ParticleImpulses<S::dimension, T> impulses;
        for (int step = 0; step < 20 * substeps; ++step) {
            if (step % substeps == 0) {
                world.update();
                solver.step(world, T(frame_time));
            }
            const auto before = swarm.velocities;
            *move_particles(world, swarm.positions, swarm.velocities, T(frame_time / substeps),
                            {.radius = T(0.01),
                             .friction = T(0.3),
                             .mass = T(mass),
                             .impulses = &impulses,
                             .substep = step % substeps,
                             .substep_count = substeps});
            for (std::size_t i = 0; i < impulses.size(); ++i) {
                Wide sum{};
                for (const auto& given : impulses[i]) sum += Wide(given.impulse);
                CHECK_NEAR(sum / mass, Wide(before[i] - swarm.velocities[i]), 1e-4);
            }
            *impulses.push(solver, swarm.velocities);
        }
        Wide momentum(solver.body(crate).velocity);
        double energy = glm::dot(momentum, momentum);
        for (const auto& velocity : swarm.velocities) {
            momentum += Wide(velocity) * mass;
            energy += glm::dot(Wide(velocity), Wide(velocity)) * mass;
        }
        CHECK_NEAR(momentum / (20 * mass), S::vec(5, 0), 1e-3);
        CHECK(energy <= 25 * 20 * mass);
        CHECK_NEAR(solver.body(crate).velocity.x, 5 * 20 * mass / (20 * mass + 1), 0.5);
    }
}

TEMPLATE_TEST_CASE("particles weigh on the body that holds them", "[particles][solver]", ALL_SPACES) {
    using S = TestType;
    using T = typename S::Scalar;
    World<S::dimension, T> world;
    Solver<S::dimension, T> solver({.gravity = S::vec(0, -gravity)});
    *world.add(slab<S>(5, -1, 0), {.motion = Motion::Static});
    const ColliderId tray = *world.add(slab<S>(0.5, 0, 0.1));
    *solver.add(world, tray, {.mass = T(1)});
    auto swarm = Swarm<S>::scattered(10, S::vec(0, 0.3), 0.15);
    ParticleImpulses<S::dimension, T> impulses;
    for (int frame = 0; frame < 70; ++frame) {
        world.update();
        solver.step(world, T(frame_time));
        swarm.fall(world, {.radius = T(0.01), .friction = T(0.5), .mass = T(0.3), .impulses = &impulses});
        *impulses.push(solver, swarm.velocities);
    }
    REQUIRE(solver.impacts().size() == 1);
    CHECK_NEAR(double(solver.impacts()[0].normal_impulse) / frame_time, (1 + 3) * gravity, 0.05 * 4 * gravity);
    for (const auto& position : swarm.positions) CHECK_NEAR(position.y, 0.11, 0.005);
    swarm.velocities.pop_back();
    CHECK(impulses.push(solver, swarm.velocities).error().message() ==
          "there are 9 velocities for the impulses of 10 particles");
}

TEST_CASE("particles have the same bits on any executor", "[particles]") {
    using S = test::Space3f;
    World3f world;
    test::Random random(5);
    const ColliderId bowl = *world.add(test::bowl(S{}, 1, 6));
    for (int i = 0; i < 30; ++i) *world.add(Sphere3f{random.vector<3, float>(-0.7, 0.7), 0.1F});
    world.set_pose(bowl, {{0, 0.3F, 0}});
    world.update();
    auto serial = Swarm<S>::scattered(1100, {0, -0.4F, 0}, 0.4);
    for (Vec3f& velocity : serial.velocities) velocity = random.vector<3, float>(-3, 3);
    auto spread = serial;
    const std::size_t met = *move_particles(world, serial.positions, serial.velocities, 0.02F, {.radius = 0.01F});
    CHECK(met > 100);
    CHECK(*move_particles(world, spread.positions, spread.velocities, 0.02F, {.radius = 0.01F}, BackwardExecutor{}) ==
          met);
    CHECK((serial.positions == spread.positions && serial.velocities == spread.velocities));
}

TEMPLATE_TEST_CASE("a vessel carries particles across the seam of a wrapped world", "[particles]", ALL_SPACES) {
    using S = TestType;
    using T = typename S::Scalar;
    WrappedWorld<S::dimension, T> world(*Wrapping<S::dimension, T>::from_periods(S::vec(4, 0)));
    const ColliderId globe = *world.add(test::bowl(S{}, 0.5, 4, std::numbers::pi), {.pose = {S::vec(3, 0)}});
    auto swarm = Swarm<S>::scattered(4, S::vec(3, 0), 0.2);
    ParticleImpulses<S::dimension, T> impulses;
    for (int frame = 1; frame <= 40; ++frame) {
        const double x = 3 + 0.15 * frame;
        world.set_pose(globe, {S::vec(x, 0)});
        world.update();
        swarm.fall(world, {.radius = T(0.01), .impulses = &impulses});
        for (std::size_t i = 0; i < swarm.positions.size(); ++i) {
            Vec<S::dimension, double> offset(swarm.positions[i]);
            CHECK((offset.x >= 0 && offset.x < 4));
            offset.x = std::remainder(offset.x - x, 4);
            CHECK(glm::length(offset) < 0.5);
            for (const auto& given : impulses[i]) CHECK(test::error(given.point, world.pose(globe).position) < 0.5);
        }
    }
}

TEMPLATE_TEST_CASE("a particle turns a body that lies across the seam as it does any other", "[particles][solver]",
                   ALL_SPACES) {
    using S = TestType;
    using T = typename S::Scalar;
    const auto strike = [](auto world) {
        Solver<S::dimension, T> solver;
        const std::array ends{*world.add(slab<S>(0.2, -0.1, 0), {.pose = {S::vec(3.5, 0)}, .body = 1}),
                              *world.add(slab<S>(0.2, -0.1, 0), {.pose = {S::vec(4.25, 0)}, .body = 1})};
        *solver.add(world, ends);
        world.update();
        Swarm<S> swarm{{S::vec(4.25, 0.1)}, {S::vec(0, -2)}};
        ParticleImpulses<S::dimension, T> impulses;
        *move_particles(world, swarm.positions, swarm.velocities, T(0.1), {.mass = T(0.1), .impulses = &impulses});
        REQUIRE(*impulses.push(solver, swarm.velocities) == 1);
        return solver.body(ends[0]).state().velocity_at(S::vec(3.5, 1));
    };
    const auto plain = strike(World<S::dimension, T>());
    CHECK(plain.x > T(0.1));
    CHECK_NEAR(strike(WrappedWorld<S::dimension, T>(*Wrapping<S::dimension, T>::from_periods(S::vec(4, 0)))), plain,
               1e-4);
}

TEST_CASE("particles meet sensors only if the filter asks, and refuse a bad mass or substep", "[particles]") {
    World3f world;
    *world.add(slab<test::Space3f>(5, -1, 0), {.sensor = true});
    Swarm<test::Space3f> swarm{{{0, 1, 0}}, {{0, -2, 0}}};
    const auto move = [&](const ParticleOptions3f& options, const QueryFilter& filter = {}) {
        auto copy = swarm;
        return move_particles(world, copy.positions, copy.velocities, 1, options, filter);
    };
    CHECK(*move({}) == 0);
    CHECK(*move({}, {.sensors = true}) == 1);
    CHECK(move({.mass = 0}).error().message() == "the mass is not positive, or beyond max_coordinate");
    CHECK(move({.substep = 2, .substep_count = 2}).error().message() == "substep is not from 0 to below substep_count");
}
