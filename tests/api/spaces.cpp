#include <array>
#include <graze/spaces/spaces.hpp>

#include "api.hpp"

namespace api {
namespace {

using namespace graze;

static_assert(CurvedShape<SphericalDisc2d> && curvature_of<HyperbolicDisc2x> == Curvature::Hyperbolic);
static_assert(std::same_as<CurvedScalarOf<SphericalCapsule2d>, CurvedScalarOf<HyperbolicCapsule2d>>);
static_assert(std::same_as<SphericalSpace2f::Bounds, Aabb3f> && std::same_as<HyperbolicSpace2f::Bounds, Aabb2f>);
static_assert(SphericalPolygon2f::max_vertices >= 32 && HyperbolicPolygon2f::max_vertices >= 32);
static_assert(std::copyable<SphericalRay2f> && std::copyable<SphericalPose2f> && std::copyable<SphericalBody2f>);
static_assert(std::copyable<HyperbolicRay2f> && std::copyable<HyperbolicPose2f> && std::copyable<HyperbolicBody2f>);

void use_wrapped_queries(const WrappedWorld3f& world, ColliderId ball) {
    const Ray3f east{.origin = {8, 0, 0}, .direction = {1, 0, 0}, .max_t = 3};
    const QueryFilter filter{.mask = 2};
    EXPECT(is_near(world.raycast(east, filter)->t, 1.5F) && world.raycast_any(east, filter));
    EXPECT(world.sweep(Sphere3f{east.origin}, {3, 0, 0}, {.skin = 0}, filter)->collider == ball);
    EXPECT(!world.line_of_sight(east.origin, {2, 0, 0}, filter) && WrappedWorld3f::max_periods >= 64);
    EXPECT(is_near(move_character(world, Sphere3f{.radius = 0.5F}, {9, 5, 0}, {2, 0, 0}).position.x, 1));

    int visits = 0;
    world.raycast_all(east, [&](const WorldHit3f& /*hit*/) { ++visits; }, filter);
    world.for_each_overlap(Sphere3f{}, [&](ColliderId /*id*/) { ++visits; }, filter);
    world.for_each_containing({}, [&](ColliderId /*id*/) { ++visits; }, filter);
    world.for_each_collider([&](ColliderId /*id*/) { ++visits; });
    std::array<Neighbor3f, 2> room;
    EXPECT(visits == 5 && world.nearest(east.origin, room, 2, filter).size() == 1);
}

void use_wrapped_world() {
    const Wrapping<3, float> ring = *Wrapping3f::from_periods({10, 0, 0}, {0, 0, 0});
    EXPECT(ring.periods().x == 10 && ring.origin().x == 0 && ring.wraps(0) && ring.wrap({11, 0, 0}).x == 1);
    EXPECT(ring.nearest_copy({9, 0, 0}, {}) == ring.difference({}, {9, 0, 0}) && ring != Wrapping3f());

    WrappedWorld<3, float, DynamicBvh3f> world(ring, {.updates_to_sleep = 5}, DynamicBvh3f());
    const ColliderId crate = *world.add(Aabb3f{}, {.pose = {.position = {9.75F, 0, 0}}, .user = 1});
    const ColliderId ball = *world.add(Sphere3f{}, {.user = 2});
    EXPECT(world.set_shape(ball, Sphere3f{.radius = 1}) && world.set_layers(ball, 2, 1) && world.wake(ball));
    EXPECT(world.teleport(ball, {}) && world.set_pose(ball, {.position = {10.5F, 0, 0}}) &&
           world.set_enabled(ball, true));
    world.update();

    const WrappedContact<3, float>& touch = world.contacts().front();
    const WrappedManifold<3, float>& patch = touch.manifolds.front();
    EXPECT(touch.a == crate && touch.b == ball && touch.user_a == 1 && touch.user_b == 2 && touch.time_of_impact == 1);
    EXPECT(patch.offset_b.x == 10 && is_near(patch.deepest().depth, 0.25F) && world.events().size() == 1);
    EXPECT(world.size() == 2 && world.contains(ball) && world.pose(ball).position.x == 0.5F && world.user(ball) == 2);
    EXPECT(world.shape(ball).get_if<Sphere3f>() && world.options(ball).layers == 2 && !world.is_sleeping(ball));
    use_wrapped_queries(world, ball);

    const auto always = [](ColliderId /*a*/, ColliderId /*b*/) { return true; };
    world.update(SerialExecutor{});
    world.update(always);
    world.update(SerialExecutor{}, always);
    EXPECT(world.remove(crate) && world.wrapping() == ring && world.checksum() != WrappedWorld3f(ring).checksum());
}

template <Curvature K>
void use_curved_space() {
    using Surface = CurvedSpace<K, float>;
    const Vec3f home = Surface::origin();
    const Vec3f east(1, 0, 0);
    const Vec3f far_east = Surface::advance(home, east);
    const Vec3f onward = Surface::transport(east, home, far_east);
    EXPECT(Surface::contains(far_east) &&
           is_near(Surface::from_stereographic(Surface::to_stereographic(far_east)), far_east));
    EXPECT(is_near(Surface::distance(home, far_east), 1) && is_near(Surface::difference(home, far_east), east));
    EXPECT(is_near(Surface::transport_along(east, home, east), onward) &&
           is_near(Surface::length(far_east, onward), 1));
    EXPECT(is_near(Surface::dot(home, east, Surface::perpendicular(home, east)), 0));
    EXPECT(is_near(Surface::reflect(home, east, east), -east) && Surface::max_radius < Surface::max_distance);

    const auto pose = CurvedPose<K, float>{.position = home, .heading = east}.advanced(east).turned(1);
    const CurvedRay<K, float> ray{.origin = home, .direction = east, .max_t = 2};
    EXPECT(is_near(pose.to_world(home), ray.at(1)) && is_near(pose.to_local(far_east), home) &&
           is_near(ray.direction_at(1), onward));

    const CurvedDisc<K, float> disc{.center = home, .radius = 0.25F};
    const CurvedDisc<K, float> other = *validated(placed(disc, pose));
    const CurvedCapsule<K, float> fence{.a = home, .b = far_east, .radius = 0};
    const auto field = *CurvedPolygon<K, float>::from_outline({home, far_east, Surface::advance(home, {0, 1, 0})});
    EXPECT(overlaps(field, fence, {.margin = 0}) && field.vertices().size() == 3 && contains(field, home));
    EXPECT(is_near(distance(disc, other).value, 0.5F) && is_near(signed_distance(disc, fence).value, -0.25F));
    EXPECT(is_near(closest_point(other, home), ray.at(raycast(ray, other)->t)) &&
           is_near(sweep(disc, east, other)->t, 0.5F));
    EXPECT(bounds(disc, 0.5F).intersects(bounds(other)) && distance(disc, fence).value == 0);

    CurvedBody<K, float> thrown{.position = home, .velocity = east, .inverse_mass = 1};
    CurvedBody<K, float> post{.position = far_east};
    const Contact3f touch = *contact(disc, other, {.margin = 1});
    EXPECT(is_near(*bounce(thrown, post, touch, BounceOptions<float>{.restitution = 1}), 2) &&
           thrown.advanced(1).position.x < 0);
}

void use_portals() {
    const Portal<3, float> door =
        *Portal3f::from_openings({}, {.position = {50, 0, 0}}, PortalSize<float>{.half_width = 2, .half_height = 2});
    EXPECT(door.opening(PortalSide::B).position.x == 50 && door.size().half_width == 2 && door.tolerance() > 0);

    const World3f world;
    const std::array doors{door};
    const Ray3f ray{.origin = {0, 0, 2}, .direction = {0, 0, -4}, .max_t = 1};
    const PortalSweepOptions<float> options{
        .skin = 0, .allow_escape = false, .max_crossings = PortalPath3f::max_crossings};
    for (const PortalPath<3, float>& path :
         {*raycast_through(world, doors, ray, PortalRayOptions{.max_crossings = 2}, {.mask = 1}),
          *sweep_through(world, doors, Sphere3f{ray.origin, 1}, ray.direction, options, {.mask = 1})}) {
        EXPECT(!path.hit && !path.capped && path.t == 1 &&
               is_near(path.transform.position, door.transform(PortalSide::A).position));
        const PortalCrossing<3, float>& crossing = path.crossings.front();
        EXPECT(is_near(crossing.t, 0.5F) && crossing.portal == 0 && crossing.entered == PortalSide::A);
        EXPECT(is_near(crossing.exit - crossing.entry, {50, 0, 0}));
    }
}

}  // namespace

void use_spaces() {
    use_wrapped_world();
    use_curved_space<Curvature::Spherical>();
    use_curved_space<Curvature::Hyperbolic>();
    use_portals();
}

}  // namespace api
