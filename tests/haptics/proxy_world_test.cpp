#include <cmath>
#include <graze/graze.hpp>
#include <graze/haptics/haptics.hpp>
#include <limits>

#include "queries/specimens.hpp"
#include "support/catch.hpp"
#include "support/near.hpp"
#include "support/spaces.hpp"
#include "world/counting_new.hpp"

namespace {

using namespace graze;

/// A proxy in a world, with a skin of a millimetre and a stiffness of 100.
template <class Space>
struct Rig : Space {
    static constexpr int n = Space::dimension;
    static constexpr double skin = 0.001;
    using T = typename Space::Scalar;
    using Space::vec;

    explicit Rig(HapticOptions<T> options = {.max_force = T(1000)}) {
        options.stiffness = T(100);
        options.skin = T(skin);
        REQUIRE(proxy.set_options(options));
    }

    /// A plate without thickness, whose edge in the x-y plane is from `a` to `b`.
    static Obb<n, T> plate(glm::dvec2 a, glm::dvec2 b) {
        const auto angle = T(std::atan2(b.y - a.y, b.x - a.x));
        Obb<n, T> box{vec((a.x + b.x) / 2, (a.y + b.y) / 2), vec(glm::distance(a, b) / 2, 0, 5)};
        if constexpr (n == 2) box.rotation = Rotation<2, T>(angle);
        else box.rotation = Rotation<3, T>(angle, vec(0, 0, 1));
        return box;
    }

    ColliderId add_floor() { return *world.add(plate({-5, 0}, {5, 0})); }
    HapticStep<n, T> go(double x, double y, double z = 0) { return proxy.step(world, vec(x, y, z), T(0.001)); }

    World<n, T> world;
    HapticProxy<n, T> proxy;
};

}  // namespace

TEMPLATE_TEST_CASE("a proxy is free in the open, and a spring behind a surface", "[haptics]", ALL_SPACES) {
    using T = typename TestType::Scalar;
    const double radius = GENERATE(0.0, 0.25);
    Rig<TestType> rig({.radius = T(radius), .max_force = T(80)});
    const ColliderId floor = rig.add_floor();
    for (const double x : {0.0, 0.3}) {
        const auto free = rig.go(x, 1);
        CHECK((free.position == rig.vec(x, 1) && free.force == rig.vec(0, 0) && !free.touching));
    }
    const auto pressed = rig.go(0.7, -0.1, 0.2);
    CHECK((pressed.touching && pressed.hit.collider == floor));
    CHECK_NEAR(pressed.position, rig.vec(0.7, radius + rig.skin, 0.2), 1e-5);
    CHECK_NEAR(pressed.force, rig.vec(0, 100 * (0.1 + radius + rig.skin)), test::rounding<T>(1e-3));

    const auto limited = rig.go(0.7, -1000, 0.2);
    CHECK(math::length(limited.force) <= T(80));
    CHECK_NEAR(limited.force, rig.vec(0, 80), test::rounding<T>(1e-3));
    CHECK(rig.go(0.7, 1).force == rig.vec(0, 0));
}

TEMPLATE_TEST_CASE("damping resists a hand that presses, and never holds one that leaves", "[haptics]", ALL_SPACES) {
    using T = typename TestType::Scalar;
    Rig<TestType> rig({.damping = T(2), .max_force = T(1000)});
    rig.add_floor();
    rig.go(0, 1);
    rig.go(0, -0.099);
    CHECK_NEAR(rig.go(0, -0.099).force, rig.vec(0, 10), test::rounding<T>(1e-3));
    CHECK_NEAR(rig.go(0, -0.1).force, rig.vec(0, 10.1 + 2), test::rounding<T>(1e-3));
    CHECK_NEAR(rig.go(0, -0.05).force, rig.vec(0, 0), test::rounding<T>(1e-3));
}

TEMPLATE_TEST_CASE("a proxy sticks within the static cone, and slips to the kinetic one", "[haptics]", ALL_SPACES) {
    using T = typename TestType::Scalar;
    Rig<TestType> rig({.static_friction = T(0.6), .kinetic_friction = T(0.4), .max_force = T(1000)});
    rig.add_floor();
    const double depth = 0.1 - rig.skin;
    rig.go(0, 1);
    const auto rest = rig.go(0, -depth).position;
    const auto held = rig.go(0.059, -depth);
    CHECK((held.position == rest && !held.sliding));
    CHECK_NEAR(held.force, rig.vec(-5.9, 10), test::rounding<T>(1e-3));
    for (const double x : {0.061, 0.062, 0.5}) {
        const auto slipped = rig.go(x, -depth);
        CHECK(slipped.sliding);
        CHECK_NEAR(slipped.force, rig.vec(-4, 10), test::rounding<T>(1e-3));
    }
    CHECK_FALSE(rig.go(0.5, -depth).sliding);
    CHECK_NEAR(rig.go(0.519, -depth).force, rig.vec(-5.9, 10), test::rounding<T>(1e-3));
}

TEMPLATE_TEST_CASE("a proxy lies still in a crease, and slides straight along it", "[haptics]", ALL_SPACES) {
    using T = typename TestType::Scalar;
    const double radius = GENERATE(0.0, 0.05);
    for (const double half_angle : {0.1, 0.5, 1.4}) {
        CAPTURE(radius, half_angle);
        Rig<TestType> rig({.radius = T(radius), .max_force = T(1000)});
        const glm::dvec2 rim(2 * std::sin(half_angle), 2 * std::cos(half_angle));
        REQUIRE(rig.world.add(rig.plate({0, 0}, rim)));
        REQUIRE(rig.world.add(rig.plate({-rim.x, rim.y}, {0, 0})));
        const double height = (radius + rig.skin) / std::sin(half_angle);
        rig.go(0.02, 3);
        rig.go(0.02, -0.5);
        const auto settled = rig.go(0.02, -0.5);
        for (int i = 0; i < 50; ++i) REQUIRE(rig.go(0.02, -0.5).force == settled.force);
        for (int i = 0; i < 100; ++i) {
            const double z = 0.003 * i;
            CHECK_NEAR(rig.go(0.05 * std::sin(i), -0.5, z).position, rig.vec(0, height, z), test::rounding<T>(1e-4));
        }
    }
}

TEMPLATE_TEST_CASE("on rough ground a proxy keeps up with the hand, and comes to rest with it", "[haptics]",
                   SOLID_SPACES) {
    using T = typename TestType::Scalar;
    test::Random random(7);
    std::vector<T> heights(30 * 30);
    for (T& height : heights) height = random.uniform<T>(0, 0.01);
    const auto ground = *HeightField<3, T>::from_heights(heights, 30, 30, {.spacing = Vec<2, T>(T(0.1))});
    const double friction = GENERATE(0.0, 0.3);
    const double radius = GENERATE(0.0, 0.2);
    auto proxy =
        *HapticProxy<3, T>::from_options({.radius = T(radius), .kinetic_friction = T(friction), .skin = T(0.005)});
    proxy.step(ground, TestType::vec(0.5, 1, 0.5), T(0.001));
    for (int i = 0; i < 100; ++i) {
        CAPTURE(friction, radius, i);
        const auto hand = TestType::vec(0.5 + 0.02 * i, radius - 0.05, 0.5 + 0.013 * i);
        auto step = proxy.step(ground, hand, T(0.001));
        // Slopes of up to 1 in 7 and friction together tilt the spring by less than 27 degrees.
        const auto stretch = step.position - hand;
        if (i > 0) CHECK(math::length(Vec<2, T>(stretch.x, stretch.z)) < stretch.y / T(2));
        if (i % 10 != 0) continue;
        for (int wait = 0; wait < 20; ++wait) step = proxy.step(ground, hand, T(0.001));
        CHECK(proxy.step(ground, hand, T(0.001)).force == step.force);
    }
}

TEMPLATE_TEST_CASE("no jerk of the hand gets a proxy out of a cell with walls of no thickness", "[haptics]",
                   ALL_SPACES) {
    using T = typename TestType::Scalar;
    constexpr int n = TestType::dimension;
    test::Random random(4);
    const auto cell = *ConvexHull<n, T>::from_points(std::vector{TestType::vec(-1, -1, -1), TestType::vec(3, -1, -1),
                                                                 TestType::vec(-1, 3, -1), TestType::vec(-1, -1, 3)});
    const std::vector corners(cell.vertices().begin(), cell.vertices().end());
    AnyShape<n, T> walls;
    if constexpr (n == 2) walls = *Chain<2, T>::from_points(corners, {.closed = true});
    else walls = *Mesh<3, T>::from_triangles(corners, std::array{0, 1, 2, 0, 1, 3, 0, 2, 3, 1, 2, 3});

    auto proxy = *HapticProxy<n, T>::from_options({.kinetic_friction = T(GENERATE(0.0, 0.3))});
    Vec<n, T> hand(T(-0.5));
    int touching = 0;
    for (int i = 0; i < 1500; ++i) {
        const auto step = proxy.step(walls, hand, T(0.001));
        touching += step.touching ? 1 : 0;
        for (std::size_t face = 0; face < cell.face_count(); ++face) {
            const Vec<n, T> normal = cell.face_normal(face);
            T reach = -unbounded<T>;
            for (const auto& corner : corners) reach = math::max(reach, math::dot(corner, normal));
            REQUIRE(math::dot(step.position, normal) < reach);
        }
        hand = i % 30 == 0 ? random.vector<n, T>(-20, 20) : hand + random.vector<n, T>(-0.05, 0.05);
    }
    CHECK(touching >= 1200);  // A proxy that never moved would stay inside too.
}

TEMPLATE_TEST_CASE("a proxy stays out of every kind of shape, and on it while it presses", "[haptics]", ALL_SPACES) {
    using T = typename TestType::Scalar;
    constexpr int n = TestType::dimension;
    int resting = 0;
    for (std::size_t kind = 0; kind < test::Zoo<n, T>::kinds; ++kind) {
        test::Zoo<n, T> zoo(kind);
        const auto specimen = zoo.make(kind, 0.1);
        CAPTURE(specimen.name);
        const auto radius = T(kind % 2 == 0 ? 0 : 0.1);
        auto proxy = *HapticProxy<n, T>::from_options({.radius = radius, .skin = T(0.01)});
        Vec<n, T> hand = zoo.random.template direction<n, T>() * T(9);
        while (contains(specimen.shape, hand)) hand = zoo.random.template direction<n, T>() * T(9);
        for (int i = 0; i < 40; ++i) {
            // Without friction a proxy slides whenever the hand moves, so now and then the hand waits for it.
            for (int wait = 0; wait < (i % 10 == 0 ? 4 : 1); ++wait) {
                const auto step = proxy.step(specimen.shape, hand, T(0.001));
                const T gap = distance(specimen.shape, Sphere<n, T>{step.position, radius}).value;
                REQUIRE(gap > T(0.004));
                if (step.touching && !step.sliding) {
                    CHECK(gap < T(0.012));
                    ++resting;
                }
            }
            hand = i % 10 == 0 ? zoo.point(0.5) : hand + zoo.point(0.02);
        }
    }
    CHECK(resting >= 25);
}

TEMPLATE_TEST_CASE("a wall that jumps between scenes pushes the proxy, and drags it", "[haptics]", ALL_SPACES) {
    using T = typename TestType::Scalar;
    Rig<TestType> rig({.static_friction = T(1), .max_force = T(1000), .max_jump = T(0.5)});
    const ColliderId floor = rig.add_floor();
    CHECK_FALSE(rig.go(0, 0.2).touching);
    rig.world.set_pose(floor, {rig.vec(0, 0.4)});
    CHECK_NEAR(rig.go(0, 0.2).position, rig.vec(0, 0.4 + rig.skin), test::rounding<T>(1e-4));
    rig.world.set_pose(floor, {rig.vec(0.3, 2)});
    CHECK_NEAR(rig.go(0, 0.2).position, rig.vec(0.3, 2 + rig.skin), test::rounding<T>(1e-4));
    rig.world.set_pose(floor, {});
    CHECK_FALSE(rig.go(0, 0.2).touching);

    rig.go(0, -1);
    rig.world.remove(floor);
    CHECK(rig.go(0, -1).force == rig.vec(0, 0));
}

TEST_CASE("a proxy gives no force on a NaN, in a solid at first, or from what it is not to feel", "[haptics]") {
    const double nan = std::numeric_limits<double>::quiet_NaN();
    Rig<test::Space3f> rig({.damping = 5, .max_force = 1000, .filter = {.mask = 1}});
    REQUIRE(rig.world.add(Aabb3f{{-1, -1, -1}, {1, 0, 1}}));
    REQUIRE(rig.world.add(Aabb3f{{-1, 2, -1}, {1, 3, 1}}, {.layers = 2}));
    REQUIRE(rig.world.add(Aabb3f{{-1, 4, -1}, {1, 5, 1}}, {.sensor = true}));
    for (const double y : {-0.5, -0.6, 1.0, 2.5, 4.5}) CHECK(rig.go(0, y).force == Vec3f(0));

    const Vec3f rest = rig.go(0, -0.099).position;
    for (const auto& step : {rig.go(nan, 0), rig.go(0, 1e20), rig.proxy.step(rig.world, {0, -1, 0}, 0)})
        CHECK((step.refused && step.force == Vec3f(0) && step.position == rest));
    CHECK(std::string_view(rig.go(nan, 0).refusal).starts_with("the position"));
    CHECK(std::string_view(rig.proxy.step(rig.world, {0, -1, 0}, 0).refusal).starts_with("time_step"));
    CHECK_NEAR(rig.go(0, -0.199).force, Vec3f(0, 20, 0), 0.01);
    rig.proxy.reset();
    CHECK(rig.go(0, -0.199).force == Vec3f(0));
}

TEST_CASE("bad haptic options are refused by name", "[haptics]") {
    CHECK(HapticProxy3f::from_options({.radius = -1}).error().message() == "radius must be from 0 to max_coordinate");
    CHECK(HapticProxy3f::from_options({.stiffness = 0}).error().message() == "stiffness must not be 0");
    CHECK(HapticProxy3f::from_options({.skin = std::nanf("")}).error().code() == ErrorCode::NotFinite);
    HapticProxy3f proxy;
    CHECK_FALSE(proxy.set_options({.stiffness = 7, .max_force = 0}));
    CHECK(proxy.options().stiffness == 500);
}

TEST_CASE("driving a device from a buffered scene allocates nothing", "[haptics]") {
    struct Device {
        Vec3f position{0, 1, 0};
        Vec3f force{0};
        Vec3f read_position() { return position -= Vec3f(0, 0.1F, 0); }
        void write_force(const Vec3f& written) { force = written; }
    } device;
    Rig<test::Space3f> rig;
    SceneBuffer<World3f> scenes;
    rig.add_floor();
    scenes.publish(rig.world);
    const std::size_t before = test::global_allocations();
    for (int i = 0; i < 20; ++i) rig.proxy.drive(scenes.latest(), device, 0.001F);
    const std::size_t after = test::global_allocations();
    CHECK(after == before);
    CHECK_NEAR(device.force, Vec3f(0, 100.1, 0), 0.01);
}
