#pragma once

#include <cmath>
#include <graze/math/vec.hpp>
#include <ostream>
#include <vector>

namespace spaces {

inline constexpr const char* ink = "#33415c";
inline constexpr const char* stone = "#a9b4c7";
inline constexpr const char* orange = "#e8743b";
inline constexpr const char* blue = "#2f7fd1";
inline constexpr const char* paper = "#ffffff";

/// An SVG of six panels. Each shows x and y from -1 to 1.
class Picture {
public:
    explicit Picture(std::ostream& out) : out_(&out) {
        out << "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 880 1400' font-family='sans-serif'>\n"
            << "<rect width='100%' height='100%' fill='#f4f1ea'/>\n";
    }

    void begin_panel(const char* title) {
        const int x = 20 + panels_ % 2 * 440;
        const int y = 50 + panels_ / 2 * 460;
        *out_ << (panels_++ > 0 ? "</svg>\n" : "") << "<text x='" << x << "' y='" << y - 14 << "' font-size='18' fill='"
              << ink << "'>" << title << "</text>\n<svg x='" << x << "' y='" << y
              << "' width='400' height='400' viewBox='-200 -200 400 400' stroke-linejoin='round'>\n";
    }

    void fill(const std::vector<graze::Vec2f>& outline, const char* color) {
        *out_ << "<polygon fill='" << color << "'";
        end_with(outline);
    }

    void line(const std::vector<graze::Vec2f>& points, const char* color, float width = 1.5F) {
        *out_ << "<polyline fill='none' stroke='" << color << "' stroke-width='" << width << "'";
        end_with(points);
    }

    void disc(const graze::Vec2f& center, float radius, const char* color) {
        *out_ << "<circle cx='" << pixels(center.x) << "' cy='" << pixels(-center.y) << "' r='" << pixels(radius)
              << "' fill='" << color << "'/>\n";
    }

    void box(const graze::Vec2f& low, const graze::Vec2f& high, const char* color) {
        fill({low, {high.x, low.y}, high, {low.x, high.y}}, color);
    }

    void finish() { *out_ << "</svg>\n</svg>\n"; }

private:
    static float pixels(float length) { return std::round(length * 2000) / 10; }

    void end_with(const std::vector<graze::Vec2f>& points) {
        *out_ << " points='";
        for (const graze::Vec2f& point : points) *out_ << pixels(point.x) << ',' << pixels(-point.y) << ' ';
        *out_ << "'/>\n";
    }

    std::ostream* out_;
    int panels_ = 0;
};

}  // namespace spaces
