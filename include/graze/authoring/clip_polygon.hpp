#pragma once

#include <graze/detail/core/memory.hpp>
#include <graze/detail/shapes/polygon_clipping.hpp>
#include <graze/shapes/polygon.hpp>
#include <optional>
#include <type_traits>
#include <vector>

namespace GRAZE_NAMESPACE {

template <Scalar T>
struct ClipOptions {
    /// How far the new boundary may be from the shape's. Curves become chords, and finer vertices and slivers are left
    /// out. Zero means 1% of the radius for a round shape, and only rounding for one with straight sides.
    T tolerance{};

    /// For the islands and the work. The vector that lists them uses its own allocator.
    std::pmr::memory_resource* memory = detail::default_memory();
};

namespace detail {

template <Scalar T, Shape S>
Result<std::vector<Polygon<2, T>>> clip(const Polygon<2, T>& polygon, const S& shape, ClipOperation operation,
                                        const ClipOptions<T>& options) {
    std::vector<Polygon<2, T>> islands;
    const std::optional<Error> error =
        clip_polygon<2, T>(polygon, proxy_in<2, T>(shape), view_of(shape), operation, options.tolerance, options.memory,
                           [&](const Polygon<2, T>& island) { islands.push_back(island); });
    if (error) return *error;
    return islands;
}

}  // namespace detail

/// What is left of `polygon` outside `cutter`, which may be any bounded 2D shape. Each island is one connected solid:
/// ring 0 is its outline, the other rings are its holes, and its parts are numbered through them. There are none if
/// nothing is left. Vertices away from the cut keep their exact values.
///
/// Fails if the cutter is unbounded, has a NaN or a negative size, or reaches beyond `max_coordinate`.
template <Scalar T, Shape S>
Result<std::vector<Polygon<2, T>>> subtract(const Polygon<2, T>& polygon, const S& cutter,
                                            const std::type_identity_t<ClipOptions<T>>& options = {}) {
    return detail::clip(polygon, cutter, detail::ClipOperation::Subtract, options);
}

/// The union of `polygon` and `shape`, as islands like those of `subtract`, and with the same errors. Solids that share
/// a stretch of boundary become one island, and those that meet only at points stay apart.
template <Scalar T, Shape S>
Result<std::vector<Polygon<2, T>>> unite(const Polygon<2, T>& polygon, const S& shape,
                                         const std::type_identity_t<ClipOptions<T>>& options = {}) {
    return detail::clip(polygon, shape, detail::ClipOperation::Unite, options);
}

}  // namespace GRAZE_NAMESPACE
