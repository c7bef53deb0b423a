#include <graze/deformable/deformable.hpp>
#include <graze/haptics/haptics.hpp>
#include <graze/spaces/spaces.hpp>
#include <vector>

#include "api.hpp"

namespace api {
namespace {

using namespace graze;

void push_with_particles() {
    World3f world;
    Solver3f solver({.gravity = {}});
    const ColliderId crate = *world.add(Aabb3f{Vec3f(-1), Vec3f(1)});
    *solver.add(world, crate, {.mass = 1});
    std::vector<Vec3f> positions{{-2, 0, 0}};
    std::vector<Vec3f> velocities{{2, 0, 0}};
    ParticleImpulses<3, float> impulses(std::pmr::new_delete_resource());
    const ParticleOptions3f options{.mass = 1, .impulses = &impulses, .substep = 0, .substep_count = 1};
    EXPECT(*move_particles(world, positions, velocities, 1, options, SerialExecutor{}) == 1 && impulses.size() == 1);
    const ParticleImpulse<3, float> given = impulses[0][0];
    EXPECT(given.collider == crate && is_near(given.impulse, {2, 0, 0}) && is_near(given.point, {-1, 0, 0}));
    EXPECT(given.collider_velocity == Vec3f(0) && ParticleImpulses3f().size() == 0);
    EXPECT(*impulses.push(solver, velocities) == 1 && is_near(velocities[0], {1, 0, 0}));
}

void push_with_a_stylus() {
    World3f world;
    Solver3f solver;
    *solver.add(world, *world.add(Aabb3f{Vec3f(-1), Vec3f(1)}), {.mass = 1});
    HapticProxy3f proxy = *HapticProxy3f::from_options({.smoothing = 0.01F});
    proxy.step(world, {-2, 0, 0}, 0.001F);
    const HapticStep3f step = proxy.step(world, {-0.99F, 0, 0}, 0.001F);
    EXPECT(is_near(step.local_point, {-1, 0, 0}) && step.velocity.x > 0 && step.stiffness == 500 &&
           step.max_force == 3);
    HapticCoupling<3, float> coupling;
    EXPECT(coupling.push(world, solver, step, 0.01F));
}

template <Curvature K>
void fill_a_curved_world() {
    static_assert(CurvedShapeIn<CurvedDisc<K, float>, K, float>);
    CurvedWorld<K, float> world(std::pmr::new_delete_resource());
    const CurvedAnyShape<K, float> disc = CurvedDisc<K, float>{.radius = 0.1F};
    const typename CurvedWorld<K, float>::Options plain{};
    const CurvedColliderOptions<K, float> options{.pose = {},
                                                  .motion = Motion::Moving,
                                                  .sensor = false,
                                                  .user = 5,
                                                  .layers = 1,
                                                  .mask = all_layers,
                                                  .body = 0,
                                                  .margin = 0,
                                                  .enabled = true};
    const ColliderId first = *world.add(disc, plain);
    const ColliderId second = *world.add(disc);
    EXPECT(world.set_options(first, options) && world.set_shape(first, world.shape(second)));
    EXPECT(world.set_pose(second, world.pose(second).advanced({0.15F, 0, 0})));
    world.update();
    const CurvedContact<float> touch = world.contacts()[0];
    EXPECT(touch.a == first && touch.b == second && touch.user_a == 5 && touch.user_b == 0 &&
           is_near(touch.depth, 0.05F));
    EXPECT(world.events().size() == 1 && world.options(first).user == 5);

    CurvedBody<K, float> thrown{.velocity = {1, 1, 0}, .inverse_mass = 1};
    CurvedBody<K, float> post{.position = world.pose(second).position};
    EXPECT(bounce(thrown, post, touch, {.friction = 2}) && is_near(thrown.velocity, Vec3f(0)));

    EXPECT(world.remove(first) && !world.contains(first) && world.size() == 1);
    EXPECT(world.raycast({.direction = {1, 0, 0}}) && world.sweep({.radius = 0.01F}, {1, 0, 0}));
    int touching = 0;
    world.for_each_overlap(CurvedDisc<K, float>{.radius = 0.1F}, [&](ColliderId /*id*/) { ++touching; });
    EXPECT(touching == 1);
}

static_assert(std::copyable<SphericalWorld2f> && std::copyable<SphericalAnyShape2f> &&
              std::copyable<SphericalColliderOptions2f>);
static_assert(std::copyable<HyperbolicWorld2f> && std::copyable<HyperbolicAnyShape2f> &&
              std::copyable<HyperbolicColliderOptions2f>);

}  // namespace

void use_moving_modules() {
    push_with_particles();
    push_with_a_stylus();
    fill_a_curved_world<Curvature::Spherical>();
    fill_a_curved_world<Curvature::Hyperbolic>();
}

}  // namespace api
