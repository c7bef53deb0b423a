#pragma once

// Many points or rays against one shape, in one call.

#include <graze/narrowphase/convex/lane_sieve.hpp>
#include <graze/narrowphase/point_queries.hpp>
#include <graze/narrowphase/raycast.hpp>
#include <span>

namespace graze {
namespace detail {

/// One vector of each of up to eight items; spare lanes repeat the last.
template <int N, Scalar T, class Item>
[[nodiscard]] GRAZE_INLINE VecBlock<N, T> gather(std::span<const Item> items,
                                                 const std::invocable<Item> auto& vector_of) {
    VecBlock<N, T> block;
    GRAZE_UNROLL
    for (std::size_t lane = 0; lane < lane_count; ++lane)
        block.set(lane, vector_of(items[std::min(lane, items.size() - 1)]));
    return block;
}

/// Calls `sift(block)` for eight items at a time, and then `visit(i, is_sure)` for those that it has not ruled out.
template <class Item>
GRAZE_INLINE void sift_and_visit(std::span<const Item> items, const auto& sift, const auto& visit) {
    constexpr std::size_t round = 64;
    for (std::size_t first = 0; first < items.size(); first += round) {
        const std::size_t count = std::min(items.size() - first, round);
        std::uint64_t sure = 0;
        std::uint64_t left = UINT64_MAX >> (round - count);
        for (std::size_t start = 0; start < count; start += lane_count) {
            const Verdicts verdicts = start + lane_count <= count ? sift(items.subspan(first + start, lane_count))
                                                                  : sift(items.subspan(first + start));
            sure |= std::uint64_t{verdicts.inside} << start;
            left &= ~(std::uint64_t{verdicts.outside} << start);
        }
        while (left != 0) {
            const unsigned i = pop_lane(left);
            if (!visit(first + i, (sure >> i & 1U) != 0)) return;
        }
    }
}

}  // namespace detail

/// Calls `visit(i)`, in order, for each `i` where `contains(shape, points[i])`; it may return false to stop.
/// In floating point, eight points are taken at a time.
template <Shape S>
void for_each_contained(const S& shape, std::span<const VecOf<S>> points, std::invocable<std::size_t> auto&& visit) {
    using namespace detail;
    const auto test = [&](std::size_t i, bool is_sure) {
        // The sieve relies on comparisons to keep a NaN from seeming sure.
        const bool is_inside = (is_sure && !assumes_finite_math) || graze::contains(shape, points[i]);
        return !is_inside || visit_and_continue(visit, i);
    };
    if constexpr (std::floating_point<ScalarOf<S>>) {
        const LaneSieve<dimension_of<S>, ScalarOf<S>> sieve(form_of(shape));
        const auto sift = [&](std::span<const VecOf<S>> block) GRAZE_INLINE_LAMBDA {
            return sieve.judge(gather<dimension_of<S>, ScalarOf<S>>(block, std::identity{}));
        };
        sift_and_visit(points, sift, test);
    } else {
        sift_and_visit(points, [](auto /*block*/) { return Verdicts{}; }, test);
    }
}

/// Calls `visit(i, hit)`, in order, for each `i` where `raycast(rays[i], shape)` has one; it may return false to stop.
/// In floating point, the rays that pass the shape by are ruled out eight at a time.
template <Shape S, int N = dimension_of<S>, Scalar T = ScalarOf<S>>
void for_each_hit(std::type_identity_t<std::span<const Ray<N, T>>> rays, const S& shape,
                  std::invocable<std::size_t, const Hit<N, T>&> auto&& visit) {
    using namespace detail;
    const auto test = [&](std::size_t i, bool /*is_sure*/) {
        const std::optional<Hit<N, T>> hit = graze::raycast(rays[i], shape);
        return !hit || visit_and_continue(visit, i, *hit);
    };
    if constexpr (std::floating_point<T>) {
        const LaneSieve<N, T> sieve(form_of(shape));
        const auto sift = [&](std::span<const Ray<N, T>> block) GRAZE_INLINE_LAMBDA {
            const auto origins = gather<N, T>(block, [](const Ray<N, T>& ray) { return ray.origin; });
            const auto directions = gather<N, T>(block, [](const Ray<N, T>& ray) { return ray.direction; });
            const auto limits = gather<2, T>(block, [](const Ray<N, T>& ray) { return Vec<2, T>(ray.max_t); });
            return Verdicts{.outside = ~sieve.may_hit(origins, directions, VecLanes<2, T>(limits).x) & 0xFFU};
        };
        sift_and_visit(rays, sift, test);
    } else {
        sift_and_visit(rays, [](auto /*block*/) { return Verdicts{}; }, test);
    }
}

/// \cond
template <class Rays, Shape S, class Visitor>
    requires(!ShapeIn<S, detail::vector_size<decltype(Rays::value_type::origin)>, decltype(Rays::value_type::max_t)>)
void for_each_hit(const Rays& rays, const S& shape, Visitor&& /*visit*/) {
    static_cast<void>(graze::raycast(rays[0], shape));  // Which says what is mixed.
}
/// \endcond

}  // namespace graze
