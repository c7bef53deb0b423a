#pragma once

#include <graze/broadphase/layered_broadphase.hpp>
#include <graze/detail/broadphase/grid_index.hpp>
#include <graze/detail/core/memory.hpp>
#include <graze/math/aliases.hpp>

namespace GRAZE_NAMESPACE {

/// A broadphase of equal cells, without bounds. It is the fastest for many moving boxes of like size.
template <int N, Scalar T>
class UniformGrid : public detail::LayeredBroadphase<N, T, detail::GridIndex<N, T>> {
public:
    /// Finds a cell size from the boxes, and follows them as they change.
    UniformGrid() : UniformGrid(detail::default_memory()) {}
    explicit UniformGrid(std::pmr::memory_resource* memory) : UniformGrid(T(0), memory) {}

    /// A good `cell_size` is just above the longest side of most boxes. One that is not positive is found as above.
    explicit UniformGrid(T cell_size, std::pmr::memory_resource* memory = detail::default_memory())
        : UniformGrid::LayeredBroadphase(detail::GridIndex<N, T>(cell_size, memory), memory) {}
};

GRAZE_ALIASES(UniformGrid);

namespace detail {
template <int N, Scalar T>
inline constexpr bool is_built_in_broadphase<UniformGrid<N, T>> = true;

GRAZE_ENTRY_POINT_WITH(update_boxes, GridIndex);
GRAZE_ENTRY_POINT_WITH(find_box_pairs, GridIndex);
GRAZE_ENTRY_POINT_WITH(rank_boxes, GridIndex);
}  // namespace detail

}  // namespace GRAZE_NAMESPACE
