#include "cooker/picture.hpp"

#include <array>
#include <cmath>
#include <graze/debug/draw.hpp>
#include <graze/debug/svg_writer.hpp>

namespace cooker {
namespace {

graze::DebugColor color_of(std::size_t number, float brightness = 1) {
    constexpr std::array<std::array<float, 3>, 8> palette{{{110, 160, 220},
                                                           {240, 150, 60},
                                                           {100, 180, 100},
                                                           {220, 90, 90},
                                                           {170, 120, 200},
                                                           {70, 190, 190},
                                                           {215, 190, 60},
                                                           {230, 130, 180}}};
    const auto channel = [&](std::size_t i) {
        return static_cast<std::uint8_t>(palette[number % palette.size()][i] * brightness);
    };
    return {channel(0), channel(1), channel(2)};
}

/// Without edges, which would blacken a fine mesh, only the shading shows its form.
void draw_shaded(graze::SvgWriter3f& svg, const demo::Level& model) {
    const glm::dvec3 light = glm::normalize(glm::dvec3(1, 3, 2));
    for (std::size_t i = 0; i < model.triangle_count(); ++i) {
        const auto [a, b, c] = model.triangle(i);
        const glm::dvec3 normal = glm::cross(glm::dvec3(b - a), glm::dvec3(c - a));
        if (glm::length(normal) == 0) continue;
        const auto facing = static_cast<float>(std::abs(glm::dot(glm::normalize(normal), light)));
        svg.triangle(a, b, c, color_of(model.materials[i], 0.45F + 0.55F * facing));
    }
}

}  // namespace

std::string picture_of(const CookedShape& shape, const demo::Level& model, const std::string& title) {
    graze::SvgWriter3f svg({.title = title});
    if (shape.hulls.empty()) draw_shaded(svg, model);
    for (std::size_t i = 0; i < shape.hulls.size(); ++i) graze::draw(svg, shape.hulls[i], {.color = color_of(i)});
    return value_of(svg.text());
}

}  // namespace cooker
