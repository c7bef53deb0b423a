#include <graze/graze.hpp>
#include <graze/spaces/spaces.hpp>

#include "core/failing_resource.hpp"
#include "playground.hpp"
#include "support/catch.hpp"
#include "support/near.hpp"
#include "support/random.hpp"
#include "support/spaces.hpp"

using namespace graze;

namespace {

/// A closed room of triangles, 4 across, with a portal between two walls and one from the floor to a third.
void build_room(PortalWorld3f& world) {
    std::vector<Vec3f> corners(8);
    for (std::size_t i = 0; i < 8; ++i) corners[i] = Vec3f(i % 2, i / 2 % 2, i / 4) * 4.0F;
    *world.add(*Mesh3f::from_triangles(corners, {0, 1, 3, 0, 3, 2, 4, 6, 7, 4, 7, 5, 0, 4, 5, 0, 5, 1,
                                                 2, 3, 7, 2, 7, 6, 0, 2, 6, 0, 6, 4, 1, 5, 7, 1, 7, 3}),
               {.motion = Motion::Static});
    const float quarter = math::pi<float> / 2;
    *world.add_portal(*Portal3f::from_openings({{0, 1, 2}, Rotation3f(quarter, {0, 1, 0})}, {{2.5F, 1, 0}}));
    *world.add_portal(*Portal3f::from_openings({{2.8F, 0, 2.8F}, Rotation3f(-quarter, {1, 0, 0})},
                                               {{2, 2.5F, 4}, Rotation3f(quarter * 2, {0, 1, 0})}, {0.8F, 0.8F}));
}

}  // namespace

TEST_CASE("small, thin and fast things that are thrown at portals stay in the room", "[portal][solver]") {
    test::Playground<test::Space3f, PortalWorld3f> stage({}, 0.4);
    build_room(stage.world);
    // The center of the wedge's bounds lies outside it, and so gets behind any wall that it leans on.
    const AnyShape3f wedge = *ConvexHull3f::from_points({{0, 0, 0}, {0.5F, 0, 0}, {0, 0.4F, 0}, {0, 0, 0.6F}});
    const std::array<AnyShape3f, 6> shapes{wedge,
                                           wedge,
                                           Sphere3f{.radius = 0.01F},
                                           Capsule3f{{-0.6F, 0, 0}, {0.6F, 0, 0}, 0.03F},
                                           Aabb3f{{-0.3F, -0.005F, -0.2F}, {0.3F, 0.005F, 0.2F}},
                                           Aabb3f{{-1.1F, -0.05F, -0.1F}, {1.1F, 0.05F, 0.1F}}};
    std::vector<ColliderId> ids;
    ids.reserve(shapes.size());
    for (const AnyShape3f& shape : shapes)
        ids.push_back(stage.add(shape, {{2, 0.5F + 0.5F * static_cast<float>(ids.size()), 2}}));

    test::Random random(2);
    const std::array goals{Vec3f(-1, 1, 2), Vec3f(2.5F, 1, -1), Vec3f(2.8F, -1, 2.8F)};
    std::size_t crossings = 0;
    double furthest = 0;
    for (int frame = 0; frame < 300; ++frame) {
        const ColliderId thrown = ids[random.below(ids.size())];
        const Vec3f aim = goals[random.below(3)] + random.vector<3, float>(-1, 1) - stage.world.pose(thrown).position;
        stage.solver.set_velocity(thrown, math::normalize(aim) * random.uniform<float>(0, 60));
        stage.run(1);
        crossings += stage.solver.crossings().size();
        for (const ColliderId id : ids) {
            const glm::dvec3 offset = glm::abs(glm::dvec3(stage.solver.body(id).center()) - 2.0);
            furthest = std::max({furthest, offset.x, offset.y, offset.z});
        }
    }
    CHECK(furthest < 2.001);
    CHECK(crossings > 50);
}

TEMPLATE_TEST_CASE("a step through a seam or a portal that runs out of memory may be taken again", "[solver][throws]",
                   WrappedWorld3f, PortalWorld3f) {
    test::FailingResource memory;
    const auto make_world = [&] {
        if constexpr (std::same_as<TestType, PortalWorld3f>) {
            PortalWorld3f world({.memory = &memory});
            build_room(world);
            return world;
        } else {
            WrappedWorld3f world(*Wrapping3f::from_periods({4, 0, 4}), {.memory = &memory});
            *world.add(Aabb3f{{0, -1, 0}, {4, 0, 4}}, {.motion = Motion::Static});
            return world;
        }
    };
    test::Playground<test::Space3f, TestType> failing(make_world(), 0.1, &memory);
    const std::array ids{failing.add(Sphere3f{.radius = 0.2F}, {{0.25F, 0.2F, 1.5F}}, {.velocity = {-4, 0, 0}}),
                         failing.add(Sphere3f{.radius = 0.2F}, {{0.5F, 0.2F, 2.5F}}, {.velocity = {-12, 0, 0}})};
    failing.run(1);
    std::size_t failures = 0;
    std::size_t crossings = 0;
    const auto persist = [&](const auto& job) { failures += test::persist(memory, job, [] {}); };
    for (int frame = 0; frame < 6; ++frame) {
        CAPTURE(frame);
        // A snapshot and no spare room make nearly every write allocate.
        failing.world.shrink_to_fit();
        failing.solver.shrink_to_fit();
        auto reference = failing;
        reference.run(1);
        persist([&] { failing.world.update(); });
        const auto snapshot = failing;
        persist([&] { failing.solver.step(failing.world, failing.time_step); });
        crossings += failing.solver.crossings().size();
        for (const ColliderId id : ids) {
            CHECK_NEAR(failing.world.pose(id).position, reference.world.pose(id).position, 1e-4);
            CHECK(failing.solver.body(id).pose == failing.world.pose(id));
        }
    }
    CHECK((failures > 50 && crossings == 2));
}
