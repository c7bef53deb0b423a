// Everyday things are dropped, thrown and shot at everyday ground, with default options, and held to what physics
// allows.

#include "queries/grounds.hpp"
#include "response/mechanics.hpp"
#include "response/yard.hpp"
#include "support/obj_data.hpp"

using namespace graze;
using test::Yard;

namespace {

template <class S>
std::vector<test::Named<S::dimension, typename S::Scalar>> things() {
    constexpr int n = S::dimension;
    using T = typename S::Scalar;
    const auto box = [](double x, double y, double z) { return Aabb<n, T>{-S::vec(x, y, z), S::vec(x, y, z)}; };
    std::vector<test::Named<n, T>> all{{"marble", Sphere<n, T>{.radius = T(0.02)}},
                                       {"die", box(0.03, 0.03, 0.03)},
                                       {"plate", box(0.3, 0.005, 0.3)},
                                       {"wire", box(0.8, 0.001, 0.001)},
                                       {"bat", Capsule<n, T>{S::vec(0, -0.4), S::vec(0, 0.4), T(0.03)}}};
    if constexpr (n == 3) {
        all.push_back({"broom", Cylinder<3, T>{S::vec(0, -0.7), S::vec(0, 0.7), T(0.015)}});
        all.push_back({"lid", Cylinder<3, T>{S::vec(0, -0.005), S::vec(0, 0.005), T(0.15)}});
    }
    for (const auto& body : test::known_bodies<S>()) all.push_back(body);
    return all;
}

/// Follows one body, and checks each step.
template <class S>
struct Watch {
    Yard<S>& yard;
    ColliderId id;
    double allowed = energy() + 0.05 * (energy() - potential()) + 0.5;
    int still = 0;

    [[nodiscard]] auto center() const { return yard.solver.body(id).center(); }
    [[nodiscard]] double potential() const { return yard.gravity * static_cast<double>(center().y); }
    [[nodiscard]] double energy() const { return test::totals(yard.solver.body(id).state()).energy + potential(); }

    /// `crosses(from, to)` says whether its center has gone through something.
    void run(int frames, const auto& crosses) {
        for (int frame = 0; frame < frames && !yard.solver.is_sleeping(id); ++frame) {
            const auto before = center();
            yard.run(1);
            CAPTURE(frame);
            REQUIRE(energy() <= allowed);
            REQUIRE_FALSE(crosses(before, center()));
            const bool has_speed = test::error(yard.velocity(id), yard.vec(0, 0)) > 1;
            still = has_speed && test::error(before, center()) < 1e-4 ? still + 1 : 0;
            REQUIRE(still < 3);
        }
    }
};

/// Whether a line passes through a triangle, by plain geometry.
bool pierces(const std::array<glm::dvec3, 3>& t, const glm::dvec3& from, const glm::dvec3& to) {
    const glm::dvec3 normal = glm::cross(t[1] - t[0], t[2] - t[0]);
    if (glm::dot(from - t[0], normal) * glm::dot(to - t[0], normal) >= 0) return false;
    const auto side = [&](std::size_t i) {
        return glm::dot(glm::cross(t.at(i) - from, t.at((i + 1) % 3) - from), to - from) > 0;
    };
    return side(0) == side(1) && side(1) == side(2);
}

}  // namespace

TEMPLATE_TEST_CASE("what is thrown at the ground stays above it, keeps moving and gains no energy", "[solver]",
                   ALL_SPACES) {
    constexpr int n = TestType::dimension;
    using T = typename TestType::Scalar;
    test::Random random(1);
    const auto grounds = test::Grounds<TestType>(12).all();
    std::size_t count = 0;
    for (const auto& thing : things<TestType>()) {
        for (int round = 0; round < 5; ++round) {
            const auto& ground = grounds[count++ % grounds.size()];
            CAPTURE(thing.name, ground.name, round);
            Yard<TestType> yard({T(round % 3 == 2 ? 0.4 : 0), T(0.6), T(0.5)});
            REQUIRE(yard.world.add(ground.shape, {.motion = Motion::Static}));
            const ColliderId id =
                yard.add(thing.shape, {.pose = {yard.vec(0, 1.2), random.rotation<n, T>()}, .continuous = round >= 3},
                         {.velocity = yard.vec(0, round % 2 == 0 ? -6 : -60) + random.vector<n, T>(-1, 1)});
            bool has_left = false;
            Watch<TestType>{yard, id}.run(60, [&](const auto& /*from*/, auto to) {
                const T height = std::exchange(to.y, T(0));
                has_left = has_left || math::max_abs(to) > T(2);
                return !has_left && height < T(0);
            });
        }
    }
}

TEMPLATE_TEST_CASE("a ball rolls over gentle bumps unbraked, with a margin or without", "[solver]", SOLID_SPACES) {
    using S = TestType;
    using T = typename S::Scalar;
    constexpr std::size_t side = 64;
    std::vector<T> heights;
    for (std::size_t row = 0; row < side; ++row) {
        for (std::size_t column = 0; column < side; ++column)
            heights.push_back(
                T(0.002 * std::sin(0.7 * static_cast<double>(column)) * std::cos(static_cast<double>(row))));
    }
    const auto ground = *HeightField<3, T>::from_heights(heights, side, side);
    for (const double margin : {0.0, 0.2}) {
        for (const bool continuous : {false, true}) {
            Yard<S> yard;
            REQUIRE(yard.world.add(ground, {.motion = Motion::Static}));
            const ColliderId ball = yard.add(
                yard.sphere(0.1), {.pose = {S::vec(2, 0.105, 30.3)}, .margin = T(margin), .continuous = continuous},
                {.velocity = S::vec(10, 0), .angular_velocity = S::vec(0, 0, -100)});
            yard.run(180);
            CAPTURE(margin, continuous);
            // Each valley bends its path by under 0.003, which costs a few millionths of its speed.
            CHECK_NEAR(yard.position(ball).x, 32, 0.3);
        }
    }
}

TEMPLATE_TEST_CASE("nothing leaves a room with thin walls, however fast it flies and spins", "[solver]", ALL_SPACES) {
    constexpr int n = TestType::dimension;
    using T = typename TestType::Scalar;
    test::Random random(2);
    for (const auto& thing : things<TestType>()) {
        for (int round = 0; round < 2; ++round) {
            CAPTURE(thing.name, round);
            Yard<TestType> yard({T(round % 2 == 0 ? 0.5 : 0), T(0.6), T(0.5)});
            for (int face = 0; face < 2 * n; ++face) {
                Aabb<n, T> wall{Vec<n, T>(T(-2)), Vec<n, T>(T(2))};
                (face % 2 == 0 ? wall.max : wall.min)[face / 2] = T(face % 2 == 0 ? -1.999 : 1.999);
                REQUIRE(yard.world.add(wall, {.motion = Motion::Static}));
            }
            const Angular<n, T> spin = Angular<n, T>(random.uniform<T>(-50, 50));
            const ColliderId id =
                yard.add(thing.shape, {.pose = {.rotation = random.rotation<n, T>()}},
                         {.velocity = random.direction<n, T>() * random.uniform<T>(20, 300), .angular_velocity = spin});
            Watch<TestType>{yard, id}.run(
                30, [&](const auto& /*from*/, const auto& to) { return math::max_abs(to) > T(2); });
        }
    }
}

TEMPLATE_TEST_CASE("a tripod that is thrown at the edge of a thin wall gets no leg through it", "[solver]",
                   SOLID_SPACES) {
    using S = TestType;
    using T = typename S::Scalar;
    const auto leg = [](double x, double y, double z) { return Aabb<3, T>{{}, S::vec(x, y, z)}; };
    const auto tripod =
        *Compound<3, T>::from_children({{leg(0.6, 0.08, 0.08)}, {leg(0.08, 0.6, 0.08)}, {leg(0.08, 0.08, 0.6)}});
    test::Random random(4);
    for (int round = 0; round < 400; ++round) {
        World<3, T> world;
        Solver<3, T> solver;
        REQUIRE(world.add(Aabb<3, T>{S::vec(0, -50, -50), S::vec(0.002, 50, 0)}, {.motion = Motion::Static}));
        const Vec<3, T> velocity = (S::vec(1, 0, 0) + random.vector<3, T>(-0.6, 0.6)) * T(20 + round % 50);
        const Vec<3, T> start = S::vec(0, 0, random.uniform<double>(-0.4, 0.2)) - velocity / velocity.x;
        const ColliderId id = *world.add(tripod, {.pose = {start, random.rotation<3, T>()}});
        REQUIRE(solver.add(world, id, {.velocity = velocity, .angular_velocity = random.vector<3, T>(-8, 8)}));
        double deepest = 0;  // Of the places where the middle line of a leg crosses the wall, from its edge.
        for (int frame = 0; frame < 10; ++frame) {
            world.update();
            solver.step(world, T(1.0 / 60));
            const glm::dvec3 hub(world.pose(id).to_world(S::vec(0.04, 0.04, 0.04)));
            for (const auto& end : {S::vec(0.56, 0.04, 0.04), S::vec(0.04, 0.56, 0.04), S::vec(0.04, 0.04, 0.56)}) {
                const glm::dvec3 foot(world.pose(id).to_world(end));
                if (hub.x * foot.x < 0) deepest = std::max(deepest, -glm::mix(hub.z, foot.z, hub.x / (hub.x - foot.x)));
            }
        }
        CAPTURE(round);
        CHECK(deepest < 0.02);
    }
}

TEMPLATE_TEST_CASE("what is thrown about a real level passes through none of it", "[solver][data]", SOLID_SPACES) {
    using T = typename TestType::Scalar;
    const auto data = test::read_mesh("level.obj");
    if (!data) return;
    const std::vector<Vec<3, T>> vertices(data->vertices.begin(), data->vertices.end());
    const auto level = *Mesh<3, T>::from_triangles(vertices, data->indices);
    test::Random random(3);
    for (const auto& thing : things<TestType>()) {
        // The center of a table is in the air between its legs.
        if (!contains(thing.shape, mass_properties(thing.shape).center)) continue;
        for (int round = 0; round < 2;) {
            const Pose<3, T> pose{vertices[random.below(vertices.size())] + Vec<3, T>(T(0), T(1.5), T(0)),
                                  random.rotation<3, T>()};
            if (overlaps(level, placed(thing.shape, pose))) continue;
            CAPTURE(thing.name, round++);
            Yard<TestType> yard;
            REQUIRE(yard.world.add(level, {.motion = Motion::Static}));
            const ColliderId id = yard.add(thing.shape, {.pose = pose},
                                           {.velocity = random.vector<3, T>(-1, 1) * random.uniform<T>(0, 30)});
            Watch<TestType>{yard, id}.run(90, [&](const Vec<3, T>& from, const Vec<3, T>& to) {
                bool found = false;
                for_each_triangle(level, Aabb<3, T>{from, from}.merged(to),
                                  [&](const Triangle<3, T>& t, std::uint32_t, std::uint32_t) {
                                      found = found || pierces({t.a, t.b, t.c}, from, to);
                                  });
                // A path that bends round a corner within a step has a chord that cuts it.
                return found && yard.solver.impacts().size() < 2;
            });
        }
    }
}
