// Box2D's b2World. A step of no time finds pairs and updates manifolds, and skips the solver.
#include <box2d/box2d.h>

#include "world/workloads.hpp"

using namespace compare;
using namespace compare::world;

namespace {

b2Vec2 to_box2d(glm::vec2 v) { return {v.x, v.y}; }

void attach(b2Body& body, const Shape<2>& shape) {
    b2CircleShape circle;
    circle.m_radius = shape.radius;
    b2PolygonShape polygon;
    polygon.m_radius = 0;  // The default skin would make it larger than the others' polygons.
    std::vector<b2Vec2> points;
    for (glm::vec2 point : shape.points) points.push_back(to_box2d(point));
    if (shape.kind == Kind::Box) polygon.SetAsBox(shape.half_extents.x, shape.half_extents.y);
    if (shape.kind == Kind::Hull) polygon.Set(points.data(), int(points.size()));
    body.CreateFixture(shape.kind == Kind::Sphere ? static_cast<b2Shape*>(&circle) : &polygon, 1);
}

class Box2d {
public:
    explicit Box2d(const Scene<2>& scene) {
        world_.SetAutoClearForces(false);
        for (Id id = 0; id < scene.size(); ++id) {
            b2BodyDef definition;
            definition.type = b2_dynamicBody;
            definition.position = to_box2d(scene.poses[id].position);
            definition.angle = scene.poses[id].rotation;
            bodies_.push_back(world_.CreateBody(&definition));
            attach(*bodies_.back(), scene.shapes[scene.shape_of(id)]);
        }
    }

    std::size_t frame(const Scene<2>& scene) {
        for (Id id : scene.moved)
            bodies_[id]->SetTransform(to_box2d(scene.poses[id].position), scene.poses[id].rotation);
        world_.Step(0, 0, 0);
        std::size_t deep = 0;
        for (const b2Contact* contact = world_.GetContactList(); contact; contact = contact->GetNext()) {
            if (!contact->IsTouching()) continue;
            b2WorldManifold manifold;
            contact->GetWorldManifold(&manifold);
            deep += -std::min(manifold.separations[0], manifold.separations[contact->GetManifold()->pointCount - 1]) >
                    counted_depth;
        }
        return deep;
    }

private:
    b2World world_{{0, 0}};
    std::vector<b2Body*> bodies_;
};

}  // namespace

const compare::Entry entrant("box2d", [](const compare::Options& options) { run<2, Box2d>(options); });
