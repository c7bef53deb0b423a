#include "api.hpp"

namespace api {
namespace {

using namespace graze;

static_assert(CharacterWorld<World3f, 3, float> && SolverWorld<World3f, 3, float>);

void use_impacts() {
    const Aabb3f wall{.min = {1, -9, -9}, .max = {2, 9, 9}};
    const Sphere3f ball{.radius = 1.25F};
    const BodyState<3, float> thrown{.position = {},
                                     .velocity = {1, 0, 0},
                                     .inverse_mass = 1,
                                     .angular_velocity = {},
                                     .inverse_inertia = Mat<3, float>(0)};
    const ContactMaterial<float> rubber{.restitution = 1, .static_friction = 1, .kinetic_friction = 1};
    EXPECT(thrown.is_valid() && rubber.is_valid() && thrown.velocity_at({0, 1, 0}) == thrown.velocity);
    for (const CombineRule rule : {CombineRule::Average, CombineRule::GeometricMean, CombineRule::Minimum,
                                   CombineRule::Maximum, CombineRule::Product})
        EXPECT(combine(rubber, rubber, CombineRules{.restitution = rule, .friction = rule}) == rubber);

    const auto bounce = [&](const auto& touch) {
        BodyState3f a = thrown;
        BodyState3f b;
        const Impact<3, float> impact = resolve(a, b, touch, rubber);
        EXPECT(is_near(impact.impulse, impact.normal * impact.normal_impulse) &&
               is_near(impact.force(2), thrown.velocity));
        EXPECT(is_near(impact.approach_speed, 1) && is_near(impact.slip, {}) && impact.point.x > 0);
        EXPECT(!impact.sliding && !impact.refused && a != thrown);
    };
    bounce(manifold(ball, wall));
    bounce(*contact(ball, wall));
    bounce(*sweep(Sphere3f{}, {2, 0, 0}, wall));

    BodyState3f a = thrown;
    BodyState3f b;
    const DepenetrationOptions<float> gently{.slop = 0.05F, .fraction = 0.5F, .max_distance = 1};
    EXPECT(is_near(depenetrate(a, b, manifold(ball, wall), gently), depenetrate(a, b, *contact(ball, wall), gently)));
}

void use_bodies() {
    const Sphere3f ball{.radius = 1};
    const BodyOptions<3, float> options{.mass = 2,
                                        .velocity = {},
                                        .angular_velocity = {},
                                        .linear_damping = 0,
                                        .angular_damping = 0,
                                        .gravity_scale = 1,
                                        .fixed_rotation = false,
                                        .mass_properties = mass_properties(ball)};
    RigidBody<3, float> body = *RigidBody3f::from_shape(ball, {}, options);
    body.apply_force({2, 0, 0}, body.center());
    body.apply_impulse({2, 0, 0}, body.local_center);
    body.set_state(body.state());
    EXPECT(body.force.x == 2 && body.torque == body.angular_velocity &&
           body.local_inverse_inertia[0].x > body.inverse_mass);
    EXPECT(integrate(body, {0, -2, 0}, 1) && is_near(body.velocity, {2, -2, 0}) && is_near(body.pose.position.y, -1));
    EXPECT(body.is_valid() && body != RigidBody3f{.linear_damping = 0, .angular_damping = 0, .gravity_scale = 1});
}

void use_solver(World3f world) {
    const SolverOptions<3, float> options{.gravity = {0, -1, 0},
                                          .material = {},
                                          .rules = {},
                                          .max_iterations = 8,
                                          .slop = 0.01F,
                                          .depenetration_speed = 1,
                                          .bounce_speed = 1,
                                          .sleep_speed = 0.01F,
                                          .time_to_sleep = 1,
                                          .memory = std::pmr::new_delete_resource()};
    Solver<3, float> solver(options);
    const ColliderId id = *world.add(Sphere3f{.radius = 1}, {.pose = {.position = {0, 1, 0}}, .user = 4});
    EXPECT(*solver.add(world, id, {.mass = 1}) == id && solver.contains(id) && solver.size() == 1);
    EXPECT(solver.set_gravity({0, -9, 0}) && solver.options().is_valid() && solver.set_material(3, {.restitution = 1}));
    EXPECT(solver.material(3).restitution == 1 && solver.set_velocity(id, {}) && solver.set_angular_velocity(id, {}));
    EXPECT(solver.apply_impulse(id, {0, -1, 0}) && solver.apply_impulse(id, {0, 0, 0}, Vec3f(0)) && solver.wake(id));
    EXPECT(solver.apply_force(id, {0, -1, 0}) && solver.apply_force(id, {0, 0, 0}, Vec3f(0)) &&
           solver.apply_torque(id, {}));

    world.update();
    EXPECT(solver.step(world, 0.01F) && is_near(solver.start_pose(id).position, solver.body(id).pose.position));
    const WorldImpact<3, float>& landing = solver.impacts().front();
    EXPECT(landing.a != id && landing.b == id && landing.user_a == 0 && landing.user_b == 4 && landing.material_b == 0);
    EXPECT(landing.normal_impulse > 1 && !solver.is_sleeping(id) && solver.remove(id) && Solver3f().size() == 0);
}

void use_contact_modifier(World3f world) {
    Solver3f solver({.gravity = {0, -9, 0}, .material = {.kinetic_friction = 1, .rolling_resistance = 0.1F}});
    const std::array ids{*world.add(Sphere3f{.center = {-2, 1, 0}, .radius = 1}, {.user = 4, .body = 1}),
                         *world.add(Sphere3f{.center = {2, 1, 0}, .radius = 1}, {.user = 4, .body = 1})};
    EXPECT(*solver.add(world, ids) == ids[0] && solver.size() == 1);
    const auto belt = [&](SolverContact3f& contact) {
        contact.material.static_friction = 1;
        contact.surface_velocity = {1, 0, 0};
        return solver.contains(contact.b) && contact.a != contact.b && contact.user_a != contact.user_b &&
               contact.manifold.normal.y > 0;
    };
    static_assert(ContactModifier<decltype(belt), 3, float> && std::same_as<SolverContact3f, SolverContact<3, float>>);
    solver.shrink_to_fit();
    const std::uint64_t before = solver.checksum();
    world.update();
    EXPECT(solver.step(world, 0.01F, belt) && solver.body(ids[1]).velocity.x > 0 && solver.checksum() != before);
    EXPECT(solver.step(world, 0.01F, SerialExecutor{}) && solver.step(world, 0.01F, SerialExecutor{}, belt));
}

void use_character(const World3f& world) {
    const CharacterState<3, float> fresh{.platform = {}, .platform_pose = {}, .riding = false};
    const CharacterOptions<3, float> options{.up = {0, 1, 0},
                                             .step_height = 0.3F,
                                             .max_slope = 0.8F,
                                             .snap_distance = 0.2F,
                                             .skin = 0.01F,
                                             .one_way_layers = 2,
                                             .state = fresh};
    const CharacterStep<3, float> step =
        move_character(world, Sphere3f{.radius = 1}, {0, 2, 0}, {0, -2, 0}, options, {.mask = 1});
    EXPECT(step.grounded && !step.stuck && !step.refused && is_near(step.position.y, 1.01F) && step.state != fresh);
    EXPECT(is_near(step.ground.normal, options.up) && step.carried == Vec3f(0) && step.turned == Rotation3f());
    EXPECT(step.hits.size() == 1 && CharacterStep3f::max_hits >= 16);
}

void use_characters() {
    World3f world;
    *world.add(HalfSpace3f{}, {.motion = Motion::Static});
    const Sphere3f ball{.radius = 1};
    std::vector<Character3f> people{{.shape = ball,
                                     .collider = *world.add(ball),
                                     .options = {.corner_correction = 0.1F, .time_step = 1, .drops_through = false},
                                     .filter = {},
                                     .mass = 70,
                                     .strength = 300,
                                     .velocity = {0, -20, 0},
                                     .knockback = {},
                                     .step = {.position = {0, 2, 0}}}};
    static_assert(CharacterRange<decltype(people)> && Character<3, float>::dimension == 3);
    Solver3f solver;
    EXPECT(move_characters(world, people, 0.1F) && move_characters(world, solver, people, 0.1F, SerialExecutor{}));
    const CharacterStep3f& step = people[0].step;
    EXPECT(!step.on_wall && !step.at_ceiling && step.wall_normal == step.ground_velocity && step.refusal == nullptr);
    InlineVector<std::uint32_t, 8> materials = step.materials;
    materials.emplace_back(1U);
    EXPECT(materials.size() == 2 && step.clip({1, -1, 0}) == Vec3f(1, 0, 0));
    EXPECT(character_fits(world, ball, {5, 1, 0}) && !character_fits(world, ball, {5, 0, 0}, {}, {.mask = 1}));
}

}  // namespace

void use_response() {
    use_impacts();
    use_bodies();
    World3f world;
    *world.add(HalfSpace3f{}, {.motion = Motion::Static});
    use_solver(world);
    use_contact_modifier(world);
    use_character(world);
    use_characters();
}

}  // namespace api
