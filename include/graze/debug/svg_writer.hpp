#pragma once

#include <algorithm>
#include <graze/core/result.hpp>
#include <graze/detail/debug/pen.hpp>
#include <graze/detail/debug/svg_page.hpp>
#include <graze/detail/proxy/validation.hpp>
#include <graze/math/rotation.hpp>
#include <utility>
#include <vector>

namespace GRAZE_NAMESPACE {
namespace detail {

/// In 3D, from the right and above.
template <int N, Scalar T>
[[nodiscard]] Rotation<N, T> usual_camera() {
    if constexpr (N == 2) return {};
    else return Rotation<3, T>(half<T>, {T(0), T(1), T(0)}) * Rotation<3, T>(-half<T>, {T(1), T(0), T(0)});
}

}  // namespace detail

template <int N, Scalar T>
struct SvgOptions {
    int width = 800;  ///< In pixels, as is the height.
    int height = 600;
    std::optional<Aabb<N, T>> region{};  ///< What the picture frames. Left out, all that is drawn.

    /// Its x axis is to the right and its y axis up; in 3D it looks along its negative z, without perspective.
    Rotation<N, T> camera = detail::usual_camera<N, T>();

    DebugColor background{255, 255, 255};
    std::string title{};
};

/// A `DebugRenderer` that makes an SVG picture. In 2D it paints in the order of the calls, and in 3D from back to
/// front; points and labels go on top. Labels and the title are UTF-8, and whatever they hold stays text.
template <int N, Scalar T>
class SvgWriter {
public:
    SvgWriter() : SvgWriter(SvgOptions<N, T>{}) {}
    explicit SvgWriter(SvgOptions<N, T> options) : options_(std::move(options)) {}

    void line(const Vec<N, T>& a, const Vec<N, T>& b, DebugColor color = {}) {
        add(detail::MarkKind::Stroke, a, b, b, color);
    }

    void triangle(const Vec<N, T>& a, const Vec<N, T>& b, const Vec<N, T>& c, DebugColor color = {}) {
        add(detail::MarkKind::Fill, a, b, c, color);
    }

    void point(const Vec<N, T>& position, DebugColor color = {}) {
        add(detail::MarkKind::Dot, position, position, position, color);
    }

    void label(const Vec<N, T>& position, std::string_view text, DebugColor color = {}) {
        add(detail::MarkKind::Label, position, position, position, color);
        labels_.emplace_back(text);
    }

    /// The whole file, with all that was drawn so far. Fails on bad options, and if a call had a NaN or an infinity.
    [[nodiscard]] Result<std::string> text() const {
        if (options_.width < 1 || options_.height < 1)
            return Error(ErrorCode::BadArgument, "the width and the height of the picture must be positive");
        if (!detail::is_finite(options_.camera.matrix()))
            return Error(ErrorCode::NotFinite, "the camera has a NaN or an infinity");
        if (options_.region && !options_.region->is_valid())
            return Error(ErrorCode::BadArgument, "the region is NaN, infinite or inverted");
        if (first_bad_call_)
            return Error(ErrorCode::NotFinite, "drawing call {} has a NaN or an infinity", *first_bad_call_);

        std::vector<std::pair<double, std::size_t>> order(marks_.size());
        for (std::size_t i = 0; i < order.size(); ++i) order[i] = {marks_[i].nearness, i};
        // The painter's algorithm. The index keeps the order of the calls among marks at one depth.
        std::sort(order.begin(), order.end());
        detail::SvgPage page(options_.width, options_.height, shown(), options_.background, options_.title);
        for (const auto& [nearness, i] : order) page.add(marks_[i], labels_);
        return std::move(page).finish();
    }

private:
    /// To the right, up, and towards the viewer.
    [[nodiscard]] Vec3d to_view(const Vec<N, T>& point) const {
        const auto rotated = math::multiply_transposed(Mat<N, double>(options_.camera.matrix()), Vec<N, double>(point));
        return {rotated.x, rotated.y, N == 3 ? detail::at(rotated, N - 1) : 0};
    }

    [[nodiscard]] Aabb2d shown() const {
        Aabb2d box = Aabb2d::nothing();
        if (const std::optional<Aabb<N, T>>& region = options_.region) {
            for (unsigned bits = 0; bits < 1U << N; ++bits)
                box = box.merged(Vec2d(to_view(detail::corner_of(*region, bits))));
        } else {
            for (const detail::SvgMark& mark : marks_) box = box.merged(mark.bounds());
        }
        return box.is_valid() ? box : Aabb2d{};
    }

    /// Lit from the upper left, on either side.
    static DebugColor shaded(DebugColor color, const Vec3d& unit_normal) {
        constexpr double ambient = 0.6;  // Enough that a face seen edge-on to the light keeps its color.
        constexpr double diffuse = 0.4;
        const double light = ambient + diffuse * math::abs(math::dot(unit_normal, Vec3d(-0.36, 0.48, 0.8)));
        const auto dimmed = [&](std::uint8_t channel) { return static_cast<std::uint8_t>(channel * light); };
        return {dimmed(color.r), dimmed(color.g), dimmed(color.b), color.a};
    }

    void add(detail::MarkKind kind, const Vec<N, T>& first, const Vec<N, T>& second, const Vec<N, T>& third,
             DebugColor color) {
        const Vec3d a = to_view(first);
        const Vec3d b = to_view(second);
        const Vec3d c = to_view(third);
        if (!math::is_finite(a + b + c)) {
            if (!first_bad_call_) first_bad_call_ = marks_.size();
            return;
        }
        detail::SvgMark mark{kind, color, {Vec2d(a), Vec2d(b), Vec2d(c)}, unbounded<double>, labels_.size()};
        // A line counts as its nearest end, so that it is not painted over by the faces that it borders.
        if (kind == detail::MarkKind::Stroke) mark.nearness = math::max(a.z, b.z);
        if (kind == detail::MarkKind::Fill) {
            const Vec3d normal = math::normalize(math::cross(b - a, c - a));
            mark.nearness = (a.z + b.z + c.z) / 3;
            if (N == 3) mark.color = shaded(color, normal);
            // In one path, opposite windings would cancel.
            if (normal.z < 0) std::swap(mark.corners[1], mark.corners[2]);
        }
        marks_.push_back(mark);
    }

    SvgOptions<N, T> options_;
    std::vector<detail::SvgMark> marks_;
    std::vector<std::string> labels_;
    std::optional<std::size_t> first_bad_call_;
};

GRAZE_ALIASES(SvgOptions);
GRAZE_ALIASES(SvgWriter);

}  // namespace GRAZE_NAMESPACE
