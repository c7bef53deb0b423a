// Jolt's broadphase, shape dispatch and face clipping, as PhysicsSystem::Update runs them, without its contact
// constraints. Contacts between resting bodies are kept.
#include "broadphase/jolt_bodies.hpp"
// Jolt.h comes first.
#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/ContactListener.h>
#include <Jolt/Physics/Collision/ManifoldBetweenTwoFaces.h>

#include "world/jolt_scene.hpp"
#include "world/workloads.hpp"

using namespace compare;
using namespace compare::world;

namespace {

struct Contact {
    Id a, b;
    float depth;
};

struct ManifoldMaker final : JPH::CollideShapeCollector {
    JPH::ContactManifold manifold;
    bool touching = false;

    void AddHit(const JPH::CollideShapeResult& hit) override {
        touching = true;
        manifold.mPenetrationDepth = hit.mPenetrationDepth;
        manifold.mWorldSpaceNormal = hit.mPenetrationAxis.Normalized();
        JPH::ContactPoints &on_a = manifold.mRelativeContactPointsOn1, &on_b = manifold.mRelativeContactPointsOn2;
        JPH::ManifoldBetweenTwoFaces(hit.mContactPointOn1, hit.mContactPointOn2, hit.mPenetrationAxis, 1e-3f,
                                     hit.mShape1Face, hit.mShape2Face, on_a, on_b);
        if (on_a.size() > 4) JPH::PruneContactPoints(manifold.mWorldSpaceNormal, on_a, on_b);
    }
};

template <const float& ConvexRadius>
class Jolt {
public:
    explicit Jolt(const Scene<3>& scene) : bodies_(scene.size()), moved_(scene.size()) {
        std::vector<JPH::Ref<JPH::Shape>> shapes;
        for (const Shape<3>& shape : scene.shapes) shapes.push_back(build(shape, ConvexRadius));
        const std::vector<Id> ids = all_ids(scene.size());
        for (Id id : ids) bodies_.create(shapes[scene.shape_of(id)]);
        set_poses(scene, ids);
        bodies_.insert(ids);
        bodies_.rebuild();
        find_contacts(ids);
    }

    std::size_t frame(const Scene<3>& scene) {
        set_poses(scene, scene.moved);
        bodies_.notify_moved(scene.moved);
        if (++frames_ % rebuild_period == 0) bodies_.rebuild();
        find_contacts(scene.moved);
        return std::ranges::count_if(contacts_, [](const Contact& contact) { return contact.depth > counted_depth; });
    }

private:
    static constexpr int rebuild_period = 8;  // Faster than Jolt's own rebuild on every frame.

    void set_poses(const Scene<3>& scene, std::span<const Id> ids) {
        for (Id id : ids) {
            const auto& [position, q] = scene.poses[id];
            bodies_[id].SetPositionAndRotationInternal(to_jolt(position), to_jolt(q), false);
        }
    }

    void find_contacts(std::span<const Id> ids) {
        std::ranges::fill(moved_, 0);
        for (Id id : ids) moved_[id] = 1;
        std::erase_if(contacts_, [&](const Contact& contact) { return moved_[contact.a] | moved_[contact.b]; });
        JPH::CollideShapeSettings settings;
        settings.mCollectFacesMode = JPH::ECollectFacesMode::CollectFaces;
        bodies_.find_pairs(ids, [&](Id a, Id b) {
            ManifoldMaker maker;
            JPH::CollisionDispatch::sCollideShapeVsShape(
                bodies_[a].GetShape(), bodies_[b].GetShape(), JPH::Vec3::sOne(), JPH::Vec3::sOne(),
                bodies_[a].GetCenterOfMassTransform(), bodies_[b].GetCenterOfMassTransform(), {}, {}, settings, maker);
            if (maker.touching) contacts_.push_back({a, b, maker.manifold.mPenetrationDepth});
        });
    }

    JoltBodies bodies_;
    std::vector<std::uint8_t> moved_;
    std::vector<Contact> contacts_;
    int frames_ = 0;
};

}  // namespace

const compare::Entry entrant("jolt", [](const compare::Options& options) {
    start_jolt();
    run<3, Jolt<sharp_corners>>(options);
});

const compare::Entry rounded_entrant("jolt_default", [](const compare::Options& options) {
    start_jolt();
    run<3, Jolt<default_corners>>(options);
});
