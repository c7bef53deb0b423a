#pragma once

// The entry points of the three broadphases. Each broadphase declares them for its own index.

#include <graze/detail/broadphase/box_layers.hpp>
#include <graze/detail/core/entry_points.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T, class Index>
void update_boxes(BoxLayers<N, T, Index>& boxes, ExecutorRef executor) {
    if (const auto twin = avx2_twin<update_boxes<N, T, Index>>()) return twin(boxes, executor);
    boxes.update(executor);
}

template <int N, Scalar T, class Index>
void find_box_pairs(const BoxLayers<N, T, Index>& boxes, PairScope scope, ExecutorRef executor, UserPairSink sink) {
    if (const auto twin = avx2_twin<find_box_pairs<N, T, Index>>()) return twin(boxes, scope, executor, sink);
    boxes.find_pairs(scope, executor, sink);
}

/// Visits the boxes along a path or near a box, roughly in order. `visit` returns the limit to go on with, which
/// is kept in `search`.
template <int N, Scalar T, class Index>
void rank_boxes(const BoxLayers<N, T, Index>& boxes, Search<N, T>& search,
                FunctionRef<T(std::uint32_t item, T limit)> visit) {
    if (!search.box.is_valid() || !math::is_finite(search.travel)) return;
    // An infinite limit becomes the largest finite one, which the probes can calculate with.
    search.limit = math::min(unbounded<T>, search.limit);
    const SearchProbe<N, T> probe(search);
    const auto visit_block = [&](std::uint32_t block, unsigned lanes, T limit) GRAZE_INLINE_LAMBDA {
        return visit_ranked(boxes.blocks()[block], lanes, probe, limit,
                            [&](std::uint32_t item) GRAZE_INLINE_LAMBDA { return limit = visit(item, limit); });
    };
    for (const auto& layer : boxes.layers()) {
        if (!(search.limit >= T(0))) return;
        // The limit carries over, so a hit in one layer prunes the next.
        search.limit = boxes.index().rank(layer.layout, boxes.blocks(), search, probe, visit_block);
    }
}

}  // namespace GRAZE_NAMESPACE::detail
