#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <ostream>
#include <vector>

#include "cloth.hpp"

namespace cloth {

/// An SVG of moments side by side, each painted from back to front.
class Picture {
public:
    static constexpr int width = 400;

    Picture(std::ostream& out, int panels) : out_(&out) {
        out << "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 " << panels * width << " 520'>\n"
            << "<rect width='100%' height='100%' fill='#f4f1ea'/>\n";
    }

    /// The two sides of the cloth differ in color, so that folds show.
    void add_panel(const graze::DeformableMesh3f& mesh) {
        std::vector<Facet> facets = ball_facets();
        for (std::uint32_t part = 0; part < mesh.triangle_count(); ++part) {
            const auto [a, b, c] = mesh.triangle(part);
            facets.push_back(
                seen({mesh.vertices()[a], mesh.vertices()[b], mesh.vertices()[c]}, {235, 95, 70}, {250, 205, 90}));
        }
        std::ranges::sort(facets, {}, &Facet::nearness);
        *out_ << "<g transform='translate(" << width * panels_++ + width / 2 << " 410)' stroke-width='0.4'>\n";
        for (const Facet& facet : facets) {
            *out_ << "<polygon points='";
            for (const glm::vec2& corner : facet.corners) *out_ << corner.x << ',' << corner.y << ' ';
            for (const char* paint : {"' fill", "' stroke"}) {
                *out_ << paint << "='rgb(" << facet.color.x << ',' << facet.color.y << ',' << facet.color.z << ')';
            }
            *out_ << "'/>\n";
        }
        *out_ << "</g>\n";
    }

    void finish() { *out_ << "</svg>\n"; }

private:
    struct Facet {
        std::array<glm::vec2, 3> corners{};
        glm::ivec3 color{};
        float nearness = 0;
    };

    static Facet seen(std::array<glm::vec3, 3> corners, const glm::vec3& front, const glm::vec3& back) {
        const graze::Rotation3f view = graze::Rotation3f(0.4F, {1, 0, 0}) * graze::Rotation3f(-1.0F, {0, 1, 0});
        Facet facet;
        for (std::size_t i = 0; i < 3; ++i) {
            corners[i] = view * corners[i];
            facet.corners[i] = glm::round(glm::vec2(corners[i].x, -corners[i].y) * 2600.0F) / 10.0F;
            facet.nearness += corners[i].z;
        }
        const glm::vec3 normal = graze::math::normalize(cross(corners[1] - corners[0], corners[2] - corners[0]));
        facet.color =
            (normal.z > 0 ? front : back) * (0.5F + 0.5F * std::abs(dot(normal, glm::vec3(-0.36F, 0.66F, 0.66F))));
        return facet;
    }

    static std::vector<Facet> ball_facets() {
        const auto point = [](int ring, int spoke) {
            const glm::vec2 angle = glm::vec2(ring, spoke) * (graze::math::pi<float> / 16);
            const float girth = std::sin(angle.x);
            return ball.center +
                   ball.radius * glm::vec3(girth * std::cos(angle.y), std::cos(angle.x), girth * std::sin(angle.y));
        };
        const glm::vec3 blue(110, 150, 210);
        std::vector<Facet> facets;
        for (int ring = 0; ring < 16; ++ring) {
            for (int spoke = 0; spoke < 32; ++spoke) {
                facets.push_back(
                    seen({point(ring, spoke), point(ring + 1, spoke), point(ring + 1, spoke + 1)}, blue, blue));
                facets.push_back(
                    seen({point(ring, spoke), point(ring + 1, spoke + 1), point(ring, spoke + 1)}, blue, blue));
            }
        }
        // Sorting by centers would let the ball show through cloth that lies tight on it.
        for (Facet& facet : facets) facet.nearness -= 3 * Cloth::spacing / 2;
        return facets;
    }

    std::ostream* out_;
    int panels_ = 0;
};

}  // namespace cloth
