#pragma once

#include <graze/math/aabb.hpp>
#include <graze/math/pose.hpp>
#include <graze/math/tolerance.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Sums of many coordinates stay below this, and what stands for "no limit" lies far above it.
template <Scalar T>
inline constexpr T max_bounded = max_coordinate<T> * T(256);

/// No shape is wider than this: twice `max_coordinate` on each of three axes, rounded up.
template <Scalar T>
inline constexpr T max_diameter = max_coordinate<T> * T(8);

/// No two points of shapes in a world are further apart than this.
template <Scalar T>
inline constexpr T max_separation = max_coordinate<T> * T(16);

/// Whether a box has finite sides that arithmetic can work with; those of a half-space do not.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool is_bounded(const Aabb<N, T>& box) {
    return math::max_component(math::max(-box.min, box.max)) <= max_bounded<T>;
}

/// Bounds of the image of `box` under `linear`, moved by `offset`, padded for rounding.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Aabb<N, T> mapped_bounds(const Aabb<N, T>& box,
                                                      const std::type_identity_t<Mat<N, T>>& linear,
                                                      const VecArg<N, T>& offset) {
    if (!is_bounded(box)) return Aabb<N, T>::everything();
    const Vec<N, T> center = math::multiply(linear, box.center());
    const Vec<N, T> half_extents = math::multiply(math::abs(linear), box.half_extents());
    const T rounding = tolerance::placement(math::max_abs(center) + math::max_abs(half_extents), math::max_abs(offset));
    return Aabb<N, T>::around(center + offset, half_extents + rounding);
}

/// Any chain of poses and scalings, as one map from a shape's frame to the world.
template <int N, Scalar T>
struct Placement {
    Mat<N, T> linear{T(1)};
    Mat<N, T> inverse{T(1)};
    Vec<N, T> offset{};
    T least_scale{1};     ///< No length shrinks by more than this factor.
    bool similar = true;  ///< All lengths scale alike, so spheres stay spheres.
    bool mirrored = false;

    [[nodiscard]] static Placement of(const Pose<N, T>& pose) {
        return {.linear = pose.rotation.matrix(),
                .inverse = math::transpose(pose.rotation.matrix()),
                .offset = pose.position};
    }

    /// A factor of zero becomes one too small to matter, so that the map can be undone. A NaN is kept.
    [[nodiscard]] GRAZE_INLINE static Vec<N, T> sizes_of(const Vec<N, T>& factors) {
        const T least = math::max(math::max_abs(factors) * tolerance::epsilon<T>, tolerance::resolution<T>);
        return math::is_finite(factors) ? math::max(Vec<N, T>(least), math::abs(factors)) : factors;
    }

    [[nodiscard]] GRAZE_OWN_COPY static Placement scaling(const Vec<N, T>& factors) {
        const Vec<N, T> sizes = sizes_of(factors);
        const Vec<N, T> signs = math::copysign(Vec<N, T>(T(1)), factors);
        return {.linear = math::diagonal(signs * sizes),
                .inverse = math::diagonal(signs / sizes),
                .least_scale = math::min_component(sizes),
                .similar = math::min_component(sizes) == math::max_component(sizes),
                .mirrored = math::determinant(math::diagonal(signs)) < T(0)};
    }

    friend GRAZE_OWN_COPY Placement operator*(const Placement& outer, const Placement& inner) {
        return {.linear = math::multiply(outer.linear, inner.linear),
                .inverse = math::multiply(inner.inverse, outer.inverse),
                .offset = outer.to_world(inner.offset),
                .least_scale = outer.least_scale * inner.least_scale,
                .similar = outer.similar && inner.similar,
                .mirrored = outer.mirrored != inner.mirrored};
    }

    [[nodiscard]] GRAZE_INLINE bool is_rigid() const { return similar && !mirrored && least_scale == T(1); }

    [[nodiscard]] GRAZE_OWN_COPY Vec<N, T> to_world(const Vec<N, T>& point) const {
        return offset + math::multiply(linear, point);
    }
    [[nodiscard]] Vec<N, T> to_local(const Vec<N, T>& point) const { return math::multiply(inverse, point - offset); }

    [[nodiscard]] GRAZE_OWN_COPY Vec<N, T> normal_to_world(const Vec<N, T>& normal) const {
        return math::normalize(math::multiply_transposed(inverse, normal));
    }

    [[nodiscard]] Vec<N, T> normal_to_local(const Vec<N, T>& normal) const {
        return math::normalize(math::multiply_transposed(linear, normal));
    }

    [[nodiscard]] Aabb<N, T> to_world(const Aabb<N, T>& box) const { return mapped_bounds(box, linear, offset); }

    [[nodiscard]] Aabb<N, T> to_local(const Aabb<N, T>& box) const {
        return mapped_bounds(Aabb<N, T>{.min = box.min - offset, .max = box.max - offset}, inverse, Vec<N, T>{});
    }
};

}  // namespace GRAZE_NAMESPACE::detail
