#pragma once

// Brute-force answers about rings of points, for the tests of polygons.

#include <algorithm>
#include <cmath>
#include <graze/shapes/polygon.hpp>
#include <vector>

#include "support/random.hpp"

namespace test {

using Ring = std::vector<glm::dvec2>;
using Rings = std::vector<Ring>;

inline Ring rectangle_ring(double left, double bottom, double right, double top) {
    return {{left, bottom}, {right, bottom}, {right, top}, {left, top}};
}

/// Counterclockwise about the origin, and never crossing itself.
inline Ring star_ring(Random& random, std::size_t count, double inner, double outer) {
    Ring ring;
    for (std::size_t i = 0; i < count; ++i) {
        const double angle = 2 * graze::math::pi<double> * static_cast<double>(i) / static_cast<double>(count);
        ring.push_back(random.uniform(inner, outer) * glm::dvec2(std::cos(angle), std::sin(angle)));
    }
    return ring;
}

template <graze::Scalar T>
graze::Result<graze::Polygon<2, T>> polygon_of(const Rings& rings, const graze::PolygonOptions& options = {}) {
    return graze::Polygon<2, T>::from_outline(rings[0], std::span(rings).subspan(1), options);
}

template <graze::Scalar T>
Rings boundary_rings(const graze::Polygon<2, T>& polygon) {
    Rings rings;
    for (std::size_t i = 0; i < polygon.ring_count(); ++i)
        rings.emplace_back(polygon.ring(i).begin(), polygon.ring(i).end());
    return rings;
}

/// The sum of the rings' signed areas.
inline double signed_area(const Rings& rings) {
    double area = 0;
    for (const Ring& ring : rings) {
        for (std::size_t i = 2; i < ring.size(); ++i)
            area += graze::math::cross(ring[i - 1] - ring[0], ring[i] - ring[0]) / 2;
    }
    return area;
}

inline int winding_around(const Ring& ring, const glm::dvec2& point) {
    int winding = 0;
    for (std::size_t i = 0; i < ring.size(); ++i) {
        const glm::dvec2 a = ring[i] - point;
        const glm::dvec2 b = ring[(i + 1) % ring.size()] - point;
        if ((a.y > 0) != (b.y > 0) && (a.x * b.y > a.y * b.x) == (b.y > 0)) winding += b.y > 0 ? 1 : -1;
    }
    return winding;
}

inline int winding_around(const Rings& rings, const glm::dvec2& point) {
    int winding = 0;
    for (const Ring& ring : rings) winding += winding_around(ring, point);
    return winding;
}

inline double distance_to_segment(const glm::dvec2& point, const glm::dvec2& a, const glm::dvec2& b) {
    const double t = a == b ? 0 : std::clamp(glm::dot(point - a, b - a) / glm::dot(b - a, b - a), 0.0, 1.0);
    return glm::distance(point, a + (b - a) * t);
}

inline double distance_to_rings(const Rings& rings, const glm::dvec2& point) {
    double nearest = 1e300;
    for (const Ring& ring : rings) {
        for (std::size_t i = 0; i < ring.size(); ++i)
            nearest = std::min(nearest, distance_to_segment(point, ring[i], ring[(i + 1) % ring.size()]));
    }
    return nearest;
}

/// Tests every pair of edges, exactly.
inline bool any_edges_cross(const Rings& rings) {
    using graze::detail::orientation;
    std::vector<std::array<glm::dvec2, 2>> edges;
    for (const Ring& ring : rings) {
        for (std::size_t i = 0; i < ring.size(); ++i) edges.push_back({ring[i], ring[(i + 1) % ring.size()]});
    }
    const auto straddles = [](const auto& e, const auto& f) {
        return orientation(e[0], e[1], f[0]) * orientation(e[0], e[1], f[1]) < 0;
    };
    for (std::size_t i = 0; i < edges.size(); ++i) {
        for (std::size_t j = 0; j < i; ++j) {
            if (straddles(edges[i], edges[j]) && straddles(edges[j], edges[i])) return true;
        }
    }
    return false;
}

}  // namespace test
