#pragma once

#include <cstddef>
#include <graze/core/result.hpp>
#include <graze/shapes/convex_hull.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "cooker/options.hpp"
#include "cooker/progress.hpp"
#include "demo/level.hpp"

namespace cooker {

struct CookedShape {
    std::vector<std::byte> bytes;
    std::string description;                 ///< Its type and its counts.
    std::vector<graze::ConvexHull3f> hulls;  ///< None for a mesh.
    float error = 0;                         ///< The greatest distance found from the shape to the model.
};

/// Builds and saves the kind of shape that the options ask for. Throws `std::runtime_error` if graze refuses.
CookedShape cook_shape(const demo::Level& model, const Options& options, Progress& progress);

/// The value of a result. Its error becomes a `std::runtime_error`.
template <class Value>
Value value_of(const graze::Result<Value>& result) {
    if (!result) throw std::runtime_error(result.error().message());
    return *result;
}

}  // namespace cooker
