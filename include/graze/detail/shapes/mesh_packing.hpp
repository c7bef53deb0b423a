#pragma once

// Lays out the corners of a mesh's triangles, as mesh_leaves.hpp describes.

#include <algorithm>
#include <bit>
#include <graze/detail/shapes/mesh_labels.hpp>
#include <graze/detail/shapes/mesh_leaves.hpp>
#include <graze/detail/shapes/mesh_welding.hpp>
#include <span>

namespace GRAZE_NAMESPACE::detail {

template <Scalar T>
struct LeafPacker {
    using Leaves = MeshLeaves<T>;

    std::span<const Vec<3, T>> vertices;
    std::span<const std::uint32_t> indices;
    std::span<const std::uint32_t> parts;  ///< By slot.
    std::span<const BvhLeaf> leaves;       ///< In the order of their slots.
    std::pmr::memory_resource* memory;

    [[nodiscard]] Leaves plain() const {
        Leaves result(memory);
        // A SIMD load of the last row reads a whole block, hence the padding.
        result.coordinates.resize_for_overwrite(parts.size() * 9 + lane_count);
        std::fill_n(&result.coordinates[parts.size() * 9], lane_count, T(0));
        for (const BvhLeaf leaf : leaves) {
            for (std::size_t lane = 0; lane < leaf.count; ++lane)
                result.set_plain(leaf, lane, IndexedTriangles<T>{vertices, indices}.corners(parts[leaf.first + lane]));
        }
        return result;
    }

    [[nodiscard]] Leaves compact() const {
        const Array<std::uint32_t> originals = first_duplicates<T>(vertices, has_same_bits, memory);
        // For each vertex, one more than the place of its latest copy; 0 if it has none.
        Array<std::uint32_t> copies(vertices.size(), 0, memory);
        Leaves result(memory);
        result.offsets.resize(3 * (parts.size() + lane_count), 0);
        result.windows.resize(leaves.back().first / Leaves::group_size + 1, 0);
        for (std::size_t i = 0; i < leaves.size();) {
            const std::size_t first = leaves[i].first;
            const std::size_t group = first / Leaves::group_size;
            while (i < leaves.size() && leaves[i].first / Leaves::group_size == group) ++i;
            const std::size_t corner_count = 3 * (leaves[i - 1].first + leaves[i - 1].count - first);
            const auto original = [&](std::size_t corner) {
                return originals[index_at(first + corner / 3, corner % 3)];
            };

            // A copy is of use if it stays in the window even when every corner adds a vertex.
            const std::size_t oldest = window_start(result.coordinates.size() / 3 + corner_count);
            for (std::size_t corner = 0; corner < corner_count; ++corner) {
                if (copies[original(corner)] > oldest) continue;
                const Vec<3, T>& vertex = vertices[original(corner)];
                result.coordinates.append(std::array{vertex.x, vertex.y, vertex.z});
                copies[original(corner)] = static_cast<std::uint32_t>(result.coordinates.size() / 3);
            }
            const std::size_t start = window_start(result.coordinates.size() / 3);
            result.windows[group] = static_cast<std::uint32_t>(start);
            for (std::size_t corner = 0; corner < corner_count; ++corner)
                result.offsets[3 * first + corner] = static_cast<std::uint8_t>(copies[original(corner)] - 1 - start);
        }
        result.coordinates.shrink_to_fit();
        // Triangles that share few corners are smaller without offsets.
        const std::size_t bytes = result.coordinates.size() * sizeof(T) + result.offsets.size();
        if (bytes > (parts.size() * 9 + lane_count) * sizeof(T)) return plain();
        return result;
    }

private:
    [[nodiscard]] GRAZE_INLINE std::uint32_t index_at(std::size_t slot, std::size_t corner) const {
        return indices[3 * std::size_t{parts[slot]} + corner];
    }

    /// Of the window that ends after `count` vertices.
    [[nodiscard]] static std::size_t window_start(std::size_t count) {
        return std::max(count, Leaves::window_size) - Leaves::window_size;
    }

    /// The two zeros differ, so that a triangle comes back exactly as it was given.
    [[nodiscard]] static bool has_same_bits(const Vec<3, T>& a, const Vec<3, T>& b) {
        using Bits = std::array<std::uint8_t, 3 * sizeof(T)>;
        return std::bit_cast<Bits>(std::array{a.x, a.y, a.z}) == std::bit_cast<Bits>(std::array{b.x, b.y, b.z});
    }
};

}  // namespace GRAZE_NAMESPACE::detail
