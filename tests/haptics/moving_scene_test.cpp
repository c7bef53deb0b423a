// A device at 1 kHz in a game at 60 Hz.

#include <cmath>
#include <functional>
#include <graze/graze.hpp>
#include <graze/haptics/haptics.hpp>
#include <graze/spaces/wrapped/wrapped_world.hpp>

#include "deformable/vessels.hpp"
#include "support/catch.hpp"
#include "support/near.hpp"
#include "support/spaces.hpp"

namespace {

using namespace graze;

constexpr double tick = 0.001;
constexpr double frame_time = 1.0 / 60;

struct Range {
    double least = 1e9;
    double most = -1e9;

    void add(double value) {
        least = std::min(least, value);
        most = std::max(most, value);
    }
};

/// Calls `frame(time)` at the first tick after each sixtieth of a second, so 16 or 17 apart, and then `step(time)`.
void play(double duration, const std::function<void(double)>& frame, const std::function<void(double)>& step) {
    int frames = 0;
    for (int ticks = 0; ticks * tick < duration; ++ticks) {
        if (ticks * tick >= frames * frame_time) frame(frames++ * frame_time);
        step(ticks * tick);
    }
}

template <class S>
auto box(double half_width, double low, double high) {
    return Aabb<S::dimension, typename S::Scalar>{S::vec(-half_width, low, -half_width),
                                                  S::vec(half_width, high, half_width)};
}

template <class S>
auto turn(double angle) {
    using T = typename S::Scalar;
    if constexpr (S::dimension == 2) return Rotation<2, T>(T(angle));
    else return Rotation<3, T>(T(angle), S::vec(0, 0, 1));
}

/// A crate of 10 cm on a table, with a friction of 0.4.
template <class S>
struct Table {
    using T = typename S::Scalar;
    static constexpr int n = S::dimension;

    explicit Table(double mass, bool slides_upright = false) {
        top = *world.add(box<S>(1, -1, 0), {.motion = Motion::Static});
        crate = *world.add(box<S>(0.05, -0.05, 0.05), {.pose = {S::vec(0, 0.05)}});
        *solver.add(world, crate, {.mass = T(mass), .fixed_rotation = slides_upright});
    }

    /// The forces along an axis in the last third of the time.
    Range feel(double duration, int axis, const std::function<typename S::Vec(double)>& hand) {
        Range range;
        HapticStep<n, T> latest;
        const auto frame = [&](double /*time*/) {
            if (is_late) scene = world;
            coupling.push(world, solver, latest, T(frame_time));
            world.update();
            solver.step(world, T(frame_time));
            if (!is_late) scene = world;
            top_speed = std::max(top_speed, double(math::length(solver.body(crate).velocity)));
        };
        play(duration, frame, [&](double time) {
            latest = proxy.step(scene, hand(time), T(tick));
            if (time > duration * 2 / 3) range.add(double(latest.force[axis]));
        });
        return range;
    }

    bool is_late = false;  ///< The device gets each scene a frame after it was made.
    double top_speed = 0;
    World<n, T> world;
    World<n, T> scene;
    Solver<n, T> solver{
        {.gravity = S::vec(0, -9.8), .material = {.static_friction = T(0.4), .kinetic_friction = T(0.4)}}};
    ColliderId top;
    ColliderId crate;
    HapticProxy<n, T> proxy = *HapticProxy<n, T>::from_options({.stiffness = T(800), .max_force = T(10)});
    HapticCoupling<n, T> coupling;
};

}  // namespace

TEMPLATE_TEST_CASE("a surface that rises or tilts between frames gives a steady force", "[haptics]", ALL_SPACES) {
    using S = TestType;
    using T = typename S::Scalar;
    for (const auto& [speed, spin] : {std::pair(0.3, 0.0), {-0.1, 0.0}, {0.0, 0.5}}) {
        CAPTURE(speed, spin);
        World<S::dimension, T> world;
        const ColliderId plate = *world.add(box<S>(0.5, 0, 0));
        auto proxy = *HapticProxy<S::dimension, T>::from_options({.stiffness = T(800), .skin = T(1e-4)});
        const auto pose_at = [&](double time) {
            return Pose<S::dimension, T>{S::vec(0, speed * time), turn<S>(spin * time)};
        };
        const auto frame = [&](double time) {
            world.set_pose(plate, pose_at(time));
            world.update();
        };
        Range range;
        play(0.4, frame, [&](double time) {
            const auto hand = pose_at(time).to_world(S::vec(0.2, std::max(0.01 - 0.1 * time, -0.002)));
            const auto force = proxy.step(world, hand, T(tick)).force;
            if (time > 0.2) range.add(double(math::length(force)));
        });
        // A frame is seen up to a tick late, which is worth 0.24 N at 0.3 m/s.
        CHECK(range.most - range.least < 0.25);
        CHECK_NEAR(range.most, 800 * 0.0021, 0.1);
    }
}

TEMPLATE_TEST_CASE("a thin wall at any speed pushes a proxy, and is felt where it stops", "[haptics]", ALL_SPACES) {
    using S = TestType;
    using T = typename S::Scalar;
    for (const double speed : {0.2, 3.0, 50.0}) {
        CAPTURE(speed);
        World<S::dimension, T> world;
        const ColliderId plate = *world.add(box<S>(0.5, 0, 0), {.pose = {S::vec(0, -speed * 0.1)}});
        HapticProxy<S::dimension, T> proxy;
        const auto frame = [&](double time) {
            world.set_pose(plate, {S::vec(0, speed * std::min(time - 0.1, 0.05))});
            world.update();
        };
        HapticStep<S::dimension, T> last;
        play(0.25, frame, [&](double /*time*/) { last = proxy.step(world, S::vec(0.1, 0), T(tick)); });
        CHECK_NEAR(last.position, S::vec(0.1, speed * 0.05), 3e-4);
        world.teleport(plate, {S::vec(0, 9)});
        CHECK(proxy.step(world, S::vec(0.1, 0), T(tick)).force == S::vec(0, 0));
    }
}

TEST_CASE("a wall that crosses the seam of a wrapped world is felt as any other", "[haptics]") {
    WrappedWorld2f world(*Wrapping2f::from_periods({0, 1}));
    const ColliderId plate = *world.add(Aabb2f{{-0.1F, -0.1F}, {0.1F, 0}}, {.pose = {{0, 0.97F}}});
    auto proxy = *HapticProxy2f::from_options({.stiffness = 800, .skin = 1e-4F});
    const auto frame = [&](double time) {
        world.set_pose(plate, {Vec2f(0, 0.97 + 0.1 * time)});
        world.update();
    };
    Range range;
    play(0.4, frame, [&](double time) {
        const Vec2f hand(0, 0.97 + 0.1 * time + std::max(0.01 - 0.1 * time, -0.002));
        const float force = proxy.step(world, hand, 0.001F).force.y;
        if (time > 0.2) range.add(force);
    });
    CHECK((range.least > 1.55 && range.most < 1.75));
}

TEMPLATE_TEST_CASE("pushing a crate feels like its friction", "[haptics][solver]", ALL_SPACES) {
    for (const auto& [mass, is_late] : {std::pair(0.02, false), {0.05, true}, {1.5, false}}) {
        CAPTURE(mass);
        Table<TestType> table(mass);
        table.is_late = is_late;
        const Range force = table.feel(1.2, 0, [](double time) { return TestType::vec(-0.055 + 0.05 * time, 0.03); });
        const double friction = 0.4 * mass * 9.8;
        CHECK_NEAR(-force.least, friction, 0.1 + 0.05 * friction);
        CHECK_NEAR(-force.most, friction, 0.1 + 0.05 * friction);
        CHECK_NEAR(table.solver.body(table.crate).velocity.x, 0.05, 0.01);
        CHECK(table.top_speed < 0.2);
    }
}

TEMPLATE_TEST_CASE("lifting a crate feels like its weight", "[haptics][solver]", ALL_SPACES) {
    using S = TestType;
    for (const double mass : {0.02, 0.6}) {
        CAPTURE(mass);
        Table<S> table(mass, true);
        // The stylus comes up through the table, which it does not feel.
        auto options = table.proxy.options();
        options.filter.ignore = table.top;
        REQUIRE(table.proxy.set_options(options));
        const Range force =
            table.feel(1.2, 1, [](double time) { return S::vec(0, std::min(0.1 * time - 0.005, 0.04)); });
        CHECK_NEAR(-force.least, mass * 9.8, 0.05 + 0.02 * mass * 9.8);
        CHECK_NEAR(-force.most, mass * 9.8, 0.05 + 0.02 * mass * 9.8);
        CHECK_NEAR(table.world.pose(table.crate).position.y, 0.09 - mass * 9.8 / 800, 0.001);
    }
}

TEMPLATE_TEST_CASE("a crate that is too heavy to push feels like a wall", "[haptics][solver]", ALL_SPACES) {
    Table<TestType> table(5);
    const Range force =
        table.feel(0.6, 0, [](double time) { return TestType::vec(std::min(-0.055 + 0.05 * time, -0.045), 0.03); });
    CHECK((force.least > -4.4 && force.most < -4));
    CHECK_NEAR(table.world.pose(table.crate).position.x, 0, 2e-4);
}

TEMPLATE_TEST_CASE("smoothing makes a ball of facets feel round", "[haptics]", ALL_SPACES) {
    using S = TestType;
    using T = typename S::Scalar;
    const auto ball = test::bowl(S{}, 0.05, 16, std::numbers::pi);
    // From within and from without. The greatest angle between the force and the true normal is returned.
    const auto roughness = [&](double smoothing, double side) {
        auto proxy = *HapticProxy<S::dimension, T>::from_options({.stiffness = T(800), .smoothing = T(smoothing)});
        double worst = 0;
        for (int i = -20; i < 120; ++i) {
            const double angle = 1.2 + 0.004 * std::max(i, 0);
            const Vec<S::dimension, double> out(S::vec(std::sin(angle), std::cos(angle), 0.3 * angle));
            const double radius = 0.05 - side * (0.002 + 0.0004 * std::min(i, 0));
            const auto step = proxy.step(ball, typename S::Vec(glm::normalize(out) * radius), T(tick));
            if (i >= 0) worst = std::max(worst, test::error(math::normalize(step.force), glm::normalize(out) * side));
        }
        return worst;
    };
    for (const double side : {1.0, -1.0}) {
        CAPTURE(side);
        CHECK(roughness(0, side) > 0.08);
        CHECK(roughness(0.015, side) < 0.025);
    }
}

TEST_CASE("smoothing leaves the faces and corners of a room as they are", "[haptics]") {
    const auto room = *Chain2f::from_points({{0, 1}, {0, 0}, {1, 0}});
    auto proxy = *HapticProxy2f::from_options({.stiffness = 100, .skin = 1e-4F, .smoothing = 0.05F});
    proxy.step(room, {0.1F, 0.1F}, 0.001F);
    proxy.step(room, {0.1F, -0.0099F}, 0.001F);
    CHECK_NEAR(proxy.step(room, {0.01F, -0.0099F}, 0.001F).force, Vec2f(0, 1), 1e-3);
    CHECK_NEAR(proxy.step(room, {-0.0019F, -0.0099F}, 0.001F).force, Vec2f(0.2, 1), 1e-3);
}
