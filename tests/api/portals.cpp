#include <array>
#include <graze/spaces/spaces.hpp>

#include "api.hpp"

namespace api {
namespace {

using namespace graze;

static_assert(SolverWorld<WrappedWorld3f, 3, float> && SolverWorld<PortalWorld3f, 3, float>);

void use_portal_world() {
    PortalWorld<3, float, DynamicBvh3f> world({.updates_to_sleep = 5}, DynamicBvh3f());
    const Portal3f door = *Portal3f::from_openings({}, {.position = {50, 0, 0}});
    const ColliderId rim = *world.add_portal(door, RimOptions{.user = 1, .layers = 1, .mask = 1, .material = 0});
    EXPECT(world.set_portal(rim, door) && world.portals().size() == 1 && world.rims().front() == rim);

    const ColliderId ball = *world.add(Sphere3f{.radius = 0.5F});
    const ColliderId beyond = *world.add(Sphere3f{.radius = 0.5F});
    const std::array poses{Pose3f{.position = {50, 0, 0.7F}}};
    EXPECT(world.set_pose(ball, {.position = {0, 0, 0.1F}}) && world.set_poses({&beyond, 1}, poses));
    world.update();
    EXPECT(is_near(world.transform_b(world.contacts().front(), 0).to_world({50, 0, 0.7F}), {0, 0, -0.7F}));
    EXPECT(!world.set_tile(ball, {}, 0) && !world.set_heights(ball, {}, 1, {0}) && !world.set_hole(ball, {}, true) &&
           !world.set_vertices(ball, {Vec3f(0)}) && !world.set_child_pose(ball, 0, {}) && world.remove(beyond));

    const auto always = [](ColliderId /*a*/, ColliderId /*b*/) { return true; };
    world.update(always);
    world.update(SerialExecutor{}, always);
    world.update(SerialExecutor{});
    Solver3f solver;
    EXPECT(solver.add(world, ball, {.velocity = {0, 0, -2}}) && solver.step(world, 1));
    const BodyCrossing<3, float>& crossing = solver.crossings().front();
    EXPECT(crossing.body == ball && is_near(crossing.transform.position, {50, 0, 0}));

    const CharacterStep3f walk = move_character(world, Sphere3f{.radius = 0.25F}, {0, 0, 0.5F}, {0, 0, -1});
    EXPECT(is_near(walk.transform.to_world({0, 0, -0.5F}), walk.position) && PortalWorld3f().size() == 0);
}

void use_wrapped_additions() {
    WrappedWorld3f world(*Wrapping3f::from_periods({10, 0, 0}));
    const std::array batch{ColliderDefinition3f{Aabb3f{{-1, -1, -1}, {1, 1, 1}}}};
    ColliderId box;
    const std::array poses{Pose3f{.position = {10, 0, 0}}};
    EXPECT(world.add_all(batch, {&box, 1}) && world.set_poses({&box, 1}, poses) &&
           world.set_options(box, world.options(box)));
    EXPECT(!world.set_tile(box, {}, 0) && !world.set_heights(box, {}, 1, {0}) && !world.set_hole(box, {}, true) &&
           !world.set_vertices(box, {Vec3f(0)}) && !world.set_child_pose(box, 0, {}));
    world.shrink_to_fit();

    const Sphere3f probe{{8.75F, 0, 0}, 0.5F};
    int visits = 0;
    const auto count = [&](const auto&... /*found*/) { ++visits; };
    world.sweep_all(probe, {1, 0, 0}, count);
    world.sweep_all(probe, {1, 0, 0}, SweepOptions<float>{}, count);
    world.swing_all(probe, {}, {}, count);
    world.for_each_overlapping_part(probe, count);
    world.for_each_contact(probe, count);
    world.for_each_contact(probe, 0.5F, count);
    world.for_each_contact(box, count);
    EXPECT(visits == 6 && world.swing(probe, {}, {})->collider == box);
    world.for_each_triangle({{8, -2, -2}, {12, 2, 2}}, count);

    Solver3f solver;
    EXPECT(visits == 18 && solver.add(world, box, {.velocity = {-1, 0, 0}}) && solver.step(world, 1));
    EXPECT(is_near(world.pose(box).position.x, 9));
}

}  // namespace

void use_seams_and_portals() {
    use_portal_world();
    use_wrapped_additions();
}

}  // namespace api
