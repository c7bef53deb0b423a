#pragma once

#include <graze/debug/debug.hpp>
#include <ostream>

#include "cloth.hpp"

namespace cloth {

/// An SVG of moments side by side.
class Picture {
public:
    Picture(std::ostream& out, int panels, float panel_width)
        : out_(&out),
          panel_width_(panel_width),
          svg_({.width = 400 * panels, .height = 520, .camera = camera_, .background = {244, 241, 234}}) {}

    /// The two sides of the cloth differ in color, so that folds show. `focus` comes to the middle of the panel.
    void add_panel(const graze::DeformableMesh3f& mesh, const graze::AnyShape3f& body, const glm::vec3& focus = {}) {
        const glm::vec3 shift = camera_ * glm::vec3(panel_width_ * static_cast<float>(panels_++), 0, 0) - focus;
        const glm::vec3 towards_viewer = camera_ * glm::vec3(0, 0, 1);
        // Painted where it is, the body would show through cloth that lies tight on it.
        draw(svg_, placed(body, {shift - towards_viewer * Cloth::spacing}),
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
    float panel_width_;
    graze::SvgWriter3f svg_;
    int panels_ = 0;
};

}  // namespace cloth
