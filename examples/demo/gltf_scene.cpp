#include "demo/gltf_scene.hpp"

#include <algorithm>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <span>

#include "demo/gltf_accessor.hpp"

namespace demo {
namespace {

/// Whether a property is there. One that is must have `size` numbers.
bool is_given(std::span<const double> numbers, std::size_t size, const std::string& name) {
    if (numbers.empty() || numbers.size() == size) return !numbers.empty();
    throw std::runtime_error("its " + name + " needs " + std::to_string(size) + " numbers");
}

glm::dmat4 trs_matrix(std::span<const double> translation, std::span<const double> rotation,
                      std::span<const double> scale) {
    glm::dmat4 matrix(1);
    if (is_given(translation, 3, "translation")) matrix[3] = {translation[0], translation[1], translation[2], 1};
    if (is_given(rotation, 4, "rotation")) {
        const glm::dquat quaternion(rotation[3], rotation[0], rotation[1], rotation[2]);
        if (glm::length(quaternion) == 0) throw std::runtime_error("its rotation is all zeros");
        matrix *= glm::mat4_cast(glm::normalize(quaternion));
    }
    return is_given(scale, 3, "scale") ? glm::scale(matrix, {scale[0], scale[1], scale[2]}) : matrix;
}

glm::dmat4 local_matrix(const tinygltf::Node& node) {
    if (!is_given(node.matrix, 16, "matrix")) return trs_matrix(node.translation, node.rotation, node.scale);
    const glm::dmat4 matrix = glm::make_mat4(node.matrix.data());
    // Exporters that invert matrices leave rounding errors in the last row.
    constexpr double tolerance = 1e-4;
    if (glm::distance(glm::transpose(matrix)[3], {0, 0, 0, 1}) > tolerance) {
        throw std::runtime_error("the last row of its matrix is not 0 0 0 1; glTF lists a matrix by columns");
    }
    return matrix;
}

/// The transforms of a node's copies under EXT_mesh_gpu_instancing, or else the identity alone.
std::vector<glm::dmat4> copy_matrices(const tinygltf::Model& model, const tinygltf::Node& node) {
    const auto extension = node.extensions.find("EXT_mesh_gpu_instancing");
    if (extension == node.extensions.end()) return {glm::dmat4(1)};
    if (!extension->second.Has("attributes")) throw std::runtime_error("its instances have no attributes");
    const tinygltf::Value& attributes = extension->second.Get("attributes");
    const auto read = [&](const std::string& name, int type) {
        return attributes.Has(name) ? read_accessor(model, attributes.Get(name).GetNumberAsInt(), type)
                                    : std::vector<double>();
    };
    const std::vector<double> translations = read("TRANSLATION", TINYGLTF_TYPE_VEC3);
    const std::vector<double> rotations = read("ROTATION", TINYGLTF_TYPE_VEC4);
    const std::vector<double> scales = read("SCALE", TINYGLTF_TYPE_VEC3);

    std::vector<glm::dmat4> matrices(
        std::max({translations.size() / 3, rotations.size() / 4, scales.size() / 3, std::size_t{1}}));
    for (std::size_t i = 0; i < matrices.size(); ++i) {
        const auto element = [&](std::span<const double> all, std::size_t width) {
            return is_given(all, matrices.size() * width, "list of instances") ? all.subspan(i * width, width) : all;
        };
        matrices[i] = trs_matrix(element(translations, 3), element(rotations, 4), element(scales, 3));
    }
    return matrices;
}

std::vector<int> root_nodes(const tinygltf::Model& model) {
    if (!model.scenes.empty()) return gltf_item(model.scenes, std::max(model.defaultScene, 0), "scene").nodes;
    std::vector<int> children;
    for (const tinygltf::Node& node : model.nodes)
        children.insert(children.end(), node.children.begin(), node.children.end());
    std::ranges::sort(children);
    std::vector<int> roots;
    for (int i = 0; i < static_cast<int>(model.nodes.size()); ++i) {
        if (!std::ranges::binary_search(children, i)) roots.push_back(i);
    }
    return roots;
}

}  // namespace

std::vector<MeshInstance> mesh_instances(const tinygltf::Model& model) {
    // A stack of nodes and their parents' transforms replaces recursion, since a chain of nodes may be very long.
    std::vector<std::pair<int, glm::dmat4>> pending;
    const auto push = [&](const std::vector<int>& nodes, const glm::dmat4& parent) {
        for (std::size_t i = nodes.size(); i-- > 0;) pending.emplace_back(nodes[i], parent);
    };
    push(root_nodes(model), glm::dmat4(1));

    std::vector<MeshInstance> instances;
    std::vector<bool> visited(model.nodes.size());
    while (!pending.empty()) {
        const auto [index, parent] = pending.back();
        pending.pop_back();
        const tinygltf::Node& node = gltf_item(model.nodes, index, "node");
        try {
            if (visited[static_cast<std::size_t>(index)])
                throw std::runtime_error("it has two parents, or is its own ancestor");
            visited[static_cast<std::size_t>(index)] = true;
            const glm::dmat4 to_world = parent * local_matrix(node);
            push(node.children, to_world);
            if (node.mesh == -1) continue;
            // glTF ignores the transform of a skinned mesh's node, which leaves the mesh in its bind pose.
            for (const glm::dmat4& copy : copy_matrices(model, node))
                instances.push_back({index, node.skin >= 0 ? copy : to_world * copy});
        } catch (const std::runtime_error& error) {
            throw std::runtime_error("node " + std::to_string(index) + ": " + error.what());
        }
    }
    return instances;
}

}  // namespace demo
