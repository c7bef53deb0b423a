#pragma once

// The storage of a tile grid, and the search for its solid cells.
//
// The grid serves as an implicit BVH: a search halves a range of cells recursively, and skips the halves that the query
// misses and the chunks that are empty. So one routine serves overlaps, casts and distance queries.

#include <array>
#include <cstdint>
#include <graze/detail/bvh/search_key.hpp>
#include <graze/detail/core/entry_points.hpp>
#include <graze/detail/core/shared.hpp>
#include <graze/detail/core/shared_table.hpp>
#include <graze/detail/geometry/adjacency.hpp>
#include <graze/detail/math/checksum.hpp>
#include <graze/detail/shapes/shape_change.hpp>
#include <graze/detail/shapes/tile_palette.hpp>
#include <graze/math/aabb.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The cells of a tile grid, in chunks that copies share until one of them is edited.
template <int N, Scalar T>
class TileCells {
public:
    using Cell = Vec<N, int>;
    using Value = std::uint16_t;

    /// A solid cell that a search has found.
    struct Tile {
        Cell cell;
        const Value* value;  ///< In its chunk.
    };

    GRAZE_OWN_COPY TileCells(const Cell& size, const Vec<N, T>& origin, const Vec<N, T>& cell_size,
                             const SharedPalette<N, T>& palette, std::pmr::memory_resource* memory)
        : size_(size),
          chunk_counts_((size + (chunk_side - 1)) / chunk_side),
          origin_(origin),
          cell_size_(cell_size),
          chunks_(flat_index(chunk_counts_ - 1, chunk_counts_) + 1, memory),
          memory_(memory),
          palette_(palette),
          checksum_(Checksum::of(size.x, size.y, count(), origin, cell_size) + (palette ? (*palette)->checksum : 0)) {}

    [[nodiscard]] const Cell& size() const { return size_; }
    [[nodiscard]] const Vec<N, T>& origin() const { return origin_; }
    [[nodiscard]] const Vec<N, T>& cell_size() const { return cell_size_; }
    [[nodiscard]] std::uint64_t checksum() const { return checksum_; }

    /// Null if every tile is a whole solid cell.
    [[nodiscard]] GRAZE_INLINE const TilePalette<N, T>* palette() const { return palette_ ? &**palette_ : nullptr; }

    /// Null for a value that is a whole solid cell, or empty.
    [[nodiscard]] GRAZE_INLINE const PaletteEntry<N, T>* shape_of(Value value) const {
        return palette_ ? (*palette_)->find(value) : nullptr;
    }

    /// x runs fastest.
    [[nodiscard]] std::uint32_t index_of(const Cell& cell) const {
        return static_cast<std::uint32_t>(flat_index(cell, size_));
    }
    [[nodiscard]] std::uint32_t count() const { return index_of(size_ - 1) + 1; }

    [[nodiscard]] Cell cell_of(std::uint32_t index) const {
        const auto flat = static_cast<int>(index);
        return Cell(Vec<3, int>(flat % size_.x, flat / size_.x % size_.y, flat / size_.x / size_.y));
    }

    [[nodiscard]] bool has(const Cell& cell) const { return glm::clamp(cell, Cell(0), size_ - 1) == cell; }

    /// 0 outside the grid.
    [[nodiscard]] GRAZE_OWN_COPY Value get(const Cell& cell) const {
        const Value* const values = has(cell) ? chunks_[chunk_of(cell)].values.data() : nullptr;
        return values != nullptr ? values[slot_of(cell)] : Value{0};
    }

    /// `cell` must be in the grid.
    GRAZE_OWN_COPY void set(const Cell& cell, Value value, ChangeListener<N, T> listener = {}) {
        const Value old = get(cell);
        if (old == value) return;
        Chunk& chunk = chunks_.unshared(chunk_of(cell));
        if (chunk.values.empty()) chunk.values = SharedArray<Value>(chunk_size, 0, memory_);
        Value& stored = chunk.values.unshared()[slot_of(cell)];
        // The cells around it gain or lose a face.
        const Aabb<N, T> region = bounds_of(cell - 1, cell + 2);
        if (listener) listener({.regions = {&region, 1}, .rises = adds_solid(old, value)});
        stored = value;
        chunk.solid_count += int{value != 0} - int{old != 0};
        if (old != 0) checksum_ -= Checksum::of(index_of(cell), old);
        if (value != 0) checksum_ += Checksum::of(index_of(cell), value);
    }

    /// The faces of a tile that have a solid neighbor, in a grid without a palette.
    [[nodiscard]] GRAZE_INLINE Adjacency covered_faces(const Tile& tile) const {
        Adjacency result;
        std::ptrdiff_t stride = 1;
        GRAZE_UNROLL
        for (int axis = 0; axis < N; ++axis) {
            Cell step(0);
            at(step, axis) = 1;
            const int place = at(tile.cell, axis) % chunk_side;
            if ((place > 0 ? tile.value[-stride] : get(tile.cell - step)) != 0) result.cover(axis, false);
            if ((place < chunk_side - 1 ? tile.value[stride] : get(tile.cell + step)) != 0) result.cover(axis, true);
            stride *= chunk_side;
        }
        return result;
    }

    /// Neighbours get the same bits for the side that they share.
    [[nodiscard]] Aabb<N, T> bounds_of(const Cell& low, const Cell& high) const {
        return {.min = origin_ + Vec<N, T>(low) * cell_size_, .max = origin_ + Vec<N, T>(high) * cell_size_};
    }

    /// The cell that holds `point`, or one just outside the grid.
    [[nodiscard]] GRAZE_OWN_COPY Cell cell_at(const Vec<N, T>& point) const {
        // Clamping first keeps the quotient, and its conversion to `int`, in range.
        const Vec<N, T> offset = math::clamp(point - origin_, cell_size_ * T(-2), Vec<N, T>(size_ + 1) * cell_size_);
        const Vec<N, T> position = math::clamp(offset / cell_size_, Vec<N, T>(T(-1)), Vec<N, T>(size_));
        return Cell(generate<Vec<N, T>>([&](int axis) { return math::floor(at(position, axis)); }));
    }

    /// Calls `limit = visit(tile)` for the solid cells that `search` may find.
    void search(Search<N, T> search, const auto& visit) const {
        Cell low(0);
        Cell high = size_;
        if (search.kind == SearchKind::Overlapping) {
            // One more cell on each side covers rounding, and cells that the box only touches.
            low = glm::max(cell_at(search.box.min) - 1, low);
            high = glm::min(cell_at(search.box.max) + 2, high);
        }
        if (glm::all(glm::lessThan(low, high)) && search_key(search, bounds_of(low, high)))
            search_range(low, high, nullptr, search, visit);
    }

private:
    template <class>
    friend struct Stored;

    /// A chunk is 1 or 2 KiB, which is what an edit copies if the chunk is shared.
    static constexpr int chunk_side = N == 2 ? 32 : 8;
    static constexpr std::size_t chunk_size = N == 2 ? 1024 : 512;

    struct Chunk {
        SharedArray<Value> values{};  ///< Empty until a cell is set.
        int solid_count = 0;
    };

    /// Whether a change of a cell's value may put solid where there was none.
    [[nodiscard]] GRAZE_INLINE bool adds_solid(Value old, Value value) const {
        const PaletteEntry<N, T>* const shape = shape_of(value);
        return value != 0 && (shape == nullptr || shape->is_solid()) && (old == 0 || shape_of(old) != nullptr);
    }

    static std::size_t flat_index(const Cell& cell, const Cell& size) {
        std::size_t index = 0;
        for (int axis = N; axis-- > 0;)
            index = index * static_cast<std::size_t>(at(size, axis)) + static_cast<std::size_t>(at(cell, axis));
        return index;
    }

    [[nodiscard]] std::size_t chunk_of(const Cell& cell) const { return flat_index(cell / chunk_side, chunk_counts_); }
    static std::size_t slot_of(const Cell& cell) { return flat_index(cell % chunk_side, Cell(chunk_side)); }

    /// Halves the range, along chunks while it spans several, and searches the nearer half first. `values` are
    /// those of the chunk that holds the range, or null if that is not yet known.
    // NOLINTNEXTLINE(misc-no-recursion): each level halves a range of at most 2^30 cells
    void search_range(const Cell& low, const Cell& high, const Value* values, Search<N, T>& search,
                      const auto& visit) const {
        const Cell chunk_span = (high - 1) / chunk_side - low / chunk_side;
        const bool in_one_chunk = chunk_span == Cell(0);
        if (in_one_chunk && values == nullptr) {
            const Chunk& chunk = chunks_[chunk_of(low)];
            if (chunk.solid_count == 0) return;
            values = chunk.values.data();
        }
        if (high - low == Cell(1)) {
            if (const Value* value = values + slot_of(low); *value != 0) search.limit = visit(Tile{low, value});
            return;
        }
        const int axis = math::largest_axis(Vec<N, T>(in_one_chunk ? high - low : chunk_span));
        const int split = in_one_chunk ? (at(low, axis) + at(high, axis)) / 2
                                       : (at(low, axis) / chunk_side + (at(chunk_span, axis) + 1) / 2) * chunk_side;
        std::array<Cell, 2> lows{low, low};
        std::array<Cell, 2> highs{high, high};
        at(highs[0], axis) = at(lows[1], axis) = split;

        const std::array keys{search_key(search, bounds_of(lows[0], highs[0])),
                              search_key(search, bounds_of(lows[1], highs[1]))};
        const std::size_t first = keys[1] < keys[0] ? 1 : 0;
        for (const std::size_t side : {first, 1 - first}) {
            if (const std::optional<T>& key = keys[side]; key && *key <= search.limit)
                search_range(lows[side], highs[side], values, search, visit);
        }
    }

    Cell size_;
    Cell chunk_counts_;
    Vec<N, T> origin_;
    Vec<N, T> cell_size_;
    SharedTable<Chunk> chunks_;
    std::pmr::memory_resource* memory_;
    SharedPalette<N, T> palette_;
    std::uint64_t checksum_;
};

/// False outside the grid.
template <int N, Scalar T>
bool edit_tile(Shared<TileCells<N, T>>& cells, const Vec<N, int>& cell, std::uint16_t value,
               ChangeListener<N, T> listener) {
    if (!cells->has(cell)) return false;
    if (cells->get(cell) != value) cells.unshared().set(cell, value, listener);
    return true;
}
GRAZE_ENTRY_POINT(edit_tile);

}  // namespace GRAZE_NAMESPACE::detail
