#pragma once

// The type of a shape at run time, and the numbers that stand for it in stored bytes.

#include <graze/detail/core/internals.hpp>
#include <graze/shapes/any_shape.hpp>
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
#include <graze/shapes/tile_grid.hpp>
#include <graze/shapes/triangle.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A lower tag is the place of a bare shape's type in `BareShapes`.
enum class ShapeTag : std::uint8_t { Placed = 64, Scaled, Rounded, Erased, Repeated, Named };

/// The most compounds and wrappers round a stored shape.
inline constexpr int max_stored_nesting = 64;

/// A shape whose copies share their data.
template <class S>
concept BuiltShape = !std::is_aggregate_v<S> && !std::is_trivially_copyable_v<S>;

/// Calls `use(std::type_identity<S>{})` with a type of `BareShapes`. False if the dimension has none at that place.
template <int N, Scalar T>
bool with_bare_type(std::size_t type, const auto& use) {
    const auto try_type = [&]<class S>(std::type_identity<S> candidate) {
        if constexpr (dimension_of<S> == N) {
            if (bare_index<S> == type) use(candidate);
        }
        return dimension_of<S> == N && bare_index<S> == type;
    };
    return [&]<class... S>(TypeList<S...> /*types*/) {
        return (try_type(std::type_identity<S>{}) || ...);
    }(BareShapes<N, T>{});
}

[[nodiscard]] GRAZE_INLINE ShapeView without_erasure(ShapeView view) {
    while (view.wrapper == Wrapper::Erasing) view = view.inner();
    return view;
}

/// An `AnyShape` that holds a convex type, and says so by its own. A world chooses its narrowphase by that, so a loaded
/// shape with several wrappers needs it for the bits of the original.
template <int N, Scalar T>
struct AnyConvex {
    AnyShape<N, T> shape;
};

template <int N, Scalar T>
struct ShapeTraits<AnyConvex<N, T>> : Space<N, T> {
    static ConvexProxy<N, T> proxy(const AnyConvex<N, T>& outer) { return proxy_of(outer.shape).convex; }

    static ConvexProxy<N, T> proxy_at(const AnyConvex<N, T>& outer, const Pose<N, T>& pose) {
        return detail::proxy_at(outer.shape, pose).convex;
    }
};

template <int N, Scalar T>
struct Viewer<AnyConvex<N, T>> {
    static ShapeView view(const AnyConvex<N, T>& outer) { return ShapeTraits<AnyShape<N, T>>::held(outer.shape); }
};

/// The error for bytes that hold this shape, when another type was asked for.
[[nodiscard]] GRAZE_INLINE Error wrong_type(Wrapper wrapper, std::size_t type) {
    constexpr std::array wrappers{"the bytes hold another type: a Placed shape",
                                  "the bytes hold another type: a Scaled shape",
                                  "the bytes hold another type: a Rounded shape"};
    constexpr std::array types{
        "the bytes hold another type: an Aabb",        "the bytes hold another type: an Obb",
        "the bytes hold another type: a Sphere",       "the bytes hold another type: a Capsule",
        "the bytes hold another type: a Segment",      "the bytes hold another type: a Triangle",
        "the bytes hold another type: a HalfSpace",    "the bytes hold another type: a ConvexHull",
        "the bytes hold another type: a TileGrid",     "the bytes hold another type: a Compound",
        "the bytes hold another type: a Polygon",      "the bytes hold another type: a Chain",
        "the bytes hold another type: a Cylinder",     "the bytes hold another type: a Cone",
        "the bytes hold another type: a Mesh",         "the bytes hold another type: a HeightField",
        "the bytes hold another type: one of your own"};
    static_assert(types.size() == BareShapes<3, float>::size + 1);
    return {ErrorCode::WrongType,
            wrapper == Wrapper::Bare ? types[type] : wrappers[static_cast<std::size_t>(wrapper) - 1]};
}

/// Copies a shape of type `S` out of a view of one.
template <Shape S>
[[nodiscard]] Result<S> shape_in(const ShapeView& given) {
    constexpr int n = dimension_of<S>;
    using T = ScalarOf<S>;
    const ShapeView view = without_erasure(given);
    if constexpr (std::same_as<S, AnyShape<n, T>>) {
        if (given.wrapper == Wrapper::Erasing) return *static_cast<const S*>(given.wrapped);
    } else if constexpr (built_in_wrapper<S> == Wrapper::Bare) {
        if (view.wrapper == Wrapper::Bare && view.type == bare_index<S> && view.own_type == own_type_of<S>())
            return view.as<S>();
    } else if (view.wrapper == built_in_wrapper<S>) {
        const auto inner = shape_in<decltype(S::shape)>(view.inner());
        if (!inner) return inner.error();
        if constexpr (built_in_wrapper<S> == Wrapper::Placing) return S{*inner, view.as<Pose<n, T>>()};
        else if constexpr (built_in_wrapper<S> == Wrapper::Scaling) return S{*inner, view.as<Vec<n, T>>()};
        else return S{*inner, view.as<T>()};
    }
    return wrong_type(view.wrapper, view.type);
}

}  // namespace GRAZE_NAMESPACE::detail
