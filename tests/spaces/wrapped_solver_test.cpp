#include <graze/graze.hpp>
#include <graze/spaces/wrapped/wrapped_world.hpp>
#include <set>

#include "copies.hpp"
#include "core/counting_resource.hpp"
#include "playground.hpp"
#include "support/catch.hpp"
#include "support/near.hpp"
#include "support/spaces.hpp"

using namespace graze;

namespace {

/// The same scene twice: in a world that wraps every 8 units on the level axes, and in an endless plain one.
template <class S>
struct Twins {
    static constexpr int n = S::dimension;
    using T = typename S::Scalar;
    using V = typename S::Vec;

    explicit Twins(double friction = 0.5)
        : wrapped(WrappedWorld<n, T>(*Wrapping<n, T>::from_periods(S::vec(8, 0, 8))), friction), plain({}, friction) {}

    void both(const auto& act) {
        act(wrapped);
        act(plain);
    }

    /// In the wrapped world it is one period wide, so that its ends meet at the seam.
    void add_floor() {
        *wrapped.world.add(Aabb<n, T>{S::vec(0, -1, 0), S::vec(8, 0, 8)}, {.motion = Motion::Static});
        *plain.world.add(Aabb<n, T>{S::vec(-8, -1, -8), S::vec(24, 0, 24)}, {.motion = Motion::Static});
    }

    ColliderId add_box(const V& position, const BodyOptions<n, T>& options = {}) {
        plain.add(test::box_of<S>(0.5), {position}, options);
        return wrapped.add(test::box_of<S>(0.5), {position}, options);
    }

    void run(int frames) {
        both([&](auto& stage) { stage.run(frames); });
    }

    /// How far apart a collider is in the two, apart from whole periods.
    [[nodiscard]] double error(ColliderId id) const {
        const V position = wrapped.world.pose(id).position;
        REQUIRE(wrapped.world.wrapping().wrap(position) == position);
        return test::error(wrapped.world.wrapping().difference(position, plain.world.pose(id).position), V{});
    }

    test::Playground<S, WrappedWorld<n, T>> wrapped;
    test::Playground<S, World<n, T>> plain;
};

}  // namespace

TEMPLATE_TEST_CASE("a stack that straddles the seam stands and sleeps as in a plain world", "[wrapped][solver]",
                   ALL_SPACES) {
    Twins<TestType> twins;
    twins.add_floor();
    std::vector<ColliderId> boxes;
    for (int level = 0; level < 5; ++level) {
        const double aside = level % 2 == 0 ? 0.1 : -0.1;
        boxes.push_back(twins.add_box(TestType::vec(8 + aside, 0.5 + level * 1.01, 8 - aside)));
    }
    twins.run(100);
    for (const ColliderId box : boxes) {
        CHECK(twins.error(box) < 2e-3);
        CHECK(twins.wrapped.solver.is_sleeping(box));
    }
    CHECK(twins.wrapped.world.contacts().size() == 5);

    // The lowest is on the other side of the seam than the next, which must learn that it has gone.
    twins.both([&](auto& stage) { stage.world.remove(boxes[0]); });
    twins.run(60);
    CHECK_NEAR(twins.wrapped.world.pose(boxes[4]).position.y, 3.5, 0.02);
}

TEMPLATE_TEST_CASE("a box slides over the seam without a jolt or an event", "[wrapped][solver]", ALL_SPACES) {
    Twins<TestType> twins(0.05);
    twins.add_floor();
    const ColliderId box = twins.add_box(TestType::vec(6.5, 0.499, 7), {.velocity = TestType::vec(3, 0, 1.5)});
    twins.run(2);
    std::size_t crossings = 0;
    for (int frame = 0; frame < 60; ++frame) {
        twins.run(1);
        const auto& solver = twins.wrapped.solver;
        CHECK(twins.wrapped.world.events().empty());
        CHECK_NEAR(solver.body(box).velocity, twins.plain.solver.body(box).velocity, 0.02);
        CHECK(solver.body(box).pose == twins.wrapped.world.pose(box));
        CHECK_NEAR(solver.start_pose(box).position, solver.body(box).pose.position, 0.06);
        for (const auto& impact : solver.impacts())
            CHECK(twins.wrapped.world.wrapping().wrap(impact.point) == impact.point);
        crossings += solver.crossings().size();
    }
    CHECK(twins.error(box) < 0.01);
    CHECK(crossings == TestType::dimension - 1);
}

TEMPLATE_TEST_CASE("a fast body meets a thin wall beyond the seam", "[wrapped][solver]", ALL_SPACES) {
    constexpr int n = TestType::dimension;
    using T = typename TestType::Scalar;
    const double speed = GENERATE(30.0, 300.0, 3000.0);
    test::Playground<TestType, WrappedWorld<n, T>> stage(
        WrappedWorld<n, T>(*Wrapping<n, T>::from_periods(TestType::vec(8, 0, 8))), 0);
    stage.solver.set_gravity({});
    const ColliderId wall =
        *stage.world.add(Aabb<n, T>{TestType::vec(0.2, -9, 0), TestType::vec(0.21, 9, 8)}, {.motion = Motion::Static});
    const ColliderId bullet = stage.add(Sphere<n, T>{.radius = T(0.02)}, {TestType::vec(7.3, 0, 7.9)},
                                        {.velocity = TestType::vec(speed, 0, speed / 3)});
    bool has_begun = false;
    for (int frame = 0; frame < 6; ++frame) {
        stage.run(1);
        for (const ContactEvent& event : stage.world.events()) has_begun = has_begun || event.a == wall;
    }
    CHECK_NEAR(stage.world.pose(bullet).position.x, 0.18, 2e-3);
    CHECK_NEAR(stage.solver.body(bullet).velocity, TestType::vec(0, 0, speed / 3), speed * 1e-3);
    CHECK(has_begun);
}

TEMPLATE_TEST_CASE("a continuous body strikes another beyond the seam", "[wrapped][solver]", WORLD_SPACES) {
    using T = typename TestType::Scalar;
    Twins<TestType> twins(0);
    const ColliderId box = twins.add_box(TestType::vec(8.9, 0, 4));
    twins.both([&](auto& stage) {
        stage.solver.set_gravity({});
        const Sphere<TestType::dimension, T> ball{.radius = T(0.05)};
        const ColliderId id = *stage.world.add(ball, {.pose = {TestType::vec(6, 0.2, 4)}, .continuous = true});
        *stage.solver.add(stage.world, id, {.mass = T(0.05), .velocity = TestType::vec(200, 0, 0)});
    });
    twins.run(3);
    const auto& struck = twins.wrapped.solver.body(box);
    CHECK(struck.velocity.x > T(5));
    CHECK_NEAR(struck.velocity, twins.plain.solver.body(box).velocity, 0.01);
    CHECK_NEAR(struck.angular_velocity, twins.plain.solver.body(box).angular_velocity, 0.01);
}

TEMPLATE_TEST_CASE("balls on a torus keep their momentum, and stay apart", "[wrapped][solver]", WORLD_SPACES) {
    constexpr int n = TestType::dimension;
    using T = typename TestType::Scalar;
    using V = typename TestType::Vec;
    test::Random random(3);
    test::Playground<TestType, WrappedWorld<n, T>> stage(WrappedWorld<n, T>(*Wrapping<n, T>::from_periods(V(T(3)))),
                                                         0.3);
    stage.solver.set_gravity({});
    stage.solver.set_material(0, {.restitution = T(0.9), .kinetic_friction = T(0.3)});
    std::vector<ColliderId> balls;
    V momentum{};
    for (int i = 0; i < (n == 2 ? 9 : 27); ++i) {
        const BodyOptions<n, T> options{.mass = T(1 + i % 3), .velocity = random.vector<n, T>(-2, 2)};
        const glm::dvec3 cell(glm::ivec3(i % 3, i / 3 % 3, i / 9));
        balls.push_back(stage.add(Sphere<n, T>{.radius = T(0.4)}, {V(cell)}, options));
        momentum += options.velocity * options.mass;
    }
    double least_distance = 1;
    std::size_t impacts = 0;
    for (int frame = 0; frame < 90; ++frame) {
        stage.run(1);
        impacts += stage.solver.impacts().size();
        for (std::size_t i = 0; i < balls.size() && frame % 6 == 0; ++i) {
            for (std::size_t j = 0; j < i; ++j) {
                glm::vec<n, double> apart(stage.world.pose(balls[i]).position - stage.world.pose(balls[j]).position);
                apart -= glm::round(apart / 3.0) * 3.0;
                least_distance = std::min(least_distance, glm::length(apart));
            }
        }
    }
    for (const ColliderId ball : balls)
        momentum -= stage.solver.body(ball).velocity / stage.solver.body(ball).inverse_mass;
    CHECK_NEAR(momentum, V{}, test::rounding<T>(1e-3));
    CHECK(least_distance > 0.78);
    CHECK(impacts > 20);
}

TEMPLATE_TEST_CASE("a platform carries a box over the seam", "[wrapped][solver]", WORLD_SPACES) {
    constexpr int n = TestType::dimension;
    using T = typename TestType::Scalar;
    const bool is_kinematic = GENERATE(false, true);
    Twins<TestType> twins(1);
    const ColliderId box = twins.add_box(TestType::vec(7.6, 0.5, 4), {.velocity = TestType::vec(1.5, 0, 0)});
    ColliderId deck;
    twins.both([&](auto& stage) {
        deck = *stage.world.add(Aabb<n, T>{TestType::vec(-2, -1, -2), TestType::vec(2, 0, 2)},
                                {.pose = {TestType::vec(7, 0, 4)}});
        if (is_kinematic) *stage.solver.add(stage.world, deck, {.mass = T(0), .velocity = TestType::vec(1.5, 0, 0)});
    });
    for (int frame = 1; frame <= 60; ++frame) {
        if (!is_kinematic)
            twins.both([&](auto& stage) { stage.world.set_pose(deck, {TestType::vec(7 + frame * 0.025, 0, 4)}); });
        twins.run(1);
    }
    CHECK(twins.error(box) < 1e-3);
    CHECK(twins.error(deck) < 1e-3);
    CHECK_NEAR(twins.wrapped.world.pose(box).position, TestType::vec(1.1, 0.5, 4), 0.05);
}

TEMPLATE_TEST_CASE("a body of several colliders lies on both sides of the seam", "[wrapped][solver]", WORLD_SPACES) {
    Twins<TestType> twins;
    twins.add_floor();
    std::array<ColliderId, 2> ends;
    twins.both([&](auto& stage) {
        ends = {*stage.world.add(test::box_of<TestType>(0.25), {.pose = {TestType::vec(7.2, 0.6, 4)}, .body = 1}),
                *stage.world.add(test::box_of<TestType>(0.25), {.pose = {TestType::vec(8.7, 0.6, 4)}, .body = 1})};
        *stage.solver.add(stage.world, ends, {.velocity = TestType::vec(4, 0, 0)});
        // At the second collider, which the wrapped world has a period away from the body's center.
        stage.solver.apply_impulse(ends[0], TestType::vec(0, 0.5, 0), stage.world.pose(ends[1]).position);
    });
    twins.run(70);
    CHECK(twins.error(ends[0]) < 0.01);
    CHECK(twins.error(ends[1]) < 0.01);
    CHECK(twins.wrapped.world.pose(ends[0]).position.x < typename TestType::Scalar(4));

    twins.both([&](auto& stage) { stage.world.teleport(ends[1], {TestType::vec(8.5, 0.25, 4)}); });
    twins.run(5);
    CHECK_NEAR(twins.wrapped.world.pose(ends[0]).position, TestType::vec(7, 0.25, 4), 0.01);
    twins.both([&](auto& stage) { stage.world.remove(ends[0]); });
    twins.run(5);
    CHECK_NEAR(twins.wrapped.solver.body(ends[1]).pose.position, TestType::vec(0.5, 0.25, 4), 0.01);
}

TEST_CASE("a modifier sees the ids of a wrapped world, and drives a belt over the seam", "[wrapped][solver]") {
    Twins<test::Space3f> twins;
    twins.add_floor();
    const ColliderId box = twins.add_box({7.5F, 0.5F, 0.1F});
    twins.both([&](auto& stage) {
        for (int frame = 0; frame < 60; ++frame) {
            stage.world.update();
            stage.solver.step(stage.world, stage.time_step, [&](SolverContact3f& contact) {
                contact.surface_velocity = {contact.b == box ? 1.0F : -9.0F, 0, 0};
                return true;
            });
        }
    });
    CHECK(twins.error(box) < 0.01);
    CHECK_NEAR(twins.wrapped.solver.body(box).velocity, Vec3f(1, 0, 0), 1e-3);
}

TEST_CASE("a wrapped heap has the same bits on any executor and after a rollback, and allocates nothing",
          "[wrapped][solver]") {
    test::CountingResource memory;
    test::Playground<test::Space3f, WrappedWorld3f> stage(
        WrappedWorld3f(*Wrapping3f::from_periods({3, 0, 3}), {.memory = &memory}), 0.5, &memory);
    *stage.world.add(HalfSpace3f{.normal = {0, 1, 0}}, {.motion = Motion::Static});
    test::Random random(5);
    for (int i = 0; i < 36; ++i) {
        stage.add(test::box_of<test::Space3f>(0.28), {Vec3f(i % 3, 1 + i / 9, i / 3 % 3), random.rotation<3, float>()},
                  {.velocity = random.vector<3, float>(-2, 2)});
    }
    stage.run(20);
    const auto saved = stage;
    const auto replay = [&](const auto& executor) {
        stage = saved;
        stage.run(25, executor);
        return std::pair(stage.world.checksum(), stage.solver.checksum());
    };
    const auto first = replay(SerialExecutor{});
    CHECK(replay(test::BackwardExecutor{}) == first);
    replay(SerialExecutor{});
    const std::size_t before = memory.allocations;
    CHECK(replay(SerialExecutor{}) == first);
    CHECK(memory.allocations == before);
}

TEMPLATE_TEST_CASE("a character pushes a box over the seam", "[wrapped][solver]", WORLD_SPACES) {
    constexpr int n = TestType::dimension;
    using T = typename TestType::Scalar;
    Twins<TestType> twins(0.3);
    twins.add_floor();
    const ColliderId box = twins.add_box(TestType::vec(7.5, 0.5, 4), {.mass = T(20)});
    ColliderId walker;
    twins.both([&](auto& stage) {
        const Capsule<n, T> shape{TestType::vec(0, 0.3, 0), TestType::vec(0, 1.4, 0), T(0.3)};
        const auto start = TestType::vec(6.6, 0.01, 4);
        walker = *stage.world.add(shape, {.pose = {start}});
        std::array people{Character<n, T>{.shape = shape, .collider = walker, .step = {.position = start}}};
        for (int frame = 0; frame < 100; ++frame) {
            people[0].velocity = TestType::vec(1.5, -1, 0);
            move_characters(stage.world, stage.solver, people, stage.time_step);
            stage.run(1);
        }
    });
    CHECK(twins.plain.world.pose(walker).position.x > T(8.5));
    CHECK(twins.error(box) < 0.03);
    CHECK(twins.error(walker) < 0.03);
}

TEST_CASE("a body that the solver takes over the seam starts its move beside its end", "[wrapped][solver]") {
    Twins<test::Space3f> twins;
    twins.wrapped.solver.set_gravity({});
    const ColliderId box = twins.add_box({7.95F, 0, 4}, {.mass = GENERATE(0.0F, 1.0F), .velocity = {6, 0, 0}});
    twins.wrapped.run(1);
    std::vector<Vec3f> moves;
    const QueryFilter all;
    detail::CharacterAccess::with_scene<3, float>(twins.wrapped.world, all, [&](const auto& scene) {
        for (const float x : {0.0F, 8.0F}) {
            scene.for_each_moved({{x, 0, 4}, {x, 0, 4}}, detail::this_frame, [&](const auto& seen) {
                CHECK(seen.id == box);
                CHECK_NEAR(seen.pose.position.x, x + 0.05F, 1e-5);
                moves.push_back(seen.pose.position - seen.start->position);
            });
        }
    });
    REQUIRE(moves.size() == 2);
    for (const Vec3f& move : moves) CHECK_NEAR(move, Vec3f(0.1F, 0, 0), 1e-5);
}

TEST_CASE("an edit of tiles wakes and lifts what lies on them across the seam", "[wrapped][solver]") {
    test::Playground<test::Space2f, WrappedWorld2f> stage(WrappedWorld2f(*Wrapping2f::from_periods({8, 0})), 0.5);
    std::vector<int> cells(32, 0);
    std::fill_n(cells.begin(), 16, 1);
    // The grid reaches half a period out of the cell, so its first columns appear at x = 4 and beyond.
    const ColliderId ground =
        *stage.world.add(*TileGrid2f::from_cells(cells, {8, 4}, {.origin = {-4, -2}}), {.motion = Motion::Static});
    const ColliderId box = stage.add(test::box_of<test::Space2f>(0.3), {{6.5F, 0.3F}});
    stage.run(45);
    REQUIRE(stage.solver.is_sleeping(box));
    REQUIRE(stage.world.set_tile(ground, {2, 1}, 0));
    stage.run(70);
    CHECK_NEAR(stage.world.pose(box).position, Vec2f(6.5F, -0.7F), 0.01);
    REQUIRE(stage.world.set_tile(ground, {2, 1}, 1));
    stage.run(3);
    CHECK_NEAR(stage.world.pose(box).position, Vec2f(6.5F, 0.3F), 0.02);
    CHECK_FALSE(stage.world.set_tile(box, {0, 0}, 1));
}

TEST_CASE("a shape that is far from its own origin is met in the cell", "[wrapped][solver]") {
    test::Playground<test::Space2f, WrappedWorld2f> stage(WrappedWorld2f(*Wrapping2f::from_periods({8, 0})), 0.5);
    const ColliderId shelf = *stage.world.add(Aabb2f{{402, -1}, {404, 0}}, {.motion = Motion::Static});
    const ColliderId box = stage.add(test::box_of<test::Space2f>(0.3), {{3, 0.5F}});
    stage.run(30);
    CHECK_NEAR(stage.world.pose(box).position, Vec2f(3, 0.3F), 0.01);
    CHECK(stage.world.raycast({{-3, -0.5F}, {1, 0}})->collider == shelf);
    REQUIRE(stage.world.contacts().size() == 1);
    CHECK(stage.world.contacts()[0].manifolds[0].offset_b == Vec2f(400, 0));
}

TEMPLATE_TEST_CASE("further wrapped queries are those of a world of copies", "[wrapped]", WORLD_SPACES) {
    constexpr int n = TestType::dimension;
    using T = typename TestType::Scalar;
    test::Copies<n, T> scene(n == 2 ? 3U : 5U, 21);
    World<n, T> copies = scene.unwrapped(3);
    std::size_t count = 0;
    for (int i = 0; i < 12; ++i) {
        CAPTURE(i);
        const auto start = scene.position();
        const auto translation = scene.random.template direction<n, T>() * T(9);
        const auto turn = scene.random.template rotation<n, T>();
        const auto survey = [&](const auto& world, const Vec<n, T>& at) {
            std::multiset<std::pair<std::uint64_t, double>> found;
            const auto note = [&](std::uint64_t kind, std::uint64_t user, T value) {
                found.emplace(kind * 100 + user, static_cast<double>(value));
            };
            const Sphere<n, T> ball{at, T(0.7)};
            world.sweep_all(ball, translation, [&](const auto& hit) { note(0, hit.user, hit.t); });
            world.swing_all(Capsule<n, T>{{}, TestType::vec(1, 0, 0), T(0.1)}, {at}, {at + translation / T(4), turn},
                            [&](const auto& hit) { note(1, hit.user, hit.t); });
            world.for_each_contact(ball, T(0.1), [&](ColliderId id, const Manifold<n, T>& manifold) {
                note(2, world.user(id), manifold.deepest().depth);
                note(3, world.user(id), math::distance(manifold.deepest().point_a, at));
            });
            world.for_each_overlapping_part(ball, [&](ColliderId id, std::uint32_t, std::uint32_t) {
                if (!found.contains({400 + world.user(id), 0})) note(4, world.user(id), T(0));
            });
            return std::vector(found.begin(), found.end());
        };
        const auto found = survey(scene.wrapped, start);
        const auto expected = survey(copies, scene.in_cell(start));
        REQUIRE(found.size() == expected.size());
        for (std::size_t k = 0; k < found.size(); ++k) {
            CHECK(found[k].first == expected[k].first);
            CHECK_NEAR(found[k].second, expected[k].second, 2e-3);
        }
        count += found.size();
    }
    CHECK(count > 60);
}

TEST_CASE("a wrapped world takes batches and new options", "[wrapped]") {
    WrappedWorld3f world(*Wrapping3f::from_periods({8, 0, 0}));
    const auto field = *HeightField3f::from_heights(std::vector<float>(81, 0), 9, 9);
    std::vector<ColliderDefinition3f> batch{{field, {.motion = Motion::Static}},
                                            {Sphere3f{.radius = 0.5F}, {.pose = {{-0.1F, 0.6F, 4}}}},
                                            {Sphere3f{.radius = 9}}};
    CHECK(world.add_all(batch).error().message() == "on axis 0 the collider is more than two periods wide");
    batch.pop_back();
    std::array<ColliderId, 2> ids;
    REQUIRE((world.size() == 0 && world.add_all(batch, ids)));
    world.update();
    CHECK(world.contacts().empty());

    // The ball is at x = 7.9, and only its far side is over the samples that rise.
    REQUIRE(world.set_heights(ids[0], {1, 3}, 1, {2, 2, 2}));
    ColliderOptions3f options = world.options(ids[1]);
    options.user = 7;
    options.pose.position.x = 15.95F;
    REQUIRE(world.set_options(ids[1], options));
    world.update();
    std::vector<Vec3f> offsets;
    world.for_each_contact(ids[1], [&](const WrappedContact3f& contact) {
        if (contact.user_b == 7) offsets.push_back(contact.manifolds[0].offset_b);
    });
    CHECK(offsets == std::vector{Vec3f(-8, 0, 0)});

    std::size_t triangles = 0;
    world.for_each_triangle({{15.6F, -1, 0.4F}, {16.4F, 0.1F, 0.6F}},
                            [&](ColliderId, const Triangle3f& face, auto, auto) {
                                triangles += face.a.x >= 15 && face.a.x <= 17 ? 1U : 100U;
                            });
    CHECK(triangles == 4);
    const std::array poses{Pose3f{}, Pose3f{{-4, 5, 4}}};
    CHECK((world.set_poses(ids, poses) && !world.set_poses(ids, std::span(poses).first(1))));
    CHECK(world.pose(ids[1]).position == Vec3f(4, 5, 4));
}
