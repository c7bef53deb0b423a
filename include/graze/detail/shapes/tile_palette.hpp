#pragma once

// The shapes that a tile grid gives to some of its values, checked and built at the size of its cells.

#include <algorithm>
#include <graze/core/result.hpp>
#include <graze/detail/builders/build_polytope.hpp>
#include <graze/detail/builders/point_input.hpp>
#include <graze/detail/core/entry_points.hpp>
#include <graze/detail/core/shared.hpp>
#include <graze/detail/math/checksum.hpp>
#include <graze/shapes/tile_shape.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
struct PaletteEntry {
    Polytope<N, T> hull;       ///< At the size of a cell, from its low corner.
    Array<Vec<N, T>> corners;  ///< As they were given, for printing.
    Aabb<N, T> extent;         ///< Of those, in the unit cell.
    std::uint16_t value;
    std::int8_t one_way_axis;  ///< As in `Part`; 0 for a solid tile.
    bool is_box;

    [[nodiscard]] GRAZE_INLINE bool is_solid() const { return one_way_axis == 0; }
};

template <int N, Scalar T>
struct TilePalette {
    Array<PaletteEntry<N, T>> entries;  ///< Without the shapes that are whole solid cells.
    Array<std::uint16_t> places;        ///< By value, up to the greatest: its place in `entries` plus 1, or 0.
    std::uint64_t checksum = 0;

    /// Null for a value that is a whole solid cell, or empty.
    [[nodiscard]] GRAZE_INLINE const PaletteEntry<N, T>* find(std::uint16_t value) const {
        return value < places.size() && places.data()[value] != 0 ? entries.data() + (places.data()[value] - 1)
                                                                  : nullptr;
    }
};

/// What is wrong with the shape at `index` of a palette, as far as that shows without its hull.
template <int N, Scalar T>
[[nodiscard]] std::optional<Error> find_tile_shape_error(const TileShape<N, T>& shape, std::size_t index) {
    // Every contact with a tile scans its corners, so a finer shape belongs in a collider of its own.
    constexpr std::size_t max_corners = 256;
    if (shape.value == 0) return Error(ErrorCode::BadArgument, "tile shape {} has the value 0, which is empty", index);
    if (shape.corners.empty()) return Error(ErrorCode::EmptyInput, "tile shape {} has no corners", index);
    if (shape.corners.size() > max_corners)
        return Error(ErrorCode::TooLarge, "tile shape {} has more than {} corners", index, max_corners);
    for (std::size_t i = 0; i < shape.corners.size(); ++i) {
        const Vec<N, T>& corner = shape.corners[i];
        if (!math::is_finite(corner))
            return Error(ErrorCode::NotFinite, "tile shape {} has a NaN or an infinity in corner {}", index, i);
        if (math::min_component(corner) < T(0) || math::max_component(corner) > T(1))
            return Error(ErrorCode::OutOfRange, "tile shape {} has corner {} outside the cell, from 0 to 1", index, i);
    }
    if (!math::is_finite(shape.one_way_up))
        return Error(ErrorCode::NotFinite, "the one_way_up of tile shape {} is NaN or infinite", index);
    int axes = 0;
    for (int axis = 0; axis < N; ++axis) axes += int{at(shape.one_way_up, axis) != T(0)};
    if (axes > 1) return Error(ErrorCode::BadArgument, "the one_way_up of tile shape {} is not along an axis", index);
    return std::nullopt;
}

template <int N, Scalar T>
[[nodiscard]] PaletteEntry<N, T> build_palette_entry(const TileShape<N, T>& shape, const Vec<N, T>& cell_size,
                                                     std::pmr::memory_resource* memory) {
    Array<Vec<N, T>> corners(memory);
    Array<Vec<N, T>> scaled(memory);
    for (const Vec<N, T>& corner : shape.corners) {
        corners.push_back(corner);
        scaled.push_back(corner * cell_size);
    }
    const Aabb<N, T> extent = bounds_of_points<N, T>(corners);
    bool is_box = true;
    for (unsigned bits = 0; bits < 1U << unsigned{N}; ++bits)
        is_box = is_box && std::find(corners.begin(), corners.end(), corner_of(extent, bits)) != corners.end();
    int one_way_axis = 0;
    for (int axis = 0; axis < N; ++axis) {
        if (const T up = at(shape.one_way_up, axis); up != T(0)) one_way_axis = up > T(0) ? axis + 1 : -(axis + 1);
    }
    return {build_polytope<N, T>(scaled, memory),
            std::move(corners),
            extent,
            shape.value,
            static_cast<std::int8_t>(one_way_axis),
            is_box};
}

/// Null where no shape differs from a whole solid cell.
template <int N, Scalar T>
using SharedPalette = std::optional<Shared<TilePalette<N, T>>>;

/// Fills `result`, unless there is an error.
template <int N, Scalar T>
[[nodiscard]] std::optional<Error> build_tile_palette(std::span<const TileShape<N, T>> shapes,
                                                      const Vec<N, T>& cell_size, std::pmr::memory_resource* memory,
                                                      SharedPalette<N, T>& result) {
    TilePalette<N, T> palette{Array<PaletteEntry<N, T>>(memory), Array<std::uint16_t>(memory)};
    Array<std::uint16_t> owners(memory);  // By value: the index of its shape plus 1, or 0.
    for (std::size_t index = 0; index < shapes.size(); ++index) {
        const TileShape<N, T>& shape = shapes[index];
        if (const std::optional<Error> error = find_tile_shape_error(shape, index)) return error;
        if (shape.value >= owners.size()) owners.resize(std::size_t{shape.value} + 1, 0);
        if (const std::size_t owner = owners[shape.value]; owner != 0)
            return Error(ErrorCode::BadArgument, "tile shape {} has the same value as tile shape {}", index, owner - 1);
        owners[shape.value] = static_cast<std::uint16_t>(index + 1);

        PaletteEntry<N, T> entry = build_palette_entry<N, T>(shape, cell_size, memory);
        if (entry.hull.rank < N)
            return Error(ErrorCode::BadArgument, N == 2 ? "tile shape {} has no area" : "tile shape {} has no volume",
                         index);
        const bool is_whole =
            entry.is_box && entry.extent.min == Vec<N, T>(T(0)) && entry.extent.max == Vec<N, T>(T(1));
        if (is_whole && entry.is_solid()) continue;
        for (const Vec<N, T>& vertex : entry.hull.vertices)
            palette.checksum += Checksum::of(entry.value, entry.one_way_axis, vertex);
        palette.entries.push_back(std::move(entry));
        palette.places.resize(owners.size(), 0);
        palette.places[shape.value] = static_cast<std::uint16_t>(palette.entries.size());
    }
    if (!palette.entries.empty()) result.emplace(std::move(palette), memory);
    return std::nullopt;
}
GRAZE_ENTRY_POINT(build_tile_palette);

}  // namespace GRAZE_NAMESPACE::detail
