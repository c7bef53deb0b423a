#pragma once

// The hull builder is the only large part of the engine that is not a template, so a file pays for it just by including
// it. With GRAZE_COMPILED, a user's file sees only this declaration.

#include <graze/detail/geometry/polytope.hpp>
#include <span>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
[[nodiscard]] Polytope<N, T> build_polytope(std::span<const Vec<N, T>> points, std::pmr::memory_resource* memory);

}  // namespace GRAZE_NAMESPACE::detail

#if !defined(GRAZE_COMPILED) || defined(GRAZE_IMPLEMENTATION)
#include <graze/detail/builders/hull_builder.hpp>
#endif
