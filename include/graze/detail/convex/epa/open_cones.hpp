#pragma once

// Lets EPA go on when its polytope is full. Seen from the origin, each facet spans a cone, in which the surface of
// the Minkowski difference is no nearer than the facet. So the shortest way out lies in the cone of a facet that is
// nearer than the best way so far, and each such cone can be searched alone, with a polytope of its own.
//
//        a .-----. b
//           \   /        The new polytope starts as the facet and the origin O.
//            \ /         Its facets that lie wholly beyond a side of the cone are passed over.
//             O

#include <graze/detail/convex/epa/polytope.hpp>
#include <optional>

namespace GRAZE_NAMESPACE::detail {

/// The facets of a full polytope that are nearer than a depth, the nearest first.
template <Scalar T, std::size_t MaxVertices>
class OpenCones {
    using Index = std::conditional_t<(MaxVertices <= 128), std::uint8_t, std::uint16_t>;

public:
    /// There are none unless the polytope holds the origin.
    void take_from(const EpaPolytope<T, MaxVertices>& polytope, T depth, T precision) {
        if (!(polytope.distance(polytope.nearest_facet()) > precision)) return;
        InlineVector<Index, 2 * MaxVertices> order;
        for (std::size_t facet = 0; facet < polytope.facet_count(); ++facet) {
            if (!(polytope.distance(facet) < depth)) continue;
            order.push_back(0);
            Index* place = &order.back();
            for (; place != order.begin() && polytope.distance(facet) < polytope.distance(place[-1]); --place)
                place[0] = place[-1];
            *place = static_cast<Index>(facet);
        }
        for (const Index facet : order) {
            const auto corner = [&](std::size_t i) { return static_cast<Index>(polytope.corners(facet)[i]); };
            facets_.push_back({corner(0), corner(1), corner(2)});
        }
        for (const MinkowskiPoint<3, T>& vertex : polytope.vertices()) vertices_.push_back(vertex);
    }

    [[nodiscard]] std::size_t size() const { return facets_.size(); }

    /// The origin comes first.
    [[nodiscard]] Simplex<3, T> tetrahedron(std::size_t cone) const {
        const auto& [a, b, c] = facets_[cone];
        return {{{{Vec<3, T>{}, vertices_[a].on_a}, vertices_[a], vertices_[b], vertices_[c]}}, 4};
    }

private:
    InlineVector<MinkowskiPoint<3, T>, MaxVertices> vertices_;
    InlineVector<std::array<Index, 3>, 2 * MaxVertices> facets_;
};

/// Tells which facets matter, of a polytope that started as `OpenCones::tetrahedron`.
template <Scalar T, std::size_t MaxVertices>
class ConeFilter {
public:
    using Polytope = EpaPolytope<T, MaxVertices>;

    explicit ConeFilter(const Polytope& polytope) {
        const auto corner = [&](std::size_t i) { return polytope.vertices()[1 + i % 3].point; };
        beyond_.push_back(0);
        for (std::size_t i = 0; i < 3; ++i) {
            // Side i is opposite to corner i, and has the other two on it.
            const Vec<3, T> normal = triangle_normal(corner(i + 1), corner(i + 2));
            outwards_[i] = math::dot(normal, corner(i)) > T(0) ? -normal : normal;
            beyond_.push_back(static_cast<std::uint8_t>(7U & ~(1U << i)));
        }
    }

    /// The nearest facet that may reach into the cone, if one is nearer than `depth`.
    [[nodiscard]] std::optional<std::size_t> nearest_facet(const Polytope& polytope, T depth) {
        while (beyond_.size() < polytope.vertices().size()) {
            const Vec<3, T>& point = polytope.vertices()[beyond_.size()].point;
            unsigned sides = 0;
            for (unsigned i = 0; i < 3; ++i) sides |= unsigned{math::dot(outwards_[i], point) >= T(0)} << i;
            beyond_.push_back(static_cast<std::uint8_t>(sides));
        }
        std::optional<std::size_t> nearest;
        for (std::size_t facet = 0; facet < polytope.facet_count(); ++facet) {
            const auto& [a, b, c] = polytope.corners(facet);
            const bool has_origin = a == 0 || b == 0 || c == 0;
            if (polytope.distance(facet) < depth && !has_origin && (beyond_[a] & beyond_[b] & beyond_[c]) == 0) {
                depth = polytope.distance(facet);
                nearest = facet;
            }
        }
        return nearest;
    }

private:
    std::array<Vec<3, T>, 3> outwards_;
    InlineVector<std::uint8_t, MaxVertices> beyond_;  // For each vertex, a bit for each side that it is not within.
};

}  // namespace GRAZE_NAMESPACE::detail
