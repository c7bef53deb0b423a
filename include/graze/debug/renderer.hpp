#pragma once

#include <cstdint>
#include <graze/math/aabb.hpp>
#include <optional>
#include <string_view>

namespace GRAZE_NAMESPACE {

/// In sRGB, and not premultiplied.
struct DebugColor {
    std::uint8_t r = 0;
    std::uint8_t g = 0;
    std::uint8_t b = 0;
    std::uint8_t a = 255;

    friend bool operator==(const DebugColor&, const DebugColor&) = default;
};

/// Anything with `line(a, b, color)`. Points are in the world, and GLM converts them to the renderer's own scalar.
/// These are used too, where the renderer has them:
///
/// - `triangle(a, b, c, color)` fills, and runs counterclockwise seen from the outside or the front.
/// - `point(position, color)` takes the place of a small cross.
/// - `label(position, text, color)` gets a `std::string_view` that is valid during the call.
template <class R, int N, class T>
concept DebugRenderer =
    requires(R& renderer, const Vec<N, T>& point, DebugColor color) { renderer.line(point, point, color); };

template <int N, Scalar T>
struct DrawOptions {
    static constexpr int max_circle_segments = 128;

    std::optional<DebugColor> color{};  ///< Left out, each kind of thing has its own.
    std::uint8_t fill_alpha = 64;       ///< Of triangles. With 0 there are none.
    std::string_view label{};
    T normal_length = detail::half<T>;
    int circle_segments = 32;  ///< From 4 up; rounded up to a multiple of 4.

    /// What is in view. Shapes, parts, contacts and cells outside it may be left out, and endless things span it.
    Aabb<N, T> region = Aabb<N, T>::everything();

    /// How far half-spaces and endless rays are drawn, if the region is unbounded.
    T extent{10};
};

GRAZE_ALIASES(DrawOptions);

}  // namespace GRAZE_NAMESPACE
