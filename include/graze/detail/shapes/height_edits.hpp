#pragma once

// The edits of a height field. height_field.hpp has their contracts. The edge flags are worked out by each query, so
// they need no upkeep.

#include <graze/detail/core/entry_points.hpp>
#include <graze/detail/shapes/height_writer.hpp>
#include <graze/detail/shapes/shape_change.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A caller's heights as a span. Any other range is copied first, since it may be a view that reads the field.
template <Scalar T>
class HeightList {
public:
    template <class Heights>
    HeightList(const Heights& heights, std::pmr::memory_resource* memory) : copy_(memory) {
        if constexpr (std::constructible_from<std::span<const T>, const Heights&>) {
            borrowed_ = std::span<const T>(heights);
        } else {
            for (const auto& height : heights) copy_.push_back(static_cast<T>(height));
        }
    }

    [[nodiscard]] std::span<const T> span() const { return copy_.empty() ? borrowed_ : std::span<const T>(copy_); }

private:
    Array<T> copy_;
    std::span<const T> borrowed_;
};

/// The bounds of some cells and of their neighbors, whose edges fold otherwise when those change.
template <Scalar T>
[[nodiscard]] Aabb<3, T> bounds_around(const HeightGrid<T>& grid, const GridRange& cells) {
    const auto [first, last] = grid.cells_around({cells.first, {cells.last.x + 1, cells.last.z + 1}});
    Aabb<3, T> box{{T(first.x) * grid.spacing.x, unbounded<T>, T(first.z) * grid.spacing.y},
                   {T(last.x + 1) * grid.spacing.x, -unbounded<T>, T(last.z + 1) * grid.spacing.y}};
    GridRange{first, {last.x + 1, last.z + 1}}.for_each([&](GridPoint sample) {
        const T height = grid.height(sample);
        box.min.y = math::min(box.min.y, height);
        box.max.y = math::max(box.max.y, height);
    });
    return box;
}

/// What new heights would change.
template <Scalar T>
struct HeightDifference {
    GridRange samples{{INT32_MAX, INT32_MAX}, {-1, -1}};  ///< Around those that differ.
    T lowest = unbounded<T>;                              ///< Of their new heights, as those will be stored.
    T highest = -unbounded<T>;
    bool rises = false;

    HeightDifference(const HeightGrid<T>& grid, const GridRange& rectangle, const T* heights) {
        const T step = grid.height_step;
        rectangle.for_each([&](GridPoint at) {
            const T height = step > T(0) ? T(steps_to(*heights, step)) * step : *heights;
            const T old = grid.height(at);
            ++heights;
            if (height == old) return;
            samples = {{std::min(samples.first.x, at.x), std::min(samples.first.z, at.z)},
                       {std::max(samples.last.x, at.x), at.z}};
            lowest = math::min(lowest, height);
            highest = math::max(highest, height);
            rises = rises || height > old;
        });
    }

    [[nodiscard]] bool empty() const { return samples.last.x < 0; }
};

/// The samples that an edit names, if they are whole rows within the field, and can be stored beside the others.
template <Scalar T>
[[nodiscard]] std::optional<GridRange> checked_rectangle(const HeightTree<T>& field, GridPoint first,
                                                         std::size_t columns, std::span<const T> heights) {
    const HeightGrid<T>& grid = field.grid;
    if (heights.empty() || columns == 0 || heights.size() % columns != 0) return {};
    if (first.x < 0 || first.z < 0 || first.x > grid.cells.x || first.z > grid.cells.z) return {};
    const std::size_t rows = heights.size() / columns;
    if (columns > grid.columns() - static_cast<std::size_t>(first.x) ||
        rows > grid.rows() - static_cast<std::size_t>(first.z))
        return {};
    auto [lowest, highest] = field.pyramid.whole_range();
    for (const T height : heights) {
        if (!math::is_within(height, max_coordinate<T>)) return {};
        lowest = math::min(lowest, height);
        highest = math::max(highest, height);
    }
    if (find_step_error(lowest, highest, grid.height_step)) return {};
    return GridRange{first,
                     {first.x + static_cast<std::int32_t>(columns) - 1, first.z + static_cast<std::int32_t>(rows) - 1}};
}

template <int N, Scalar T>
bool edit_heights(Shared<HeightTree<T>>& shared, GridPoint first, std::size_t columns, std::span<const T> heights,
                  ChangeListener<N, T> listener) {
    const std::optional<GridRange> rectangle = checked_rectangle(*shared, first, columns, heights);
    if (!rectangle) return false;
    const HeightDifference<T> difference(shared->grid, *rectangle, heights.data());
    if (difference.empty()) return true;

    HeightTree<T>& field = shared.unshared();
    HeightGrid<T>& grid = field.grid;
    const HeightWriter<T> writer(field);
    const GridRange& samples = difference.samples;
    const GridRange cells = grid.cells_around(samples);
    writer.unshare_samples(cells);
    field.pyramid.unshare(grid, cells);
    const bool moves_envelope = difference.lowest < field.envelope.min.y || difference.highest > field.envelope.max.y;
    if (listener) {
        Aabb<3, T> region = bounds_around(grid, cells);
        region.min.y = math::min(region.min.y, difference.lowest);
        region.max.y = math::max(region.max.y, difference.highest);
        listener({{&region, 1}, difference.rises, moves_envelope});
    }

    field.checksum -= writer.checksum_of(samples);
    if (grid.height_step > T(0))
        grid.least_steps = steps_to(math::min(difference.lowest, field.bounds.min.y), grid.height_step);
    const std::size_t width = static_cast<std::size_t>(samples.last.x - samples.first.x) + 1;
    for (GridPoint at = samples.first; at.z <= samples.last.z; ++at.z) {
        const auto offset =
            static_cast<std::size_t>(at.z - first.z) * columns + static_cast<std::size_t>(at.x - first.x);
        writer.write_row(at, heights.subspan(offset, width));
    }
    field.checksum += writer.checksum_of(samples);
    field.pyramid.refit(grid, cells);
    writer.fit_bounds(moves_envelope);
    return true;
}
GRAZE_ENTRY_POINT_IN(3, edit_heights);

template <int N, Scalar T>
bool edit_hole(Shared<HeightTree<T>>& shared, GridPoint cell, bool is_open, ChangeListener<N, T> listener) {
    if (!shared->grid.has(cell)) return false;
    if (shared->grid.is_hole(cell) == is_open) return true;
    HeightTree<T>& field = shared.unshared();
    const HeightWriter<T> writer(field);
    writer.unshare_hole(cell);
    const Aabb<3, T> region = bounds_around(field.grid, {cell, cell});
    if (listener) listener({.regions = {&region, 1}});
    writer.write_hole(cell, is_open);
    return true;
}
GRAZE_ENTRY_POINT_IN(3, edit_hole);

}  // namespace GRAZE_NAMESPACE::detail
