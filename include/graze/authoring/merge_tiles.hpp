#pragma once

#include <graze/detail/core/memory.hpp>
#include <graze/shapes/box.hpp>
#include <graze/shapes/tile_grid.hpp>
#include <vector>

namespace GRAZE_NAMESPACE {

/// A block of tiles that share one value.
template <int N, Scalar T>
struct TileBox {
    Aabb<N, T> box{};
    std::uint32_t material = 0;
};

GRAZE_ALIASES(TileBox);

namespace detail {

/// Whether `test` holds for each cell from `low` to `high`, both included. It stops at the first that fails.
template <int N>
bool all_cells(const VecArg<N, int>& low, const VecArg<N, int>& high, std::predicate<Vec<N, int>> auto&& test) {
    for (Vec<N, int> cell = low; test(cell);) {
        int axis = 0;
        // Counts like an odometer, x fastest.
        for (; axis < N && at(cell, axis) == at(high, axis); ++axis) at(cell, axis) = at(low, axis);
        if (axis == N) return true;
        ++at(cell, axis);
    }
    return false;
}

}  // namespace detail

/// Boxes that fill exactly the whole solid cells, without overlapping or mixing materials. Slopes, half tiles, one-way
/// tiles and any other shapes of the grid's palette are left out.
/// Each starts at the first cell that is left, and grows as far as it can along x, then y, then z.
template <int N, Scalar T>
[[nodiscard]] detail::ResourceVector<TileBox<N, T>> merge_tiles(
    const TileGrid<N, T>& grid, std::pmr::memory_resource* memory = detail::default_memory()) {
    using Cell = typename TileGrid<N, T>::Cell;
    const detail::TileCells<N, T>& cells = detail::Internals::of(grid);
    detail::ResourceVector<TileBox<N, T>> boxes(memory);
    detail::ResourceVector<bool> taken(cells.count(), false, memory);
    for (std::uint32_t index = 0; index < cells.count(); ++index) {
        const Cell low = cells.cell_of(index);
        const std::uint16_t value = cells.get(low);
        if (value == 0 || cells.shape_of(value) != nullptr || taken[index]) continue;

        const auto joins = [&](const Cell& cell) { return cells.get(cell) == value && !taken[cells.index_of(cell)]; };
        Cell high = low;
        for (int axis = 0; axis < N; ++axis) {
            Cell step(0);
            detail::at(step, axis) = 1;
            // Greedy meshing: add whole layers along this axis. Cells outside the grid are 0, which ends the growth.
            for (Cell layer = low + step; detail::all_cells<N>(layer, high + step, joins); layer += step) high += step;
        }
        detail::all_cells<N>(low, high, [&](const Cell& cell) {
            taken[cells.index_of(cell)] = true;
            return true;
        });
        boxes.push_back({cells.bounds_of(low, high + 1), value});
    }
    return boxes;
}

}  // namespace GRAZE_NAMESPACE
