#pragma once

// Hands a run of rays to a shape that can take eight at once.

#include <algorithm>
#include <graze/detail/composite/part_raycast.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
[[nodiscard]] Packing raycast_packet(std::span<const Ray<N, T>, lane_count> rays, const CompositeProxy<N, T>& proxy,
                                     PacketHits<N, T>& hits) {
    if (const auto twin = avx2_twin<raycast_packet<N, T>>()) return twin(rays, proxy, hits);
    std::array<Ray<N, T>, lane_count> local;
    for (std::size_t i = 0; i < lane_count; ++i) {
        if (!is_castable(rays[i])) return Packing::Declined;
        local[i] = {rays[i].origin, rays[i].direction, math::min(rays[i].max_t, unbounded<T>)};
        if (proxy.placement) local[i] = to_local(local[i], *proxy.placement);
    }
    const Packing packing = proxy.ops->raycast_packet(proxy.shape, local, hits);
    if (packing == Packing::Declined || !proxy.placement) return packing;
    for (std::optional<PartHit<N, T>>& hit : hits) {
        if (hit) hit->normal = proxy.placement->normal_to_world(hit->normal);
    }
    return packing;
}
GRAZE_ENTRY_POINT(raycast_packet);

/// For rays that are asked for in their order.
template <int N, Scalar T>
class PacketRays {
public:
    GRAZE_INLINE PacketRays(std::span<const Ray<N, T>> rays, const ShapeProxy<N, T>& proxy) : proxy_(proxy) {
        if (casts_natively(proxy) && proxy.composite.ops->raycast_packet != nullptr && is_finite(proxy)) rays_ = rays;
    }

    /// False if the ray is to be cast alone.
    [[nodiscard]] GRAZE_INLINE bool has(std::size_t i) {
        if (i < end_) return true;
        if (i < next_try_ || i + lane_count > rays_.size()) return false;
        const Packing packing =
            raycast_packet<N, T>(rays_.subspan(i).template first<lane_count>(), proxy_.composite, hits_);
        // Each failure in a row doubles the wait, so that scattered rays lose next to nothing.
        constexpr std::size_t longest_wait = 256;
        next_try_ = i + lane_count + (packing == Packing::Close ? 0 : wait_);
        wait_ = packing == Packing::Close ? 0 : std::min(wait_ * 2 + lane_count, longest_wait);
        if (packing != Packing::Declined) end_ = i + lane_count;
        return i < end_;
    }

    [[nodiscard]] GRAZE_INLINE std::optional<Hit<N, T>> hit(std::size_t i) const {
        return hit_on_part(rays_[i], hits_[i + lane_count - end_]);
    }

private:
    const ShapeProxy<N, T>& proxy_;
    std::span<const Ray<N, T>> rays_;
    std::size_t end_ = 0;  // Of the last packet.
    std::size_t next_try_ = 0;
    std::size_t wait_ = 0;
    PacketHits<N, T> hits_;
};

}  // namespace GRAZE_NAMESPACE::detail
