// Jolt's bodies and broadphase without its solver, driven as PhysicsSystem::Update drives them.
#pragma once

#include <Jolt/Jolt.h>
// Jolt.h comes first.
#include <Jolt/Core/Factory.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Body/BodyManager.h>
#include <Jolt/Physics/Body/BodyPair.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseQuadTree.h>
#include <Jolt/RegisterTypes.h>

#include <span>

#include "broadphase/replay.hpp"

namespace compare {

inline void start_jolt() {
    if (JPH::Factory::sInstance != nullptr) return;
    JPH::RegisterDefaultAllocator();
    JPH::Factory::sInstance = new JPH::Factory;
    JPH::RegisterTypes();
}

/// Dynamic bodies in one layer. A body's index is its id in the scene.
class JoltBodies {
public:
    explicit JoltBodies(std::size_t capacity) {
        bodies_.Init(JPH::uint(capacity), 1, layers_);
        tree_.Init(&bodies_, layers_);
    }

    JPH::Body& operator[](Id id) { return *bodies_.GetBodies()[id]; }
    const JPH::BroadPhaseQuadTree& tree() const { return tree_; }

    JPH::Body& create(const JPH::Shape* shape) {
        JPH::Body* body =
            bodies_.AllocateBody({shape, JPH::RVec3::sZero(), JPH::Quat::sIdentity(), JPH::EMotionType::Dynamic, 0});
        bodies_.AddBody(body);
        handles_.push_back(body->GetID());
        return *body;
    }

    void insert(std::span<const Id> ids) {
        const int count = select(ids);
        tree_.AddBodiesFinalize(batch_.data(), count, tree_.AddBodiesPrepare(batch_.data(), count));
    }
    void remove(std::span<const Id> ids) {
        const int count = select(ids);
        tree_.RemoveBodies(batch_.data(), count);
    }
    void notify_moved(std::span<const Id> ids) {
        const int count = select(ids);
        tree_.NotifyBodiesAABBChanged(batch_.data(), count, true);
    }

    /// Rebuilds the branches that changed; until then, moves only widen the nodes.
    void rebuild() {
        tree_.FrameSync();
        tree_.LockModifications();
        tree_.UpdateFinalize(tree_.UpdatePrepare());
        tree_.UnlockModifications();
    }

    /// Calls `visit(a, b)` once for every overlapping pair with a member in `ids`.
    template <class Visit>
    void find_pairs(std::span<const Id> ids, Visit visit) {
        struct Collector final : JPH::BodyPairCollector {
            Visit& visit;
            explicit Collector(Visit& callback) : visit(callback) {}
            void AddHit(const JPH::BodyPair& pair) override { visit(pair.mBodyA.GetIndex(), pair.mBodyB.GetIndex()); }
        } collector(visit);
        if (!std::ranges::equal(ids, awake_)) wake_only(ids);
        const int count = select(ids);
        tree_.FindCollidingPairs(batch_.data(), count, 0.0f, {}, {}, collector);
    }

private:
    struct OneLayer final : JPH::BroadPhaseLayerInterface {
        JPH::uint GetNumBroadPhaseLayers() const override { return 1; }
        JPH::BroadPhaseLayer GetBroadPhaseLayer(JPH::ObjectLayer) const override { return JPH::BroadPhaseLayer(0); }
    };

    int select(std::span<const Id> ids) {
        batch_.clear();
        for (Id id : ids) batch_.push_back(handles_[id]);
        return int(batch_.size());
    }

    void wake_only(std::span<const Id> ids) {
        const int sleepers = select(awake_);
        bodies_.DeactivateBodies(batch_.data(), sleepers);
        const int wakers = select(ids);
        bodies_.ActivateBodies(batch_.data(), wakers);
        awake_.assign(ids.begin(), ids.end());
    }

    OneLayer layers_;
    JPH::BodyManager bodies_;
    JPH::BroadPhaseQuadTree tree_;
    std::vector<JPH::BodyID> handles_, batch_;
    std::vector<Id> awake_;
};

}  // namespace compare
