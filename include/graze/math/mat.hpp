#pragma once

#include <graze/math/vec.hpp>

namespace GRAZE_NAMESPACE {

/// A square matrix, as columns. Construct it from a scalar: what `Mat{}` holds depends on the host's GLM settings.
template <int N, class T>
using Mat = glm::mat<N, N, T>;

namespace detail {

template <class M>
inline constexpr bool is_square_matrix = false;

template <glm::length_t L, Scalar T, glm::qualifier Q>
inline constexpr bool is_square_matrix<glm::mat<L, L, T, Q>> = L == 2 || L == 3;

template <class M>
concept Matrix = is_square_matrix<M>;

template <Matrix M>
using Column = typename M::col_type;

/// The matrix whose columns are `function(0)`, `function(1)` and so on.
template <Matrix M, class F>
GRAZE_INLINE M generate(const F& function) {
    if constexpr (Vector2<Column<M>>) return M(function(0), function(1));
    else return M(function(0), function(1), function(2));
}

/// Rounds once for each row.
template <Matrix M>
GRAZE_OWN_COPY GRAZE_KERNEL Column<M> fixed_product(const M& m, const Column<M>& v) {
    return generate<Column<M>>(
        [&](int row) { return math::dot(generate<Column<M>>([&](int column) { return at(at(m, column), row); }), v); });
}

}  // namespace detail

namespace math {

template <detail::Matrix M>
[[nodiscard]] GRAZE_INLINE detail::Column<M> multiply(const M& m, const detail::Column<M>& v) {
    if constexpr (detail::FixedVector<detail::Column<M>>) return detail::fixed_product(m, v);
    else if constexpr (detail::Vector2<detail::Column<M>>) return m[0] * v.x + m[1] * v.y;
    else return m[0] * v.x + m[1] * v.y + m[2] * v.z;
}

/// The transpose of `m` times `v`.
template <detail::Matrix M>
[[nodiscard]] GRAZE_INLINE detail::Column<M> multiply_transposed(const M& m, const detail::Column<M>& v) {
    if constexpr (detail::Vector2<detail::Column<M>>) return {math::dot(m[0], v), math::dot(m[1], v)};
    else return {math::dot(m[0], v), math::dot(m[1], v), math::dot(m[2], v)};
}

template <detail::Matrix M>
[[nodiscard]] GRAZE_INLINE M multiply(const M& a, const M& b) {
    if constexpr (detail::Vector2<detail::Column<M>>) return M(multiply(a, b[0]), multiply(a, b[1]));
    else return M(multiply(a, b[0]), multiply(a, b[1]), multiply(a, b[2]));
}

template <detail::Matrix M>
[[nodiscard]] GRAZE_INLINE M transpose(const M& m) {
    if constexpr (detail::Vector2<detail::Column<M>>) return M(m[0].x, m[1].x, m[0].y, m[1].y);
    else return M(m[0].x, m[1].x, m[2].x, m[0].y, m[1].y, m[2].y, m[0].z, m[1].z, m[2].z);
}

template <detail::Matrix M>
[[nodiscard]] GRAZE_INLINE M abs(const M& m) {
    if constexpr (detail::Vector2<detail::Column<M>>) return M(math::abs(m[0]), math::abs(m[1]));
    else return M(math::abs(m[0]), math::abs(m[1]), math::abs(m[2]));
}

template <detail::Matrix M>
[[nodiscard]] GRAZE_OWN_COPY auto determinant(const M& m) {
    if constexpr (detail::Vector2<detail::Column<M>>) return math::cross(m[0], m[1]);
    else return math::dot(m[0], math::cross(m[1], m[2]));
}

template <detail::Matrix M>
[[nodiscard]] auto trace(const M& m) {
    if constexpr (detail::Vector2<detail::Column<M>>) return m[0].x + m[1].y;
    else return m[0].x + m[1].y + m[2].z;
}

/// The matrix `a` times `b` transposed.
template <Vector V>
[[nodiscard]] GRAZE_OWN_COPY auto outer_product(const V& a, const V& b) {
    using M = Mat<detail::vector_size<V>, typename V::value_type>;
    return detail::generate<M>([&](int column) { return a * detail::at(b, column); });
}

template <Vector V>
[[nodiscard]] GRAZE_OWN_COPY auto diagonal(const V& v) {
    using M = Mat<detail::vector_size<V>, typename V::value_type>;
    return detail::generate<M>([&](int column) { return v * unit_axis<V>(column); });
}

}  // namespace math

namespace detail {

/// The root of the sum of the squares of all elements.
template <Matrix M>
[[nodiscard]] GRAZE_INLINE auto frobenius_norm(const M& m) {
    using V = Column<M>;
    if constexpr (FixedVector<V>) return math::length(generate<V>([&](int i) { return math::length(at(m, i)); }));
    else if constexpr (Vector2<V>) return math::sqrt(math::dot(m[0], m[0]) + math::dot(m[1], m[1]));
    else return math::sqrt(math::dot(m[0], m[0]) + math::dot(m[1], m[1]) + math::dot(m[2], m[2]));
}

}  // namespace detail
}  // namespace GRAZE_NAMESPACE
