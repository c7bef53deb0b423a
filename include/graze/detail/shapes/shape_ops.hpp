#pragma once

// The type erasure behind `AnyShape`: a table of functions for each type of shape. Unlike a variant, that can hold a
// user's shapes, and a header-only program compiles no code for the shapes that it never uses.

#include <graze/detail/core/shared.hpp>
#include <graze/detail/shapes/shape_view.hpp>
#include <graze/shapes/box.hpp>
#include <new>

namespace GRAZE_NAMESPACE::detail {

/// The storage of an `AnyShape` fits the largest built-in shape.
template <int N, Scalar T>
inline constexpr std::size_t held_size = sizeof(Obb<N, T>);

template <int N, Scalar T>
inline constexpr std::size_t held_alignment = alignof(Obb<N, T>) > 8 ? alignof(Obb<N, T>) : 8;

template <int N, Scalar T>
struct ShapeOps {
    void (*copy)(const void* from, void* to);
    void (*destroy)(void* storage);
    ShapeProxy<N, T> (*proxy)(const void* storage);
    /// Null unless the type says that the shape is convex.
    void (*convex_proxy_at)(const void* storage, const Pose<N, T>& pose, ConvexProxy<N, T>& proxy);
    ShapeView (*view)(const void* storage);
    TypeKey type;
};

/// How a shape of type `S` is stored, and its functions.
template <Shape S, int N = dimension_of<S>, Scalar T = ScalarOf<S>>
struct Holder {
    static constexpr bool in_place =
        sizeof(S) <= held_size<N, T> && alignof(S) <= held_alignment<N, T> && std::is_nothrow_copy_constructible_v<S>;
    using Stored = std::conditional_t<in_place, S, Shared<S>>;

    GRAZE_INLINE static const Stored& stored(const void* storage) {
        return *std::launder(static_cast<const Stored*>(storage));
    }

    GRAZE_INLINE static const S& get(const void* storage) {
        if constexpr (in_place) return stored(storage);
        else return *stored(storage);
    }

    static constexpr ShapeOps<N, T> ops = [] {
        ShapeOps<N, T> result{.copy = [](const void* from, void* to) { ::new (to) Stored(stored(from)); },
                              .destroy = [](void* storage) { stored(storage).~Stored(); },
                              .proxy = [](const void* storage) { return ShapeProxy<N, T>(proxy_of(get(storage))); },
                              .convex_proxy_at = nullptr,
                              .view = [](const void* storage) { return view_of(get(storage)); },
                              .type = type_key<S>};
        if constexpr (ConvexShape<S>) {
            // Both are built in place: copying a proxy that was just written stalls the processor.
            result.proxy = [](const void* storage) {
                ShapeProxy<N, T> proxy(CompositeProxy<N, T>{});
                ::new (static_cast<void*>(&proxy.convex)) ConvexProxy<N, T>(proxy_of(get(storage)));
                return proxy;
            };
            result.convex_proxy_at = [](const void* storage, const Pose<N, T>& pose, ConvexProxy<N, T>& proxy) {
                ::new (static_cast<void*>(&proxy)) ConvexProxy<N, T>(proxy_at(get(storage), pose));
            };
        }
        return result;
    }();
};

/// A built-in shape, bare or inside one wrapper. `type` is its index in `BareShapes`.
struct BuiltInShape {
    std::size_t type;
    Wrapper wrapper;
};

template <Shape S>
inline constexpr BuiltInShape built_in{bare_index<S>, Wrapper::Bare};
template <Shape S>
inline constexpr BuiltInShape built_in<Placed<S>>{bare_index<S>, Wrapper::Placing};
template <Shape S>
inline constexpr BuiltInShape built_in<Scaled<S>>{bare_index<S>, Wrapper::Scaling};
template <Shape S>
inline constexpr BuiltInShape built_in<Rounded<S>>{bare_index<S>, Wrapper::Rounding};

/// Defined only in the engine of a compiled build, by built_in_shapes.hpp.
template <int N, Scalar T>
[[nodiscard]] const ShapeOps<N, T>* built_in_shape_ops(BuiltInShape shape);

/// A world calls these functions for every collider in every update, so those of the built-in shapes must come from
/// the engine, and not from the unoptimised file that added the collider.
template <Shape S, int N = dimension_of<S>, Scalar T = ScalarOf<S>>
[[nodiscard]] GRAZE_INLINE const ShapeOps<N, T>* shape_ops() {
    if constexpr (is_compiled && built_in<S>.type < BareShapes<N, T>::size)
        return built_in_shape_ops<N, T>(built_in<S>);
    else return &Holder<S>::ops;
}

}  // namespace GRAZE_NAMESPACE::detail
