#include <cmath>
#include <graze/queries/contact.hpp>
#include <graze/queries/manifold.hpp>
#include <graze/queries/sweep.hpp>
#include <graze/response/depenetrate.hpp>
#include <graze/response/integrate.hpp>
#include <graze/shapes/box.hpp>
#include <graze/shapes/sphere.hpp>

#include "response/mechanics.hpp"
#include "support/catch.hpp"
#include "support/near.hpp"
#include "support/random.hpp"
#include "support/spaces.hpp"

using namespace graze;

namespace {

template <class S>
struct Bench : S {
    static constexpr int n = S::dimension;
    using T = typename S::Scalar;
    using State = BodyState<n, T>;
    using S::vec;

    static State solid(const auto& shape, double mass, const typename S::Vec& velocity) {
        return RigidBody<n, T>::from_shape(shape, {}, {.mass = T(mass), .velocity = velocity})->state();
    }
    static Aabb<n, T> floor() { return {vec(-9, -1, -9), vec(9, 0, 9)}; }
    static Aabb<n, T> crate() { return {vec(-1, 0, -1), vec(1, 0.5, 1)}; }
    static Sphere<n, T> sphere(double x, double y) { return {vec(x, y), T(0.5)}; }
};

}  // namespace

TEMPLATE_TEST_CASE("two spheres bounce as the textbook says", "[resolve]", ALL_SPACES) {
    using B = Bench<TestType>;
    using T = typename B::T;
    for (const double e : {0.0, 0.3, 1.0}) {
        auto a = B::solid(B::sphere(0, 0), 2, B::vec(3, 1));
        auto b = B::solid(B::sphere(1, 0), 6, B::vec(-1, 0));
        const auto impact = resolve(a, b, *contact(B::sphere(0, 0), B::sphere(1, 0)), {.restitution = T(e)});
        const double impulse = (1 + e) * 4 * (2.0 * 6 / 8);
        CHECK_NEAR(a.velocity, B::vec(3 - impulse / 2, 1), 1e-5);
        CHECK_NEAR(b.velocity, B::vec(-1 + impulse / 6, 0), 1e-5);
        CHECK_NEAR(impact.impulse, B::vec(impulse, 0), 1e-5);
        CHECK_NEAR(impact.normal_impulse, impulse, 1e-5);
        CHECK_NEAR(impact.approach_speed, 4, 1e-5);
        CHECK_NEAR(impact.slip, B::vec(0, -1), 1e-5);
        CHECK_NEAR(impact.force(T(0.5)), B::vec(impulse * 2, 0), test::rounding<T>(1e-4));
        CHECK(impact.force(T(0)) == B::vec(0, 0));
        CHECK_NEAR(resolve(a, b, *contact(B::sphere(0, 0), B::sphere(1, 0)), {.restitution = T(e)}).normal_impulse, 0,
                   1e-5);
    }
}

TEMPLATE_TEST_CASE("a box that lands flat sticks within the static cone, and else slides", "[resolve]", ALL_SPACES) {
    using B = Bench<TestType>;
    using T = typename B::T;
    for (const double speed : {0.0, 1.7, 1.9}) {
        typename B::State ground;
        const auto along = B::n == 2 ? B::vec(1, 0) : B::vec(0.6, 0, 0.8);
        auto box = B::solid(B::crate(), 1000, along * T(speed) + B::vec(0, -2));
        const auto impact = resolve(ground, box, manifold(B::floor(), B::crate()),
                                    {.static_friction = T(0.9), .kinetic_friction = T(0.7)});
        CHECK(impact.sliding == (speed > 1.8));
        CHECK_NEAR(box.velocity, along * T(speed > 1.8 ? speed - 1.4 : 0), test::rounding<T>(1e-4));
        CHECK_NEAR(box.angular_velocity, ground.angular_velocity, test::rounding<T>(1e-4));
        CHECK(ground == typename B::State{});
    }
    typename B::State ground;
    auto box = B::solid(B::crate(), 1, B::vec(0, -2));
    resolve(ground, box, manifold(B::floor(), B::crate()), {.restitution = T(0.5)});
    CHECK_NEAR(box.velocity, B::vec(0, 1), 1e-5);
    CHECK_NEAR(box.angular_velocity, ground.angular_velocity, 1e-5);
}

TEMPLATE_TEST_CASE("a sphere that grips leaves rolling", "[resolve]", ALL_SPACES) {
    using B = Bench<TestType>;
    using T = typename B::T;
    typename B::State ground;
    auto sphere = B::solid(B::sphere(0, 0.5), 3, B::vec(7, -10));
    const auto hit = *sweep(B::sphere(0, 1), B::vec(0, -1), B::floor());
    resolve(sphere, ground, hit, {.restitution = T(0.5), .kinetic_friction = T(1)});
    CHECK_NEAR(sphere.velocity, B::vec(B::n == 2 ? 7.0 * 2 / 3 : 5.0, 5), test::rounding<T>(1e-4));
    CHECK_NEAR(sphere.velocity_at(B::vec(0, 0)), B::vec(0, 5), test::rounding<T>(1e-4));
}

TEMPLATE_TEST_CASE("random impacts keep momentum, add no energy and end the approach", "[resolve]", ALL_SPACES) {
    using B = Bench<TestType>;
    using T = typename B::T;
    constexpr int n = B::n;
    test::Random random(1);
    int impacts = 0;
    for (int round = 0; round < 300; ++round) {
        CAPTURE(round);
        const auto rotation = random.rotation<n, T>();
        const Obb<n, T> first{{}, random.vector<n, T>(0.2, 1), rotation};
        const Obb<n, T> second{random.direction<n, T>() * T(0.39), random.vector<n, T>(0.2, 1),
                               round % 2 == 0 ? rotation : random.rotation<n, T>()};
        auto a = B::solid(first, random.uniform(0.1, 10), random.vector<n, T>(-3, 3));
        auto b = B::solid(second, random.uniform(0.1, 10), random.vector<n, T>(-3, 3));
        a.angular_velocity = random.rotation<n, T>().angular();
        const test::Totals before = test::totals(a) + test::totals(b);
        const auto touching = manifold(first, second);
        REQUIRE_FALSE(touching.empty());
        const T kinetic = random.uniform<T>(0, 1);
        const auto impact =
            resolve(a, b, touching, {round % 3 == 0 ? T(1) : random.uniform<T>(0, 1), kinetic * T(1.25), kinetic});

        impacts += impact.normal_impulse > T(0) ? 1 : 0;

        const test::Totals after = test::totals(a) + test::totals(b);
        CHECK_NEAR(after.momentum, before.momentum, test::rounding<T>(1e-3));
        CHECK_NEAR(after.angular_momentum, before.angular_momentum, test::rounding<T>(1e-3));
        CHECK(after.energy <= before.energy * (1 + 1e-4));
        CHECK(math::length(math::reject(impact.impulse, touching.normal)) <=
              impact.normal_impulse * kinetic * T(1.25) + T(1e-4));
        for (const auto& point : touching.points)
            CHECK(math::dot(b.velocity_at(point.point) - a.velocity_at(point.point), touching.normal) >= T(-1e-3));
    }
    CHECK(impacts >= 130);  // The rest were moving apart, and conserve everything anyway.
}

TEMPLATE_TEST_CASE("materials combine by their rules", "[resolve]", ALL_SCALARS) {
    using T = TestType;
    const ContactMaterial<T> rubber{T(0.75), T(1), T(0.5)};
    const ContactMaterial<T> ice{T(0.25), T(0.25), T(0.125)};
    CHECK(combine(rubber, ice) == ContactMaterial<T>{T(0.75), T(0.5), T(0.25)});
    CHECK(combine(ice, rubber) == combine(rubber, ice));
    CHECK(combine(ice, ice) == ice);
    CHECK(combine(rubber, ice, {CombineRule::Average, CombineRule::Minimum}) ==
          ContactMaterial<T>{T(0.5), T(0.25), T(0.125)});
    CHECK(combine(rubber, ice, {CombineRule::Product, CombineRule::Maximum}) ==
          ContactMaterial<T>{T(0.1875), T(1), T(0.5)});
}

TEMPLATE_TEST_CASE("depenetration leaves the slop, the center of mass and the velocities", "[resolve]", ALL_SPACES) {
    using B = Bench<TestType>;
    using T = typename B::T;
    auto a = B::solid(B::sphere(0, 0), 1, B::vec(1, 2));
    auto b = B::solid(B::sphere(0.5, 0), 3, B::vec(0, 0));
    const auto overlap = *contact(B::sphere(0, 0), B::sphere(0.5, 0));
    CHECK_NEAR(depenetrate(a, b, overlap, {.slop = T(0.1)}), 0.4, 1e-6);
    CHECK_NEAR(a.position, B::vec(-0.3, 0), 1e-6);
    CHECK_NEAR(b.position, B::vec(0.6, 0), 1e-6);
    CHECK(a.velocity == B::vec(1, 2));
    CHECK(b.velocity == B::vec(0, 0));
    CHECK_NEAR(depenetrate(a, b, overlap, {.fraction = T(0.5)}), 0.25, 1e-6);
    CHECK(depenetrate(a, b, overlap, {.max_distance = T(0.125)}) == T(0.125));
    CHECK(depenetrate(a, b, overlap, {.slop = T(0.6)}) == T(0));
    CHECK(depenetrate(a, b, overlap, {.slop = T(-1)}) == T(0));
}

TEMPLATE_TEST_CASE("a free body follows its parabola, and keeps its spin's momentum and energy", "[integrate]",
                   ALL_SPACES) {
    using B = Bench<TestType>;
    using T = typename B::T;
    auto body = *RigidBody<B::n, T>::from_shape(Aabb<B::n, T>{B::vec(0, 0, 0), B::vec(2, 1, 0.4)}, {}, {.mass = T(2)});
    body.apply_impulse(B::vec(1, 8, 0.5), B::vec(0, 0.4, 0.1));
    const auto start = body.state();
    const auto spin_of = [](BodyState<B::n, T> state) {
        state.velocity = {};
        return test::totals(state);
    };
    for (int frame = 0; frame < 128; ++frame) {
        body.apply_force(B::vec(4, 0), body.center());
        REQUIRE(integrate(body, B::vec(0, -10), T(1.0 / 64)));
    }
    CHECK_NEAR(body.center(), start.position + B::vec(1 + 4, 8 - 20, 0.5), test::rounding<T>(1e-3));
    CHECK_NEAR(spin_of(body.state()).angular_momentum, spin_of(start).angular_momentum, test::rounding<T>(1e-2));
    CHECK_NEAR(spin_of(body.state()).energy / spin_of(start).energy, 1, 1e-3);
}

TEMPLATE_TEST_CASE("response refuses bad input and changes nothing", "[resolve]", ALL_SPACES) {
    using B = Bench<TestType>;
    using T = typename B::T;
    const T nan = T(std::nan(""));
    const auto touching = manifold(B::floor(), B::crate());
    const auto falling = B::solid(B::crate(), 1, B::vec(0, -1));
    const auto is_refused = [&](typename B::State ground, const auto& where, const ContactMaterial<T>& material,
                                std::string_view cause) {
        auto box = falling;
        const auto impact = resolve(ground, box, where, material);
        return impact.refused && box == falling && std::string_view(impact.refusal).find(cause) != cause.npos;
    };
    CHECK_FALSE(is_refused({}, touching, {}, ""));
    CHECK(is_refused({.inverse_mass = T(-1)}, touching, {}, "first body"));
    CHECK(is_refused({.velocity = typename B::Vec(nan)}, touching, {}, "first body"));
    CHECK(is_refused({}, touching, {.restitution = T(1.5)}, "restitution"));
    CHECK(is_refused({}, touching, {.kinetic_friction = nan}, "friction"));
    CHECK(is_refused({}, Contact<B::n, T>{}, {}, "normal"));

    typename B::State wall;
    typename B::State door{.velocity = B::vec(0, -1)};
    CHECK(resolve(wall, door, touching, {.restitution = T(1)}).impulse == B::vec(0, 0));
    CHECK(depenetrate(wall, door, touching) == T(0));

    using Body = RigidBody<B::n, T>;
    CHECK(Body::from_shape(B::crate(), {}, {.mass = T(-1)}).error().message() == "the mass is negative");
    CHECK_FALSE(Body::from_shape(B::crate(), {}, {.mass = nan}));
    CHECK_FALSE(Body::from_shape(B::crate(), {}, {.linear_damping = T(-1)}));
    Body body = *Body::from_shape(B::crate(), {});
    CHECK_FALSE(integrate(body, B::vec(0, -1), T(0)));
    CHECK_FALSE(integrate(body, B::vec(0, -1), nan));
    CHECK_FALSE(integrate(body, typename B::Vec(nan), T(1)));
    CHECK(body == *Body::from_shape(B::crate(), {}));
}
