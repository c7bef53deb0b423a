#pragma once

// What an edit in place tells the world that holds the shape.

#include <array>
#include <graze/core/function_ref.hpp>
#include <graze/detail/proxy/shape_proxy.hpp>
#include <span>

namespace GRAZE_NAMESPACE::detail {

/// In the shape's own frame.
template <int N, Scalar T>
struct ShapeChange {
    std::span<const Aabb<N, T>> regions{};  ///< What reaches into none of these keeps its contacts.
    bool rises = false;                     ///< Ground may close over what stands there.
    bool moves_envelope = false;            ///< See `CompositeOps::envelope`.
    std::uint32_t moved_part = no_part;     ///< The child that moves, if one does.
    Pose<N, T> motion{};                    ///< It takes the points of that child to their new places.

    /// For a mesh whose vertices move: the old and the new corners of a triangle, and the most that a coordinate
    /// changes.
    FunctionRef<std::array<std::array<Vec<N, T>, 3>, 2>(std::uint32_t)> path_of{};
    T travel{};
};

/// An edit calls it once, unless it is null or nothing changes. By then the edit has all the memory that it needs, and
/// has written nothing. So the listener sees the old shape, and may throw.
template <int N, Scalar T>
using ChangeListener = FunctionRef<void(const ShapeChange<N, T>&)>;

}  // namespace GRAZE_NAMESPACE::detail
