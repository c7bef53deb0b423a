// Things with thin limbs tumble over the edges of thin ground, and get no limb through it.

#include <graze/graze.hpp>

#include "response/mechanics.hpp"
#include "response/yard.hpp"
#include "support/catch.hpp"
#include "support/near.hpp"
#include "support/obj_data.hpp"
#include "support/random.hpp"
#include "support/spaces.hpp"

using namespace graze;
using test::Yard;

namespace {

constexpr double thickness = 0.004;

/// The middle line of a limb.
struct Limb {
    glm::dvec3 from;
    glm::dvec3 to;
};

/// A rod, an L, a cross, a U and, in 3D, a tripod.
std::vector<Limb> figure(int index, int dimension) {
    const std::vector<std::vector<Limb>> all{
        {{{-0.6, 0, 0}, {0.6, 0, 0}}},
        {{{0, 0, 0}, {0.8, 0, 0}}, {{0, 0, 0}, {0, 0.4, 0}}},
        {{{-0.4, 0, 0}, {0.4, 0, 0}}, {{0, -0.4, 0}, {0, 0.4, 0}}},
        {{{0, 0, 0}, {0.4, 0, 0}}, {{0, 0, 0}, {0, 0.5, 0}}, {{0.4, 0, 0}, {0.4, 0.5, 0}}},
        {{{0, 0, 0}, {0.6, 0, 0}}, {{0, 0, 0}, {0, 0.6, 0}}, {{0, 0, 0}, {0, 0, 0.6}}}};
    return all.at(static_cast<std::size_t>(index % (dimension + 2)));
}

template <class S>
AnyShape<S::dimension, typename S::Scalar> shape_of(const std::vector<Limb>& limbs, bool is_round) {
    constexpr int n = S::dimension;
    using T = typename S::Scalar;
    using V = typename S::Vec;
    std::vector<typename Compound<n, T>::Child> children;
    for (const auto& [from, to] : limbs) {
        if (is_round) children.push_back({Capsule<n, T>{V(from), V(to), T(thickness / 2)}});
        else children.push_back({Aabb<n, T>{V(from - thickness / 2), V(to + thickness / 2)}});
    }
    if (children.size() == 1) return children[0].shape;
    return *Compound<n, T>::from_children(children);
}

template <class S>
Limb place(const Limb& limb, const Pose<S::dimension, typename S::Scalar>& pose) {
    Limb result{};
    for (int axis = 0; axis < S::dimension; ++axis) {
        result.from[axis] = static_cast<double>(pose.to_world(typename S::Vec(limb.from))[axis]);
        result.to[axis] = static_cast<double>(pose.to_world(typename S::Vec(limb.to))[axis]);
    }
    return result;
}

/// How far a limb would have to move to be out of a triangle, or less than 0.
double piercing(const Limb& limb, const std::array<glm::dvec3, 3>& corners) {
    const glm::dvec3 normal = glm::normalize(glm::cross(corners[1] - corners[0], corners[2] - corners[0]));
    const double from = glm::dot(limb.from - corners[0], normal);
    const double to = glm::dot(limb.to - corners[0], normal);
    if (!(from * to < 0)) return -1;
    const glm::dvec3 crossing = glm::mix(limb.from, limb.to, from / (from - to));
    double depth = std::min(std::abs(from), std::abs(to));
    for (std::size_t i = 0; i < 3; ++i) {
        const glm::dvec3 inward = glm::normalize(glm::cross(normal, corners.at((i + 1) % 3) - corners.at(i)));
        depth = std::min(depth, glm::dot(inward, crossing - corners.at(i)));
    }
    return depth;
}

template <class S>
BodyOptions<S::dimension, typename S::Scalar> tumbling(test::Random& random, const typename S::Vec& velocity) {
    using T = typename S::Scalar;
    if constexpr (S::dimension == 2) return {.velocity = velocity, .angular_velocity = random.uniform<T>(-12, 12)};
    else return {.velocity = velocity, .angular_velocity = random.vector<3, T>(-8, 8)};
}

}  // namespace

TEMPLATE_TEST_CASE("no thin limb goes through a sheet whose edge it falls on", "[solver]", ALL_SPACES) {
    using S = TestType;
    constexpr int n = S::dimension;
    using T = typename S::Scalar;
    const std::array<glm::dvec3, 3> sheet{{{0, 0, -6}, {0, 0, 6}, {6, 0, 0}}};
    test::Random random(1);
    for (int round = 0; round < 120; ++round) {
        Yard<S> yard;
        if constexpr (n == 2) *yard.world.add(Segment<2, T>{{}, S::vec(6, 0)}, {.motion = Motion::Static});
        else
            *yard.world.add(
                *Mesh<3, T>::from_triangles(std::vector<Vec<3, T>>(sheet.begin(), sheet.end()), std::vector{0, 1, 2}),
                {.motion = Motion::Static});
        const std::vector<Limb> limbs = figure(round, n);
        const Pose<n, T> start{S::vec(random.uniform(-0.3, 0.5), 1), random.rotation<n, T>()};
        const ColliderId id = yard.add(shape_of<S>(limbs, round % 3 == 0), {.pose = start},
                                       tumbling<S>(random, S::vec(random.uniform(-1, 1), random.uniform(-15, -2))));
        double deepest = 0;
        for (int frame = 0; frame < 40; ++frame) {
            yard.run(1);
            for (const Limb& limb : limbs)
                deepest = std::max(deepest, piercing(place<S>(limb, yard.world.pose(id)), sheet));
        }
        CAPTURE(round);
        CHECK(deepest <= thickness / 2);
    }
}

TEMPLATE_TEST_CASE("no thin limb goes through a real level", "[solver][data]", SOLID_SPACES) {
    using S = TestType;
    using T = typename S::Scalar;
    const auto data = test::read_mesh("level.obj");
    if (!data) return;
    const std::vector<Vec<3, T>> vertices(data->vertices.begin(), data->vertices.end());
    const auto level = *Mesh<3, T>::from_triangles(vertices, data->indices);
    test::Random random(2);
    for (int round = 0; round < 40;) {
        const std::vector<Limb> limbs = figure(round, 3);
        const auto shape = shape_of<S>(limbs, round % 2 == 0);
        const Pose<3, T> start{vertices[random.below(vertices.size())] + S::vec(0, 1.5, 0), random.rotation<3, T>()};
        if (overlaps(level, placed(shape, start))) continue;
        Yard<S> yard;
        *yard.world.add(level, {.motion = Motion::Static});
        const ColliderId id = yard.add(shape, {.pose = start}, tumbling<S>(random, random.vector<3, T>(-8, 8)));
        double deepest = 0;
        for (int frame = 0; frame < 90; ++frame) {
            yard.run(1);
            for (const Limb& own : limbs) {
                const Limb limb = place<S>(own, yard.world.pose(id));
                const Vec<3, T> from(limb.from);
                for_each_triangle(level, Aabb<3, T>{from, from}.merged(Vec<3, T>(limb.to)),
                                  [&](const Triangle<3, T>& t, std::uint32_t, std::uint32_t) {
                                      deepest = std::max(deepest, piercing(limb, {t.a, t.b, t.c}));
                                  });
            }
        }
        CAPTURE(round++);
        CHECK(deepest <= thickness / 2);
    }
}

TEMPLATE_TEST_CASE("a limb that lies on a ledge is held there, though the rest hangs below", "[manifold]",
                   SOLID_SPACES) {
    using S = TestType;
    using T = typename S::Scalar;
    // The top is at y = 0 for x > 0, and the wall at x = 0.
    const std::vector vertices{S::vec(0, 0, -3), S::vec(0, 0, 3), S::vec(3, 0, 0), S::vec(0, -3, 0)};
    const auto ledge = *Mesh<3, T>::from_triangles(vertices, std::vector{0, 1, 2, 1, 0, 3});
    for (const double tilt : {-0.001, 0.0, 0.001}) {
        const auto hook = *Compound<3, T>::from_children(
            {{Capsule<3, T>{S::vec(-0.1, 0.003 + tilt / 3, 0), S::vec(0.3, 0.003 - tilt, 0), T(0.005)}},
             {Capsule<3, T>{S::vec(-0.1, 0.003, 0), S::vec(-0.1, -0.6, 0), T(0.005)}}});
        const auto found = contact(ledge, hook);
        CAPTURE(tilt);
        REQUIRE(found);
        CHECK_NEAR(found->normal, S::vec(0, 1, 0), 0.01);
        CHECK_NEAR(found->depth, 0.002 + std::max(tilt, 0.0), 1e-4);
    }
}

TEMPLATE_TEST_CASE("an edge in the crotch of two limbs holds both", "[manifold]", SOLID_SPACES) {
    using S = TestType;
    using T = typename S::Scalar;
    const std::vector corners{S::vec(0, 0, -3), S::vec(0, 0, 3), S::vec(3, 0, 0)};
    const auto sheet = *Mesh<3, T>::from_triangles(corners, std::vector{0, 1, 2});
    for (const double angle : {0.3, 0.8, 1.2}) {
        // The limbs cross as scissors do, and the edge is 3 mm deep in one and 0.5 mm in the other.
        const glm::dvec3 upper(std::cos(angle), std::sin(angle), 0);
        const glm::dvec3 lower(std::cos(angle - 1.4), std::sin(angle - 1.4), 0);
        const glm::dvec3 joint = -(upper * 0.0095 + lower * 0.007) / std::sin(1.4);
        const glm::dvec3 aside(0, 0, 0.018);
        using V = typename S::Vec;
        const auto fork =
            *Compound<3, T>::from_children({{Capsule<3, T>{V(joint), V(joint + upper), T(0.01)}},
                                            {Capsule<3, T>{V(joint + aside), V(joint + aside + lower), T(0.01)}}});
        std::array<double, 2> depths{};
        for_each_manifold(sheet, fork, [&](const Manifold<3, T>& found) {
            depths.at(found.part_b) = std::max(depths.at(found.part_b), static_cast<double>(found.deepest().depth));
        });
        CAPTURE(angle);
        CHECK_NEAR(depths[0], 0.003, 1e-5);
        CHECK_NEAR(depths[1], 0.0005, 1e-5);
    }
}

TEMPLATE_TEST_CASE("the step after a blow gives no energy back", "[solver]", SOLID_SPACES) {
    using S = TestType;
    using T = typename S::Scalar;
    test::Random random(3);
    for (int round = 0; round < 300; ++round) {
        Yard<S> yard;
        yard.add_floor();
        const Pose<3, T> start{S::vec(0, random.uniform(1.0, 1.2)), random.rotation<3, T>()};
        const ColliderId id = yard.add(yard.box(random.uniform(0.1, 0.5), random.uniform(0.1, 0.5)), {.pose = start},
                                       tumbling<S>(random, S::vec(random.uniform(0, 8), random.uniform(-9, -3))));
        double least = std::numeric_limits<double>::max();
        double gain = 0;
        for (int frame = 0; frame < 25; ++frame) {
            yard.run(1);
            const auto state = yard.solver.body(id).state();
            const double energy = test::totals(state).energy * static_cast<double>(state.inverse_mass) +
                                  Yard<S>::gravity * yard.height(id);
            least = std::min(least, energy);
            gain = std::max(gain, energy - least);
        }
        CAPTURE(round);
        CHECK(gain <= 0.1);  // In J/kg: what a lift of 1 cm takes.
    }
}

TEMPLATE_TEST_CASE("a rod that spins about itself gains no energy as it is pushed out of the ground", "[solver]",
                   SOLID_SPACES) {
    using S = TestType;
    using T = typename S::Scalar;
    World<3, T> world;
    Solver<3, T> solver;
    *world.add(Aabb<3, T>{S::vec(0.3, -1, -1), S::vec(2, 0, 1)}, {.motion = Motion::Static});
    const ColliderId id = *world.add(Capsule<3, T>{S::vec(-0.6, 0, 0), S::vec(0.6, 0, 0), T(0.02)},
                                     {.pose = {.position = S::vec(0, 0.012, 0)}});
    REQUIRE(solver.add(world, id, {.mass = T(1), .angular_velocity = S::vec(200, 0, 0)}));
    const double before = test::totals(solver.body(id).state()).energy;
    for (int frame = 0; frame < 20; ++frame) {
        world.update();
        solver.step(world, T(1.0 / 60));
        REQUIRE(test::totals(solver.body(id).state()).energy <= before * 1.002);
    }
}
