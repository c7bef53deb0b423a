#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <graze/detail/builders/point_order.hpp>
#include <span>

namespace GRAZE_NAMESPACE::detail {

/// The connectivity of a deformable mesh. It never changes.
struct MeshTopology {
    struct Face {
        std::array<std::uint32_t, 3> vertices{};
        std::array<std::uint32_t, 3> welded_ids{};  ///< The same for vertices that count as one.
        /// Bit i if it represents its vertex i, and bit 3 + i if for the edge from there to the next. Each has one such
        /// triangle (Curtis, Tamstorf and Manocha, "Fast Collision Detection for Deformable Models using
        /// Representative-Triangles", 2008).
        std::uint32_t owned = 0;

        [[nodiscard]] GRAZE_INLINE bool has_welded_id(std::uint32_t welded_id) const {
            return int{welded_ids[0] == welded_id} + int{welded_ids[1] == welded_id} +
                       int{welded_ids[2] == welded_id} !=
                   0;
        }

        [[nodiscard]] GRAZE_INLINE bool adjoins(const Face& other) const {
            return int{has_welded_id(other.welded_ids[0])} + int{has_welded_id(other.welded_ids[1])} +
                       int{has_welded_id(other.welded_ids[2])} !=
                   0;
        }
    };

    Array<Face> faces;            ///< In the caller's order.
    Array<std::uint32_t> active;  ///< Those that have three different vertices, and repeat no earlier one.

    /// `welded_ids` has an entry for each vertex.
    MeshTopology(std::span<const std::uint32_t> indices, const Array<std::uint32_t>& welded_ids)
        : faces(indices.size() / 3, {}, welded_ids.memory()), active(welded_ids.memory()) {
        for (std::size_t i = 0; i < indices.size(); ++i) {
            faces[i / 3].vertices[i % 3] = indices[i];
            faces[i / 3].welded_ids[i % 3] = welded_ids[indices[i]];
        }
        find_active();
        assign_representatives();
    }

private:
    /// A key of three numbers, and then the claimant. Sorting groups equal keys, with the lowest claimant first.
    using Claim = std::array<std::uint32_t, 4>;

    /// Calls `grant(claimant)` for the lowest claimant of each key.
    static void resolve_claims(Array<Claim>& claims, std::invocable<std::uint32_t> auto&& grant) {
        std::sort(claims.begin(), claims.end());
        for (std::size_t i = 0; i < claims.size(); ++i) {
            if (i == 0 || !std::equal(claims[i].begin(), claims[i].end() - 1, claims[i - 1].begin()))
                grant(claims[i][3]);
        }
    }

    void find_active() {
        Array<Claim> claims(faces.memory());
        for (std::uint32_t face = 0; face < faces.size(); ++face) {
            std::array<std::uint32_t, 3> set = faces[face].vertices;
            std::sort(set.begin(), set.end());
            if (set[0] != set[1] && set[1] != set[2]) claims.push_back({set[0], set[1], set[2], face});
        }
        resolve_claims(claims, [&](std::uint32_t face) { active.push_back(face); });
        std::sort(active.begin(), active.end());
    }

    void assign_representatives() {
        Array<Claim> claims(faces.memory());
        claims.reserve(6 * active.size());
        for (const std::uint32_t face : active) {
            const std::array<std::uint32_t, 3>& vertices = faces[face].vertices;
            for (std::uint32_t i = 0; i < 3; ++i) {
                const auto [low, high] = std::minmax(vertices[i], vertices[(i + 1) % 3]);
                // A vertex is keyed as an edge to itself, which no active triangle has.
                claims.push_back({vertices[i], vertices[i], 0, 8 * face + i});
                claims.push_back({low, high, 0, 8 * face + 3 + i});
            }
        }
        resolve_claims(claims, [&](std::uint32_t claimant) { faces[claimant / 8].owned |= 1U << claimant % 8; });
    }
};

/// A number for each vertex. With `weld`, those at one position get the same.
template <Scalar T>
[[nodiscard]] Array<std::uint32_t> find_welded_ids(const Array<Vec<3, T>>& vertices, bool weld) {
    Array<Vec<3, T>> positions = vertices;
    if (weld) sort_distinct(positions);
    Array<std::uint32_t> welded_ids(vertices.size(), 0, vertices.memory());
    for (std::uint32_t i = 0; i < vertices.size(); ++i) welded_ids[i] = weld ? place_of(positions, vertices[i]) : i;
    return welded_ids;
}

}  // namespace GRAZE_NAMESPACE::detail
