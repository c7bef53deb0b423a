#pragma once

#include <cstddef>
#include <graze/detail/core/memory.hpp>
#include <graze/math/scalar.hpp>

namespace GRAZE_NAMESPACE {

/// The most hulls that `decompose` may be asked for.
inline constexpr std::size_t max_hull_budget = 4096;

template <Scalar T>
struct DecomposeOptions {
    std::size_t max_hulls = 32;
    /// Fewer hulls are used if they exceed the solid's volume by no more than this fraction of it, and none
    /// stands further from the solid than a tenth of this fraction of the mesh's longest side.
    T allowed_excess = detail::constant<T>(0.01);
    /// Cover the triangles alone and leave what they enclose empty, as a room or a bowl without thickness needs.
    bool hollow = false;
    std::pmr::memory_resource* memory = detail::default_memory();
    /// The most vertices of one hull, at least 8. A hull with more is replaced by one that contains it.
    std::size_t max_vertices = 64;
};

}  // namespace GRAZE_NAMESPACE
