#pragma once

// Finds which triangles of a mesh share an edge, whatever the caller's indices say.
//
// Vertices at one position are welded through a hash table (Ericson, "Real-Time Collision Detection", section 12.1).
// The three half-edges of each triangle are then sorted by their lower vertex, with a counting sort. Among those of one
// lower vertex, a table indexed by the upper vertex brings together the uses of each edge. Both steps take linear time,
// however many triangles meet at a vertex.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <graze/detail/core/array.hpp>
#include <graze/detail/geometry/mesh_closure.hpp>
#include <graze/detail/shapes/mesh_cracks.hpp>
#include <graze/detail/shapes/mesh_hinges.hpp>
#include <span>

namespace GRAZE_NAMESPACE::detail {

/// A hash of a position that is the same for both zeros. Its high bits are the good ones.
template <Scalar T>
[[nodiscard]] GRAZE_INLINE std::uint64_t position_hash(const Vec<3, T>& point) {
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    std::uint64_t hash = 0;
    for (int axis = 0; axis < 3; ++axis) {
        const auto bits = std::bit_cast<Bits>(at(point, axis));
        hash ^= static_cast<Bits>(bits << 1U) == 0 ? 0 : bits;
        // Round numbers differ only in their high bits, which a product alone would not spread.
        hash = (hash ^ hash >> 32U) * 0x9E3779B97F4A7C15U;
    }
    return (hash ^ hash >> 32U) * 0xBF58476D1CE4E5B9U;
}

/// For each vertex, the first one that is the `same`. Vertices that are must have one position.
template <Scalar T>
[[nodiscard]] Array<std::uint32_t> first_duplicates(std::span<const Vec<3, T>> vertices, const auto& same,
                                                    std::pmr::memory_resource* memory) {
    constexpr std::uint32_t unused = UINT32_MAX;
    // At most half full, which keeps linear probing short.
    const auto bits = static_cast<unsigned>(std::bit_width(vertices.size())) + 1;
    Array<std::uint32_t> table(std::size_t{1} << bits, unused, memory);
    Array<std::uint32_t> firsts(vertices.size(), 0, memory);
    for (std::uint32_t i = 0; i < vertices.size(); ++i) {
        auto place = static_cast<std::size_t>(position_hash(vertices[i]) >> (64 - bits));
        while (table[place] != unused && !same(vertices[table[place]], vertices[i]))
            place = (place + 1) & (table.size() - 1);
        if (table[place] == unused) table[place] = i;
        firsts[i] = table[place];
    }
    return firsts;
}

struct MeshEdges {
    Array<std::uint8_t> flags;  ///< The `Adjacency::bits` of each triangle.
    Closure closure = Closure::Open;
    Array<MeshEdge> hinges;
};

template <Scalar T>
class EdgeMatcher {
public:
    [[nodiscard]] static MeshEdges match(std::span<const Vec<3, T>> vertices, std::span<const std::uint32_t> indices,
                                         std::span<const std::uint32_t> materials, std::pmr::memory_resource* memory) {
        EdgeMatcher matcher(vertices, indices, memory);
        matcher.sort_half_edges();
        matcher.group_half_edges();
        const Closure closure = matcher.keep_hinges();
        Array<std::uint8_t> flags(indices.size() / 3, 0, memory);
        const auto is_border = [&](const MeshEdge& hinge, EdgeKind kind) {
            return !materials.empty() && kind == EdgeKind::Flat &&
                   materials[hinge.first / 4] != materials[hinge.last / 4];
        };
        set_edge_flags<T>({vertices, indices}, matcher.edges_, is_border, flags);
        return {std::move(flags), closure, std::move(matcher.edges_)};
    }

private:
    struct HalfEdge {
        std::uint32_t lower;
        std::uint32_t upper;
        std::uint32_t name_and_rising;  ///< Twice the name, plus 1 if it runs from the lower vertex to the upper.
    };

    EdgeMatcher(std::span<const Vec<3, T>> vertices, std::span<const std::uint32_t> indices,
                std::pmr::memory_resource* memory)
        : vertices_(vertices), indices_(indices), welded_(memory), half_edges_(memory), edges_(memory) {}

    void sort_half_edges() {
        const auto same = [](const Vec<3, T>& a, const Vec<3, T>& b) { return a == b; };
        welded_ = first_duplicates<T>(vertices_, same, edges_.memory());
        const auto for_each_half_edge = [&](const auto& visit) {
            for (std::uint32_t triangle = 0; triangle < indices_.size() / 3; ++triangle) {
                const std::uint32_t a = welded_[indices_[3 * std::size_t{triangle}]];
                const std::uint32_t b = welded_[indices_[3 * std::size_t{triangle} + 1]];
                const std::uint32_t c = welded_[indices_[3 * std::size_t{triangle} + 2]];
                has_area_ = has_area_ || (a != b && b != c && c != a);
                const auto offer = [&](std::uint32_t from, std::uint32_t to, std::uint32_t corner) {
                    const bool rises = from < to;
                    const std::uint32_t lower = rises ? from : to;
                    if (from != to) visit(HalfEdge{lower, from ^ to ^ lower, (4 * triangle + corner) * 2 + rises});
                };
                offer(a, b, 0);
                offer(b, c, 1);
                offer(c, a, 2);
            }
        };
        Array<std::uint32_t> starts(vertices_.size(), 0, edges_.memory());
        for_each_half_edge([&](const HalfEdge& half_edge) { ++starts[half_edge.lower]; });
        std::uint32_t total = 0;
        for (std::uint32_t& start : starts) total += std::exchange(start, total);
        half_edges_.resize_for_overwrite(total);
        for_each_half_edge([&](const HalfEdge& half_edge) { half_edges_[starts[half_edge.lower]++] = half_edge; });
    }

    void group_half_edges() {
        struct Latest {
            std::uint32_t lower = UINT32_MAX;
            std::uint32_t edge = 0;
        };
        Array<Latest> latest_by_upper(vertices_.size(), {}, edges_.memory());
        edges_.resize_for_overwrite(half_edges_.size());
        std::uint32_t count = 0;
        // Whether an edge is new is unpredictable, so a blank one is always at hand, and nothing branches.
        for (const HalfEdge& half_edge : half_edges_) {
            edges_[count] = {half_edge.name_and_rising / 2, 0, 0, 0};
            Latest& latest = latest_by_upper[half_edge.upper];
            const std::uint32_t is_new{latest.lower != half_edge.lower};
            latest = {half_edge.lower, latest.edge + ((count - latest.edge) & (0 - is_new))};
            count += is_new;
            MeshEdge& edge = edges_[latest.edge];
            edge.last = half_edge.name_and_rising / 2;
            edge.uses += 1;
            edge.rising_uses += half_edge.name_and_rising % 2;
        }
        edges_.truncate(count);
    }

    [[nodiscard]] OpenEdge open_edge(const MeshEdge& edge) const {
        const std::size_t triangle = 3 * std::size_t{edge.first / 4};
        const std::uint32_t from = welded_[indices_[triangle + edge.first % 4]];
        const std::uint32_t to = welded_[indices_[triangle + (edge.first % 4 + 1) % 3]];
        return {std::min(from, to), std::max(from, to), std::int64_t{edge.rising_uses} * 2 - edge.uses};
    }

    /// Keeps only the edges with two uses, and tells whether all pair up.
    Closure keep_hinges() {
        std::uint32_t odd = 0;
        std::uint32_t unbalanced = 0;
        std::size_t count = 0;
        Array<OpenEdge> open_edges(edges_.memory());
        // Cracks are few. The test would slow the build of a soup of loose triangles.
        const std::size_t max_open_edges = 256 + indices_.size() / 16;
        for (const MeshEdge edge : edges_) {
            if (edge.uses != 2 * edge.rising_uses && open_edges.size() < max_open_edges)
                open_edges.push_back(open_edge(edge));
            odd |= edge.uses % 2;
            unbalanced |= edge.uses - 2 * edge.rising_uses;
            edges_[count] = edge;
            count += std::size_t{edge.uses == 2};
        }
        edges_.truncate(count);
        // A triangle folded flat onto one edge uses it twice by itself, and encloses nothing.
        if (!has_area_) return Closure::Open;
        if (odd != 0) {
            const bool is_cracked = open_edges.size() < max_open_edges && has_only_cracks<T>(vertices_, open_edges);
            return is_cracked ? Closure::Cracked : Closure::Open;
        }
        return unbalanced == 0 ? Closure::Wound : Closure::MixedWound;
    }

    std::span<const Vec<3, T>> vertices_;
    std::span<const std::uint32_t> indices_;
    Array<std::uint32_t> welded_;  ///< For each vertex, the first at its position.
    Array<HalfEdge> half_edges_;
    Array<MeshEdge> edges_;
    bool has_area_ = false;
};

}  // namespace GRAZE_NAMESPACE::detail
