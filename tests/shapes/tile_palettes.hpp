#pragma once

#include <graze/graze.hpp>
#include <string_view>
#include <vector>

#include "support/spaces.hpp"

namespace test {

/// Tile grids from pictures, with a character for each tile.
template <class Space>
struct Tiles {
    static constexpr int n = Space::dimension;
    using T = typename Space::Scalar;
    using Shape = graze::TileShape<n, T>;
    using Grid = graze::TileGrid<n, T>;
    using Cell = typename Grid::Cell;

    /// '#' is a whole tile. 'a' and 'b' rise over two cells, and 'c' and 'd' fall. 'r' is a one-way slope.
    static std::vector<Shape> palette() {
        return {Shape::slope('/'),
                Shape::slope('\\').flipped(0),
                Shape::slope('a', T(0), T(0.5)),
                Shape::slope('b', T(0.5), T(1)),
                Shape::slope('c', T(1), T(0.5)),
                Shape::slope('d', T(0.5), T(0)),
                Shape::half('_'),
                Shape::box('=').one_way(),
                Shape::box('-', Space::vec(0, 0.875, 0), Space::vec(1, 1, 1)).one_way(),
                Shape::slope('r').one_way()};
    }

    /// The last row stands on y = 0. In 3D each tile repeats from z = -3 to 3.
    static Grid draw(const std::vector<std::string_view>& rows, const std::vector<Shape>& shapes = palette()) {
        const Cell size(glm::ivec3(rows[0].size(), rows.size(), 6));
        Grid grid = *Grid::from_size(size, {.origin = Space::vec(0, 0, -3), .shapes = shapes});
        for (std::size_t row = 0; row < rows.size(); ++row) {
            for (std::size_t x = 0; x < rows[row].size(); ++x) {
                const auto value = static_cast<std::uint16_t>(rows[row][x] == ' ' ? 0 : rows[row][x]);
                for (int z = 0; z < 6; ++z) grid.set(Cell(glm::ivec3(x, rows.size() - 1 - row, z)), value);
            }
        }
        return grid;
    }
};

}  // namespace test
