#pragma once

#include <cstdint>
#include <graze/shapes/any_shape.hpp>

namespace GRAZE_NAMESPACE {

template <int N, Scalar T>
struct CompoundChild {
    AnyShape<N, T> shape{};
    Pose<N, T> pose{};
    std::uint32_t material = 0;  ///< For the parts that have no material of their own.
};

GRAZE_ALIASES(CompoundChild);

}  // namespace GRAZE_NAMESPACE
