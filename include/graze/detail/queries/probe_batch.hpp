#pragma once

#include <graze/detail/convex/batch/batch_culler.hpp>
#include <graze/detail/simd/ray_lanes.hpp>
#include <span>

namespace GRAZE_NAMESPACE::detail {

/// Up to eight points. Spare lanes repeat the last.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE VecBlock<N, T> gather(std::span<const VecArg<N, T>> points) {
    VecBlock<N, T> block;
    GRAZE_UNROLL
    for (std::size_t lane = 0; lane < lane_count; ++lane) block.set(lane, points[std::min(lane, points.size() - 1)]);
    return block;
}

/// Calls `cull(block)` for eight items at a time, and then `visit(i, is_sure)` for those that it has not ruled out.
template <class Item>
GRAZE_INLINE void cull_and_visit(std::span<const Item> items, const auto& cull, const auto& visit) {
    constexpr std::size_t round = 64;
    for (std::size_t first = 0; first < items.size(); first += round) {
        const std::size_t count = std::min(items.size() - first, round);
        std::uint64_t sure = 0;
        std::uint64_t left = UINT64_MAX >> (round - count);
        for (std::size_t start = 0; start < count; start += lane_count) {
            const Verdicts verdicts = start + lane_count <= count ? cull(items.subspan(first + start, lane_count))
                                                                  : cull(items.subspan(first + start));
            sure |= std::uint64_t{verdicts.inside} << start;
            left &= ~(std::uint64_t{verdicts.outside} << start);
        }
        while (left != 0) {
            const unsigned i = pop_lane(left);
            if (!visit(first + i, (sure >> i & 1U) != 0)) return;
        }
    }
}

}  // namespace GRAZE_NAMESPACE::detail
