#pragma once

#include <graze/broadphase/layered_broadphase.hpp>
#include <graze/detail/broadphase/orthant_index.hpp>
#include <graze/detail/core/memory.hpp>
#include <graze/math/aliases.hpp>

namespace GRAZE_NAMESPACE {

/// A broadphase of loose quadtrees in 2D and octrees in 3D, without bounds. It adapts to uneven density, and keeps no
/// history, so boxes that jump about cost no more than those that drift.
template <int N, Scalar T>
class OrthantTree : public detail::LayeredBroadphase<N, T, detail::OrthantIndex<N, T>> {
public:
    OrthantTree() : OrthantTree(detail::default_memory()) {}
    explicit OrthantTree(std::pmr::memory_resource* memory)
        : OrthantTree::LayeredBroadphase(detail::OrthantIndex<N, T>(memory), memory) {}
};

template <int N, Scalar T>
    requires(N == 2)
using Quadtree = OrthantTree<N, T>;

template <int N, Scalar T>
    requires(N == 3)
using Octree = OrthantTree<N, T>;

GRAZE_ALIASES_IN(2, Quadtree);
GRAZE_ALIASES_IN(3, Octree);

namespace detail {
template <int N, Scalar T>
inline constexpr bool is_built_in_broadphase<OrthantTree<N, T>> = true;

GRAZE_ENTRY_POINT_WITH(update_boxes, OrthantIndex);
GRAZE_ENTRY_POINT_WITH(find_box_pairs, OrthantIndex);
GRAZE_ENTRY_POINT_WITH(rank_boxes, OrthantIndex);
}  // namespace detail

}  // namespace GRAZE_NAMESPACE
