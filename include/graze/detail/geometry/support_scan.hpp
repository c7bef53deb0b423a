#pragma once

// The support function of a convex hull, by brute force. Unlike hill climbing over the edges, a SIMD scan of all
// vertices has no unpredictable branch, and needs no adjacency.

#include <array>
#include <bit>
#include <cstddef>
#include <graze/detail/simd/vec_lanes.hpp>

namespace GRAZE_NAMESPACE::detail {

template <Scalar T>
inline constexpr std::array<T, lane_count> lane_numbers{T(0), T(1), T(2), T(3), T(4), T(5), T(6), T(7)};

/// The index of the greatest of `count` values, which `block_of(i)` gives eight at a time; the first one on a tie.
/// Lanes past `count` must not exceed the rest. NaNs give some index below `count`, rounded up to whole blocks.
template <Scalar T, class BlockOf>
[[nodiscard]] GRAZE_INLINE std::size_t index_of_greatest(std::size_t count, const BlockOf& block_of) {
    Lanes<T> greatest = block_of(std::size_t{0});
    // Up to two blocks need no running indices. The remainder maps "no lane", which only NaN causes, to lane 0.
    if (count <= lane_count) {
        return static_cast<std::size_t>(std::countr_zero((greatest == horizontal_max(greatest)).bits())) % lane_count;
    }
    if (count <= 2 * lane_count) {
        const Lanes<T> second = block_of(std::size_t{1});
        const Lanes<T> best = horizontal_max(max(greatest, second));
        const unsigned winners = (greatest == best).bits() | (second == best).bits() << lane_count;
        return static_cast<std::size_t>(std::countr_zero(winners)) % (2 * lane_count);
    }
    // Indices ride along as scalars, which hold them exactly.
    Lanes<T> indices = Lanes<T>::load(lane_numbers<T>.data());
    Lanes<T> winners = indices;
    for (std::size_t block = 1; block * lane_count < count; ++block) {
        const Lanes<T> values = block_of(block);
        indices = indices + T(lane_count);
        winners = select(values > greatest, indices, winners);
        greatest = max(values, greatest);
    }
    // The lowest index among the lanes that tie, so that the result is that of a scalar loop.
    return static_cast<std::size_t>(
        static_cast<int>(horizontal_min(select(greatest == horizontal_max(greatest), winners, T(count - 1))).first()));
}

/// The same in `Fixed`, where `steps_of(i)` gives one value, in steps of 2^-32.
[[nodiscard]] GRAZE_INLINE std::size_t index_of_greatest_step(std::size_t count,
                                                              const std::invocable<std::size_t> auto& steps_of) {
    std::size_t winner = 0;
    std::int64_t greatest = INT64_MIN;
    const auto take = [&](std::size_t i) GRAZE_INLINE_LAMBDA {
        const std::int64_t value = steps_of(i);
        winner = value > greatest ? i : winner;
        greatest = value > greatest ? value : greatest;
    };
    // In whole blocks the compiler knows where each value lies.
    const std::size_t whole = count / lane_count;
    for (std::size_t block = 0; block < whole; ++block) {
        for (std::size_t lane = 0; lane < lane_count; ++lane) take(block * lane_count + lane);
    }
    for (std::size_t i = whole * lane_count; i < count; ++i) take(i);
    return winner;
}

/// A dot product with a rescaled direction, rounded down. That cannot overflow, and a comparison needs no more.
template <FixedVector V>
[[nodiscard]] GRAZE_INLINE std::int64_t projection_steps(const V& point, const V& direction) {
    return static_cast<std::int64_t>(low_half(wide_dot(point, direction) >> Fixed::fraction_bits));
}

/// The index of the point that lies furthest along a rescaled `direction`, among `count` points in padded blocks.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE std::size_t furthest_index(const VecBlock<N, T>* blocks, std::size_t count,
                                                      const VecArg<N, T>& direction) {
    if constexpr (std::same_as<T, Fixed>) {
        // Without vector instructions the padding is pure cost.
        return index_of_greatest_step(count, [&](std::size_t i) GRAZE_INLINE_LAMBDA {
            return projection_steps(blocks[i / lane_count].get(i % lane_count), direction);
        });
    } else {
        const VecLanes<N, T> along(direction);
        return index_of_greatest<T>(count,
                                    [&](std::size_t block) { return dot(VecLanes<N, T>(blocks[block]), along); });
    }
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE Vec<N, T> furthest_point(const VecBlock<N, T>* blocks, std::size_t count,
                                                    const VecArg<N, T>& direction) {
    const std::size_t index = furthest_index(blocks, count, direction);
    return blocks[index / lane_count].get(index % lane_count);
}

}  // namespace GRAZE_NAMESPACE::detail
