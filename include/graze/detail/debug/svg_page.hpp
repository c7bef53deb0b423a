#pragma once

// Turns marks into SVG text. Only integers are ever formatted, so the locale plays no part.

#include <array>
#include <cmath>
#include <graze/debug/renderer.hpp>
#include <graze/detail/debug/xml_text.hpp>
#include <initializer_list>
#include <span>
#include <string>
#include <utility>

namespace GRAZE_NAMESPACE::detail {

enum class MarkKind : std::uint8_t { Fill, Stroke, Dot, Label };

struct SvgMark {
    MarkKind kind = MarkKind::Dot;
    DebugColor color{};
    std::array<Vec2d, 3> corners{};  ///< With y up. The last that it needs is repeated.
    double nearness = 0;
    std::size_t label = 0;  ///< An index.

    [[nodiscard]] Aabb2d bounds() const { return Aabb2d{corners[0], corners[0]}.merged(corners[1]).merged(corners[2]); }
};

class SvgPage {
public:
    /// `shown` is centered on the page, as large as fits inside a margin.
    SvgPage(int width, int height, const Aabb2d& shown, DebugColor background, std::string_view title)
        : size_(width, height), center_(shown.center()), background_(background) {
        const double extent_per_pixel = math::max_component(shown.half_extents() / size_);
        constexpr double half_coverage = 0.46;  // Of the page, which leaves a margin of 4% on each side.
        constexpr double min_extent = 1e-300;   // Below this the scale would overflow, and the picture is a point.
        scale_ = extent_per_pixel > min_extent ? half_coverage / extent_per_pixel : 1;
        const std::string w = std::to_string(width);
        const std::string h = std::to_string(height);
        write({"<svg xmlns='http://www.w3.org/2000/svg' width='", w, "' height='", h, "' viewBox='0 0 ", w, " ", h});
        write(
            {"' fill='none' stroke-linecap='round' stroke-linejoin='round' font-family='sans-serif' "
             "font-size='14'>\n"});
        if (!title.empty()) write({"<title>", xml_text(title), "</title>\n"});
        if (background.a > 0) write({"<rect width='100%' height='100%'", paint("fill", background), "/>\n"});
    }

    /// Marks of one kind and color that follow each other share a path, which hides the cracks between triangles.
    void add(const SvgMark& mark, std::span<const std::string> labels) {
        const Aabb2d box = mark.bounds();
        const Aabb2d on_page{pixel({box.min.x, box.max.y}), pixel({box.max.x, box.min.y})};
        if (!on_page.padded(dot_width).intersects({.max = size_})) return;
        if (!is_path_open_ || mark.kind != last_.kind || mark.color != last_.color) {
            close_path();
            if (mark.kind == MarkKind::Label) return add_label(mark, labels[mark.label]);
            open_path(mark);
        }
        const std::string start = coordinates(mark.corners[0]);
        if (mark.kind == MarkKind::Fill) {
            write({"M", start, " ", coordinates(mark.corners[1]), " ", coordinates(mark.corners[2]), "z"});
        } else if (mark.kind == MarkKind::Dot) {
            write({"M", start, "h0"});
        } else {
            // A line that starts where the last one ended needs no move.
            if (text_.back() == '\'' || mark.corners[0] != last_.corners[1]) write({"M", start});
            write({" ", coordinates(mark.corners[1])});
        }
        last_ = mark;
    }

    [[nodiscard]] std::string finish() && {
        close_path();
        write({"</svg>\n"});
        return std::move(text_);
    }

private:
    // In pixels.
    static constexpr double dot_width = 6;
    static constexpr double line_width = 1.25;
    static constexpr double max_number = 1e15;  // Far off any page, and its hundredths still fit 64 bits.

    /// To two decimals.
    static std::string number(double value) {
        const long long hundredths = std::llround(math::min(math::abs(value), max_number) * 100);
        std::string text = value < 0 && hundredths > 0 ? "-" : "";
        text += std::to_string(hundredths / 100);
        if (hundredths % 100 != 0)
            text.append(".").append(std::to_string(100 + hundredths % 100), 1, hundredths % 10 == 0 ? 1 : 2);
        return text;
    }

    static std::string paint(std::string_view attribute, DebugColor color) {
        constexpr std::string_view digits = "0123456789abcdef";
        std::string text = " ";
        text.append(attribute).append("='#");
        for (const std::size_t channel : {color.r, color.g, color.b})
            text.append({digits[channel / 16], digits[channel % 16]});
        if (color.a < 255) text.append("' ").append(attribute).append("-opacity='").append(number(color.a / 255.0));
        return text += '\'';
    }

    [[nodiscard]] Vec2d pixel(const Vec2d& point) const {
        return size_ / 2.0 + (point - center_) * Vec2d(scale_, -scale_);
    }

    [[nodiscard]] std::string coordinates(const Vec2d& point) const {
        return number(pixel(point).x).append(" ").append(number(pixel(point).y));
    }

    void write(std::initializer_list<std::string_view> pieces) {
        for (const std::string_view piece : pieces) text_ += piece;
    }

    void open_path(const SvgMark& mark) {
        const bool is_fill = mark.kind == MarkKind::Fill;
        write({"<path", paint(is_fill ? "fill" : "stroke", mark.color)});
        // Between opaque triangles of different shades, antialiasing would let the background through.
        if (is_fill && mark.color.a == 255) write({paint("stroke", mark.color), " stroke-width='0.5'"});
        if (!is_fill) write({" stroke-width='", number(mark.kind == MarkKind::Dot ? dot_width : line_width), "'"});
        write({" d='"});
        is_path_open_ = true;
    }

    void close_path() {
        if (std::exchange(is_path_open_, false)) write({"'/>\n"});
    }

    /// Near the right edge it runs to the left, so as to stay on the page. A halo sets it off from shapes.
    void add_label(const SvgMark& mark, std::string_view label) {
        const Vec2d anchor = pixel(mark.corners[0]);
        constexpr double last_quarter = 0.75;
        const bool runs_left = anchor.x > last_quarter * size_.x;
        write({"<text x='", number(anchor.x + (runs_left ? -dot_width : dot_width)), "' y='",
               number(anchor.y - dot_width), runs_left ? "' text-anchor='end'" : "'", paint("fill", mark.color),
               paint("stroke", background_), " stroke-width='3' paint-order='stroke' xml:space='preserve'>",
               xml_text(label), "</text>\n"});
    }

    Vec2d size_;
    Vec2d center_;
    DebugColor background_;
    double scale_ = 1;
    std::string text_;
    SvgMark last_;
    bool is_path_open_ = false;
};

}  // namespace GRAZE_NAMESPACE::detail
