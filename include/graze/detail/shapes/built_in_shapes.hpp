#pragma once

// The functions of every built-in shape, for the engine of a compiled build.

#include <graze/shapes/any_shape.hpp>
#include <graze/shapes/box.hpp>
#include <graze/shapes/capsule.hpp>
#include <graze/shapes/chain.hpp>
#include <graze/shapes/compound.hpp>
#include <graze/shapes/cone.hpp>
#include <graze/shapes/convex_hull.hpp>
#include <graze/shapes/cylinder.hpp>
#include <graze/shapes/half_space.hpp>
#include <graze/shapes/height_field.hpp>
#include <graze/shapes/mesh.hpp>
#include <graze/shapes/placed.hpp>
#include <graze/shapes/polygon.hpp>
#include <graze/shapes/rounded.hpp>
#include <graze/shapes/scaled.hpp>
#include <graze/shapes/segment.hpp>
#include <graze/shapes/sphere.hpp>
#include <graze/shapes/tile_grid.hpp>
#include <graze/shapes/triangle.hpp>

namespace GRAZE_NAMESPACE::detail {

/// In the order of `Wrapper`. Null for a shape that the dimension lacks.
template <int N, Scalar T, Shape S>
constexpr std::array<const ShapeOps<N, T>*, 4> ops_in_each_wrapper() {
    if constexpr (dimension_of<S> != N) return {};
    else return {&Holder<S>::ops, &Holder<Placed<S>>::ops, &Holder<Scaled<S>>::ops, &Holder<Rounded<S>>::ops};
}

template <int N, Scalar T>
const ShapeOps<N, T>* built_in_shape_ops(BuiltInShape shape) {
    static constexpr auto table = []<class... S>(TypeList<S...> /*types*/) {
        return std::array{ops_in_each_wrapper<N, T, S>()...};
    }(BareShapes<N, T>{});
    return table[shape.type][static_cast<std::size_t>(shape.wrapper)];
}
GRAZE_ENTRY_POINT(built_in_shape_ops);

}  // namespace GRAZE_NAMESPACE::detail
