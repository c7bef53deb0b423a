#pragma once

// The corners of a mesh's triangles, leaf by leaf, in one of two layouts that hold the same bits.
//
// The plain layout is `TriangleRows` for each leaf, with no index buffer in between, so that a leaf loads straight into
// SIMD registers. The compact layout stores a vertex once for all the triangles that use it soon after each other, in
// the order of first use. A corner is then one byte: its place in a window of 256 vertices, which slides along them.
//
//     vertices   . . . . . . [ . . . . . . . . . . n n n ] . . .       n: first used by this group of leaves
//                            ^ windows[group]

#include <array>
#include <cstddef>
#include <cstdint>
#include <graze/detail/bvh/bvh_links.hpp>
#include <graze/detail/core/array.hpp>
#include <graze/detail/shapes/mesh_probes.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Holds the rows of a compact leaf while they are in use.
template <Scalar T>
using LeafBuffer = std::array<T, 9 * lane_count>;

template <Scalar T>
struct MeshLeaves {
    static constexpr std::size_t window_size = 256;

    /// The leaves that start within this many slots share a window. Fewer would cost more windows, and more would leave
    /// less of each for vertices that were used before.
    static constexpr std::size_t group_size = 16;

    /// Plain: each leaf's rows, and padding for the lanes of the last. Compact: x, y and z of each vertex.
    Array<T> coordinates;
    Array<std::uint8_t> offsets;   ///< Compact only: three for each triangle, and padding for the lanes of the last.
    Array<std::uint32_t> windows;  ///< Compact only. Any offset in any window names a vertex.

    explicit MeshLeaves(std::pmr::memory_resource* memory) : coordinates(memory), offsets(memory), windows(memory) {}

    [[nodiscard]] GRAZE_INLINE bool is_compact() const { return !windows.empty(); }

    /// What a query reads first of a leaf, and its size in bytes for each triangle.
    [[nodiscard]] GRAZE_INLINE const void* start() const {
        return is_compact() ? static_cast<const void*>(offsets.data()) : coordinates.data();
    }
    [[nodiscard]] GRAZE_INLINE std::size_t item_size() const { return is_compact() ? 3 : 9 * sizeof(T); }

    [[nodiscard]] GRAZE_INLINE TriangleRows<T> rows(BvhLeaf leaf, LeafBuffer<T>& buffer) const {
        if (!is_compact()) return plain_rows(leaf);
        unpack(leaf, buffer);
        return {buffer.data(), leaf.count, lane_count};
    }

    [[nodiscard]] GRAZE_INLINE TriangleCorners<T> corners(BvhLeaf leaf, std::size_t lane) const {
        if (!is_compact()) return plain_rows(leaf).corners(lane);
        const auto corner = [&](std::size_t i) {
            const T* vertex = window_of(leaf) + 3 * std::size_t{offsets[3 * (leaf.first + lane) + i]};
            return Vec<3, T>(vertex[0], vertex[1], vertex[2]);
        };
        return {corner(0), corner(1), corner(2)};
    }

    /// For the plain layout.
    GRAZE_INLINE void set_plain(BvhLeaf leaf, std::size_t lane, const TriangleCorners<T>& triangle) {
        T* target = &coordinates[std::size_t{leaf.first} * 9 + lane];
        GRAZE_UNROLL
        for (std::size_t corner = 0; corner < 3; ++corner) {
            target[(3 * corner) * leaf.count] = triangle[corner].x;
            target[(3 * corner + 1) * leaf.count] = triangle[corner].y;
            target[(3 * corner + 2) * leaf.count] = triangle[corner].z;
        }
    }

private:
    [[nodiscard]] GRAZE_INLINE TriangleRows<T> plain_rows(BvhLeaf leaf) const {
        return {coordinates.data() + std::size_t{leaf.first} * 9, leaf.count, leaf.count};
    }

    [[nodiscard]] GRAZE_INLINE const T* window_of(BvhLeaf leaf) const {
        return coordinates.data() + 3 * std::size_t{windows[leaf.first / group_size]};
    }

    /// It fills all eight lanes, since a loop over the leaf's own would end unpredictably.
    GRAZE_OWN_COPY GRAZE_KERNEL void unpack(BvhLeaf leaf, LeafBuffer<T>& buffer) const {
        const T* window = window_of(leaf);
        const std::uint8_t* first = &offsets[3 * std::size_t{leaf.first}];
        GRAZE_UNROLL
        for (std::size_t corner = 0; corner < 3; ++corner) {
            // A local block cannot alias the vertices, so the compiler may gather it in registers.
            VecBlock<3, T> block;
            GRAZE_UNROLL
            for (std::size_t lane = 0; lane < lane_count; ++lane) {
                const T* vertex = window + 3 * std::size_t{first[3 * lane + corner]};
                block.set(lane, {vertex[0], vertex[1], vertex[2]});
            }
            GRAZE_UNROLL
            for (std::size_t axis = 0; axis < 3; ++axis)
                Lanes<T>::load(block.axes[axis].data()).store(&buffer[(3 * corner + axis) * lane_count]);
        }
    }
};

}  // namespace GRAZE_NAMESPACE::detail
