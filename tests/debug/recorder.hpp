#pragma once

#include <algorithm>
#include <array>
#include <graze/debug/renderer.hpp>
#include <string>
#include <vector>

namespace test {

/// A renderer that keeps what it is given, in 3D and in double.
struct Recorder {
    using Point = glm::dvec3;

    std::vector<std::array<Point, 2>> lines;
    std::vector<std::array<Point, 3>> triangles;
    std::vector<Point> points;
    std::vector<Point> corners;  ///< Of all three.
    std::vector<std::string> labels;
    std::vector<graze::DebugColor> colors;

    template <graze::Vector V>
    static Point widened(const V& v) {
        if constexpr (graze::detail::Vector2<V>) return {glm::dvec2(v), 0};
        else return Point(v);
    }

    void line(const graze::Vector auto& a, const graze::Vector auto& b, graze::DebugColor color) {
        lines.push_back({keep(a), keep(b)});
        colors.push_back(color);
    }

    template <graze::Vector V>
    void triangle(const V& a, const V& b, const V& c, graze::DebugColor color) {
        triangles.push_back({keep(a), keep(b), keep(c)});
        colors.push_back(color);
    }

    void point(const graze::Vector auto& position, graze::DebugColor /*color*/) { points.push_back(keep(position)); }

    void label(const graze::Vector auto& /*position*/, std::string_view text, graze::DebugColor /*color*/) {
        labels.emplace_back(text);
    }

    [[nodiscard]] double reach(const Point& direction) const {
        double most = -1e300;
        for (const Point& corner : corners) most = std::max(most, glm::dot(corner, direction));
        return most;
    }

    [[nodiscard]] double area() const {
        double sum = 0;
        for (const auto& [a, b, c] : triangles) sum += glm::length(glm::cross(b - a, c - a)) / 2;
        return sum;
    }

    /// Zero for a closed surface. In 2D, its z is the area of what runs counterclockwise, less the rest.
    [[nodiscard]] Point area_vector() const {
        Point sum(0);
        for (const auto& [a, b, c] : triangles) sum += glm::cross(b - a, c - a) / 2.0;
        return sum;
    }

    [[nodiscard]] double volume() const {
        double sum = 0;
        for (const auto& [a, b, c] : triangles) sum += glm::dot(a, glm::cross(b, c)) / 6;
        return sum;
    }

    [[nodiscard]] double length() const {
        double sum = 0;
        for (const auto& [a, b] : lines) sum += glm::distance(a, b);
        return sum;
    }

    [[nodiscard]] bool has_line(const Point& from, const Point& to) const {
        return std::ranges::any_of(
            lines, [&](const auto& ends) { return glm::distance(ends[0], from) + glm::distance(ends[1], to) < 1e-5; });
    }

private:
    Point keep(const graze::Vector auto& position) { return corners.emplace_back(widened(position)); }
};

}  // namespace test
