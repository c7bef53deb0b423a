#pragma once

#include <algorithm>
#include <glm/gtc/matrix_transform.hpp>
#include <graze/math/ray.hpp>
#include <graze/math/rotation.hpp>
#include <optional>

namespace testbed {

/// Circles a target. Unturned it looks straight at the plane z = 0, which is the 2D view.
struct Camera {
    glm::vec3 target{0};
    float distance = 20;
    float yaw = 0;
    float pitch = 0;

    glm::vec2 corner{0};  ///< Of the view in the window, whose y runs down.
    glm::vec2 size{1};

    static constexpr float spread = 0.36F;  ///< The tangent of half the vertical angle of view.

    /// Its columns point to the right, up, and back at the viewer.
    [[nodiscard]] glm::mat3 axes() const {
        return (graze::Rotation3f(yaw, {0, 1, 0}) * graze::Rotation3f(-pitch, {1, 0, 0})).matrix();
    }

    [[nodiscard]] glm::vec3 eye() const { return target + axes()[2] * distance; }

    /// From the world to clip space.
    [[nodiscard]] glm::mat4 matrix() const {
        return glm::perspective(2 * std::atan(spread), size.x / size.y, distance / 50, distance * 50) *
               glm::lookAt(eye(), target, axes()[1]);
    }

    [[nodiscard]] graze::Ray3f ray(glm::vec2 pixel) const {
        const glm::vec2 slope = (pixel - corner - size / 2.0F) * (2 * spread / size.y);
        return {.origin = eye(), .direction = axes() * glm::vec3(slope.x, -slope.y, -1)};
    }

    /// Nothing for a point behind the viewer.
    [[nodiscard]] std::optional<glm::vec2> pixel(const glm::vec3& point) const {
        const glm::vec3 seen = (point - eye()) * axes();
        if (seen.z >= 0) return {};
        return corner + size / 2.0F + glm::vec2(seen.x, -seen.y) * (size.y / (2 * spread * -seen.z));
    }

    /// The move, square to the view, that takes `point` so many pixels further.
    [[nodiscard]] glm::vec3 shift(const glm::vec3& point, glm::vec2 pixels) const {
        return axes() * glm::vec3(pixels.x, -pixels.y, 0) * (2 * spread * glm::dot(eye() - point, axes()[2]) / size.y);
    }

    void orbit(glm::vec2 radians) {
        yaw -= radians.x;
        pitch = std::clamp(pitch + radians.y, -1.5F, 1.5F);
    }

    void zoom(float notches) { distance = std::clamp(distance * std::pow(0.88F, notches), 0.5F, 500.0F); }
};

}  // namespace testbed
