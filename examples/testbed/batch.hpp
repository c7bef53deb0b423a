#pragma once

#include <graze/debug/renderer.hpp>
#include <string>
#include <vector>

namespace testbed {

/// The testbed's interface is all 3D, and 2D lies in the plane z = 0.
inline glm::vec3 lifted(const glm::vec2& point) { return {point, 0}; }
inline glm::vec3 lifted(const glm::vec3& point) { return point; }

/// A `graze::DebugRenderer` that gathers vertices for OpenGL.
struct Batch {
    struct Vertex {
        glm::vec3 position{};
        graze::DebugColor color{};
    };

    struct Label {
        glm::vec3 position{};
        std::string text;
        graze::DebugColor color{};
    };

    std::vector<Vertex> triangles;
    std::vector<Vertex> lines;
    std::vector<Vertex> points;
    std::vector<Label> labels;
    float line_light = 1;  ///< Lines on opaque faces show only if they are darker.

    template <graze::Vector V>
    void line(const V& a, const V& b, graze::DebugColor color) {
        for (const V& end : {a, b}) lines.push_back({lifted(end), dimmed(color, line_light)});
    }

    template <graze::Vector V>
    void triangle(const V& a, const V& b, const V& c, graze::DebugColor color) {
        if constexpr (V::length() == 3) {
            const float lit = glm::dot(graze::math::normalize(glm::cross(b - a, c - a)), {-0.36F, 0.8F, 0.48F});
            color = dimmed(color, 0.68F + 0.32F * lit);
        }
        for (const V& corner : {a, b, c}) triangles.push_back({lifted(corner), color});
    }

    void point(const graze::Vector auto& position, graze::DebugColor color) {
        points.push_back({lifted(position), color});
    }

    void label(const graze::Vector auto& position, std::string_view text, graze::DebugColor color) {
        labels.push_back({lifted(position), std::string(text), color});
    }

    void clear() {
        triangles.clear();
        lines.clear();
        points.clear();
        labels.clear();
    }

private:
    static graze::DebugColor dimmed(graze::DebugColor color, float light) {
        const glm::vec<3, std::uint8_t> channels(glm::vec3(color.r, color.g, color.b) * light);
        return {channels.x, channels.y, channels.z, color.a};
    }
};

/// What one frame shows.
struct Drawing {
    Batch shapes;
    Batch guides;    ///< Cells and rays.
    Batch contacts;  ///< Nothing hides these, nor the overlay.
    Batch overlay;   ///< Names, and what concerns the selected shape.
};

}  // namespace testbed
