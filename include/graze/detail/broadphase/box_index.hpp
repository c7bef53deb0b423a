#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <graze/detail/broadphase/pair_batch.hpp>
#include <graze/detail/bvh/probes.hpp>
#include <span>

namespace GRAZE_NAMESPACE::detail {

/// Takes `(block, lanes, limit)` and returns the limit to go on with.
template <Scalar T>
using RankedBlockVisitor = FunctionRef<T(std::uint32_t, unsigned, T)>;

/// Takes a cell and its depth, and returns false to stop.
template <int N, Scalar T>
using CellVisitor = FunctionRef<bool(const Aabb<N, T>&, int)>;

/// The spatial structure of a broadphase: a BVH, a grid or an octree. It arranges a batch of boxes at consecutive
/// positions, and finds them there. The caller stores the boxes themselves. Each batch gets a layout, and the layouts
/// form a stack.
///
/// - `arrange(entries, first)` may reorder the entries, and puts each one's position into its note. The layout's
///   `positions` start at `first`, a multiple of eight; at most eight of them stay unused.
/// - `drop(layout)` forgets that layout and all later ones; `drop({})` forgets all.
/// - `reserve(count)` reserves the capacity for arranging that many positions.
/// - `overlap` calls `visit(block, lanes)`, and `rank` calls `limit = visit(block, lanes, limit)`, for all that may
///   answer a query, and for no lane twice. The probe that `rank` takes is that of its search.
/// - `find_pairs` does some of the `task_count(layout)` tasks that together find each pair within the layout once.
/// - `pair_with(layout, positions, batch)` finds the pairs between the layout and some boxes that are not in it.
/// - `for_each_cell(layout, blocks, visit)` shows how space was divided. It returns false if `visit` did.
template <class I, int N, class T>
concept BoxIndex = requires(I& index, const I& reader, typename I::Layout layout, std::span<BoxEntry<N, T>> entries,
                            const BoxBlock<N, T>* blocks, Search<N, T> search, const SearchProbe<N, T>& probe,
                            PairBatch<N, T>& batch, std::uint32_t number, bool (*visit)(std::uint32_t, unsigned),
                            RankedBlockVisitor<T> ranked, CellVisitor<N, T> cells) {
    { index.arrange(entries, number) } -> std::same_as<typename I::Layout>;
    { layout.positions } -> std::convertible_to<Positions>;
    index.drop(layout);
    index.reserve(number);
    { reader.overlap(layout, blocks, search.box, visit) } -> std::same_as<bool>;
    { reader.rank(layout, blocks, search, probe, ranked) } -> std::same_as<T>;
    { reader.task_count(layout) } -> std::same_as<std::size_t>;
    reader.find_pairs(layout, number, number, batch);
    reader.pair_with(layout, layout.positions, batch);
    { reader.for_each_cell(layout, blocks, cells) } -> std::same_as<bool>;
};

/// An index that can follow boxes that have changed in place. `refit` returns false once a rebuild would pay.
template <class I, int N, class T>
concept RefittingIndex =
    BoxIndex<I, N, T> && requires(I& index, typename I::Layout layout, const BoxBlock<N, T>* blocks) {
        { index.refit(layout, blocks) } -> std::same_as<bool>;
    };

}  // namespace GRAZE_NAMESPACE::detail
