#pragma once

#include <graze/core/result.hpp>
#include <graze/detail/core/internals.hpp>
#include <graze/detail/core/memory.hpp>
#include <graze/detail/proxy/part_moments.hpp>
#include <graze/detail/shapes/shaped_tiles.hpp>
#include <graze/detail/shapes/tile_cells.hpp>
#include <graze/shapes/shape.hpp>
#include <graze/shapes/tile_shape.hpp>
#include <initializer_list>
#include <iterator>
#include <span>

namespace GRAZE_NAMESPACE {

template <int N, Scalar T>
struct TileGridOptions {
    Vec<N, T> cell_size{T(1)};
    Vec<N, T> origin{};                         ///< The low corner of cell 0.
    std::span<const TileShape<N, T>> shapes{};  ///< For some values; any other but 0 fills its cell. They are copied.
    std::pmr::memory_resource* memory = detail::default_memory();
};

namespace detail {

inline constexpr std::size_t max_tile_cells = std::size_t{1} << 30U;
inline constexpr int max_tile_side = 1 << 16;

template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY std::optional<Error> find_tile_grid_error(const Vec<N, int>& size,
                                                                       const TileGridOptions<N, T>& options) {
    std::uint64_t count = 1;
    for (int axis = 0; axis < N; ++axis) {
        const auto index = static_cast<std::size_t>(axis);
        if (at(size, axis) < 1) return Error(ErrorCode::EmptyInput, "the tile grid has no cells along axis {}", index);
        if (at(size, axis) > max_tile_side)
            return Error(ErrorCode::TooLarge, "the tile grid is longer than max_side along axis {}", index);
        count *= static_cast<std::uint64_t>(at(size, axis));
    }
    if (count > max_tile_cells) return Error(ErrorCode::TooLarge, "a tile grid may have at most max_cells cells");
    if (!math::is_finite(options.origin) || !math::is_finite(options.cell_size)) {
        return Error(ErrorCode::NotFinite, "the origin or cell size of the tile grid is NaN or infinite");
    }
    if (math::min_component(options.cell_size) <= T(0))
        return Error(ErrorCode::BadArgument, "the cell size must be positive");
    if (!math::is_within(math::abs(options.origin) + options.cell_size * Vec<N, T>(size), max_coordinate<T>)) {
        return Error(ErrorCode::OutOfRange, "the tile grid reaches beyond max_coordinate");
    }
    return {};
}

}  // namespace detail

/// Solid tiles in 2D, or voxels in 3D. A cell's value is 0 for empty, or else its `material`; its `part` is its index,
/// with x running fastest. A copy is cheap, and an edit to one copy never shows in another.
template <int N, Scalar T>
class TileGrid {
public:
    using Cell = Vec<N, int>;

    static constexpr std::size_t max_cells = detail::max_tile_cells;
    static constexpr int max_side = detail::max_tile_side;

    /// All cells empty. Fails without cells, past the limits above or `max_coordinate`, on a cell size that is not
    /// positive, and on a tile shape that is flat, leaves its cell, or has the value 0 or that of another.
    static Result<TileGrid> from_size(const Cell& size, const TileGridOptions<N, T>& options = {}) {
        if (const auto error = detail::find_tile_grid_error<N, T>(size, options)) return *error;
        detail::SharedPalette<N, T> palette;
        if (const auto error =
                detail::build_tile_palette<N, T>(options.shapes, options.cell_size, options.memory, palette))
            return *error;
        return TileGrid({size, options.origin, options.cell_size, palette, options.memory}, options.memory);
    }

    /// `values` holds an integer from 0 to 65535 for each cell, with x running fastest.
    template <class Values = std::initializer_list<int>>
        requires requires(const Values& range) { static_cast<std::int64_t>(*std::begin(range)); }
    static Result<TileGrid> from_cells(const Values& values, const Cell& size,
                                       const TileGridOptions<N, T>& options = {}) {
        Result<TileGrid> grid = from_size(size, options);
        if (!grid) return grid;
        detail::TileCells<N, T>& cells = grid->data_.unshared();
        const auto count = static_cast<std::size_t>(std::distance(std::begin(values), std::end(values)));
        if (count != cells.count())
            return Error(ErrorCode::BadCount, "there are {} values for {} cells", count, cells.count());
        std::uint32_t index = 0;
        for (const auto& entry : values) {
            const auto value = static_cast<std::int64_t>(entry);
            if (value < 0 || value > UINT16_MAX)
                return Error(ErrorCode::OutOfRange, "the value of cell {} is not from 0 to 65535", index);
            cells.set(cells.cell_of(index++), static_cast<std::uint16_t>(value));
        }
        return grid;
    }

    [[nodiscard]] Cell size() const { return data_->size(); }

    /// 0 outside the grid.
    [[nodiscard]] std::uint16_t get(const Cell& cell) const { return data_->get(cell); }

    /// False, with nothing changed, outside the grid. A world holds its own copy, which `World::set_tile` edits.
    bool set(const Cell& cell, std::uint16_t value) { return detail::edit_tile<N, T>(data_, cell, value, {}); }

    /// The cell whose bounds hold `point`, and the higher one on a side that two share. For a point outside the grid,
    /// or a NaN, it is a cell outside the grid, which `get` and `set` accept.
    [[nodiscard]] Cell cell_at(const Vec<N, T>& point) const {
        if (!math::is_finite(point)) return Cell(-1);
        const Aabb<N, T> around = data_->bounds_of(Cell(-1), size() + 1);
        Cell cell = data_->cell_at(math::clamp(point, around.min, around.max));
        // The quotient is rounded otherwise than the sides are.
        const Aabb<N, T> box = cell_bounds(cell);
        for (int axis = 0; axis < N; ++axis) {
            const T position = detail::at(point, axis);
            detail::at(cell, axis) +=
                int{position >= detail::at(box.max, axis)} - int{position < detail::at(box.min, axis)};
        }
        return cell;
    }

    /// The cell of a result's `part`.
    [[nodiscard]] Cell cell_of(std::uint32_t part) const { return data_->cell_of(part); }
    [[nodiscard]] Aabb<N, T> cell_bounds(const Cell& cell) const { return data_->bounds_of(cell, cell + 1); }

private:
    friend struct detail::Internals;

    TileGrid(detail::TileCells<N, T> cells, std::pmr::memory_resource* memory) : data_(std::move(cells), memory) {}

    detail::Shared<detail::TileCells<N, T>> data_;
};

GRAZE_ALIASES(TileGrid);

template <int N, Scalar T>
struct detail::ShapeTraits<TileGrid<N, T>> : Space<N, T> {
    static ShapeProxy<N, T> proxy(const TileGrid<N, T>& grid) {
        const Cells& cells = Internals::of(grid);
        return CompositeProxy<N, T>{
            .shape = &cells,
            .ops = cells.palette() != nullptr ? &shaped_tile_ops<N, T>() : &composite_ops<N, T, TileGrid<N, T>>(),
            .solid = true};
    }

private:
    using Cells = TileCells<N, T>;
    using Cell = typename Cells::Cell;
    using Tile = typename Cells::Tile;

    static const Cells& cells_of(const void* shape) { return *static_cast<const Cells*>(shape); }

    static Cell step(int axis, int sign) {
        Cell result(0);
        at(result, axis) = sign;
        return result;
    }

    /// The nearest surface along an axis, from a point in a solid cell.
    static Part<N, T> interior_at(const Cells& cells, const Cell& start, const Vec<N, T>& point) {
        Part<N, T> interior({});
        T nearest = unbounded<T>;
        const T least_step = math::min_component(cells.cell_size());
        for (int steps = 0; T(steps) * least_step <= nearest; ++steps) {
            for (int side = 0; side < 2 * N; ++side) {
                const Cell direction = step(side / 2, side % 2 == 0 ? 1 : -1);
                const Cell cell = start + direction * steps;
                if (cells.get(cell) == 0 || cells.get(cell + direction) != 0) continue;
                const Aabb<N, T> box = cells.bounds_of(cell, cell + 1);
                const Vec<N, T> normal(direction);
                const T distance = math::dot((side % 2 == 0 ? box.max : box.min) - point, normal);
                if (!(distance < nearest)) continue;
                nearest = distance;
                interior = Part<N, T>::interior_behind(point + normal * distance, normal,
                                                       {cells.index_of(cell), cells.get(cell), 1});
            }
            if (steps > TileGrid<N, T>::max_side) break;
        }
        return interior;
    }

    static void search(const void* shape, const PartSearch<N, T>& question, PartVisitor<N, T> visit) {
        const Cells& cells = cells_of(shape);
        Search<N, T> remaining{question.kind, question.box, question.travel, question.limit};
        if (question.probe) {
            const Cell cell = cells.cell_at(*question.probe);
            if (cells.get(cell) != 0) remaining.limit = visit(interior_at(cells, cell, *question.probe));
            if (remaining.limit < T(0)) return;
        }
        cells.search(remaining, [&](const Tile& tile) {
            return visit({ConvexProxy<N, T>::box(cells.bounds_of(tile.cell, tile.cell + 1)),
                          {cells.index_of(tile.cell), *tile.value},
                          cells.covered_faces(tile)});
        });
    }

    static Moments<N, T> moments(const void* shape) {
        const Cells& cells = cells_of(shape);
        PartMoments<N, T> sum;
        cells.search({.box = Aabb<N, T>::everything()}, [&](const Tile& tile) {
            sum.add(moments_of(ConvexProxy<N, T>::box(cells.bounds_of(tile.cell, tile.cell + 1))));
            return T(0);
        });
        return sum.total();
    }

public:
    // The bounds take in the empty cells too, so that no edit changes them.
    static constexpr CompositeOps<N, T> ops{
        .bounds = [](const void* shape) { return cells_of(shape).bounds_of(Cell(0), cells_of(shape).size()); },
        .search = search,
        .moments = moments,
        .flags_every_face = true,
        .is_tile_grid = true,
        .can_rise = true,
        .checksum = [](const void* shape) { return cells_of(shape).checksum(); }};
};

namespace detail {
GRAZE_ENTRY_POINT_WITH(composite_ops, TileGrid);
}  // namespace detail

}  // namespace GRAZE_NAMESPACE
