#pragma once

#include <tiny_gltf.h>

#include <glm/glm.hpp>
#include <vector>

namespace demo {

/// One appearance of a mesh in a scene.
struct MeshInstance {
    int node = 0;
    glm::dmat4 to_world{1};
};

/// Every appearance of a mesh in the default scene, depth first. Without a default the first scene is taken, and
/// without scenes every node that has no parent. Throws `std::runtime_error` if the nodes make no sense.
std::vector<MeshInstance> mesh_instances(const tinygltf::Model& model);

}  // namespace demo
