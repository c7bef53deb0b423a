// Jolt, with poses as matrices.
#include <Jolt/Jolt.h>
// Jolt.h comes first.
#include <Jolt/Core/Factory.h>
#include <Jolt/Geometry/ConvexHullBuilder.h>
#include <Jolt/Geometry/ConvexSupport.h>
#include <Jolt/Geometry/GJKClosestPoint.h>
#include <Jolt/Geometry/OrientedBox.h>
#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/ManifoldBetweenTwoFaces.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/Shape/TriangleShape.h>
#include <Jolt/RegisterTypes.h>

#include <memory>

#include "broadphase/jolt_bodies.hpp"
#include "jolt_shapes.hpp"
#include "pairs3d/workloads.hpp"

namespace {

using namespace JPH;
using compare::to_jolt;
using pairs3d::keep;
namespace in = pairs3d;

constexpr float tolerance = cDefaultCollisionTolerance;

/// A shape and its support function, made ahead for the queries that call GJK directly.
template <class Kind>
struct Built {
    Ref<Kind> shape;
    std::unique_ptr<ConvexShape::SupportBuffer> buffer = std::make_unique<ConvexShape::SupportBuffer>();
    const ConvexShape::Support* core =
        shape->GetSupportFunction(ConvexShape::ESupportMode::ExcludeConvexRadius, *buffer, Vec3::sOne());
};

template <class Kind>
struct Body {
    Mat44 transform;
    const Kind& shape;
    const ConvexShape::Support& core;
};

Mat44 relative(const auto& a, const auto& b) { return a.transform.InversedRotationTranslation() * b.transform; }

/// The simulation's own route: an oriented-box test, GJK, then EPA. Hands the hit to `use` and returns its depth.
template <class Use>
float collide(const auto& a, const auto& b, ECollectFacesMode faces, Use) {
    struct Collector final : CollideShapeCollector {
        float depth = 0;
        void AddHit(const CollideShapeResult& hit) override {
            depth = hit.mPenetrationDepth;
            Use{}(hit, hit.mPenetrationAxis.Normalized());
        }
    } collector;
    CollideShapeSettings settings;
    settings.mCollectFacesMode = faces;
    settings.mBackFaceMode = EBackFaceMode::CollideWithBackFaces;
    CollisionDispatch::sCollideShapeVsShape(&a.shape, &b.shape, Vec3::sOne(), Vec3::sOne(), a.transform, b.transform,
                                            {}, {}, settings, collector);
    return collector.depth;
}

template <const float& ConvexRadius>
struct Jolt {
    static Built<SphereShape> build(const in::Sphere& s) { return {new SphereShape(s.radius)}; }
    static Built<CapsuleShape> build(const in::Capsule& c) { return {new CapsuleShape(c.half_height, c.radius)}; }
    static Built<BoxShape> build(const in::Box& b) { return {new BoxShape(to_jolt(b.half_extents), ConvexRadius)}; }
    static Built<TriangleShape> build(const in::Triangle& t) {
        return {new TriangleShape(to_jolt(t.points[0]), to_jolt(t.points[1]), to_jolt(t.points[2]))};
    }
    static Built<ConvexHullShape> build(const in::Hull& h) {
        ConvexHullShapeSettings settings(to_jolt(h.points), ConvexRadius);
        settings.mHullTolerance = 1e-5f;  // keep every vertex
        return {StaticCast<ConvexHullShape>(settings.Create().Get())};
    }
    template <class Kind>
    static Body<Kind> place(const Built<Kind>& built, const in::Pose& pose) {
        const auto transform = Mat44::sRotationTranslation(to_jolt(pose.rotation), to_jolt(pose.position));
        return {transform.PreTranslated(built.shape->GetCenterOfMass()), *built.shape, *built.core};
    }

    static float contact(const auto& a, const auto& b) {
        return collide(a, b, ECollectFacesMode::NoFaces, [](const CollideShapeResult&, Vec3 normal) { keep(normal); });
    }

    static float manifold(const auto& a, const auto& b) {
        return collide(a, b, ECollectFacesMode::CollectFaces, [](const CollideShapeResult& hit, Vec3 normal) {
            ContactPoints on_a, on_b;
            ManifoldBetweenTwoFaces(hit.mContactPointOn1, hit.mContactPointOn2, normal, 1e-3f, hit.mShape1Face,
                                    hit.mShape2Face, on_a, on_b);
            if (on_a.size() > 4) PruneContactPoints(normal, on_a, on_b);
            keep(on_a, on_b);
        });
    }

    static float distance(const auto& a, const auto& b) {
        const Mat44 b_to_a = relative(a, b);
        Vec3 axis = b_to_a.GetTranslation(), on_a, on_b;
        GJKClosestPoint gjk;
        const float squared =
            gjk.GetClosestPoints(a.core, TransformedConvexObject(b_to_a, b.core), tolerance, 1e9f, axis, on_a, on_b);
        keep(a.transform * on_a, a.transform * on_b);
        return std::sqrt(squared);
    }

    static bool overlaps(const Body<BoxShape>& a, const Body<BoxShape>& b) {
        return OrientedBox(a.transform, a.shape.GetHalfExtent())
            .Overlaps(OrientedBox(b.transform, b.shape.GetHalfExtent()));
    }
    static bool overlaps(const auto& a, const auto& b) {
        const Mat44 b_to_a = relative(a, b);
        Vec3 axis = b_to_a.GetTranslation();
        GJKClosestPoint gjk;
        return gjk.Intersects(a.core, TransformedConvexObject(b_to_a, b.core), tolerance, axis);
    }

    static float sweep(const auto& a, glm::vec3 move, const auto& b) {
        float t = 1;
        Vec3 on_a, on_b, axis;
        GJKClosestPoint gjk;
        if (!gjk.CastShape(relative(b, a), b.transform.Multiply3x3Transposed(to_jolt(move)), tolerance, a.core, b.core,
                           a.core.GetConvexRadius(), b.core.GetConvexRadius(), t, on_a, on_b, axis))
            return 0;
        keep(b.transform * on_b, b.transform.Multiply3x3(axis.Normalized()));
        return t;
    }

    static float hull_volume(const std::vector<glm::vec3>& cloud) {
        const auto points = to_jolt(cloud);
        ConvexHullBuilder builder(points);
        const char* error = nullptr;
        builder.Initialize(INT_MAX, 1e-4f, error);
        Vec3 centre;
        float volume = 0;
        builder.GetCenterOfMassAndVolume(centre, volume);
        return volume;
    }
};

}  // namespace

const compare::Entry entrant("jolt", [](const compare::Options& options) {
    compare::start_jolt();
    pairs3d::run<Jolt<compare::sharp_corners>>(options);
});

const compare::Entry rounded_entrant("jolt_default", [](const compare::Options& options) {
    compare::start_jolt();
    pairs3d::run<Jolt<compare::default_corners>>(options);
});
