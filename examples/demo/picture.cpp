#include "demo/picture.hpp"

#include <algorithm>
#include <array>
#include <graze/shapes/convex_hull.hpp>
#include <iomanip>
#include <span>
#include <utility>

namespace demo {
namespace {

constexpr float panel = 800;  // The side of each view, in pixels.
constexpr std::array colors{"#4c9be8", "#f2b134", "#58b368", "#a779d6"};
constexpr const char* contact_color = "#e02828";
constexpr const char* ray_color = "#12a5a5";

/// Where a point is for the viewer: to the right, down, and towards them.
glm::vec3 seen(const glm::vec3& point) {
    const glm::vec3 right = glm::normalize(glm::cross({0, 1, 0}, towards_viewer()));
    return point * glm::mat3(right, glm::cross(right, towards_viewer()), towards_viewer());
}

enum class Zoom { Whole, CloseUp };

/// One square view of the scene.
class View {
public:
    View(std::ostream& out, glm::vec2 center, float width, Zoom zoom)
        : out_(out), center_(center), scale_(panel / width), is_close_up_(zoom == Zoom::CloseUp) {}

    [[nodiscard]] glm::vec2 pixel(const glm::vec3& point) const {
        return (glm::vec2(seen(point)) - center_) * scale_ + panel / 2;
    }

    /// The painter's algorithm: from back to front.
    void draw(const Level& level) const {
        std::vector<std::pair<float, std::size_t>> order;
        for (std::size_t i = 0; i < level.triangle_count(); ++i) {
            const auto [a, b, c] = level.triangle(i);
            const float depth = std::min({seen(a).z, seen(b).z, seen(c).z});
            if (glm::dot(glm::cross(b - a, c - a), towards_viewer()) > 0) order.emplace_back(depth, i);
        }
        std::ranges::sort(order);
        for (const auto& [depth, i] : order) {
            const auto [a, b, c] = level.triangle(i);
            const glm::vec3 normal = graze::math::normalize(glm::cross(b - a, c - a));
            const auto gray = static_cast<int>(160 + 80 * glm::dot(normal, {-0.48F, 0.8F, 0.36F}));
            const std::string color = "rgb(" + std::to_string(gray + 6) + ',' + std::to_string(gray + 3) + ',' +
                                      std::to_string(gray - 4) + ')';
            // An outline in the same color hides the seams that antialiasing leaves.
            draw_path(std::array{pixel(a), pixel(b), pixel(c)}, color, 0.6F);
        }
    }

    void draw(std::vector<Figure> figures) const {
        std::ranges::sort(figures, {}, [](const Figure& figure) { return seen(figure.points[0]).z; });
        for (const Figure& figure : figures) {
            std::vector<glm::vec2> pixels(figure.points.size());
            std::ranges::transform(figure.points, pixels.begin(), [&](const glm::vec3& p) { return pixel(p); });
            const auto outline = graze::ConvexHull2f::from_points(pixels);
            if (!outline) continue;
            const float width = 2 * figure.radius * scale_;
            if (is_close_up_) draw_path(outline->vertices(), "#333", width + 1.6F);
            draw_path(outline->vertices(), colors.at(figure.kind), width);
        }
    }

    void draw(const Picture& picture) const {
        draw(picture.figures);
        for (const Stroke& ray : picture.rays) {
            draw_path(std::array{pixel(ray.from), pixel(ray.to)}, ray_color, is_close_up_ ? 1.2F : 0.6F);
        }
        for (const Stroke& contact : picture.contacts) {
            draw_path(std::array{pixel(contact.from)}, contact_color, is_close_up_ ? 5 : 1.2F);
            if (is_close_up_) draw_path(std::array{pixel(contact.from), pixel(contact.to)}, contact_color, 1.4F);
        }
    }

private:
    /// A filled outline with a round pen, unless it is out of view.
    void draw_path(std::span<const glm::vec2> pixels, const std::string& color, float pen) const {
        graze::Aabb2f bounds = graze::Aabb2f::nothing();
        for (const glm::vec2& p : pixels) bounds = bounds.merged(p);
        if (!bounds.padded(pen).intersects({.min = {0, 0}, .max = {panel, panel}})) return;
        out_ << "<path d='M";
        for (const glm::vec2& p : pixels) out_ << ' ' << p.x << ' ' << p.y;
        out_ << "h0z' fill='" << color << "' stroke='" << color << "' stroke-width='" << pen << "'/>\n";
    }

    std::ostream& out_;
    glm::vec2 center_;
    float scale_;
    bool is_close_up_;
};

void write_legend(std::ostream& out, const Picture& picture) {
    out << "<text x='12' y='26' font-weight='bold'>" << picture.title << "</text>\n";
    float x = panel + 20;
    const auto entry = [&](const std::string& name, const char* color) {
        out << "<circle cx='" << x << "' cy='20' r='7' fill='" << color << "'/>";
        out << "<text x='" << x + 12 << "' y='26'>" << name << "</text>\n";
        x += 130;
    };
    for (std::size_t kind = 0; kind < picture.kinds.size(); ++kind) entry(picture.kinds[kind], colors.at(kind));
    entry("contact", contact_color);
    entry("ray", ray_color);
}

void open_panel(std::ostream& out, float left) {
    out << "<svg x='" << left << "' y='40' width='" << panel << "' height='" << panel << "'>\n";
}

void write_frame(std::ostream& out, glm::vec2 corner, float side) {
    out << "<rect x='" << corner.x << "' y='" << corner.y << "' width='" << side << "' height='" << side
        << "' fill='none' stroke='black' stroke-width='2'/>\n";
}

}  // namespace

glm::vec3 towards_viewer() { return glm::normalize(glm::vec3(0.25F, 1, 0.8F)); }

void write_svg(std::ostream& out, const Level& level, const Picture& picture) {
    graze::Aabb2f bounds = graze::Aabb2f::nothing();
    for (const std::uint32_t index : level.indices) bounds = bounds.merged(glm::vec2(seen(level.vertices[index])));
    const float width = 2.05F * graze::math::max_component(bounds.half_extents());

    out << std::fixed << std::setprecision(1) << "<svg xmlns='http://www.w3.org/2000/svg' width='" << 2 * panel
        << "' height='" << panel + 40 << "' font-family='sans-serif' font-size='16' stroke-linejoin='round' "
        << "stroke-linecap='round'>\n<rect width='100%' height='100%' fill='white'/>\n";
    write_legend(out, picture);

    open_panel(out, 0);
    const View whole(out, bounds.center(), width, Zoom::Whole);
    whole.draw(level);
    whole.draw(picture);
    const float side = panel * picture.focus_width / width;
    write_frame(out, whole.pixel(picture.focus) - side / 2, side);
    out << "</svg>\n";

    open_panel(out, panel);
    const View close(out, glm::vec2(seen(picture.focus)), picture.focus_width, Zoom::CloseUp);
    close.draw(level);
    close.draw(picture);
    write_frame(out, {0, 0}, panel);
    out << "</svg>\n</svg>\n";
}

}  // namespace demo
