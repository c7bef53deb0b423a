// The workloads' vectors and meshes as Jolt's.
#pragma once

#include <Jolt/Jolt.h>
// Jolt.h comes first.
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/PhysicsSettings.h>

#include <glm/gtc/quaternion.hpp>
#include <vector>

#include "rays/meshes.hpp"

namespace compare {

/// Convex radii. Sharp corners give the same answers as the other libraries. Games keep the default, which loses a few
/// percent of the contacts, and spares Jolt the EPA on shallow ones.
inline constexpr float sharp_corners = 0;
inline constexpr float default_corners = JPH::cDefaultConvexRadius;

inline JPH::Vec3 to_jolt(glm::vec3 v) { return {v.x, v.y, v.z}; }
inline JPH::Quat to_jolt(glm::quat q) { return {q.x, q.y, q.z, q.w}; }

inline JPH::Array<JPH::Vec3> to_jolt(const std::vector<glm::vec3>& points) {
    JPH::Array<JPH::Vec3> result;
    result.reserve(points.size());
    for (const glm::vec3 point : points) result.push_back(to_jolt(point));
    return result;
}

inline JPH::Ref<JPH::Shape> to_jolt(const rays::Mesh& mesh, JPH::uint triangles_per_leaf) {
    JPH::MeshShapeSettings settings;  // Filled directly, because its constructors spend time on cleaning the mesh.
    for (const glm::vec3 v : mesh.vertices) settings.mTriangleVertices.emplace_back(v.x, v.y, v.z);
    for (std::size_t i = 0; i < mesh.indices.size(); i += 3)
        settings.mIndexedTriangles.emplace_back(mesh.indices[i], mesh.indices[i + 1], mesh.indices[i + 2], 0);
    settings.mMaxTrianglesPerLeaf = triangles_per_leaf;
    return settings.Create().Get();
}

}  // namespace compare
