#pragma once

#include <graze/core/function_ref.hpp>
#include <graze/detail/core/entry_points.hpp>
#include <graze/detail/shapes/height_writer.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Fills in the next row of heights.
template <Scalar T>
using HeightReader = FunctionRef<void(std::span<T>)>;

template <Scalar T>
[[nodiscard]] std::optional<Error> find_bad_height_options(const HeightGrid<T>& grid,
                                                           std::span<const std::uint32_t> holes,
                                                           std::size_t material_count) {
    if (!math::is_finite(grid.spacing) || math::min_component(grid.spacing) <= T(0))
        return Error(ErrorCode::BadArgument, "the spacing of a height field must be positive and finite");
    if (!math::is_within(grid.spacing * Vec<2, T>(T(grid.cells.x), T(grid.cells.z)), max_coordinate<T>))
        return Error(ErrorCode::OutOfRange, "the height field reaches beyond max_coordinate");
    if (!math::is_within(grid.height_step, max_coordinate<T>) || grid.height_step < T(0))
        return Error(ErrorCode::BadArgument, "the height step is not between 0 and max_coordinate");
    for (std::size_t i = 0; i < holes.size(); ++i) {
        if (holes[i] >= grid.cell_count())
            return Error(ErrorCode::BadIndex, "hole {} names none of the {} cells", i, grid.cell_count());
    }
    if (material_count == 0 || material_count == grid.cell_count()) return {};
    return Error(ErrorCode::BadCount, "there are {} materials for {} cells", material_count, grid.cell_count());
}

/// Checks and stores one row after another, so that the field is never in memory twice.
template <Scalar T>
[[nodiscard]] std::optional<Error> read_heights(HeightTree<T>& field, HeightReader<T> read) {
    HeightGrid<T>& grid = field.grid;
    Array<T> row(grid.columns(), T(0), grid.memory);
    T lowest = unbounded<T>;
    T highest = -unbounded<T>;
    for (std::int32_t z = 0; z <= grid.cells.z; ++z) {
        read(row);
        std::size_t index = static_cast<std::size_t>(z) * grid.columns();
        for (const T height : row) {
            if (!math::is_finite(height)) return Error(ErrorCode::NotFinite, "height {} is NaN or infinite", index);
            if (!math::is_within(height, max_coordinate<T>))
                return Error(ErrorCode::OutOfRange, "height {} is beyond max_coordinate", index);
            lowest = math::min(lowest, height);
            highest = math::max(highest, height);
            ++index;
        }
        // The error waits for the last row, so that it tells the whole span.
        if (!find_step_error(lowest, highest, grid.height_step)) HeightWriter<T>(field).write_row({0, z}, row);
    }
    if (const std::optional<Error> error = find_step_error(lowest, highest, grid.height_step)) return error;
    if (grid.height_step > T(0)) grid.least_steps = steps_to(lowest, grid.height_step);
    return {};
}

/// Checks and completes a field whose grid has its size, spacing and height step.
template <int N, Scalar T>
[[nodiscard]] std::optional<Error> finish_height_field(HeightTree<T>& field, HeightReader<T> read,
                                                       std::span<const std::uint32_t> holes,
                                                       std::span<const std::uint32_t> materials) {
    HeightGrid<T>& grid = field.grid;
    if (const std::optional<Error> error = find_bad_height_options(grid, holes, materials.size())) return error;
    const HeightWriter<T> writer(field);
    grid.pages = SharedTable<HeightPage<T>>(grid.page_of(grid.all_cells().last) + 1, grid.memory);
    writer.unshare_samples(grid.all_cells());
    if (const std::optional<Error> error = read_heights(field, read)) return error;
    field.checksum = Checksum::of(grid.cells.x, grid.cells.z, grid.spacing, grid.height_step) +
                     writer.checksum_of({{0, 0}, grid.cells});

    for (const std::uint32_t part : holes) {
        const auto index = static_cast<std::int32_t>(part);
        const GridPoint cell{index % grid.cells.x, index / grid.cells.x};
        writer.unshare_hole(cell);
        writer.write_hole(cell, true);
    }
    grid.materials.unshared() = PackedArray::of(materials, grid.memory);
    for (std::size_t part = 0; part < materials.size(); ++part) {
        // The complement keeps these apart from the samples.
        if (materials[part] != 0) field.checksum += Checksum::of(~std::uint64_t{part}, materials[part]);
    }

    field.pyramid = HeightPyramid<T>(grid);
    writer.fit_bounds(true);
    return {};
}
GRAZE_ENTRY_POINT_IN(3, finish_height_field);

}  // namespace GRAZE_NAMESPACE::detail
