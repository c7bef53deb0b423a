#pragma once

#include <tiny_gltf.h>

#include <stdexcept>
#include <string>
#include <vector>

namespace demo {

/// The element that a glTF file refers to by `index`. Throws `std::runtime_error` if there is none.
template <class Item>
const Item& gltf_item(const std::vector<Item>& items, int index, const std::string& kind) {
    if (index < 0 || static_cast<std::size_t>(index) >= items.size()) {
        throw std::runtime_error("there is no " + kind + " " + std::to_string(index));
    }
    return items[static_cast<std::size_t>(index)];
}

/// The components of an accessor's elements, one after another, with sparse values put in and normalized integers
/// scaled. A double holds every component type exactly. Throws `std::runtime_error` unless the accessor is of `type`,
/// such as `TINYGLTF_TYPE_VEC3`, lies within its buffers, and holds finite numbers.
std::vector<double> read_accessor(const tinygltf::Model& model, int index, int type);

}  // namespace demo
