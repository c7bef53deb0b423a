#pragma once

// What a part knows of its neighbors. A builder works it out once, so that most contacts with an internal edge can be
// told by looking at one part alone (compare the active edges of Jolt, and the ghost vertices of Box2D).
//
//         front                front                front
//     -----o-----          -----o                       /
//                                \                -----o
//         Flat              ConvexFold             ConcaveFold

#include <cstddef>
#include <cstdint>
#include <graze/core/config.hpp>

namespace GRAZE_NAMESPACE::detail {

/// How a surface goes on across an edge of a facet, seen from the facet's front.
enum class EdgeKind : std::uint8_t {
    Open,  ///< Nothing is known: no neighbor shares the edge, or several do. This is always a safe answer.
    Flat,  ///< The one neighbor continues the facet's plane, but for rounding, and has the same material.
    ConvexFold,
    ConcaveFold,
};

/// From where a facet collides.
enum class Sides : std::uint8_t {
    Both,
    Front,    ///< What is behind it passes through.
    Solid,    ///< There is solid behind it, so whatever crosses it is pushed to the front.
    Outline,  ///< The same, for an edge of a polygon: its neighbors close round the solid.
};

/// Edge i of a triangle runs from its corner i to the next. The "edges" of a segment in 2D are its two ends. For a box,
/// bit `2 * axis` says that a neighbor covers its low face on that axis, and the next bit its high face.
struct Adjacency {
    std::uint8_t bits = 0;  ///< Only the low six are used.
    Sides sides = Sides::Both;
    std::uint8_t clear_faces = 0;  ///< Of a box, in the same order: no neighbor reaches beyond the plane of these.

    [[nodiscard]] GRAZE_INLINE constexpr EdgeKind edge(std::size_t index) const {
        return static_cast<EdgeKind>(unsigned{bits} >> (2 * index) & 3U);
    }

    GRAZE_INLINE constexpr void set_edge(std::size_t index, EdgeKind kind) {
        bits = static_cast<std::uint8_t>((bits & ~(3U << (2 * index))) | static_cast<unsigned>(kind) << (2 * index));
    }

    GRAZE_INLINE constexpr void swap_edges(std::size_t first, std::size_t second) {
        const EdgeKind kind = edge(first);
        set_edge(first, edge(second));
        set_edge(second, kind);
    }

    [[nodiscard]] GRAZE_INLINE constexpr bool is_covered(int axis, bool high) const {
        return (unsigned{bits} >> (2 * static_cast<unsigned>(axis) + unsigned{high}) & 1U) != 0;
    }

    GRAZE_INLINE constexpr void cover(int axis, bool high) {
        bits = static_cast<std::uint8_t>(bits | 1U << (2 * static_cast<unsigned>(axis) + unsigned{high}));
    }
};

}  // namespace GRAZE_NAMESPACE::detail
