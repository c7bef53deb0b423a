#pragma once

#include <cstdint>
#include <graze/core/config.hpp>

namespace GRAZE_NAMESPACE {

enum class Curvature : std::uint8_t {
    Spherical,   ///< The surface of the unit sphere.
    Hyperbolic,  ///< The plane of curvature -1.
};

}  // namespace GRAZE_NAMESPACE
