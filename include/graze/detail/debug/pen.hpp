#pragma once

#include <cstddef>
#include <graze/core/error.hpp>
#include <graze/debug/renderer.hpp>
#include <graze/detail/tessellation/surface_pen.hpp>
#include <graze/math/tolerance.hpp>
#include <memory>

namespace GRAZE_NAMESPACE::detail {

/// Each shows on white and on black.
namespace palette {
inline constexpr DebugColor shape{66, 148, 230};
inline constexpr DebugColor scenery{134, 142, 150};
inline constexpr DebugColor sleeper{126, 118, 190};
inline constexpr DebugColor sensor{72, 178, 104};
inline constexpr DebugColor contact{240, 68, 56};
inline constexpr DebugColor gap{72, 178, 104};
inline constexpr DebugColor ray{232, 160, 32};
inline constexpr DebugColor cell{40, 168, 168, 140};
}  // namespace palette

/// A type-erased renderer, and the options of one call. Through it, drawing is compiled once for all renderers.
template <int N, Scalar T>
class Pen {
public:
    using V = Vec<N, T>;
    static constexpr int dimension = N;
    static_assert(DrawOptions<N, T>::max_circle_segments <= max_circle_segments);

    template <DebugRenderer<N, T> R>
    Pen(R& renderer, const DrawOptions<N, T>& options, DebugColor usual_color)
        : renderer_(std::addressof(renderer)), options_(options), color_(options.color.value_or(usual_color)) {
        line_ = [](const void* to, const V& a, const V& b, DebugColor color) { as<R>(to).line(a, b, color); };
        if constexpr (requires(const V& p) { renderer.triangle(p, p, p, DebugColor{}); }) {
            triangle_ = [](const void* to, const V& a, const V& b, const V& c, DebugColor color) {
                as<R>(to).triangle(a, b, c, color);
            };
        }
        if constexpr (requires(const V& p) { renderer.point(p, DebugColor{}); })
            point_ = [](const void* to, const V& p, DebugColor color) { as<R>(to).point(p, color); };
        if constexpr (requires(const V& p) { renderer.label(p, std::string_view(), DebugColor{}); }) {
            label_ = [](const void* to, const V& p, std::string_view text, DebugColor color) {
                as<R>(to).label(p, text, color);
            };
        }
    }

    [[nodiscard]] const DrawOptions<N, T>& options() const { return options_; }
    [[nodiscard]] bool fills() const { return triangle_ != nullptr && options_.fill_alpha > 0; }
    [[nodiscard]] bool sees(const Aabb<N, T>& box) const { return options_.region.intersects(box); }

    /// The same pen for another kind of thing, without the label.
    [[nodiscard]] Pen for_kind(DebugColor usual_color) const {
        Pen pen = *this;
        pen.color_ = options_.color.value_or(usual_color);
        pen.options_.label = {};
        return pen;
    }

    /// What is wrong with the options, if anything.
    [[nodiscard]] std::optional<Error> find_error() const {
        const auto is_length = [](T value) { return math::is_within(value, max_coordinate<T>) && value >= T(0); };
        constexpr int limit = DrawOptions<N, T>::max_circle_segments;
        if (!options_.region.is_valid())
            return Error(ErrorCode::BadArgument, "the region is NaN, infinite or inverted");
        if (!is_length(options_.normal_length))
            return Error(ErrorCode::BadArgument, "normal_length is NaN, negative or beyond max_coordinate");
        if (!is_length(options_.extent))
            return Error(ErrorCode::BadArgument, "extent is NaN, negative or beyond max_coordinate");
        if (options_.circle_segments < 4 || options_.circle_segments > limit)
            return Error(ErrorCode::BadArgument, "circle_segments is not from 4 to max_circle_segments");
        return {};
    }

    /// The center of the region, if that is bounded.
    [[nodiscard]] std::optional<V> focus() const {
        const Aabb<N, T>& region = options_.region;
        if (!math::is_within(region.min, max_coordinate<T>) || !math::is_within(region.max, max_coordinate<T>))
            return {};
        return region.center();
    }

    /// How far from the focus endless things are drawn.
    [[nodiscard]] T reach() const { return focus() ? math::length(options_.region.half_extents()) : options_.extent; }

    void line(const V& a, const V& b) const {
        if (a != b) line_(renderer_, a, b, color_);
    }

    void triangle(const V& a, const V& b, const V& c) const {
        if (fills() && a != b && b != c && c != a)
            triangle_(renderer_, a, b, c, {color_.r, color_.g, color_.b, options_.fill_alpha});
    }

    void point(const V& position) const {
        if (point_ != nullptr) return point_(renderer_, position, color_);
        for (int axis = 0; axis < N; ++axis) {
            const V half_line = math::unit_axis<V>(axis) * (options_.normal_length / crosses_per_normal);
            line(position - half_line, position + half_line);
        }
    }

    void label(const V& position) const {
        if (label_ != nullptr && !options_.label.empty()) label_(renderer_, position, options_.label, color_);
    }

    /// A line with a head, which is as large as that of a normal at most.
    void arrow(const V& from, const V& to) const {
        const T head = math::min(options_.normal_length, math::distance(from, to)) / heads_per_arrow;
        const V forward = math::normalize(to - from);
        const V side = math::normalize(math::perpendicular(forward)) * half<T>;
        line(from, to);
        line(to, to - (forward + side) * head);
        line(to, to - (forward - side) * head);
    }

    void normal(const V& from, const V& unit) const { arrow(from, from + unit * options_.normal_length); }

private:
    /// Markers are sized from `normal_length`, the one length that the caller gives for the scene's scale.
    static constexpr T crosses_per_normal = T(8);
    static constexpr T heads_per_arrow = T(4);

    template <class R>
    static R& as(const void* renderer) {
        return *const_cast<R*>(static_cast<const R*>(renderer));
    }

    const void* renderer_;
    void (*line_)(const void*, const V&, const V&, DebugColor) = nullptr;
    void (*triangle_)(const void*, const V&, const V&, const V&, DebugColor) = nullptr;
    void (*point_)(const void*, const V&, DebugColor) = nullptr;
    void (*label_)(const void*, const V&, std::string_view, DebugColor) = nullptr;
    DrawOptions<N, T> options_;
    DebugColor color_;
};

}  // namespace GRAZE_NAMESPACE::detail
