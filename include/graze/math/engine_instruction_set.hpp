#pragma once

#include <graze/detail/core/entry_points.hpp>
#include <graze/math/instruction_set.hpp>
#include <graze/math/scalar.hpp>

namespace GRAZE_NAMESPACE {
namespace detail {

template <int N, Scalar T>
[[nodiscard]] const char* name_instructions() {
    if (const auto twin = avx2_twin<name_instructions<N, T>>()) return twin();
    return instruction_set();
}
GRAZE_ENTRY_POINT(name_instructions);

}  // namespace detail

/// The vector instructions that the engine uses on this processor. Header-only, it is `instruction_set()`.
template <int N, Scalar T>
[[nodiscard]] const char* engine_instruction_set() {
    return detail::name_instructions<N, T>();
}

}  // namespace GRAZE_NAMESPACE
