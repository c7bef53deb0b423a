// Steps with so many bodies that the solver cuts them into regions.

#include <graze/spaces/wrapped/wrapped_world.hpp>
#include <graze/threads/thread_pool.hpp>

#include "response/yard.hpp"
#include "spaces/playground.hpp"
#include "support/catch.hpp"
#include "support/near.hpp"
#include "support/random.hpp"
#include "support/spaces.hpp"

using namespace graze;
using test::Yard;

namespace {

/// Enough for four leaves, and a few over.
template <class S>
constexpr int many = (S::dimension == 2 ? 4096 : 1024) / (std::same_as<typename S::Scalar, Fixed> ? 8 : 1) + 7;

/// Of body `i` in four layers with `side` bodies to a row.
template <class S>
glm::dvec3 cell_of(int i, int side) {
    return S::dimension == 2 ? glm::ivec3(i / 4, i % 4, 0) : glm::ivec3(i / 4 % side, i % 4, i / 4 / side);
}

}  // namespace

TEMPLATE_TEST_CASE("a large heap has the same bits on any threads, and on a copy", "[solver][threads]", ALL_SPACES) {
    using T = typename TestType::Scalar;
    constexpr int n = TestType::dimension;
    Yard<TestType> alone({T(0.2), T(0.6), T(0.5)});
    *alone.world.add(HalfSpace<n, T>{alone.vec(0, 1), T(0)}, {.motion = Motion::Static});
    test::Random random(4);
    for (int i = 0; i < many<TestType>; ++i) {
        const glm::dvec3 place = cell_of<TestType>(i, 16) * 0.45;
        const auto shape = i % 3 == 0 ? AnyShape<n, T>(alone.sphere(0.26)) : alone.box(0.2, 0.2);
        // The heavy ones give their islands more substeps, and the kinematic ones have no rows.
        alone.add(shape, {.pose = {alone.vec(place.x, 0.25 + place.y, place.z), random.rotation<n, T>()}},
                  {.mass = T(i % 404 == 3 ? 30 : 1)});
        if (i % 200 == 0)
            alone.add(alone.box(0.2, 0.2), {.pose = {alone.vec(place.x, 3, place.z)}},
                      {.mass = T(0), .velocity = alone.vec(0, -8)});
    }
    Yard<TestType> shared = alone;
    Yard<TestType> backward = alone;
    ThreadPool pool(3);
    for (int frame = 0; frame < 8; ++frame) {
        if (frame == 4) backward = alone;
        alone.run(1);
        shared.world.update(pool);
        shared.solver.step(shared.world, T(1.0 / 60), pool);
        backward.world.update();
        backward.solver.step(backward.world, T(1.0 / 60), test::BackwardExecutor{});
        REQUIRE(shared.solver.checksum() == alone.solver.checksum());
        REQUIRE(backward.solver.checksum() == alone.solver.checksum());
    }
    CHECK(std::ssize(alone.solver.impacts()) > many<TestType> / 2);
}

TEMPLATE_TEST_CASE("stacks stand where regions cut them, and the floor bears their weight", "[solver]", test::Space3f,
                   test::Space3x) {
    // They are higher than their yard is wide, so the cuts are level.
    constexpr int height = 12;
    const int count = many<TestType> / 2 / height + 1;
    Yard<TestType> yard;
    yard.solver = Solver<3, typename TestType::Scalar>(
        {.gravity = yard.vec(0, -yard.gravity), .time_to_sleep = unbounded<typename TestType::Scalar>});
    const ColliderId floor = yard.add_floor();
    std::vector<std::pair<ColliderId, typename TestType::Vec>> boxes;
    for (int i = 0; i < count * height; ++i) {
        const glm::dvec3 cell = glm::ivec3(i / height % 7, i % height, i / height / 7);
        const auto home = yard.vec(1.2 * cell.x, 0.5 + cell.y, 1.2 * cell.z);
        boxes.emplace_back(yard.add(yard.box(0.5, 0.5), {.pose = {home}}), home);
    }
    yard.run(90);
    double furthest = 0;
    for (const auto& [id, home] : boxes) furthest = std::max(furthest, test::error(yard.position(id), home));
    CHECK(furthest < 0.02);
    double impulse = 0;
    for (const auto& impact : yard.solver.impacts())
        impulse += impact.a == floor ? static_cast<double>(impact.normal_impulse) : 0;
    CHECK_NEAR(impulse * 60 / (count * height * yard.gravity), 1.0, 0.01);
}

TEMPLATE_TEST_CASE("a crowd keeps its momentum across regions and seams", "[wrapped][solver]", ALL_SPACES) {
    using T = typename TestType::Scalar;
    constexpr int n = TestType::dimension;
    constexpr int side = n == 2 ? many<TestType> / 4 : 4;
    constexpr int count = many<TestType> / (4 * side) * (4 * side);
    const auto periods = TestType::vec(side, 0, n == 2 ? 0 : count / 4 / side);
    test::Playground<TestType, WrappedWorld<n, T>> stage(WrappedWorld<n, T>(*Wrapping<n, T>::from_periods(periods)),
                                                         0.5);
    test::Random random(2);
    std::vector<ColliderId> ids;
    ids.reserve(count);
    for (int i = 0; i < count; ++i) {
        const glm::dvec3 place = cell_of<TestType>(i, side) + 0.5;
        ids.push_back(stage.add(Sphere<n, T>{{}, T(0.49)}, {TestType::vec(place.x, place.y, place.z)},
                                {.velocity = random.vector<n, T>(-3, 3)}));
    }
    const auto momentum = [&] {
        double sum = 0;
        for (const ColliderId id : ids) sum += static_cast<double>(stage.solver.body(id).velocity.x);
        return sum;
    };
    const double before = momentum();
    auto backward = stage;
    stage.run(6);
    backward.run(6, test::BackwardExecutor{});
    CHECK(std::ssize(stage.solver.impacts()) > count / 8);
    CHECK_NEAR(momentum(), before, 0.01);
    CHECK(backward.solver.checksum() == stage.solver.checksum());
}

TEMPLATE_TEST_CASE("a pile that a ball wakes joins the regions of a crowd", "[solver]", test::Space3f) {
    Yard<TestType> yard;
    yard.add_floor();
    std::vector<ColliderId> pile;
    pile.reserve(40);
    for (int i = 0; i < 40; ++i) pile.push_back(yard.add(yard.box(0.5, 0.5), {.pose = {yard.vec(i - 20, 0.5)}}));
    yard.run(60);
    REQUIRE(yard.solver.is_sleeping(pile[0]));
    // All in one plane and many in one line, so that the cuts fall among ties.
    for (int i = 0; i < many<TestType>; ++i) {
        const glm::dvec3 cell = glm::ivec3(i % 33, 0, i / 33);
        yard.add(yard.sphere(0.25), {.pose = {yard.vec(cell.x - 16, 0.25, 2 + 0.499 * cell.z)}});
    }
    const ColliderId ball = yard.add(yard.sphere(0.3), {.pose = {yard.vec(0, 1.6)}}, {.velocity = yard.vec(0, -4)});
    yard.run(15);
    CHECK_FALSE(yard.solver.is_sleeping(pile[20]));
    CHECK_NEAR(yard.height(ball), 1.3, 0.01);
    for (const ColliderId id : pile) CHECK_NEAR(yard.height(id), 0.5, 0.01);
}
