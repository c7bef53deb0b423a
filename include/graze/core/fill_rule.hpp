#pragma once

#include <cstdint>
#include <graze/core/config.hpp>

namespace GRAZE_NAMESPACE {

/// Which points a ring that crosses itself encloses, by how often it winds around them.
enum class FillRule : std::uint8_t {
    NonZero,  ///< Those that it winds around at all, either way: a five-pointed star is filled.
    EvenOdd,  ///< Those that it winds around an odd number of times: the middle of the star is empty.
};

}  // namespace GRAZE_NAMESPACE
