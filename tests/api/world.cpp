#include <array>

#include "api.hpp"

namespace api {
namespace {

using namespace graze;

static_assert(std::same_as<Octree<3, float>, OrthantTree<3, float>> && std::same_as<Quadtree<2, float>, Quadtree2f>);
static_assert(ColliderFilter<QueryFilter> && PairPredicate<bool (*)(ColliderId, ColliderId)>);

template <Broadphase<3, float> Phase>
void use_broadphase(Phase phase) {
    const Aabb3f box{.max = Vec3f(1)};
    const ProxyId gone = phase.insert(box, 1);
    const ProxyId moved = phase.insert(box, 2);
    phase.insert(box, 3);
    EXPECT(phase.remove(gone) && phase.move(moved, box.padded(1)));
    phase.update();

    std::uint64_t sum = 0;
    const auto one = [&](std::uint64_t user) { sum += user; };
    const auto two = [&](std::uint64_t a, std::uint64_t b) { sum += a + b; };
    SerialExecutor executor;
    phase.for_each_pair(two);
    phase.for_each_moved_pair(two);
    phase.for_each_moved_pair(executor, [&](std::uint64_t a, std::uint64_t b, std::size_t /*worker*/) { two(a, b); });
    phase.update(executor);
    phase.query(box, one);
    phase.raycast({.origin = box.center(), .direction = {1, 0, 0}}, one);
    phase.sweep(box, {1, 0, 0}, one);
    phase.nearest(box, 1, one);
    phase.nearest(box.center(), 1, one);
    static_assert(Phase::dimension == 3 && std::same_as<typename Phase::scalar_type, float>);
    EXPECT(sum == 40 && phase.size() == 2 && Phase::max_size >= 1U << 27U);
}

void use_complete_queries(const World3f& world, ColliderId ground, ColliderId ball) {
    const Ray3f down{.origin = {0, 5, 0}, .direction = {0, -1, 0}};
    const auto on_ground = [&](ColliderId id, std::uint32_t /*part*/, std::uint32_t /*material*/) {
        return id == ground;
    };
    static_assert(PartFilter<decltype(on_ground)>);
    const std::array probes{Sphere3f{.radius = 0.25F}};
    const Pose3f above{.position = down.origin};
    EXPECT(world.swing(probes[0], above, {}, on_ground)->collider == ground);

    int visits = 0;
    const auto count = [&](const auto&... /*found*/) { ++visits; };
    world.raycast_all(down, count, {.back_faces = false, .every_part = true});
    world.sweep_all(Sphere3f{down.origin, 1}, {0, -9, 0}, count, on_ground);
    world.sweep_all(Sphere3f{down.origin, 1}, {0, -9, 0}, {.skin = 0.1F}, count, on_ground);
    world.swing_all(probes[0], above, {}, count, on_ground);
    EXPECT(visits == 5);
    world.for_each_contact(probes[0], count, on_ground);
    world.for_each_contact(probes[0], 0.1F, count, on_ground);
    world.for_each_contact(ball, count);
    world.for_each_overlapping_part(probes[0], count, on_ground);
    EXPECT(visits == 9);
    world.for_each_hit({&down, 1}, count, on_ground);
    world.for_each_hit(SerialExecutor{}, {&down, 1}, count);
    world.for_each_overlap(probes, count, on_ground);
    world.for_each_overlap(SerialExecutor{}, probes, count, on_ground);
    EXPECT(visits == 13);
}

void use_scene_queries(const World3f& world, ColliderId ground, ColliderId ball) {
    const Ray3f down{.origin = {0, 5, 0}, .direction = {0, -1, 0}};
    const QueryFilter filter{.mask = all_layers, .sensors = false, .ignore = ball, .ignore_body = 0};
    const WorldHit<3, float> hit = *world.raycast(down, filter);
    EXPECT(hit.collider == ground && hit.user == 1 && is_near(hit.t, 5));
    EXPECT(!world.raycast_any(down, [](ColliderId /*id*/) { return false; }) && !world.line_of_sight(down.origin, {}));
    EXPECT(world.sweep(Sphere3f{down.origin, 1}, {0, -9, 0}, {.skin = 0.1F}, filter)->collider == ground);

    int visits = 0;
    world.raycast_all(down, [&](const WorldHit3f& /*hit*/) { ++visits; }, filter);
    world.for_each_overlap(Sphere3f{}, [&](ColliderId /*id*/) { ++visits; }, filter);
    world.for_each_containing({}, [&](ColliderId /*id*/) { ++visits; }, filter);
    world.for_each_collider([&](ColliderId /*id*/) { return ++visits < 0; });
    EXPECT(visits == 4);
    world.for_each_triangle(
        Aabb3f::everything(),
        [&](ColliderId id, const Triangle3f& /*face*/, std::uint32_t /*part*/, std::uint32_t /*material*/) {
            visits += int{id == ground};
            return false;
        },
        filter);
    EXPECT(visits == 5);

    std::array<Neighbor<3, float>, 2> room;
    const Neighbor3f nearest = world.nearest(down.origin, room, 9, filter).front();
    EXPECT(nearest.collider == ground && nearest.user == 1 && is_near(nearest.distance, 5) &&
           is_near(nearest.point, {}));
}

void use_edits(World3f& world, ColliderId ball) {
    const std::array<ColliderDefinition<3, float>, 1> batch{{{.shape = Sphere3f{}, .options = {}}}};
    std::array<ColliderId, 1> ids;
    EXPECT(*world.add_all(batch, ids) == 1 && world.set_poses(ids, std::array{Pose3f{}}) && world.remove(ids[0]));
    EXPECT(world.set_pose(ball, {}) && world.teleport(ball, {.position = {0, 9, 0}}) && world.set_shape(ball, Obb3f{}));
    EXPECT(world.set_enabled(ball, true) && world.set_layers(ball, 2, 3) && world.wake(ball) &&
           world.shift_origin({0, 1, 0}));
    EXPECT(world.pose(ball).position.y == 8 && world.shape(ball).get_if<Obb3f>() && world.user(ball) == 2);
    EXPECT(world.options(ball).layers == 2 && world.contains(ball) && world.size() == 2 && !world.is_sleeping(ball));

    const auto always = [](ColliderId /*a*/, ColliderId /*b*/) { return true; };
    world.update(SerialExecutor{});
    EXPECT(world.events().size() == 1 && world.events()[0].kind == EventKind::End);
    world.update(always);
    world.update(SerialExecutor{}, always);
    EXPECT(world.broadphase().size() == 2 && World3f::max_size >= 1U << 26U);
    EXPECT(world.broadphase().movers().size() == 1);
}

void use_edits_in_place() {
    TileGrid3f tiles = *TileGrid3f::from_size({2, 2, 2});
    HeightField3f terrain = *HeightField3f::from_heights({0, 0, 0, 0}, 2, 2);
    Compound3f cart = *Compound3f::from_children(std::array{Sphere3f{}});
    World3f world;
    const ColliderId grid = *world.add(tiles);
    const ColliderId field = *world.add(terrain);
    const ColliderId compound = *world.add(cart);

    static_assert(HeightRange<std::array<int, 2>, float>);
    EXPECT(tiles.set(tiles.cell_at({1.5F, 0, 0}), 7) && cart.set_child_pose(0, {.position = {0, 1, 0}}));
    EXPECT(terrain.set_heights({0, 1}, 2, {1, 2}) && terrain.set_hole({0, 0}, true) && terrain.is_hole(0, 0));
    std::uint32_t sum = 0;
    for_each_overlapping_part(tiles, bounds(tiles),
                              [&](std::uint32_t part, std::uint32_t material) { sum += part + material; });
    EXPECT(sum == 8);

    EXPECT(world.set_tile(grid, {1, 0, 0}, 7) && world.set_child_pose(compound, 0, {.position = {0, 1, 0}}));
    EXPECT(world.set_heights(field, {0, 1}, 2, std::array{1.0F, 2.0F}) && world.set_hole(field, {0, 0}, true));
    EXPECT(world.set_options(grid, {.sensor = true}) && world.options(grid).sensor);
}

}  // namespace

void use_broadphases() {
    std::pmr::memory_resource* memory = std::pmr::new_delete_resource();
    use_broadphase(DynamicBvh<3, float>(memory));
    use_broadphase(UniformGrid<3, float>(2, memory));
    use_broadphase(Octree3f(memory));
    EXPECT(DynamicBvh3f().size() + UniformGrid3f().size() + UniformGrid3f(memory).size() + Octree3f().size() == 0);
}

void use_world() {
    const WorldOptions<float> options{
        .memory = std::pmr::new_delete_resource(), .updates_to_sleep = 5, .rest_tolerance = 0};
    World<3, float, DynamicBvh3f> world(options, DynamicBvh3f());
    const ColliderId ground = *world.add(HalfSpace3f{}, {.motion = Motion::Static, .user = 1});
    const ColliderId ball =
        *world.add(Sphere3f{.radius = 1}, ColliderOptions<3, float>{.pose = {.position = {0, 0.5F, 0}},
                                                                    .motion = Motion::Moving,
                                                                    .sensor = false,
                                                                    .user = 2,
                                                                    .layers = 1,
                                                                    .mask = all_layers,
                                                                    .body = 7,
                                                                    .margin = 0,
                                                                    .material = 3,
                                                                    .continuous = false,
                                                                    .enabled = true});
    world.update();

    const WorldContact<3, float>& touch = world.contacts().front();
    EXPECT(touch.a == ground && touch.b == ball && touch.user_a == 1 && touch.user_b == 2 && touch.time_of_impact == 1);
    EXPECT(touch.manifolds.size() == 1);
    EXPECT(world.events().front() ==
           ContactEvent{.kind = EventKind::Begin, .sensor = false, .a = ground, .b = ball, .user_a = 1, .user_b = 2});
    use_scene_queries(world, ground, ball);
    use_complete_queries(world, ground, ball);
    world.shrink_to_fit();

    World3f saved(options.memory);
    saved = world;
    use_edits(world, ball);
    EXPECT(world.checksum() != saved.checksum() && World3f(options).size() == World3f().size());
    use_edits_in_place();
}

}  // namespace api
