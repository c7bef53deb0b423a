// Bullet, with no margin on polytopes and poses as matrices. Its routines are called directly, not through a world.
#include <BulletCollision/CollisionDispatch/btBoxBoxDetector.h>
#include <BulletCollision/CollisionDispatch/btCollisionObjectWrapper.h>
#include <BulletCollision/CollisionDispatch/btConvexConvexAlgorithm.h>
#include <BulletCollision/CollisionDispatch/btSphereBoxCollisionAlgorithm.h>
#include <BulletCollision/CollisionDispatch/btSphereSphereCollisionAlgorithm.h>
#include <BulletCollision/CollisionShapes/btTriangleShape.h>
#include <BulletCollision/NarrowPhaseCollision/btGjkEpa2.h>
#include <BulletCollision/NarrowPhaseCollision/btGjkEpaPenetrationDepthSolver.h>
#include <BulletCollision/NarrowPhaseCollision/btSubSimplexConvexCast.h>
#include <LinearMath/btConvexHullComputer.h>
#include <btBulletCollisionCommon.h>

#include <memory>

#include "pairs3d/workloads.hpp"

namespace {

using namespace pairs3d;

btVector3 to_bullet(glm::vec3 v) { return {v.x, v.y, v.z}; }

template <class Shape>
struct Body {
    btTransform transform;
    const Shape* shape;
};
using SphereBody = Body<btSphereShape>;
using CapsuleBody = Body<btCapsuleShape>;
using BoxBody = Body<btBoxShape>;
using HullBody = Body<btConvexHullShape>;

/// Receives contact points and remembers only the deepest depth.
struct Deepest final : btManifoldResult {
    float depth = 0;
    void addContactPoint(const btVector3&, const btVector3&, btScalar distance) override {
        depth = std::max(depth, -distance);
    }
};

// Scratch space; no answer is carried in it from one call to the next.
btVoronoiSimplexSolver simplex;
btGjkEpaPenetrationDepthSolver epa;
btVertexArray clip_in, clip_out;
btPersistentManifold no_points;
btDefaultCollisionConfiguration configuration;
btCollisionDispatcher dispatcher(&configuration);

btSphereSphereCollisionAlgorithm sphere_sphere(&no_points, {&dispatcher, 0}, nullptr, nullptr);
btSphereBoxCollisionAlgorithm sphere_box(&no_points, {&dispatcher, 0}, nullptr, nullptr, false);
btConvexConvexAlgorithm capsule_capsule(&no_points, {&dispatcher, 0}, nullptr, nullptr, &epa, 0,
                                        0);  // has a closed form for them

float process(auto& algorithm, const auto& a, const auto& b) {
    static const btDispatcherInfo info;
    const btCollisionObjectWrapper wrapper_a(nullptr, a.shape, nullptr, a.transform, -1, -1);
    const btCollisionObjectWrapper wrapper_b(nullptr, b.shape, nullptr, b.transform, -1, -1);
    Deepest result;
    algorithm.processCollision(&wrapper_a, &wrapper_b, info, &result);
    return result.depth;
}

float detect(auto detector, const auto& a, const auto& b) {
    btDiscreteCollisionDetectorInterface::ClosestPointInput input;
    input.m_transformA = a.transform;
    input.m_transformB = b.transform;
    input.m_maximumDistanceSquared = btPow(a.shape->getMargin() + b.shape->getMargin(), 2);
    Deepest result;
    detector.getClosestPoints(input, result, nullptr);
    return result.depth;
}

// On polytopes, btGjkEpaSolver2 is faster than btGjkPairDetector and than the separating-axis search.
using Solution = btGjkEpaSolver2::sResults;

btVector3 guess(const auto& a, const auto& b) {
    return (a.transform.getOrigin() - b.transform.getOrigin()) * a.transform.getBasis();
}

bool penetration(const auto& a, const auto& b, Solution& solution) {
    return btGjkEpaSolver2::Penetration(a.shape, a.transform, b.shape, b.transform, guess(a, b), solution, false);
}

template <class Shape>
std::unique_ptr<Shape> without_margin(Shape* shape) {
    shape->setMargin(0);
    return std::unique_ptr<Shape>(shape);
}

struct Bullet {
    static auto build(const Sphere& s) { return std::make_unique<btSphereShape>(s.radius); }
    static auto build(const Capsule& c) { return std::make_unique<btCapsuleShape>(c.radius, 2 * c.half_height); }
    static auto build(const Box& b) { return without_margin(new btBoxShape(to_bullet(b.half_extents))); }
    static auto build(const Triangle& t) {
        return without_margin(
            new btTriangleShape(to_bullet(t.points[0]), to_bullet(t.points[1]), to_bullet(t.points[2])));
    }
    static auto build(const Hull& h) {
        auto shape = without_margin(new btConvexHullShape(&h.points[0].x, int(h.points.size()), sizeof(glm::vec3)));
        shape->initializePolyhedralFeatures();
        return shape;
    }
    template <class Shape>
    static Body<Shape> place(const std::unique_ptr<Shape>& shape, const Pose& pose) {
        const auto& q = pose.rotation;
        return {btTransform(btQuaternion(q.x, q.y, q.z, q.w), to_bullet(pose.position)), shape.get()};
    }

    static float contact(const SphereBody& a, const SphereBody& b) { return process(sphere_sphere, a, b); }
    static float contact(const SphereBody& a, const BoxBody& b) { return process(sphere_box, a, b); }
    static float contact(const CapsuleBody& a, const CapsuleBody& b) { return process(capsule_capsule, a, b); }
    static float contact(const CapsuleBody& a, const auto& b) {
        return detect(btGjkPairDetector(a.shape, b.shape, &simplex, &epa), a, b);
    }
    static float contact(const BoxBody& a, const BoxBody& b) { return manifold(a, b); }
    static float contact(const auto& a, const auto& b) {
        Solution solution;
        return penetration(a, b, solution) ? -solution.distance : 0;
    }

    static float manifold(const BoxBody& a, const BoxBody& b) {
        return detect(btBoxBoxDetector(a.shape, b.shape), a, b);
    }
    /// The cut down to four points happens in btPersistentManifold and is not timed.
    static float manifold(const HullBody& a, const HullBody& b) {
        Solution solution;
        if (!penetration(a, b, solution)) return 0;
        Deepest patch;
        btPolyhedralContactClipping::clipHullAgainstHull(
            a.transform.getBasis() * solution.normal, *a.shape->getConvexPolyhedron(), *b.shape->getConvexPolyhedron(),
            a.transform, b.transform, solution.distance - 1e-3f, 0, clip_in, clip_out, patch);
        return -solution.distance;
    }

    static float distance(const auto& a, const auto& b) {
        Solution solution;
        return btGjkEpaSolver2::Distance(a.shape, a.transform, b.shape, b.transform, guess(a, b), solution)
                   ? solution.distance
                   : 0;
    }

    static bool overlaps(const BoxBody& a, const BoxBody& b) { return manifold(a, b) > 0; }
    static bool overlaps(const auto& a, const auto& b) { return distance(a, b) == 0; }

    /// Hulls only: with a capsule, this cast's sum of times is off by up to 4%.
    static float sweep(const HullBody& a, glm::vec3 move, const HullBody& b) {
        const btTransform end(a.transform.getBasis(), a.transform.getOrigin() + to_bullet(move));
        btConvexCast::CastResult result;
        result.m_subSimplexCastEpsilon = 1e-7f;  // a squared distance: the default stops up to a centimetre early
        btSubsimplexConvexCast cast(a.shape, b.shape, &simplex);
        return cast.calcTimeOfImpact(a.transform, end, b.transform, b.transform, result) && result.m_fraction <= 1
                   ? result.m_fraction
                   : 0;
    }

    static float hull_volume(const std::vector<glm::vec3>& cloud) {
        btConvexHullComputer hull;
        hull.compute(&cloud[0].x, sizeof(glm::vec3), int(cloud.size()), 0, 0);
        float volume = 0;
        for (int face = 0; face < hull.faces.size(); ++face) {
            const auto* first = &hull.edges[hull.faces[face]];
            const btVector3& apex = hull.vertices[first->getSourceVertex()];
            for (const auto* edge = first->getNextEdgeOfFace(); edge != first; edge = edge->getNextEdgeOfFace())
                volume +=
                    apex.triple(hull.vertices[edge->getSourceVertex()], hull.vertices[edge->getTargetVertex()]) / 6;
        }
        return std::abs(volume);
    }
};

}  // namespace

const compare::Entry entrant("bullet", [](const compare::Options& options) { run<Bullet>(options); });
