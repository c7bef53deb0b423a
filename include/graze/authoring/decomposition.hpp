#pragma once

#include <graze/shapes/compound.hpp>

namespace GRAZE_NAMESPACE {

/// The convex hulls of a mesh, and how well they fit it.
template <Scalar T>
struct Decomposition {
    Compound<3, T> parts;
    /// The greatest distance from a point in any hull to the solid, in the mesh's units; with `hollow`, to the
    /// triangles. It is found by a search, so the true distance may be a little greater.
    T error{};
};

}  // namespace GRAZE_NAMESPACE
