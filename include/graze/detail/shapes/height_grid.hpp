#pragma once

// The samples, holes and materials of a height field.

#include <algorithm>
#include <graze/detail/core/packed_array.hpp>
#include <graze/detail/core/shared.hpp>
#include <graze/detail/core/shared_table.hpp>
#include <graze/detail/shapes/height_folds.hpp>
#include <graze/detail/shapes/height_pages.hpp>

namespace GRAZE_NAMESPACE::detail {

template <Scalar T>
struct HeightGrid {
    /// Smaller pages would spend more than 2% of their memory on the samples that they repeat.
    static constexpr int page_bits = 7;

    SharedTable<HeightPage<T>> pages;  ///< Row by row.
    Shared<PackedArray> materials;     ///< By cell.
    std::int32_t least_steps = 0;
    T height_step{};
    Vec<2, T> spacing{};
    GridPoint cells{};  ///< How many there are along each axis: one fewer than the samples.
    std::pmr::memory_resource* memory;

    GRAZE_OWN_COPY explicit HeightGrid(std::pmr::memory_resource* resource)
        : materials(PackedArray(resource), resource), memory(resource) {}

    [[nodiscard]] GRAZE_INLINE std::size_t columns() const { return static_cast<std::size_t>(cells.x) + 1; }
    [[nodiscard]] GRAZE_INLINE std::size_t rows() const { return static_cast<std::size_t>(cells.z) + 1; }
    [[nodiscard]] GRAZE_INLINE std::size_t cell_count() const { return (columns() - 1) * (rows() - 1); }
    [[nodiscard]] GRAZE_INLINE GridRange all_cells() const { return {{0, 0}, {cells.x - 1, cells.z - 1}}; }

    [[nodiscard]] GRAZE_INLINE bool has(GridPoint cell) const {
        return cell.x >= 0 && cell.z >= 0 && cell.x < cells.x && cell.z < cells.z;
    }

    [[nodiscard]] GRAZE_INLINE std::uint32_t part_of(GridPoint cell) const {
        return static_cast<std::uint32_t>(cell.z * cells.x + cell.x);
    }

    /// The cells that have a corner among these samples, which may reach outside the field.
    [[nodiscard]] GRAZE_INLINE GridRange cells_around(const GridRange& samples) const {
        return {{std::max(samples.first.x - 1, 0), std::max(samples.first.z - 1, 0)},
                {std::min(samples.last.x, cells.x - 1), std::min(samples.last.z, cells.z - 1)}};
    }

    [[nodiscard]] GRAZE_INLINE std::size_t page_of(GridPoint cell) const {
        const std::int32_t pages_in_row = ((cells.x - 1) >> page_bits) + 1;
        const std::int32_t index = (cell.z >> page_bits) * pages_in_row + (cell.x >> page_bits);
        return static_cast<std::size_t>(index);
    }

    /// The page that holds a cell.
    [[nodiscard]] GRAZE_INLINE HeightPatch<T> patch_at(GridPoint cell) const {
        constexpr std::int32_t side = 1 << page_bits;
        const HeightPage<T>& page = pages[page_of(cell)];
        const GridPoint first{cell.x & -side, cell.z & -side};
        const GridPoint end{std::min(first.x + side, cells.x), std::min(first.z + side, cells.z)};
        return {page.heights.data(), page.steps.data(), page.holes.data(), first, end, spacing,
                height_step,         least_steps};
    }

    /// These two look up a page each time.
    [[nodiscard]] GRAZE_OWN_COPY GRAZE_NOINLINE bool is_hole(GridPoint cell) const {
        return patch_at(cell).is_hole(cell);
    }

    [[nodiscard]] GRAZE_OWN_COPY GRAZE_NOINLINE T height(GridPoint sample) const {
        return patch_at({std::min(sample.x, cells.x - 1), std::min(sample.z, cells.z - 1)}).height(sample);
    }

    /// Of one triangle of a cell in `patch`.
    [[nodiscard]] GRAZE_INLINE Adjacency adjacency(const HeightPatch<T>& patch, GridPoint cell, bool is_second) const {
        const bool is_inner =
            cell.x > patch.first.x && cell.z > patch.first.z && cell.x + 1 < patch.end.x && cell.z + 1 < patch.end.z;
        if (!is_inner) return adjacency_at_border(cell, is_second);
        const std::ptrdiff_t own = patch.index_of(cell);
        return find_adjacency(
            cell, is_second,
            [&](GridPoint sample) GRAZE_INLINE_LAMBDA {
                return patch.height_at(own + (sample.z - cell.z) * patch.stride() + (sample.x - cell.x));
            },
            [&](GridPoint neighbor) GRAZE_INLINE_LAMBDA { return !patch.is_hole(neighbor); });
    }

private:
    [[nodiscard]] GRAZE_OWN_COPY GRAZE_NOINLINE Adjacency adjacency_at_border(GridPoint cell, bool is_second) const {
        return find_adjacency(
            cell, is_second, [&](GridPoint sample) { return height(sample); },
            [&](GridPoint neighbor) { return has(neighbor) && !is_hole(neighbor); });
    }

    [[nodiscard]] GRAZE_INLINE Adjacency find_adjacency(GridPoint cell, bool is_second,
                                                        const std::invocable<GridPoint> auto& height_at,
                                                        const std::predicate<GridPoint> auto& is_ground) const {
        const std::int32_t x = cell.x;
        const std::int32_t z = cell.z;
        const auto fold = [&](GridPoint p, GridPoint q, GridPoint r, GridPoint s) GRAZE_INLINE_LAMBDA {
            return height_fold(height_at(p), height_at(q), height_at(r), height_at(s),
                               static_cast<std::uint32_t>(p.x + p.z));
        };
        // The edge from `p` to `q`, with `r` for the apex on its low side.
        const auto edge = [&](GridPoint neighbor, GridPoint p, GridPoint q, GridPoint r) GRAZE_INLINE_LAMBDA {
            if (!is_ground(neighbor)) return EdgeKind::Open;
            const EdgeKind kind = fold(p, q, r, {p.x + 1, p.z + 1});
            const bool is_border = !materials->empty() && kind == EdgeKind::Flat &&
                                   materials->narrow(part_of(neighbor)) != materials->narrow(part_of(cell));
            return is_border ? EdgeKind::Open : kind;
        };
        const EdgeKind diagonal = fold(cell, {x + 1, z + 1}, {x, z + 1}, {x + 1, z});
        Adjacency result{.sides = Sides::Solid};
        result.set_edge(0, is_second ? diagonal : edge({x - 1, z}, cell, {x, z + 1}, {x - 1, z}));
        result.set_edge(1, is_second ? edge({x + 1, z}, {x + 1, z}, {x + 1, z + 1}, cell)
                                     : edge({x, z + 1}, {x, z + 1}, {x + 1, z + 1}, cell));
        result.set_edge(2, is_second ? edge({x, z - 1}, cell, {x + 1, z}, {x, z - 1}) : diagonal);
        return result;
    }
};

}  // namespace GRAZE_NAMESPACE::detail
