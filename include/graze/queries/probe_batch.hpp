#pragma once

// Many points or rays against one shape, in one call.

#include <graze/detail/composite/packet_rays.hpp>
#include <graze/detail/queries/probe_batch.hpp>
#include <graze/queries/point_queries.hpp>
#include <graze/queries/raycast.hpp>
#include <span>

namespace GRAZE_NAMESPACE {

/// Calls `visit(i)`, in order, for each `i` where `contains(shape, points[i])`; it may return false to stop.
/// In floating point, eight points are taken at a time.
template <Shape S>
void for_each_contained(const S& shape, std::type_identity_t<std::span<const VecOf<S>>> points,
                        std::invocable<std::size_t> auto&& visit) {
    using namespace detail;
    const auto test = [&](std::size_t i, bool is_sure) {
        // The culler relies on comparisons to keep a NaN from seeming sure.
        const bool is_inside = (is_sure && !assumes_finite_math) || graze::contains(shape, points[i]);
        return !is_inside || visit_and_continue(visit, i);
    };
    if constexpr (std::floating_point<ScalarOf<S>>) {
        const BatchCuller<dimension_of<S>, ScalarOf<S>> culler(proxy_of(shape));
        const auto cull = [&](std::span<const VecOf<S>> block)
                              GRAZE_INLINE_LAMBDA { return culler.judge(gather<dimension_of<S>, ScalarOf<S>>(block)); };
        cull_and_visit(points, cull, test);
    } else {
        cull_and_visit(points, [](auto /*block*/) { return Verdicts{}; }, test);
    }
}

/// Calls `visit(i, hit)`, in order, for each `i` where `raycast(rays[i], shape)` has one; it may return false to stop.
/// In floating point, the rays that pass the shape by are ruled out eight at a time, and eight in a row that run
/// close together go through a mesh as one packet.
template <Shape S, int N = dimension_of<S>, Scalar T = ScalarOf<S>>
void for_each_hit(std::type_identity_t<std::span<const Ray<N, T>>> rays, const S& shape,
                  std::invocable<std::size_t, const Hit<N, T>&> auto&& visit) {
    using namespace detail;
    const auto report = [&](std::size_t i, const std::optional<Hit<N, T>>& hit) {
        return !hit || visit_and_continue(visit, i, *hit);
    };
    const auto test = [&](std::size_t i, bool /*is_sure*/) { return report(i, graze::raycast(rays[i], shape)); };
    if constexpr (std::floating_point<T>) {
        const auto proxy = proxy_of(shape);
        const BatchCuller<N, T> culler(proxy);
        const auto cull = [&](std::span<const Ray<N, T>> block) GRAZE_INLINE_LAMBDA {
            const RayLanes<N, T> lanes(block);
            return Verdicts{.outside = ~culler.may_hit(lanes.origins, lanes.directions, lanes.limits) & 0xFFU};
        };
        if constexpr (N == 3 && !ConvexShape<S>) {
            PacketRays<N, T> packets(rays, proxy);
            cull_and_visit(rays, cull, [&](std::size_t i, bool is_sure) {
                return packets.has(i) ? report(i, packets.hit(i)) : test(i, is_sure);
            });
        } else {
            cull_and_visit(rays, cull, test);
        }
    } else {
        cull_and_visit(rays, [](auto /*block*/) { return Verdicts{}; }, test);
    }
}

/// \cond
template <class Rays, Shape S, class Visitor>
    requires(!ShapeIn<S, detail::vector_size<decltype(Rays::value_type::origin)>, decltype(Rays::value_type::max_t)>)
void for_each_hit(const Rays& rays, const S& shape, Visitor&& /*visit*/) {
    static_cast<void>(graze::raycast(rays[0], shape));  // Which says what is mixed.
}
/// \endcond

}  // namespace GRAZE_NAMESPACE
