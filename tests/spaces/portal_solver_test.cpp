#include <graze/graze.hpp>
#include <graze/spaces/spaces.hpp>

#include "copies.hpp"
#include "core/counting_resource.hpp"
#include "playground.hpp"
#include "support/catch.hpp"
#include "support/near.hpp"
#include "support/spaces.hpp"

using namespace graze;

namespace {

enum class Ground : std::uint8_t { Boxes, LooseBoxes, TurnedBoxes, Hulls, Facets, HalfSpaces };

/// Two rooms with a door each, 2 wide and 2 high. The first is where x < 0. `plain` has the second where x > 0, behind
/// a wall with a real hole; `linked` has it far away, higher up, and turned about the vertical. Each floor runs on
/// under its wall.
template <class S>
struct Rooms {
    static constexpr int n = S::dimension;
    using T = typename S::Scalar;
    using V = typename S::Vec;
    using P = Pose<n, T>;

    /// The second room's floor is `drop` beneath its door.
    explicit Rooms(Ground ground, double friction = 0.5, double drop = 0) : linked({}, friction), plain({}, friction) {
        away.position = S::vec(-30, ground == Ground::HalfSpaces ? drop : 5, 10);
        if constexpr (n == 3) away.rotation = Rotation<3, T>(T(2), {0, 1, 0});
        const auto facing = [](int sign) {
            if constexpr (n == 2) return P{S::vec(0, 1), Rotation<2, T>(math::pi<T> / T(-2 * sign))};
            else return P{S::vec(0, 1, 0), Rotation<3, T>(math::pi<T> / T(2 * sign), {0, 1, 0})};
        };
        rim = *linked.world.add_portal(*Portal<n, T>::from_openings(facing(-1), away * facing(1)));
        const Motion motion = ground == Ground::LooseBoxes ? Motion::Moving : Motion::Static;
        const auto add = [&](const AnyShape<n, T>& shape, const P& pose) {
            return *linked.world.add(shape, {.pose = pose, .motion = motion, .body = 9});
        };
        near_floor = add(slab(ground, S::vec(-9, -1, -9), S::vec(9, 0, 9), 1), {});
        far_floor = ground == Ground::HalfSpaces
                        ? near_floor
                        : add(slab(ground, S::vec(-9, -1 - drop, -9), S::vec(9, -drop, 9), 1), away);
        near_wall = add(slab(ground, S::vec(0, 0, -9), S::vec(0.1, 6, 9), 0), {});
        far_wall = add(
            slab(ground == Ground::HalfSpaces ? Ground::Boxes : ground, S::vec(-0.1, -drop, -9), S::vec(0, 6, 9), 2),
            away);

        for (const Aabb<n, T>& box : {Aabb<n, T>{S::vec(-9, -9, -9), S::vec(0, 0, 9)},
                                      {S::vec(0, -9, -9), S::vec(9, -drop, 9)},
                                      {S::vec(0, 2, -9), S::vec(0.002, 6, 9)}})
            *plain.world.add(box, {.motion = Motion::Static});
        for (const double side : {-5.0, 5.0}) {
            if (n == 3)
                *plain.world.add(Aabb<n, T>{S::vec(0, 0, side - 4), S::vec(0.002, 2, side + 4)},
                                 {.motion = Motion::Static});
        }
    }

    /// `face` is 0 for the low x, 1 for the top and 2 for the high x. Only that is there, unless it is a box.
    static AnyShape<n, T> slab(Ground ground, V low, V high, int face) {
        if (ground == Ground::HalfSpaces)
            return face == 1 ? HalfSpace<n, T>{S::vec(0, 1, 0), high.y} : HalfSpace<n, T>{S::vec(-1, 0, 0), T(0)};
        if constexpr (n == 3) {
            if (ground == Ground::TurnedBoxes && face == 1)
                return placed(Aabb<n, T>{low, high}, P{.rotation = Rotation<3, T>(T(0.6), {0, 1, 0})});
        }
        if (ground == Ground::Hulls) {
            std::vector<V> corners;
            corners.reserve(8);
            for (unsigned i = 0; i < 1U << unsigned{n}; ++i)
                corners.push_back(
                    detail::generate<V>([&](int axis) { return (i >> axis & 1U) != 0 ? high[axis] : low[axis]; }));
            return *ConvexHull<n, T>::from_points(corners);
        }
        if (ground != Ground::Facets) return Aabb<n, T>{low, high};
        if (face == 0) high.x = low.x;
        if (face == 1) low.y = high.y;
        if (face == 2) low.x = high.x;
        if constexpr (n == 2) {
            return Segment<2, T>{low, high};
        } else {
            const std::vector<V> corners{low, {low.x, low.y, high.z}, high, {high.x, high.y, low.z}};
            return *Mesh<3, T>::from_triangles(corners, {0, 1, 2, 0, 2, 3});
        }
    }

    [[nodiscard]] P folded(const P& pose) const { return pose.position.x > T(0) ? away * pose : pose; }

    /// From where the linked world has something to where the plain one would.
    [[nodiscard]] P unfolding(const V& position) const { return position.x < T(-15) ? away.inverse() : P{}; }

    /// In both worlds, at a pose in the plain one.
    std::array<ColliderId, 2> add(const AnyShape<n, T>& shape, const P& pose, BodyOptions<n, T> options = {}) {
        const ColliderId twin = plain.add(shape, pose, options);
        if (pose.position.x > T(0)) options.velocity = away.rotation * options.velocity;
        return {linked.add(shape, folded(pose), options), twin};
    }

    void run(int frames) {
        linked.run(frames);
        plain.run(frames);
    }

    [[nodiscard]] P pose(ColliderId id) const {
        return unfolding(linked.world.pose(id).position) * linked.world.pose(id);
    }

    [[nodiscard]] V velocity(ColliderId id) const {
        return unfolding(linked.world.pose(id).position).rotation * linked.solver.body(id).velocity;
    }

    /// How far apart a corner of a body is in the two worlds, at most.
    [[nodiscard]] double error(const std::array<ColliderId, 2>& ids) const {
        double most = 0;
        for (const V& corner : {S::vec(0.3, 0.3, 0.3), S::vec(-0.3, 0.3, -0.3), S::vec(0.3, -0.3, -0.3)})
            most =
                std::max(most, test::error(pose(ids[0]).to_world(corner), plain.world.pose(ids[1]).to_world(corner)));
        return most;
    }

    [[nodiscard]] bool touches(ColliderId a, ColliderId b) const {
        bool is_found = false;
        linked.world.for_each_contact(
            a, [&](const auto& contact) { is_found = is_found || contact.a == b || contact.b == b; });
        return is_found;
    }

    test::Playground<S, PortalWorld<n, T>> linked;
    test::Playground<S, World<n, T>> plain;
    P away;
    ColliderId rim, near_floor, far_floor, near_wall, far_wall;
};

Ground any_ground() {
    return GENERATE(Ground::Boxes, Ground::LooseBoxes, Ground::TurnedBoxes, Ground::Hulls, Ground::Facets,
                    Ground::HalfSpaces);
}

}  // namespace

TEMPLATE_TEST_CASE("a crate slides through a portal as through a door", "[portal][solver]", ALL_SPACES) {
    const Ground ground = any_ground();
    CAPTURE(ground);
    Rooms<TestType> rooms(ground, 0.1);
    const auto crate = rooms.add(test::box_of<TestType>(0.4), {TestType::vec(-1, 0.4, 0.2)},
                                 {.velocity = TestType::vec(2.5, 0, -0.3)});
    std::size_t crossings = 0;
    for (int frame = 0; frame < 60; ++frame) {
        CAPTURE(frame);
        rooms.run(1);
        CHECK_NEAR(rooms.velocity(crate[0]), rooms.plain.solver.body(crate[1]).velocity, 0.03);
        CHECK_FALSE((rooms.touches(crate[0], rooms.near_wall) || rooms.touches(crate[0], rooms.far_wall)));
        for (const auto& crossing : rooms.linked.solver.crossings()) {
            CHECK(crossing.body == crate[0]);
            CHECK_NEAR(crossing.transform.position, rooms.away.position, 1e-4);
            ++crossings;
        }
    }
    CHECK(crossings == 1);
    CHECK(rooms.error(crate) < 0.02);
}

TEMPLATE_TEST_CASE("a crate that is halfway through rests on both floors, and sleeps", "[portal][solver]",
                   WORLD_SPACES) {
    constexpr int n = TestType::dimension;
    using T = typename TestType::Scalar;
    const Ground ground = any_ground();
    CAPTURE(ground);
    Rooms<TestType> rooms(ground);
    const auto crate = rooms.add(test::box_of<TestType>(0.4), {TestType::vec(-0.1, 0.45, 0)});
    const auto top = rooms.add(test::box_of<TestType>(0.3), {TestType::vec(0.1, 1.2, 0)});
    rooms.run(30);
    T weight(0);
    for (const WorldImpact<n, T>& impact : rooms.linked.solver.impacts()) {
        const Vec<n, T> point = rooms.unfolding(impact.point).to_world(impact.point);
        CHECK_NEAR(point.x, 0, 0.51);
        if (math::abs(point.x) > T(0.01)) CHECK((point.x > T(0)) == (impact.point.x < T(-15)));
        if (impact.b == crate[0]) weight += impact.impulse.y * T(60);
    }
    CHECK_NEAR(weight, 20, 0.5);
    rooms.run(40);
    CHECK((rooms.error(crate) < 5e-3 && rooms.error(top) < 5e-3));
    CHECK((rooms.linked.solver.is_sleeping(crate[0]) && rooms.linked.solver.is_sleeping(top[0])));
    CHECK((rooms.touches(crate[0], rooms.near_floor) && rooms.touches(crate[0], rooms.far_floor)));
    rooms.linked.world.for_each_contact(top[0], [&](const WorldContact<n, T>& contact) {
        CHECK_NEAR(rooms.linked.world.transform_b(contact).to_world(rooms.linked.world.pose(top[0]).position),
                   rooms.plain.world.pose(top[1]).position, 5e-3);
    });
    CHECK(rooms.touches(crate[0], top[0]));
}

TEMPLATE_TEST_CASE("a crate tips off the sill of a portal that is high on a wall", "[portal][solver]", WORLD_SPACES) {
    const Ground ground = any_ground();
    const double x = GENERATE(-0.1, 0.1);
    CAPTURE(ground, x);
    Rooms<TestType> rooms(ground, 0.5, 1.5);
    const auto crate = rooms.add(test::box_of<TestType>(0.4), {TestType::vec(x, 0.4, 0)});
    rooms.run(40);
    CHECK(rooms.error(crate) < 0.04);
    CHECK((rooms.pose(crate[0]).position.y > typename TestType::Scalar(0.39)) == (x < 0));
}

TEMPLATE_TEST_CASE("bodies push each other through a portal", "[portal][solver]", WORLD_SPACES) {
    using T = typename TestType::Scalar;
    Rooms<TestType> rooms(Ground::Boxes, 0);
    // One of them is halfway through, and asleep, when the other comes from either side.
    const double side = GENERATE(-1.0, 1.0);
    const auto struck = rooms.add(test::box_of<TestType>(0.4), {TestType::vec(-0.1, 0.4, 0)});
    rooms.run(40);
    REQUIRE(rooms.linked.solver.is_sleeping(struck[0]));
    // It strikes within a step. At the very end of one, rounding would give the blow to another step in each twin.
    const auto striker = rooms.add(test::box_of<TestType>(0.4), {TestType::vec(side * 1.21, 0.4, 0)},
                                   {.mass = T(3), .velocity = TestType::vec(side * -2, 0, 0)});
    rooms.run(60);
    CHECK_NEAR(rooms.velocity(struck[0]) + rooms.velocity(striker[0]) * T(3), TestType::vec(side * -6, 0, 0), 0.02);
    CHECK_NEAR(rooms.velocity(struck[0]), rooms.plain.solver.body(struck[1]).velocity, 0.01);
    CHECK(math::abs(rooms.velocity(struck[0]).x) > T(1.4));
    CHECK((rooms.error(struck) < 0.02 && rooms.error(striker) < 0.02));
}

TEMPLATE_TEST_CASE("a body is stopped by the rim, the wall and what is beyond", "[portal][solver]", WORLD_SPACES) {
    constexpr int n = TestType::dimension;
    using T = typename TestType::Scalar;
    const double speed = GENERATE(2.0, 400.0);
    Rooms<TestType> rooms(Ground::Boxes, 0);
    rooms.linked.solver.set_gravity({});
    const auto throw_cube = [&](double half_size, const Vec<n, T>& from, const Vec<n, T>& direction) {
        const ColliderId id = rooms.linked.add(test::box_of<TestType>(half_size), {from},
                                               {.velocity = direction * T(speed), .fixed_rotation = true});
        rooms.linked.run(35);
        const Vec<n, T> end = rooms.pose(id).position;
        rooms.linked.world.remove(id);
        return end;
    };
    CHECK_NEAR(throw_cube(0.3, TestType::vec(-0.1, 1, 0), TestType::vec(0, 1, 0)), TestType::vec(-0.1, 1.7, 0), 0.01);
    CHECK_NEAR(throw_cube(0.3, TestType::vec(-1, 1.8, 0), TestType::vec(1, 0, 0)), TestType::vec(-0.3, 1.8, 0), 0.01);
    CHECK_NEAR(throw_cube(1.2, TestType::vec(-2, 1.3, 0), TestType::vec(1, 0, 0)), TestType::vec(-1.2, 1.3, 0), 0.02);
    *rooms.linked.world.add(Aabb<n, T>{TestType::vec(0.1, 0, -2), TestType::vec(0.11, 2, 2)},
                            {.pose = rooms.away, .motion = Motion::Static});
    CHECK_NEAR(throw_cube(0.3, TestType::vec(-1, 1, 0), TestType::vec(1, 0, 0)), TestType::vec(-0.2, 1, 0), 0.01);
    CHECK_NEAR(throw_cube(0.01, TestType::vec(-1, 1, 0), TestType::vec(1, 0, 0)), TestType::vec(0.09, 1, 0), 2e-3);
}

TEMPLATE_TEST_CASE("a portal turns a body's velocity and spin, and changes neither", "[portal][solver]", ALL_SPACES) {
    constexpr int n = TestType::dimension;
    using T = typename TestType::Scalar;
    test::Random random(GENERATE(1U, 2U));
    const Pose<n, T> entrance = random.pose<n, T>(3);
    const Portal<n, T> portal =
        *Portal<n, T>::from_openings(entrance, {TestType::vec(40, 0, 0), random.rotation<n, T>()});
    const auto outward = entrance.rotation * math::unit_axis<Vec<n, T>>(n - 1);
    BodyOptions<n, T> options{.velocity = outward * T(GENERATE(-3, -90))};
    if constexpr (n == 2) options.angular_velocity = T(3);
    else options.angular_velocity = TestType::vec(1, 2, 3);

    test::Playground<TestType, PortalWorld<n, T>> linked({}, 0.5);
    test::Playground<TestType, World<n, T>> plain({}, 0.5);
    *linked.world.add_portal(portal);
    const auto fly = [&](auto& stage) {
        stage.solver.set_gravity({});
        const ColliderId id = stage.add(Aabb<n, T>{TestType::vec(-0.4, -0.1, -0.2), TestType::vec(0.4, 0.1, 0.2)},
                                        {entrance.position + outward * T(0.6)}, options);
        stage.run(25);
        return stage.solver.body(id);
    };
    const RigidBody<n, T> body = fly(linked);
    const RigidBody<n, T> free = fly(plain);
    const Pose<n, T> through = portal.transform(PortalSide::A);
    const auto corner = TestType::vec(0.4, 0.1, 0.2);
    CHECK_NEAR(body.pose.to_world(corner), through.to_world(free.pose.to_world(corner)), 2e-3);
    CHECK_NEAR(body.velocity, through.rotation * free.velocity, 1e-3);
    if constexpr (n == 2) CHECK_NEAR(body.angular_velocity, 3, 1e-5);
    else CHECK_NEAR(body.angular_velocity, through.rotation * free.angular_velocity, 2e-3);
}

TEST_CASE("a ball falls for ever between a floor and a ceiling, once a portal opens under it", "[portal][solver]") {
    test::Playground<test::Space3f, PortalWorld3f> stage({}, 0.5);
    *stage.world.add(Aabb3f{{-5, -1, -5}, {5, 0, 5}}, {.motion = Motion::Static});
    *stage.world.add(Aabb3f{{-5, 3, -5}, {5, 4, 5}}, {.motion = Motion::Static});
    const ColliderId ball = stage.add(Sphere3f{.radius = 0.2F}, {{0.3F, 0.2F, 0}});
    stage.run(40);
    REQUIRE(stage.solver.is_sleeping(ball));

    const auto chute = [](float x) {
        return *Portal3f::from_openings({{x, 0, 0}, Rotation3f(-math::pi<float> / 2, {1, 0, 0})},
                                        {{x, 3, 0}, Rotation3f(math::pi<float> / 2, {1, 0, 0})});
    };
    const ColliderId rim = *stage.world.add_portal(chute(3));
    stage.run(2);
    REQUIRE((stage.solver.is_sleeping(ball) && stage.world.set_portal(rim, chute(0))));
    stage.solver.set_gravity({0, -400, 0});
    stage.run(60);
    // It has fallen 200, and now goes through twice in each step.
    CHECK_NEAR(stage.solver.body(ball).velocity, Vec3f(0, -400, 0), 0.1);
    CHECK_NEAR(stage.world.pose(ball).position.y, 1.2, 0.02);

    REQUIRE((stage.world.remove(rim) && stage.world.portals().empty() && !stage.world.set_portal(rim, chute(0))));
    stage.run(10);
    CHECK_NEAR(stage.world.pose(ball).position.y, 0.2, 0.01);
}

TEST_CASE("a body of several colliders goes through a portal part by part", "[portal][solver]") {
    Rooms<test::Space3f> rooms(Ground::Boxes, 0.1);
    const auto sledge = [](auto& stage) {
        const std::array ends{
            *stage.world.add(test::box_of<test::Space3f>(0.25), {.pose = {{-1.5F, 0.25F, 0}}, .body = 1}),
            *stage.world.add(test::box_of<test::Space3f>(0.25), {.pose = {{-0.5F, 0.25F, 0.3F}}, .body = 1})};
        *stage.solver.add(stage.world, ends, {.velocity = {2.5F, 0, 0}});
        return ends;
    };
    const std::array ours = sledge(rooms.linked);
    const std::array twins = sledge(rooms.plain);
    for (int stage = 0; stage < 3; ++stage) {
        rooms.run(25);
        CHECK(rooms.error({ours[0], twins[0]}) < 0.02);
        CHECK(rooms.error({ours[1], twins[1]}) < 0.02);
        CHECK((rooms.linked.world.pose(ours[0]).position.x < -15) == (stage > 0));
        CHECK(rooms.linked.world.pose(ours[1]).position.x < -15);
    }
}

TEMPLATE_TEST_CASE("what is halfway through is met on both sides, and not behind the walls", "[portal]", WORLD_SPACES) {
    constexpr int n = TestType::dimension;
    using T = typename TestType::Scalar;
    Rooms<TestType> rooms(Ground::Boxes);
    PortalWorld<n, T>& world = rooms.linked.world;
    const double x = GENERATE(-0.1, 0.1);
    const AnyShape<n, T> shape =
        GENERATE(false, true) ? AnyShape<n, T>(Sphere<n, T>{.radius = T(0.4)}) : test::box_of<TestType>(0.4);
    const ColliderId id = *world.add(
        shape, {.pose = rooms.folded({TestType::vec(x, 1, 0)}), .motion = GENERATE(Motion::Moving, Motion::Static)});
    for (const double side : {-1.0, 1.0}) {
        CAPTURE(x, side);
        const Pose<n, T> room = side > 0 ? rooms.away : Pose<n, T>{};
        const auto start = room.to_world(TestType::vec(side * 2, 1, 0));
        const auto inward = room.rotation * TestType::vec(-side, 0, 0);
        const Sphere<n, T> probe{.radius = T(0.2)};
        const double gap = 1.6 - x * side;

        const auto beam = *raycast_through(world, world.portals(), {start, inward});
        REQUIRE((beam.hit && beam.hit->collider == id));
        CHECK_NEAR(beam.t, gap, 1e-4);
        CHECK_NEAR(beam.hit->normal, -inward, 1e-4);
        const auto cast = *sweep_through(world, world.portals(), placed(probe, Pose<n, T>{start}), inward * T(4));
        REQUIRE((cast.hit && cast.hit->collider == id));
        CHECK_NEAR(cast.t * T(4), gap - 0.2, 1e-4);
        const auto walk = move_character(world, probe, start, inward * T(4), {.skin = T(0.001)});
        CHECK_NEAR(walk.position, start + inward * T(gap - 0.2), 2e-3);
        CHECK_FALSE(character_fits(world, probe, start + inward * T(gap - 0.1)));

        // From the room behind the wall, which is 0.1 thick.
        const auto behind = start + inward * T(4);
        const ColliderId wall = side > 0 ? rooms.far_wall : rooms.near_wall;
        CHECK(raycast_through(world, world.portals(), {behind, -inward})->hit->collider == wall);
        CHECK(sweep_through(world, world.portals(), placed(probe, Pose<n, T>{behind}), inward * T(-4))->hit->collider ==
              wall);
        CHECK_NEAR(move_character(world, probe, behind, inward * T(-4), {.skin = T(0.001)}).position,
                   behind - inward * T(1.7), 2e-3);

        const ColliderId in_front = *world.add(probe, {.pose = {start + inward * T(gap - 0.1)}, .sensor = true});
        const ColliderId in_back = *world.add(probe, {.pose = {start + inward * T(2.35)}});
        world.update();
        CHECK(std::ranges::count_if(world.events(), [&](const ContactEvent& event) {
                  return event.kind == EventKind::Begin && event.a == id && event.b == in_front;
              }) == 1);
        CHECK_FALSE(rooms.touches(id, in_back));
        world.remove(in_front);
        world.remove(in_back);
    }
}

TEMPLATE_TEST_CASE("a character walks through a portal as through a door", "[portal]", ALL_SPACES) {
    constexpr int n = TestType::dimension;
    using T = typename TestType::Scalar;
    const Ground ground = any_ground();
    const double drop = GENERATE(0.0, 0.2);
    CAPTURE(ground, drop);
    Rooms<TestType> rooms(ground, 0.5, drop);
    const Capsule<n, T> body{TestType::vec(0, 0.3, 0), TestType::vec(0, 1.4, 0), T(0.3)};
    CharacterStep<n, T> here{.position = TestType::vec(-1.03, 0.01, 0)};
    CharacterStep<n, T> there = here;
    Rotation<n, T> view;
    for (int frame = 0; frame < 40; ++frame) {
        CAPTURE(frame);
        // In 3D it scrapes along the rim. Then it comes back.
        const auto stride = TestType::vec(frame < 20 ? 0.1 : -0.1, -0.05, frame > 8 && frame < 12 ? 0.3 : 0);
        here = move_character(rooms.linked.world, body, here.position, view * stride,
                              {.step_height = T(0.3), .state = here.state});
        there = move_character(rooms.plain.world, body, there.position, stride,
                               {.step_height = T(0.3), .state = there.state});
        view = here.transform.rotation * view;
        CHECK_NEAR(rooms.unfolding(here.position).to_world(here.position), there.position, 0.02);
        CHECK((here.position.x < T(-15)) == (there.position.x > T(0)));
        CHECK((here.grounded && !here.stuck));
    }
    CHECK(there.position.x < T(-0.5));
}

TEST_CASE("a character that falls into a floor flies out of a wall", "[portal]") {
    PortalWorld3f world;
    *world.add(Aabb3f{{-9, -1, -9}, {9, 0, 9}}, {.motion = Motion::Static});
    *world.add(Aabb3f{{-9, 0, -6}, {9, 9, -5}}, {.motion = Motion::Static});
    *world.add_portal(*Portal3f::from_openings({{}, Rotation3f(-math::pi<float> / 2, {1, 0, 0})}, {{0, 4, -5}}));
    const Capsule3f body{{0, 0.3F, 0}, {0, 1.4F, 0}, 0.3F};
    std::array people{Character3f{
        .shape = body, .collider = *world.add(body), .velocity = {0, -6, 0}, .step = {.position = {0, 0.5F, 0}}}};
    for (int frame = 0; frame < 30; ++frame) move_characters(world, people, 1.0F / 60);
    CHECK_NEAR(people[0].velocity, Vec3f(0, 0, 6), 1e-4);
    CHECK_NEAR(people[0].step.position, Vec3f(0, 3.15F, -3.35F), 1e-3);
    CHECK(world.pose(people[0].collider) == Pose3f{people[0].step.position});
}

TEMPLATE_TEST_CASE("a character pushes a crate through a portal, and follows it", "[portal][solver]", WORLD_SPACES) {
    constexpr int n = TestType::dimension;
    using T = typename TestType::Scalar;
    Rooms<TestType> rooms(Ground::Facets, 0.3);
    const auto crate = rooms.add(test::box_of<TestType>(0.5), {TestType::vec(-0.8, 0.5, 0)}, {.mass = T(20)});
    const auto push = [&](auto& stage) {
        const Capsule<n, T> shape{TestType::vec(0, 0.3, 0), TestType::vec(0, 1.4, 0), T(0.3)};
        const auto start = TestType::vec(-1.7, 0.01, 0);
        const ColliderId id = *stage.world.add(shape, {.pose = {start}});
        std::array people{Character<n, T>{.shape = shape, .collider = id, .step = {.position = start}}};
        Rotation<n, T> view;
        for (int frame = 0; frame < 110; ++frame) {
            people[0].velocity = view * TestType::vec(1.5, -1, 0);
            move_characters(stage.world, stage.solver, people, stage.time_step);
            view = people[0].step.transform.rotation * view;
            stage.run(1);
        }
        CHECK_NEAR(stage.world.pose(id).rotation * TestType::vec(1, 0, 0), TestType::vec(1, 0, 0), 1e-4);
        return people[0].step.position;
    };
    const auto here = push(rooms.linked);
    const auto there = push(rooms.plain);
    CHECK(there.x > T(0.5));
    CHECK_NEAR(rooms.away.to_local(here), there, 0.04);
    CHECK(rooms.error(crate) < 0.04);
}

TEST_CASE("a character rides a platform through a portal", "[portal][solver]") {
    Rooms<test::Space3f> rooms(Ground::Boxes);
    const bool is_kinematic = GENERATE(false, true);
    const double aside = GENERATE(-0.3, 0.3);
    PortalWorld3f& world = rooms.linked.world;
    const ColliderId deck = *world.add(Aabb3f{{-0.6F, -0.1F, -0.6F}, {0.6F, 0, 0.6F}}, {.pose = {{-1.01F, 0.2F, 0}}});
    if (is_kinematic) *rooms.linked.solver.add(world, deck, {.mass = 0, .velocity = {3, 0, 0}});
    const Capsule3f body{{0, 0.3F, 0}, {0, 1.2F, 0}, 0.3F};
    CharacterStep3f ride = move_character(world, body, Vec3f(aside - 1.01, 0.3, 0), {0, -1, 0});
    for (int frame = 1; frame <= 40; ++frame) {
        CAPTURE(is_kinematic, aside, frame);
        const float x = static_cast<float>(frame) * 0.05F - 1.01F;
        if (!is_kinematic) world.set_pose(deck, rooms.folded({{x, 0.2F, 0}}));
        rooms.linked.run(1);
        ride = move_character(world, body, ride.position, {0, -0.05F, 0}, {.state = ride.state});
        REQUIRE((ride.grounded && ride.ground.collider == deck));
        CHECK_NEAR(rooms.unfolding(ride.position).to_world(ride.position), Vec3f(x + aside, 0.2, 0), 0.01);
    }
}

TEST_CASE("a heap in a portal has the same bits on any executor and after a rollback, and allocates nothing",
          "[portal][solver]") {
    test::CountingResource memory;
    const Rooms<test::Space3f> rooms(Ground::Boxes);
    test::Playground<test::Space3f, PortalWorld3f> stage(PortalWorld3f({.memory = &memory}), 0.5, &memory);
    stage.world = rooms.linked.world;
    test::Random random(8);
    for (int i = 0; i < 18; ++i) {
        const Pose3f pose{Vec3f(i % 2, 1 + i / 6, i / 2 % 3 - 1) * 0.55F - Vec3f(0.3F, 0, 0),
                          random.rotation<3, float>()};
        stage.add(test::box_of<test::Space3f>(0.15), rooms.folded(pose), {.velocity = random.vector<3, float>(-2, 2)});
    }
    stage.run(5);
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
