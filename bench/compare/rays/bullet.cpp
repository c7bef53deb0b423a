// Bullet's btBvhTriangleMeshShape with its quantized tree, queried directly, without a collision world.
#include <BulletCollision/CollisionShapes/btTriangleShape.h>
#include <BulletCollision/NarrowPhaseCollision/btGjkPairDetector.h>
#include <BulletCollision/NarrowPhaseCollision/btPointCollector.h>
#include <BulletCollision/NarrowPhaseCollision/btRaycastCallback.h>
#include <btBulletCollisionCommon.h>

#include "rays/workloads.hpp"

using namespace compare::rays;

namespace {

btVector3 to_bullet(glm::vec3 v) { return {v.x, v.y, v.z}; }
btTransform at(glm::vec3 position) { return btTransform(btMatrix3x3::getIdentity(), to_bullet(position)); }

struct ClosestRayHit final : btTriangleRaycastCallback {
    using btTriangleRaycastCallback::btTriangleRaycastCallback;
    btScalar reportHit(const btVector3&, btScalar fraction, int, int) override { return fraction; }
};

struct ClosestSweepHit final : btTriangleConvexcastCallback {
    using btTriangleConvexcastCallback::btTriangleConvexcastCallback;
    btScalar reportHit(const btVector3&, const btVector3&, btScalar fraction, int, int) override {
        return m_hitFraction = fraction;
    }
};

/// GJK without a penetration solver: no result means that the capsule's segment cuts the triangle.
struct AnyOverlap final : btTriangleCallback {
    const btCapsuleShape* capsule;
    btGjkPairDetector::ClosestPointInput input;
    bool found = false;

    void processTriangle(btVector3* corners, int, int) override {
        if (found) return;
        btTriangleShape triangle(corners[0], corners[1], corners[2]);
        triangle.setMargin(0);
        btVoronoiSimplexSolver simplex;
        btPointCollector closest;
        btGjkPairDetector(capsule, &triangle, &simplex, nullptr).getClosestPoints(input, closest, nullptr);
        found = !closest.m_hasResult || closest.m_distance <= 0;
    }
};

class Bullet {
public:
    explicit Bullet(const Mesh& mesh)
        : mesh_(mesh),
          arrays_(int(mesh.triangle_count()), reinterpret_cast<int*>(mesh_.indices.data()), 12,
                  int(mesh.vertices.size()), &mesh_.vertices[0].x, 12),
          shape_(&arrays_, true) {}

    float cast(const Ray& ray) {
        ClosestRayHit hit(to_bullet(ray.origin), to_bullet(ray.origin + ray.direction * ray.max_t));
        shape_.performRaycast(&hit, hit.m_from, hit.m_to);
        return hit.m_hitFraction < 1 ? hit.m_hitFraction * ray.max_t : 0;
    }

    float sweep(const Sweep& step) {
        const glm::vec3 end = step.center + step.translation;
        ClosestSweepHit hit(&capsule_, at(step.center), at(end), btTransform::getIdentity(), 0);
        shape_.performConvexcast(&hit, to_bullet(step.center), to_bullet(end), to_bullet(-reach), to_bullet(reach));
        return hit.m_hitFraction < 1 ? hit.m_hitFraction : 0;
    }

    bool overlaps(glm::vec3 center) {
        AnyOverlap any;
        any.capsule = &capsule_;
        any.input.m_transformA = at(center);
        any.input.m_transformB.setIdentity();
        shape_.processAllTriangles(&any, to_bullet(center - reach), to_bullet(center + reach));
        return any.found;
    }

private:
    static inline const glm::vec3 reach{capsule_radius, capsule_half_height + capsule_radius, capsule_radius};

    Mesh mesh_;
    btTriangleIndexVertexArray arrays_;
    btBvhTriangleMeshShape shape_;
    btCapsuleShape capsule_{capsule_radius, 2 * capsule_half_height};
};

}  // namespace

const compare::Entry entrant("bullet", [](const compare::Options& options) { run<Bullet>(options); });
