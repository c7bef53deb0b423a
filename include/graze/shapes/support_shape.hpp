#pragma once

#include <graze/shapes/shape.hpp>

namespace GRAZE_NAMESPACE {

/// Your own convex shape: any type with a member `Vec support(const Vec& direction) const`, which returns its furthest
/// point along a unit direction. The vector type gives the dimension and the scalar.
template <class S>
concept SupportShape = Vector<decltype(std::declval<const S&>().support({}))>;

namespace detail {

template <SupportShape S>
using SupportPoint = decltype(std::declval<const S&>().support({}));

template <SupportShape S>
struct ShapeTraits<S> : Space<vector_size<SupportPoint<S>>, typename SupportPoint<S>::value_type> {
    using T = typename SupportPoint<S>::value_type;
    static constexpr int n = vector_size<SupportPoint<S>>;

    static constexpr SupportOps<n, T> ops{.support = [](const void* shape, const Vec<n, T>& direction) {
        return Vec<n, T>(static_cast<const S*>(shape)->support(direction));
    }};

    static ConvexProxy<n, T> proxy(const S& shape) { return ConvexProxy<n, T>::curved(&shape, ops); }
};

}  // namespace detail
}  // namespace GRAZE_NAMESPACE
