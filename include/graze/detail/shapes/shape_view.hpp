#pragma once

// What a shape is made of, told at run time, so that code which prints one can look through an `AnyShape`.

#include <cstddef>
#include <cstdint>
#include <graze/detail/core/type_key.hpp>
#include <graze/fwd.hpp>
#include <graze/shapes/shape.hpp>

namespace GRAZE_NAMESPACE {

template <int N, Scalar T>
    requires(N == 3)
struct Cylinder;

template <int N, Scalar T>
    requires(N == 3)
struct Cone;

template <Shape S>
struct Placed;

template <Shape S>
struct Scaled;

template <Shape S>
struct Rounded;

namespace detail {

template <class... Types>
struct TypeList {
    static constexpr std::size_t size = sizeof...(Types);

    /// The length of the list, if the type is not in it.
    template <class Type>
    static constexpr std::size_t index_of() {
        std::size_t index = 0;
        static_cast<void>(((std::same_as<Type, Types> || (++index, false)) || ...));
        return index;
    }
};

/// Stored bytes name a type by its place here, so a new one goes at the end.
template <int N, Scalar T>
using BareShapes = TypeList<Aabb<N, T>, Obb<N, T>, Sphere<N, T>, Capsule<N, T>, Segment<N, T>, Triangle<N, T>,
                            HalfSpace<N, T>, ConvexHull<N, T>, TileGrid<N, T>, Compound<N, T>, Polygon<2, T>,
                            Chain<2, T>, Cylinder<3, T>, Cone<3, T>, Mesh<3, T>, HeightField<3, T>>;

template <Shape S>
inline constexpr std::size_t bare_index = BareShapes<dimension_of<S>, ScalarOf<S>>::template index_of<S>();

enum class Wrapper : std::uint8_t { Bare, Placing, Scaling, Rounding, Erasing };

template <class S>
inline constexpr Wrapper built_in_wrapper = Wrapper::Bare;
template <Shape S>
inline constexpr Wrapper built_in_wrapper<Placed<S>> = Wrapper::Placing;
template <Shape S>
inline constexpr Wrapper built_in_wrapper<Scaled<S>> = Wrapper::Scaling;
template <Shape S>
inline constexpr Wrapper built_in_wrapper<Rounded<S>> = Wrapper::Rounding;

/// What stands for a user's type of shape at run time. Empty for a built-in one.
template <Shape S>
[[nodiscard]] GRAZE_INLINE constexpr TypeKey own_type_of() {
    if constexpr (bare_index<S> < BareShapes<dimension_of<S>, ScalarOf<S>>::size) return {};
    else return type_key<S>;
}

/// The outermost layer of a shape. It borrows from the shape.
struct ShapeView {
    Wrapper wrapper = Wrapper::Bare;
    const void* value = nullptr;  ///< The bare shape, or else the wrapper's pose, scale or radius.
    std::size_t type = 0;         ///< Of a bare shape, as its index in `BareShapes`.
    const void* wrapped = nullptr;
    ShapeView (*view_wrapped)(const void*) = nullptr;
    TypeKey own_type{};  ///< As `own_type_of`.

    [[nodiscard]] ShapeView inner() const { return view_wrapped(wrapped); }

    template <class Value>
    [[nodiscard]] const Value& as() const {
        return *static_cast<const Value*>(value);
    }

    /// The bare shape, if its type is `S`; else null.
    template <Shape S>
    [[nodiscard]] const S* get_if() const {
        return wrapper == Wrapper::Bare && type == bare_index<S> ? &as<S>() : nullptr;
    }
};

template <class S>
struct Viewer {
    static ShapeView view(const S& shape) {
        return {.value = &shape, .type = bare_index<S>, .own_type = own_type_of<S>()};
    }
};

template <Shape S>
[[nodiscard]] ShapeView view_of(const S& shape) {
    return Viewer<std::remove_cvref_t<std::unwrap_reference_t<S>>>::view(shape);
}

template <Shape S>
[[nodiscard]] GRAZE_OWN_COPY ShapeView view_of_wrapper(Wrapper wrapper, const void* value, const S& inner) {
    return {wrapper, value, 0, &inner, [](const void* shape) { return view_of(*static_cast<const S*>(shape)); }};
}

template <Shape S>
struct Viewer<Placed<S>> {
    static ShapeView view(const Placed<S>& outer) {
        return view_of_wrapper(Wrapper::Placing, &outer.pose, outer.shape);
    }
};

template <Shape S>
struct Viewer<Scaled<S>> {
    static ShapeView view(const Scaled<S>& outer) {
        return view_of_wrapper(Wrapper::Scaling, &outer.scale, outer.shape);
    }
};

template <Shape S>
struct Viewer<Rounded<S>> {
    static ShapeView view(const Rounded<S>& outer) {
        return view_of_wrapper(Wrapper::Rounding, &outer.radius, outer.shape);
    }
};

template <int N, Scalar T>
struct Viewer<AnyShape<N, T>> {
    GRAZE_OWN_COPY static ShapeView view(const AnyShape<N, T>& outer) {
        return {Wrapper::Erasing, nullptr, 0, &outer, [](const void* shape) {
                    return ShapeTraits<AnyShape<N, T>>::held(*static_cast<const AnyShape<N, T>*>(shape));
                }};
    }
};

}  // namespace detail
}  // namespace GRAZE_NAMESPACE
