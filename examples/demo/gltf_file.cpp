#include "demo/gltf_file.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <numeric>
#include <string_view>

#include "demo/gltf_accessor.hpp"
#include "demo/gltf_scene.hpp"

namespace demo {
namespace {

[[noreturn]] void refuse_extension(const std::string& name) {
    throw std::runtime_error("it needs the extension " + name + ", which cannot be read; export it without that");
}

/// A required extension is acceptable if this reader implements it, or if it changes only the looks.
void check_extensions(const tinygltf::Model& model) {
    constexpr std::array<std::string_view, 9> accepted{
        "KHR_mesh_quantization", "EXT_mesh_gpu_instancing", "KHR_materials_", "KHR_texture_",
        "EXT_texture_",          "MSFT_texture_",           "KHR_lights_",    "EXT_lights_",
        "KHR_techniques_"};
    for (const std::string& name : model.extensionsRequired) {
        if (std::ranges::none_of(accepted, [&](std::string_view start) { return name.starts_with(start); }))
            refuse_extension(name);
    }
}

/// tinygltf's messages on one line. They may quote a whole data URI, so they are cut short.
std::string one_line(std::string messages) {
    constexpr std::size_t max_length = 300;
    std::ranges::replace(messages, '\n', ' ');
    messages.erase(messages.find_last_not_of(' ') + 1);
    return messages.size() > max_length ? messages.substr(0, max_length) + "..." : messages;
}

tinygltf::Model parse_document(const std::string& bytes, const std::filesystem::path& folder) {
    if (bytes.size() > std::numeric_limits<unsigned>::max()) throw std::runtime_error("it is larger than 4 GB");
    const auto size = static_cast<unsigned>(bytes.size());
    const bool is_binary = bytes.starts_with("glTF");
    if (is_binary && size > 4 && bytes[4] != 2) throw std::runtime_error("only version 2 of GLB can be read");

    tinygltf::TinyGLTF loader;
    const auto skip_image = [](tinygltf::Image*, int, std::string*, std::string*, int, int, const unsigned char*, int,
                               void*) { return true; };
    loader.SetImageLoader(skip_image, nullptr);
    tinygltf::Model model;
    std::string errors;
    std::string warnings;
    bool loaded = false;
    try {
        const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
        loaded = is_binary
                     ? loader.LoadBinaryFromMemory(&model, &errors, &warnings, data, size, folder.string())
                     : loader.LoadASCIIFromString(&model, &errors, &warnings, bytes.data(), size, folder.string());
    } catch (const std::out_of_range&) {
        errors = "a buffer is empty";
    }

    // Compressed geometry makes tinygltf fail in ways that do not name it, so the extensions are checked first.
    check_extensions(model);
    if (model.asset.version.starts_with("1")) throw std::runtime_error("only version 2 of glTF can be read");
    // tinygltf drops a bad primitive and succeeds all the same.
    if (!loaded || errors.find("Primitive") != std::string::npos) {
        throw std::runtime_error(
            (is_binary ? "the GLB is damaged or incomplete: " : "the glTF is damaged or incomplete: ") +
            one_line(errors));
    }
    return model;
}

/// The file that tinygltf reads for a URI. It undoes percent-encoding, and takes a plus for a space.
std::filesystem::path file_of(const std::string& uri) {
    std::u8string name;
    for (std::size_t i = 0; i < uri.size(); ++i) {
        unsigned byte = static_cast<unsigned char>(uri[i] == '+' ? ' ' : uri[i]);
        if (byte == '%' && i + 2 < uri.size()) {
            std::from_chars(&uri[i + 1], &uri[i + 3], byte, 16);
            i += 2;
        }
        name += static_cast<char8_t>(byte);
    }
    return name;
}

std::vector<std::filesystem::path> buffer_files(const tinygltf::Model& model, const std::filesystem::path& folder) {
    std::vector<std::filesystem::path> files;
    for (const tinygltf::Buffer& buffer : model.buffers) {
        if (buffer.uri.empty() || buffer.uri.starts_with("data:")) continue;
        files.push_back(folder / file_of(buffer.uri));
        // tinygltf also looks in the working folder, where a file of that name belongs to another model.
        if (!std::filesystem::exists(files.back()))
            throw std::runtime_error("its buffer " + files.back().string() + " is missing");
    }
    return files;
}

/// The coordinates of a primitive's vertices, with its morph targets at their default weights.
std::vector<double> coordinates_of(const tinygltf::Model& model, const tinygltf::Primitive& primitive,
                                   const std::vector<double>& weights) {
    const int accessor = primitive.attributes.at("POSITION");
    const std::string draco = "KHR_draco_mesh_compression";
    if (primitive.extensions.contains(draco) && gltf_item(model.accessors, accessor, "accessor").bufferView < 0)
        refuse_extension(draco);
    std::vector<double> coordinates = read_accessor(model, accessor, TINYGLTF_TYPE_VEC3);
    for (std::size_t target = 0; target < std::min(weights.size(), primitive.targets.size()); ++target) {
        if (weights[target] == 0 || !primitive.targets[target].contains("POSITION")) continue;
        const std::vector<double> shifts =
            read_accessor(model, primitive.targets[target].at("POSITION"), TINYGLTF_TYPE_VEC3);
        if (shifts.size() != coordinates.size())
            throw std::runtime_error("a morph target has another number of vertices");
        for (std::size_t i = 0; i < shifts.size(); ++i) coordinates[i] += weights[target] * shifts[i];
    }
    return coordinates;
}

std::vector<std::uint32_t> corners_of(const tinygltf::Model& model, const tinygltf::Primitive& primitive,
                                      std::size_t vertex_count) {
    std::vector<std::uint32_t> corners;
    if (primitive.indices == -1) {
        corners.resize(vertex_count);
        std::iota(corners.begin(), corners.end(), 0U);
        return corners;
    }
    for (const double index : read_accessor(model, primitive.indices, TINYGLTF_TYPE_SCALAR)) {
        if (index < 0 || index >= static_cast<double>(vertex_count) || index != std::floor(index)) {
            throw std::runtime_error("index " + std::to_string(std::llround(index)) + " names none of the " +
                                     std::to_string(vertex_count) + " vertices");
        }
        corners.push_back(static_cast<std::uint32_t>(index));
    }
    return corners;
}

using IndexTriple = std::array<std::uint32_t, 3>;

std::vector<IndexTriple> triangles_of(const std::vector<std::uint32_t>& corners, int mode) {
    const bool is_list = mode == TINYGLTF_MODE_TRIANGLES;
    if (!is_list && mode != TINYGLTF_MODE_TRIANGLE_STRIP && mode != TINYGLTF_MODE_TRIANGLE_FAN) {
        throw std::runtime_error("glTF has no primitive mode " + std::to_string(mode));
    }
    if (is_list && corners.size() % 3 != 0)
        throw std::runtime_error(std::to_string(corners.size()) + " corners do not make whole triangles");
    std::vector<IndexTriple> triangles;
    for (std::size_t i = 0; i + 2 < corners.size(); i += is_list ? 3 : 1) {
        IndexTriple triangle{corners[mode == TINYGLTF_MODE_TRIANGLE_FAN ? 0 : i], corners[i + 1], corners[i + 2]};
        if (mode == TINYGLTF_MODE_TRIANGLE_STRIP && i % 2 == 1) std::swap(triangle[1], triangle[2]);
        // Strips are joined by triangles that repeat a corner, and those are no part of the surface.
        const auto [a, b, c] = triangle;
        if (is_list || (a != b && b != c && c != a)) triangles.push_back(triangle);
    }
    return triangles;
}

void add_primitive(const tinygltf::Model& model, const tinygltf::Primitive& primitive,
                   const std::vector<double>& weights, const glm::dmat4& to_world, Level& level) {
    const bool is_points_or_lines = primitive.mode >= TINYGLTF_MODE_POINTS && primitive.mode < TINYGLTF_MODE_TRIANGLES;
    if (is_points_or_lines || !primitive.attributes.contains("POSITION")) return;
    if (primitive.material != -1) gltf_item(model.materials, primitive.material, "material");
    const auto material = static_cast<std::uint32_t>(
        primitive.material == -1 ? model.materials.size() : static_cast<std::size_t>(primitive.material));

    const std::vector<double> coordinates = coordinates_of(model, primitive, weights);
    const auto first = static_cast<std::uint32_t>(level.vertices.size());
    for (std::size_t i = 0; i < coordinates.size(); i += 3) {
        const glm::dvec3 point(to_world * glm::dvec4(coordinates[i], coordinates[i + 1], coordinates[i + 2], 1));
        if (!(glm::length(point) <= std::numeric_limits<float>::max()))
            throw std::runtime_error("its transform takes a vertex beyond the range of a float");
        level.vertices.emplace_back(point);
    }
    // A mirror turns counterclockwise into clockwise, and swapping two corners turns it back.
    const bool is_mirrored = glm::determinant(glm::dmat3(to_world)) < 0;
    for (const auto& [a, b, c] : triangles_of(corners_of(model, primitive, coordinates.size() / 3), primitive.mode)) {
        level.indices.insert(level.indices.end(),
                             {first + a, first + (is_mirrored ? c : b), first + (is_mirrored ? b : c)});
        level.materials.push_back(material);
    }
}

}  // namespace

Level parse_gltf(const std::string& bytes, const std::filesystem::path& folder) {
    const tinygltf::Model model = parse_document(bytes, folder);
    Level level;
    level.buffer_files = buffer_files(model, folder);
    for (const MeshInstance& instance : mesh_instances(model)) {
        const tinygltf::Node& node = gltf_item(model.nodes, instance.node, "node");
        const tinygltf::Mesh& mesh = gltf_item(model.meshes, node.mesh, "mesh");
        try {
            for (const tinygltf::Primitive& primitive : mesh.primitives) {
                add_primitive(model, primitive, node.weights.empty() ? mesh.weights : node.weights, instance.to_world,
                              level);
            }
        } catch (const std::runtime_error& error) {
            throw std::runtime_error("mesh " + std::to_string(node.mesh) + ": " + error.what());
        }
    }
    if (level.indices.empty()) throw std::runtime_error("its scene has no triangles");
    for (const tinygltf::Material& material : model.materials)
        level.material_names.push_back(material.name.empty() ? "(unnamed)" : material.name);
    if (std::ranges::max(level.materials) == model.materials.size()) level.material_names.emplace_back(no_material);
    return level;
}

}  // namespace demo
