// Bullet's btDbvtBroadphase. Its pair cache holds fattened and stale pairs, so each is tested again.
#include <btBulletCollisionCommon.h>

#include "broadphase/workloads.hpp"

using namespace compare;
using namespace compare::broadphase;

namespace {

btVector3 to_bullet(glm::vec3 v) { return {v.x, v.y, v.z}; }
Id id_of(const btBroadphaseProxy* proxy) { return Id(reinterpret_cast<std::uintptr_t>(proxy->m_clientObject)); }

class Bullet {
public:
    explicit Bullet(const Scene<3>& scene) {
        tree_.m_deferedcollide = true;  // One tree-against-tree pass beats a query per move.
        for (Id id = 0; id < scene.size(); ++id) proxies_.push_back(insert(scene, id));
        tree_.optimize();
        tree_.calculateOverlappingPairs(nullptr);
    }
    ~Bullet() {
        for (btBroadphaseProxy* proxy : proxies_) btAlignedFree(proxy);  // destroyProxy scans every pair
    }

    std::size_t frame(const Scene<3>& scene) {
        for (Id id : scene.moved)
            tree_.setAabb(proxies_[id], to_bullet(scene.boxes[id].min), to_bullet(scene.boxes[id].max), nullptr);
        for (Id id : scene.replaced) {
            tree_.destroyProxy(proxies_[id], nullptr);
            proxies_[id] = insert(scene, id);
        }
        tree_.calculateOverlappingPairs(nullptr);
        const btBroadphasePairArray& pairs = tree_.getOverlappingPairCache()->getOverlappingPairArray();
        Tally tally;
        for (int i = 0; i < pairs.size(); ++i) {
            const Id a = id_of(pairs[i].m_pProxy0), b = id_of(pairs[i].m_pProxy1);
            if (scene.boxes[a].overlaps(scene.boxes[b])) tally.add(a, b);
        }
        return tally.total();
    }

    /// Boxes that never moved are not fattened, so these hits are exact.
    void query(const Box<3>& box, Tally& hits) {
        struct Collector final : btDbvt::ICollide {
            Tally& hits;
            explicit Collector(Tally& tally) : hits(tally) {}
            void Process(const btDbvtNode* leaf) override {
                hits.add(id_of(static_cast<btBroadphaseProxy*>(leaf->data)));
            }
        } collector(hits);
        const btDbvtVolume volume = btDbvtVolume::FromMM(to_bullet(box.min), to_bullet(box.max));
        for (const btDbvt& set : tree_.m_sets) set.collideTVNoStackAlloc(set.m_root, volume, stack_, collector);
    }

private:
    btBroadphaseProxy* insert(const Scene<3>& scene, Id id) {
        void* user = reinterpret_cast<void*>(std::uintptr_t{id});
        return tree_.createProxy(to_bullet(scene.boxes[id].min), to_bullet(scene.boxes[id].max), BOX_SHAPE_PROXYTYPE,
                                 user, 1, -1, nullptr);
    }

    btDbvtBroadphase tree_;
    std::vector<btBroadphaseProxy*> proxies_;
    btNodeStack stack_;
};

}  // namespace

const compare::Entry entrant("bullet", [](const compare::Options& options) { run<3, Bullet>(options, "moving-100k"); });
