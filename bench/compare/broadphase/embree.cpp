// Embree's rtcCollide on a tree that is built anew every frame. In 2D the boxes are one unit thick.
#include <embree4/rtcore.h>

#include "broadphase/workloads.hpp"

using namespace compare;
using namespace compare::broadphase;

namespace {

RTCBounds to_embree(const Box<3>& b) { return {b.min.x, b.min.y, b.min.z, 0, b.max.x, b.max.y, b.max.z, 0}; }
RTCBounds to_embree(const Box<2>& b) { return {b.min.x, b.min.y, 0, 0, b.max.x, b.max.y, 1, 0}; }

template <int N>
class Embree {
public:
    explicit Embree(const Scene<N>& scene) : boxes_(scene.boxes.data()) {
        rtcSetSceneFlags(scene_, RTC_SCENE_FLAG_DYNAMIC);
        rtcSetSceneBuildQuality(scene_, RTC_BUILD_QUALITY_LOW);
        rtcSetGeometryBuildQuality(geometry_, RTC_BUILD_QUALITY_LOW);
        rtcSetGeometryUserPrimitiveCount(geometry_, unsigned(scene.size()));
        rtcSetGeometryUserData(geometry_, this);
        rtcSetGeometryBoundsFunction(geometry_, bounds, nullptr);
        rtcAttachGeometry(scene_, geometry_);
    }
    ~Embree() {
        rtcReleaseGeometry(geometry_);
        rtcReleaseScene(scene_);
        rtcReleaseDevice(device_);
    }

    std::size_t frame(const Scene<N>&) {
        rtcCommitGeometry(geometry_);
        rtcCommitScene(scene_);
        tally_ = {};
        rtcCollide(scene_, scene_, collect, this);
        return tally_.total();
    }

private:
    static void bounds(const RTCBoundsFunctionArguments* args) {
        *args->bounds_o = to_embree(static_cast<Embree*>(args->geometryUserPtr)->boxes_[args->primID]);
    }

    /// Candidates come in both orders.
    static void collect(void* user, RTCCollision* candidates, unsigned count) {
        Embree& self = *static_cast<Embree*>(user);
        for (unsigned i = 0; i < count; ++i) {
            const Id a = candidates[i].primID0, b = candidates[i].primID1;
            if (a < b && self.boxes_[a].overlaps(self.boxes_[b])) self.tally_.add(a, b);
        }
    }

    RTCDevice device_ = rtcNewDevice("threads=1,max_isa=avx2");
    RTCScene scene_ = rtcNewScene(device_);
    RTCGeometry geometry_ = rtcNewGeometry(device_, RTC_GEOMETRY_TYPE_USER);
    const Box<N>* boxes_;
    Tally tally_;
};

}  // namespace

const compare::Entry entrant("embree", [](const compare::Options& options) {
    run<3, Embree<3>>(options, "resting");
    run<2, Embree<2>>(options);
});
