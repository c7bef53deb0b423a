#pragma once

// Distances to a level's triangles, in double and without graze.

#include <algorithm>
#include <map>

#include "demo/level.hpp"

namespace test {

class LevelOracle {
public:
    using V = glm::dvec3;

    explicit LevelOracle(const demo::Level& level) : level_(level) {
        for (std::size_t i = 0; i < level.triangle_count(); ++i) {
            const auto [a, b, c] = level.triangle(i);
            for_each_cell(glm::min(a, glm::min(b, c)), glm::max(a, glm::max(b, c)),
                          [&](const Cell& cell) { cells_[cell].push_back(i); });
        }
    }

    /// From a segment to the nearest triangle, or `limit` if that is less.
    [[nodiscard]] double distance(const V& from, const V& to, double limit) const {
        const V low = glm::min(from, to) - limit;
        const V high = glm::max(from, to) + limit;
        double least = limit;
        for_each_cell(low, high, [&](const Cell& cell) {
            const auto found = cells_.find(cell);
            if (found == cells_.end()) return;
            for (const std::size_t index : found->second) {
                const auto [a, b, c] = level_.triangle(index);
                if (glm::all(glm::lessThanEqual(V(glm::min(a, glm::min(b, c))), high)) &&
                    glm::all(glm::lessThanEqual(low, V(glm::max(a, glm::max(b, c))))))
                    least = std::min(least, to_triangle(from, to, {a, b, c}));
            }
        });
        return least;
    }

private:
    using Cell = std::array<int, 3>;

    static void for_each_cell(const V& low, const V& high, const auto& visit) {
        const glm::ivec3 first = glm::floor(low / 2.0);
        const glm::ivec3 last = glm::floor(high / 2.0);
        for (int x = first.x; x <= last.x; ++x) {
            for (int y = first.y; y <= last.y; ++y) {
                for (int z = first.z; z <= last.z; ++z) visit(Cell{x, y, z});
            }
        }
    }

    static double to_segment(const V& point, const V& a, const V& b) {
        const double t = a == b ? 0 : glm::dot(point - a, b - a) / glm::dot(b - a, b - a);
        return glm::distance(point, glm::mix(a, b, std::clamp(t, 0.0, 1.0)));
    }

    /// The nearest points are at an end of one, or where their lines are nearest.
    static double between_segments(const V& p, const V& q, const V& a, const V& b) {
        const V normal = glm::cross(q - p, b - a);
        const double t = normal == V(0) ? 0 : glm::dot(glm::cross(a - p, b - a), normal) / glm::dot(normal, normal);
        return std::min({to_segment(p, a, b), to_segment(q, a, b), to_segment(a, p, q), to_segment(b, p, q),
                         to_segment(glm::mix(p, q, std::clamp(t, 0.0, 1.0)), a, b)});
    }

    static double to_triangle(const V& p, const V& q, const std::array<V, 3>& corners) {
        const auto& [a, b, c] = corners;
        const V normal = glm::normalize(glm::cross(b - a, c - a));
        const auto is_over = [&](const V& point) {
            const auto is_left = [&](const V& from, const V& to) {
                return glm::dot(glm::cross(to - from, point - from), normal) >= 0;
            };
            return is_left(corners[0], corners[1]) && is_left(corners[1], corners[2]) &&
                   is_left(corners[2], corners[0]);
        };
        const double above_p = glm::dot(p - a, normal);
        const double above_q = glm::dot(q - a, normal);
        if (above_p * above_q < 0 && is_over(glm::mix(p, q, above_p / (above_p - above_q)))) return 0;
        double least =
            std::min({between_segments(p, q, a, b), between_segments(p, q, b, c), between_segments(p, q, c, a)});
        if (is_over(p)) least = std::min(least, std::abs(above_p));
        return is_over(q) ? std::min(least, std::abs(above_q)) : least;
    }

    const demo::Level& level_;
    std::map<Cell, std::vector<std::size_t>> cells_;
};

}  // namespace test
