#pragma once

// A Bullet world that takes its contacts from graze. Bullet still integrates, solves and puts islands to sleep.

#include <btBulletDynamicsCommon.h>

#include <graze/graze.hpp>
#include <map>
#include <utility>
#include <vector>

namespace integration {

inline graze::Vec3f from_bullet(const btVector3& v) { return {v.x(), v.y(), v.z()}; }
inline btVector3 to_bullet(const graze::Vec3f& v) { return {v.x, v.y, v.z}; }

inline graze::Pose3f from_bullet(const btTransform& transform) {
    const btMatrix3x3& basis = transform.getBasis();
    const glm::mat3 axes(from_bullet(basis.getColumn(0)), from_bullet(basis.getColumn(1)),
                         from_bullet(basis.getColumn(2)));
    return {.position = from_bullet(transform.getOrigin()), .rotation = graze::Rotation3f::from_matrix(axes)};
}

/// What a Bullet world must be given. Its broadphase is never updated, and only holds the pairs that make islands.
struct BulletParts {
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher{&configuration};
    btSimpleBroadphase broadphase;
    btSequentialImpulseConstraintSolver solver;
};

class GrazeDynamicsWorld : private BulletParts, public btDiscreteDynamicsWorld {
public:
    GrazeDynamicsWorld() : btDiscreteDynamicsWorld(&dispatcher, &broadphase, &solver, &configuration) {}

    ~GrazeDynamicsWorld() override {
        for (auto& [pair, patches] : manifolds_) resize(patches, pair, 0);
    }

    /// The body must outlive the world. Bullet never looks at its own shape, which may be a `btEmptyShape`.
    void add(btRigidBody& body, const graze::Shape auto& shape) {
        const graze::ColliderId collider =
            *colliders_.add(shape, {.pose = from_bullet(body.getWorldTransform()),
                                    .motion = body.isStaticObject() ? graze::Motion::Static : graze::Motion::Moving,
                                    .user = bodies_.size(),
                                    .margin = 0.02F});  // The solver stops a body that would cross such a gap.
        bodies_.push_back({&body, collider});
        addRigidBody(&body);
    }

    void updateAabbs() override {}

    void performDiscreteCollisionDetection() override {
        // A sleeping body keeps its pose, which is no edit and so costs nothing.
        for (const auto& [body, collider] : bodies_)
            colliders_.set_pose(collider, from_bullet(body->getWorldTransform()));
        colliders_.update();
        for (const graze::ContactEvent& event : colliders_.events()) begin_or_end(event);
        for (const graze::WorldContact3f& contact : colliders_.contacts()) {
            const Pair pair{contact.user_a, contact.user_b};
            Patches& patches = manifolds_[pair];
            resize(patches, pair, contact.manifolds.size());
            for (std::size_t i = 0; i < patches.size(); ++i) refill(*patches[i], contact.manifolds[i]);
        }
    }

private:
    using Pair = std::pair<std::uint64_t, std::uint64_t>;
    using Patches = std::vector<btPersistentManifold*>;

    struct Body {
        btRigidBody* body;
        graze::ColliderId collider;
    };

    void begin_or_end(const graze::ContactEvent& event) {
        btBroadphaseProxy* a = bodies_[event.user_a].body->getBroadphaseHandle();
        btBroadphaseProxy* b = bodies_[event.user_b].body->getBroadphaseHandle();
        if (event.kind == graze::EventKind::Begin) {
            getPairCache()->addOverlappingPair(a, b);
        } else {
            const Pair pair{event.user_a, event.user_b};
            getPairCache()->removeOverlappingPair(a, b, &dispatcher);
            resize(manifolds_[pair], pair, 0);
            manifolds_.erase(pair);
        }
    }

    void resize(Patches& patches, const Pair& pair, std::size_t count) {
        for (; patches.size() > count; patches.pop_back()) dispatcher.releaseManifold(patches.back());
        while (patches.size() < count)
            patches.push_back(dispatcher.getNewManifold(bodies_[pair.first].body, bodies_[pair.second].body));
    }

    /// A point that has the id of an old one starts from that one's impulse.
    static void refill(btPersistentManifold& patch, const graze::Manifold3f& found) {
        const btPersistentManifold old = patch;
        const btCollisionObject& a = *patch.getBody0();
        const btCollisionObject& b = *patch.getBody1();
        patch.clearManifold();
        for (const graze::ManifoldPoint3f& point : found.points) {
            // Bullet's normal points from b to a, and its distance is negative on overlap.
            btManifoldPoint made(a.getWorldTransform().invXform(to_bullet(point.point_a)),
                                 b.getWorldTransform().invXform(to_bullet(point.point_b)), -to_bullet(found.normal),
                                 -point.depth);
            made.m_positionWorldOnA = to_bullet(point.point_a);
            made.m_positionWorldOnB = to_bullet(point.point_b);
            made.m_combinedFriction = btManifoldResult::calculateCombinedFriction(&a, &b);
            made.m_combinedRestitution = btManifoldResult::calculateCombinedRestitution(&a, &b);
            made.m_index0 = static_cast<int>(point.id);
            for (int i = 0; i < old.getNumContacts(); ++i) {
                if (old.getContactPoint(i).m_index0 == made.m_index0)
                    made.m_appliedImpulse = old.getContactPoint(i).m_appliedImpulse;
            }
            patch.addManifoldPoint(made, true);
        }
    }

    graze::World3f colliders_;
    std::vector<Body> bodies_;
    std::map<Pair, Patches> manifolds_;
};

}  // namespace integration
