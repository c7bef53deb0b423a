#pragma once

#include <graze/broadphase/layered_broadphase.hpp>
#include <graze/detail/broadphase/bvh_index.hpp>
#include <graze/detail/core/memory.hpp>
#include <graze/math/aliases.hpp>

namespace GRAZE_NAMESPACE {

/// A broadphase of eight-wide bounding volume hierarchies. Moving boxes have a tree of their own, which is refitted
/// until rebuilding pays. It suits any mix of sizes and densities, and long rays.
template <int N, Scalar T>
class DynamicBvh : public detail::LayeredBroadphase<N, T, detail::BvhIndex<N, T>> {
public:
    DynamicBvh() : DynamicBvh(detail::default_memory()) {}
    explicit DynamicBvh(std::pmr::memory_resource* memory)
        : DynamicBvh::LayeredBroadphase(detail::BvhIndex<N, T>(memory), memory) {}
};

GRAZE_ALIASES(DynamicBvh);

namespace detail {
template <int N, Scalar T>
inline constexpr bool is_built_in_broadphase<DynamicBvh<N, T>> = true;

GRAZE_ENTRY_POINT_WITH(update_boxes, BvhIndex);
GRAZE_ENTRY_POINT_WITH(find_box_pairs, BvhIndex);
GRAZE_ENTRY_POINT_WITH(rank_boxes, BvhIndex);
}  // namespace detail

}  // namespace GRAZE_NAMESPACE
