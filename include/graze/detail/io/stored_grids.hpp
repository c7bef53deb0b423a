#pragma once

// Tile grids and height fields as bytes, page by page. An edit copies a borrowed page first.

#include <graze/detail/io/stored_convex.hpp>
#include <graze/shapes/height_field.hpp>
#include <graze/shapes/tile_grid.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The item of a table: for editing when it is read.
template <class Item>
[[nodiscard]] Item& item_of(SharedTable<Item>& table, std::size_t index) {
    return table.unshared(index);
}

template <class Item>
[[nodiscard]] const Item& item_of(const SharedTable<Item>& table, std::size_t index) {
    return table[index];
}

template <int N, Scalar T>
struct Stored<PaletteEntry<N, T>> {
    static void transfer(Bytes auto& bytes, auto& entry) {
        bytes(entry.value, entry.one_way_axis, entry.is_box, entry.extent, entry.hull);
        transfer_points(bytes, entry.corners);
        const Aabb<N, T> cell{Vec<N, T>(T(0)), Vec<N, T>(T(1))};
        bytes.require(entry.value != 0 && entry.one_way_axis >= -N && entry.one_way_axis <= N && entry.hull.rank == N &&
                          is_in_range(entry.extent) && cell.encloses(entry.extent) && are_within(entry.corners, T(1)),
                      "the bytes are damaged: a tile's shape makes no sense");
    }
};

template <int N, Scalar T>
struct Stored<TileCells<N, T>> {
    using Cells = TileCells<N, T>;

    [[nodiscard]] static Cells blank(std::pmr::memory_resource* memory) {
        return {Vec<N, int>(1), {}, Vec<N, T>(T(1)), {}, memory};
    }

    static void transfer(ByteWriter& bytes, const Cells& cells) {
        bytes(cells.size_, cells.origin_, cells.cell_size_, cells.checksum_);
        if (bytes.count(cells.palette_ ? cells.palette()->entries.size() : 0) > 0) {
            bytes(cells.palette()->checksum);
            for (const PaletteEntry<N, T>& entry : cells.palette()->entries) bytes(entry);
        }
        Array<std::uint32_t> used(cells.memory_);
        for (std::uint32_t index = 0, end = chunk_count(cells); index < end; ++index) {
            if (cells.chunks_[index].solid_count > 0) used.push_back(index);
        }
        bytes.count(used.size());
        for (const std::uint32_t index : used) {
            bytes(index, cells.chunks_[index].solid_count);
            bytes.block(cells.chunks_[index].values, Cells::chunk_size);
        }
    }

    static void transfer(ByteReader& bytes, Cells& cells) {
        Vec<N, int> size(0);
        TileGridOptions<N, T> options;
        std::uint64_t checksum = 0;
        bytes(size, options.origin, options.cell_size, checksum);
        bytes.require(!find_tile_grid_error<N, T>(size, options),
                      "the bytes are damaged: a tile grid's size makes no sense");
        const SharedPalette<N, T> palette = read_palette(bytes);
        if (!bytes.is_good()) return;
        cells = Cells(size, options.origin, options.cell_size, palette, bytes.memory());
        cells.checksum_ = checksum;
        for (std::uint32_t left = bytes.count(); left > 0; --left) {
            std::uint32_t index = 0;
            typename Cells::Chunk chunk;
            bytes(index, chunk.solid_count);
            bytes.block(chunk.values, Cells::chunk_size);
            bytes.require(
                index < chunk_count(cells) && chunk.solid_count > 0 && chunk.solid_count <= int{Cells::chunk_size},
                "the bytes are damaged: a chunk of tiles makes no sense");
            if (!bytes.is_good()) return;
            cells.chunks_.unshared(index) = std::move(chunk);
        }
    }

private:
    [[nodiscard]] static std::uint32_t chunk_count(const Cells& cells) {
        return static_cast<std::uint32_t>(cells.chunk_of(cells.size_ - 1)) + 1;
    }

    [[nodiscard]] static SharedPalette<N, T> read_palette(ByteReader& bytes) {
        std::pmr::memory_resource* const memory = bytes.memory();
        std::uint32_t left = bytes.count();
        if (left == 0) return {};
        TilePalette<N, T> palette{Array<PaletteEntry<N, T>>(memory), Array<std::uint16_t>(memory)};
        bytes(palette.checksum);
        for (; left > 0 && bytes.is_good(); --left) {
            PaletteEntry<N, T> entry{Polytope<N, T>(memory), Array<Vec<N, T>>(memory), {}, 0, 0, false};
            bytes(entry);
            bytes.require(palette.find(entry.value) == nullptr, "the bytes are damaged: a tile has two shapes");
            if (!bytes.is_good()) break;
            if (entry.value >= palette.places.size()) palette.places.resize(std::size_t{entry.value} + 1, 0);
            palette.entries.push_back(entry);
            palette.places[entry.value] = static_cast<std::uint16_t>(palette.entries.size());
        }
        return Shared(std::move(palette), memory);
    }
};

template <Scalar T>
struct Stored<HeightTree<T>> {
    [[nodiscard]] static HeightTree<T> blank(std::pmr::memory_resource* memory) { return HeightTree<T>(memory); }

    template <Bytes Stream>
    static void transfer(Stream& bytes, auto& field) {
        auto& grid = field.grid;
        bytes(grid.cells.x, grid.cells.z, grid.spacing, grid.height_step, grid.least_steps, field.pyramid.whole_,
              field.envelope, field.checksum);
        bytes.require(is_sound(field), "the bytes are damaged: a height field's size makes no sense");
        if (!bytes.is_good()) return;
        if constexpr (Stream::is_reading) {
            Stored<PackedArray>::transfer(bytes, grid.materials.unshared(), grid.cell_count());
            grid.pages = SharedTable<HeightPage<T>>(grid.page_of(grid.all_cells().last) + 1, grid.memory);
            field.pyramid.lay_out(grid);
            HeightWriter<T>(field).fit_bounds(false);
        } else {
            Stored<PackedArray>::transfer(bytes, *grid.materials, grid.cell_count());
        }
        constexpr std::int32_t side = 1 << HeightGrid<T>::page_bits;
        for (std::int32_t z = 0; z < grid.cells.z && bytes.is_good(); z += side) {
            for (std::int32_t x = 0; x < grid.cells.x && bytes.is_good(); x += side) transfer_page(bytes, grid, {x, z});
        }
        if (bytes.is_good()) transfer_pyramid(bytes, field.pyramid, grid.all_cells());
    }

private:
    [[nodiscard]] static bool is_sound(const HeightTree<T>& field) {
        const HeightGrid<T>& grid = field.grid;
        const auto [lowest, highest] = field.pyramid.whole_range();
        constexpr std::int32_t most_steps = 1 << 22;
        return grid.cells.x > 0 && grid.cells.z > 0 && grid.columns() <= HeightField<3, T>::max_samples / grid.rows() &&
               !find_bad_height_options(grid, {}, 0) && grid.least_steps >= -most_steps &&
               grid.least_steps <= most_steps && lowest <= highest &&
               math::is_within(Vec<2, T>(lowest, highest), max_diameter<T>) &&
               all_at_most(field.envelope.min, field.envelope.max) && is_bounded(field.envelope);
    }

    static void transfer_page(Bytes auto& bytes, auto& grid, GridPoint first) {
        const HeightPatch<T> patch = grid.patch_at(first);
        const std::size_t samples = static_cast<std::size_t>(patch.index_of(patch.end)) + 1;
        auto& page = item_of(grid.pages, grid.page_of(first));
        bool has_holes = !page.holes.empty();
        bytes(has_holes);
        if (has_holes) bytes.block(page.holes, samples / 8 + 1);
        if (grid.height_step > T(0)) return bytes.block(page.steps, samples + lane_count);
        bytes.block(page.heights, samples + lane_count);
        bytes.verify_that([&] { return are_within(page.heights.data(), samples + lane_count, max_coordinate<T>); },
                          "the bytes are damaged: a height is out of range");
    }

    static void transfer_pyramid(Bytes auto& bytes, auto& pyramid, const GridRange& cells) {
        pyramid.for_each_page(cells, [&](std::size_t index, std::size_t size) {
            auto& ranges = item_of(pyramid.pages_, index);
            bytes.block(ranges, size);
            bytes.verify_that([&] { return are_within(ranges.data(), size, max_diameter<T>); },
                              "the bytes are damaged: a height is out of range");
        });
    }
};

}  // namespace GRAZE_NAMESPACE::detail
