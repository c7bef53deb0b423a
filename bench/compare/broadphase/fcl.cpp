// FCL's dynamic AABB tree: refitted each frame, then collided with itself.
#include <fcl/broadphase/broadphase_dynamic_AABB_tree_array.h>
#include <fcl/geometry/shape/sphere.h>

#include "broadphase/workloads.hpp"

using namespace compare;
using namespace compare::broadphase;

namespace {

/// Takes its bounds directly, to spare FCL the cost of deriving them from a shape.
struct Object : fcl::CollisionObjectf {
    using fcl::CollisionObjectf::CollisionObjectf;
    void set(const Box<3>& box) {
        aabb.min_ = {box.min.x, box.min.y, box.min.z};
        aabb.max_ = {box.max.x, box.max.y, box.max.z};
    }
};

class Fcl {
public:
    explicit Fcl(const Scene<3>& scene) : objects_(scene.size(), Object(std::make_shared<fcl::Spheref>(1.0f))) {
        for (Id id = 0; id < scene.size(); ++id) {
            objects_[id].set(scene.boxes[id]);
            pointers_.push_back(&objects_[id]);
        }
        rebuild();
    }

    std::size_t frame(const Scene<3>& scene) {
        for (Id id : scene.moved) objects_[id].set(scene.boxes[id]);
        for (Id id : scene.replaced) objects_[id].set(scene.boxes[id]);
        if (++frames_ % rebuild_period == 0 || !scene.replaced.empty()) rebuild();
        else tree_.update();
        tally_ = {};
        tree_.collide(this, [](fcl::CollisionObjectf* a, fcl::CollisionObjectf* b, void* user) {
            Fcl& self = *static_cast<Fcl*>(user);
            self.tally_.add(self.id_of(a), self.id_of(b));
            return false;
        });
        return tally_.total();
    }

private:
    static constexpr int rebuild_period = 8;  // Refitting alone lets the tree decay.

    Id id_of(const fcl::CollisionObjectf* object) const {
        return Id(static_cast<const Object*>(object) - objects_.data());
    }

    void rebuild() {
        tree_.clear();
        tree_.registerObjects(pointers_);
    }

    std::vector<Object> objects_;
    std::vector<fcl::CollisionObjectf*> pointers_;
    fcl::DynamicAABBTreeCollisionManager_Array<float> tree_;
    Tally tally_;
    int frames_ = 0;
};

}  // namespace

const compare::Entry entrant("fcl", [](const compare::Options& options) { run<3, Fcl>(options); });
