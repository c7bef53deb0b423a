// Box2D 2.4, poses as b2Transform (position, sine, cosine).
#include <box2d/b2_distance.h>
#include <box2d/box2d.h>

#include "pairs2d/workloads.hpp"

namespace {

using namespace pairs2d;

// b2ShapeCast always stops 0.01 units short. With this many units to the metre, that skin does not show.
constexpr float scale = 32;

b2Vec2 to_box2d(glm::vec2 v) { return {scale * v.x, scale * v.y}; }

template <class Shape>
struct Body {
    b2Transform transform;
    const Shape* shape;
};
using CircleBody = Body<b2CircleShape>;
using PolygonBody = Body<b2PolygonShape>;

struct Box2d {
    static b2CircleShape build(const Circle& c) {
        b2CircleShape shape;
        shape.m_radius = scale * c.radius;
        return shape;
    }
    static b2PolygonShape build(const Box& b) {
        const auto h = b.half_extents;
        return build(Polygon{{-h, {h.x, -h.y}, h, {-h.x, h.y}}});
    }
    static b2PolygonShape build(const Polygon& p) {
        b2Vec2 points[b2_maxPolygonVertices];
        std::ranges::transform(p.points, points, to_box2d);
        b2PolygonShape shape;
        shape.Set(points, int(p.points.size()));
        shape.m_radius = 0;  // no b2_polygonRadius skin
        return shape;
    }
    template <class Shape>
    static Body<Shape> place(const Shape& shape, const Pose& pose) {
        return {{to_box2d(pose.position), b2Rot(pose.angle)}, &shape};
    }

    /// Depths and world-space points come only from b2WorldManifold.
    static float collide(auto routine, const auto& a, const auto& b) {
        b2Manifold local;
        routine(&local, a.shape, a.transform, b.shape, b.transform);
        if (local.pointCount == 0) return 0;
        b2WorldManifold world;
        world.Initialize(&local, a.transform, a.shape->m_radius, b.transform, b.shape->m_radius);
        return -std::min(world.separations[0], world.separations[local.pointCount - 1]) / scale;
    }
    static float manifold(const CircleBody& a, const CircleBody& b) { return collide(b2CollideCircles, a, b); }
    static float manifold(const CircleBody& a, const PolygonBody& b) {
        return collide(b2CollidePolygonAndCircle, b, a);
    }
    static float manifold(const PolygonBody& a, const PolygonBody& b) { return collide(b2CollidePolygons, a, b); }

    static void aim(b2DistanceProxy& proxy, b2Transform& transform, const PolygonBody& body) {
        proxy.m_vertices = body.shape->m_vertices;
        proxy.m_count = body.shape->m_count;
        transform = body.transform;
    }

    static float distance(const PolygonBody& a, const PolygonBody& b) {
        b2DistanceInput input;
        aim(input.proxyA, input.transformA, a);
        aim(input.proxyB, input.transformB, b);
        input.useRadii = false;
        b2SimplexCache cache{};
        b2DistanceOutput output;
        b2Distance(&output, &cache, &input);
        return output.distance / scale;
    }

    static float sweep(const PolygonBody& a, glm::vec2 move, const PolygonBody& b) {
        b2ShapeCastInput input;  // Box2D moves its second shape
        aim(input.proxyA, input.transformA, b);
        aim(input.proxyB, input.transformB, a);
        input.translationB = to_box2d(move);
        b2ShapeCastOutput output;
        return b2ShapeCast(&output, &input) ? output.lambda : 0;
    }
};

}  // namespace

const compare::Entry entrant("box2d", [](const compare::Options& options) { run<Box2d>(options); });
