#pragma once

#include <algorithm>
#include <graze/detail/simd/fields.hpp>
#include <graze/detail/simd/lane_tools.hpp>
#include <graze/math/ray.hpp>
#include <span>

namespace GRAZE_NAMESPACE::detail::inline GRAZE_ISA {

/// Up to eight rays. Spare lanes repeat the last.
template <int N, std::floating_point T>
struct RayLanes {
    GRAZE_INLINE explicit RayLanes(std::span<const Ray<N, T>> rays) {
        const auto ray = [&](std::size_t lane) GRAZE_INLINE_LAMBDA { return &rays[std::min(lane, rays.size() - 1)]; };
        // GLM's macros can pad its vectors.
        if constexpr (N == 3 && sizeof(Ray<N, T>) == 7 * sizeof(T)) {
            const auto four_from = [&](std::size_t first) GRAZE_INLINE_LAMBDA {
                return load_rows<4>(each_of<lane_count>([&](std::size_t lane) GRAZE_INLINE_LAMBDA {
                    return reinterpret_cast<const T*>(ray(lane)) + first;
                }));
            };
            const auto head = four_from(0);
            const auto tail = four_from(3);
            origins = {head[0], head[1], head[2]};
            directions = {tail[0], tail[1], tail[2]};
            limits = tail[3];
        } else {
            std::array<VecBlock<N, T>, 2> vectors;
            std::array<T, lane_count> ends;
            GRAZE_UNROLL
            for (std::size_t lane = 0; lane < lane_count; ++lane) {
                vectors[0].set(lane, ray(lane)->origin);
                vectors[1].set(lane, ray(lane)->direction);
                ends[lane] = ray(lane)->max_t;
            }
            origins = vectors[0];
            directions = vectors[1];
            limits = Lanes<T>::load(ends.data());
        }
    }

    [[nodiscard]] GRAZE_INLINE Lanes<T> speeds() const { return max_component(abs_of(directions)); }

    VecLanes<N, T> origins;
    VecLanes<N, T> directions;
    Lanes<T> limits;
};

}  // namespace GRAZE_NAMESPACE::detail::inline GRAZE_ISA
