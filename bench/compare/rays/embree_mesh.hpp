// Embree's rtcIntersect1, held to one thread and to the instruction set that everyone else is compiled for.
#pragma once

#include <embree4/rtcore.h>

#include <cstring>

#include "rays/workloads.hpp"

namespace compare::rays {

template <RTCSceneFlags Flags>
class Embree {
public:
    explicit Embree(const Mesh& mesh) {
        static RTCDevice device = rtcNewDevice("threads=1,max_isa=avx2");
        RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
        const auto fill = [&](RTCBufferType type, RTCFormat format, const void* triples, std::size_t count) {
            std::memcpy(rtcSetNewGeometryBuffer(geometry, type, 0, format, 12, count), triples, 12 * count);
        };
        fill(RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT3, mesh.vertices.data(), mesh.vertices.size());
        fill(RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT3, mesh.indices.data(), mesh.triangle_count());
        rtcCommitGeometry(geometry);
        scene_ = rtcNewScene(device);
        rtcSetSceneFlags(scene_, Flags);
        rtcAttachGeometry(scene_, geometry);
        rtcReleaseGeometry(geometry);
        rtcCommitScene(scene_);
    }
    ~Embree() { rtcReleaseScene(scene_); }

    float cast(const Ray& ray) const {
        RTCRayHit query;
        query.ray = {ray.origin.x,
                     ray.origin.y,
                     ray.origin.z,
                     0,
                     ray.direction.x,
                     ray.direction.y,
                     ray.direction.z,
                     0,
                     ray.max_t,
                     ~0u,
                     0,
                     0};
        query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
        rtcIntersect1(scene_, &query);
        return query.hit.geomID == RTC_INVALID_GEOMETRY_ID ? 0 : query.ray.tfar;
    }

private:
    RTCScene scene_;
};

}  // namespace compare::rays
