// Jolt's four-wide tree. In 2D the boxes are one unit thick.
#include "broadphase/jolt_bodies.hpp"
// Jolt.h comes first.
#include <Jolt/Physics/Collision/Shape/SphereShape.h>

#include "broadphase/pair_set.hpp"

using namespace compare;
using namespace compare::broadphase;

namespace {

JPH::AABox to_jolt(const Box<3>& b) {
    return {JPH::Vec3(b.min.x, b.min.y, b.min.z), JPH::Vec3(b.max.x, b.max.y, b.max.z)};
}
JPH::AABox to_jolt(const Box<2>& b) { return {JPH::Vec3(b.min.x, b.min.y, 0), JPH::Vec3(b.max.x, b.max.y, 1)}; }

template <int N>
class Jolt {
public:
    explicit Jolt(const Scene<N>& scene) : bodies_(scene.size()), pairs_(scene.size()) {
        const JPH::Ref<JPH::Shape> placeholder = new JPH::SphereShape(1);
        const std::vector<Id> ids = all_ids(scene.size());
        for (std::size_t i = 0; i < scene.size(); ++i) bodies_.create(placeholder);
        set_bounds(scene, ids);
        bodies_.insert(ids);
        bodies_.rebuild();
        find_pairs(ids);
    }

    std::size_t frame(const Scene<N>& scene) {
        set_bounds(scene, scene.moved);
        bodies_.notify_moved(scene.moved);
        bodies_.remove(scene.replaced);
        set_bounds(scene, scene.replaced);
        bodies_.insert(scene.replaced);
        if (++frames_ % rebuild_period == 0 || !scene.replaced.empty()) bodies_.rebuild();
        changed_ = scene.moved;
        changed_.insert(changed_.end(), scene.replaced.begin(), scene.replaced.end());
        find_pairs(changed_);
        return pairs_.visit();
    }

    void query(const Box<N>& box, Tally& hits) {
        struct Collector final : JPH::CollideShapeBodyCollector {
            Tally& hits;
            explicit Collector(Tally& tally) : hits(tally) {}
            void AddHit(const JPH::BodyID& id) override { hits.add(id.GetIndex()); }
        } collector(hits);
        bodies_.tree().CollideAABox(to_jolt(box), collector, {}, {});
    }

private:
    static constexpr int rebuild_period = 8;  // Faster than Jolt's own rebuild on every frame.

    /// Writes the cached bounds directly, to spare Jolt the cost of deriving them from a shape.
    void set_bounds(const Scene<N>& scene, std::span<const Id> ids) {
        for (Id id : ids) const_cast<JPH::AABox&>(bodies_[id].GetWorldSpaceBounds()) = to_jolt(scene.boxes[id]);
    }

    void find_pairs(std::span<const Id> ids) {
        pairs_.forget(ids);
        bodies_.find_pairs(ids, [&](Id a, Id b) { pairs_.add(a, b); });
    }

    JoltBodies bodies_;
    PairSet pairs_;
    std::vector<Id> changed_;
    int frames_ = 0;
};

}  // namespace

const compare::Entry entrant("jolt", [](const compare::Options& options) {
    start_jolt();
    run<3, Jolt<3>>(options, "moving-100k");
    run<2, Jolt<2>>(options, "moving-100k");
});
