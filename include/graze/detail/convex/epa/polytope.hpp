#pragma once

// EPA's polytope in 3D: triangles that know their neighbors. Adding a vertex removes the facets that it can see, and
// joins it to their horizon, as a step of Quickhull does (Barber, Dobkin and Huhdanpaa, 1996). The closest facet is
// found by scanning the distances eight at a time, so there is no heap to keep in order.

#include <cstdint>
#include <graze/detail/convex/gjk/simplex.hpp>
#include <graze/detail/geometry/support_scan.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The polyhedron that EPA grows inside a Minkowski difference, in fixed storage.
template <Scalar T, std::size_t MaxVertices>
class EpaPolytope {
public:
    EpaPolytope(const Simplex<3, T>& tetrahedron, T precision) : coplanar_(precision * coplanar_fraction) {
        const auto& [a, b, c, d] = tetrahedron.vertices;
        const bool d_is_above =
            math::dot(triangle_normal(b.point - a.point, c.point - a.point), d.point - a.point) > T(0);
        vertices_.push_back(a);
        vertices_.push_back(d_is_above ? b : c);
        vertices_.push_back(d_is_above ? c : b);
        vertices_.push_back(d);
        // The scan reads the second block only once it is in use, but GCC cannot tell, and warns.
        Lanes<T>(removed_distance).store(distances_.data() + lane_count);
        set_facet(add_slot(), {0, 2, 1}, {edge(3, 0), edge(2, 0), edge(1, 0)});
        set_facet(add_slot(), {0, 1, 3}, {edge(0, 2), edge(2, 2), edge(3, 1)});
        set_facet(add_slot(), {1, 2, 3}, {edge(0, 1), edge(3, 2), edge(1, 1)});
        set_facet(add_slot(), {2, 0, 3}, {edge(0, 0), edge(1, 2), edge(2, 1)});
    }

    [[nodiscard]] GRAZE_INLINE std::size_t nearest_facet() const {
        if constexpr (std::same_as<T, Fixed>) {
            return index_of_greatest_step(facet_count_, [&](std::size_t facet) { return -distances_[facet].raw(); });
        } else {
            const std::size_t nearest = index_of_greatest<T>(facet_count_, [&](std::size_t block) {
                return -Lanes<T>::load(distances_.data() + block * lane_count);
            });
            // With a NaN among the distances, the scan may name a lane past the end.
            return nearest < facet_count_ ? nearest : 0;
        }
    }

    [[nodiscard]] const Vec<3, T>& normal(std::size_t facet) const { return facets_[facet].normal; }
    [[nodiscard]] T distance(std::size_t facet) const { return distances_[facet]; }

    /// They start with the first of the tetrahedron.
    [[nodiscard]] const auto& vertices() const { return vertices_; }
    [[nodiscard]] const auto& corners(std::size_t facet) const { return facets_[facet].corners; }

    /// Counts removed facets too, which are still triangles of the Minkowski difference.
    [[nodiscard]] std::size_t facet_count() const { return facet_count_; }

    [[nodiscard]] MinkowskiPoint<3, T> nearest_on_facet(std::size_t facet, const Vec<3, T>& target) const {
        const Triple& corners = facets_[facet].corners;
        return nearest_on_triangle(vertices_[corners[0]], vertices_[corners[1]], vertices_[corners[2]], target);
    }

    /// Takes in a vertex that lies beyond `facet`. False when the polytope is full, or rounding has torn the horizon.
    GRAZE_INLINE bool expand(std::size_t facet, const MinkowskiPoint<3, T>& vertex) {
        if (vertices_.full()) return false;
        Indices removed;
        Indices horizon;
        remove_visible(facet, vertex.point, removed, horizon);
        if (horizon.size() < 3 || facet_count_ + horizon.size() > max_facets + removed.size()) return false;

        // The horizon must be one closed loop, or the new facets would not seal the surface.
        Index previous = horizon.back();
        for (const Index rim : horizon) {
            if (start_of(previous) != end_of(rim)) return false;
            previous = rim;
        }
        // The new facets take the slots of the removed ones first.
        while (removed.size() < horizon.size()) removed.push_back(add_slot());

        const auto apex = static_cast<Index>(vertices_.size());
        vertices_.push_back(vertex);
        for (std::size_t i = 0, before = horizon.size() - 1; i < horizon.size(); before = i++) {
            const Index rim = horizon[i];
            const Index after = removed[i + 1 < horizon.size() ? i + 1 : 0];
            facets_[rim / 4U].twins[rim % 4U] = edge(removed[i], 0);
            set_facet(removed[i], {end_of(rim), start_of(rim), apex}, {rim, edge(after, 2), edge(removed[before], 1)});
        }
        return true;
    }

private:
    /// A vertex is added only if it is more than the precision beyond its facet. With a quarter of that as the limit
    /// for being level with a facet, that facet is always among those that it sees.
    static constexpr T coplanar_fraction = constant<T>(0.25);
    static constexpr std::size_t max_facets = 2 * MaxVertices;  // By Euler's formula.
    static constexpr T removed_distance = unbounded<T>;

    using Index = std::uint16_t;
    using Triple = std::array<Index, 3>;
    using Indices = InlineVector<Index, max_facets + 4>;

    /// Side i runs from corner i to the next; its twin is the same side as the neighbor has it.
    struct Facet {
        Vec<3, T> normal;
        Triple corners;
        Triple twins;
    };

    static constexpr Index edge(std::size_t facet, std::size_t side) { return static_cast<Index>(facet * 4 + side); }
    static constexpr std::size_t next_side(std::size_t side) { return (1U << side) & 3U; }
    [[nodiscard]] Index start_of(Index rim) const { return facets_[rim / 4U].corners[rim % 4U]; }
    [[nodiscard]] Index end_of(Index rim) const { return facets_[rim / 4U].corners[next_side(rim % 4U)]; }

    GRAZE_INLINE Index add_slot() {
        if (facet_count_ % lane_count == 0) Lanes<T>(removed_distance).store(distances_.data() + facet_count_);
        return static_cast<Index>(facet_count_++);
    }

    GRAZE_INLINE void set_facet(std::size_t slot, const Triple& corners, const Triple& twins) {
        const Vec<3, T>& a = vertices_[corners[0]].point;
        const Vec<3, T> normal =
            math::normalize_or(triangle_normal(vertices_[corners[1]].point - a, vertices_[corners[2]].point - a),
                               math::unit_axis<Vec<3, T>>(1));
        facets_[slot] = {copy_of(normal), {corners[0], corners[1], corners[2]}, {twins[0], twins[1], twins[2]}};
        distances_[slot] = math::dot(normal, a);
    }

    /// Walks depth first over the facets that face `point`, which meets the sides of the horizon in order.
    /// Facets level with the point stay, so that no new facet has its three corners in a line.
    GRAZE_INLINE void remove_visible(std::size_t first, const Vec<3, T>& point, Indices& removed, Indices& horizon) {
        Indices pending;
        removed.push_back(static_cast<Index>(first));
        distances_[first] = removed_distance;
        for (std::size_t side = 3; side-- > 0;) pending.push_back(facets_[first].twins[side]);

        while (!pending.empty()) {
            const Index entry = pending.back();
            pending.pop_back();
            const std::size_t facet = entry / 4U;
            if (distances_[facet] == removed_distance) continue;
            if (math::dot(facets_[facet].normal, point) - distances_[facet] > coplanar_) {
                removed.push_back(static_cast<Index>(facet));
                distances_[facet] = removed_distance;
                const std::size_t side = next_side(entry % 4U);
                pending.push_back(facets_[facet].twins[next_side(side)]);
                pending.push_back(facets_[facet].twins[side]);
            } else {
                horizon.push_back(entry);
            }
        }
    }

    InlineVector<MinkowskiPoint<3, T>, MaxVertices> vertices_;
    std::array<Facet, max_facets> facets_;  // This and the next are set up to `facet_count_`.
    std::array<T, max_facets> distances_;
    std::size_t facet_count_ = 0;
    T coplanar_;
};

}  // namespace GRAZE_NAMESPACE::detail
