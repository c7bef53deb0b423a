#pragma once

#include <concepts>
#include <functional>
#include <graze/detail/core/entry_points.hpp>
#include <graze/detail/proxy/shape_proxy.hpp>
#include <type_traits>

namespace GRAZE_NAMESPACE {
namespace detail {

/// How a shape describes itself: a `Space`, and `proxy(shape)`, which returns a `ConvexProxy` or a `ShapeProxy`.
template <class S>
struct ShapeTraits {};

template <int N, Scalar T>
struct Space {
    static_assert(N == 2 || N == 3, "graze works in 2 or 3 dimensions");
    static constexpr int dimension = N;
    using Scalar = T;
};

}  // namespace detail

/// Anything that the queries take.
template <class S>
concept Shape = requires { detail::ShapeTraits<S>::dimension; };

template <Shape S>
inline constexpr int dimension_of = detail::ShapeTraits<S>::dimension;

template <Shape S>
using ScalarOf = typename detail::ShapeTraits<S>::Scalar;

template <Shape S>
using VecOf = Vec<dimension_of<S>, ScalarOf<S>>;

template <Shape S>
using PoseOf = Pose<dimension_of<S>, ScalarOf<S>>;

/// A shape of the given dimension and scalar.
template <class S, int N, class T>
concept ShapeIn = Shape<S> && dimension_of<S> == N && std::same_as<ScalarOf<S>, T>;

namespace detail {

template <Shape S>
using SpaceOf = Space<dimension_of<S>, ScalarOf<S>>;

template <Shape S>
[[nodiscard]] GRAZE_INLINE auto proxy_of(const S& shape) {
    return ShapeTraits<S>::proxy(shape);
}

/// A shape where it stands, for the traits that can do that faster than by moving its proxy.
template <Shape S>
[[nodiscard]] GRAZE_INLINE auto proxy_at(const S& shape, const PoseOf<S>& pose) {
    if constexpr (requires { ShapeTraits<S>::proxy_at(shape, pose); }) return ShapeTraits<S>::proxy_at(shape, pose);
    else return moved(proxy_of(shape), pose);
}

/// The kind of a shape's core, if its type fixes that, and else `Curved`, which here means "not known".
template <Shape S>
inline constexpr CoreKind static_kind = [] {
    if constexpr (requires { ShapeTraits<S>::kind; }) return ShapeTraits<S>::kind;
    else return CoreKind::Curved;
}();

/// The functions of a built-in shape. A proxy gets them through these, so that a compiled build has them in the engine.
template <int N, Scalar T, class S>
[[nodiscard]] const CompositeOps<N, T>& composite_ops() {
    if (const auto twin = avx2_twin<composite_ops<N, T, S>>()) return twin();
    return ShapeTraits<S>::ops;
}

template <int N, Scalar T, class S>
[[nodiscard]] const SupportOps<N, T>& support_ops() {
    return ShapeTraits<S>::ops;
}

/// `std::cref(shape)` is the shape, borrowed.
template <class S>
    requires Shape<std::remove_const_t<S>>
struct ShapeTraits<std::reference_wrapper<S>> : ShapeTraits<std::remove_const_t<S>> {};

/// Stops a call on a shape of another space with one short error. What would fail further goes under `if constexpr`.
template <Shape S, int N, Scalar T>
consteval bool require_space() {
    static_assert(dimension_of<S> == N, "graze: 2D and 3D are mixed");
    static_assert(dimension_of<S> != N || std::same_as<ScalarOf<S>, T>, "graze: different scalars are mixed");
    return ShapeIn<S, N, T>;
}

template <Shape A, Shape B>
consteval bool require_same_space() {
    return require_space<B, dimension_of<A>, ScalarOf<A>>();
}

/// The proxy of a shape that must be of the given space.
template <int N, Scalar T, Shape S>
[[nodiscard]] GRAZE_INLINE ShapeProxy<N, T> proxy_in(const S& shape) {
    if constexpr (require_space<S, N, T>()) return proxy_of(shape);
    else return ConvexProxy<N, T>{};
}

}  // namespace detail

/// A shape whose type says that it is convex.
template <class S>
concept ConvexShape = Shape<S> && std::same_as<decltype(detail::ShapeTraits<S>::proxy(std::declval<const S&>())),
                                               detail::ConvexProxy<dimension_of<S>, ScalarOf<S>>>;

}  // namespace GRAZE_NAMESPACE
