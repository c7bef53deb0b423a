#pragma once

// Distances in long double by the textbook formulas, which share nothing with the library's.

#include <algorithm>
#include <array>
#include <glm/glm.hpp>
#include <vector>

namespace test::exact {

using Real = long double;
using Point = glm::vec<3, Real>;
using Corners = std::array<Point, 3>;

inline Real point_segment(const Point& p, const Point& a, const Point& b) {
    const Real t = a == b ? 0 : std::clamp<Real>(glm::dot(p - a, b - a) / glm::dot(b - a, b - a), 0, 1);
    return glm::length(p - a - (b - a) * t);
}

inline Real point_triangle(const Point& p, const Point& a, const Point& b, const Point& c) {
    const Real rim = std::min({point_segment(p, a, b), point_segment(p, b, c), point_segment(p, c, a)});
    const Point n = glm::cross(b - a, c - a);
    const auto is_left = [&](const Point& from, const Point& to) {
        return glm::dot(glm::cross(to - from, p - from), n) > 0;
    };
    if (!is_left(a, b) || !is_left(b, c) || !is_left(c, a)) return rim;
    return std::min(rim, std::abs(glm::dot(p - a, n)) / glm::length(n));
}

/// The vectors from one segment to the other fill a parallelogram.
inline Real segment_segment(const Point& a, const Point& b, const Point& c, const Point& d) {
    return std::min(point_triangle(Point(0), a - c, b - c, b - d), point_triangle(Point(0), a - c, b - d, a - d));
}

inline bool pierces(const Point& p, const Point& q, const Corners& t) {
    const auto above = [](const Point& a, const Point& b, const Point& c, const Point& d) {
        return glm::dot(glm::cross(b - a, c - a), d - a);
    };
    const Real first = above(p, q, t[0], t[1]);
    return above(t[0], t[1], t[2], p) * above(t[0], t[1], t[2], q) < 0 && first * above(p, q, t[1], t[2]) > 0 &&
           first * above(p, q, t[2], t[0]) > 0;
}

inline Real triangle_triangle(const Corners& a, const Corners& b) {
    Real least = 1e300L;
    for (std::size_t i = 0; i < 3; ++i) {
        if (pierces(a[i], a[(i + 1) % 3], b) || pierces(b[i], b[(i + 1) % 3], a)) return 0;
        least = std::min({least, point_triangle(a[i], b[0], b[1], b[2]), point_triangle(b[i], a[0], a[1], a[2])});
        for (std::size_t j = 0; j < 3; ++j)
            least = std::min(least, segment_segment(a[i], a[(i + 1) % 3], b[j], b[(j + 1) % 3]));
    }
    return least;
}

}  // namespace test::exact
