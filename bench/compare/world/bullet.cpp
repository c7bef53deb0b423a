// Bullet's btCollisionWorld. Bodies that rest are put to sleep, and their manifolds persist.
#include <btBulletCollisionCommon.h>

#include "world/workloads.hpp"

using namespace compare;
using namespace compare::world;

namespace {

btVector3 to_bullet(glm::vec3 v) { return {v.x, v.y, v.z}; }

btTransform to_bullet(const Pose<3>& pose) {
    return btTransform({pose.rotation.x, pose.rotation.y, pose.rotation.z, pose.rotation.w}, to_bullet(pose.position));
}

/// Margins would round the boxes and grow the hulls, so they are zero.
std::unique_ptr<btConvexShape> to_bullet(const Shape<3>& shape) {
    if (shape.kind == Kind::Sphere) return std::make_unique<btSphereShape>(shape.radius);
    if (shape.kind == Kind::Capsule) return std::make_unique<btCapsuleShape>(shape.radius, 2 * shape.half_height);
    if (shape.kind == Kind::Box) {
        auto box = std::make_unique<btBoxShape>(to_bullet(shape.half_extents));
        box->setMargin(0);
        return box;
    }
    auto hull = std::make_unique<btConvexHullShape>();
    hull->setMargin(0);
    for (glm::vec3 point : shape.points) hull->addPoint(to_bullet(point));
    return hull;
}

btDefaultCollisionConstructionInfo roomy_pools() {
    btDefaultCollisionConstructionInfo info;
    info.m_defaultMaxPersistentManifoldPoolSize = info.m_defaultMaxCollisionAlgorithmPoolSize = 1 << 17;
    return info;
}

class Bullet {
public:
    explicit Bullet(const Scene<3>& scene) : objects_(scene.size()) {
        tree_.m_deferedcollide = true;  // One tree-against-tree pass beats a query per move.
        world_.setForceUpdateAllAabbs(false);
        for (const Shape<3>& shape : scene.shapes) shapes_.push_back(to_bullet(shape));
        for (Id id = 0; id < scene.size(); ++id) {
            objects_[id].setCollisionFlags(btCollisionObject::CF_DYNAMIC_OBJECT);
            objects_[id].setCollisionShape(shapes_[scene.shape_of(id)].get());
            objects_[id].setWorldTransform(to_bullet(scene.poses[id]));
            world_.addCollisionObject(&objects_[id]);
        }
        tree_.optimize();
        world_.performDiscreteCollisionDetection();
        for (btCollisionObject& object : objects_) object.forceActivationState(ISLAND_SLEEPING);
    }

    /// Pairs go first: left to the world, each body's removal would scan them all.
    ~Bullet() {
        btOverlappingPairCache& cache = *tree_.getOverlappingPairCache();
        while (const int count = cache.getNumOverlappingPairs()) {
            const btBroadphasePair& last = cache.getOverlappingPairArray()[count - 1];
            cache.removeOverlappingPair(last.m_pProxy0, last.m_pProxy1, &dispatcher_);
        }
    }

    std::size_t frame(const Scene<3>& scene) {
        for (Id id : scene.moved) {
            objects_[id].setWorldTransform(to_bullet(scene.poses[id]));
            objects_[id].forceActivationState(ACTIVE_TAG);
        }
        world_.performDiscreteCollisionDetection();
        std::size_t deep = 0;
        for (int i = 0; i < dispatcher_.getNumManifolds(); ++i) {
            const btPersistentManifold& manifold = *dispatcher_.getInternalManifoldPointer()[i];
            float depth = 0;
            for (int j = 0; j < manifold.getNumContacts(); ++j)
                depth = std::max(depth, -manifold.getContactPoint(j).getDistance());
            deep += depth > counted_depth;
        }
        return deep;
    }

private:
    std::vector<std::unique_ptr<btConvexShape>> shapes_;
    std::vector<btCollisionObject> objects_;
    btDefaultCollisionConfiguration configuration_{roomy_pools()};
    btCollisionDispatcher dispatcher_{&configuration_};
    btDbvtBroadphase tree_;
    btCollisionWorld world_{&dispatcher_, &tree_, &configuration_};
};

}  // namespace

const compare::Entry entrant("bullet", [](const compare::Options& options) { run<3, Bullet>(options); });
