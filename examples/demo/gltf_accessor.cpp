#include "demo/gltf_accessor.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

namespace demo {
namespace {

/// Where some elements lie in a buffer view.
struct ElementRange {
    int view = 0;
    std::size_t offset = 0;
    std::size_t count = 0;
    std::size_t width = 1;  ///< The components of one element.
    int component_type = 0;
    bool normalized = false;
};

template <class Component>
std::vector<double> read_as(const tinygltf::Model& model, const ElementRange& range) {
    const tinygltf::BufferView& view = gltf_item(model.bufferViews, range.view, "buffer view");
    const std::vector<unsigned char>& bytes = gltf_item(model.buffers, view.buffer, "buffer").data;
    const std::string name = "buffer view " + std::to_string(range.view);
    if (view.byteOffset > bytes.size() || view.byteLength > bytes.size() - view.byteOffset) {
        throw std::runtime_error(name + " reaches past the end of its buffer");
    }
    if (range.count == 0) return {};
    const std::size_t size = range.width * sizeof(Component);
    const std::size_t stride = view.byteStride != 0 ? view.byteStride : size;
    if (stride < size) throw std::runtime_error("the stride of " + name + " is less than an element");
    const std::size_t room = view.byteLength - std::min(range.offset, view.byteLength);
    if (room < size || range.count - 1 > (room - size) / stride) {
        throw std::runtime_error("it reaches past the end of " + name);
    }

    std::vector<double> values(range.count * range.width);
    for (std::size_t i = 0; i < values.size(); ++i) {
        const std::size_t at = range.offset + i / range.width * stride + i % range.width * sizeof(Component);
        Component component{};
        std::memcpy(&component, &bytes[view.byteOffset + at], sizeof component);
        values[i] = component;
        if (std::is_integral_v<Component> && range.normalized) {
            values[i] = std::max(values[i] / std::numeric_limits<Component>::max(), -1.0);
        }
        if (!std::isfinite(values[i])) {
            throw std::runtime_error("element " + std::to_string(i / range.width) + " is NaN or infinite");
        }
    }
    return values;
}

std::vector<double> read_range(const tinygltf::Model& model, const ElementRange& range) {
    switch (range.component_type) {
        case TINYGLTF_COMPONENT_TYPE_BYTE: return read_as<std::int8_t>(model, range);
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE: return read_as<std::uint8_t>(model, range);
        case TINYGLTF_COMPONENT_TYPE_SHORT: return read_as<std::int16_t>(model, range);
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT: return read_as<std::uint16_t>(model, range);
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT: return read_as<std::uint32_t>(model, range);
        case TINYGLTF_COMPONENT_TYPE_FLOAT: return read_as<float>(model, range);
        default: throw std::runtime_error("glTF has no component type " + std::to_string(range.component_type));
    }
}

void put_sparse_values(const tinygltf::Model& model, const tinygltf::Accessor& accessor, std::size_t width,
                       std::vector<double>& values) {
    const auto& sparse = accessor.sparse;
    const auto count = static_cast<std::size_t>(sparse.count);
    const std::vector<double> places =
        read_range(model, {sparse.indices.bufferView, static_cast<std::size_t>(sparse.indices.byteOffset), count, 1,
                           sparse.indices.componentType});
    const std::vector<double> replacements =
        read_range(model, {sparse.values.bufferView, static_cast<std::size_t>(sparse.values.byteOffset), count, width,
                           accessor.componentType, accessor.normalized});
    for (std::size_t i = 0; i < count; ++i) {
        if (places[i] < 0 || places[i] >= static_cast<double>(accessor.count)) {
            throw std::runtime_error("sparse index " + std::to_string(i) + " names none of its elements");
        }
        std::copy_n(&replacements[i * width], width, &values[static_cast<std::size_t>(places[i]) * width]);
    }
}

}  // namespace

std::vector<double> read_accessor(const tinygltf::Model& model, int index, int type) {
    const tinygltf::Accessor& accessor = gltf_item(model.accessors, index, "accessor");
    try {
        const auto width = static_cast<std::size_t>(tinygltf::GetNumComponentsInType(static_cast<std::uint32_t>(type)));
        if (accessor.type != type) {
            throw std::runtime_error("its type must be " + (width == 1 ? "SCALAR" : "VEC" + std::to_string(width)));
        }
        std::vector<double> values;
        if (accessor.bufferView >= 0) {
            values = read_range(model, {accessor.bufferView, accessor.byteOffset, accessor.count, width,
                                        accessor.componentType, accessor.normalized});
        } else {
            // Without a buffer view the elements are zeros, and no file size limits the memory that they would take.
            constexpr std::size_t max_zeros = std::size_t{1} << 26U;
            if (accessor.count > max_zeros) throw std::runtime_error("it has too many elements for one without data");
            values.resize(accessor.count * width);
        }
        if (accessor.sparse.isSparse) put_sparse_values(model, accessor, width, values);
        return values;
    } catch (const std::runtime_error& error) {
        throw std::runtime_error("accessor " + std::to_string(index) + ": " + error.what());
    }
}

}  // namespace demo
