#pragma once

// The parts of a tile grid that has a palette. A grid without one has simpler functions of its own.
//
// A box is flagged only where another solid box covers its face. Every other internal edge is found as in a compound,
// by asking for the parts at the point of contact.

#include <graze/detail/proxy/part_moments.hpp>
#include <graze/detail/shapes/tile_interior.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
class ShapedTiles {
    using Cells = TileCells<N, T>;
    using Cell = typename Cells::Cell;
    using Tile = typename Cells::Tile;
    using Entry = PaletteEntry<N, T>;

    static const Cells& cells_of(const void* shape) { return *static_cast<const Cells*>(shape); }

    static Aabb<N, T> extent_of(const Entry* entry) {
        return entry != nullptr ? entry->extent : Aabb<N, T>{Vec<N, T>(T(0)), Vec<N, T>(T(1))};
    }

    /// Whether the next cell holds a solid box that covers all of one face of a box, which is given in the unit cell.
    static bool is_covered(const Cells& cells, Cell cell, Aabb<N, T> own, int axis, bool high) {
        if (high ? at(own.max, axis) != T(1) : at(own.min, axis) != T(0)) return false;
        at(cell, axis) += high ? 1 : -1;
        const std::uint16_t value = cells.get(cell);
        const Entry* const entry = cells.shape_of(value);
        if (entry == nullptr) return value != 0;
        at(own.min, axis) = at(own.max, axis) = high ? T(0) : T(1);
        return entry->is_box && entry->is_solid() && entry->extent.encloses(own);
    }

    static ConvexProxy<N, T> proxy_of_tile(const Cells& cells, const Cell& cell, const Entry* entry) {
        const Aabb<N, T> whole = cells.bounds_of(cell, cell + 1);
        if (entry == nullptr) return ConvexProxy<N, T>::box(whole);
        if (entry->is_box) {
            // Each side is measured from the cell's own, so that those which lie on it have its bits.
            return ConvexProxy<N, T>::box({whole.min + entry->extent.min * cells.cell_size(),
                                           whole.max - (T(1) - entry->extent.max) * cells.cell_size()});
        }
        ConvexProxy<N, T> proxy(CoreKind::Hull, whole.min);
        proxy.data = &entry->hull;
        return proxy;
    }

    static Part<N, T> part_of(const Cells& cells, const Tile& tile) {
        const Entry* const entry = cells.shape_of(*tile.value);
        Part<N, T> part(proxy_of_tile(cells, tile.cell, entry), {cells.index_of(tile.cell), *tile.value});
        if (entry != nullptr && !entry->is_solid()) {
            part.one_way = true;
            part.one_way_axis = entry->one_way_axis;
        } else if (part.proxy.kind == CoreKind::Box) {
            for (int side = 0; side < 2 * N; ++side) {
                if (is_covered(cells, tile.cell, extent_of(entry), side / 2, side % 2 != 0))
                    part.adjacency.cover(side / 2, side % 2 != 0);
            }
        }
        return part;
    }

    static void search(const void* shape, const PartSearch<N, T>& question, PartVisitor<N, T> visit) {
        const Cells& cells = cells_of(shape);
        Search<N, T> remaining{question.kind, question.box, question.travel, question.limit};
        if (question.probe) {
            if (const auto interior = TileInterior<N, T>(cells, *question.probe).find())
                remaining.limit = visit(*interior);
            if (remaining.limit < T(0)) return;
        }
        cells.search(remaining, [&](const Tile& tile) { return visit(part_of(cells, tile)); });
    }

    static Moments<N, T> moments(const void* shape) {
        const Cells& cells = cells_of(shape);
        PartMoments<N, T> sum;
        cells.search({.box = Aabb<N, T>::everything()}, [&](const Tile& tile) {
            sum.add(moments_of(proxy_of_tile(cells, tile.cell, cells.shape_of(*tile.value))));
            return T(0);
        });
        return sum.total();
    }

public:
    static constexpr CompositeOps<N, T> ops{
        .bounds = [](const void* shape) { return cells_of(shape).bounds_of(Cell(0), cells_of(shape).size()); },
        .search = search,
        .moments = moments,
        .encloses = [](const void* shape, const Vec<N, T>& point) { return is_in_solid_tile(cells_of(shape), point); },
        .is_tile_grid = true,
        .can_rise = true,
        .checksum = [](const void* shape) { return cells_of(shape).checksum(); }};
};

template <int N, Scalar T>
[[nodiscard]] const CompositeOps<N, T>& shaped_tile_ops() {
    if (const auto twin = avx2_twin<shaped_tile_ops<N, T>>()) return twin();
    return ShapedTiles<N, T>::ops;
}
GRAZE_ENTRY_POINT(shaped_tile_ops);

}  // namespace GRAZE_NAMESPACE::detail
