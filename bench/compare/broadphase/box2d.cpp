// Box2D's tree of fattened boxes, used as b2BroadPhase uses it: only a box that left its fat box looks for pairs.
#include <box2d/b2_dynamic_tree.h>

#include "broadphase/pair_set.hpp"

using namespace compare;
using namespace compare::broadphase;

namespace {

b2AABB to_box2d(const Box<2>& box) { return {{box.min.x, box.min.y}, {box.max.x, box.max.y}}; }

class Box2d {
public:
    explicit Box2d(const Scene<2>& scene) : boxes_(scene.boxes), pairs_(scene.size()), changed_(all_ids(scene.size())) {
        for (Id id : changed_)
            proxies_.push_back(tree_.CreateProxy(to_box2d(boxes_[id]), reinterpret_cast<void*>(std::uintptr_t{id})));
        find_pairs();
    }

    std::size_t frame(const Scene<2>& scene) {
        changed_.clear();
        for (Id id : scene.moved) {
            const glm::vec2 step = scene.boxes[id].min - boxes_[id].min;
            boxes_[id] = scene.boxes[id];
            if (tree_.MoveProxy(proxies_[id], to_box2d(boxes_[id]), {step.x, step.y})) changed_.push_back(id);
        }
        find_pairs();
        return pairs_.visit_overlapping(boxes_);
    }

    void query(const Box<2>& box, Tally& hits) {
        search(to_box2d(box), [&](Id id) {
            if (boxes_[id].overlaps(box)) hits.add(id);
        });
    }

private:
    template <class Visit>
    void search(const b2AABB& box, Visit visit) const {
        struct Callback {
            const b2DynamicTree& tree;
            Visit& visit;
            bool QueryCallback(int proxy) {
                visit(Id(reinterpret_cast<std::uintptr_t>(tree.GetUserData(proxy))));
                return true;
            }
        } callback{tree_, visit};
        tree_.Query(&callback, box);
    }

    void find_pairs() {
        pairs_.forget(changed_);
        for (Id id : changed_) search(tree_.GetFatAABB(proxies_[id]), [&](Id found) { pairs_.add_once(id, found); });
    }

    b2DynamicTree tree_;
    std::vector<int> proxies_;
    std::vector<Box<2>> boxes_;
    PairSet pairs_;
    std::vector<Id> changed_;
};

}  // namespace

const compare::Entry entrant("box2d", [](const compare::Options& options) { run<2, Box2d>(options); });
