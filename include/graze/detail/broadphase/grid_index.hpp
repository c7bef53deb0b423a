#pragma once

// The spatial index of `UniformGrid`.
//
// Each box is stored once, under the cell of its lower corner, so no pair is found twice. The grid is rebuilt by a
// counting sort on the cells' keys, which takes linear time and needs no lists. grid_reader.hpp has the queries.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <graze/core/inline_vector.hpp>
#include <graze/detail/broadphase/bvh_index.hpp>
#include <graze/detail/broadphase/edit_buffer.hpp>
#include <graze/detail/broadphase/grid_reader.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A `BoxIndex` of uniform grids. Boxes that would defeat a grid go to an overflow BVH beside it: those that span more
/// than two cells, lie too far out, or crowd one cell.
template <int N, Scalar T>
class GridIndex {
public:
    using Entry = BoxEntry<N, T>;

    struct Layout {
        Positions positions;
        GridLayout<N, T> grid;
        typename BvhIndex<N, T>::Layout overflow;
    };

    /// A `cell_size` that is not positive is chosen for each layout.
    GridIndex(T cell_size, std::pmr::memory_resource* memory) : cell_size_(cell_size), starts_(memory), tree_(memory) {}

    void reserve(std::size_t count) {
        // A table has at most two keys for each box, plus a fixed amount for each layer. Layers at least halve.
        const std::size_t layer_count = std::min(static_cast<std::size_t>(std::bit_width(count)) + 1, max_layers);
        starts_.reserve(2 * count + layer_count * (CellKeys::min_table_size + 2));
        // Few boxes are expected to overflow.
        tree_.reserve(count / 8);
    }

    Layout arrange(std::span<Entry> entries, std::uint32_t first) {
        GridLayout<N, T> grid{
            .positions = {first, first},
            .scale = CellScale<N, T>(cell_size_ > T(0) ? cell_size_ : choose_cell_size<N, T>(entries)),
            .first_start = static_cast<std::uint32_t>(starts_.size())};
        std::size_t count = take_fitting(entries, grid);
        if (count > 0) count = sort_into_cells(entries.first(count), grid);
        if (count == 0) grid.occupied = {};

        const auto tree_first = static_cast<std::uint32_t>(padded_to_lanes(grid.positions.end));
        const auto overflow = tree_.arrange(entries.subspan(count), tree_first);
        return {{first, count < entries.size() ? overflow.positions.end : grid.positions.end}, grid, overflow};
    }

    void drop(const Layout& layout) {
        starts_.truncate(layout.grid.first_start);
        tree_.drop(layout.overflow);
    }

    GRAZE_INLINE bool overlap(const Layout& layout, const BoxBlock<N, T>* blocks, const Aabb<N, T>& box,
                              std::predicate<std::uint32_t, unsigned> auto&& visit) const {
        return reader(layout, blocks).overlap(box, visit) && tree_.overlap(layout.overflow, blocks, box, visit);
    }

    T rank(const Layout& layout, const BoxBlock<N, T>* blocks, Search<N, T> search, const SearchProbe<N, T>& probe,
           RankedBlockVisitor<T> visit) const {
        search.limit = tree_.rank(layout.overflow, blocks, search, probe, visit);
        return reader(layout, blocks).rank(search, probe, visit);
    }

    /// The tasks are the grid's boxes, then the overflow boxes against the grid, then the tree's own.
    [[nodiscard]] std::size_t task_count(const Layout& layout) const {
        return layout.grid.positions.size() + layout.overflow.positions.size() + tree_.task_count(layout.overflow);
    }

    void find_pairs(const Layout& layout, std::size_t begin, std::size_t end, PairBatch<N, T>& batch) const {
        const auto take = [&](Positions positions) {
            const std::size_t from = std::min<std::size_t>(begin, positions.size());
            const std::size_t to = std::min<std::size_t>(end, positions.size());
            begin -= from;
            end -= to;
            return positions.part(from, to);
        };
        const GridReader<N, T> grid = reader(layout, &batch.block(0));
        grid.find_pairs(take(layout.grid.positions), batch);
        grid.pair_with(take(layout.overflow.positions), batch);
        tree_.find_pairs(layout.overflow, begin, end, batch);
    }

    void pair_with(const Layout& layout, Positions positions, PairBatch<N, T>& batch) const {
        reader(layout, &batch.block(0)).pair_with(positions, batch);
        if (layout.overflow.root != vacant) tree_.pair_with(layout.overflow, positions, batch);
    }

    [[nodiscard]] bool for_each_cell(const Layout& layout, const BoxBlock<N, T>* blocks,
                                     CellVisitor<N, T> visit) const {
        const GridLayout<N, T>& grid = layout.grid;
        InlineVector<Cell, max_boxes_per_key> seen;  // Under the present key, which several cells may share.
        for (std::uint32_t position = grid.positions.begin; position < grid.positions.end; ++position) {
            const BoxBlock<N, T>& block = blocks[position / lane_count];
            const std::size_t lane = position % lane_count;
            if (block.items[lane] == vacant) continue;
            const Cell home = grid.scale.home([&](std::size_t axis) { return block.planes[axis][lane]; });
            if (!seen.empty() && grid.keys(seen.front()) != grid.keys(home)) seen.truncate(0);
            if (std::find(seen.begin(), seen.end(), home) != seen.end()) continue;
            seen.push_back(home);
            const auto side = [&](std::size_t plane) {
                return T(home[plane % N] + (plane < N ? 0 : 1)) * grid.scale.size();
            };
            if (!visit(box_from<N, T>(side), 0)) return false;
        }
        return tree_.for_each_cell(layout.overflow, blocks,
                                   [&](const Aabb<N, T>& cell, int depth) { return visit(cell, depth + 1); });
    }

private:
    /// If one key has more boxes than this, they go to the overflow tree. Testing all pairs in a cell is quadratic.
    static constexpr std::uint32_t max_boxes_per_key = 96;

    [[nodiscard]] GridReader<N, T> reader(const Layout& layout, const BoxBlock<N, T>* blocks) const {
        return {layout.grid, starts_.data() + layout.grid.first_start, blocks};
    }

    /// Moves the boxes that fit to the front, measures them, and returns how many they are.
    static std::size_t take_fitting(std::span<Entry> entries, GridLayout<N, T>& grid) {
        const CellScale<N, T> scale = grid.scale;
        BoxAccumulator<N, T> bounds;
        std::size_t count = entries.size();
        for (std::size_t i = 0; i < count;) {
            if (scale.fits(entries[i].planes)) [[likely]]
                bounds.add(entries[i++].planes);
            else std::swap(entries[i], entries[--count]);
        }
        if (count == 0) return 0;
        const BoxPlanes<N, T> planes = bounds.planes();
        grid.bounds = box_from<N, T>([&](std::size_t plane) { return planes[plane]; });
        grid.occupied = {scale.home([&](std::size_t axis) { return planes[axis]; }),
                         scale.home([&](std::size_t axis) { return planes[N + axis]; })};
        grid.keys = CellKeys(grid.occupied, N, count);
        return count;
    }

    /// Gives each box a position, and returns how many got one. Boxes under crowded keys move to the back instead.
    std::size_t sort_into_cells(std::span<Entry> entries, GridLayout<N, T>& grid) {
        const CellKeys keys = grid.keys;
        const CellScale<N, T> scale = grid.scale;
        starts_.resize(starts_.size() + keys.count() + 1, 0);
        const std::span<std::uint32_t> counts = std::span(starts_).subspan(grid.first_start);
        for (Entry& entry : entries)
            entry.note = keys(scale.home([&](std::size_t axis) { return entry.planes[axis]; }));
        for (const Entry& entry : entries) ++counts[entry.note];

        std::uint32_t largest_count = 0;
        for (const std::uint32_t count : counts) largest_count = std::max(largest_count, count);
        if (largest_count > max_boxes_per_key) {
            const auto is_uncrowded = [&](const Entry& entry) { return counts[entry.note] <= max_boxes_per_key; };
            entries = entries.first(partition_entries(entries, is_uncrowded));
            for (std::uint32_t& count : counts) count = count > max_boxes_per_key ? 0 : count;
        }

        // Each count becomes the end of its key's positions, and then, as they are handed out, their start.
        std::uint32_t end = grid.positions.begin;
        for (std::uint32_t& count : counts) count = end += count;
        for (Entry& entry : entries) entry.note = --counts[entry.note];
        grid.positions.end = end;
        return entries.size();
    }

    T cell_size_;
    Array<std::uint32_t> starts_;
    BvhIndex<N, T> tree_;
};

}  // namespace GRAZE_NAMESPACE::detail
