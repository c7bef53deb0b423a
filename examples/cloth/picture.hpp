#pragma once

#include <graze/debug/debug.hpp>
#include <ostream>

#include "cloth.hpp"

namespace cloth {

/// An SVG of moments side by side.
class Picture {
public:
    Picture(std::ostream& out, int panels)
        : out_(&out), svg_({.width = 400 * panels, .height = 520, .camera = camera_, .background = {244, 241, 234}}) {}

    /// The two sides of the cloth differ in color, so that folds show.
    void add_panel(const graze::DeformableMesh3f& mesh) {
        const glm::vec3 shift = camera_ * glm::vec3(1.55F * static_cast<float>(panels_++), 0, 0);
        const glm::vec3 towards_viewer = camera_ * glm::vec3(0, 0, 1);
        // Painted where it is, the ball would show through cloth that lies tight on it.
        const glm::vec3 center = ball.center + shift - towards_viewer * Cloth::spacing;
        draw(svg_, graze::Sphere3f{center, ball.radius},
             {.color = graze::DebugColor{110, 150, 210}, .fill_alpha = 255});
        for (std::uint32_t part = 0; part < mesh.triangle_count(); ++part) {
            const auto corner = [&](std::size_t i) { return mesh.vertices()[mesh.triangle(part)[i]] + shift; };
            const bool is_front = dot(cross(corner(1) - corner(0), corner(2) - corner(0)), towards_viewer) > 0;
            svg_.triangle(corner(0), corner(1), corner(2),
                          is_front ? graze::DebugColor{235, 95, 70} : graze::DebugColor{250, 205, 90});
        }
    }

    void finish() { *out_ << *svg_.text(); }

private:
    graze::Rotation3f camera_ = graze::Rotation3f(1.0F, {0, 1, 0}) * graze::Rotation3f(-0.4F, {1, 0, 0});
    std::ostream* out_;
    graze::SvgWriter3f svg_;
    int panels_ = 0;
};

}  // namespace cloth
